//! How many of a real repository's commit messages the secret filter would change.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use rigger_core::text::one_line;
use rigger_store::secrets;

use crate::shell::output;

/// The filter may change fewer than one message in this many.
const RARITY: usize = 5000;

#[derive(clap::Args)]
pub struct Options {
    /// A git repository with a long history
    repository: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let mut log = Command::new("git");
    log.arg("-C")
        .arg(&options.repository)
        .args(["log", "-z", "--format=%B"]);
    let log = output(&mut log, b"")?;
    let messages: Vec<&str> = log.split_terminator('\0').collect();
    let mut changed = 0;
    for message in &messages {
        let found = secrets::find(message);
        changed += usize::from(!found.is_empty());
        for secret in found {
            let start = message.floor_char_boundary(secret.span.start.saturating_sub(40));
            println!(
                "{}: …{}",
                secret.kind,
                one_line(&message[start..secret.span.end])
            );
        }
    }
    println!("{changed} of {} messages would change", messages.len());
    ensure!(
        changed * RARITY < messages.len(),
        "that is not fewer than 1 in {RARITY}"
    );
    Ok(())
}
