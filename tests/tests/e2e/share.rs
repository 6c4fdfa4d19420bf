//! One record on several machines.

use std::time::Duration;

use rigger_tests::{Shell, column, eventually, settle};

#[test]
fn concurrent_changes_all_hold() {
    let team @ [a, b] = &Shell::team();
    a.ok("version add v0.3.0 --task prune");
    a.ok("project set --gate 'echo private-command'");
    a.ok("gate");
    b.ok("version add 0.3 --title Frost");
    for machine in team {
        machine.write("hub/DECISIONS.md", "## 2026-01-01 · Water at dawn\n");
        machine.ok("import --hub hub");
        machine.ok(&format!(
            "doc add Vision --kind vision --body 'From {}'",
            machine.dir.parent().unwrap().file_name().unwrap().display()
        ));
    }
    settle(team);
    a.ok("task close prune");
    b.ok("task edit prune --title 'prune hard'");
    let uid = b.json("note --kind pitfall 'The ladder slips.'")["event"]["uid"].clone();
    insta::assert_snapshot!(a.transcript("share --check").lines().nth(1).unwrap(), @"orchard: would send 1 row to ~/remote.git");
    settle(team);
    insta::assert_snapshot!(a.transcript("version show\ndoc show vision\ncontext"));
    assert!(
        a.ok(&format!("event {:.10}", uid.as_str().unwrap()))
            .contains("by machine1")
    );
    let sent = a.remote().git("log -p refs/rigger/orchard");
    assert!(!sent.contains("private-command") && !sent.contains(&*a.root.to_string_lossy()));
}

#[test]
fn a_clock_that_is_a_day_ahead_can_be_overruled() {
    let team @ [a, b] = &Shell::team();
    let ahead = a.env("RIGGER_NOW", "2027-01-05T09:00:00Z");
    ahead.ok("task add prune");
    ahead.ok("task edit prune --title early");
    ahead.ok("note --kind next early");
    settle(team);
    b.ok("task edit early --title right");
    b.ok("note --kind next right");
    settle(team);
    assert_eq!(
        (
            column(&a.json("task list"), "title"),
            a.json("context")["next_step"].clone()
        ),
        (vec!["right".to_owned()], "right".into())
    );
    assert!(a.ok("context").contains("right\n(Left by machine1 on "));
}

#[test]
fn forgetting_travels_and_an_old_clone_cannot_undo_it() {
    let team @ [a, b, c] = &Shell::team();
    a.ok("note 'The gate code is zanzibar77'");
    settle(team);
    let old = a.remote().git("rev-parse refs/rigger/orchard");
    c.ok("pin 1");
    assert!(a.ok("forget 1 --yes").contains("unreachable objects"));
    a.ok("share");
    let history = || a.remote().git("log -p refs/rigger/orchard");
    assert!(!history().contains("zanzibar"));
    b.ok("share");
    a.remote()
        .git(&format!("update-ref refs/rigger/orchard {old}"));
    settle(team);
    assert!(!history().contains("zanzibar"));
    for machine in team {
        assert!(
            machine
                .files_holding(&machine.data(), "zanzibar")
                .is_empty()
        );
        assert!(
            !machine
                .cd("../data/share/1.git")
                .git("cat-file --batch-all-objects --batch")
                .contains("zanzibar")
        );
    }
}

#[test]
fn a_damaged_or_newer_ref_changes_nothing() {
    let [a, b] = &Shell::team();
    a.ok("note good");
    a.ok("share");
    let work = a.repo("work");
    let before = b.ok("dump");
    work.git("fetch -q ../remote.git refs/rigger/orchard");
    let bad_kind = r#"{"uid":"00000000000000000000000000000001","type":"event","kind":"x","at":"2027-01-01T00:00:00Z","author":"owner","body":"b"}"#;
    for (file, text, said) in [
        ("format", "3", "newer"),
        ("00/0.jsonl", "{", "damaged"),
        ("00/0.jsonl", bad_kind, "kind"),
    ] {
        work.git("reset -q --hard FETCH_HEAD");
        work.write(file, text);
        work.commit("damage");
        work.git("rm -q file-*");
        work.git("commit -q -m tidy");
        work.git("push -qf ../remote.git HEAD:refs/rigger/orchard");
        assert!(b.fails("share").contains(said));
        assert_eq!(b.ok("dump"), before);
    }
}

