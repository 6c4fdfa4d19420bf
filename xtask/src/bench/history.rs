//! Questions about the history of a real repository, beside git's own commands.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result};

use super::Bench;
use super::measure::{heading, process};
use crate::shell::{Scratch, empty_dir};

const FILES: usize = 5;
const LINES: usize = 20;

/// The source files that most commits have changed, each with its length.
fn busiest(scratch: &Scratch) -> Result<Vec<(String, usize)>> {
    let log = scratch.git("log --format= --name-only")?;
    let mut counts = HashMap::<&str, usize>::new();
    for path in log.lines() {
        *counts.entry(path).or_default() += 1;
    }
    let mut paths = Vec::from_iter(counts);
    paths.sort_by_key(|(path, count)| (std::cmp::Reverse(*count), *path));
    let measured = |(path, _): (&str, usize)| {
        let length = std::fs::read_to_string(scratch.dir.join(path))
            .ok()?
            .lines()
            .count();
        (length > 10 * LINES && !path.contains(' ')).then(|| (path.to_owned(), length))
    };
    Ok(paths.into_iter().filter_map(measured).take(FILES).collect())
}

/// A word that only one subject of the file's commits has.
fn rare_word(scratch: &Scratch, path: &str) -> Result<String> {
    let subjects = scratch.git(&format!("log --no-merges --format=%s -- {path}"))?;
    let words = subjects
        .split_whitespace()
        .filter(|word| word.len() >= 8 && word.bytes().all(|it| it.is_ascii_lowercase()));
    let mut rare = words.filter(|word| subjects.matches(word).count() == 1);
    Ok(rare.next().context("no word is rare")?.to_owned())
}

/// How many of the lines `why` gives to the commit that `git blame` does.
fn agreeing(scratch: &Scratch, why: &str, blame: &str) -> Result<usize> {
    let mut told = BTreeSet::new();
    let story = scratch.json(why)?;
    for commit in story["commits"].as_array().into_iter().flatten() {
        for range in commit["lines"].as_array().into_iter().flatten() {
            let lines = range["start"].as_u64().unwrap_or_default()
                ..=range["end"].as_u64().unwrap_or_default();
            told.extend(lines.map(|line| (commit["commit_hash"].as_str(), line.to_string())));
        }
    }
    let blamed = scratch.git(&blame.replace("blame", "blame --porcelain"))?;
    let is_told = |line: &&str| {
        let words: Vec<&str> = line.split(' ').collect();
        words.len() >= 3 && told.contains(&(Some(words[0]), words[2].to_owned()))
    };
    Ok(blamed.lines().filter(is_told).count())
}

pub fn suite(bench: &Bench, repository: &Path) -> Result<()> {
    let ours = Scratch::new(
        &bench.ours,
        bench.options.dir.join("history"),
        &std::path::absolute(repository)?,
    )?;
    let beside = |line: &str, git: &str| {
        let mut by_git = |_| process(ours.other("git", git), "");
        let mut by_rigger = |_| {
            if line == "sync" {
                empty_dir(&ours.home)?;
            }
            process(ours.command(line), "")
        };
        bench.compare(
            &format!("`{line}` beside `git {git}`"),
            &mut by_rigger,
            Some(&mut by_git),
        )
    };
    heading(&format!("The history of {}", repository.display()), "git");
    let mut first_packet = |_| {
        empty_dir(&ours.home)?;
        let sample = process(ours.command("context"), "")?;
        ours.run("sync").map(|_| sample)
    };
    bench.compare("a first `context`", &mut first_packet, None)?;
    beside("sync", "log --name-status")?;
    ours.run("sync")?;

    let mut agreed = 0;
    let mut asked = 0;
    for (path, length) in busiest(&ours)? {
        let word = rare_word(&ours, &path)?;
        beside(
            &format!("context --about {word} --file {path}"),
            &format!("log -20 --grep {word} -- {path}"),
        )?;
        for start in [length / 3, length * 2 / 3] {
            let end = start + LINES - 1;
            let why = format!("why {path}:{start}-{end}");
            let blame = format!("blame -L {start},{end} {path}");
            beside(&why, &blame)?;
            agreed += agreeing(&ours, &why, &blame)?;
            asked += LINES;
        }
    }
    println!("\n`why` and `git blame` agree on {agreed} of {asked} lines.");
    Ok(())
}
