//! Diary entries.

use rigger_core::{Document, DocumentKind, Timestamp, Uid};
use rigger_hub::{Merged, digest};
use rigger_store::Writer;

use super::items;
use super::line::{Line, backdate};
use super::merger::Merger;
use crate::{Result, documents};

impl Merger<'_> {
    pub(super) fn entry(&mut self, writer: &Writer, line: Line) -> Result<Uid> {
        let item = line.item;
        let uid = item
            .uid
            .unwrap_or_else(|| items::entry_uid(&item.title, &item.body));
        match writer.document_by_uid(self.place.id(), uid)? {
            None => self.add_entry(writer, line, uid),
            Some(entry) if item.uid.is_some() => self.update_entry(writer, line, entry),
            // It is the text from before an edit, unless it was typed again.
            Some(entry) if !line.is_edited_since(entry.updated_at.as_millisecond()) => Ok(uid),
            Some(_) => self.add_entry(writer, line, Uid::default()),
        }
    }

    fn add_entry(&mut self, writer: &Writer, line: Line, uid: Uid) -> Result<Uid> {
        let item = line.item;
        let new = Document {
            uid,
            project: self.place.id(),
            kind: DocumentKind::Diary,
            title: item.title.clone(),
            day: item.day,
            ..Document::default()
        };
        let is_edited = line
            .hearsay()
            .is_some_and(|known| known.body != digest(&item.body));
        let at = item
            .day
            .filter(|_| !is_edited)
            .map_or(writer.now, |day| self.caller.start_of(day));
        let mut entry = documents::create(writer, new, &item.body, at)?;
        if line.hearsay().is_some() {
            writer.mark_hearsay(&mut entry)?;
        }
        self.imported.diary_added += 1;
        Ok(entry.uid)
    }

    fn update_entry(&mut self, writer: &Writer, line: Line, mut entry: Document) -> Result<Uid> {
        let item = line.item;
        let row = items::entry(writer, entry.clone())?;
        let title = line.merge(
            |it| (it.title, it.clocks.title),
            digest(&item.title),
            (digest(&row.title), row.clocks.title),
        );
        if title.is_taken() {
            entry.title = item.title.clone();
            entry.day = item.day;
        }
        let mut changed = writer.save(&mut entry)?;
        backdate(writer, &mut entry, &[("title", title), ("day", title)])?;
        let body = line.merge(
            |it| (it.body, it.clocks.body),
            digest(&item.body),
            (digest(&row.body), row.clocks.body),
        );
        if self
            .imported
            .takes(body, || format!("the diary entry '{}'", item.title))
        {
            let followed = if let Merged::Follow(clock) = body {
                Timestamp::from_millisecond(clock).ok()
            } else {
                None
            };
            changed |= writer.revise(&mut entry, &item.body, followed.unwrap_or(writer.now))?;
        }
        self.imported.diary_updated += usize::from(changed);
        Ok(entry.uid)
    }
}
