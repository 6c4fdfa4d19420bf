//! What assistants have noted in their own memory files becomes events.

use std::collections::HashSet;
use std::path::Path;

use rigger_assistants::Archive;
use rigger_core::{Author, Event, Kind, Timestamp, Uid, limits};
use rigger_domain::importing::{self, Earlier, Taken};
use rigger_formats::memory::{self, Memory};
use rigger_os::file;
use rigger_store::derived_uid;
use rigger_workspace::{Clock, Context, Mode, OnDisk, Result};

use super::outcome::{Import, target};
use super::territory::{Territory, archives};

/// The rest of a `GEMINI.md` is instructions, which it loads by itself.
const GEMINIS_HEADING: &str = "Gemini Added Memories";
/// Under these Codex keeps its own index.
const CODEX_INDEX: [&str; 2] = ["rollout_summary_files", "keywords"];

/// Whether an entry of the file that Codex keeps for all projects is about this one.
fn is_codex_entry_of(territory: &Territory, memory: &Memory) -> bool {
    let scope = memory.applies_to.as_deref().unwrap_or_default();
    let mut dirs = scope
        .split([';', ','])
        .map(|part| part.trim().trim_start_matches("cwd=").trim_matches('`'));
    dirs.any(|dir| Path::new(dir).is_absolute() && territory.root_of(Path::new(dir)).is_some())
}

fn event(assistant: &str, path: &Path, memory: Memory, at: Timestamp) -> Event {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Another machine's file of the same name has other items.
    let file = if memory.is_whole_file {
        name
    } else {
        path.to_string_lossy()
    };
    let source = format!("memory:{assistant}:{:.16}", derived_uid(&[&file]));
    Event {
        uid: derived_uid(&["memory", &memory.text]),
        kind: if memory.sort.as_deref() == Some("feedback") {
            Kind::Decision
        } else {
            Kind::Finding
        },
        at,
        author: Author::Assistant,
        source: Some(source),
        body: memory.text,
        ..Event::default()
    }
}

pub fn assistant_memory(cx: &Context, project: Option<&str>, mode: Mode) -> Result<Import> {
    let place = target(cx, project, mode)?;
    let territory = Territory::of(cx, &place)?;
    let mut taken = Taken::default();
    let mut events = Vec::new();
    for (assistant, archive, home) in archives(cx) {
        let instructions = place
            .own_file("GEMINI.md")
            .filter(|_| archive == Archive::Gemini);
        for path in home
            .memories(archive, &territory.roots)
            .into_iter()
            .chain(instructions.clone())
        {
            let mut memories = match file::read(&path, limits::DOCUMENT) {
                Ok(read) => memory::read(&read.text),
                Err(error) => {
                    taken.pass_over(path.display(), error);
                    continue;
                }
            };
            if instructions.as_ref() == Some(&path) {
                memories.retain(|it| it.headings.iter().any(|heading| heading == GEMINIS_HEADING));
            } else if archive == Archive::Codex {
                memories.retain(|it| {
                    it.headings
                        .iter()
                        .all(|heading| !CODEX_INDEX.contains(&heading.as_str()))
                });
                let all = memories.len();
                memories.retain(|it| is_codex_entry_of(&territory, it));
                if memories.len() < all {
                    let why = format!(
                        "{} of its entries do not name this project's directory",
                        all - memories.len()
                    );
                    taken.pass_over(path.display(), why);
                }
            }
            let saved = path
                .metadata()
                .and_then(|it| it.modified())
                .ok()
                .and_then(|it| Timestamp::try_from(it).ok());
            for memory in memories {
                if memory.sort.as_deref() == Some("user") {
                    taken.pass_over(path.display(), "it is about you, and a project may be shared; `note --everywhere` keeps such things");
                } else if let Err(error) = limits::EVENT.check(&memory.text) {
                    taken.pass_over(path.display(), error);
                } else {
                    let at = saved.map_or(cx.now(), |saved| saved.min(cx.now()));
                    let is_whole_file = memory.is_whole_file;
                    events.push((
                        Event {
                            project: place.id(),
                            ..event(assistant, &path, memory, at)
                        },
                        is_whole_file,
                    ));
                }
            }
        }
    }
    events.sort_by_key(|(event, _)| event.at);
    let present: HashSet<Uid> = events.iter().map(|(event, _)| event.uid).collect();
    let mut lists = HashSet::new();
    cx.apply(
        "importing",
        mode,
        events,
        |writer, (event, is_whole_file)| {
            // An item that has left its list was reworded or given up.
            if let Some(list) = event
                .source
                .as_ref()
                .filter(|list| !is_whole_file && lists.insert((*list).clone()))
            {
                for old in writer.events_by_source(event.project, list)? {
                    if old.fate.is_none() && !present.contains(&old.uid) {
                        importing::supersede(writer, old.id, None)?;
                        taken.updated += 1;
                    }
                }
            }
            let earlier = if is_whole_file {
                Earlier::SameSource
            } else {
                Earlier::Nothing
            };
            taken.count(&importing::admit(writer, event, earlier)?);
            Ok(())
        },
    )?;
    Ok(Import::new(&place, taken, "event", mode))
}
