//! What a tool that is not rigger needs.

use rigger_packet::{Budget, Hints, Packet, Record};
use serde_json::json;

fn crowded() -> serde_json::Result<Record> {
    let event = |id: usize| {
        let kind = if id.is_multiple_of(3) {
            "pitfall"
        } else {
            "decision"
        };
        json!({
            "id": id,
            "kind": kind,
            "date": "2027-01-05",
            "body": format!("Row {id} is watered at dawn."),
        })
    };
    let task = |id: usize| json!({"id": id, "title": "Fit the pump ".repeat(30)});
    serde_json::from_value(json!({
        "project": "old orchard",
        "events": Vec::from_iter((1..=300).rev().map(event)),
        "questions": Vec::from_iter((301..400).map(event)),
        "wishes": Vec::from_iter((401..500).map(event)),
        "backlog": Vec::from_iter((1..50).map(task)),
        "documents": [{"slug": "vision", "title": "Vision", "updated_on": "2027-01-03"}],
    }))
}

#[test]
fn the_text_names_only_the_commands_that_it_is_given() {
    let record = crowded().unwrap();
    let hints = Hints {
        document: "notes read {project} {name}".into(),
        ..Hints::NONE
    };
    for tokens in [800, 3000, 30_000] {
        let packet = Packet::build(&record, &Budget::tokens(tokens).with_hints(&hints)).unwrap();
        let commands: Vec<&str> = packet.text().split('`').skip(1).step_by(2).collect();
        assert_eq!(commands, ["notes read 'old orchard' vision"]);
        assert!(packet.text().contains("Vision · 2027-01-03"));
    }
}

#[test]
fn what_an_allowance_spares_would_not_have_been_printed() {
    let mut whole = crowded().unwrap();
    whole.events.truncate(200);
    whole.events.retain(|event| event.id.0 % 3 != 0);
    let budget = Budget::tokens(900);
    let mut allowance = budget.event_allowance();
    let mut read = Record {
        events: Vec::new(),
        ..whole.clone()
    };
    for event in &whole.events {
        if allowance.is_spent() {
            read.unread.events_in_window += 1;
        } else {
            allowance.pay(&event.body);
            read.events.push(event.clone());
        }
    }
    assert!(read.unread.events_in_window > 50);
    let elsewhere = std::thread::spawn(move || Packet::build(&read, &budget));
    assert_eq!(
        elsewhere.join().unwrap(),
        Packet::build(&whole, &budget),
        "{budget:?}"
    );
}
