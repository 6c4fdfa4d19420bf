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

#[test]
fn all_that_a_repository_keeps_is_found_and_taken() {
    let shell = Shell::orchard();
    let beads = r#"{"_schema":"beads-jsonl/1"}
{"id":"o-1","title":"well","status":"open","priority":3,"assignee":"someone"}
{"id":"o-2","title":"irrigation","status":"open","priority":1,"issue_type":"epic","dependencies":[{"depends_on_id":"o-1","type":"blocks"}]}
{"id":"o-2.1","title":"pipes","status":"open","dependencies":[{"depends_on_id":"o-2","type":"parent-child"}]}
{"id":"o-3","title":"party","status":"open","dependencies":[{"depends_on_id":"o-2","type":"waits-for"},{"depends_on_id":"o-1","type":"related"}]}
{"id":"o-4","title":"bees","status":"open","defer_until":"2099-06-01T00:00:00Z"}
{"id":"o-5","title":"fence","status":"review"}
{"_type":"memory","key":"pump","value":"Prime the pump first."}
"#;
    let task = |id: &str, fields: &str| {
        format!(
            "---\nid: {id}\nassignee: [@someone]\n{fields}\n---\n\n## Description\n\nRows.\n\n<!-- AC:BEGIN -->\n- [ ] #1 Straight\n<!-- AC:END -->\n"
        )
    };
    for (path, text) in [
        (".beads/issues.jsonl", beads),
        (
            "backlog/tasks/task-1 - dig.md",
            &task(
                "task-1",
                "title: >-\n  dig\n  deep\nstatus: To Do\npriority: high",
            ),
        ),
        (
            "backlog/tasks/task-2 - sow.md",
            &task(
                "TASK-2",
                "title: sow\nstatus: To Do\ndependencies:\n  - task-001",
            ),
        ),
        (
            "backlog/tasks/task-3 - broken.md",
            &task("task-3", "title: ["),
        ),
        (
            "backlog/docs/doc-1 - Soil.md",
            "---\ntitle: Soil\n---\nClay.\n",
        ),
        (
            "docs/adr/001-use-cans.md",
            "| Status |\n|---|\n| Superseded by ADR-3 |\n\n## Context\n\nDry.\n",
        ),
        (
            "docs/adr/002-use-buckets.md",
            "# Buckets\n\nStatus: Superseded by\nADR-3\n",
        ),
        (
            "docs/adr/003-use-pipes.md",
            "## Status\n\n- Draft\n\n## Decision\n\n![plan](p.png)\n\nWe will lay pipes.\n",
        ),
        (
            "NEWS",
            "* Noteworthy changes in release 1.5 (2024-04-01) [yanked]\n\n  Oops.\n\n* Noteworthy changes in release 1.4 (2024-03-01)\n\n  Taps.\n",
        ),
        (
            "TODO.md",
            "## Phase 1\n\n- [ ] prune the\nold trees\n- - [x] find shears\n- [~] graft\n",
        ),
        ("memory-bank/progress.md", "# Progress\n\nSlow.\n"),
    ] {
        shell.write(path, text);
    }
    shell.git("add -A");
    shell.commit("feat: close o-1");
    shell.pass_hours(24 * 400);
    insta::assert_snapshot!(shell.transcript("import\nimport --all\ntask list\ntask ready\ntask show task-2\ntask show o-1\nevent 2\ncontext"));
    assert!(
        !shell.json("import --all")["sources"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["holds"]["added"] != 0)
    );
}
