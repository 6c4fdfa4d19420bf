//! Tasks and versions.

use rigger_core::{Task, TaskStatus};
use rigger_domain::tasks::{self, Change};
use rigger_domain::{Clock, Outlook, Result, stages};

use crate::world::World;

fn change(world: &World, name: &str, change: Change) -> Result<Task> {
    world.attempt(|writer| {
        let mut task = tasks::named(writer, &world.place, &name.into())?;
        tasks::change(world, writer, &world.place, &mut task, change).map(|_| task)
    })
}

fn ready(world: &World) -> Vec<String> {
    world
        .write(|writer| tasks::ready(world, writer, &world.place, usize::MAX, |_| true))
        .into_iter()
        .map(|task| task.title)
        .collect()
}

fn with_status(status: TaskStatus) -> Change {
    Change {
        status: Some(status),
        ..Change::default()
    }
}

#[test]
fn a_task_is_ready_once_nothing_is_before_it() {
    let world = World::new();
    world.task("dig", &[]);
    world.task("lay pipe", &["dig"]);
    assert_eq!(ready(&world), ["dig"]);
    let cycle = change(
        &world,
        "dig",
        Change {
            after: Some(vec!["lay".into()]),
            ..Change::default()
        },
    );
    assert!(cycle.unwrap_err().to_string().contains("cycle"));
    change(&world, "dig", with_status(TaskStatus::Dropped)).unwrap();
    assert_eq!(ready(&world), ["lay pipe"]);
}

#[test]
fn a_cycle_that_a_merge_made_holds_up_only_the_newer_task() {
    let world = World::new();
    let mut first = world.task("dig", &[]);
    first.after = vec![world.task("lay pipe", &["dig"]).uid];
    world.write(|writer| Ok(writer.save(&mut first)?));
    world.write(|writer| Ok(writer.break_cycles(world.place.id())?));
    assert_eq!(ready(&world), ["dig"]);
}

#[test]
fn a_name_prefers_an_open_task_and_a_mistyped_id_finds_none() {
    let world = World::new();
    world.task("paint the shed", &[]);
    world.task("paint the gate", &[]);
    world.task("404 page", &[]);
    assert!(
        change(&world, "paint", Change::default())
            .unwrap_err()
            .to_string()
            .contains("could mean 2 tasks")
    );
    change(&world, "paint the s", with_status(TaskStatus::Done)).unwrap();
    assert_eq!(
        change(&world, "paint", Change::default()).unwrap().title,
        "paint the gate"
    );
    assert!(change(&world, "404", Change::default()).is_err());
}

#[test]
fn a_stage_whose_work_is_put_down_gives_way_until_it_wakes() {
    let world = World::new();
    for (name, task) in [("v0.1.0", "dig"), ("v0.2.0", "paint")] {
        let new = stages::New {
            name: name.into(),
            tasks: vec![task.into(), task.into()],
            ..stages::New::default()
        };
        world.write(|writer| stages::add(writer, &world.place, new));
    }
    let current = || {
        world
            .write(|writer| Outlook::read(writer, world.place.id(), world.today()))
            .current
            .unwrap()
            .name
    };
    change(
        &world,
        "dig",
        Change {
            until: Some(Some("tomorrow".into())),
            ..Change::default()
        },
    )
    .unwrap();
    assert_eq!(current(), "v0.2.0");
    world.wait(jiff::SignedDuration::from_hours(24));
    assert_eq!(current(), "v0.1.0");
}

fn under(parent: &str) -> Change {
    Change {
        parent: Some(Some(parent.into())),
        ..Change::default()
    }
}

#[test]
fn a_child_waits_with_its_parent_and_a_parent_for_its_children() {
    let world = World::new();
    world.task("well", &[]);
    world.task("irrigation", &["well"]);
    world.task("pipes", &[]);
    world.task("taps", &[]);
    change(&world, "pipes", under("irrigation")).unwrap();
    change(&world, "taps", under("pipes")).unwrap();
    assert_eq!(ready(&world), ["well"]);
    change(&world, "well", with_status(TaskStatus::Done)).unwrap();
    assert_eq!(ready(&world), ["taps"]);
    change(&world, "irrigation", with_status(TaskStatus::Frozen)).unwrap();
    assert!(ready(&world).is_empty());
    change(&world, "irrigation", with_status(TaskStatus::New)).unwrap();
    change(&world, "taps", with_status(TaskStatus::Done)).unwrap();
    assert_eq!(ready(&world), ["pipes"]);
    change(&world, "well", with_status(TaskStatus::New)).unwrap();
    assert_eq!(ready(&world), ["well"]);

    let after = |first: &str| Change {
        after: Some(vec![first.into()]),
        ..Change::default()
    };
    for (task, edit) in [
        ("irrigation", under("taps")),
        ("pipes", under("pipes")),
        ("well", under("pipes")),
        ("taps", after("irrigation")),
        ("well", after("taps")),
    ] {
        assert!(
            change(&world, task, edit)
                .unwrap_err()
                .to_string()
                .contains("cycle"),
            "{task}"
        );
    }
}

#[test]
fn the_next_claim_takes_the_most_urgent_task_and_unclaiming_puts_it_back() {
    let world = World::new();
    world.task("paint", &[]);
    world.task("fire", &[]);
    change(
        &world,
        "fire",
        Change {
            priority: "0".parse().ok(),
            ..Change::default()
        },
    )
    .unwrap();
    let mut task = world.write(|writer| tasks::next(&world, writer, &world.place));
    world.write(|writer| tasks::claim(&world, writer, &world.place, &mut task));
    assert_eq!(task.status, TaskStatus::Active);
    assert_eq!(ready(&world), ["paint"]);
    world.write(|writer| tasks::unclaim(&world, writer, &mut task));
    assert_eq!(task.status, TaskStatus::New);
    assert_eq!(ready(&world), ["fire", "paint"]);
}

#[test]
fn children_move_with_their_parent() {
    let world = World::new();
    world.task("irrigation", &[]);
    world.task("pipes", &[]);
    change(&world, "pipes", under("irrigation")).unwrap();
    let stage = stages::New {
        name: "v0.1.0".into(),
        ..stages::New::default()
    };
    world.write(|writer| stages::add(writer, &world.place, stage));
    change(
        &world,
        "irrigation",
        Change {
            version: Some("v0.1.0".into()),
            ..Change::default()
        },
    )
    .unwrap();
    assert!(
        change(&world, "pipes", Change::default())
            .unwrap()
            .version
            .is_some()
    );
}