#[test]
fn a_sitting_exchanges_in_the_background_and_offline_is_ordinary() {
    let [a, b] = &Shell::team();
    a.ok("session start");
    a.ok("note 'the pump is old'");
    a.ok("session end");
    eventually("the note arrives", || {
        b.ok("share").is_empty() || b.ok("context").contains("the pump is old")
    });
    eventually("the exchange is over", || {
        a.json("doctor")["shared"][0]["unsent"] == 0
    });
    std::fs::rename(a.root.join("remote.git"), a.root.join("away.git")).unwrap();
    a.ok("note later");
    assert!(a.fails("share").contains("git failed"));
    assert_eq!(a.json("doctor")["shared"][0]["unsent"], 1);
    a.ok("share --off");
    assert!(a.fails("share").contains("not shared"));
}

#[test]
fn a_dump_is_the_whole_project() {
    let shell = Shell::orchard();
    for line in [
        "version add v0.1.0 --task a",
        "task add b --after a",
        "session start",
        "note x --task b --pin",
        "amend 1 y",
        "session end",
    ] {
        shell.ok(line);
    }
    let dump = shell.ok("dump");
    let other = shell
        .cd("..")
        .env("RIGGER_DATA_DIR", shell.root.join("other"));
    assert_eq!(
        other
            .feed(
                "import --dump -",
                format!("\u{feff}{}", dump.replace('\n', "\r\n"))
            )
            .code,
        Some(0)
    );
    assert_eq!(
        other.ok("dump").lines().skip(2).collect::<Vec<_>>(),
        dump.lines().skip(2).collect::<Vec<_>>()
    );
    assert!(
        other
            .feed("import --dump -", &dump)
            .stdout
            .contains("nothing new")
    );
}

#[test]
fn five_replicas_converge_through_partitions_races_and_kills() {
    let team: [Shell; 5] = Shell::team();
    let mut rng = fastrand::Rng::with_seed(11);
    let mut acknowledged = Vec::new();
    team[0].ok("version add v0.1.0 --task a --task b --task c");
    team[0].ok("doc add Vision --kind vision --body first");
    settle(&team);
    for round in 0..14 {
        for (at, machine) in team.iter().enumerate() {
            let text = format!("entry {round} of {at}.");
            let task = rng.u8(1..4);
            match rng.u8(..5) {
                0 => machine.ok(&format!(
                    "task status {task} {}",
                    ["active", "done", "frozen"][rng.usize(..3)]
                )),
                1 => machine.ok(&format!("task edit {task} --title '{text}'")),
                write => {
                    acknowledged.push(text.clone());
                    machine.ok(&format!(
                        "{} '{text}'",
                        ["note", "wish", "doc edit vision --body"][usize::from(write - 2)]
                    ))
                }
            };
        }
        let connected: Vec<&Shell> = team.iter().filter(|_| rng.u8(..4) > 0).collect();
        let mut racing: Vec<_> = connected
            .iter()
            .map(|machine| machine.spawn("share"))
            .collect();
        std::thread::sleep(Duration::from_millis(rng.u64(..120)));
        if let Some(mut killed) = racing.pop() {
            killed.kill().and_then(|()| killed.wait()).unwrap();
        }
        for child in racing {
            let output = team[0].wait(child);
            assert_eq!(output.code, Some(0), "{output}");
        }
    }
    settle(&team);
    let dump = team[4].ok("dump");
    assert!(acknowledged.iter().all(|text| dump.contains(text)));
    for machine in &team {
        machine.ok("doctor");
    }
}

