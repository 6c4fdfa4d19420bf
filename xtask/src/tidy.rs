//! House rules that a test can hold.

use std::path::Path;

use crate::shell::{cargo, output, workspace};

/// Each crate with the crates that it may use.
const LAYERS: &[(&str, &str)] = &[
    ("core", ""),
    ("os", "core"),
    ("packet", "core"),
    ("store", "core"),
    ("formats", "core"),
    ("hub", "core formats"),
    ("assistants", "core os"),
    ("git", "core os"),
    ("domain", "core packet store hub"),
    (
        "ops",
        "core os packet store formats hub git assistants domain",
    ),
    ("run", "core os packet store git assistants domain ops"),
    ("mcp", "core domain ops run"),
    ("web", "core domain ops run"),
    ("cli", "core os domain ops run mcp web"),
];

/// Each library with the one crate that may use it.
const OWNERS: &[(&str, &str)] = &[
    ("rusqlite", "store"),
    ("gix", "git"),
    ("clap", "cli"),
    ("rmcp", "mcp"),
    ("axum", "web"),
];

#[test]
fn dependencies_point_only_down() {
    let metadata = output(&mut cargo("metadata --no-deps --format-version 1"), b"").unwrap();
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let Some(name) = package["name"]
            .as_str()
            .unwrap()
            .strip_prefix("rigger-")
            .filter(|name| *name != "tests")
        else {
            continue;
        };
        let allowed = LAYERS.iter().find(|(layer, _)| *layer == name).unwrap().1;
        for dependency in package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"].is_null())
        {
            let used = dependency["name"].as_str().unwrap();
            assert!(
                used.strip_prefix("rigger-")
                    .is_none_or(|used| allowed.split(' ').any(|it| it == used)),
                "{name} uses {used}"
            );
            assert!(
                OWNERS
                    .iter()
                    .all(|(library, owner)| *library != used || *owner == name),
                "{name} uses {used}"
            );
        }
    }
}

#[test]
fn each_source_file_says_what_it_is_for() {
    let sources = LAYERS.iter().flat_map(|(name, _)| {
        walkdir::WalkDir::new(workspace().join(format!("rigger-{name}")))
            .into_iter()
            .flatten()
    });
    for file in sources.filter(|file| file.path().extension() == Some(Path::new("rs").as_os_str()))
    {
        assert!(
            std::fs::read_to_string(file.path())
                .unwrap()
                .starts_with("//!"),
            "{}",
            file.path().display()
        );
    }
}
