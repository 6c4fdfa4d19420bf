//! The wiring of rigger, through its real binaries. The scripts and signals in these tests need
//! Unix.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a helper of a test may panic too")]

mod answers;
mod archives;
mod assistants;
mod branches;
mod context;
mod details;
mod durability;
mod forget;
mod history;
mod hub;
mod hub_in_git;
mod importers;
mod json;
mod meaning;
mod plan;
mod promises;
mod recall;
mod runs;
mod screens;
mod search;
mod share;
mod sittings;
mod start_up;
mod sync;
mod tasks;
mod unfinished;

#[test]
fn every_test_file_is_listed() {
    let listed = include_str!("main.rs");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e"))
        .unwrap()
        .flatten()
    {
        if let Some(name) = entry
            .file_name()
            .to_string_lossy()
            .strip_suffix(".rs")
            .filter(|name| *name != "main")
        {
            assert!(
                listed.contains(&format!("mod {name};")),
                "{name}.rs is not listed"
            );
        }
    }
}
