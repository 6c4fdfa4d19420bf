//! Erasing for good.

use rigger_tests::{Shell, column, settle};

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
    shell.edit("hub/DIARY.md", "The latch", "A latch");
    for line in ["export", "backup", "restore", "pin 3"] {
        shell.ok(line);
    }
    assert!(shell.files_holding(&shell.root, "zanzibar").len() >= 5);
    let listed = shell.transcript("forget 2");
    assert!(
        listed.contains("[2] and 1 earlier wording") && listed.ends_with("[exit 1]\n\n"),
        "{listed}"
    );
    for place in [
        "event 1",
        "event 4",
        "the diary entry of 2027-01-04",
        "hub/DIARY.md",
        "displaced",
        ".bak",
        "replaced",
    ] {
        assert!(listed.contains(place), "{place} is not in {listed}");
    }

    let forgotten = shell.json("forget 2 --yes");
    assert_eq!(
        (&forgotten["forgotten"], &forgotten["not_cleaned"]),
        (&serde_json::json!([2, 1]), &serde_json::json!([]))
    );
    assert_eq!(
        shell.files_holding(&shell.root, "zanzibar"),
        [""; 0].map(std::path::PathBuf::from)
    );
    assert_eq!(column(&shell.json("context")["events"], "body"), ["Yes."]);
    assert!(shell.read("hub/DIARY.md").contains("The latch sticks."));
    assert!(column(&shell.json("doctor --hubs")["hubs"], "state").is_empty());
}

#[test]
fn an_import_does_not_bring_it_back_and_a_hand_kept_file_is_named() {
    let shell = Shell::orchard();
    shell.write(
        "hub/DECISIONS.md",
        "## 2026-01-01 · The gate code is zanzibar77\n",
    );
    shell.commit("fix: the code is zanzibar78");
    shell.ok("import --hub hub");
    shell.ok("sync");
    assert!(
        shell
            .ok("forget 1 --yes")
            .contains("DECISIONS.md, which is kept by hand")
    );
    assert!(shell.ok("forget 2 --yes").contains("the message of commit"));
    shell.write("again/DECISIONS.md", shell.read("hub/DECISIONS.md"));
    shell.ok("import --hub again");
    shell.git("commit -q --amend --no-edit");
    shell.ok("sync");
    assert!(shell.files_holding(&shell.data(), "zanzibar").is_empty());
}

#[test]
fn only_quotations_go_and_the_same_words_elsewhere_are_named() {
    let shell = Shell::orchard();
    shell.ok("session start");
    shell.feed(
        "session end --entry -",
        "OAuth2\n\nThe gate opens with zebraquux42",
    );
    shell.all_ok(
        "session start\nnote OAuth2\nnote 'We use OAuth2'\nnote 'The gate opens with zebraquux42'
         session end --diary ../diary.md\ntask add 'rotate zebraquux42'\nexport --hub hub",
    );
    shell.edit("hub/PLAN.md", "# Plan", "OAuth2\n\n# Plan");
    shell.ok("forget 1 --yes");
    let left = shell.ok("forget 3 --yes");
    assert!(
        left.contains("the same words in task 1, the diary entry of 2027-01-04;"),
        "{left}"
    );
    let entries = [
        "**Findings.**\n\n- [forgotten]\n- We use OAuth2\n- [forgotten]",
        "OAuth2\n\nThe gate opens with zebraquux42",
    ];
    assert_eq!(column(&shell.json("session diary"), "body"), entries);
    assert!(
        entries
            .iter()
            .all(|entry| shell.read("hub/DIARY.md").contains(entry))
    );
    assert!(
        shell.read("../diary.md").contains(entries[0])
            && shell.read("hub/PLAN.md").contains("OAuth2")
    );
}

#[test]
fn a_quotation_is_followed_through_edits_answers_and_tasks() {
    let shell = Shell::orchard();
    shell.all_ok(
        "version add v0.1.0\nsession start\nnote --kind question 'zanzibar?'\nwish 'Paint \
         zanzibar. It is grey.'
         resolve 1 No.\nresolve 2 --into v0.1.0\ntask close 1",
    );
    let draft = shell.ok("session draft");
    shell.feed("session end --entry -", format!("{draft}\nA quiet day."));
    shell.ok("export --hub hub");
    shell.edit("hub/DIARY.md", "quiet", "loud");
    shell.all_ok("import\nforget 1 --yes\nforget 2 --yes");
    assert!(shell.files_holding(&shell.root, "zanzibar").is_empty());
    let diary = shell.ok("session diary");
    assert!(
        diary.contains("- [forgotten] No.") && diary.contains("A loud day."),
        "{diary}"
    );
    assert!(shell.ok("import").contains("nothing new"));
    shell.ok("doctor --deep");
}

