//! Checks with the real programs around rigger: MCP clients, three assistants, Chromium, bubblewrap and
//! gh.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, run, target, workspace};

#[derive(clap::Args)]
pub struct Options {
    /// Only the tests that this pytest expression picks
    #[arg(default_value = "")]
    only: String,
    /// The binary to check [default: a fresh build]
    #[arg(long)]
    rigger: Option<PathBuf>,
}

/// Installs the Debian packages whose programs are not on the path.
pub fn install(packages: &[(&str, &str)]) -> Result<()> {
    let missing: Vec<&str> = packages
        .iter()
        .filter(|(program, _)| which::which(program).is_err())
        .map(|(_, package)| *package)
        .collect();
    let apt = |arguments: &[&str]| {
        let mut apt = Command::new(if which::which("sudo").is_ok() {
            "sudo"
        } else {
            "env"
        });
        run(apt
            .args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"])
            .args(arguments))
    };
    if !missing.is_empty() {
        let installed = apt(&["update"]).and_then(|()| {
            apt(&[&["install", "-y", "--no-install-recommends"], &missing[..]].concat())
        });
        installed.with_context(|| format!("install these first: {}", missing.join(" ")))?;
    }
    Ok(())
}

/// Installs the Python packages, and gives the command for each of their programs.
pub fn python_tools() -> Result<impl Fn(&str) -> Command> {
    let dir = workspace().join("xtask/e2e");
    let venv = target().join("e2e-venv");
    if !venv.join("bin/pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    }
    let tool = move |name: &str| {
        let mut command = Command::new(venv.join("bin").join(name));
        command
            .current_dir(&dir)
            .env("HF_HOME", target().join("e2e-models"));
        command
    };
    run(tool("pip").args([
        "install",
        "-q",
        "--disable-pip-version-check",
        "-r",
        "requirements.txt",
    ]))?;
    Ok(tool)
}

pub fn run_all(options: &Options) -> Result<()> {
    let dir = workspace().join("xtask/e2e");
    install(&[
        ("bwrap", "bubblewrap"),
        ("chromium", "chromium"),
        ("curl", "curl"),
        ("gh", "gh"),
        ("npm", "npm"),
        ("python3", "python3-venv"),
    ])?;
    let modified = |name: &str| dir.join(name).metadata().and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        run(Command::new("npm")
            .args(["ci", "--no-audit", "--no-fund"])
            .current_dir(&dir))?;
    }
    let tool = python_tools()?;
    run(tool("ruff").args(["check", "--no-cache", "."]))?;
    run(tool("ruff").args(["format", "--no-cache", "--check", "."]))?;
    run(tool("mypy").args([
        "--strict",
        "--ignore-missing-imports",
        "--cache-dir=/dev/null",
        "reference.py",
        "scripted.py",
    ]))?;
    run(tool("shellcheck").arg(workspace().join(".ci/run")))?;
    let config = ["--config", "xtask/e2e/eslint.config.mjs"];
    run(Command::new(dir.join("node_modules/.bin/eslint"))
        .args(config)
        .args(["xtask/e2e", "rigger-web/assets"])
        .current_dir(workspace()))?;
    let rigger = shell::rigger(options.rigger.as_deref(), "dev")?;
    run(tool("pytest")
        .args(["-q", "-p", "no:cacheprovider", "-k", &options.only])
        .env("RIGGER", rigger)
        .env("PYTHONDONTWRITEBYTECODE", "1"))
}
