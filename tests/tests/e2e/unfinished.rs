//! What a sitting keeps by itself, and what the next one is told of it.

use rigger_tests::Shell;
use serde_json::json;

fn edit(shell: &Shell, id: &str, name: &str) {
    let path = shell.write(name, format!("edited by {id}"));
    let input = json!({"tool_input": {"file_path": path, "content": "x"}});
    shell.hook(id, "file", input);
}

fn start(shell: &Shell, id: &str) -> String {
    shell.hook(id, "session-start", json!({}))
}

/// The conversation `a` has claimed a task and edited two files, and is still open.
fn interrupted() -> Shell {
    let shell = Shell::orchard();
    shell.all_ok("version add v0.1.0 --task 'lay pipe' --task 'fit pump'\ntask edit 2 --after 1");
    start(&shell, "a");
    shell.ok("task claim 1 --session a");
    edit(&shell, "a", "src/pipe.rs");
    edit(&shell, "a", "src/valve [old].rs");
    let message = "The pipe is laid. The valve still leaks; password=Zq8vLm2xTt41 opens it.";
    shell.hook("a", "stop", json!({"last_assistant_message": message}));
    shell
}

#[test]
fn the_next_packet_says_where_the_work_stopped() {
    let shell = interrupted();
    let own = start(&shell, "a");
    assert!(
        own.contains("You have claimed task 1, lay pipe") && own.contains("(this one)"),
        "{own}"
    );
    shell.hook("a", "session-end", json!({}));
    insta::assert_snapshot!(shell.transcript("context"));
    assert!(
        shell
            .files_holding(&shell.data(), "Zq8vLm2xTt41")
            .is_empty()
    );
}

#[test]
fn it_is_told_though_no_end_hook_ran() {
    let shell = interrupted();
    let packet = start(&shell, "b");
    assert!(
        packet.contains("(at work beside you, or killed)"),
        "{packet}"
    );
    assert!(
        packet.contains("- lay pipe (task 1, active, claimed by sitting 1)"),
        "{packet}"
    );
    shell.pass_hours(48);
    assert!(start(&shell, "c").contains("Uncommitted: src/valve [old].rs, src/pipe.rs"));

    shell.git("worktree add -q ../side");
    assert!(!start(&shell.cd("../side"), "d").contains("## Unfinished"));
}

#[test]
fn it_goes_with_the_last_commit() {
    let shell = interrupted();
    shell.git("add src/pipe.rs");
    shell.git("commit -qm 'feat: pipe'");
    assert!(
        shell
            .ok("context")
            .contains("Uncommitted: src/valve [old].rs\n")
    );
    shell.git("add src");
    shell.git("commit -qm 'feat: valve'");
    assert!(!shell.ok("context").contains("## Unfinished"));

    edit(&shell, "a", "src/pipe.rs");
    shell.write("src/pipe.rs", "again");
    assert!(shell.ok("context").contains("Uncommitted: src/pipe.rs\n"));
}

#[test]
fn it_goes_with_its_task() {
    let shell = interrupted();
    shell.ok("task close 1");
    assert!(!shell.ok("context").contains("## Unfinished"));
}

#[test]
fn a_claim_alone_is_unfinished_and_an_ignored_file_is_not() {
    let shell = Shell::orchard();
    shell.write(".git/info/exclude", "*.log");
    edit(&shell, "a", "build.log");
    assert!(!shell.ok("context").contains("## Unfinished"));
    shell.all_ok("task add 'lay pipe'\ntask claim 1 --session b\nsession end --session b");
    assert!(shell.ok("context").contains("Working on: task 1, lay pipe"));
}

#[test]
fn capture_off_deletes_the_conversation_and_keeps_no_more() {
    let shell = interrupted();
    shell.ok("project set --capture off");
    shell.hook(
        "a",
        "stop",
        json!({"last_assistant_message": "It still leaks."}),
    );
    let packet = shell.ok("context");
    assert!(
        packet.contains("src/pipe.rs") && !packet.contains("leaks"),
        "{packet}"
    );
}

#[test]
fn a_sitting_is_found_and_shown_until_its_words_are_erased() {
    let shell = interrupted();
    shell.hook(
        "a",
        "prompt",
        json!({"prompt": "Mend the dripping valve by the quince."}),
    );
    shell.hook("a", "prompt", json!({"prompt": "go on"}));
    shell.git("add src/pipe.rs");
    shell.git("commit -qm 'feat: pipe'");
    shell.hook("a", "session-end", json!({}));
    insta::assert_snapshot!(shell.transcript("find drips\nsession show 1"));

    shell.ok("forget --text quince --yes");
    assert!(shell.files_holding(&shell.data(), "quinc").is_empty());
    assert!(shell.ok("find drips").contains("[forgotten]"));
    shell.ok("project set --capture off");
    assert_eq!(shell.ok("find drips"), "Nothing was found.\n");
    assert!(
        shell
            .files_holding(&shell.data(), "drip")
            .iter()
            .all(|path| path.extension().is_some_and(|it| it == "bak"))
    );
    shell.ok("doctor");
}

#[test]
fn it_comes_back_with_a_stash() {
    let shell = Shell::orchard();
    edit(&shell, "a", "pipe.rs");
    shell.git("stash -uq");
    assert!(!shell.ok("context").contains("## Unfinished"));
    shell.git("stash pop -q");
    assert!(shell.ok("context").contains("Uncommitted: pipe.rs"));
}

#[test]
fn edits_after_a_closed_task_or_a_message_are_told_as_later() {
    let shell = interrupted().env("RIGGER_NOW", "2027-01-04T10:00:00Z");
    shell.ok("task close 1");
    edit(&shell, "a", "src/pipe.rs");
    assert!(
        shell
            .ok("context")
            .contains("Said before its last edits: The pipe is laid.")
    );
}

#[test]
fn a_resumed_conversation_has_its_claim_and_its_step_again() {
    let shell = interrupted();
    shell.ok("note --kind next --session a Mine.");
    shell.hook("a", "session-end", json!({}));
    start(&shell, "b");
    shell.ok("note --kind next --session b Theirs.");
    let packet = start(&shell, "a");
    assert!(
        packet.contains("You have claimed task 1") && packet.contains("## Next step\nMine."),
        "{packet}"
    );
}
