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
    let timestamp = format!("2027-01-03T{hour:02}:00:00.250Z");
    json!({"type": who, "sessionId": id, "cwd": shell.dir, "timestamp": timestamp, "message": {"content": content}})
}

#[test]
fn past_conversations_become_sittings_that_stay_here() {
    let shell = Shell::orchard();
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
