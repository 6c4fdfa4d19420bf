//! Running the user's own `git`, for what needs their credentials or a worktree.

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rigger_os::process::{self, End, Outcome, Output};

use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Set while git runs a hook, these would point our own git at that repository.
const REDIRECTIONS: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

/// A `git` that speaks English and never waits for a password, since it runs away from the
/// terminal.
pub(crate) fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    for name in REDIRECTIONS {
        git.env_remove(name);
    }
    git.current_dir(dir)
        .env("LC_ALL", "C")
        .env("GIT_TERMINAL_PROMPT", "0");
    git
}

/// For commands that run nothing that the configuration names, so that it need not be the user's own
/// repository. Naming it outright tells git so.
pub(crate) fn reading(git_dir: &Path) -> Command {
    let mut git = command(git_dir);
    git.arg("--git-dir=.").env("GIT_NO_LAZY_FETCH", "1");
    git
}

/// What git prints, if it succeeds as quickly as a hook needs.
pub(crate) fn quickly(git: &mut Command) -> Option<String> {
    let outcome = process::run(git, &[], Output::Capture, Duration::from_secs(2)).ok()?;
    outcome.succeeded().then(|| outcome.text())
}

pub(crate) fn attempt(
    git: &mut Command,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<Outcome> {
    Ok(process::run(
        git.args(arguments),
        &[],
        Output::Capture,
        TIME_LIMIT,
    )?)
}

/// The bytes that git prints when it is given `input`, if it succeeds. Paths need not be UTF-8.
pub(crate) fn exchange(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    printed(process::run(git, input, Output::Capture, TIME_LIMIT)?)
}

/// The same for input that is too large to hold.
pub(crate) fn feed(git: &mut Command, input: File) -> Result<Vec<u8>> {
    printed(process::run_on(
        git,
        input.into(),
        Output::Capture,
        TIME_LIMIT,
    )?)
}

fn printed(outcome: Outcome) -> Result<Vec<u8>> {
    if outcome.succeeded() {
        Ok(outcome.stdout)
    } else {
        Err(failure(&outcome))
    }
}

/// What git prints, or `None` if it says no without a complaint. Anything else is an error, and no
/// answer.
pub(crate) fn ask(
    git: &mut Command,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<Option<String>> {
    let outcome = attempt(git, arguments)?;
    match outcome.end {
        End::Exit(0) => Ok(Some(outcome.text().trim_end().to_owned())),
        End::Exit(1) if outcome.stderr.is_empty() => Ok(None),
        _ => Err(failure(&outcome)),
    }
}

/// The fields of what git prints under `-z`.
pub(crate) fn fields(listed: &[u8]) -> impl Iterator<Item = &[u8]> {
    listed
        .strip_suffix(b"\0")
        .into_iter()
        .flat_map(|listed| listed.split(|byte| *byte == 0))
}

pub(crate) fn failure(outcome: &Outcome) -> Error {
    let said = outcome.complaint();
    let cause = said.lines().find(|line| {
        line.starts_with("fatal:") || line.starts_with("error:") || line.contains("rejected")
    });
    Error::Program(
        cause
            .unwrap_or(&said)
            .trim_start_matches("fatal: ")
            .to_owned(),
    )
}

/// What git prints, if it succeeds.
pub(crate) fn run(
    git: &mut Command,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<String> {
    let outcome = attempt(git, arguments)?;
    if outcome.succeeded() {
        Ok(outcome.text().trim_end().to_owned())
    } else {
        Err(failure(&outcome))
    }
}

/// The name that the user commits under in `dir`.
pub fn user_name(dir: &Path) -> Option<String> {
    run(&mut command(dir), ["config", "user.name"])
        .ok()
        .filter(|name| !name.trim().is_empty())
}
