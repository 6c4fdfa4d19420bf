//! What hooks say about a prompt, a failure and a subagent's start.

use rigger_tests::Shell;
use serde_json::json;

fn with_notes() -> Shell {
    let shell = Shell::orchard();
    shell.write("src/pool.rs", "");
    shell.all_ok(
        "note --kind pitfall --file src/pool.rs 'The pool deadlocks past 20 connections.'
         note '`linker cc not found` comes from a bare image. Install build-essential.'
         note --kind decision --pin 'Water at dawn.'",
    );
    shell
}

#[test]
fn a_prompt_is_told_each_note_once() {
    let shell = with_notes();
    let ask = |id: &str, prompt: &str| shell.hook(id, "prompt", json!({"prompt": prompt}));
    assert_eq!(ask("a", "yes, go on"), "");
    let prompt = "Why is the connection pool deadlocking?";
    assert_eq!(
        ask("a", prompt),
        "The project's record holds this on what was asked:\n\
         - [1] 2027-01-04 · pitfall · The pool deadlocks past 20 connections.\n"
    );
    assert_eq!(ask("a", prompt), "");
    assert_ne!(ask("b", prompt), "");

    shell.hook("c", "session-start", json!({}));
    assert_eq!(ask("c", prompt), "");
    shell.ok("retract 1");
    assert_eq!(ask("d", prompt), "");
}

#[test]
fn an_error_that_was_solved_is_solved_again() {
    let shell = with_notes();
    let error = "Exit code 101\n   Compiling pump v0.1.0\nerror: linker `cc` not found\n  |\nerror: could not compile `pump`";
    let stopped = json!({"error": error, "is_interrupt": true});
    assert_eq!(shell.hook("a", "failure", stopped), "");
    let told = shell.hook("a", "failure", json!({"error": error}));
    assert!(
        told.contains("Install build-essential.") && told.lines().count() == 2,
        "{told}"
    );

    let gemini = |code: u8| {
        let output = format!("Output: error: linker `cc` not found\nExit Code: {code}");
        shell.hook(
            "g",
            "failure --assistant gemini",
            json!({"tool_response": {"llmContent": output}}),
        )
    };
    assert_eq!(gemini(0), "");
    assert_eq!(gemini(1), told);
}

#[test]
fn a_subagent_has_its_own_packet_and_its_own_warnings() {
    let shell = with_notes();
    shell.all_ok("task add 'lay pipe'\ntask claim 1 --session a");
    insta::assert_snapshot!(shell.hook("a", "subagent", json!({"agent_id": "x"})));
    let read = |agent: Option<&str>| {
        let input = json!({"agent_id": agent, "tool_input": {"file_path": "src/pool.rs"}});
        shell.hook("a", "file", input)
    };
    for agent in [Some("x"), None, Some("y")] {
        assert!(read(agent).contains("deadlocks"));
        assert_eq!(read(agent), "");
    }
}

#[test]
fn a_quoted_error_is_found_in_any_wrapping_and_a_common_one_is_not() {
    let shell = Shell::orchard();
    shell.all_ok(
        "note 'Postgres says too many clients already when tests leak pools. Close them in teardown.'
         note 'Permission denied on the serial port means that the user is not in dialout.'",
    );
    let told = |id: &str, error: &str| shell.hook(id, "failure", json!({"error": error}));
    let wrapped = "called `Result::unwrap()` on an `Err` value: PgDatabaseError { severity: Fatal, code: 53300, \
                   message: sorry, too many clients already }";
    assert!(told("a", wrapped).contains("teardown"));
    assert!(
        told(
            "b",
            "thread 'a' panicked at src/db.rs:9:5:\nsorry, too many clients already"
        )
        .contains("teardown")
    );
    assert_eq!(told("c", "bash: ./deploy.sh: Permission denied"), "");
}
