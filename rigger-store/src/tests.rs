//! The store's own promises: counters that agree, fields that are stamped.

use rigger_core::*;

use crate::{Error, Lane, Result, Store};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn record() -> (tempfile::TempDir, Store, ProjectId) {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::open(dir.path(), NOW).unwrap();
    let project = store.write(NOW, |writer| {
        writer.add_project(Project {
            name: "orchard".into(),
            ..Project::default()
        })
    });
    (dir, store, project.unwrap().id)
}

fn event(project: ProjectId, kind: Kind, seconds: i64) -> Event {
    let at = Timestamp::from_second(NOW.as_second() + seconds).unwrap();
    Event {
        project,
        kind,
        at,
        body: "the pump runs dry".into(),
        ..Event::default()
    }
}

#[test]
fn counters_follow_an_event_through_its_fates() {
    let (_dir, store, project) = record();
    let write = |writer: &crate::Writer| -> Result<()> {
        let mut question = writer.add(event(project, Kind::Question, 0))?;
        let mut pitfall = writer.add(event(project, Kind::Pitfall, 10))?;
        writer.add(event(project, Kind::Pitfall, 7200))?;
        question.fate = Some(Fate::Answered);
        pitfall.fate = Some(Fate::Retracted);
        writer.save(&mut question)?;
        writer.save(&mut pitfall).map(drop)
    };
    store.write(NOW, write).unwrap();
    let totals = store.read(|reader| reader.totals(project)).unwrap();
    assert_eq!(
        (
            totals.lane(Lane::Question),
            totals.lane(Lane::Written),
            totals.pitfalls()
        ),
        (0, 2, 1)
    );
    let during = |from, to| {
        let period = event(project, Kind::Plan, from).at..event(project, Kind::Plan, to).at;
        store
            .read(|reader| reader.activity(project, period))
            .unwrap()
            .total()
    };
    assert_eq!(
        [
            during(-5, 5),
            during(1, 7200),
            during(1, 7201),
            during(-9000, 90_000)
        ],
        [1, 0, 1, 2]
    );
    store.read(|reader| reader.check_integrity()).unwrap();
    store
        .connection
        .execute("UPDATE tallies SET count = 9 WHERE name = 'pitfalls'", [])
        .unwrap();
    assert!(matches!(
        store.read(|reader| reader.check_integrity()),
        Err(Error::Damaged(_))
    ));
}

#[test]
fn only_the_fields_that_change_are_stamped() {
    let (_dir, store, project) = record();
    let stamps = store.write(NOW, |writer| {
        let mut task = writer.add(Task {
            project,
            title: "prune".into(),
            ..Task::default()
        })?;
        task.status = TaskStatus::Done;
        task.closed_in = Some(SittingId(1));
        writer.save(&mut task)?;
        writer.values::<String>("SELECT field FROM stamps", &[])
    });
    assert_eq!(stamps.unwrap(), ["status"]);
}

#[test]
fn a_newer_schema_is_refused() {
    let (dir, store, _) = record();
    store
        .connection
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert!(matches!(
        Store::open(dir.path(), NOW),
        Err(Error::Newer { found: 99, .. })
    ));
}

#[test]
fn a_row_that_the_index_lacks_is_noticed() {
    let (_dir, store, project) = record();
    store
        .write(NOW, |writer| writer.add(event(project, Kind::Finding, 0)))
        .unwrap();
    store.read(|reader| reader.check_index()).unwrap();
    store
        .connection
        .execute("UPDATE events SET body = 'the pump runs wet'", [])
        .unwrap();
    assert!(matches!(
        store.read(|reader| reader.check_index()),
        Err(Error::Damaged(_))
    ));
}

/// Columns of text that hold names, words of ours, days, hashes or settings, and nothing that
/// somebody wrote.
const NOT_PROSE: &str = "samples side commits read_from worked_on tasks other_prefix reverted kind tier lang name path git_dir root_commit remote hub_path gate \
                         on_session_end value fingerprint head release boundary week tag delivery \
                         status snoozed_until after author due commit_hash fate quotes day \
                         parents entity field key shipped owed items stem pattern type line named";

