//! What was written on a branch, before and after that is merged or given up.

use rigger_tests::{Shell, settle};
use serde_json::json;

const UNMERGED: &str = "decision · (unmerged branch spike) Import from compact.";
const MERGED: &str = "decision · Import from compact.";

fn work(shell: &Shell, name: &str) {
    shell.write(name, format!("fn compact() {{}}\n// {name}\n"));
    shell.git(&format!("add {name}"));
    shell.git(&format!("commit -qm 'feat: {name}'"));
}

fn write_notes(spike: &Shell) {
    spike.all_ok(
        "note --kind decision --file json.rs 'Import from compact.'
         note --kind pitfall --file json.rs 'Compact drops keys.'",
    );
}

/// The main worktree, and one on `spike` that has a commit and two notes.
fn with_spike() -> (Shell, Shell) {
    let main = Shell::orchard();
    work(&main, "json.rs");
    main.ok("context");
    main.git("worktree add -q ../spike");
    let spike = main.cd("../spike");
    work(&spike, "compact.rs");
    write_notes(&spike);
    (main, spike)
}

fn delete_spike(main: &Shell) {
    main.git("worktree remove ../spike");
    main.git("branch -qD spike");
}

fn squash(main: &Shell) {
    main.git("merge -q --squash spike");
    main.git("commit -qm 'feat: all of it'");
}

#[track_caller]
fn expect(shell: &Shell, line: &str) {
    let packet = shell.ok("context");
    assert!(packet.contains(line), "{packet}");
}

#[track_caller]
fn expect_abandoned(shell: &Shell) {
    let packet = shell.ok("context");
    assert!(
        !packet.contains("Import from") && !packet.contains("feat: compact"),
        "{packet}"
    );
    assert!(
        packet.contains("(abandoned branch spike) Compact drops keys."),
        "{packet}"
    );
}

#[test]
fn elsewhere_it_is_marked_and_the_file_hook_leaves_its_decisions_out() {
    let (main, spike) = with_spike();
    expect(&spike, MERGED);
    expect(&main, UNMERGED);
    expect(&main, "(unmerged branch spike) feat: compact.rs");
    assert!(main.ok("find import").contains("(unmerged branch spike)"));
    let read = json!({"tool_input": {"file_path": "json.rs"}});
    assert!(
        spike
            .hook("a", "file", read.clone())
            .contains("Import from")
    );
    let told = main.hook("b", "file", read);
    assert!(
        !told.contains("Import from") && told.contains("drops keys"),
        "{told}"
    );

    spike.git("checkout -qb stacked");
    expect(&spike, MERGED);
}

#[test]
fn every_kind_of_merge_takes_the_mark_away() {
    for merge in [
        "merge -q --no-ff spike -m merged",
        "cherry-pick main..spike",
        "squash",
    ] {
        for deletes in [false, true] {
            let (main, _) = with_spike();
            work(&main, "other.rs");
            expect(&main, UNMERGED);
            match merge {
                "squash" => squash(&main),
                _ => drop(main.git(merge)),
            }
            main.write("compact.rs", "rewritten since\n");
            main.git("commit -qam 'fix: again'");
            if deletes {
                delete_spike(&main);
            }
            expect(&main, MERGED);
        }
    }
}

#[test]
fn a_merge_is_found_though_no_commit_of_the_branch_was_seen() {
    for is_linked in [false, true] {
        for squashes in [false, true] {
            let main = Shell::orchard();
            work(&main, "json.rs");
            main.ok("context");
            main.git(if is_linked {
                "worktree add -q ../spike"
            } else {
                "checkout -qb spike"
            });
            let spike = main.cd(if is_linked { "../spike" } else { "." });
            write_notes(&spike);
            work(&spike, "compact.rs");
            main.git(if is_linked {
                "worktree remove ../spike"
            } else {
                "checkout -q main"
            });
            if squashes {
                squash(&main);
            } else {
                main.git("merge -q spike");
            }
            main.git("branch -qD spike");
            expect(&main, MERGED);
        }
    }
}

