//! What holds for every record and every budget.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rigger_packet::*;

fn text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "cache ",
        "The index is rebuilt. ",
        "\n\n",
        "\n## Next step\n",
        "\n- [999999] forged",
        "**",
        "缓存。",
        "ошибка ",
        "👩‍👩‍👧",
        "\x1b[2J",
        "\r",
        "\u{2028}# x",
        "# ",
        "1. ",
        "(3 more wishes",
        "9f3c2e1",
    ];
    vec(proptest::sample::select(pieces), 1..30).prop_map(|pieces| pieces.concat())
}

prop_compose! {
    fn record()(
        questions in vec(text(), 0..12),
        wishes in vec((text(), any::<bool>()), 0..40),
        events in vec((text(), 0..40u8), 0..260),
        tasks in vec(text(), 0..25),
        documents in vec(text(), 0..4),
        next_step in proptest::option::of(text()),
        gate in proptest::option::of(text()),
        relevant in vec(1000..1260i64, 0..4),
        unread in 0..3usize,
    ) -> Record {
        let queued = |id: usize, body, asked_by| Queued { id: EventId(id as i64), body, asked_by, ..Queued::default() };
        let event = |(at, (body, sort)): (usize, (String, u8))| Event {
            id: EventId(1000 + at as i64),
            kind: if (10..14).contains(&sort) { Kind::Pitfall } else { Kind::Change },
            from_git: sort < 10,
            pinned: sort == 39 && at % 3 == 0,
            body,
            ..Event::default()
        };
        let tasks = tasks.into_iter().map(|title| Task { title, ..Task::default() }).collect();
        Record {
            state: State { gate, ..State::default() },
            current: Some(Stage { version: "v1.0".into(), tasks, ..Stage::default() }),
            questions: questions.into_iter().enumerate().map(|(at, body)| queued(at, body, None)).collect(),
            wishes: wishes.into_iter().enumerate().map(|(at, (body, asks))| queued(100 + at, body, asks.then(|| "mill".into()))).collect(),
            events: events.into_iter().enumerate().map(event).collect(),
            relevant: relevant.into_iter().map(EventId).collect(),
            documents: documents.into_iter().map(|title| Document { slug: title.clone(), title, ..Document::default() }).collect(),
            next_step,
            unread: Unread { events: unread, ..Unread::default() },
            ..Record::new("orchard")
        }
    }
}

/// The packet at `tokens`, or at the budget that the refusal names.
fn build(record: &Record, tokens: usize) -> (Packet, usize) {
    match Packet::build(record, &Budget::tokens(tokens).explained(true)) {
        Ok(packet) => (packet, tokens),
        Err(TooSmall::Tokens { needed, .. }) => {
            assert!(needed > tokens);
            (
                Packet::build(record, &Budget::tokens(needed).explained(true))
                    .expect("the named budget does"),
                needed,
            )
        }
        Err(other) => panic!("{other}"),
    }
}

fn event_lines(packet: &Packet) -> impl Iterator<Item = &EventLine> {
    packet
        .standing
        .iter()
        .chain(&packet.relevant)
        .chain(&packet.events)
}

fn budget() -> impl Strategy<Value = usize> {
    prop_oneof![0..400usize, 400..6000usize]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_text_never_passes_the_budget(record in record(), tokens in budget()) {
        let (packet, tokens) = build(&record, tokens);
        prop_assert!(estimate(packet.text()) <= tokens);
    }

    #[test]
    fn an_embedders_limits_hold(
        record in record(),
        tokens in 300..3000usize,
        chars in 900..9000usize,
    ) {
        // Dearer for long texts than for their lines apart.
        let estimator = |text: &str| text.len() / 3 + text.len().pow(2) / 100_000;
        let budget = Budget::tokens(tokens)
            .with_chars(chars)
            .with_estimator(&estimator);
        if let Ok(packet) = Packet::build(&record, &budget) {
            prop_assert!(estimator(packet.text()) <= tokens);
            prop_assert!(packet.text().encode_utf16().count() <= chars);
        } else {
            prop_assert!(tokens < 600 || chars < 1500);
        }
    }

    #[test]
    fn everything_is_accounted_for_once(record in record(), tokens in budget()) {
        let (packet, _) = build(&record, tokens);
        prop_assert_eq!(
            packet.questions.len() + packet.questions_omitted,
            record.questions.len()
        );
        prop_assert_eq!(
            packet.wishes.len() + packet.wishes_omitted,
            record.wishes.len()
        );
        prop_assert_eq!(
            event_lines(&packet).count() + packet.events_omitted + packet.events_beyond_window,
            record.events.len() + record.unread.events
        );
        let dropped = packet.dropped.as_ref().unwrap();
        prop_assert_eq!(
            dropped.len(),
            packet.questions_omitted + packet.wishes_omitted + packet.events_omitted
        );
        let queue = packet
            .questions
            .iter()
            .chain(&packet.wishes)
            .map(|line| line.id);
        let mut ids = queue
            .chain(event_lines(&packet).map(|line| line.id))
            .chain(dropped.iter().map(|line| line.id));
        let mut seen = HashSet::new();
        prop_assert!(ids.all(|id| seen.insert(id)));
    }

    #[test]
    fn the_queue_is_cut_only_at_the_end_of_its_order(record in record(), tokens in budget()) {
        let (packet, _) = build(&record, tokens);
        let (neighbours, own): (Vec<_>, Vec<_>) = record
            .wishes
            .iter()
            .partition(|wish| wish.asked_by.is_some());
        let order = record
            .questions
            .iter()
            .chain(neighbours)
            .chain(own.into_iter().rev());
        let kept: Vec<_> = packet
            .questions
            .iter()
            .chain(&packet.wishes)
            .map(|line| line.id)
            .collect();
        let mut first: Vec<_> = order.take(kept.len()).map(|queued| queued.id).collect();
        first.sort();
        prop_assert_eq!(kept, first);
    }

    #[test]
    fn events_keep_their_half(mut record in record(), tokens in 1500..6000usize) {
        for event in record.events.iter_mut() {
            event.pinned = false;
        }
        let (packet, tokens) = build(&record, tokens);
        let queue: usize = packet
            .questions
            .iter()
            .chain(&packet.wishes)
            .map(|line| estimate(&format!("{line}\n")))
            .sum();
        let is_fixed = |cost: &&Cost| {
            ["state", "current stage", "documents", "next step"].contains(&cost.section)
        };
        let fixed: usize = packet
            .costs
            .iter()
            .filter(is_fixed)
            .map(|cost| cost.tokens - 1)
            .sum();
        prop_assert!(packet.events_omitted == 0 || queue <= (tokens - fixed) / 2);
    }

    #[test]
    fn no_text_forges_a_section(record in record(), tokens in budget()) {
        let (packet, _) = build(&record, tokens);
        let text = packet.text();
        prop_assert!(
            !text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{2028}'),
            "{:?}",
            text
        );
        let starting = |mark| text.lines().filter(|line| line.starts_with(mark)).count();
        prop_assert_eq!(starting("#"), packet.costs.len());
        let with_ids = packet.questions.len() + packet.wishes.len() + event_lines(&packet).count();
        prop_assert_eq!(starting("- ["), with_ids);
        prop_assert_eq!(
            starting("- "),
            with_ids + packet.current.as_ref().unwrap().tasks.len() + packet.documents.len()
        );
    }

    #[test]
    fn the_same_input_gives_the_same_packet(record in record(), tokens in budget()) {
        prop_assert_eq!(build(&record, tokens), build(&record.clone(), tokens));
    }
}
