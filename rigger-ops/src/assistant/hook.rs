//! What rigger does when an assistant's hook fires.

use std::path::Path;
use std::time::Duration;

use rigger_assistants::protocol::Input;
use rigger_assistants::{ASSISTANTS, Assistant, Moment};
use rigger_core::Author;
use rigger_domain::sittings;
use rigger_domain::sittings::capture::Captured;
use rigger_packet::{Budget, Packet};
use rigger_workspace::history::Haste;

use super::deed::{self, Deed};
use super::{recall, telling};
use crate::{Clock, Context, Place, Result, Settings, packet, sync};

/// Assistants give the hooks at the end of a session about a second.
const LAST_READ: Duration = Duration::from_millis(400);
/// How long a hook waits for the lock. Bulk work lets go of it sooner.
const PATIENCE: Duration = Duration::from_millis(450);

const SUBAGENT_TOKENS: usize = 600;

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
    // The reply to a reminder says nothing of the work.
    if let Some(text) = input
        .last_message()
        .filter(|_| moment == Moment::Stop && !input.follows_a_stop())
    {
        deed::keep(cx, &place, Captured::message(text))?;
    }
    let said = match moment {
        Moment::SessionStart => Some(start(cx, place, assistant, input)?),
        Moment::Stop if input.follows_a_stop() => None,
        Moment::Stop => stop(cx, place, || {
            input.is_unattended(assistant, |name| cx.settings.variable(name))
        })?,
        Moment::SessionEnd => end(cx, &place).map(|()| None)?,
        Moment::File => super::file::warn(cx, place, input)?,
        Moment::Prompt => recall::on_prompt(cx, place, input)?,
        Moment::Failure => recall::on_failure(cx, place, input)?,
        Moment::Subagent => subagent(cx, place, input)?,
    };
    Ok(said.and_then(|text| assistant.reply(moment, &text)))
}

fn start(
    cx: &Context,
    mut place: Place,
    assistant: &'static Assistant,
    input: &Input,
) -> Result<String> {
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
    let packet = packet::build(cx, &place, &request, Haste::Hook)?;
    telling::remember_packet(cx, &place, input, &packet);
    Ok(packet.text().to_owned())
}

fn subagent(cx: &Context, mut place: Place, input: &Input) -> Result<Option<String>> {
    sync::catch_up(cx, &mut place);
    let budget = Budget::tokens(SUBAGENT_TOKENS);
    let record = cx.read(|reader| {
        Ok(rigger_domain::packet::standing(
            cx, reader, &place, &budget,
        )?)
    })?;
    let packet = Packet::standing(&record, &budget);
    if packet.standing.is_empty() && packet.state.claims.is_empty() {
        return Ok(None);
    }
    if input.agent().is_some() {
        telling::remember_packet(cx, &place, input, &packet);
    }
    Ok(Some(packet.text().to_owned()))
}

fn stop(
    cx: &Context,
    mut place: Place,
    is_unattended: impl Fn() -> bool,
) -> Result<Option<String>> {
    let Some(sitting) = cx.read(|reader| Ok(sittings::own(cx, reader, &place)?))? else {
        return Ok(None);
    };
    let mut missing = Vec::new();
    if !sitting.reminded && !deed::owed(cx).contains(&Deed::KeepAlive { was_reminded: true }) {
        sync::catch_up(cx, &mut place);
        let summary =
            cx.read(|reader| Ok(sittings::Summary::read(reader, &place, &sitting, cx.now())?))?;
        if summary.did_work() && !is_unattended() {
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
