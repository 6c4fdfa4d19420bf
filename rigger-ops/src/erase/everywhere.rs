//! One erasure, in the record and in every copy on this machine.

use rigger_core::ProjectId;
use rigger_core::erasure::Erasure;
use rigger_store::Reach;

use super::cleaner::Cleaner;
use super::copies;
use super::remains::{self, name};
use crate::{Clock, Context, Place, Result};

/// Set while erased bytes may still lie in the record's free space.
const UNFINISHED: &str = "unfinished erasure";

fn places(cleaner: &Cleaner, reach: &Reach, copies: &[copies::Copy]) -> Result<Vec<String>> {
    let mut places = cleaner.cx.read(|reader| {
        reach
            .holders
            .iter()
            .map(|holder| name(reader, holder))
            .collect::<Result<Vec<_>>>()
    })?;
    places.extend(copies.iter().map(|copy| copy.path.display().to_string()));
    Ok(places
        .iter()
        .map(|place| cleaner.without_the_string(place))
        .collect())
}

/// Notes that the record must be compacted, in case this process is killed before it
/// [finishes](finish).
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

pub(crate) struct Erased {
    pub places: Vec<String>,
    pub not_cleaned: Vec<String>,
}

/// Erases everywhere on this machine. The record comes last, so that a run that is killed can be
/// repeated.
pub(crate) fn erase(cx: &Context, place: &Place, erasure: &Erasure) -> Result<Erased> {
    let reach = cx.read(|reader| Ok(reader.reach(place.id(), erasure)?))?;
    let cleaner = Cleaner {
        cx,
        place,
        erasure,
        traces: &reach.traces,
    };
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
pub(crate) fn follow(cx: &Context, place: &Place, erasure: &Erasure) -> Result<bool> {
    if cx
        .read(|reader| Ok(reader.reach(place.id(), erasure)?))?
        .holders
        .is_empty()
    {
        return Ok(false);
    }
    for left in erase(cx, place, erasure)?.not_cleaned {
        cx.notice(format!(
            "something was forgotten elsewhere, and is not cleaned from {left}"
        ));
    }
    Ok(true)
}

/// What [`erase`] would come to.
pub(crate) fn rehearse(cx: &Context, place: &Place, erasure: &Erasure) -> Result<Erased> {
    let reach = cx.read(|reader| Ok(reader.reach(place.id(), erasure)?))?;
    let cleaner = Cleaner {
        cx,
        place,
        erasure,
        traces: &reach.traces,
    };
    Ok(Erased {
        places: places(&cleaner, &reach, &cleaner.holding()?)?,
        not_cleaned: remains::named(&cleaner, &reach)?,
    })
}
