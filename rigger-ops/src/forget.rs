//! Erasing for good: an event with what quotes it, or one exact string.

use rigger_core::erasure::{Erasure, Needle};
use rigger_core::text::{count, cut};
use rigger_core::{Event, EventId, summary};
use rigger_domain::answers;
use rigger_workspace::sharing;
use schemars::JsonSchema;
use serde::Serialize;

use crate::erase::{self, Erased, erase, finish};
use crate::{Clock, Context, EventRef, Mode, Place, Result, event, share};

/// What is to be erased.
#[derive(Debug, Clone)]
pub enum Target {
    Event(EventRef),
    Text(String),
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Forgotten {
    pub project: String,
    /// Whether it was done, as opposed to listed.
    pub erased: bool,
    /// The event, then its earlier wordings.
    pub forgotten: Vec<EventId>,
    /// Each place that is changed.
    pub places: Vec<String>,
    /// The places that hold it and are not rigger's to change, or could not be changed.
    pub not_cleaned: Vec<String>,
    pub shared: bool,
    /// What it is, in words that give none of it away once it is erased.
    #[serde(skip)]
    pub what: String,
}

pub fn forget(
    cx: &Context,
    project: Option<&str>,
    target: Target,
    mode: Mode,
) -> Result<Forgotten> {
    let is_confirmed = !mode.is_dry();
    let mut outcome = Forgotten {
        erased: is_confirmed,
        what: "the string".to_owned(),
        ..Forgotten::default()
    };
    let (place, erasure) = match target {
        Target::Text(text) => (cx.place(project)?, Erasure::Text(Needle::new(&text)?)),
        Target::Event(id) => {
            let (place, event) = event::find(cx, project, &id)?;
            let wordings = cx.read(|reader| Ok(answers::wordings(reader, &event)?))?;
            outcome.forgotten = wordings.iter().map(|event| event.id).collect();
            outcome.what = describe(cx, &wordings, is_confirmed);
            (
                place,
                Erasure::Events(wordings.iter().map(|event| event.uid).collect()),
            )
        }
    };
    outcome.project = place.name().to_owned();
    if is_confirmed {
        erase_and_share(cx, &place, &erasure, &mut outcome)?;
    } else {
        let found = erase::rehearse(cx, &place, &erasure)?;
        outcome.places = found.places;
        outcome.not_cleaned = found.not_cleaned;
        cx.notice("nothing was changed: add `--yes` to erase it for good");
    }
    if let Some(address) = sharing::address(cx, &place)? {
        outcome.shared = true;
        outcome.places.push(format!("the history of {address}"));
    }
    Ok(outcome)
}

/// What the remote has is taken in first, since afterwards this machine no longer knows what to
/// look for.
fn erase_and_share(
    cx: &Context,
    place: &Place,
    erasure: &Erasure,
    outcome: &mut Forgotten,
) -> Result<()> {
    finish(cx)?;
    let _turn = sharing::lock(cx, place)?;
    let received = share::receive(cx, place);
    // Announced first, so that no teammate gets a changed row without hearing why.
    if matches!(erasure, Erasure::Text(_)) {
        cx.write(|writer| Ok(writer.announce_erasure(place.id())?))?;
    }
    let erased = erase(cx, place, erasure);
    let sent = received.and_then(|()| {
        if erased.is_ok() {
            share::receive_and_send(cx, place)
        } else {
            Ok(())
        }
    });
    if sent.is_err() || erased.is_err() {
        rigger_git::Mirror::clear(&sharing::cache_dir(cx, place));
    }
    let Erased {
        places,
        not_cleaned,
    } = erased?;
    outcome.places = places;
    outcome.not_cleaned = not_cleaned;
    if let Err(error) = sent {
        outcome.not_cleaned.push(format!(
            "the remote, until the next `rigger share` ({error})"
        ));
    }
    Ok(())
}

fn describe(cx: &Context, wordings: &[Event], is_erased: bool) -> String {
    let Some((event, earlier)) = wordings.split_first() else {
        return String::new();
    };
    let mut what = format!("[{}]", event.id);
    if !earlier.is_empty() {
        what += &format!(" and {}", count(earlier.len(), "earlier wording"));
    }
    if !is_erased {
        let head = summary::head(&event.body);
        what += &format!(
            ", the {} of {}, '{}'",
            event.label(),
            cx.day(event.at),
            cut(&head, 30)
        );
    }
    what
}
