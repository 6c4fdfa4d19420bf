//! The command reference is the binary's own help. `UPDATE_DOCS=1 cargo test --test reference`
//! writes it again.
#![expect(clippy::unwrap_used, reason = "a helper of a test may panic too")]

use std::process::Command;

fn help(path: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_rigger"))
        .args(path)
        .arg("--help")
        .env_clear()
        .output()
        .unwrap();
    assert!(output.status.success(), "{path:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn describe(path: &[&str], page: &mut String) {
    let help = help(path);
    let own = help
        .split("\n\n")
        .filter(|part| !part.starts_with("Common options:"))
        .collect::<Vec<_>>()
        .join("\n\n")
        .replace("\nOptions:\n  -h, --help  Print help\n", "");
    let own: Vec<&str> = own
        .lines()
        .filter(|line| !line.contains("-h, --help") && !line.starts_with("  help "))
        .map(str::trim_end)
        .collect();
    let name = ["rigger"]
        .iter()
        .chain(path)
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    *page += &format!(
        "\n{} {name}\n\n```text\n{}\n```\n",
        "#".repeat(path.len().max(1) + 1),
        own.join("\n").trim()
    );
    let listed = if path.is_empty() {
        help.split("Options:").next()
    } else {
        help.split("Commands:")
            .nth(1)
            .and_then(|it| it.split("\n\n").next())
    };
    let names = listed
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !name.is_empty() && *name != "help") {
        describe(&[path, &[name]].concat(), page);
    }
}

#[test]
fn the_reference_is_the_help() {
    let mut page = "# Commands\n\nThis page is generated from `--help`.\n".to_owned();
    describe(&[], &mut page);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        stored == page,
        "docs/commands.md is out of date: run `UPDATE_DOCS=1 cargo test --test reference`"
    );
}
