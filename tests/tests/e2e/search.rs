//! Search, standing knowledge and secrets.

use rigger_tests::{Shell, column};
use serde_json::{Value, json};

#[test]
fn words_match_in_their_other_forms() {
    let shell = Shell::orchard();
    let pairs = [
        ("cache", "Caching is off"),
        ("retry", "It retried twice"),
        ("миграция", "После миграции"),
        ("еще", "Ждём ещё"),
        ("cafe", "Met at the café"),
        ("UserName", "Call getUserName first"),
        ("连接池", "数据库连接池太小了"),
        ("缓存", "我们关闭了缓存功能"),
        ("設定", "キャッシュの設定を変えた"),
        ("서버", "서버가 느립니다"),
        ("C++", "Ported from C++ by hand"),
        ("src/db.rs", "See src/db.rs for it"),
        ("foo-bar", "The foo-bar flag"),
        ("1.2.3", "Broken since v1.2.3"),
        ("username", "Call getUserName first"),
    ];
    for text in std::collections::BTreeSet::from(pairs.map(|(_, text)| text)) {
        shell.ok(&format!("note '{text}'"));
    }
    shell.ok("note 'Plain C in src, with no db'");
    for (query, text) in pairs {
        assert_eq!(
            column(&shell.json(&format!("find '{query}'"))["events"], "body"),
            [text]
        );
    }
    shell.ok("note 'Rename user_name'");
    assert_eq!(
        column(&shell.json("find 'user name'")["events"], "body").len(),
        2
    );
    for query in ["\"", "*", "NEAR(", "a AND", "^:-", "\"twice retried\""] {
        assert!(
            column(&shell.json(&format!("find '{query}'"))["events"], "id").len() <= 1,
            "{query}"
        );
    }
}

#[test]
fn what_was_replaced_leaves_the_packet_and_stays_findable() {
    let shell = Shell::orchard();
    shell.write("src/pump.rs", "");
    shell.commit("feat: poll the pump");
    let first = shell.cd("src").transcript(
        "note --kind decision 'Poll the pump every minute.' --pin --principle simple --file \
         pump.rs
        note 'The pump pushes.' --supersedes 1
        amend 2 'The pump pushes its level.'
        amend 2 again
        note --kind pitfall 'The pump lies when cold.' --file '*.rs'
        retract 4 --why 'it was the sensor'
        task add 'Paint the pump'
        context --file pump.rs
        find why does the pump push
        find --pinned
        why --principles
        why --principle simple",
    );
    shell.git("rm -q src/pump.rs");
    shell.git("tag -a v0.1.0 -m release");
    insta::assert_snapshot!(first + &shell.transcript("event 3\nwhy v0.1.0"));
}

#[test]
fn old_knowledge_still_reaches_the_packet() {
    let shell = Shell::orchard().env("RIGGER_NOW", "2026-01-01T10:00:00Z");
    shell.ok("note --kind pitfall 'Never prune in frost.'");
    shell.ok("note --kind decision 'Grafts are wrapped in wax.' --file src/graft");
    shell.write(
        "hub/DECISIONS.md",
        (0..1000)
            .map(|at| format!("## 2026-06-01 · Row {at}\n\nIt is watered.\n"))
            .collect::<String>(),
    );
    shell.ok("import --hub hub");
    assert_eq!(column(&shell.json("context")["standing"], "id"), ["1"]);
    for option in [
        "--about 'how do we wrap a graft'",
        "--file src/graft/wax.rs",
    ] {
        assert_eq!(
            column(&shell.json(&format!("context {option}"))["relevant"], "id"),
            ["2"]
        );
    }
}

#[test]
fn no_way_in_stores_a_secret() {
    let shell = Shell::orchard();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    assert!(
        shell
            .run(&format!("note 'use {token}'"))
            .stderr
            .contains("GitHub token")
    );
    shell.commit(&format!("fix: drop {token}"));
    let plan = format!("Key {token}\n\n## v0.1.0\n\n- [ ] rotate {token}\n");
    shell.write("hub/PLAN.md", &plan);
    shell.write("hub/keys.txt", &token);
    for line in [
        "task add 'x T'",
        "doc add T --body T",
        "wish T",
        "sync",
        "import --hub hub",
        "export --adopt",
        "backup",
    ] {
        shell.ok(&line.replace('T', &token));
    }
    assert!(
        shell
            .fails(&format!("project set --gate 'KEY={token} make'"))
            .contains("looks like a secret")
    );
    assert!(
        [&token, "a1b2a1b2-"]
            .iter()
            .all(|form| shell.files_holding(&shell.data(), form).is_empty())
            && !shell.ok("doc list").contains("a1b2")
    );
    assert_eq!(shell.read("hub/PLAN.md").matches(&token).count(), 2);
    assert_eq!(
        shell.json(&format!("note {token} --no-redact"))["event"]["body"],
        token
    );
}

