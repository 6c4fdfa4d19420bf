//! What an assistant is told about a prompt, or about a command that has failed.

use rigger_assistants::protocol::Input;
use rigger_domain::packet::Relevant;
use rigger_domain::recall::{self, Cue};
use rigger_domain::sittings::capture::Captured;
use rigger_domain::sittings::told::Told;
use rigger_store::vectors::Meaning;
use rigger_workspace::meaning;

use super::{deed, telling};
use crate::{Context, Place, Result, sync};

pub(super) fn on_prompt(cx: &Context, mut place: Place, input: &Input) -> Result<Option<String>> {
    let Some(prompt) = input.prompt() else {
        return Ok(None);
    };
    sync::catch_up(cx, &mut place);
    if input.agent().is_none() {
        deed::keep(cx, &place, Captured::prompt(prompt))?;
    }
    let heading = "The project's record holds this on what was asked:\n";
    tell(cx, &place, input, heading, &Cue::prompt(prompt))
}

pub(super) fn on_failure(cx: &Context, mut place: Place, input: &Input) -> Result<Option<String>> {
    let Some(output) = input.failure() else {
        return Ok(None);
    };
    sync::catch_up(cx, &mut place);
    let heading = "The project's record holds this on that error:\n";
    tell(cx, &place, input, heading, &Cue::failure(output))
}

fn tell(
    cx: &Context,
    place: &Place,
    input: &Input,
    heading: &str,
    cue: &Cue,
) -> Result<Option<String>> {
    let meaning = cue.gist().and_then(|gist| meaning::of(cx, gist));
    let look_up = |meaning: Option<&Meaning>| {
        cx.read(|reader| Ok(recall::bearing_on(cx, reader, place, cue, meaning)?))
    };
    let mut events = meaning::or_without(cx, meaning.as_ref(), look_up)?;
    if events.is_empty() {
        return Ok(None);
    }
    let known = telling::told_so_far(cx, place, input)?;
    // An error shows that a line of the packet was not enough.
    events.retain(|event| cue.is_failure || !known.contains(&Told::InPacket { packet: event.id }));
    let entries = events.into_iter().map(Relevant::from).collect();
    telling::tell(cx, place, input, [(heading.to_owned(), entries)], known)
}
