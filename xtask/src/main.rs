//! Benchmarks, checks with real clients, and installing.

mod bench;
mod e2e;
mod false_alarms;
mod recall;
mod script;
mod shell;
mod stress;
#[cfg(test)]
mod tidy;

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time rigger beside rigger 0.33, and print the table
    Bench(bench::Options),
    /// Drive rigger with real MCP clients, Claude Code, Chromium, bubblewrap and gh
    E2e(e2e::Options),
    /// Count the commit messages of a repository that the secret filter would change
    FalseAlarms(false_alarms::Options),
    /// Count how many of the commits that a repository's authors cite the packet finds
    Recall(recall::Options),
    /// Try to break the record with crowds, kills, full disks and large input
    Stress(stress::Options),
    /// Install the binary and connect the assistants, unless RIGGER_NO_REGISTER is set
    Install,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::E2e(options) => e2e::run_all(&options),
        Task::FalseAlarms(options) => false_alarms::run(&options),
        Task::Recall(options) => recall::run(&options),
        Task::Stress(options) => stress::run(&options),
        Task::Install => install(),
    }
}

fn install() -> Result<()> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let root = variable("CARGO_INSTALL_ROOT")
        .or(variable("CARGO_HOME"))
        .map(Into::into);
    let root = root.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cargo"));
    shell::run(shell::cargo("install --locked --force --path rigger-cli --root").arg(&root))?;
    if variable("RIGGER_NO_REGISTER").is_none_or(|value| value == "0") {
        // Not from the checkout, which `setup` would record as a project.
        let setup = shell::run(
            std::process::Command::new(root.join("bin").join("rigger"))
                .arg("setup")
                .current_dir(std::env::temp_dir()),
        );
        if let Err(error) = setup {
            eprintln!("rigger is installed, but not every assistant is connected: {error}");
        }
    }
    offer_model(&root.join("bin").join("rigger"))
}

/// Nothing is downloaded unasked.
fn offer_model(rigger: &Path) -> Result<()> {
    let model = |action| {
        let mut command = std::process::Command::new(rigger);
        command
            .args(["model", action])
            .current_dir(std::env::temp_dir());
        command
    };
    let status: serde_json::Value =
        serde_json::from_slice(&model("status").arg("--json").output()?.stdout)?;
    if status["installed"] == true {
        return Ok(());
    } else if !std::io::stdin().is_terminal() {
        eprintln!("For search by meaning, run `rigger model install`.");
        return Ok(());
    }
    eprint!("Fetch a 90 MB model from the Hugging Face hub, for search by meaning? [y/N] ");
    let answer = std::io::stdin()
        .lines()
        .next()
        .transpose()?
        .unwrap_or_default();
    if answer.trim().to_lowercase().starts_with('y') {
        shell::run(&mut model("install"))?;
    }
    Ok(())
}