#[test]
fn a_cycle_that_a_merge_makes_holds_nothing_up_for_ever() {
    let team @ [a, b] = &Shell::team();
    a.ok("task add dig");
    a.ok("task add plant");
    settle(team);
    a.ok("task edit dig --after plant");
    b.ok("task edit plant --after dig");
    settle(team);
    assert_eq!(column(&b.json("task ready"), "title"), ["dig"]);
}

#[test]
fn a_restore_does_not_share_what_was_taken_off_the_remote() {
    let [a] = &Shell::team();
    a.transcript("backup\nshare --off");
    assert!(
        a.run("restore")
            .stderr
            .contains("orchard is not shared, though this copy had it in refs/rigger/orchard")
    );
    assert!(a.fails("share").contains("is not shared"));
    a.transcript(
        "share --remote ../../remote.git\nbackup\nshare --remote ../../remote.git --as \
         moved\nrestore",
    );
    assert!(
        a.ok("project show").contains("refs/rigger/moved at")
            && a.ok("share").contains("refs/rigger/moved at")
    );
}

#[test]
fn two_answers_to_one_question_and_a_second_ref_are_pointed_out() {
    let team @ [a, b] = &Shell::team();
    a.ok("note --kind question 'Which valve?'");
    settle(team);
    a.transcript("resolve 1 Ball\nshare");
    b.ok("resolve 1 Gate");
    assert!(
        b.run("share")
            .stderr
            .contains("[2] and [3] each follow [1]")
    );
    assert!(
        b.ok("doctor").contains("each follow [1]") && b.ok("event 1").contains("see [2] and [3]")
    );
    b.ok("retract 2");
    assert!(!b.ok("doctor").contains("each follow"));
    b.transcript("share --off\nproject rename grove");
    assert!(
        b.run("share --remote ../../remote.git")
            .stderr
            .contains("the remote also has orchard")
    );
}

#[test]
fn a_cache_that_was_half_deleted_is_fetched_again() {
    let team @ [a, b] = &Shell::team();
    let cache = a.cd(a.data().join("share/1.git"));
    for (round, lost) in ["~1", "~2", "", "^{tree}", "~1^{tree}", ":format"]
        .into_iter()
        .enumerate()
    {
        for (step, machine) in [a, a, a, b].into_iter().enumerate() {
            machine.ok(&format!("note 'Row {round}, plant {step}'"));
            machine.ok("share");
        }
        let id = cache.git(&format!("rev-parse refs/fetched{lost}"));
        std::fs::remove_file(
            cache
                .dir
                .join("objects")
                .join(&id[..2])
                .join(id[2..].trim()),
        )
        .unwrap();
        a.ok(&format!("note 'Row {round} is done'"));
        a.ok("share");
    }
    settle(team);
    assert!(b.ok("find done").contains("Row 5 is done"));
}

#[test]
fn a_first_exchange_keeps_back_what_was_removed_or_edited_out() {
    let [a, b] = &Shell::strangers();
    a.all_ok(
        "doc add 'Gate zanzibar' --slug gate --body zanzibar77\ndoc remove gate
         doc add Shed --body zanzibar78\ndoc edit shed --body 'Ask.'\nnote slip",
    );
    a.join();
    a.ok("forget 1 --yes");
    b.join();
    assert!(!(a.remote_text() + &b.ok("dump")).contains("zanzibar"));

    a.all_ok("share --off\ndoc edit shed --body zanzibar79\ndoc edit shed --body 'Ask again.'");
    a.join();
    b.ok("share");
    assert!(!a.remote_text().contains("zanzibar"));
    assert_eq!(b.ok("doc show shed"), "Ask again.\n");

    a.all_ok("doc add Gate --body zanzibar77\nshare");
    b.ok("share");
    assert_eq!(b.ok("doc show gate"), "zanzibar77\n");
}

