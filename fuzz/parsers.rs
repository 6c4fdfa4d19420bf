//! Every parser that rigger has of its own. The first byte of the input picks one, and none may
//! panic.
#![no_main]

use std::cell::RefCell;

use rigger_core::{
    Date, Language, Number, Project, ProjectId, ReleaseTag, Timestamp, Uid, Week, day,
};
use rigger_hub::{Item, Known, Part, Sheet, Wanted};
use rigger_store::exchange::Line;
use rigger_store::search::{Query, Scope};
use rigger_store::{Error, Store};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

type Record = (Store, ProjectId, tempfile::TempDir);

fn new_record() -> Record {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::open(dir.path(), NOW).unwrap();
    let project = store.write(NOW, |writer| {
        writer.add_project(Project {
            name: "p".into(),
            ..Project::default()
        })
    });
    (store, project.unwrap().id, dir)
}

/// The record starts afresh now and then, or each search would be slower than the last.
fn with_record(text: &str, parse: fn(&Store, ProjectId, &str)) {
    thread_local!(static RECORD: RefCell<Record> = new_record().into());
    RECORD.with_borrow_mut(|record| {
        if record.0.read(|reader| reader.newest_event()).unwrap().0 >= 20 {
            *record = new_record();
        }
        parse(&record.0, record.1, text);
    });
}

/// Reads the first half as a hub's files, and writes into them the items of the second half.
fn hub(text: &str) {
    let (files, rows) = text.split_once('\u{1}').unwrap_or((text, text));
    let sheets = |text: &str| {
        Part::ALL
            .iter()
            .map(|&part| Sheet {
                part,
                text: text.into(),
                is_writable: Part::GENERATED.contains(&part),
            })
            .collect::<Vec<_>>()
    };
    let numbered = |text| -> Vec<Item> {
        let mut items = rigger_hub::read(&sheets(text), &|_| ());
        for (serial, item) in (1..).zip(&mut items) {
            item.uid = Some(Uid::default().with_serial(serial));
        }
        items
    };
    let base: rigger_hub::Base = numbered(files).iter().filter_map(Known::of).collect();
    rigger_hub::write(
        &mut sheets(files),
        &Wanted {
            record: &numbered(rows),
            base: &base,
            language: Language::English,
            today: Date::MAX,
            filter: &|_| (),
        },
    );
    let _ = (
        rigger_hub::state::split(Part::Plan, text),
        rigger_hub::with_both_sides(Part::Plan, text),
    );
    let _ = (rigger_hub::preamble(text), rigger_hub::title(text));
}

fn words(text: &str) {
    let _ = (
        day::parse(text, Date::MAX, day::Reach::Ahead),
        day::parse(text, Date::MIN, day::Reach::Back),
        day::first_in(text),
    );
    let _ = (
        text.parse::<Week>().map(|week| week.plus(1).to_string()),
        text.parse::<Number>(),
        ReleaseTag::select(text.split(' '), None, "orchard"),
    );
    let _ = (
        rigger_packet::estimate(text),
        rigger_packet::head(text),
        rigger_packet::summary(text),
        rigger_store::secrets::redacted(text),
    );
}

fn query(store: &Store, project: ProjectId, text: &str) {
    let (query, body) = text.split_once('\n').unwrap_or((text, text));
    let event = rigger_core::Event {
        project,
        body: format!("x {body}"),
        ..Default::default()
    };
    store.write(NOW, |writer| writer.add(event)).unwrap();
    store
        .read(|reader| {
            reader.search(
                &Query::parse(query),
                &Scope {
                    limit: 3,
                    ..Scope::default()
                },
            )
        })
        .unwrap();
}

fn shared(store: &Store, project: ProjectId, text: &str) {
    let merged = store.rehearse::<_, Error>(NOW, |writer| {
        let lines = text
            .lines()
            .filter_map(|line| serde_json::from_str::<Line>(line).ok());
        lines
            .filter(|line| writer.check_line(line).is_ok())
            .try_for_each(|line| writer.merge_line(project, &line, "me", true).map(drop))
    });
    merged.expect("a line that passed its check merges");
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((parser, Ok(text))) = input
        .split_first()
        .map(|(parser, rest)| (parser, std::str::from_utf8(rest)))
    else {
        return;
    };
    match parser % 8 {
        0 => hub(text),
        1 => drop(rigger_formats::changelog::read(text)),
        6 => repository_texts(text),
        2 => drop(rigger_formats::adr::read("0001-x.md", text)),
        3 => words(text),
        4 => with_record(text, query),
        5 => drop(rigger_run::journal::fold(
            rigger_core::RunId(1),
            &rigger_run::journal::parse(text.as_bytes()),
            false,
        )),
        _ => with_record(text, shared),
    }
});

fn repository_texts(text: &str) {
    let _ = rigger_formats::sections::read("a.md", text);
    let _ = rigger_formats::introduction::readme(text);
    let _ = rigger_formats::changelog::unreleased(text);
    let _ = rigger_core::message::reason(text);
    let _ = rigger_core::message::reverted(text);
    let _ = rigger_core::subject::is_routine(text);
}