#[test]
fn a_string_goes_from_all_of_one_project_and_from_no_other() {
    let shell = Shell::orchard();
    shell.write("hub/VISION.md", "Mine.");
    shell.write("hub/codes.txt", "Zanzi\"77");
    shell.all_ok(
        r#"import --hub hub
           project set --about 'At Zanzi"77'
           version add v0.1.0 --title 'Zanzi"77' --task 'Rotate Zanzi"77'
           task edit 1 --label 'Zanzi"77' --description 'Zanzi"77 twice: Zanzi"77'
           session start
           note --kind decision --principle 'Zanzi"77' 'Zanzi"77 it is'
           doc add 'On Zanzi"77' --body 'Zanzi"77'
           doc edit on-zanzi-77 --body Gone.
           session end
           export
           backup"#,
    );
    std::fs::remove_file(shell.dir.join("hub/codes.txt")).unwrap();
    let before = shell.ok("dump");
    let listed = shell.feed("forget --text -", "Zanzi\"77\n");
    assert!(
        listed.stdout.contains("version v0.1.0") && !listed.stdout.to_lowercase().contains("zanzi"),
        "{listed}"
    );
    assert_eq!((listed.code, shell.ok("dump")), (Some(1), before));

    assert_eq!(
        shell.feed("forget --text - --yes", "Zanzi\"77\r\n").code,
        Some(0)
    );
    assert_eq!(
        shell.files_holding(&shell.root, "anzi"),
        [""; 0].map(std::path::PathBuf::from)
    );
    assert_eq!(
        shell.json("task show 1")["task"]["description"],
        "[forgotten] twice: [forgotten]"
    );
    assert_eq!(shell.ok("doc show on-forgotten"), "Gone.\n");
    shell.ok("doctor --deep");

    shell.all_ok(
        "project service market\nnote market 'Zanzibar is far'\nforget --text Zanzibar --yes",
    );
    assert!(shell.ok("find far").contains("Zanzibar is far"));
}

fn assert_gone(team: &[Shell]) {
    settle(team);
    assert!(
        !team[0].remote_text().contains("zanzibar"),
        "{}",
        team[0].remote_text()
    );
    for machine in team {
        assert_eq!(
            machine.files_holding(&machine.data(), "zanzibar"),
            [""; 0].map(std::path::PathBuf::from)
        );
        let cache = machine.cd(machine.data().join("share/1.git"));
        assert!(
            !cache
                .git("cat-file --batch-all-objects --batch")
                .contains("zanzibar")
        );
    }
}

/// Runs `work` while the remote cannot be reached.
fn offline(machine: &Shell, work: impl FnOnce()) {
    let remote = machine.root.join("remote.git");
    std::fs::rename(&remote, machine.root.join("away.git")).unwrap();
    work();
    std::fs::rename(machine.root.join("away.git"), remote).unwrap();
}

#[test]
fn what_a_teammate_made_of_an_event_before_hearing_is_erased_when_it_arrives() {
    let team @ [a, b] = &Shell::strangers();
    a.all_ok(
        "version add v0.1.0\nsession start\nnote --kind question 'zanzibar?'\nwish 'A zanzibar'",
    );
    team.iter().for_each(Shell::join);
    offline(b, || {
        assert!(
            b.ok("forget 1 --yes").contains("the remote, until")
                && !b.ok("forget 2 --yes").is_empty()
        )
    });
    a.all_ok("resolve 1 No.\nresolve 2 --into v0.1.0\nsession end\nshare");
    b.ok("share");
    assert!(!(b.ok("dump") + &b.remote_text()).contains("zanzibar"));
    assert!(b.ok("session diary").contains("- [forgotten] No."));
    assert_gone(team);
}

#[test]
fn what_was_forgotten_while_sharing_was_off_leaves_the_remote_on_return() {
    for forget in ["forget 1 --yes", "forget --text zanzibar --yes"] {
        let team @ [a, _] = &Shell::team();
        a.ok("note zanzibar");
        settle(team);
        a.ok("share --off");
        assert!(
            a.ok(forget)
                .contains("until the project is shared there again")
        );
        a.join();
        assert!(!a.remote_text().contains("zanzibar"));
        assert_gone(team);
    }
}

#[test]
fn a_string_leaves_the_remote_and_the_teammates_backups_and_no_edit_is_lost() {
    let team @ [a, b, c] = &Shell::team();
    a.all_ok("task add 'Rotate zanzibar'\ntask add 'Once zanzibar'\nshare\ntask edit 2 Renamed");
    settle(team);
    c.all_ok("note 'Also zanzibar'\nshare");
    b.all_ok("task edit 1 'Rotate zanzibar today'\nnote 'Unsent zanzibar'\nbackup");
    a.ok("forget --text zanzibar --yes");
    assert!(!a.remote_text().contains("zanzibar"));
    assert_gone(team);
    assert_eq!(
        column(&a.json("task list"), "title"),
        ["Rotate [forgotten] today", "Renamed"]
    );
}

#[test]
fn two_strings_that_were_erased_apart_both_stay_erased() {
    let team @ [a, b] = &Shell::team();
    a.ok("note 'Use zanzibar1 or zanzibar2 here'");
    settle(team);
    offline(a, || {
        a.ok("forget --text zanzibar1 --yes");
        b.ok("forget --text zanzibar2 --yes");
    });
    settle(team);
    assert_eq!(
        a.json("event 1")["event"]["body"],
        "Use [forgotten] or [forgotten] here"
    );
    assert_gone(team);
}

#[test]
fn a_teammates_edit_is_never_mistaken_for_the_erased_string() {
    let team @ [a, b] = &Shell::team();
    a.all_ok("task add 'Rotate keys'\nnote 'The keys are fine'");
    settle(team);
    a.all_ok("task edit 1 'Rotate zanzibar'\nforget --text zanzibar --yes");
    assert_gone(team);
    assert!(b.ok("context").contains("The keys are fine"));
}

#[test]
fn a_restore_to_before_sharing_began_does_not_hide_the_remote() {
    let team @ [a, _] = &Shell::strangers();
    a.all_ok("note zanzibar\nbackup");
    team.iter().for_each(Shell::join);
    a.all_ok("restore\nforget 1 --yes");
    assert_gone(team);
}

#[test]
fn strings_that_stood_side_by_side_leave_the_teammates_backups() {
    let team @ [a, b] = &Shell::team();
    a.ok("note 'Use zanzibar1 zanzibar2 zanzibar3 here'");
    settle(team);
    b.ok("backup");
    a.all_ok("forget --text 'zanzibar1 zanzibar2' --yes\nforget --text zanzibar3 --yes");
    assert_gone(team);
}