#[test]
fn a_marker_never_makes_a_text_that_teammates_refuse() {
    let team @ [a, b] = &Shell::team();
    let title = format!("{}redis://u:pw@h.invalid", "word ".repeat(195));
    a.all_ok(&format!(
        "task add '{title}'\ntask add --no-redact 'a {title}'\nshare"
    ));
    b.ok("share");
    assert!(
        column(&b.json("task list"), "title")
            .iter()
            .all(|title| title.ends_with("redis://u:*@h.invalid"))
    );

    // As the first release stored it.
    let stored = title.replace("pw", "[redacted password]");
    let record = rusqlite::Connection::open(a.data().join("record.db")).unwrap();
    record
        .execute(
            "UPDATE tasks SET title = ?, source = iif(id = 2, ?, NULL)",
            [stored, "x".repeat(5000)],
        )
        .unwrap();
    a.ok("task close 1");
    a.ok("task close 2");
    assert!(
        a.run("share")
            .stderr
            .contains("task 2 stays on this machine")
    );
    for machine in team {
        machine.ok("share");
    }
    assert_eq!(column(&b.json("task list --status done"), "id"), ["1"]);
}

#[test]
fn the_users_defaults_for_new_repositories_do_not_reach_the_cache() {
    let [a, b] = Shell::strangers();
    let team = [
        a,
        b.env("GIT_DEFAULT_REF_FORMAT", "reftable")
            .env("GIT_DEFAULT_HASH", "sha256"),
    ];
    team[0].ok("note pears");
    team.iter().for_each(Shell::join);
    assert!(team[1].ok("context").contains("pears"));
    assert!(!team[1].data().join("share/1.git/reftable").exists());
}

#[test]
fn a_remote_may_use_sha256() {
    let team @ [a, b] = &Shell::strangers();
    a.git("init -q --bare --object-format=sha256 ../../wide.git");
    a.all_ok("note pears\nnote plums\nshare --remote ../../wide.git");
    b.all_ok("share --remote ../../wide.git\nforget 2 --yes");
    rigger_tests::settle(team);
    assert!(a.ok("context").contains("pears") && !a.ok("context").contains("plums"));
}

/// Two machines, each with a clone of one repository that has a release.
fn clones() -> (Shell, [Shell; 2]) {
    let world = Shell::default();
    world.git("init -q --bare remote.git");
    let source = world.repo("source");
    source.commit("feat: one");
    source.git("tag v1.0.0");
    source.commit("feat: two");
    let team = ["m0", "m1"].map(|name| {
        world.git(&format!("clone -q source {name}/orchard"));
        let machine = world
            .cd(format!("{name}/orchard"))
            .env("RIGGER_DATA_DIR", world.root.join(name).join("data"));
        machine.ok("context");
        machine.join();
        machine
    });
    (world, team)
}

#[test]
fn what_a_new_clone_lacks_has_not_been_unshipped() {
    for options in ["--depth 1", "--no-tags"] {
        let (world, [a, _]) = clones();
        std::fs::remove_dir_all(&a.dir).unwrap();
        world.git(&format!(
            "clone -q {options} file://{}/source m0/orchard",
            world.root.display()
        ));
        assert!(
            a.ok("context").contains("Last shipped: v1.0.0"),
            "{options}"
        );
    }
}

#[test]
fn a_tag_and_a_commit_count_while_any_checkout_has_them() {
    let (_world, team) = clones();
    let [a, b] = &team;
    b.git("switch -qc work");
    b.commit("feat: three");
    a.git("fetch -q ../../m1/orchard work:review");
    a.git("switch -q review");
    for machine in &team {
        machine.ok("context");
    }
    rigger_tests::settle(&team);
    for line in ["switch -q main", "branch -qD review", "tag -d v1.0.0"] {
        a.git(line);
    }
    a.all_ok("context\nshare");
    b.ok("share");
    a.ok("share");
    for packet in team.iter().map(|machine| machine.ok("context")) {
        assert!(
            packet.contains("feat: three") && packet.contains("Last shipped: v1.0.0"),
            "{packet}"
        );
    }
}

