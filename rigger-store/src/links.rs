//! Links between projects.

use rigger_core::splice::Field;
use rigger_core::{Link, limits};

use crate::{Reader, Result, Writer};

impl Reader<'_> {
    pub fn links(&self) -> Result<Vec<Link>> {
        self.select("ORDER BY id", &[])
    }
}

impl Writer<'_> {
    /// Stores a link unless the same tie is there, seen from either end. Says whether anything
    /// changed.
    pub fn link(&self, mut link: Link) -> Result<(Link, bool)> {
        link.note
            .as_mut()
            .map(|note| self.admit(Field::new(note, limits::TITLE)))
            .transpose()?;
        let near = (link.project, link.version);
        let far = (link.other, link.other_version);
        let is_same = |old: &Link| {
            let tie = (
                old.kind,
                (old.project, old.version),
                (old.other, old.other_version),
            );
            tie == (link.kind, near, far) || tie == (link.kind.reversed(), far, near)
        };
        let Some(old) = self.links()?.into_iter().find(is_same) else {
            return Ok((self.insert(link)?, true));
        };
        let mut new = Link {
            note: link.note.or(old.note.clone()),
            ..old.clone()
        };
        self.put(&mut new)?;
        let changed = new != old;
        Ok((new, changed))
    }

    pub fn unlink(&self, id: i64) -> Result<bool> {
        Ok(self.execute("DELETE FROM links WHERE id = ?", &[&id])? > 0)
    }
}
