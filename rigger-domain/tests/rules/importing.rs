//! What importers are spared.

use rigger_core::{Event, Fate, Issue, Kind, TaskStatus};
use rigger_domain::importing::{self, Admitted, Earlier, Taken, Tracker};
use rigger_domain::{events, tasks};
use rigger_store::derived_uid;

use crate::world::World;

fn admit(world: &World, source: &str, text: &str) -> Admitted {
    let event = Event {
        uid: derived_uid(&[source, text]),
        project: world.place.id(),
        kind: Kind::Decision,
        source: Some(source.into()),
        body: text.into(),
        ..Event::default()
    };
    world.write(|writer| importing::admit(writer, event, Earlier::SameSource))
}

#[test]
fn an_edit_of_the_source_amends_and_a_second_reading_adds_nothing() {
    let world = World::new();
    let Admitted::Added(first) = admit(&world, "adr:1", "Use Redis.") else {
        panic!("not added")
    };
    world.write(|writer| events::pin(writer, first.clone(), true));
    let Admitted::Amended(second) = admit(&world, "adr:1", "Use SQLite.") else {
        panic!("not amended")
    };
    assert!(second.pinned);
    assert_eq!(world.event(first.id).fate, Some(Fate::Amended));
    assert_eq!(
        admit(&world, "adr:1", "Use SQLite."),
        Admitted::Known(second)
    );
}

#[test]
fn what_was_forgotten_stays_out_in_any_wording() {
    let world = World::new();
    let Admitted::Added(first) = admit(&world, "adr:1", "Use Redis.") else {
        panic!("not added")
    };
    world.erase(&first);
    assert_eq!(admit(&world, "adr:1", "Use Redis."), Admitted::Erased);
    assert_eq!(admit(&world, "adr:1", "Use Redis!"), Admitted::Erased);
}

#[test]
fn a_retraction_outlasts_its_sources_edits() {
    let world = World::new();
    let Admitted::Added(first) = admit(&world, "adr:1", "Use Redis.") else {
        panic!("not added")
    };
    world.write(|writer| events::retract(&world, writer, &world.place, first, "No."));
    let Admitted::Amended(second) = admit(&world, "adr:1", "Use Redis!") else {
        panic!("not amended")
    };
    assert_eq!(second.fate, Some(Fate::Retracted));
}

fn pull(world: &World, issues: &[Issue]) -> Taken {
    world.write(|writer| {
        let mut taken = Taken::default();
        let mut tracker = Tracker::open(writer, world.place.id(), "test")?;
        for issue in issues {
            tracker.take(writer, issue.clone(), &mut taken)?;
        }
        tracker.finish(writer, &mut taken).map(|()| taken)
    })
}

#[test]
fn a_field_follows_the_tracker_only_when_it_changes_there() {
    let world = World::new();
    let mut issue = Issue {
        key: "T-1".into(),
        title: "theirs".into(),
        ..Issue::default()
    };
    pull(&world, &[issue.clone()]);
    let task = || world.write(|writer| tasks::named(writer, &world.place, &"T-1".into()));
    let mut ours = task();
    ours.title = "ours".into();
    world.write(|writer| Ok(writer.save(&mut ours)?));
    issue.status = TaskStatus::Done;
    assert_eq!(pull(&world, &[issue]).updated, 1);
    assert_eq!(task().title, "ours");
    assert_eq!(task().status, TaskStatus::Done);
}

#[test]
fn a_trackers_cycle_is_broken_and_named() {
    let issue = |key: &str, after: &str| Issue {
        key: key.into(),
        after: vec![after.into()],
        ..Issue::default()
    };
    let taken = pull(&World::new(), &[issue("a", "b"), issue("b", "a")]);
    assert_eq!(
        taken.warnings,
        ["a does not wait for b, since that would make a cycle"]
    );
}
