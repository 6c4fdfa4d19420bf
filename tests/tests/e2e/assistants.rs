//! MCP, hooks and set-up.

use std::io::Write;

use rigger_tests::{Shell, binary, column, eventually};
use serde_json::{Value, json};

/// The replies to `requests`, sent after a handshake and some bad lines.
pub fn mcp(shell: &Shell, requests: &[(&str, Value)]) -> Vec<Value> {
    let hello = (
        "initialize",
        json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        }),
    );
    let mut input = b"not json\n{\"jsonrpc\":\"2.0\",\"id\":99,\"result\":{}}\n\xff\n".to_vec();
    for (id, (method, params)) in [&hello].into_iter().chain(requests).enumerate() {
        writeln!(
            input,
            "{}\n{{",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
    }
    let mut child = shell.command(binary("rigger-mcp"), "").spawn().unwrap();
    child.stdin.take().unwrap().write_all(&input).unwrap();
    let replies: Vec<Value> = shell
        .wait(child)
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    (1..=requests.len())
        .map(|id| {
            replies
                .iter()
                .find(|reply| reply["id"] == id)
                .unwrap()
                .clone()
        })
        .collect()
}

/// The texts with which the tools answer.
pub fn said(shell: &Shell, calls: &[(&str, Value)]) -> String {
    let replies = mcp(shell, calls);
    let texts = replies
        .iter()
        .map(|reply| reply["result"]["content"][0]["text"].as_str().unwrap());
    texts.collect::<Vec<_>>().join("\n")
}

pub fn call(name: &str, arguments: Value) -> (&'static str, Value) {
    ("tools/call", json!({"name": name, "arguments": arguments}))
}

#[test]
fn an_assistant_works_through_the_tools() {
    let shell = Shell::orchard();
    let calls = [
        call("session", json!({"action": "start"})),
        call(
            "plan",
            json!({"action": "stage", "version": "v0.1.0", "title": "Water"}),
        ),
        call("plan", json!({"action": "add", "title": "lay pipe"})),
        call("plan", json!({"action": "claim", "task": "lay"})),
        call("plan", json!({"action": "close", "task": 1})),
        call(
            "record_decision",
            json!({"text": "Water at dawn.", "files": ["pump.rs"]}),
        ),
        call(
            "revise",
            json!({"id": 1, "action": "amend", "text": "Water at dusk."}),
        ),
        call("ask_owner", json!({"text": "Litres?", "due": "friday"})),
        call("resolve", json!({"id": "3", "answer": "Yes."})),
        call("set_next_step", json!({"text": "Fit the pump."})),
        call("doc", json!({"slug": "vision", "text": "# Apples"})),
        call("find", json!({"query": "dusk"})),
        call("session", json!({"action": "draft"})),
        call("record_finding", json!({"txet": "typo"})),
        call("event", json!({"id": 99})),
        call("context", json!({})),
    ];
    let replies = mcp(&shell, &calls);
    let said = |reply: &Value| {
        format!(
            "{}{}\n",
            if reply["result"]["isError"] == true {
                "! "
            } else {
                ""
            },
            reply["result"]["content"][0]["text"].as_str().unwrap()
        )
    };
    insta::assert_snapshot!(replies[..15].iter().map(said).collect::<String>());
    assert_eq!(
        replies[15]["result"]["content"][0]["text"],
        shell.ok("context")
    );
    assert_eq!(shell.json("event 2")["event"]["author"], "assistant");
}

#[test]
fn the_server_offers_its_prompt_and_resources_and_refuses_what_it_has_not() {
    let shell = Shell::orchard();
    let requests = [
        ("prompts/get", json!({"name": "start"})),
        ("resources/list", json!({})),
        ("resources/read", json!({"uri": "rigger://orchard/context"})),
        call("forget", json!({"id": 1})),
    ];
    let replies = mcp(&shell, &requests);
    let packet = shell.ok("context");
    assert_eq!(
        replies[0]["result"]["messages"][0]["content"]["text"],
        packet
    );
    assert_eq!(
        column(&replies[1]["result"]["resources"], "uri"),
        ["rigger://orchard/context"]
    );
    assert_eq!(replies[2]["result"]["contents"][0]["text"], packet);
    assert_eq!(replies[3]["error"]["code"], -32602);
}

