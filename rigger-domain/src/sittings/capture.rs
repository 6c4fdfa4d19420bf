//! What a sitting keeps without anybody writing a note.

use rigger_core::text::{cut, joined, tidy};
use rigger_core::{ProjectId, Sitting, Task, Timestamp, Worktree};
use rigger_store::secrets::redacted;
use rigger_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::Result;

const SETTING: &str = "capture is off";
const MOST_CHARS: usize = 1000;
/// The filter sees this many bytes, so that a secret is whole where the text is cut.
const MOST_FILTERED: usize = 64 << 10;
const MOST_FILES: usize = 50;

/// Something that happened in a conversation. Its text is bounded and filtered when it is made, since
/// it may have to wait in a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Captured {
    Prompt(String),
    Message(String),
    Edited(Vec<String>),
}

/// The last `most` characters of `text`.
pub(super) fn ending(text: &str, most: usize) -> String {
    let Some((at, _)) = text.char_indices().nth_back(most) else {
        return text.to_owned();
    };
    let rest = &text[at..];
    format!(
        "…{}",
        rest.split_once(char::is_whitespace)
            .map_or(rest, |(_, words)| words)
    )
}

/// The first `most` characters of `text`. Half a word would escape `forget --text`.
pub(super) fn opening(text: &str, most: usize) -> String {
    let Some((at, _)) = text.char_indices().nth(most) else {
        return text.to_owned();
    };
    match text[..at].rsplit_once(char::is_whitespace) {
        Some((words, _)) => format!("{}…", words.trim_end()),
        None => cut(text, most).into_owned(),
    }
}

impl Captured {
    pub fn prompt(text: &str) -> Self {
        let start = &text[..text.floor_char_boundary(MOST_FILTERED)];
        Self::Prompt(opening(&redacted(&tidy(start)), MOST_CHARS))
    }

    /// A message ends with where the work stands.
    pub fn message(text: &str) -> Self {
        let end = &text[text.floor_char_boundary(text.len().saturating_sub(MOST_FILTERED))..];
        Self::Message(ending(&redacted(&tidy(end)), MOST_CHARS))
    }

    pub fn edited(paths: &[String]) -> Self {
        let fit = paths
            .iter()
            .filter(|path| path.len() <= MOST_CHARS && !path.contains(['\n', '\r']));
        Self::Edited(fit.map(|path| redacted(path)).collect())
    }

    /// Whether keeping it would change anything.
    pub fn is_news(
        &self,
        reader: &Reader,
        project: ProjectId,
        sitting: Option<&Sitting>,
    ) -> Result<bool> {
        let blank = Sitting::default();
        let sitting = sitting.unwrap_or(&blank);
        Ok(match self {
            Self::Prompt(text) => {
                !text.is_empty() && sitting.prompt.is_none() && is_on(reader, project)?
            }
            Self::Message(text) => {
                !text.is_empty()
                    && (sitting.message.as_ref() != Some(text) || sitting.has_edited_since)
                    && is_on(reader, project)?
            }
            Self::Edited(paths) => {
                let is_known = |path: &String| sitting.edited.lines().any(|known| known == path);
                let is_done = sitting.worked_at.is_none() || has_closed_its_tasks(reader, sitting)?;
                let follows_message = sitting.message.is_some() && !sitting.has_edited_since;
                is_done || follows_message || !paths.iter().all(is_known)
            }
        })
    }

    pub fn keep(&self, writer: &Writer, mut sitting: Sitting) -> Result<()> {
        if !self.is_news(writer, sitting.project, Some(&sitting))? {
            return Ok(());
        }
        self.put_in(&mut sitting);
        if matches!(self, Self::Edited(_)) {
            note_work(writer, &mut sitting)?;
        }
        Ok(writer.save_sitting(&mut sitting)?)
    }

    pub(crate) fn put_in(&self, sitting: &mut Sitting) {
        match self {
            Self::Prompt(_) if sitting.prompt.is_some() => {}
            Self::Prompt(text) => sitting.prompt = Some(text.clone()),
            Self::Message(text) => {
                sitting.message = Some(text.clone());
                sitting.has_edited_since = false;
            }
            Self::Edited(paths) => {
                let earlier = sitting
                    .edited
                    .lines()
                    .filter(|known| paths.iter().all(|it| it != known));
                let all: Vec<&str> = earlier.chain(paths.iter().map(String::as_str)).collect();
                sitting.edited = joined(&all[all.len().saturating_sub(MOST_FILES)..], "\n");
                sitting.has_edited_since = sitting.message.is_some();
            }
        }
    }
}

/// From now on its work may be unfinished.
pub(crate) fn note_work(writer: &Writer, sitting: &mut Sitting) -> Result<()> {
    let worktree: Option<Worktree> = sitting
        .worktree
        .map(|id| writer.get(id))
        .transpose()?
        .flatten();
    // Moments are whole seconds, and this work comes after the closing of any of its tasks.
    let closed_at = tasks_of(writer, sitting)?
        .iter()
        .filter_map(|task| task.closed_at)
        .max();
    let after_closing = closed_at.and_then(|at| Timestamp::from_second(at.as_second() + 1).ok());
    sitting.worked_at = after_closing.max(Some(writer.now));
    sitting.worked_on = worktree.and_then(|it| it.head);
    Ok(())
}

pub(super) fn tasks_of(reader: &Reader, sitting: &Sitting) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for id in &sitting.tasks {
        tasks.extend(reader.get::<Task>(*id)?);
    }
    Ok(tasks)
}

/// Whether all that it claimed is closed, and it has begun nothing since.
pub(super) fn has_closed_its_tasks(reader: &Reader, sitting: &Sitting) -> Result<bool> {
    let tasks = tasks_of(reader, sitting)?;
    let are_closed = tasks.iter().all(|task| !task.status.is_open());
    Ok(are_closed
        && tasks
            .iter()
            .any(|task| task.closed_at.is_none() || task.closed_at >= sitting.worked_at))
}

/// Whether prompts and messages are kept.
pub fn is_on(reader: &Reader, project: ProjectId) -> Result<bool> {
    Ok(!reader.setting::<bool>(project, SETTING)?)
}

/// Turning it off also deletes what was kept.
pub fn turn(writer: &Writer, project: ProjectId, on: bool) -> Result<()> {
    if !on {
        writer.drop_conversations(project)?;
    }
    Ok(writer.set_setting(project, SETTING, &!on)?)
}
