//! Sittings, alone and side by side.

use rigger_tests::{Shell, column, eventually};

#[test]
fn a_sitting_leaves_its_entry() {
    let shell = Shell::orchard();
    shell.ok("version add v0.1.0 --task 'lay pipe'");
    shell.ok("session start");
    shell.commit("feat(pump): stop when dry");
    shell.commit("fix: tighten the valve");
    shell.git("tag v0.1.0");
    shell.write(
        "diary.md",
        "# Diary\n\nNewest first.\n\n---\n\n## 2026-12-01\n\nDug.\n",
    );
    insta::assert_snapshot!(
        shell.transcript(
            "session start
        task status lay done
        note --kind change 'Stop when dry.'
        session draft --heading Pipes
        project set --lang ru --on-session-end 'exit 3'
        session end --heading Pipes --diary diary.md
        context
        session end
        session end --remind
        session list"
        ) + &shell.read("diary.md")
    );
}

#[test]
fn an_edited_entry_replaces_the_composed_one() {
    let shell = Shell::orchard();
    shell.ok("session start");
    shell.fails("session end --entry missing.md");
    assert_eq!(
        shell
            .feed(
                "session end --entry - --heading ignored --diary d.md",
                "## 2027-01-03 · Mine\r\n\r\nAll of it."
            )
            .code,
        Some(0)
    );
    assert_eq!(shell.read("d.md"), "## 2027-01-03 · Mine\n\nAll of it.\n");
    shell.ok("session start");
    shell.ok("session end --diary d.md");
    assert_eq!(
        shell.read("d.md").matches("## ").count(),
        1,
        "an empty sitting leaves no entry"
    );
}

#[test]
fn worktrees_and_keys_keep_their_own_sittings_claims_and_next_steps() {
    let main = Shell::orchard();
    main.git("worktree add -q ../side");
    let side = main.cd("../side");
    main.ok("version add v0.1.0 --task prune --task graft");
    let a = main.json("session start --session a");
    let b = side.json("session start");
    assert_ne!(a["session"]["id"], b["session"]["id"]);
    side.ok("task claim prune");
    side.ok("note --kind next 'finish pruning'");
    assert!(
        main.fails("task claim prune --session a")
            .contains("sitting 2 (on side")
    );
    assert_eq!(column(&main.json("task ready"), "title"), ["graft"]);
    assert_eq!(main.json("context")["next_step"], "finish pruning");
    assert_eq!(
        main.json("note --kind next 'start grafting'")["event"]["session"],
        a["session"]["id"]
    );
    assert_eq!(side.json("context")["next_step"], "finish pruning");
    assert!(
        main.ok("context --session a")
            .contains("- sitting 2 · on side · claimed: prune · next: finish pruning")
    );
    side.ok("session end");
    assert!(side.json("session end")["session"].is_null());
    assert_eq!(
        column(&main.json("task ready"), "title"),
        ["prune", "graft"]
    );
}

#[test]
fn of_many_at_once_one_starts_one_claims_and_one_ends() {
    let shell = Shell::orchard();
    shell.ok("project set --on-session-end 'echo ran >> ran'");
    shell.ok("task add prune");
    let eight = |line: &str| shell.at_once((0..8).map(|at| line.replace('N', &at.to_string())));
    assert_eq!(
        eight("session start")
            .iter()
            .filter(|it| it.stdout.starts_with("Session open"))
            .count(),
        1
    );
    shell.ok("note 'the pump is old'");
    let ends = eight("session end");
    assert!(ends.iter().all(|it| it.code == Some(0)));
    assert_eq!(
        ends.iter()
            .filter(|it| it.stdout.contains("closed"))
            .count(),
        1
    );
    assert_eq!(shell.read("ran"), "ran\n");
    assert_eq!(column(&shell.json("find pump")["diary"], "id").len(), 1);
    assert_eq!(
        eight("task claim prune --session N")
            .iter()
            .filter(|it| it.code == Some(0))
            .count(),
        1
    );
}

#[test]
fn an_idle_sitting_ends_as_of_its_last_activity() {
    let shell = Shell::orchard();
    shell.ok("session start");
    let noted = shell.json("note 'the pump is old'")["event"]["created_at"].clone();
    shell.pass_hours(13);
    assert_eq!(shell.json("session start")["already_open"], false);
    assert_eq!(shell.json("session list")[1]["ended_at"], noted);
}

#[test]
fn days_are_local() {
    let shell = Shell::orchard()
        .env("TZ", "Asia/Tokyo")
        .env("RIGGER_NOW", "2027-01-01T22:58:00Z");
    shell.ok("session start");
    assert_eq!(
        shell.json("note --kind question When? --due tomorrow")["event"]["due"],
        "2027-01-03"
    );
    shell.ok("note 'the pump is old'");
    assert_eq!(shell.json("context")["events"][0]["date"], "2027-01-02");
    assert!(shell.ok("session draft").starts_with("## 2027-01-02\n"));
}