#[test]
fn a_retirement_says_whose_it_is_and_how_to_undo_it() {
    let [a, b] = &Shell::team();
    a.all_ok("project retire --why sold\nshare");
    for said in [
        b.ok("share"),
        b.fails("note more"),
        b.fails("session start"),
    ] {
        assert!(
            said.contains("by machine0 in [1]")
                && said.contains("`rigger project unretire orchard`"),
            "{said}"
        );
    }
}

#[test]
fn a_removal_takes_only_the_wordings_that_were_seen() {
    for first in [0, 1] {
        let team @ [a, b] = &Shell::team();
        b.ok("doc add Notes --body research");
        a.all_ok("doc add Notes --body scratch\ndoc remove notes");
        team[first].ok("share");
        team[1 - first].ok("share");
        assert_eq!(b.ok("doc show notes"), "research\n");
        rigger_tests::settle(team);
        assert_eq!(a.ok("doc show notes"), "research\n");
        a.ok("doc remove notes");
        rigger_tests::settle(team);
        b.fails("doc show notes");
        b.ok("doctor --deep");
    }
}

#[test]
fn what_a_later_rigger_wrote_is_kept_filtered_erased_and_passed_on() {
    let team @ [a, b] = &Shell::team();
    let task = "1".repeat(32);
    let row = "2".repeat(32);
    let dump = [
        r#"{"type":"rigger","format":2,"project":"orchard"}"#.to_owned(),
        format!(
            r#"{{"uid":"{task}","type":"task","created_at":"2027-01-01T00:00:00Z","position":0,"status":"new","title":"dig","mood":{{"why":["zanzibar"]}},"stamps":{{"mood":{{"clock":5,"replica":1}}}}}}"#
        ),
        format!(
            r#"{{"uid":"{row}","type":"poll","task":7,"text":"zanzibar, DB_PASSWORD=pear71bough"}}"#
        ),
    ];
    assert_eq!(a.feed("import --dump -", dump.join("\n")).code, Some(0));
    rigger_tests::settle(team);
    b.all_ok("task close dig\nforget --text zanzibar --yes");
    rigger_tests::settle(team);
    for text in [a.ok("dump"), b.ok("dump"), a.remote_text()] {
        assert!(text.contains(r#""mood":{"why":["[forgotten]"]}"#), "{text}");
        assert!(
            text.contains(&format!(
                r#"{{"uid":"{row}","type":"poll","task":7,"text":"[forgotten], DB_PASSWORD=[redacted"#
            )),
            "{text}"
        );
        assert!(!text.contains("zanzibar"));
    }
    assert!(a.ok("share").contains("received nothing, sent nothing"));
}

#[test]
fn an_id_in_a_text_leads_to_the_same_thing_everywhere() {
    let team @ [a, b] = &Shell::team();
    b.all_ok("task add 'Drop the table'\nnote other\nnote another");
    a.all_ok(
        "task add 'Fix login'\nnote --kind question 'Is task 1 hard?'\nresolve 1 'See [1], not \
         rows[1].'",
    );
    a.all_ok("task add 'After task 1 and [2]'\ndoc add Plan --body 'Finish task 1.'");
    rigger_tests::settle(team);
    assert_eq!(
        b.json("event 4")["event"]["body"],
        "Is task 2 hard?\n\nSee [3], not rows[1]."
    );
    assert_eq!(
        b.json("task show 3")["task"]["title"],
        "After task 2 and [4]"
    );
    assert_eq!(b.ok("doc show plan"), "Finish task 2.\n");

    b.all_ok("task edit 3 'After task 2 and task 1'\nforget --text 'task 2 hard' --yes");
    rigger_tests::settle(team);
    assert_eq!(
        a.json("task show 2")["task"]["title"],
        "After task 1 and task 3"
    );
    assert_eq!(
        a.json("event 2")["event"]["body"],
        "Is [forgotten]?\n\nSee [1], not rows[1]."
    );
    assert!(a.ok("share").contains("received nothing, sent nothing"));
}
