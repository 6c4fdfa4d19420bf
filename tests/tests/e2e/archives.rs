//! Importing what assistants have kept by themselves.

use rigger_tests::Shell;
use serde_json::{Value, json};

fn write_lines(shell: &Shell, path: &str, lines: &[Value]) {
    let text: String = lines.iter().map(|line| format!("{line}\r\n")).collect();
    shell.write(
        &format!("../home/{path}"),
        format!("\u{feff}{text}not json"),
    );
}

fn claude_says(shell: &Shell, id: &str, who: &str, hour: u8, content: Value) -> Value {
    let timestamp = format!("2027-01-05T{hour:02}:00:00.250Z");
    json!({"type": who, "sessionId": id, "cwd": shell.dir, "timestamp": timestamp, "message": {"content": content}})
}

#[test]
fn past_conversations_become_sittings_that_stay_here() {
    let shell = Shell::orchard();
    shell.pass_hours(48);
    let edit = json!([{"type": "tool_use", "name": "Write", "input": {"file_path": shell.write("pump.rs", "x")}}]);
    let mut claude = vec![
        claude_says(
            &shell,
            "c1",
            "user",
            10,
            json!("Fit the quince pump; DB_PASSWORD=pear71bough"),
        ),
        claude_says(&shell, "c1", "assistant", 11, edit),
    ];
    write_lines(&shell, ".claude/projects/o/c1.jsonl", &claude);
    let inner = shell.repo("orchard/vendored");
    write_lines(
        &shell,
        ".claude/projects/v/c2.jsonl",
        &[claude_says(&inner, "c2", "user", 9, json!("Another pump"))],
    );
    let at = "2027-01-02T10:00:00Z";
    let codex = [
        json!({"timestamp": at, "type": "session_meta", "payload": {"id": "x1", "cwd": shell.dir.join("src")}}),
        json!({"timestamp": at, "type": "event_msg", "payload": {"type": "user_message", "message": "Oil the pump"}}),
    ];
    write_lines(
        &shell,
        ".codex/sessions/2027/01/02/rollout-x1.jsonl",
        &codex,
    );
    shell.write(
        "../home/.gemini/tmp/orchard/.project_root",
        shell.dir.to_str().unwrap(),
    );
    write_lines(
        &shell,
        ".gemini/tmp/orchard/chats/session-g1.jsonl",
        &[json!({"sessionId": "g1", "startTime": at})],
    );

    insta::assert_snapshot!(shell.transcript(
        "import --transcripts --check\nfind pump\nimport --transcripts\nfind pump\ncontext"
    ));
    assert!(!shell.ok("dump").contains("pump"));

    shell.ok("forget --text quince --yes");
    assert_eq!(shell.json("import --transcripts")["unchanged"], 2);
    claude.push(claude_says(
        &shell,
        "c1",
        "assistant",
        12,
        json!("It is fitted."),
    ));
    write_lines(&shell, ".claude/projects/o/c1.jsonl", &claude);
    assert_eq!(shell.json("import --transcripts")["updated"], 1);
    let shown = shell.ok("session show 2");
    assert!(
        shown.contains("It is fitted.") && !shown.contains("quince"),
        "{shown}"
    );
    shell.ok("doctor");
}

#[test]
fn memory_files_become_events_and_follow_their_edits() {
    let shell = Shell::orchard();
    let root = shell.dir.to_str().unwrap();
    let claude = format!(
        "../home/.claude/projects/{}/memory",
        root.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    );
    let mocks = format!("{claude}/mocks.md");
    shell.write(
        &format!("{claude}/MEMORY.md"),
        "- [Mocks](mocks.md) - none\n- The pump is red.\n",
    );
    shell.write(
        &mocks,
        "---\ndescription: Use no mocks\ntype: feedback\n---\nThey hid a fault.",
    );
    shell.write(
        &format!("{claude}/role.md"),
        "---\ntype: user\n---\nIs new to Rust.",
    );
    shell.write(
        "GEMINI.md",
        "Be brief.\n\n## Gemini Added Memories\n- Pears ripen late.\n",
    );
    shell.write(
        "../home/.codex/memories/MEMORY.md",
        format!("# Task Group: a\napplies_to: cwd={root}; reuse_rule=any\n\n- Figs need shade.\n\n# Task Group: b\n\n- Not ours.\n"),
    );
    assert_eq!(shell.json("import --assistant-memory --check")["added"], 4);
    let taken = shell.json("import --assistant-memory");
    assert_eq!(
        (
            &taken["added"],
            taken["passed_over"].as_array().unwrap().len()
        ),
        (&json!(4), 2)
    );
    shell.edit(&mocks, "a fault", "two faults");
    shell.edit("GEMINI.md", "late", "early");
    let again = shell.json("import --assistant-memory");
    assert_eq!(
        [&again["added"], &again["updated"], &again["unchanged"]],
        [1, 2, 2]
    );
    let mut bodies = rigger_tests::column(&shell.json("context")["events"], "body");
    bodies.sort();
    insta::assert_snapshot!(bodies.join("\n"));
}
