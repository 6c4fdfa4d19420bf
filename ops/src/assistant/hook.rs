//! What rigger does when an assistant's hook fires.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use rigger_core::text::{cut, joined, one_line};
use rigger_core::{Author, EventId, Kind, ProjectId, SittingId};
use rigger_packet::{EventLine, estimate};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Assistant, Moment};
use crate::event::files;
use crate::session::{self, FollowUp, Ritual};
use crate::{Context, Place, Result, Settings, packet, sync};

const FILE_TOKENS: usize = 300;
/// Assistants give the hooks at the end of a session about a second.
const LAST_READ: Duration = Duration::from_millis(400);

/// What the assistants send. Each sends only some of it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    cursor_version: Option<String>,
    stop_hook_active: Option<bool>,
    tool_input: Value,
}

impl Input {
    /// The settings of the conversation that it comes from.
    pub fn settings(&self, mut settings: Settings) -> Settings {
        let root = self.workspace_roots.iter().flatten().next().cloned();
        let named = ["CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"]
            .iter()
            .find_map(|name| settings.variable(name));
        let dir = self.cwd.clone().filter(|cwd| !cwd.as_os_str().is_empty()).or(root).or(named.map(PathBuf::from));
        settings.dir = dir.map_or(settings.dir.clone(), |dir| settings.dir.join(dir));
        let own = self.conversation_id.clone().or(self.session_id.clone()).filter(|id| !id.is_empty());
        settings.key = settings.variable("RIGGER_SESSION").map(str::to_owned).or(own).or(settings.key);
        settings.actor = Author::Assistant;
        settings
    }

    fn files(&self) -> Vec<&str> {
        let named = ["file_path", "notebook_path", "absolute_path", "path"]
            .iter()
            .filter_map(|field| self.tool_input[field].as_str());
        // Codex edits through a patch, which names its files.
        let patch = ["command", "input", "patch"]
            .iter()
            .filter_map(|field| self.tool_input[field].as_str())
            .flat_map(str::lines);
        let patched = patch.filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1.trim()));
        named.chain(patched).take(50).collect()
    }
}

/// The hook's reply, if it has anything to say. Outside a recorded project it has not, and creates nothing.
pub fn fire(cx: &Context, moment: Moment, assistant: Assistant, input: &Input) -> Result<Option<Value>> {
    let Some(place) = cx.here()? else { return Ok(None) };
    // Cursor also runs the hooks that are registered for Claude Code.
    let assistant = if input.cursor_version.is_some() { Assistant::Cursor } else { assistant };
    let Some(event) = assistant.event(moment) else { return Ok(None) };
    let said = match moment {
        Moment::SessionStart => Some(start(cx, place, assistant)?),
        Moment::Stop if input.stop_hook_active == Some(true) => None,
        Moment::Stop => stop(cx, place)?,
        Moment::SessionEnd => end(cx, &place).map(|()| None)?,
        Moment::File => warn(cx, &place, &input.files())?,
    };
    Ok(said.map(|text| match (assistant, moment) {
        (Assistant::Cursor, _) => json!({"additional_context": text}),
        (Assistant::Codex, Moment::Stop) => json!({"decision": "block", "reason": text}),
        (Assistant::Gemini, Moment::Stop) => json!({"decision": "deny", "reason": text}),
        _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}),
    }))
}

fn start(cx: &Context, mut place: Place, assistant: Assistant) -> Result<String> {
    sync::catch_up(cx, &mut place);
    if place.project.retired_at.is_none() {
        let join = |writer: &rigger_store::Writer| {
            let (sitting, was_open) = session::join(cx, writer, &place)?;
            // After a compaction the assistant no longer has what it was told.
            forget_told(writer, place.id(), sitting.id).map(|()| was_open)
        };
        match cx.store()?.impatiently(|| cx.write(join)) {
            Ok(true) => {}
            Ok(false) => FollowUp::Started.spawn(cx, &place),
            Err(error) => cx.notice(format!("no sitting was opened: {error}")),
        }
    }
    // Codex counts four bytes to a token, which the limit in characters covers for Latin text and the estimate for the rest.
    let (budget, chars) = if assistant == Assistant::Codex { (Some(2300), 9000) } else { (None, 9500) };
    let request = packet::Request { budget, chars: Some(chars), ..packet::Request::default() };
    Ok(packet::as_recorded(cx, &place, &request)?.text().to_owned())
}

