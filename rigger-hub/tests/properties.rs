//! Any text comes back as it was, and no row's text can pass for structure.
#![expect(clippy::unwrap_used, reason = "a helper of a test may panic too")]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rigger_core::{Language, Number, Uid};
use rigger_hub::*;

const LINES: &[&str] = &[
    "",
    "",
    "Prose.",
    "---",
    "```",
    "~~~",
    "<!--",
    "-->",
    "| a | b |",
    "# Title",
    "#### Deep",
    "> quoted",
    "    indented",
    "## Waiting for the owner",
    "1. Why?",
    "- (none)",
    "- plain",
    "## State",
    "## v0.1.0 · One",
    "### v0.2 — shipped 2026-01-02",
    "## v0.3.0",
    "- [ ] task",
    "  * [x] nested ",
    "+ [X] other",
    "- [ ]",
    "## 2026-03-04 · Entry",
    "# 05.03.2026",
    "текст",
    "=======",
];

fn text() -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(prop::sample::select(LINES), 0..24);
    (lines, prop::sample::select(&["\n", "\r\n"][..]))
        .prop_map(|(lines, end)| lines.iter().flat_map(|line| [*line, end]).collect())
}

fn written(part: Part, text: &str, record: &[Item], base: &[Known]) -> (String, Vec<Known>) {
    let mut sheets = [Sheet {
        part,
        text: text.to_owned(),
        is_writable: true,
    }];
    let base = write(
        &mut sheets,
        &Wanted {
            record,
            base: &base.iter().cloned().collect(),
            language: Language::English,
            today: rigger_core::Date::MIN,
            filter: &|_| (),
        },
    );
    (sheets[0].text.clone(), base)
}

fn items(part: Part, text: &str) -> Vec<Item> {
    read(
        &[Sheet {
            part,
            text: text.to_owned(),
            is_writable: false,
        }],
        &|_| (),
    )
}

fn row(sort: Sort, serial: u8, title: &str, body: &str) -> Item {
    let mut row = Item::new(sort, Part::Plan);
    row.uid = Some(Uid([serial; 16]));
    row.title = rigger_core::text::one_line(title);
    row.body = body.trim().to_owned();
    row.stage = matches!(sort, Sort::Stage | Sort::Task).then_some(Number([9, 0, 0, 0]));
    row.day = (sort == Sort::Entry).then(|| "2027-01-04".parse().unwrap());
    row
}

proptest! {
    #![proptest_config(Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_break_spaces_between_words_hide_nothing(
        text in text(),
        part in prop::sample::select(&Part::GENERATED[..]),
    ) {
        let paste = |line: &str| {
            let (indent, words) = line.split_at(line.len() - line.trim_start_matches(' ').len());
            indent.to_owned() + &words.replace(' ', "\u{a0}")
        };
        let found = |text: &str| -> Vec<_> {
            let seen = |it: Item| {
                (
                    it.sort,
                    it.stage,
                    it.day,
                    it.done,
                    it.title,
                    rigger_core::text::one_line(&it.body),
                )
            };
            items(part, text).into_iter().map(seen).collect()
        };
        // Where a fence or a comment ends depends on what CommonMark takes for a list.
        let text = ["```", "~~~", "<!--"]
            .iter()
            .fold(text, |text, mark| text.replace(mark, ""));
        prop_assert_eq!(
            found(&text.split_inclusive('\n').map(paste).collect::<String>()),
            found(&text)
        );
    }

    #[test]
    fn a_round_trip_is_exact(text in text(), part in prop::sample::select(&Part::GENERATED[..])) {
        let mut record = items(part, &text);
        for (serial, item) in (0..).zip(&mut record) {
            let serial = item
                .stage
                .filter(|_| item.sort == Sort::Stage)
                .map_or(serial, |stage| 200 + stage.0[1] as u8);
            item.uid = Some(Uid([serial; 16]));
        }
        let base: Vec<Known> = record.iter().filter_map(Known::of).collect();
        let (once, base) = written(part, &text, &record, &base);
        let mut bare = once.replacen(&format!("{BANNER}\r\n\r\n"), "", 1).replacen(
            &format!("{BANNER}\n\n"),
            "",
            1,
        );
        while let Some(at) = bare.find(" <!-- r:") {
            bare.replace_range(at..at + 20, "");
        }
        prop_assert_eq!(bare, text);
        prop_assert_eq!(written(part, &once, &record, &base).0, once);
    }

    #[test]
    fn a_state_comes_back_and_hides_nothing_that_is_typed_after_it(
        text in text(),
        more in text(),
    ) {
        let mut items = items(Part::Plan, &text);
        for (serial, item) in (0..).zip(&mut items) {
            item.uid = Some(Uid([serial; 16]));
        }
        let known: Vec<Known> = items.iter().filter_map(Known::of).collect();
        let text = format!("# Plan\n{text}");
        prop_assert_eq!(
            state::split(Part::Plan, &(state::join(&text, &known) + &more)),
            (text + &more, Some(known))
        );
    }

    #[test]
    fn no_text_makes_a_stage_a_task_or_an_entry(
        title in text(),
        body in text(),
        around in text(),
    ) {
        let title = format!("x {title}");
        let record = [
            row(Sort::Stage, 1, &title, &body),
            row(Sort::Task, 2, &title, ""),
            row(Sort::Question, 3, &title, &format!("{body} why?")),
            row(Sort::Entry, 4, "2027-01-04", &body),
        ];
        let (plan, _) = written(
            Part::Plan,
            &Part::Plan.blank("orchard", Language::English),
            &record,
            &[],
        );
        let found = items(Part::Plan, &plan);
        prop_assert_eq!(
            found.iter().map(|it| (it.sort, it.day)).collect::<Vec<_>>(),
            [
                (Sort::Stage, None),
                (Sort::Task, None),
                (Sort::Question, None)
            ],
            "{}",
            plan
        );

        // Whatever the diary holds, an open fence included, the entry is written once and can be
        // read again.
        let (diary, base) = written(Part::Diary, &around, &record, &[]);
        prop_assert_eq!(
            items(Part::Diary, &diary).len(),
            items(Part::Diary, &around).len() + 1,
            "{}",
            diary
        );
        prop_assert_eq!(written(Part::Diary, &diary, &record, &base).0, diary);
    }

    #[test]
    fn a_line_put_in_anywhere_moves_no_identity(place in 0..4usize) {
        let mut lines = vec!["- [ ] a", "- [x] b", "- [ ] a"];
        let mut old = items(Part::Plan, &format!("## v0.1.0\n{}", lines.join("\n")));
        for (serial, item) in (0..).zip(&mut old) {
            item.uid = Some(Uid([serial; 16]));
        }
        lines.insert(place, "- [ ] new");
        let mut new = items(Part::Plan, &format!("## v0.1.0\n{}", lines.join("\n")));
        bind(
            &mut new,
            &old.iter().filter_map(Known::of).collect::<Vec<_>>(),
        );
        prop_assert_eq!(new.remove(place + 1).uid, None);
        prop_assert!(new.iter().map(|it| it.uid).eq(old.iter().map(|it| it.uid)));
    }
}
