//! Erasing for good: an event with what quotes it, or one exact string.

mod copies;
mod remains;
mod run_files;

use rigger_core::erasure::{Erasure, Needle};
use rigger_core::text::{count, cut};
use rigger_core::{Document, Event, EventId, ProjectId, summary};
use rigger_domain::answers;
use rigger_store::{Holder, Reach, Reader};
use serde::Serialize;

use self::copies::Cleaner;
use crate::{Clock, Context, EventRef, Place, Report, Result, event, section, share};

pub use self::run_files::{JOURNAL, OUTPUT_LOG, lock_run_files};

/// Set while erased bytes may still lie in the record's free space.
const UNFINISHED: &str = "unfinished erasure";

/// What is to be erased.
#[derive(Debug, Clone)]
pub enum Target {
    Event(EventRef),
    Text(String),
}

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    project: String,
    /// Whether it was done, as opposed to listed.
    erased: bool,
    /// The event, then its earlier wordings.
    forgotten: Vec<EventId>,
    /// Each place that is changed.
    places: Vec<String>,
    /// The places that hold it and are not rigger's to change, or could not be changed.
    not_cleaned: Vec<String>,
    shared: bool,
    /// What it is, in words that give none of it away once it is erased.
    #[serde(skip)]
    what: String,
}

pub fn forget(cx: &Context, project: Option<&str>, target: Target, is_confirmed: bool) -> Result<Report<Forgotten>> {
    let mut outcome = Forgotten { erased: is_confirmed, what: "the string".to_owned(), ..Forgotten::default() };
    let (place, erasure) = match target {
        Target::Text(text) => (cx.place(project)?, Erasure::Text(Needle::new(&text)?)),
        Target::Event(id) => {
            let (place, event) = event::find(cx, project, &id)?;
            let wordings = cx.read(|reader| Ok(answers::wordings(reader, &event)?))?;
            outcome.forgotten = wordings.iter().map(|event| event.id).collect();
            outcome.what = describe(cx, &wordings, is_confirmed);
            (place, Erasure::Events(wordings.iter().map(|event| event.uid).collect()))
        }
    };
    outcome.project = place.name().to_owned();
    if is_confirmed {
        erase_and_share(cx, &place, &erasure, &mut outcome)?;
    } else {
        let reach = cx.read(|reader| Ok(reader.reach(place.id(), &erasure)?))?;
        let cleaner = Cleaner { cx, place: &place, erasure: &erasure, traces: &reach.traces };
        outcome.places = places(&cleaner, &reach, &cleaner.holding()?)?;
        outcome.not_cleaned = remains::named(&cleaner, &reach)?;
        cx.notice("nothing was changed: add `--yes` to erase it for good");
    }
    if let Some(address) = share::address(cx, &place)? {
        outcome.shared = true;
        outcome.places.push(format!("the history of {address}"));
    }
    let text = view(&outcome);
    Ok(Report::new(outcome, text).failing(!is_confirmed))
}

/// What the remote has is taken in first, since afterwards this machine no longer knows what to look for.
fn erase_and_share(cx: &Context, place: &Place, erasure: &Erasure, outcome: &mut Forgotten) -> Result<()> {
    finish(cx)?;
    let _turn = share::lock(cx, place)?;
    let received = share::receive(cx, place);
    // Announced first, so that no teammate gets a changed row without hearing why.
    if matches!(erasure, Erasure::Text(_)) {
        cx.write(|writer| Ok(writer.announce_erasure(place.id())?))?;
    }
    let erased = erase(cx, place, erasure);
    let sent = received.and_then(|()| if erased.is_ok() { share::receive_and_send(cx, place) } else { Ok(()) });
    if sent.is_err() || erased.is_err() {
        rigger_git::Mirror::clear(&share::cache_dir(cx, place));
    }
    let Erased { places, not_cleaned } = erased?;
    outcome.places = places;
    outcome.not_cleaned = not_cleaned;
    if let Err(error) = sent {
        outcome.not_cleaned.push(format!("the remote, until the next `rigger share` ({error})"));
    }
    Ok(())
}

fn describe(cx: &Context, wordings: &[Event], is_erased: bool) -> String {
    let Some((event, earlier)) = wordings.split_first() else { return String::new() };
    let mut what = format!("[{}]", event.id);
    if !earlier.is_empty() {
        what += &format!(" and {}", count(earlier.len(), "earlier wording"));
    }
    if !is_erased {
        let head = summary::head(&event.body);
        what += &format!(", the {} of {}, '{}'", event.label(), cx.day(event.at), cut(&head, 30));
    }
    what
}