#[test]
fn a_search_keeps_to_its_project_and_finds_what_is_pinned_past_its_limit() {
    let shell = Shell::orchard();
    shell.transcript(
        "note --pin 'the old pump, long out of use'\nnote 'pump'\nproject service line\nnote line \
         'pump'",
    );
    let found = |options| column(&shell.json(&format!("find pump {options}"))["events"], "id");
    assert_eq!(
        [
            found("--project orchard"),
            found("--project line"),
            found("--pinned --limit 1")
        ],
        [vec!["2", "1"], vec!["3"], vec!["1"]]
    );
    assert_eq!(
        shell.json("find --pinned --kind decision")["events"],
        serde_json::json!([])
    );
}

/// Imports `old`, then `count` newer events made by `newer`.
fn bury(shell: &Shell, old: Value, count: u64, newer: impl Fn(u64) -> Value) {
    let mut dump = json!({"type": "rigger", "format": 2, "project": "orchard"}).to_string();
    for (serial, mut event) in (0..).zip([old].into_iter().chain((0..count).map(newer))) {
        event["uid"] = json!(format!("{:032x}", serial + 1));
        event["at"] = json!(format!(
            "2026-01-01T{:02}:{:02}:00Z",
            serial / 60,
            serial % 60
        ));
        event["type"] = json!("event");
        event["author"] = json!("owner");
        dump += &format!("\n{event}");
    }
    assert_eq!(shell.feed("import --dump -", dump).code, Some(0));
}

#[test]
fn no_cap_turns_a_match_into_nothing() {
    let shell = Shell::orchard();
    let old = json!({"kind": "question", "fate": "answered", "body": "Keep the connection pool?"});
    bury(
        &shell,
        old,
        1100,
        |serial| json!({"kind": "question", "body": format!("Pool {serial} lost a connection?")}),
    );
    for find in [
        "find '\"connection pool\"'",
        "find pool --kind answered",
        "find --kind answered",
    ] {
        assert_eq!(column(&shell.json(find)["events"], "id"), ["1"], "{find}");
    }
}

#[test]
fn newer_ties_hide_no_files_own_pitfall() {
    let shell = Shell::orchard();
    shell.write("src/db.rs", "");
    let old = json!({"kind": "pitfall", "files": ["src/db.rs"], "body": "The pool deadlocks"});
    let newer = |serial: u64| {
        json!({
            "kind": "pitfall",
            "files": [if serial.is_multiple_of(2) { "*.css" } else { "*.rs" }],
            "body": "Style",
        })
    };
    bury(&shell, old, 1200, newer);
    assert_eq!(
        shell.json("context --file src/db.rs")["relevant"][0]["id"],
        1
    );
    assert!(
        shell
            .feed("hook file", r#"{"tool_input": {"file_path": "src/db.rs"}}"#)
            .stdout
            .contains("deadlocks")
    );
}

#[test]
fn a_note_on_a_rewritten_file_is_marked_until_it_is_tied_again() {
    let shell = Shell::orchard();
    let lines = |word: &str| {
        (0..40)
            .map(|at| format!("let {word}{at};\n"))
            .collect::<String>()
    };
    let is_marked = || {
        shell
            .ok("context")
            .contains("(file rewritten since) It leaks")
    };
    shell.write("pump.rs", lines("old"));
    shell.ok("note --file pump.rs 'It leaks.'");
    shell.write("pump.rs", lines("old") + &lines("new"));
    assert!(!is_marked());
    shell.write("pump.rs", lines("new"));
    assert!(is_marked() && shell.ok("find leaks").contains("(file rewritten since)"));
    let corrected = shell.json("amend 1 'It leaks oil.'")["event"]["id"].clone();
    assert!(is_marked());
    shell.ok(&format!("amend {corrected} --file pump.rs"));
    assert!(!is_marked());
}
