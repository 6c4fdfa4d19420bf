//! House rules that a test can hold.

mod modules;

use std::fs;
use std::path::{Path, PathBuf};

use crate::shell::{cargo, output, workspace};

/// Each crate with the crates that it may use.
const LAYERS: &[(&str, &str)] = &[
    ("core", ""),
    ("os", "core"),
    ("meaning", ""),
    ("packet", "core"),
    ("store", "core"),
    ("formats", "core"),
    ("hub", "core formats"),
    ("assistants", "core os"),
    ("git", "core os"),
    ("domain", "core packet store hub"),
    (
        "workspace",
        "core os packet store formats hub git assistants meaning domain",
    ),
    (
        "exchange",
        "core os packet store formats hub git assistants domain workspace",
    ),
    (
        "ops",
        "core os packet store formats hub git assistants meaning domain workspace exchange",
    ),
    ("run", "core os packet store git assistants domain ops"),
    ("mcp", "core domain ops run"),
    ("web", "core ops run"),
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

/// The code that speaks somebody else's JSON. All of our own comes from types.
const WIRE_PROTOCOLS: &[&str] = &[
    "rigger-assistants/src/protocol.rs",
    "rigger-run/src/github.rs",
    "rigger-run/src/source",
    "rigger-store/src/exchange",
];

fn source_folders() -> impl Iterator<Item = PathBuf> {
    LAYERS
        .iter()
        .map(|(name, _)| workspace().join(format!("rigger-{name}/src")))
}

fn sources_in(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
fn each_source_file_says_what_it_is_for() {
    for (path, text) in source_folders().flat_map(|folder| sources_in(&folder)) {
        assert!(text.starts_with("//!"), "{}", path.display());
    }
}

#[test]
fn json_is_built_by_hand_only_for_wire_protocols() {
    for (path, text) in source_folders().flat_map(|folder| sources_in(&folder)) {
        let is_wire = WIRE_PROTOCOLS
            .iter()
            .any(|it| path.starts_with(workspace().join(it)));
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert!(is_wire || !code.contains("json!"), "{}", path.display());
    }
}

#[test]
fn no_modules_form_a_circle() {
    let mut circles = Vec::new();
    for folder in source_folders() {
        let sources = sources_in(&folder)
            .map(|(path, text)| (path.strip_prefix(&folder).unwrap().to_owned(), text));
        if let Some(circle) = modules::circle(sources) {
            circles.push(format!("{}: {circle}", folder.display()));
        }
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_seen_through_a_re_export() {
    let circle = |pump: &str| {
        let sources = [
            ("lib.rs", "mod pipe; mod pump; pub use pump::Pump;"),
            ("pipe.rs", "use crate::{Pump}; pub struct Pipe(Pump);"),
            ("pump.rs", pump),
        ];
        modules::circle(
            sources
                .into_iter()
                .map(|(path, text)| (path.into(), text.into())),
        )
    };
    assert_eq!(circle("pub struct Pump;"), None);
    assert_eq!(
        circle("pub struct Pump(Box<super::pipe::Pipe>);").unwrap(),
        "pipe -> pump -> pipe"
    );
}