fn view(outcome: &Forgotten) -> String {
    let Forgotten { what, erased, .. } = outcome;
    let mut lines = vec![match erased {
        true => format!("Erased {what}. If it held a secret, that must still be rotated."),
        false => format!("This would erase {what}."),
    }];
    if *erased && outcome.shared {
        lines.push("Each machine erases it at its next exchange. The host may keep unreachable objects.".to_owned());
        if outcome.forgotten.is_empty() {
            let advice = "The string is not sent, so a teammate who has it where you did not must run this too.";
            lines.push(advice.to_owned());
        }
    }
    section(&mut lines, if *erased { "Changed:" } else { "It would change:" }, outcome.places.clone());
    section(&mut lines, if *erased { "Not cleaned:" } else { "It would not clean:" }, outcome.not_cleaned.clone());
    lines.join("\n")
}

fn places(cleaner: &Cleaner, reach: &Reach, copies: &[copies::Copy]) -> Result<Vec<String>> {
    let mut places = cleaner
        .cx
        .read(|reader| reach.holders.iter().map(|holder| name(reader, holder)).collect::<Result<Vec<_>>>())?;
    places.extend(copies.iter().map(|copy| copy.path.display().to_string()));
    Ok(places.iter().map(|place| cleaner.without_the_string(place)).collect())
}

fn name(reader: &Reader, holder: &Holder) -> Result<String> {
    let document = |id| Ok::<_, crate::Error>(reader.get::<Document>(id)?.unwrap_or_default());
    Ok(match holder {
        Holder::Event(id) => format!("event {id}"),
        Holder::Task(id) => format!("task {id}"),
        Holder::Version(name) => format!("version {name}"),
        Holder::Document(id) => format!("document {}", document(*id)?.slug),
        Holder::DiaryEntry(id) => format!("the diary entry of {}", document(*id)?.day.unwrap_or_default()),
        Holder::Settings => "the project's settings".to_owned(),
        Holder::Local("hub_files") => "the record's copy of the hub".to_owned(),
        Holder::Local(table) => format!("the project's {table}"),
    })
}

/// Notes that the record must be compacted, in case this process is killed before it [finishes](finish).
pub(crate) fn begin(cx: &Context) -> Result<()> {
    cx.write(|writer| Ok(writer.set_setting(ProjectId(0), UNFINISHED, &true)?))
}

/// Compacts the record if an erasure has begun.
pub(crate) fn finish(cx: &Context) -> Result<()> {
    if cx.read(|reader| Ok(reader.setting(ProjectId(0), UNFINISHED)?))? {
        cx.store()?.compact(cx.now())?;
        cx.write(|writer| Ok(writer.set_setting(ProjectId(0), UNFINISHED, &false)?))?;
    }
    Ok(())
}

struct Erased {
    places: Vec<String>,
    not_cleaned: Vec<String>,
}

/// Erases everywhere on this machine. The record comes last, so that a run that is killed can be repeated.
fn erase(cx: &Context, place: &Place, erasure: &Erasure) -> Result<Erased> {
    let reach = cx.read(|reader| Ok(reader.reach(place.id(), erasure)?))?;
    let cleaner = Cleaner { cx, place, erasure, traces: &reach.traces };
    let copies = cleaner.holding()?;
    let places = places(&cleaner, &reach, &copies)?;
    let mut not_cleaned = remains::named(&cleaner, &reach)?;
    not_cleaned.extend(cleaner.clean_all(&copies));
    begin(cx)?;
    cleaner.clean_record(cx.store()?)?;
    // A sitting may have ended meanwhile, with a backup.
    let mut later = cleaner.holding()?;
    later.retain(|copy| !copies.contains(copy));
    not_cleaned.extend(cleaner.clean_all(&later));
    if let Err(error) = finish(cx) {
        not_cleaned.push(format!("the record's free space and log ({error}); `rigger doctor` finishes that"));
    }
    Ok(Erased { places, not_cleaned })
}

/// Erases what another machine has erased, and says whether anything here held it.
pub(crate) fn follow(cx: &Context, place: &Place, erasure: &Erasure) -> Result<bool> {
    if cx.read(|reader| Ok(reader.reach(place.id(), erasure)?))?.holders.is_empty() {
        return Ok(false);
    }
    for left in erase(cx, place, erasure)?.not_cleaned {
        cx.notice(format!("something was forgotten elsewhere, and is not cleaned from {left}"));
    }
    Ok(true)
}
