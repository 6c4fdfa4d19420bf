//! Whose sitting a request falls to, and how one ends.

use jiff::SignedDuration;
use rigger_core::{Chore, Kind, RunId, Sitting};
use rigger_domain::sittings::{self, Ritual};
use rigger_domain::{projects, tasks};
use rigger_store::{Lane, Order};

use crate::world::World;

fn join(world: &mut World, key: &'static str) -> Sitting {
    world.key = Some(key);
    world
        .write(|writer| sittings::join(world, writer, &world.place))
        .0
}

#[test]
fn two_conversations_keep_their_events_and_claims_apart() {
    let mut world = World::new();
    let task = world.task("dig", &[]);
    let first = join(&mut world, "a");
    world.write(|writer| tasks::claim(&world, writer, &world.place, &mut task.clone()));
    let second = join(&mut world, "b");
    assert_ne!(first.id, second.id);
    assert_eq!(world.note(Kind::Finding, "Clay.").sitting, Some(second.id));
    let refusal =
        world.refusal(|writer| tasks::claim(&world, writer, &world.place, &mut task.clone()));
    assert!(refusal.contains("claimed by sitting 1 (key a"), "{refusal}");
}

#[test]
fn an_abandoned_sitting_ends_as_of_its_last_activity_and_owes_nothing() {
    let mut world = World::new();
    let first = join(&mut world, "a");
    let last = world.note(Kind::Finding, "Clay.");
    world.wait(SignedDuration::from_hours(12));
    join(&mut world, "b");
    let ended: Sitting = world.write(|writer| Ok(writer.get(first.id)?)).unwrap();
    assert_eq!(ended.ended_at, Some(last.at));
    assert_eq!(ended.owed, []);
}

#[test]
fn an_empty_conversation_leaves_no_entry_and_runs_no_command() {
    let mut world = World::new();
    world.place.project.on_session_end = Some("git push".into());
    let sitting = join(&mut world, "a");
    let closed =
        world.write(|writer| sittings::close(&world, writer, &world.place, sitting, Ritual::Hook));
    assert_eq!(closed.entry, None);
    assert_eq!(closed.sitting.owed, [Chore::Backup]);
}

#[test]
fn a_dead_run_leaves_a_question_and_a_live_one_takes_no_writes() {
    let mut world = World::new();
    world.live_runs = vec![RunId(7)];
    join(&mut world, "rigger-run-7");
    world.key = None;
    world.place.root = "/elsewhere".into();
    assert_eq!(world.note(Kind::Finding, "Clay.").sitting, None);

    world.live_runs.clear();
    world.write(|writer| sittings::bury_dead_runs(&world, writer, &world.place));
    let questions = world
        .write(|writer| Ok(writer.lane(world.place.id(), Lane::Question, Order::Oldest, 9)?));
    assert!(
        questions[0]
            .body
            .starts_with("The supervisor of run 7 died")
    );
}

#[test]
fn a_project_with_an_open_sitting_is_not_retired() {
    let mut world = World::new();
    world.write(|writer| {
        let mut folder = world.place.project.clone();
        folder.kind = rigger_core::ProjectKind::Folder;
        Ok(writer.save_project(&mut folder)?)
    });
    join(&mut world, "a");
    assert_eq!(
        world.refusal(|writer| projects::retire(&world, writer, &world.place, "Sold.")),
        "orchard has an open session"
    );
}
