//! One erasure, in the record and in every copy on this machine.

use rigger_core::ProjectId;
use rigger_core::erasure::Erasure;
use rigger_store::Reach;
use rigger_workspace::{Clock, Context, Place, Result, history, meaning, sync};

use super::cleaner::Cleaner;
use super::copies;
use super::history::InHistory;
use super::remains::{self, name};

/// Set while erased bytes may still lie in the record's free space.
const UNFINISHED: &str = "unfinished erasure";

/// The places that the erasure changes, and those that it leaves.
fn account(
    cleaner: &Cleaner,
    reach: &Reach,
    copies: &[copies::Copy],
    in_history: &InHistory,
) -> Result<Erased> {
    let mut places = cleaner.cx.read(|reader| {
        reach
            .holders
            .iter()
            .map(|holder| name(reader, holder))
            .collect::<Result<Vec<_>>>()
    })?;
    if in_history.is_there() {
        places.push("the index of git's history".to_owned());
    }
    places.extend(copies.iter().map(|copy| copy.path.display().to_string()));
    let mut not_cleaned = remains::named(cleaner, reach)?;
    for place in in_history
        .in_git()
        .iter()
        .map(|place| cleaner.without_the_string(place))
    {
        if !not_cleaned.contains(&place) {
            not_cleaned.push(place);
        }
    }
    let places = places
        .iter()
        .map(|place| cleaner.without_the_string(place))
        .collect();
    Ok(Erased {
        places,
        not_cleaned,
    })
}

/// Notes that the record must be compacted, in case this process is killed before it
/// [finishes](finish).
pub(crate) fn begin(cx: &Context) -> Result<()> {
    cx.write(|writer| Ok(writer.set_setting(ProjectId(0), UNFINISHED, &true)?))
}

/// Compacts the record if an erasure has begun.
pub fn finish(cx: &Context) -> Result<()> {
    if cx.read(|reader| Ok(reader.setting(ProjectId(0), UNFINISHED)?))? {
        meaning::prune(cx)?;
        cx.store()?.compact(cx.now())?;
        cx.write(|writer| Ok(writer.set_setting(ProjectId(0), UNFINISHED, &false)?))?;
    }
    Ok(())
}

pub struct Erased {
    pub places: Vec<String>,
    pub not_cleaned: Vec<String>,
}

/// Erases everywhere on this machine. The record comes last, so that a run that is killed can be
/// repeated.
pub fn erase(cx: &Context, place: &Place, erasure: &Erasure) -> Result<Erased> {
    let (reach, in_history) = look(cx, place, erasure)?;
    let cleaner = Cleaner {
        cx,
        place,
        erasure,
        traces: &reach.traces,
    };
    let copies = cleaner.holding()?;
    let Erased {
        places,
        mut not_cleaned,
    } = account(&cleaner, &reach, &copies, &in_history)?;
    not_cleaned.extend(cleaner.clean_all(&copies));
    if let Err(error) = in_history.erase(&cleaner) {
        not_cleaned.push(format!(
            "the index of git's history ({error}); delete `history.db` beside the record"
        ));
    }
    begin(cx)?;
    cleaner.clean_record(cx.store()?)?;
    drop(in_history);
    // A sitting may have ended meanwhile, with a backup.
    let mut later = cleaner.holding()?;
    later.retain(|copy| !copies.contains(copy));
    not_cleaned.extend(cleaner.clean_all(&later));
    if let Err(error) = finish(cx) {
        not_cleaned.push(format!(
            "the record's free space and log ({error}); `rigger doctor` finishes that"
        ));
    }
    Ok(Erased {
        places,
        not_cleaned,
    })
}

/// Erases what another machine has erased, and says whether anything here held it.
pub fn follow(cx: &Context, place: &Place, erasure: &Erasure) -> Result<bool> {
    let (reach, in_history) = look(cx, place, erasure)?;
    if reach.holders.is_empty() && !in_history.is_there() {
        return Ok(false);
    }
    drop(in_history);
    for left in erase(cx, place, erasure)?.not_cleaned {
        cx.notice(format!(
            "something was forgotten elsewhere, and is not cleaned from {left}"
        ));
    }
    Ok(true)
}

/// What [`erase`] would come to.
pub fn rehearse(cx: &Context, place: &Place, erasure: &Erasure) -> Result<Erased> {
    let (reach, in_history) = look(cx, place, erasure)?;
    let cleaner = Cleaner {
        cx,
        place,
        erasure,
        traces: &reach.traces,
    };
    account(&cleaner, &reach, &cleaner.holding()?, &in_history)
}

fn look(cx: &Context, place: &Place, erasure: &Erasure) -> Result<(Reach, InHistory)> {
    if let Erasure::Text(_) = erasure {
        // A commit that is read later would bring the string back.
        let mut current = place.clone();
        sync::catch_up(cx, &mut current);
        history::or_without(cx, || history::finish(cx, &current));
    } else {
        history::or_without(cx, || history::shelve(cx, place, history::Haste::None));
    }
    let reach = cx.read(|reader| Ok(reader.reach(place.id(), erasure)?))?;
    let in_history = InHistory::look(&Cleaner {
        cx,
        place,
        erasure,
        traces: &reach.traces,
    })?;
    Ok((reach, in_history))
}