#[test]
fn kasl_is_told_once() {
    let shell = Shell::orchard();
    shell.ok("version add v0.3.0 --title Frost --task x");
    assert_eq!(
        shell.json("session start --session unheard")["kasl"]["state"],
        "absent"
    );
    let told = shell.env("RIGGER_KASL", shell.script("kasl", "echo \"$@\" >> told"));
    assert_eq!(told.json("session start")["kasl"]["state"], "taken");
    assert!(told.json("session start")["kasl"].is_null());
    told.ok("session end");
    assert_eq!(
        shell.read("told"),
        "focus start orchard v0.3.0 · Frost --from rigger\nfocus stop --from rigger\n"
    );
    let refusing = shell.env(
        "RIGGER_KASL",
        shell.script("busy", "echo 'a focus is open' >&2; exit 1"),
    );
    assert_eq!(
        refusing.json("session start")["kasl"],
        serde_json::json!({"state": "refused", "said": "a focus is open"})
    );
}

#[test]
fn a_closing_command_that_hangs_is_ended_with_its_children() {
    let shell = Shell::orchard();
    shell.ok("project set --time-limit 1 --on-session-end 'sleep 600 & echo $! > child; wait'");
    shell.ok("session start");
    assert_eq!(
        shell.json("session end")["on_session_end"]["verdict"],
        "red (timed out) after 1 second"
    );
    let status = || {
        shell
            .wait(
                shell
                    .command("ps", &format!("-o stat= -p {}", shell.read("child")))
                    .spawn()
                    .unwrap(),
            )
            .stdout
    };
    eventually("the child is gone", || {
        status().trim().is_empty() || status().trim().starts_with('Z')
    });
}

#[test]
fn chores_of_a_killed_close_are_picked_up() {
    let shell = Shell::orchard();
    shell.ok(
        "project set --on-session-end 'if [ -e once ]; then touch twice; else touch once; kill -9 \
         $PPID; fi'",
    );
    shell.ok("session start");
    assert_eq!(shell.run("session end").code, None);
    assert!(
        shell
            .run("session start")
            .stderr
            .contains("finished the close of sitting 1")
    );
    assert!(shell.dir.join("twice").exists());
}

#[test]
fn the_gate_the_digest_and_the_doctor() {
    let shell = Shell::orchard();
    shell.write("note.md", "Mine.\n");
    insta::assert_snapshot!(
        shell.env("RIGGER_ASSISTANT", "echo started").transcript(
            "gate
        project set --gate 'echo checked; exit 4'
        gate --check
        gate
        note --kind shipped --tag v0.1.0
        note --kind decision 'Water at dawn.'
        digest --md note.md
        digest --md note.md
        doctor
        open --budget 2000"
        ) + &shell.read("note.md")
    );
}

#[test]
fn an_assistant_with_no_key_claims_in_a_sitting_that_is_there() {
    let shell = Shell::orchard();
    shell.transcript("task add prune\ntask add mow\nsession start --session a");
    let assistant = shell.env("GEMINI_CLI", "1");
    assert_eq!(assistant.json("task claim prune")["session"], 1);
    shell.ok("session start --session b");
    assert_eq!(assistant.json("task claim mow")["session"], 2);
    assert!(
        assistant
            .fails("task claim mow")
            .contains("claimed by sitting 2")
    );
    assert_eq!(column(&shell.json("session list"), "id").len(), 2);
}

#[test]
fn a_next_step_says_whose_it_is() {
    let main = Shell::orchard();
    let step = |shell: &Shell, key: &str| {
        let packet = shell.ok(&format!("context --session {key}"));
        packet.split("## Next step\n").nth(1).unwrap().to_owned()
    };
    main.all_ok("session start --session a\nsession start --session b\nnote --kind next --session b Delete.");
    assert_eq!(
        step(&main, "a"),
        "Delete.\n(Not yours: left by open sitting 2 on 2027-01-04.)\n"
    );
    main.all_ok("note --kind next --session a Graft.\nnote --kind next --session b Burn.");
    assert_eq!(
        step(&main, "a"),
        "Graft.\n(Left in this sitting on 2027-01-04.)\n"
    );
    main.all_ok("session end --session a\nsession end --session b");

    main.git("worktree add -q ../side");
    let side = main.cd("../side");
    assert_eq!(
        step(&side, "c"),
        "Burn.\n(Left by sitting 2 on 2027-01-04, for branch main.)\n"
    );
    side.ok("note --kind next Prune.");
    assert_eq!(
        step(&main, "c"),
        "Burn.\n(Left by sitting 2 on 2027-01-04.)\n"
    );
}

#[test]
fn an_old_step_does_not_come_back_when_another_worktree_writes_one() {
    let team = Shell::team::<2>();
    for machine in &team {
        machine.git("init -qb main");
        machine.commit("chore: start");
        machine.ok("context");
    }
    team[0].ok("note --kind next Old.");
    team[1].ok("note --kind next New.");
    rigger_tests::settle(&team);
    team[0].git("worktree add -q ../side");
    team[0].cd("../side").ok("note --kind next Aside.");
    assert_eq!(team[0].json("context")["next_step"], "New.");
}
