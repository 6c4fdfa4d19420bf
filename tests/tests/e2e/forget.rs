//! Erasing for good.

use rigger_tests::{Shell, column};

#[test]
fn nothing_of_a_forgotten_event_is_left_in_the_data_directory_or_the_hub() {
    let shell = Shell::orchard();
    shell.ok("export --hub hub");
    shell.ok("session start");
    shell.ok("note --kind question 'Is the gate code zanzibar77 still right?'");
    shell.ok("amend 1 'Is the gate code zanzibar78 still right?'");
    shell.ok("note --kind pitfall 'The latch sticks.'");
    shell.ok("session end");
    shell.ok("resolve 2 Yes.");
    shell.edit("hub/DIARY.md", "# Diary", "# Mine");
    for line in ["export", "backup", "restore", "pin 3"] {
        shell.ok(line);
    }
    assert!(shell.files_holding(&shell.root, "zanzibar").len() >= 5);
    assert!(shell.fails("forget 2").contains("[2] and 1 earlier wording"));

    let forgotten = shell.json("forget 2 --yes");
    assert_eq!(
        (&forgotten["forgotten"], &forgotten["not_cleaned"]),
        (&serde_json::json!([2, 1]), &serde_json::json!([]))
    );
    assert_eq!(shell.files_holding(&shell.root, "zanzibar"), [""; 0].map(std::path::PathBuf::from));
    assert_eq!(column(&shell.json("context")["events"], "body"), ["[forgotten] — Yes."]);
    assert!(shell.read("hub/DIARY.md").contains("The latch sticks."));
    assert!(column(&shell.json("doctor --hubs")["hubs"], "state").is_empty());
}

#[test]
fn an_import_does_not_bring_it_back_and_a_hand_kept_file_is_named() {
    let shell = Shell::orchard();
    shell.write("hub/DECISIONS.md", "## 2026-01-01 · The gate code is zanzibar77\n");
    shell.commit("fix: the code is zanzibar78");
    shell.ok("import --hub hub");
    shell.ok("sync");
    assert!(shell.ok("forget 1 --yes").contains("DECISIONS.md, which is kept by hand"));
    assert!(shell.ok("forget 2 --yes").contains("the message of commit"));
    shell.write("again/DECISIONS.md", shell.read("hub/DECISIONS.md"));
    shell.ok("import --hub again");
    shell.git("commit -q --amend --no-edit");
    shell.ok("sync");
    assert!(shell.files_holding(&shell.data(), "zanzibar").is_empty());
}

#[test]
fn an_edited_entry_and_a_diary_file_lose_the_secret_too() {
    let shell = Shell::orchard();
    shell.ok("session start");
    shell.ok("note 'The gate code is zanzibar77, see the shed.'");
    shell.feed("session end --entry - --diary ../diary.md", "Changed the code to zanzibar77.");
    assert!(shell.ok("forget 1 --yes").contains("was edited and may say it in other words"));
    assert!(shell.files_holding(&shell.root, "zanzibar").is_empty());
}

#[test]
fn it_says_what_it_would_erase_and_what_else_holds_the_code() {
    let shell = Shell::orchard();
    shell.transcript(
        "session start\nnote 'The gate opens with zebraquux42'\nsession end\nexport --hub hub
        note 'ssh with zebraquux42'\ntask add 'rotate zebraquux42'\ndoc add Ops --body 'pw zebraquux42'",
    );
    shell.commit("docs: the hub");
    assert!(shell.fails("forget 1").contains("the finding of 2027-01-04, 'The gate opens with"));
    let left = shell.ok("forget 1 --yes");
    assert!(left.contains("in document ops, event 2, task 1") && left.contains("may have it in DIARY.md"), "{left}");
}
