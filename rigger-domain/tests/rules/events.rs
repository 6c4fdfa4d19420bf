//! Notes, corrections and answers.

use rigger_core::{Author, Event, Fate, Kind};
use rigger_domain::questions::{self, Resolution};
use rigger_domain::{answers, events, notes};

use crate::world::World;

fn answer(text: &str) -> Resolution<'_> {
    Resolution::Accept {
        answer: Some(text),
        stage: None,
    }
}

#[test]
fn a_correction_keeps_all_that_it_does_not_state() {
    let world = World::new();
    let old = world.record(Event {
        kind: Kind::Decision,
        body: "Water at dawn.".into(),
        pinned: true,
        principle: Some("thrift".into()),
        files: vec!["src/pump.rs".into()],
        task: Some(world.task("fit pump", &[]).id),
        ..Event::default()
    });
    let new = world.write(|writer| {
        events::amend(
            &world,
            writer,
            &world.place,
            old.clone(),
            Some("Water at dusk."),
            Vec::new(),
        )
    });
    let expected = Event {
        id: new.id,
        uid: new.uid,
        at: new.at,
        target: Some(old.id),
        body: "Water at dusk.".into(),
        ..old.clone()
    };
    assert_eq!(new, expected);
    assert_eq!(
        world.event(old.id),
        Event {
            fate: Some(Fate::Amended),
            pinned: false,
            ..old.clone()
        }
    );
    assert_eq!(
        world.refusal(|writer| events::retract(&world, writer, &world.place, old, "No.")),
        "[1] is already amended"
    );
}

#[test]
fn a_retraction_takes_neither_pin_nor_files() {
    let world = World::new();
    let old = world.record(Event {
        body: "It leaks.".into(),
        pinned: true,
        files: vec!["src".into()],
        ..Event::default()
    });
    let retraction =
        world.write(|writer| events::retract(&world, writer, &world.place, old, "Mended."));
    assert!(!retraction.pinned && retraction.files.is_empty());
}

#[test]
fn an_open_question_is_asked_once_unless_it_adds_something() {
    let world = World::new();
    let first = world.note(Kind::Question, "Litres?");
    assert_eq!(world.note(Kind::Question, "Litres?").id, first.id);
    let with_a_day = Event {
        kind: Kind::Question,
        body: "Litres?".into(),
        due: "2027-02-01".parse().ok(),
        ..Event::default()
    };
    assert_ne!(world.record(with_a_day).id, first.id);
}

#[test]
fn options_belong_to_their_kinds() {
    let due_finding = Event {
        due: "2027-02-01".parse().ok(),
        ..Event::default()
    };
    assert_eq!(
        notes::check(&due_finding).unwrap_err().to_string(),
        "a due day belongs to a question"
    );
    assert!(
        notes::check(&Event {
            kind: Kind::Gate,
            ..Event::default()
        })
        .is_err()
    );
    assert!(
        notes::check(&Event {
            kind: Kind::Next,
            pinned: true,
            ..Event::default()
        })
        .is_err()
    );
}

#[test]
fn an_answer_follows_its_question_through_corrections() {
    let world = World::new();
    let question = world.note(Kind::Question, "Litres?");
    let resolved = world.write(|writer| {
        questions::resolve(
            &world,
            writer,
            &world.place,
            question.clone(),
            answer("Yes."),
        )
    });
    let reworded = world.write(|writer| {
        events::amend(
            &world,
            writer,
            &world.place,
            question,
            Some("In litres?"),
            Vec::new(),
        )
    });
    assert_eq!(reworded.fate, Some(Fate::Answered));
    assert_eq!(
        world.write(|writer| answers::answers_to(writer, &reworded)),
        Vec::from_iter(resolved.answer.clone())
    );

    let again = world.refusal(|writer| {
        questions::resolve(
            &world,
            writer,
            &world.place,
            reworded.clone(),
            answer("No."),
        )
    });
    assert!(again.contains("already answered"), "{again}");
    let reopened = world.write(|writer| {
        questions::resolve(&world, writer, &world.place, reworded, Resolution::Reopen)
    });
    assert_eq!(
        reopened.retracted,
        Vec::from_iter(resolved.answer.map(|answer| answer.id))
    );
}

#[test]
fn an_assistants_answer_is_relayed() {
    let mut world = World::new();
    let question = world.note(Kind::Question, "Litres?");
    world.author = Author::Assistant;
    let resolved = world
        .write(|writer| questions::resolve(&world, writer, &world.place, question, answer("Yes.")));
    let marks = world
        .write(|writer| events::marks(&world, writer, &world.place, &resolved.answer.unwrap()));
    assert_eq!(marks, ["relayed"]);
}

#[test]
fn a_short_number_is_never_the_start_of_a_uid() {
    let world = World::new();
    let uid = "12345678000000000000000000000001".parse().unwrap();
    let event = world.record(Event {
        uid,
        body: "Found.".into(),
        ..Event::default()
    });
    let find = |name: &str| {
        world
            .attempt(|writer| events::find(writer, None, &name.into()))
            .ok()
    };
    assert_eq!(find("1234"), None);
    assert_eq!(find("12345678"), Some(event.clone()));
    assert_eq!(find("[1]"), Some(event));
}
