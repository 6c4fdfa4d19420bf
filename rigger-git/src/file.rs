//! What git knows of one file.

use crate::Result;
use crate::program::{exchange, fields};
use std::collections::HashMap;
use std::path::Path;

use rigger_core::Timestamp;
use rigger_os::process::Outcome;

use crate::program::{attempt, command, run};

/// Whether any commit has the file at `path`.
pub fn was_committed(path: &Path) -> bool {
    let log = |dir| {
        run(
            command(dir).args(["log", "--all", "-1", "--format=%H", "--"]),
            path.file_name(),
        )
    };
    path.parent()
        .is_some_and(|dir| log(dir).is_ok_and(|commit| !commit.is_empty()))
}

/// The file at `path` as HEAD has it.
pub fn committed(path: &Path) -> Option<Vec<u8>> {
    let name = format!("HEAD:./{}", path.file_name()?.to_str()?);
    attempt(&mut command(path.parent()?), ["cat-file", "blob", &name])
        .ok()
        .filter(Outcome::succeeded)
        .map(|it| it.stdout)
}

/// When each line of the file at `path` was last written, by its text. A line that is not committed
/// has no entry.
pub fn written_at(path: &Path) -> HashMap<String, Timestamp> {
    let blame = |dir| {
        run(
            command(dir).args(["blame", "--line-porcelain", "--no-textconv", "-w", "--"]),
            path.file_name(),
        )
        .ok()
    };
    let mut lines = HashMap::new();
    let mut is_committed = false;
    let mut at = None;
    let mut starts_a_record = true;
    for line in path.parent().and_then(blame).unwrap_or_default().lines() {
        if std::mem::take(&mut starts_a_record) {
            is_committed = !line.starts_with("00000000");
        } else if let Some(seconds) = line.strip_prefix("author-time ") {
            at = moment(seconds);
        } else if let Some(text) = line.strip_prefix('\t') {
            lines.extend(
                at.filter(|_| is_committed)
                    .map(|at| (text.trim().to_owned(), at)),
            );
            starts_a_record = true;
        }
    }
    lines
}

/// When the file at `path` was last changed by a commit.
pub fn last_committed_at(path: &Path) -> Option<Timestamp> {
    moment(
        &run(
            command(path.parent()?).args([
                "log",
                "-1",
                "--no-show-signature",
                "--format=%at",
                "--",
            ]),
            path.file_name(),
        )
        .ok()?,
    )
}

/// When each file under `dir` was first committed there, by its path from `dir`.
pub fn added_at(dir: &Path) -> HashMap<String, Timestamp> {
    let mut git = command(dir);
    git.args([
        "log",
        "--reverse",
        "--no-show-signature",
        "--no-renames",
        "--diff-filter=A",
        "--name-only",
        "--relative",
    ])
    .args(["-z", "--format=/%at", "--", "."]);
    let listed = exchange(&mut git, &[]).unwrap_or_default();
    let mut added = HashMap::new();
    let mut at = None;
    for field in fields(&listed).map(String::from_utf8_lossy) {
        let field = field.trim_start_matches('\n');
        // No such path starts with a slash.
        match (field.strip_prefix('/'), at) {
            (Some(seconds), _) => at = moment(seconds),
            (None, Some(at)) => drop(added.entry(field.to_owned()).or_insert(at)),
            (None, None) => {}
        }
    }
    added
}

fn moment(seconds: &str) -> Option<Timestamp> {
    Timestamp::from_second(seconds.parse().ok()?).ok()
}

/// Those of `paths`, from the top of the worktree at `root`, that differ from HEAD and are not ignored.
/// Git looks at no other file, unless there are no `paths`.
pub fn uncommitted(root: &Path, paths: &[&str]) -> Result<Vec<String>> {
    let mut git = command(root);
    git.args([
        "--no-optional-locks",
        "--literal-pathspecs",
        "-c",
        "core.fsmonitor=false",
    ])
    .args([
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules=dirty",
        "--",
    ])
    .args(paths);
    let listed = exchange(&mut git, &[])?;
    let paths = fields(&listed).filter_map(|line| line.get(3..));
    Ok(paths
        .map(|path| String::from_utf8_lossy(path).into_owned())
        .collect())
}
