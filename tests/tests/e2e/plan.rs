//! Versions, tasks, the inbox and documents.

use rigger_tests::{Shell, column};

#[test]
fn a_plan_from_first_task_to_release() {
    insta::assert_snapshot!(Shell::orchard().transcript(
        "version add v0.2 --title Water --task 'lay pipe' --week 2027-W03
        task add 'fit pump' --after lay
        task add 'fit valves' --after 'fit pump'
        task edit 1 --after 3
        task status fit done
        task ready
        task status orchard lay done
        task ready
        version add v0.3.0
        task move 3 v0.3.0
        task move 2 --before 1
        version plan v0.2.0 --clear
        version show
        task status 2 dropped
        note --kind shipped --tag v0.2.0 --registry crates.io
        task add late --version v0.2
        version remove v0.3.0
        version list
        task list --status all"
    ));
}

#[test]
fn questions_wait_until_they_are_answered() {
    let shell = Shell::orchard();
    shell.ok("project service market");
    insta::assert_snapshot!(shell.transcript(
        "note --kind question 'Release day: Friday?' --due today
        note --kind question 'Release day: Friday?'
        note market --kind question 'Release day, which?'
        wish --from market 'Labels on crates'
        inbox
        resolve 1 Friday.
        resolve orchard 1
        resolve 3 --into none
        event 4"
    ));
    shell.env("CLAUDECODE", "1").ok("resolve market 2 Monday.");
    assert!(
        shell
            .ok("context market")
            .contains("(relayed) Monday. (answers [2])")
    );
    assert_eq!(column(&shell.json("inbox")["waiting"], "id"), [""; 0]);
}

#[test]
fn documents_are_written_edited_and_removed() {
    let shell = Shell::orchard();
    let editor = shell.script("editor", "echo 'Pears too.' >> \"$1\"");
    insta::assert_snapshot!(shell.env("EDITOR", editor).transcript(
        "doc add Vision --kind vision --body 'Apples. '
        doc add Another --kind vision --body x
        doc edit vision
        doc show orchard vision
        doc add Правила --kind rituals
        doc list
        rules
        doc remove vision
        doc show vision"
    ));
}

#[test]
fn a_prerelease_takes_the_name_of_its_release() {
    let shell = Shell::orchard();
    shell.ok("version add v1.0.0-rc1");
    shell.git("tag v1.0.0");
    assert!(shell.ok("context").contains("Last shipped: v1.0.0 on"));
}
