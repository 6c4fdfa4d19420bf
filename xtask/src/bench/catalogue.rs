//! What is timed on each record, in the order that it is run. Commands are
//! [scripts](crate::script).

use Rival::{Has, Lacks};

/// Whether rigger 0.33 has the same command or tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rival {
    Has,
    Lacks,
}

/// These leave the record about as it was generated.
pub const EVERYDAY: &[(Rival, &str)] = &[
    (Has, "context p0"),
    (Has, "context p0 --json --explain"),
    (Lacks, "context p0 --about 'why is the cache quincunx slow'"),
    (Lacks, "context p0 --file src/file1.rs"),
    (Lacks, "find why is the cache quincunx slow"),
    (Has, "open p0 --print"),
    (Has, "find quincunx"),
    (Has, "find cache"),
    (Has, "find quincunx --project p0"),
    (Has, "find cache --project p0"),
    (Has, "why p0 v0.2.0"),
    (Has, "why --principles"),
    (Has, "rules p0"),
    (Has, "inbox"),
    (Has, "digest"),
    (Has, "show p0"),
    (Has, "pick"),
    (Has, "next"),
    (Has, "week"),
    (Has, "calendar"),
    (Has, "release-day"),
    (Has, "retro"),
    (Has, "project list"),
    (Has, "project show p0"),
    (Has, "project tier --suggest"),
    (Has, "version show p0"),
    (Lacks, "version list p0"),
    (Lacks, "task list p0"),
    (Lacks, "task ready p0"),
    (Lacks, "ready p0"),
    (Lacks, "log p0"),
    (Lacks, "context p0 --task 1"),
    (Lacks, "task show 1"),
    (Has, "doc show p0 vision"),
    (Has, "doc list p0"),
    (Has, "doc files p0"),
    (Has, "link list"),
    (Has, "link drift"),
    (Lacks, "session list p0"),
    (Lacks, "session start p0; *session show 1; session end p0"),
    (Lacks, "session diary p0"),
    (Lacks, "run list p0"),
    (Has, "sync p0"),
    (Has, "init"),
    (Lacks, "skill"),
    (Lacks, "completions bash"),
    (Has, "note p0 {text}"),
    (Has, "note p0 {text}; event p0 {id}"),
    (Has, "wish p0 {text}; resolve p0 {id}"),
    (Has, "wish p0 {text}"),
    (Lacks, "note p0 {text}; amend p0 {id} {text}"),
    (Lacks, "note p0 {text}; retract p0 {id}"),
    (Lacks, "note p0 {text}; *pin p0 {id}; unpin p0 {id}"),
    (Lacks, "note p0 {text}; pin p0 {id}; unpin p0 {id}"),
    (Has, "task status 1 new; task status 1 active"),
    (Has, "*task snooze 2 --until 2w; task unsnooze 2"),
    (Has, "task snooze 2 --until 2w; task unsnooze 2"),
    (Has, "*task freeze 2; task status 2 new"),
    (Lacks, "*task add p0 {text}; task close {text}"),
    (Lacks, "task add p0 {text}; task close {id}"),
    (Lacks, "task edit 2 --description {text}"),
    (Lacks, "*task move 2 none; task move 2 v1.0.0"),
    (Lacks, "*task claim 2; session end p0"),
    (Lacks, "*task claim p0 --next; session end p0"),
    (Lacks, "task claim 2; *task unclaim 2; session end p0"),
    (Has, "version add p0 v2.0.0 --title {text}"),
    (
        Has,
        "version plan p0 v2.0.0 --clear; version plan p0 v2.0.0 --week 2040-W01",
    ),
    (Lacks, "version add p0 v3.0.0; version remove p0 v3.0.0"),
    (Has, "*doc add p0 Spare --body {text}; doc remove p0 spare"),
    (Has, "doc edit p0 vision --body {text}"),
    (Has, "doc add p0 Spare --body {text}; doc remove p0 spare"),
    (Has, "project set p0 --about {text}"),
    (Has, "project tier p0 A; project tier p0 B"),
    (Lacks, "*project rename p0 other; project rename other p0"),
    (Has, "gate p0"),
    (Has, "session end p0; session start p0"),
    (Has, "session start p0; session draft p0"),
    (Has, "session start p0; note p0 {text}; session end p0"),
    (
        Has,
        "session end p0; *project retire p0 --why {text}; project unretire p0",
    ),
    (Has, "project retire p0 --why {text}; project unretire p0"),
    (Lacks, "setup --remove; setup claude"),
];

