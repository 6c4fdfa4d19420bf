//! The other ways in.

use rigger_tests::{Shell, column};

#[test]
fn decision_records_become_decisions_that_point_at_their_successors() {
    let shell = Shell::orchard();
    let record = |title: &str, status: &str| {
        format!("# {title}\n\nDate: 2024-03-01\n\n## Status\n\n{status}\n\n## Decision\n\nWe do.\n")
    };
    shell.write(
        "adr/0001-poll.md",
        record("1. Poll the pump", "Superseded by [2. Push](0002-push.md)"),
    );
    shell.write(
        "adr/0002-push.md",
        record("2. Let the pump push", "Accepted"),
    );
    shell.write("adr/template.md", record("Title", "Proposed"));
    shell.write("adr/pump.png", [0x89, 0]);
    let first =
        shell.transcript("import --adr adr --check\nimport --adr adr\nimport --adr adr\nevent 1");
    shell.edit("adr/0002-push.md", "We do.", "We do, hourly.");
    std::fs::rename(
        shell.dir.join("adr/0002-push.md"),
        shell.dir.join("adr/0002-hourly.md"),
    )
    .unwrap();
    insta::assert_snapshot!(first + &shell.transcript("import --adr adr\ncontext"));
}

#[test]
fn a_changelog_becomes_shipped_versions() {
    let shell = Shell::orchard();
    shell.write("CHANGES.md", "# Changelog\n\n## [Unreleased]\n\n## 2.0.0\n\nUnreleased\n\n## 1.5.0 - TBD\n\n## [1.1.0] - 2024-05-01\n\n### Added\n\n- Rows.\n\n## 1.0.0\n\n[1.1.0]: https://example.com/\n");
    insta::assert_snapshot!(shell.transcript(
        "import --changelog CHANGES.md\nimport --changelog CHANGES.md\nversion show 1.1.0"
    ));
}

#[test]
fn beads_become_tasks_and_a_change_made_here_holds() {
    let shell = Shell::orchard();
    let issues = [
        r#"{"id":"or-2","title":"fit pump","status":"open","dependencies":[{"depends_on_id":"or-1","type":"blocks"}]}"#,
        r#"{"id":"or-1","title":"lay pipe","description":"Deep.","status":"in_progress","created_at":"2025-01-02T10:00:00.5-08:00"}"#,
        r#"{"id":"or-3","title":"gone","status":"tombstone"}"#,
    ];
    shell.write("issues.jsonl", issues.join("\r\n"));
    assert_eq!(
        column(
            &shell.json("import --beads issues.jsonl")["passed_over"],
            "item"
        ),
        ["or-3"]
    );
    assert_eq!(
        column(&shell.json("task ready"), "created_at"),
        ["2025-01-02T18:00:00Z"]
    );
    shell.ok("task status or-1 done");
    shell.edit("issues.jsonl", "lay pipe", "lay pipes");
    assert_eq!(shell.json("import --beads issues.jsonl")["updated"], 1);
    let task = &shell.json("task show or-1")["task"];
    assert_eq!(
        (&task["title"], &task["status"]),
        (&"lay pipes".into(), &"done".into())
    );
    shell.write("issues.jsonl", "{\"id\":");
    assert!(
        shell
            .fails("import --beads issues.jsonl")
            .contains("line 1")
    );
}

#[test]
fn adopt_records_each_repository_with_its_hub() {
    let world = Shell::default();
    world.repo("src/orchard").commit("feat: rows");
    world
        .repo("src/team/market")
        .write("notes/PLAN.md", "## v0.1.0\n\n- [ ] open a stall\n");
    insta::assert_snapshot!(
        world.transcript("adopt src --check\nproject list\nadopt src\nadopt src\ntask list")
    );
}

#[test]
fn a_record_of_rigger_0_33_comes_in_whole_with_its_ids() {
    let world = Shell::default();
    let file = world.write("data/profiles/line/rigger.db", "");
    rusqlite::Connection::open(&file)
        .unwrap()
        .execute_batch(include_str!("../../fixtures/rigger-0.33.sql"))
        .unwrap();
    let before = std::fs::read(&file).unwrap();
    insta::assert_snapshot!(world.transcript(
        "init
        init
        import --from-rigger --check
        import --from-rigger
        import --from-rigger
        context orchard
        task show desk OR-7
        doc files orchard
        export orchard --hub hub
        import --from-rigger hub/План.md"
    ));
    assert!(world.read("hub/План.md").contains("Сад растёт."));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}
