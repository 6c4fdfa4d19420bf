//! When a prompt is answered unasked, and when it is not. The notes, the prompts and the labels are
//! model-written.

#![allow(
    clippy::unwrap_used,
    reason = "these helpers fail the test that calls them"
)]

use rigger_core::{Event, Project, Timestamp};
use rigger_store::search::Scope;
use rigger_store::{Error, Store, Writer};

/// Each line is a note, and after ` <= ` a prompt that names it in other forms of its words.
const NOTES: &str = include_str!("notes.txt");
const UNRELATED: &str = include_str!("unrelated.txt");

fn note(line: &str) -> &str {
    line.split(" <= ").next().unwrap()
}

/// Of the prompts for the first `size` notes, the part that finds its note. Then the part of the
/// unrelated ones that finds anything.
fn found_and_spoken(size: usize) -> (f64, f64) {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::open(dir.path(), Timestamp::default()).unwrap();
    let fill = |writer: &Writer| {
        let project = writer
            .add_project(Project {
                name: "shop".into(),
                ..Project::default()
            })?
            .id;
        for line in NOTES.lines().take(size) {
            writer.add(Event {
                project,
                body: note(line).into(),
                ..Event::default()
            })?;
        }
        Ok::<_, Error>(())
    };
    store.write(Timestamp::default(), fill).unwrap();
    let scope = Scope {
        limit: 3,
        ..Scope::default()
    };
    let told = |prompt: &str| {
        store
            .read(|reader| reader.clearly_about(prompt, &scope, None))
            .unwrap()
    };

    let pairs: Vec<_> = NOTES
        .lines()
        .take(size)
        .filter_map(|line| line.split_once(" <= "))
        .collect();
    let found = pairs
        .iter()
        .filter(|(note, prompt)| told(prompt).iter().any(|(it, _)| it.body == *note));
    let found = found.count();
    let spoken = UNRELATED
        .lines()
        .filter(|prompt| !told(prompt).is_empty())
        .count();
    let unrelated = UNRELATED.lines().count();
    println!(
        "{size} notes: found {found} of {}, spoke for {spoken} of {unrelated}",
        pairs.len()
    );
    (
        found as f64 / pairs.len() as f64,
        spoken as f64 / unrelated as f64,
    )
}

#[test]
fn named_notes_are_found_and_other_prompts_meet_silence() {
    let all = NOTES.lines().count();
    assert!(all >= 500);
    for size in [10, 100, all] {
        let (found, spoken) = found_and_spoken(size);
        assert!(
            found >= 0.7 && spoken <= 0.05,
            "{size} notes: found {found}, spoke for {spoken}"
        );
    }
}