#[test]
fn a_branch_with_no_commit_has_merged_nothing() {
    let main = Shell::orchard();
    work(&main, "json.rs");
    main.git("worktree add -q ../spike");
    write_notes(&main.cd("../spike"));
    work(&main, "other.rs");
    main.cd("../spike").git("merge -q main");
    expect(&main, UNMERGED);
    delete_spike(&main);
    expect_abandoned(&main);
}

#[test]
fn an_abandoned_branch_takes_its_decisions_along_until_it_is_restored() {
    let (main, spike) = with_spike();
    let old = main.json("note --kind decision --pin 'Keep one parser.'")["event"]["id"].clone();
    spike.ok(&format!("note --supersedes {old} 'Have two parsers.'"));
    expect(&main, "(pinned) Keep one parser.");
    assert!(!spike.ok("context").contains("Keep one parser."));
    let tip = main.git("rev-parse spike");
    delete_spike(&main);
    expect_abandoned(&main);
    expect(&main, "(pinned) Keep one parser.");
    assert!(main.ok("find import").contains("(abandoned branch spike)"));

    main.git(&format!("branch spike {tip}"));
    expect(&main, UNMERGED);
    main.git("merge -q spike");
    assert!(!main.ok("context").contains("Keep one parser."));
    main.ok("doctor");
}

#[test]
fn a_renamed_branch_is_not_abandoned() {
    let (main, spike) = with_spike();
    spike.git("branch -m feature");
    expect(&main, "(unmerged branch feature) Import from");
    expect(&spike, MERGED);
}

#[test]
fn only_the_machine_that_wrote_on_a_branch_gives_it_up() {
    let team = Shell::team::<2>();
    let [ours, theirs] = &team;
    for machine in &team {
        machine.git("init -qb main");
        machine.git("remote add origin ../../remote.git");
    }
    work(ours, "json.rs");
    ours.git("push -q origin main");
    theirs.git("pull -q origin main");
    ours.ok("context");
    ours.git("checkout -qb spike");
    work(ours, "compact.rs");
    write_notes(ours);
    ours.git("push -q origin spike");
    ours.git("checkout -q main");
    ours.git("branch -qD spike");
    expect(ours, UNMERGED);
    settle(&team);
    let marked = "(unmerged branch spike) Import from compact.";
    expect(theirs, marked);
    theirs.git("fetch -q origin");
    theirs.git("checkout -q spike");
    expect(theirs, ") Import from compact.");
    assert!(!theirs.ok("context").contains(marked));
    theirs.git("checkout -q main");
    theirs.git("branch -qD spike");
    theirs.git("branch -qrD origin/spike");
    expect(theirs, marked);

    ours.git("push -q origin :spike");
    expect_abandoned(ours);
    settle(&team);
    assert!(!theirs.ok("context").contains("Import from"));
}

#[test]
fn a_later_branch_of_the_same_name_merges_nothing_of_the_earlier() {
    for deletes in [false, true] {
        let shell = Shell::orchard();
        work(&shell, "json.rs");
        shell.git("checkout -qb spike");
        work(&shell, "compact.rs");
        write_notes(&shell);
        for line in ["checkout -q main", "branch -qD spike", "checkout -qb spike"] {
            shell.git(line);
        }
        work(&shell, "unrelated.rs");
        shell.git("checkout -q main");
        shell.git("merge -q spike");
        if deletes {
            shell.git("branch -qd spike");
        }
        expect_abandoned(&shell);
    }
}

#[test]
fn work_that_was_carried_to_a_trunk_uncommitted_has_landed() {
    let shell = Shell::orchard();
    shell.git("checkout -qb spike");
    shell.write("json.rs", "begun");
    write_notes(&shell);
    shell.git("checkout -q main");
    work(&shell, "json.rs");
    shell.git("branch -qd spike");
    assert!(shell.ok("context").contains(" Import from compact."));
}
