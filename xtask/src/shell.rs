//! Running other programs, and a scratch home to run rigger in.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap_or(Path::new("."))
}

pub fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace().join("target"), PathBuf::from)
}

pub fn cargo(line: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(line.split(' ')).current_dir(workspace());
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(
        status.success(),
        "{} ended with {status}",
        command.get_program().display()
    );
    Ok(())
}

/// What a command prints when it is given `input`.
pub fn output(command: &mut Command, input: &[u8]) -> Result<String> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    child.stdin.take().context("no pipe")?.write_all(input)?;
    let output = child.wait_with_output()?;
    let words: Vec<_> = command.get_args().collect();
    ensure!(
        output.status.success(),
        "{words:?} failed: {}{}",
        String::from_utf8_lossy(&output.stderr),
        String::from_utf8_lossy(&output.stdout)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The `rigger` binary: the given one, or a fresh build with this profile.
pub fn rigger(given: Option<&Path>, profile: &str) -> Result<PathBuf> {
    if let Some(given) = given {
        return Ok(std::path::absolute(given)?);
    }
    run(&mut cargo(&format!(
        "build --locked -p rigger-cli -p rigger-mcp --profile {profile}"
    )))?;
    Ok(target()
        .join(if profile == "dev" { "debug" } else { profile })
        .join("rigger"))
}

/// A program with an emptied environment, a home and a record of its own, and a directory to stand
/// in.
#[derive(Clone)]
pub struct Scratch {
    pub program: PathBuf,
    pub home: PathBuf,
    pub dir: PathBuf,
    /// What stands in for `gh`.
    pub gh: Option<PathBuf>,
}

impl Scratch {
    pub fn new(program: &Path, home: PathBuf, dir: &Path) -> Result<Self> {
        fs::create_dir_all(&home)?;
        fs::create_dir_all(dir)?;
        Ok(Self {
            program: program.to_owned(),
            home,
            dir: dir.to_owned(),
            gh: None,
        })
    }

    pub fn data(&self) -> PathBuf {
        self.home.join("data")
    }

    pub fn other(&self, program: impl AsRef<OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shlex::split(line).unwrap_or_default())
            .current_dir(&self.dir)
            .env_clear();
        command
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(self.gh.iter().map(|gh| ("RIGGER_GH", gh)))
            .env("HOME", &self.home)
            .env("RIGGER_DATA_DIR", self.data());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Tester")
                .env(format!("GIT_{role}_EMAIL"), "tester@example.com");
        }
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.other(&self.program, line)
    }

    pub fn run(&self, line: &str) -> Result<String> {
        output(&mut self.command(line), b"")
    }

    pub fn json(&self, line: &str) -> Result<serde_json::Value> {
        Ok(serde_json::from_str(&self.run(&format!("--json {line}"))?)?)
    }

    pub fn git(&self, line: &str) -> Result<String> {
        output(&mut self.other("git", line), b"")
    }
}

pub fn empty_dir(dir: &Path) -> Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir)?;
    }
    Ok(fs::create_dir_all(dir)?)
}
