//! Erasing events for good: from the rows, from what quotes them, from the index and from the file's free space.

use std::path::Path;

use rigger_core::text::{inert, one_line};
use rigger_core::{Document, DocumentKind, Event, Revision, Task, Timestamp, Uid};

use crate::events::tombstone_names;
use crate::row::Shared;
use crate::{Error, Result, Store, Writer};

const MARKER: &str = "[forgotten]";
/// A shorter text could stand anywhere by chance, so it is replaced only where it is a whole line.
const DISTINCT: usize = 16;

/// The forms in which erased text may be quoted, longest first.
#[derive(Debug, Clone, Default)]
pub struct Quotes(Vec<String>);

/// Whether `word` is of letters and digits together, as passwords and keys are.
pub fn is_code(word: &str) -> bool {
    word.len() >= 6 && word.contains(char::is_alphabetic) && word.contains(char::is_numeric) && !word.contains(' ')
}

fn is_distinct(quote: &str) -> bool {
    quote.len() >= DISTINCT || is_code(quote)
}

impl Quotes {
    /// `heads` are the lines that the events are known by, and the words that only they have.
    pub fn of(events: &[Event], heads: impl IntoIterator<Item = String>) -> Self {
        let forms = |body: &String| {
            let lines = body.lines().take(200).map(|line| line.trim().to_owned()).filter(|line| line.len() >= DISTINCT);
            [body.clone(), one_line(body), inert(&one_line(body)).into_owned()]
                .into_iter()
                .chain(lines)
                .collect::<Vec<_>>()
        };
        let mut quotes: Vec<String> =
            events.iter().flat_map(|event| forms(&event.body)).chain(heads).filter(|it| !it.is_empty()).collect();
        quotes.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        quotes.dedup();
        Self(quotes)
    }

    /// Those that are long enough to search files for.
    pub fn distinct(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str).filter(|quote| is_distinct(quote))
    }

    pub fn scrub(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for quote in self.0.iter() {
            if !text.contains(quote) {
                continue;
            } else if is_distinct(quote) {
                text = text.replace(quote, MARKER);
                continue;
            }
            let scrub_line = |line: &str| match line.split_once(quote) {
                Some((before, after))
                    if !before.split("**").last().unwrap_or_default().contains(char::is_alphabetic)
                        && (after.trim().is_empty() || after.starts_with(" <!--")) =>
                {
                    format!("{before}{MARKER}{after}")
                }
                _ => line.to_owned(),
            };
            text = text.split_inclusive('\n').map(scrub_line).collect();
        }
        text
    }
}

impl Writer<'_> {
    /// Deletes `events` of the project with this uid, leaves their tombstones, and scrubs what rigger copied from them.
    fn erase(&self, project: Uid, events: &[Event], quotes: &Quotes) -> Result<()> {
        let Some(project) = self.projects()?.into_iter().find(|it| it.uid == project).map(|it| it.id) else {
            return Ok(());
        };
        for event in events {
            for name in tombstone_names(event) {
                self.bury(project, &name)?;
            }
            let Some(stored) = self.event_by_uid(project, event.uid)? else { continue };
            for answer in self.successors(stored.id)? {
                self.save(&mut Event { target: None, body: quotes.scrub(&answer.body), ..answer })?;
            }
            stored.tally(self, -1)?;
            self.reindex(stored.entry(self)?, None);
            self.execute("DELETE FROM events WHERE id = ?", &[&stored.id])?;
            self.execute("DELETE FROM stamps WHERE entity = 'events' AND id = ?", &[&stored.id])?;
        }
        // A wish can become a task.
        for task in self.tasks(project)?.into_iter().filter(|_| events.iter().any(|it| it.fate.is_some())) {
            let (title, description) =
                (quotes.scrub(&task.title), task.description.as_deref().map(|it| quotes.scrub(it)));
            self.save(&mut Task { title, description, ..task })?;
        }
        for entry in self.select::<Document>("WHERE project = ? AND kind = ?", &[&project, &DocumentKind::Diary])? {
            for revision in self.select::<Revision>("WHERE document = ?", &[&entry.id])? {
                let body = quotes.scrub(&revision.body);
                if body != revision.body {
                    let before = entry.entry(self)?;
                    self.execute("UPDATE revisions SET body = ? WHERE id = ?", &[&body, &revision.id])?;
                    self.reindex(before, entry.entry(self)?);
                }
            }
        }
        for (path, _) in self.hub_items(project)? {
            let base = self.hub_text(project, &path)?.unwrap_or_default();
            let sql = "UPDATE hub_files SET text = ? WHERE project = ? AND path = ?";
            self.execute(sql, &[&quotes.scrub(&base), &project, &path])?;
        }
        Ok(())
    }
}

impl Store {
    /// Erases `events` from this file. The rows are gone even if the rest fails, which [`compact`](Self::compact) can finish.
    pub fn erase(&self, now: Timestamp, project: Uid, events: &[Event], quotes: &Quotes) -> Result<()> {
        self.connection.pragma_update(None, "secure_delete", true)?;
        self.write(now, |writer| writer.erase(project, events, quotes))
    }

    /// Drops deleted terms from the index, and deleted bytes from the file and its log.
    pub fn compact(&self) -> Result<()> {
        self.connection.execute_batch("INSERT INTO search (search) VALUES ('optimize'); VACUUM")?;
        let is_blocked: bool =
            self.impatiently(|| self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)))?;
        if is_blocked { Err(Error::Busy) } else { Ok(()) }
    }

    /// Does both to a backup or a file that a restore set aside.
    pub fn erase_from_copy(copy: &Path, now: Timestamp, project: Uid, events: &[Event], quotes: &Quotes) -> Result<()> {
        let _lock = crate::files::lock(copy.parent().unwrap_or(copy))?;
        let store = Self::open_file(copy)?;
        crate::open::migrate(&store.connection)?;
        store.erase(now, project, events, quotes)?;
        store.compact()
    }
}

impl crate::Reader<'_> {
    /// The events, tasks and documents whose text holds any of `quotes`, by name.
    pub fn rows_holding(&self, quotes: &[&str]) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT name FROM (
                SELECT 'event ' || id AS name, body FROM events
                UNION ALL SELECT 'task ' || id, title || coalesce(description, '') FROM tasks
                UNION ALL SELECT 'document ' || slug, body FROM revisions JOIN documents ON documents.id = document
            ) WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(body, value)) LIMIT 20";
        // The shortest are the likeliest, and each costs a pass over all the text.
        self.values(sql, &[&quotes.iter().rev().take(4).collect::<Vec<_>>()])
    }
}
