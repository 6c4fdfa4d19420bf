//! How many of the commits that authors cite a packet would have shown them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rigger_core::message::cited;
use serde_json::Value;

use crate::shell::{self, Scratch, output};

/// A commit that is cited sooner is still in its author's mind.
const LEAST_AGE: i64 = 30 * 86_400;
const MOST_FILES: usize = 5;
const PLACES: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    /// A git repository, which is cloned and not changed
    repository: PathBuf,
    /// How many commits to try, spread evenly over those that qualify
    #[arg(long, default_value_t = 200)]
    cases: usize,
    /// The binary to measure [default: a release build]
    #[arg(long)]
    rigger: Option<PathBuf>,
}

struct Case {
    hash: String,
    parent: String,
    subject: String,
    cited: Vec<String>,
    files: Vec<String>,
}

fn git(dir: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    git.current_dir(dir)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .args(["-c", "core.quotePath=false"]);
    output(git.args(arguments), b"")
}

/// The commits that qualify, oldest first.
fn cases(dir: &Path) -> Result<Vec<Case>> {
    let log = git(
        dir,
        &[
            "log",
            "--reverse",
            "--no-renames",
            "--name-status",
            "--format=%x01%H%x02%P%x02%ct%x02%s%x02%b%x02",
        ],
    )?;
    let mut seconds = BTreeMap::<&str, i64>::new();
    let mut cases = Vec::new();
    for commit in log.split('\x01') {
        let [hash, parent, at, subject, body, status] =
            commit.split('\x02').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let at = at.parse()?;
        let old_commit = |prefix: &str| {
            let (hash, then) = seconds.range(prefix..).next()?;
            (hash.starts_with(prefix) && at - then > LEAST_AGE).then(|| (*hash).to_owned())
        };
        let mut older: Vec<String> = cited(body).filter_map(old_commit).collect();
        older.sort();
        older.dedup();
        seconds.insert(hash, at);

        let files: Vec<String> = status
            .lines()
            .filter_map(|line| line.strip_prefix("M\t"))
            .map(str::to_owned)
            .collect();
        let gives_it_away =
            cited(subject).next().is_some() || subject.to_lowercase().contains("revert");
        if !older.is_empty() && !gives_it_away && (1..=MOST_FILES).contains(&files.len()) {
            cases.push(Case {
                hash: hash.to_owned(),
                parent: parent.to_owned(),
                subject: subject.to_owned(),
                cited: older,
                files,
            });
        }
    }
    Ok(cases)
}

/// `PATH:START-END` for each hunk, in the lines of the parent. An insertion has the line before it.
fn hunks(dir: &Path, case: &Case) -> Result<Vec<String>> {
    let mut hunks = Vec::new();
    for file in &case.files {
        let diff = git(
            dir,
            &["diff", "--unified=0", &case.parent, &case.hash, "--", file],
        )?;
        let before = hunks.len();
        for header in diff
            .lines()
            .filter_map(|line| line.strip_prefix("@@ -")?.split(' ').next())
        {
            let (start, length) = header.split_once(',').unwrap_or((header, "1"));
            let start = start.parse::<usize>()?.max(1);
            hunks.push(format!(
                "{file}:{start}-{}",
                start + length.parse::<usize>()?.max(1) - 1
            ));
        }
        let has_lines =
            std::fs::symlink_metadata(dir.join(file)).is_ok_and(|it| it.is_file() && it.len() > 0);
        if hunks.len() == before || !has_lines {
            hunks.truncate(before);
            hunks.push(file.clone());
        }
    }
    Ok(hunks)
}

fn share_found(case: &Case, hashes: &[&str]) -> f64 {
    let shown = &hashes[..hashes.len().min(PLACES)];
    let found = case
        .cited
        .iter()
        .filter(|hash| shown.contains(&hash.as_str()));
    found.count() as f64 / case.cited.len() as f64
}

fn recall(scratch: &Scratch, case: &Case, files: &[String]) -> Result<f64> {
    let mut context = scratch.command("context --json");
    context.arg(format!("--about={}", case.subject));
    context.args(files.iter().map(|file| format!("--file={file}")));
    let packet: Value = serde_json::from_str(&output(&mut context, b"")?)?;
    let lines = packet["relevant"].as_array().into_iter().flatten();
    let hashes: Vec<&str> = lines
        .map(|line| line["commit_hash"].as_str().unwrap_or_default())
        .collect();
    Ok(share_found(case, &hashes))
}

pub fn run(options: &Options) -> Result<()> {
    let rigger = shell::rigger(options.rigger.as_deref(), "release")?;
    let root = tempfile::tempdir()?;
    let source = std::path::absolute(&options.repository)?;
    git(
        root.path(),
        &[
            "clone",
            "--quiet",
            "--shared",
            "--no-tags",
            &source.to_string_lossy(),
            "clone",
        ],
    )?;
    let dir = root.path().join("clone");
    let scratch = Scratch::new(&rigger, root.path().join("home"), &dir)?;

    let all = cases(&dir)?;
    let count = options.cases.min(all.len());
    ensure!(count > 0, "no commit there cites an older one by its hash");
    let mut sums = [0.0; 4];
    // Going forward, the record never holds a commit from after the case.
    for case in (0..count).map(|at| &all[at * all.len() / count]) {
        git(
            &dir,
            &["checkout", "--quiet", "--force", "--detach", &case.parent],
        )?;
        output(&mut scratch.command("sync"), b"")?;
        let mut log = vec!["log", "-20", "--format=%H", "--"];
        log.extend(case.files.iter().map(String::as_str));
        let logged = git(&dir, &log)?;
        sums[0] += recall(&scratch, case, &[])?;
        sums[1] += recall(&scratch, case, &case.files)?;
        sums[2] += recall(&scratch, case, &hunks(&dir, case)?)?;
        sums[3] += share_found(case, &Vec::from_iter(logged.lines()));
    }
    println!("{count} of the {} commits that qualify\n", all.len());
    println!("| Given | Recall in the first {PLACES} |\n|---|--:|");
    let rows = [
        "The subject",
        "And its files",
        "And the lines of its hunks",
        "`git log -20 -- FILES`",
    ];
    for (given, sum) in rows.into_iter().zip(sums) {
        println!("| {given} | {:.2} |", sum / count as f64);
    }
    Ok(())
}
