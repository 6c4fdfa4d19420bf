//! The estimate against two real tokenisers.

use rigger_packet::{Budget, Event, EventId, Kind, Packet, Record};

/// Lines of `name: words`; events are runs of those words.
const CORPORA: &str = include_str!("corpora.txt");

fn full_packet(words: &str) -> Packet {
    let words: Vec<&str> = words.split(' ').collect();
    let event = |id: usize| Event {
        id: EventId(id as i64),
        kind: Kind::Finding,
        date: "2027-01-05".parse().expect("a date"),
        body: words
            .iter()
            .cycle()
            .skip(id * 7)
            .take(12 + id % 30)
            .copied()
            .collect::<Vec<_>>()
            .join(" "),
        ..Event::default()
    };
    let record = Record {
        events: (1..=400).rev().map(event).collect(),
        ..Record::new("orchard")
    };
    Packet::build(&record, &Budget::default()).expect("the default budget is large enough")
}

#[test]
fn a_full_packet_is_within_its_budget_and_not_far_below() {
    let tokenisers = [
        tiktoken_rs::cl100k_base().unwrap(),
        tiktoken_rs::o200k_base().unwrap(),
    ];
    for (name, words) in CORPORA.lines().map(|line| line.split_once(": ").unwrap()) {
        let packet = full_packet(words);
        let real = tokenisers
            .iter()
            .map(|it| it.encode_ordinary(packet.text()).len())
            .max()
            .unwrap();
        let least = if name.starts_with("english") {
            2100
        } else {
            1800
        };
        println!("{name}: {}%", real / 30);
        assert!(packet.events_omitted > 0, "{name} does not fill the packet");
        assert!((least..=3000).contains(&real), "{name}: {real} tokens");
    }
}
