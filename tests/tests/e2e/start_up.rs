//! Nothing that is read at the start of a conversation grows with history.

use rigger_ops::assistant::{Input, Moment, hook, named};
use rigger_ops::{Context, Settings, packet};
use rigger_tests::Shell;

/// These have a row for each project, checkout or open claim, whatever its history.
const SMALL_TABLES: &[&str] = &[
    "FROM claims",
    "FROM homes",
    "FROM projects",
    "FROM replica",
    "FROM worktrees",
    "search_config",
];

#[test]
fn every_query_of_a_start_is_answered_by_an_index() {
    let shell = Shell::orchard();
    shell.all_ok(
        "version add v0.1.0 --task dig
        note --kind shipped --tag v0.1.0
        version add v0.2.0 --task 'lay pipe' --task 'fit pump'
        session start
        note --kind pitfall 'The pump runs dry.' --file pump.rs
        note --kind decision 'Water at dawn.' --pin
        note --kind question Litres?
        wish Labels
        session end
        session start
        task claim 2
        note --kind next 'Fit the pump.'",
    );
    // More than a small packet reads, so that it has to look for older pitfalls.
    for row in 0..20 {
        shell.ok(&format!(
            "note 'Row {row} {}'",
            "has apples and pears, ".repeat(9)
        ));
    }
    shell.commit("feat: rows");
    shell.git("checkout -qb side");
    shell.ok("note --kind next 'Aside.'");
    shell.git("checkout -q main");

    let mut settings = Settings::new(shell.data(), shell.dir.clone());
    settings.now = Some(shell.now());
    settings.zone = Some(jiff::tz::TimeZone::UTC);
    settings.key = Some("another".into());
    let cx = Context::new(settings);
    let start = || {
        let request = packet::Request {
            budget: Some(500),
            ..packet::Request::default()
        };
        packet::context(&cx, None, &request).unwrap();
        let claude = named("claude").unwrap();
        let edit: Input =
            serde_json::from_str(r#"{"tool_input": {"file_path": "pump.rs"}}"#).unwrap();
        for moment in [Moment::SessionStart, Moment::File, Moment::Subagent] {
            assert!(hook::fire(&cx, moment, claude, &edit).unwrap().is_some());
        }
    };
    let plans = cx.store().unwrap().plans_of(start).unwrap();

    for plan in &plans {
        let is_small = SMALL_TABLES.iter().any(|table| plan.sql.contains(table));
        let grows = |step: &String| step.starts_with("SCAN") || step.contains("TEMP B-TREE");
        assert!(is_small || !plan.steps.iter().any(grows), "{plan:#?}");
    }
    let steps: Vec<&String> = plans.iter().flat_map(|plan| &plan.steps).collect();
    for index in [
        "events_pitfalls",
        "events_pinned",
        "events_next",
        "events_next_on_branch",
        "versions_planned",
        "tasks_open",
    ] {
        assert!(
            steps.iter().any(|step| step.contains(index)),
            "{index} is not used"
        );
    }
}
