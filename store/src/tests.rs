//! The store's own promises: plans that do not scan, counters that agree, fields that are stamped.

use std::cell::RefCell;

use rigger_core::*;
use rusqlite::trace::{TraceEvent, TraceEventCodes};

use crate::{Error, Lane, Order, Result, Store};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn record() -> (tempfile::TempDir, Store, ProjectId) {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::open(dir.path(), NOW).unwrap();
    let project =
        store.write(NOW, |writer| writer.add_project(Project { name: "orchard".into(), ..Project::default() }));
    (dir, store, project.unwrap().id)
}

fn event(project: ProjectId, kind: Kind, seconds: i64) -> Event {
    let at = Timestamp::from_second(NOW.as_second() + seconds).unwrap();
    Event { project, kind, at, body: "the pump runs dry".into(), ..Event::default() }
}

#[test]
fn what_every_start_reads_is_found_by_index() {
    thread_local!(static RUN: RefCell<Vec<String>> = RefCell::default());
    let (_dir, mut store, project) = record();
    let note = |event: TraceEvent| {
        if let TraceEvent::Stmt(statement, _) = event {
            RUN.with_borrow_mut(|run| run.extend(statement.expanded_sql()));
        }
    };
    store.connection.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(note)).unwrap();
    let start = |reader: &crate::Reader| -> Result<()> {
        reader.lane(project, Lane::Written, Order::Newest, 200)?;
        reader.lane(project, Lane::Question, Order::Oldest, 200)?;
        reader.lane_before(project, Lane::Written, Some(Kind::Pitfall), (NOW, EventId(9)), crate::up_to(50))?;
        reader.lane_keys(project, Lane::Written, 200)?;
        reader.pinned(project)?;
        reader.next_step_in(WorktreeId(1))?;
        reader.last_event_at(project)?;
        reader.totals(project)?;
        reader.planned_versions(project)?;
        reader.last_shipped(project)?;
        reader.open_tasks_of(project, Some(VersionId(1)))?;
        reader.documents(project)?;
        reader.open_sittings(project)?;
        reader.last_ended(project).map(drop)
    };
    store.read(start).unwrap();
    let queries: Vec<String> = RUN.take().into_iter().filter(|sql| sql.starts_with("SELECT")).collect();
    assert_eq!(queries.len(), 19);
    let mut plans = String::new();
    for sql in queries {
        let mut statement = store.connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
        for step in statement.query_map([], |row| row.get::<_, String>(3)).unwrap().map(Result::unwrap) {
            let scans = step.starts_with("SCAN");
            assert!(!scans && !step.contains("TEMP B-TREE"), "{step} in {sql}");
            plans += &step;
        }
    }
    for index in ["events_pitfalls", "events_pinned", "events_next", "versions_planned", "tasks_open"] {
        assert!(plans.contains(index), "{index} is not used");
    }
}

#[test]
fn counters_follow_an_event_through_its_fates() {
    let (_dir, store, project) = record();
    let write = |writer: &crate::Writer| -> Result<()> {
        let mut question = writer.add(event(project, Kind::Question, 0))?;
        let mut pitfall = writer.add(event(project, Kind::Pitfall, 10))?;
        writer.add(event(project, Kind::Pitfall, 7200))?;
        (question.fate, pitfall.fate) = (Some(Fate::Answered), Some(Fate::Retracted));
        writer.save(&mut question)?;
        writer.save(&mut pitfall).map(drop)
    };
    store.write(NOW, write).unwrap();
    let totals = store.read(|reader| reader.totals(project)).unwrap();
    assert_eq!((totals.lane(Lane::Question), totals.lane(Lane::Written), totals.pitfalls()), (0, 2, 1));
    let during = |from, to| {
        let period = event(project, Kind::Plan, from).at..event(project, Kind::Plan, to).at;
        store.read(|reader| reader.activity(project, period)).unwrap().total()
    };
    assert_eq!([during(-5, 5), during(1, 7200), during(1, 7201), during(-9000, 90_000)], [1, 0, 1, 2]);
    store.read(|reader| reader.check_integrity()).unwrap();
    store.connection.execute("UPDATE tallies SET count = 9 WHERE name = 'pitfalls'", []).unwrap();
    assert!(matches!(store.read(|reader| reader.check_integrity()), Err(Error::Damaged(_))));
}

#[test]
fn only_the_fields_that_change_are_stamped() {
    let (_dir, store, project) = record();
    let stamps = store.write(NOW, |writer| {
        let mut task = writer.add(Task { project, title: "prune".into(), ..Task::default() })?;
        (task.status, task.closed_in) = (TaskStatus::Done, Some(SittingId(1)));
        writer.save(&mut task)?;
        writer.values::<String>("SELECT field FROM stamps", &[])
    });
    assert_eq!(stamps.unwrap(), ["status"]);
}

#[test]
fn a_newer_schema_is_refused() {
    let (dir, store, _) = record();
    store.connection.pragma_update(None, "user_version", 99).unwrap();
    assert!(matches!(Store::open(dir.path(), NOW), Err(Error::Newer { found: 99, .. })));
}

#[test]
fn a_row_that_the_index_lacks_is_noticed() {
    let (_dir, store, project) = record();
    store.write(NOW, |writer| writer.add(event(project, Kind::Finding, 0))).unwrap();
    store.read(|reader| reader.check_index()).unwrap();
    store.connection.execute("UPDATE events SET body = 'the pump runs wet'", []).unwrap();
    assert!(matches!(store.read(|reader| reader.check_index()), Err(Error::Damaged(_))));
}
