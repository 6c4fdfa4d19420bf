//! Notes and tasks that say what another says already.

use rigger_core::{Event, Kind, Task};
use rigger_store::search::{Class, Found, NEARLY_THE_SAME, Scope};
use rigger_store::vectors::{Meaning, Vectors};
use rigger_store::{Lane, Order, Reader};

use crate::{Caller, Place, Result, ties};

/// The closeness of two statements on one subject, which may well contradict each other.
const SAME_SUBJECT: f64 = 0.55;
const SAME_TASK: f64 = 0.72;
const MOST_NAMED: usize = 3;
/// Each pair of these is compared, so only the newest are.
pub const MOST_COMPARED: usize = 10_000;
const KNOWLEDGE: [Kind; 3] = [Kind::Decision, Kind::Pitfall, Kind::Finding];

fn scope(place: &Place, classes: Vec<Class>) -> Scope {
    Scope {
        project: Some(place.id()),
        classes,
        only_live: true,
        limit: 20,
        ..Scope::default()
    }
}

/// The live decisions and pitfalls on the subject of `new`, each with whether it says nearly the same.
pub fn notes(
    reader: &Reader,
    place: &Place,
    new: &Event,
    meaning: &Meaning,
) -> Result<Vec<(Event, bool)>> {
    let scope = scope(
        place,
        vec![Class::Event(Kind::Decision), Class::Event(Kind::Pitfall)],
    );
    let other = |(found, closeness)| match found {
        Found::Event(event) if event.id != new.id && Some(event.id) != new.target => {
            Some((event, closeness >= NEARLY_THE_SAME))
        }
        _ => None,
    };
    Ok(reader
        .alike(meaning, &scope, SAME_SUBJECT)?
        .into_iter()
        .filter_map(other)
        .take(MOST_NAMED)
        .collect())
}

/// The open tasks that ask for nearly the same as `new`.
pub fn tasks(reader: &Reader, place: &Place, new: &Task, meaning: &Meaning) -> Result<Vec<Task>> {
    let other = |(found, _)| match found {
        Found::Task(task) if task.id != new.id && task.status.is_open() => Some(task),
        _ => None,
    };
    let alike = reader.alike(meaning, &scope(place, vec![Class::Task]), SAME_TASK)?;
    Ok(alike
        .into_iter()
        .filter_map(other)
        .take(MOST_NAMED)
        .collect())
}

#[derive(Debug, Default)]
pub struct Untidy {
    /// The earlier one first.
    pub repeats: Vec<[Found; 2]>,
    pub of_missing_files: Vec<Event>,
    /// The older notes, which were not compared.
    pub not_compared: usize,
}

/// `vectors` come with their model's noise.
pub fn untidy(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    vectors: Option<(&Vectors, f32)>,
) -> Result<Untidy> {
    let mut notes = reader.lane(place.id(), Lane::Written, Order::Newest, MOST_COMPARED)?;
    let not_compared = reader
        .totals(place.id())?
        .lane(Lane::Written)
        .saturating_sub(notes.len());
    notes.retain(|note| KNOWLEDGE.contains(&note.kind));
    let notes: Vec<Found> = notes.into_iter().rev().map(Found::Event).collect();
    let tasks: Vec<Found> = reader
        .open_tasks(place.id())?
        .into_iter()
        .take(MOST_COMPARED)
        .map(Found::Task)
        .collect();
    let mut repeats = Vec::new();
    for all in [notes, tasks] {
        repeats.extend(
            reader
                .repeats(&all, vectors)?
                .into_iter()
                .map(|(earlier, later)| [all[earlier].clone(), all[later].clone()]),
        );
    }
    let mut of_missing_files = Vec::new();
    for id in reader.all_tied(place.id())? {
        // Another branch's file is not expected here.
        let is_untidy =
            |event: &Event| event.side.is_none() && ties::any_gone(caller, place, event);
        of_missing_files.extend(reader.get::<Event>(id)?.filter(is_untidy));
    }
    Ok(Untidy {
        repeats,
        of_missing_files,
        not_compared,
    })
}