fn stop(cx: &Context, mut place: Place) -> Result<Option<String>> {
    let Some(sitting) = cx.read(|reader| session::own(cx, reader, &place))? else { return Ok(None) };
    let mut missing = Vec::new();
    if !sitting.reminded {
        sync::catch_up(cx, &mut place);
        missing = cx.read(|reader| session::missing_after_work(cx, reader, &place, &sitting))?;
    }
    // A conversation that goes on keeps its sitting alive, without a write for every reply.
    if missing.is_empty() && cx.now().duration_since(sitting.active_at).as_mins() < 30 {
        return Ok(None);
    }
    cx.write(|writer| {
        let Some(mut sitting) = session::own(cx, writer, &place)? else { return Ok(None) };
        let reminds = !missing.is_empty() && !sitting.reminded;
        (sitting.active_at, sitting.reminded) = (writer.now, sitting.reminded || reminds);
        writer.save_sitting(&mut sitting)?;
        Ok(reminds.then(|| {
            format!("The project's record (rigger) is missing something from this session: {}.", missing.join("; "))
        }))
    })
}

fn end(cx: &Context, place: &Place) -> Result<()> {
    if cx.read(|reader| session::own(cx, reader, place))?.is_none() {
        return Ok(());
    }
    let (done, wait) = std::sync::mpsc::channel();
    let (settings, mut read) = (cx.settings.clone(), place.clone());
    // Reading git commits in batches, so it is safe to walk away from.
    std::thread::spawn(move || {
        sync::catch_up(&Context::new(settings), &mut read);
        done.send(())
    });
    let _ = wait.recv_timeout(LAST_READ);
    let close = |writer: &rigger_store::Writer| {
        session::own(cx, writer, place)?
            .map(|sitting| session::close(cx, writer, place, sitting, &Ritual::Hook))
            .transpose()
    };
    if cx.write(close)?.is_some() {
        FollowUp::Ended.spawn(cx, place);
    }
    Ok(())
}

fn told(sitting: SittingId) -> String {
    format!("told {sitting}")
}

pub(crate) fn forget_told(writer: &rigger_store::Writer, project: ProjectId, sitting: SittingId) -> Result<()> {
    Ok(writer.set_setting(project, &told(sitting), &Vec::<EventId>::new())?)
}

/// The pitfalls and decisions tied to `paths` that this sitting has not been told, pitfalls first.
fn warn(cx: &Context, place: &Place, paths: &[&str]) -> Result<Option<String>> {
    let paths: Vec<String> = paths.iter().filter_map(|path| files::pattern(cx, place, path).ok()).collect();
    let untold = |reader: &rigger_store::Reader| -> Result<_> {
        let mut events = Vec::new();
        for path in &paths {
            events.extend(files::tied_to(reader, place, path, &[Kind::Pitfall, Kind::Decision])?);
        }
        let sitting = if events.is_empty() { None } else { session::claimant(cx, reader, place)? };
        let known: Vec<EventId> =
            sitting.map(|it| reader.setting(place.id(), &told(it.id))).transpose()?.unwrap_or_default();
        let mut seen: HashSet<EventId> = known.iter().copied().collect();
        events.retain(|event| seen.insert(event.id));
        events.sort_by_key(|event| event.kind != Kind::Pitfall);
        Ok((events, known))
    };
    if place.project.retired_at.is_some() || cx.read(untold)?.0.is_empty() {
        return Ok(None);
    }
    cx.write(|writer| {
        let (events, mut known) = untold(writer)?;
        let mut text = format!("The project's record holds this on {}:\n", cut(&one_line(&joined(&paths, ", ")), 60));
        let before = known.len();
        for event in events {
            let (id, mut line) = (event.id, EventLine::from(&packet::line(cx, writer, place, event)?));
            let fits = |line: &EventLine| estimate(&format!("{text}{line}\n")) <= FILE_TOKENS;
            while known.len() == before && !fits(&line) && line.body.chars().count() > 20 {
                line.body = cut(&line.body, line.body.chars().count() * 3 / 4).into_owned();
            }
            if !fits(&line) {
                break;
            }
            text += &format!("{line}\n");
            known.push(id);
        }
        writer.set_setting(place.id(), &told(session::own_or_new(cx, writer, place)?.id), &known)?;
        Ok((known.len() > before).then_some(text))
    })
}
