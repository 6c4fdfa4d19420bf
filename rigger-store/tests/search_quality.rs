//! Recall on a small set of notes and questions. The notes, the questions and the labels are
//! model-written.

use rigger_core::{Event, Project, Timestamp};
use rigger_store::search::{Found, Query, Scope};
use rigger_store::{Error, Store};

#[test]
fn questions_find_the_notes_that_answer_them() {
    // Each line is a note, and after ` <= ` a question that it answers.
    let set: Vec<Vec<&str>> = include_str!("search_quality.txt")
        .lines()
        .map(|line| line.split(" <= ").collect())
        .collect();
    let dir = tempfile::tempdir().unwrap();
    let store = Store::open(dir.path(), Timestamp::default()).unwrap();
    let fill = |writer: &rigger_store::Writer| {
        let project = writer
            .add_project(Project {
                name: "shop".into(),
                ..Project::default()
            })?
            .id;
        set.iter().try_for_each(|line| {
            writer
                .add(Event {
                    project,
                    body: line[0].into(),
                    ..Event::default()
                })
                .map(drop)
        })
    };
    store.write::<_, Error>(Timestamp::default(), fill).unwrap();
    let rank = |line: &Vec<&str>| {
        let hits = store
            .read(|reader| {
                reader.search(
                    &Query::parse(line[1]),
                    &Scope {
                        limit: 3,
                        ..Scope::default()
                    },
                )
            })
            .unwrap();
        hits.iter()
            .position(|hit| matches!(&hit.found, Found::Event(event) if event.body == line[0]))
    };
    let ranks: Vec<Option<usize>> = set.iter().filter(|line| line.len() > 1).map(rank).collect();
    let first = ranks.iter().filter(|rank| **rank == Some(0)).count();
    let found = ranks.iter().flatten().count();
    assert!(
        ranks.len() == 24 && first >= 19 && found >= 21,
        "{first} first and {found} in the top three of {}",
        ranks.len()
    );
}