/// Each tool, with its arguments beside `project`. `{id}` is a wish that is made for the call.
pub const TOOLS: &[(Rival, &str, &str)] = &[
    (Has, "context", "{}"),
    (Has, "event", r#"{"id": {id}}"#),
    (Lacks, "find", r#"{"query": "quincunx"}"#),
    (Has, "plan", "{}"),
    (Has, "record_decision", TEXT),
    (Has, "record_finding", TEXT),
    (Has, "record_pitfall", TEXT),
    (Has, "record_change", TEXT),
    (Has, "set_next_step", TEXT),
    (Has, "ask_owner", TEXT),
    (Has, "wish", TEXT),
    (Has, "resolve", r#"{"id": {id}}"#),
    (Lacks, "revise", r#"{"id": {id}, "action": "retract"}"#),
    (Lacks, "doc", r#"{"slug": "vision"}"#),
    (Lacks, "session", r#"{"action": "start"}"#),
    (Lacks, "run", "{}"),
];
const TEXT: &str = r#"{"text": "run {n}"}"#;

/// Each hook, with the one that must have fired before it and the words that it is sent.
pub const HOOKS: &[(&str, Option<&str>, &str)] = &[
    ("file", None, ""),
    ("prompt", Some("prompt"), "yes, go on"),
    ("prompt", Some("prompt"), "why is the cache quincunx slow"),
    ("failure", None, "error: the cache quincunx timed out"),
    ("subagent", Some("session-start"), ""),
    ("stop", Some("session-start"), ""),
    ("session-start", None, ""),
    ("session-end", Some("session-start"), ""),
];

pub const PAGES: &[&str] = &[
    "/",
    "/inbox",
    "/calendar",
    "/search?q=cache",
    "/runs",
    "/runs/1",
    "/p/p0",
    "/p/p0/doc/vision",
    "/p/p0/packet",
    "/p/p0/timeline",
    "/p/p0/diary",
    "/p/p0/event/{id}",
];

/// The assistant, the task source and `gh` are one-line scripts, so these time rigger's share of
/// the work.
pub const RUNS: &[(Rival, &str)] = &[
    (Lacks, "*run dispatch 3; run list; run stop {id}; run clean"),
    (
        Lacks,
        "run dispatch 3; *run direct {id} {text}; run stop {id}; run clean",
    ),
    (Lacks, "run dispatch 3; *run stop {id}; run clean"),
    (Lacks, "run dispatch 3; run stop {id}; run clean"),
    (Lacks, "run show 1"),
    (Lacks, "run attach 1"),
    (Lacks, "run gate p0 1"),
    (Lacks, "task pull p0"),
];

/// These add projects, or have the whole record for their job.
pub const UPKEEP: &[(Rival, &str)] = &[
    (Has, "doctor"),
    (Lacks, "doctor --deep"),
    (Lacks, "tidy p0"),
    (Has, "backup --keep 1"),
    (
        Lacks,
        "backup --keep 1; *restore; $ rm data/record.replaced-*",
    ),
    (
        Lacks,
        "$ rm -f data/*.bak; note p0 {text}; forget p0 {id} --yes",
    ),
    (Lacks, "dump p0"),
    (
        Has,
        "$ mkdir -p hub; note p0 --kind question {text}; export p0 --hub {home}/hub",
    ),
    (
        Has,
        "$ mkdir -p hub; export p0 --hub {home}/hub; import p0 --hub {home}/hub",
    ),
    (
        Has,
        "$ mkdir -p hub; export p0 --hub {home}/hub; session start p0; note p0 {text}; session \
         end p0 --heading hub",
    ),
    (Has, "project service s{n}"),
    (Has, "project service a{n}; link add p0 a{n}"),
    (
        Has,
        "project service b{n}; link add p0 b{n}; link remove {id}",
    ),
    (Has, "$ git init -q r{n}; project add {home}/r{n}"),
    (Has, "$ git init -q d{n}/d{n}; adopt {home}/d{n}"),
    (
        Lacks,
        "project service c{n}; *project remove c{n} --yes; $ rm data/*.bak",
    ),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::Script;

    fn source(path: &str) -> String {
        std::fs::read_to_string(crate::shell::workspace().join(path)).unwrap()
    }

    #[test]
    fn every_command_is_timed() {
        let reference = source("docs/commands.md");
        let commands: Vec<&str> = reference
            .lines()
            .filter_map(|line| line.split_once("## rigger "))
            .map(|it| it.1)
            .collect();
        assert!(commands.len() > 80);
        let timed = [EVERYDAY, RUNS, UPKEEP]
            .concat()
            .into_iter()
            .map(|(_, script)| Script(script).name().replace('`', " "));
        // The tools, hooks and pages stand for the first three, and the others have suites of their own.
        let timed: Vec<String> = timed
            .chain(["mcp", "hook", "serve", "share", "model"].map(|it| format!(" {it} ")))
            .collect();
        for command in commands {
            assert!(
                timed
                    .iter()
                    .any(|name| name.starts_with(&format!(" {command} ")))
                    || command.starts_with("model "),
                "{command} is not timed"
            );
        }
    }

    #[test]
    fn every_page_is_timed() {
        assert_eq!(
            source("rigger-web/src/pages/mod.rs")
                .matches("        (\"/")
                .count(),
            PAGES.len()
        );
    }
}
