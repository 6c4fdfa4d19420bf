//! What rigger does when an assistant's hook fires.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use rigger_assistants::protocol::Input;
use rigger_assistants::{ASSISTANTS, Assistant, Moment};
use rigger_core::text::{cut, joined, one_line};
use rigger_core::{Author, Event, Kind};
use rigger_domain::{sittings, ties};
use rigger_packet::{EventLine, estimate};
use rigger_store::Reader;

use super::deed::{self, Deed};
use crate::{Clock, Context, Place, Result, Settings, packet, sync};

const FILE_TOKENS: usize = 300;
/// Assistants give the hooks at the end of a session about a second.
const LAST_READ: Duration = Duration::from_millis(400);
/// How long a hook waits for the lock. Bulk work lets go of it sooner.
const PATIENCE: Duration = Duration::from_millis(450);

/// The settings of the conversation that `input` comes from.
pub fn settings_of(input: &Input, mut settings: Settings) -> Settings {
    // Others also set the variable of Claude Code, which is the first.
    let named = ASSISTANTS
        .iter()
        .rev()
        .find_map(|it| settings.variable(it.dir_variable?));
    if let Some(dir) = input.dir().or(named.map(Path::new)) {
        settings.dir = settings.dir.join(dir);
    }
    let key = settings.variable("RIGGER_SESSION").or(input.conversation());
    settings.key = key.map(str::to_owned).or(settings.key);
    settings.actor = Author::Assistant;
    settings
}

/// The hook's reply, if it has anything to say. Outside a recorded project it has not, and creates
/// nothing.
pub fn fire(
    cx: &Context,
    moment: Moment,
    assistant: &'static Assistant,
    input: &Input,
) -> Result<Option<String>> {
    match rigger_store::waiting_at_most(PATIENCE, || reply(cx, moment, assistant, input)) {
        // Another process is migrating or restoring the record.
        Err(error) if error.is_busy() => Ok(None),
        reply => reply,
    }
}

fn reply(
    cx: &Context,
    moment: Moment,
    assistant: &'static Assistant,
    input: &Input,
) -> Result<Option<String>> {
    let Some(place) = cx.here()? else {
        return Ok(None);
    };
    deed::start_catching_up(cx)?;
    let assistant = input.sender(assistant);
    if assistant.event(moment).is_none() {
        return Ok(None);
    }
    let said = match moment {
        Moment::SessionStart => Some(start(cx, place, assistant)?),
        Moment::Stop if input.follows_a_stop() => None,
        Moment::Stop => stop(cx, place)?,
        Moment::SessionEnd => end(cx, &place).map(|()| None)?,
        Moment::File => warn(cx, &place, &input.files())?,
    };
    Ok(said.and_then(|text| assistant.reply(moment, &text)))
}

fn start(cx: &Context, mut place: Place, assistant: &'static Assistant) -> Result<String> {
    sync::catch_up(cx, &mut place);
    if place.project.retired_at.is_none()
        && let Err(error) = Deed::Join.ensure(cx, &place)
    {
        cx.notice(format!("no sitting was opened: {error}"));
    }
    let request = packet::Request {
        budget: assistant.packet_tokens,
        chars: Some(assistant.packet_chars),
        ..packet::Request::default()
    };
    Ok(packet::as_recorded(cx, &place, &request)?.text().to_owned())
}

fn stop(cx: &Context, mut place: Place) -> Result<Option<String>> {
    let Some(sitting) = cx.read(|reader| Ok(sittings::own(cx, reader, &place)?))? else {
        return Ok(None);
    };
    let mut missing = Vec::new();
    if !sitting.reminded && !deed::owed(cx).contains(&Deed::KeepAlive { was_reminded: true }) {
        sync::catch_up(cx, &mut place);
        let summary =
            cx.read(|reader| Ok(sittings::Summary::read(reader, &place, &sitting, cx.now())?))?;
        if summary.did_work() {
            missing = summary.missing();
        }
    }
    let reminds = !missing.is_empty();
    // A conversation that goes on keeps its sitting alive, without a write for every reply.
    if reminds || cx.now().duration_since(sitting.active_at).as_mins() >= 30 {
        Deed::KeepAlive {
            was_reminded: reminds,
        }
        .ensure(cx, &place)?;
    }
    Ok(reminds.then(|| {
        format!(
            "The project's record (rigger) is missing something from this session: {}.",
            missing.join("; ")
        )
    }))
}

fn end(cx: &Context, place: &Place) -> Result<()> {
    if cx
        .read(|reader| Ok(sittings::own(cx, reader, place)?))?
        .is_none()
        && deed::owed(cx).is_empty()
    {
        return Ok(());
    }
    let (done, wait) = std::sync::mpsc::channel();
    let settings = cx.settings.clone();
    let mut read = place.clone();
    // Reading git commits in batches, so it is safe to walk away from.
    std::thread::spawn(move || {
        sync::catch_up(&Context::new(settings), &mut read);
        done.send(())
    });
    let _ = wait.recv_timeout(LAST_READ);
    Deed::Close.ensure(cx, place)
}

/// The pitfalls and decisions tied to `paths` that this sitting has not been told, pitfalls first.
fn untold(cx: &Context, reader: &Reader, place: &Place, paths: &[String]) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for path in paths {
        events.extend(ties::tied_to(
            reader,
            place,
            path,
            &[Kind::Pitfall, Kind::Decision],
        )?);
    }
    if events.is_empty() {
        return Ok(events);
    }
    let mut known = HashSet::new();
    if let Some(sitting) = sittings::claimant(cx, reader, place)? {
        known.extend(sittings::told::events(reader, &sitting)?);
    }
    for owed in deed::owed(cx) {
        if let Deed::Tell(told) = owed {
            known.extend(told);
        }
    }
    events.retain(|event| known.insert(event.id));
    events.sort_by_key(|event| event.kind != Kind::Pitfall);
    Ok(events)
}

/// As many of those as there is room for. The first is cut to fit.
fn warn(cx: &Context, place: &Place, paths: &[&str]) -> Result<Option<String>> {
    let paths: Vec<String> = paths
        .iter()
        .filter_map(|path| crate::typed::pattern(cx, place, path).ok())
        .collect();
    if place.project.retired_at.is_some() {
        return Ok(None);
    }
    let mut text = format!(
        "The project's record holds this on {}:\n",
        cut(&one_line(&joined(&paths, ", ")), 60)
    );
    let mut told = Vec::new();
    cx.read(|reader| {
        for event in untold(cx, reader, place, &paths)? {
            let mut line = EventLine::from(&rigger_domain::packet::line(cx, reader, place, event)?);
            let fits = |line: &EventLine| estimate(&format!("{text}{line}\n")) <= FILE_TOKENS;
            while told.is_empty() && !fits(&line) && line.body.chars().count() > 20 {
                line.body = cut(&line.body, line.body.chars().count() * 3 / 4).into_owned();
            }
            if !fits(&line) {
                break;
            }
            text += &format!("{line}\n");
            told.push(line.id);
        }
        Ok(())
    })?;
    if told.is_empty() {
        return Ok(None);
    }
    Deed::Tell(told).ensure(cx, place)?;
    Ok(Some(text))
}
