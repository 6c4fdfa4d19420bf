//! The rules of single sections, on records small enough to read.

use rigger_packet::*;

fn events(ids: std::ops::Range<i64>, kind: Kind, from_git: bool) -> impl Iterator<Item = Event> {
    let body = |id| format!("Entry {id} says something about the orchard and its water.");
    ids.rev().map(move |id| Event {
        id: EventId(id),
        kind,
        from_git,
        body: body(id),
        ..Event::default()
    })
}

fn packet(record: &Record, tokens: usize) -> Packet {
    Packet::build(record, &Budget::tokens(tokens)).expect("the budget is large enough")
}

fn stage(tasks: usize) -> Option<Stage> {
    let task = |at| Task {
        title: format!("prune the trees of row {at}"),
        ..Task::default()
    };
    Some(Stage {
        version: "v0.3.0".into(),
        tasks: (0..tasks).map(task).collect(),
        ..Stage::default()
    })
}

#[test]
fn written_events_take_the_window_first() {
    assert_eq!(window(1000, 1000), (150, 50));
    assert_eq!(window(1000, 10), (190, 10));
    assert_eq!(window(20, 1000), (20, 180));
}

#[test]
fn newer_commits_take_only_a_quarter() {
    let events = events(500..900, Kind::Change, true)
        .chain(events(0..300, Kind::Decision, false))
        .collect();
    let packet = packet(
        &Record {
            events,
            ..Record::new("orchard")
        },
        3000,
    );
    let commits = packet
        .events
        .iter()
        .filter(|line| line.kind == "change")
        .count();
    assert!(
        commits > 0 && commits <= packet.events.len() / 4 + 1,
        "{commits} of {}",
        packet.events.len()
    );
    assert_eq!(packet.events_beyond_window, 535);
}

#[test]
fn an_old_pitfall_stands_within_a_fifth() {
    let events = events(500..1500, Kind::Finding, false)
        .chain(events(0..300, Kind::Pitfall, false))
        .collect();
    let packet = packet(
        &Record {
            events,
            ..Record::new("orchard")
        },
        3000,
    );
    assert_eq!(packet.standing[0].id, EventId(299));
    assert_eq!(packet.standing.len() + packet.standing_omitted, 300);
    assert!(
        packet
            .costs
            .iter()
            .any(|cost| cost.section == "standing" && (500..=600).contains(&cost.tokens))
    );
}

#[test]
fn fixed_sections_print_whole_while_they_fit() {
    let packet = packet(
        &Record {
            current: stage(200),
            ..Record::new("orchard")
        },
        3000,
    );
    assert!(packet.tokens() > 1500);
    assert_eq!(packet.tasks_omitted, 0);
}

#[test]
fn fixed_sections_fold_into_half_and_pins_fold_last() {
    let mut record = Record {
        current: stage(2000),
        next_step: Some("word ".repeat(9000)),
        ..Record::new("orchard")
    };
    record.events = events(0..20, Kind::Decision, false)
        .map(|event| Event {
            pinned: true,
            ..event
        })
        .collect();
    let packet = packet(&record, 3000);
    assert!(
        (1300..=1500).contains(&packet.tokens()),
        "{}",
        packet.tokens()
    );
    assert_eq!(packet.standing.len(), 20);
    let footer = format!(
        "({} more tasks - `rigger version show orchard` lists them)",
        packet.tasks_omitted
    );
    assert!(packet.text().contains(&footer));
    assert!(
        packet
            .text()
            .ends_with("… (`rigger project show orchard` reads it whole)\n")
    );
}
