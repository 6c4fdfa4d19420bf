//! The packet, and how a command finds its project.

use rigger_tests::{Shell, column};

#[test]
fn a_first_packet_needs_no_set_up() {
    let shell = Shell::default().repo("orchard");
    shell.git("remote add origin https://tester:s3cret@example.com/orchard.git");
    shell.commit("feat: water the rows");
    shell.git("tag v0.1.0");
    shell.commit("fix(pump): stop when dry");
    insta::assert_snapshot!(shell.cd("src/deep").transcript("context"));
    assert!(shell.files_holding(&shell.data(), "s3cret").is_empty());
}

#[test]
fn every_section_of_a_packet() {
    let shell = Shell::orchard();
    shell.git("tag v0.2.0");
    let transcript = shell.transcript(
        "project service market
        project set --gate 'cargo test'
        version add v0.3.0 --title Frost --task 'buy fleece'
        version add orchard v0.4.0 --title Harvest --task 'weigh crates' --task 'hire pickers'
        task freeze buy --why 'the shop is shut'
        task snooze hire --until 2w
        note --kind question 'Which day do we pick?' --due friday
        wish orchard --from market '**Sell by weight.** Crates differ, so buyers are never sure \
         what they have paid for.'
        note --kind decision 'Water at dawn.\u{2028}Less of it evaporates.'
        note --kind next '## Weigh the first crate'
        doc add 'What the orchard is for' --kind vision --slug vision --body Apples.
        context --explain
        context --json
        context --budget 20",
    );
    // These three costs include the scratch directory's random name.
    let varying = regex::Regex::new(
        r"(?m-u)^(state +|total +|! error: a budget [a-z0-9 ]*: |! hint: ask for a budget of )[0-9]+",
    )
    .unwrap();
    insta::assert_snapshot!(varying.replace_all(&transcript, "${1}N"));
}

#[test]
fn a_long_history_is_accounted_for_at_every_budget() {
    let shell = Shell::orchard();
    let entries = |kind: &str, number| {
        (0..number)
            .map(|at| format!("## 2026-12-01 · {kind} {at}\n\nIt has a reason of some length.\n\n"))
            .collect::<String>()
    };
    shell.write("hub/DECISIONS.md", entries("Decision", 260));
    shell.write(
        "hub/WISHES.md",
        entries("Wish", 90)
            .replace("It has", "A wish")
            .split("reason")
            .zip(0..)
            .map(|(text, at)| format!("{text}{at}"))
            .collect::<String>(),
    );
    shell.ok("import --hub hub");
    for budget in [200, 700, 3000] {
        let packet = shell.json(&format!("context --budget {budget} --explain"));
        let total = |list: &str, counts: &[&str]| {
            column(&packet[list], "id").len() as u64
                + counts
                    .iter()
                    .map(|it| packet[*it].as_u64().unwrap())
                    .sum::<u64>()
        };
        assert_eq!(
            total("events", &["events_omitted", "events_beyond_window"]),
            260
        );
        assert_eq!(total("wishes", &["wishes_omitted"]), 90);
        assert_eq!(packet["events_beyond_window"], 60);
        let mut plain = shell.json(&format!("context --budget {budget}"));
        assert!(plain.get("dropped").is_none());
        plain["dropped"] = packet["dropped"].clone();
        assert_eq!(plain, packet);
    }
}

#[test]
fn a_repository_is_known_from_its_worktrees_symlinks_and_new_home() {
    let shell = Shell::orchard();
    shell.ok("note 'the pump is old'");
    shell.git("worktree add -q ../side");
    std::os::unix::fs::symlink(&shell.dir, shell.root.join("link")).unwrap();
    for dir in ["../side", "../link"] {
        assert_eq!(shell.cd(dir).json("context")["project"], "orchard");
    }
    let namesake = shell.repo("elsewhere/orchard");
    assert_eq!(namesake.json("context")["project"], "orchard-2");

    std::fs::rename(&shell.dir, shell.root.join("moved")).unwrap();
    let packet = namesake.cd("../../moved").json("context");
    assert_eq!(
        (&packet["project"], &packet["events"][0]["body"]),
        (&"orchard".into(), &"the pump is old".into())
    );
}

#[test]
fn slips_are_refused_with_a_hint() {
    let shell = Shell::orchard();
    insta::assert_snapshot!(shell.transcript(
        "note orchard
        note ''
        note two words unquoted
        note nowhere text
        note text --kind nonsense
        note text --due friday
        event 99
        frobnicate
        project remove orchard"
    ));
    assert!(
        shell
            .feed("note -", "x".repeat(300_000))
            .stderr
            .contains("256 KiB")
    );
    assert!(shell.cd("..").fails("context").contains("is in no project"));
}

#[test]
fn text_arrives_as_it_was_typed() {
    let shell = Shell::orchard();
    assert_eq!(
        shell.json("note '--force is unsafe' --kind pitfall")["event"]["body"],
        "--force is unsafe"
    );
    assert_eq!(
        shell.feed("note -", b"\xff\xfea\0\r\0\n\0b\0").code,
        Some(0)
    );
    assert_eq!(shell.json("event 2")["event"]["body"], "a\nb");
    shell.feed("note -", "clear \x1b[2J screen");
    assert!(!(shell.ok("event 3") + &shell.ok("context")).contains('\x1b'));
}

#[test]
fn a_retired_project_is_read_and_not_written() {
    let shell = Shell::default().cd("attic");
    insta::assert_snapshot!(shell.transcript(
        "project add .
        project retire --why 'the house is sold'
        context
        note late
        project unretire attic
        project rename loft
        project list
        project remove loft --yes
        project list"
    ));
}

#[test]
fn a_rule_for_everywhere_is_in_every_packet_and_leaves_with_no_project() {
    let team = Shell::team::<2>();
    let shell = &team[0];
    let id = shell.json("note --everywhere 'Never force-push.'")["event"]["id"].clone();
    assert_eq!(
        shell.json("note --everywhere 'Never force-push.'")["changed"],
        false
    );
    let line =
        format!("## Standing\n- [{id}] 2027-01-04 · decision · (everywhere) Never force-push.");
    for place in [shell, &shell.repo("cellar")] {
        assert!(place.ok("context").contains(&line));
        assert!(
            place.ok("find pushing").contains("(everywhere)")
                && place.ok("find --pinned").contains("force")
        );
    }
    assert!(!shell.ok("project list").contains("everywhere"));

    rigger_tests::settle(&team);
    shell.ok("export --hub hub");
    assert!(
        shell
            .files_holding(&shell.dir.join("hub"), "force-push")
            .is_empty()
    );
    assert!(
        !(shell.ok("dump") + &shell.remote_text() + &team[1].ok("context")).contains("force-push")
    );

    let corrected =
        shell.json(&format!("amend {id} 'Never force-push main.'"))["event"]["id"].clone();
    assert!(
        shell
            .ok("context")
            .contains("(everywhere) Never force-push main.")
    );
    shell.ok(&format!("forget {corrected} --yes"));
    assert!(shell.files_holding(&shell.data(), "force-push").is_empty());
    shell.ok("doctor");
}