#[test]
fn every_column_of_text_is_known_to_forget() {
    let (_dir, store, _) = record();
    let sql = "SELECT it.name, own.name
            FROM sqlite_schema AS it, pragma_table_info(it.name) AS own
            WHERE it.type = 'table' AND own.type = 'TEXT'";
    for (table, column) in store
        .read(|reader| reader.rows::<(String, String)>(sql, &[]))
        .unwrap()
    {
        let mut shared = crate::exchange::TEXTS.iter();
        let is_shared =
            shared.any(|(entity, columns)| entity.table() == table && columns.contains(&&*column));
        let is_local = crate::erase::LOCAL_TEXTS.contains(&(&table, &column));
        assert!(
            is_shared || is_local || NOT_PROSE.split(' ').any(|it| it == column),
            "{table}.{column}"
        );
    }
}

#[test]
fn rows_of_the_first_format_get_their_provenance_by_exact_quotation() {
    let (_dir, store, project) = record();
    let fill = |writer: &crate::Writer| -> Result<_> {
        let entry = |seconds, body: &str| {
            let day = Some(Date::MIN);
            let mut entry = writer.add(Document {
                project,
                kind: DocumentKind::Diary,
                title: "t".into(),
                day,
                ..Document::default()
            })?;
            writer
                .revise(&mut entry, body, event(project, Kind::Plan, seconds).at)
                .map(|_| entry.id)
        };
        let older = entry(-5, "- PIN?")?;
        let mut asked = writer.add(Event {
            body: "PIN?".into(),
            ..event(project, Kind::Question, 0)
        })?;
        asked.fate = Some(Fate::Answered);
        writer.save(&mut asked)?;
        let answer = Event {
            body: "PIN?\n\nNo.".into(),
            target: Some(asked.id),
            ..event(project, Kind::Decision, 0)
        };
        let answer = writer.add(answer)?;
        let task = writer.add(Task {
            project,
            title: "PIN?".into(),
            created_at: NOW,
            ..Task::default()
        })?;
        let newer = entry(5, "- PIN? No.\n- PIN?\n- The PIN? Later.")?;
        writer.infer_provenance(project)?;
        Ok((asked.uid, answer.id, task.id, [older, newer]))
    };
    let (asked, answer, task, entries) = store.write(NOW, fill).unwrap();
    let uid = store
        .read(|reader| reader.project(project))
        .unwrap()
        .unwrap()
        .uid;
    store
        .erase(
            NOW,
            uid,
            &erasure::Erasure::Events([asked].into()),
            &str::to_owned,
        )
        .unwrap();
    let texts = store.read(|reader| -> Result<_> {
        let answer = reader.get::<Event>(answer)?.unwrap().body;
        Ok([
            answer,
            reader.get::<Task>(task)?.unwrap().title,
            reader.text_of(entries[0])?,
            reader.text_of(entries[1])?,
        ])
    });
    let newer = "- [forgotten] No.\n- [forgotten]\n- The PIN? Later.";
    assert_eq!(
        texts.unwrap(),
        ["[forgotten]\n\nNo.", "[forgotten]", "- PIN?", newer]
    );
}

#[test]
fn compacting_in_steps_leaves_no_byte_of_what_was_erased() {
    let (dir, store, project) = record();
    let title = |serial: usize| {
        format!(
            "{} {serial}",
            if serial.is_multiple_of(7) {
                "zanzibar"
            } else {
                "pears"
            }
        )
    };
    let add = |writer: &crate::Writer, serial| {
        writer
            .add(Task {
                project,
                title: title(serial),
                ..Task::default()
            })
            .map(drop)
    };
    store.write_each(NOW, 0..3000, add).unwrap();
    // Rows that grow move their neighbours to other pages, which must leave no copies behind.
    let grow = |writer: &crate::Writer, serial: i64| {
        let mut task: Task = writer.get(TaskId(serial * 53 % 3000 + 1))?.unwrap();
        task.description = Some("plum ".repeat(serial as usize * 37 % 90 + 1));
        writer.save(&mut task).map(drop)
    };
    store.write_each(NOW, 0..2000, grow).unwrap();
    let uid = store
        .read(|reader| reader.project(project))
        .unwrap()
        .unwrap()
        .uid;
    let erasure = erasure::Erasure::Text(erasure::Needle::new("zanzibar").unwrap());
    store.erase(NOW, uid, &erasure, &str::to_owned).unwrap();
    store.compact(NOW).unwrap();

    let bytes = std::fs::read(dir.path().join(crate::FILE_NAME)).unwrap();
    assert_eq!(memchr::memmem::find_iter(&bytes, "zanzib").count(), 0);
    crate::integrity::check_pages(&store.connection, "integrity_check").unwrap();
    store.read(|reader| reader.check_index()).unwrap();
}