#[test]
fn a_request_that_cannot_be_read_is_answered_under_its_id() {
    let request = |id, rest: &str| format!(r#"{{"jsonrpc": "2.0", {rest}, "id": {id}}}"#);
    let hello = r#""method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}"#;
    let note = |text: &str| {
        format!(
            r#""method": "tools/call", "params": {{"name": "wish", "arguments": {{"text": "{text}"}}}}"#
        )
    };
    let lines = [
        hello.into(),
        r#""method": "tools/call", "params": 5"#.into(),
        note(&"x".repeat(9 << 20)),
        r#""method": "tools/list", "params": []"#.into(),
        note("last"),
    ];
    let input: Vec<_> = lines
        .iter()
        .enumerate()
        .map(|(id, rest)| request(id, rest))
        .collect();
    let said = Shell::orchard().feed("mcp", input.join("\n")).stdout;
    let replies: Vec<Value> = said
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(column(&json!(replies), "id"), ["0", "1", "2", "3", "4"]);
    assert!(
        replies[1..4]
            .iter()
            .all(|reply| reply["error"]["code"] == -32600)
            && said.contains("8 MiB"),
        "{said}"
    );
    assert_eq!(
        replies[4]["result"]["content"][0]["text"],
        "Recorded wish [1] in orchard."
    );
}

fn hook(shell: &Shell, line: &str, mut input: Value) -> Value {
    input["cwd"] = json!(shell.dir);
    input["session_id"] = json!("s1");
    let output = shell
        .cd(&shell.root)
        .feed(&format!("hook {line}"), input.to_string());
    assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
    serde_json::from_str(&output.stdout).unwrap_or_default()
}

fn injected(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
}

#[test]
fn hooks_carry_a_sitting_from_start_to_end() {
    let shell = Shell::orchard();
    shell.ok("project set --on-session-end 'echo ran >> ran'");
    shell.ok("note --kind pitfall 'The pump lies when cold.' --file src");
    let touch = json!({"tool_input": {"file_path": shell.dir.join("src/pump.rs")}});
    for _compaction in 0..2 {
        assert!(injected(&hook(&shell, "session-start", json!({}))).starts_with("# orchard"));
        assert!(
            injected(&hook(&shell, "file", touch.clone())).contains("The pump lies when cold.")
        );
        assert!(hook(&shell, "file", touch.clone()).is_null());
    }
    assert!(hook(&shell, "stop", json!({})).is_null());
    hook(&shell, "session-end", json!({}));

    hook(&shell, "session-start", json!({}));
    shell.commit("feat: rows");
    assert!(injected(&hook(&shell, "stop", json!({}))).contains("nothing says why"));
    assert!(hook(&shell, "stop", json!({})).is_null());
    assert_eq!(column(&shell.json("session list"), "ended_at")[0], "null");
    hook(&shell, "session-end", json!({}));
    hook(&shell, "session-end", json!({}));
    eventually("the closing command is recorded", || {
        shell.ok("context").contains("end of session: green")
    });
    assert_eq!(shell.read("ran"), "ran\n");
}

#[test]
fn each_assistant_gets_its_own_form_within_its_cap() {
    let shell = Shell::orchard();
    shell.write(
        "hub/DECISIONS.md",
        (0..300)
            .map(|at| {
                format!(
                    "## 2026-06-01 · Row {at}\n\nIt is watered in the morning and again in the \
                     evening.\n"
                )
            })
            .collect::<String>(),
    );
    shell.ok("import --hub hub");
    shell.ok("note --kind pitfall 'The pump lies.' --file pump.rs");
    assert!((5000..10_000).contains(&injected(&hook(&shell, "session-start", json!({}))).len()));
    assert!(injected(&hook(&shell, "session-start --assistant codex", json!({}))).len() / 4 < 2500);
    let patch = json!({"tool_input": {"command": "*** Begin Patch\n*** Update File: pump.rs\n"}});
    assert!(injected(&hook(&shell, "file --assistant codex", patch)).contains("The pump lies."));
    shell.ok("note --kind change 'Rows are dug.'");
    assert_eq!(
        hook(&shell, "stop --assistant gemini", json!({}))["decision"],
        "deny"
    );
    let cursor =
        json!({"conversation_id": "c1", "cursor_version": "3", "workspace_roots": [shell.dir]});
    assert!(
        shell
            .cd("../home")
            .feed("hook session-start", cursor.to_string())
            .stdout
            .starts_with("{\"additional_context\":\"# orchard")
    );
}

#[test]
fn outside_a_project_a_hook_is_silent_and_it_never_hangs() {
    let shell = Shell::default().repo("orchard");
    for moment in ["session-start", "stop", "file", "session-end"] {
        assert!(hook(&shell, moment, json!({})).is_null());
    }
    let mut child = shell.spawn("hook stop");
    let _held_open = child.stdin.take();
    assert_eq!(shell.wait(child).code, Some(0));
    assert_eq!(shell.feed("hook stop", "{\"cwd\": [").code, Some(1));
    assert!(!shell.data().exists());
}

#[test]
fn set_up_changes_only_its_own_entries_and_can_be_undone() {
    let shell = Shell::default().repo("orchard");
    let home = shell.cd("../home");
    let files = [
        (
            ".claude/settings.json",
            "{\n  \"z\": 1,\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"type\": \
             \"command\", \"command\": \"notify\" }] }\n    ]\n  }\n}\n",
        ),
        (".codex/config.toml", "# mine\nmodel = \"m\"\n"),
        (
            ".gemini/settings.json",
            "{\r\n\t// mine\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {}\r\n\t}\r\n}\r\n",
        ),
    ];
    for (name, text) in &files {
        home.write(name, text);
    }
    let spaced = shell.cd("../my tools").dir.join("rigger");
    std::fs::hard_link(binary("rigger"), &spaced)
        .or_else(|_| std::os::unix::fs::symlink(binary("rigger"), &spaced))
        .unwrap();
    let setup = |line: &str| {
        shell.wait(
            shell
                .command(
                    &spaced,
                    &format!("setup claude codex gemini cursor vscode {line}"),
                )
                .spawn()
                .unwrap(),
        )
    };
    setup("--check");
    assert!(!home.dir.join(".claude.json").exists() && !shell.data().exists());
    assert!(setup("").stderr.contains("recorded"));
    assert_eq!(setup("").stdout.matches("nothing to change").count(), 5);
    let settings: Value = serde_json::from_str(&home.read(files[0].0)).unwrap();
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    assert!(
        shell
            .wait(shell.command("sh", "-c").arg(command).spawn().unwrap())
            .stdout
            .contains("# orchard")
    );
    assert_eq!(
        column(&shell.json("doctor")["assistants"], "starts"),
        ["true"; 5]
    );
    setup("--remove");
    for (name, text) in files {
        assert_eq!(home.read(name), text);
    }
    assert_eq!(
        home.files_holding(&home.dir, "rigger"),
        [""; 0].map(std::path::PathBuf::from)
    );

    for (old, is_shared) in [
        ("rigger session end --remind", false),
        ("notify && rigger session end --remind || true", true),
    ] {
        home.write(files[0].0, files[0].1.replace("notify", old));
        assert!(shell.ok("setup claude").contains("replaces the Stop hook"));
        assert_eq!(
            (
                home.read(files[0].0).contains("--remind"),
                home.read(files[0].0).contains("\"notify\"")
            ),
            (false, is_shared)
        );
    }
    home.write(".cursor/hooks.json", "{ broken");
    assert!(shell.fails("setup cursor").contains("hooks.json"));
    assert!(!home.read(".cursor/mcp.json").contains("rigger"));
}

#[test]
fn calls_are_taken_as_models_send_them() {
    let shell = Shell::orchard();
    shell.all_ok("task add dig\ntask add fill");
    let calls = [
        call(
            "record_pitfall",
            json!({"text": "It leaks.", "files": "a.rs", "task": 1.0, "supersedes": "", "wait_for_previous": true}),
        ),
        call(
            "record_finding",
            json!({"text": "Clay.", "files": "[\"b.rs\"]", "project": "Orchard", "tsak": 1}),
        ),
        call(
            "find",
            json!({"query": "clay", "limit": "5", "project": shell.dir}),
        ),
        call(
            "plan",
            json!({"action": "Edit", "task": 2, "after": 1, "priority": "1", "title": ""}),
        ),
        call("plan", json!({"task": 2})),
        call("event", json!({"id": 1.0})),
    ];
    insta::assert_snapshot!(said(&shell, &calls));
}

#[test]
fn a_home_of_dotfiles_is_not_recorded_unasked() {
    let shell = Shell::orchard().repo("dotfiles");
    let at_home = shell.env("HOME", &shell.dir);
    assert!(
        at_home
            .fails("note 'Water at dawn.'")
            .contains("home directory")
    );
    at_home.all_ok("project add .\nnote 'Water at dawn.'");
}

#[test]
fn an_editors_server_works_in_the_open_folder() {
    let shell = Shell::orchard();
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let packet =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "context"}});
    let output = shell
        .cd("..")
        .feed("mcp --workspace orchard", format!("{hello}\n{packet}\n"));
    assert!(output.stdout.contains("# orchard"), "{}", output.stdout);
}

#[test]
fn half_an_emoji_is_taken_and_malformed_json_is_answered() {
    let shell = Shell::orchard();
    let input = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","id":1,"method":
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"record_pitfall","arguments":{"text":"Clay \ud83d"}}}
"#;
    let replies = shell.feed("mcp", input).stdout;
    assert!(
        replies.contains("-32700") && replies.contains("Recorded pitfall"),
        "{replies}"
    );
    let started = shell.feed(
        "hook session-start",
        r#"{"session_id":"a","prompt":"\ud83d"}"#,
    );
    assert!(started.stdout.contains("Clay"), "{}", started.stderr);
}
