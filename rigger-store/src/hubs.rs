//! What a hub's files were when they and the record last agreed, and the files that came with them.

use rigger_core::{ProjectId, Timestamp};
use rusqlite::types::Value;

use crate::{Reader, Result, Writer};

/// The base of one file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct HubFile {
    /// Of the file as it was, secrets and all.
    pub digest: i64,
    /// Which rows its items are, as JSON.
    pub items: String,
}

impl Reader<'_> {
    pub fn hub_paths(&self, project: ProjectId) -> Result<Vec<String>> {
        self.values("SELECT path FROM hub_files WHERE project = ?", &[&project])
    }

    pub fn hub_file(&self, project: ProjectId, path: &str) -> Result<Option<HubFile>> {
        let sql = "SELECT digest, items FROM hub_files WHERE project = ? AND path = ?";
        let row = self.row(sql, &[&project, &path])?;
        Ok(row.map(|(digest, items)| HubFile { digest, items }))
    }

    /// The text of that base, for a file that the record writes.
    pub fn hub_text(&self, project: ProjectId, path: &str) -> Result<Option<String>> {
        self.value(
            "SELECT text FROM hub_files WHERE project = ? AND path = ?",
            &[&project, &path],
        )
    }

    /// The path and the items of each file that has a base.
    pub fn hub_items(&self, project: ProjectId) -> Result<Vec<(String, String)>> {
        self.rows(
            "SELECT path, items FROM hub_files WHERE project = ?",
            &[&project],
        )
    }

    /// The path, size and date of each attachment.
    pub fn attachments(&self, project: ProjectId) -> Result<Vec<(String, usize, Timestamp)>> {
        self.rows(
            "SELECT path, length(bytes), updated_at FROM attachments WHERE project = ?
            ORDER BY path",
            &[&project],
        )
    }

    pub fn attachment(&self, project: ProjectId, path: &str) -> Result<Option<Vec<u8>>> {
        let bytes = self.value(
            "SELECT bytes FROM attachments WHERE project = ? AND path = ?",
            &[&project, &path],
        )?;
        Ok(if let Some(Value::Blob(bytes)) = bytes {
            Some(bytes)
        } else {
            None
        })
    }
}

impl Writer<'_> {
    pub fn save_hub_file(
        &self,
        project: ProjectId,
        path: &str,
        file: HubFile,
        text: &str,
    ) -> Result<()> {
        let mut text = text.to_owned();
        self.filter(&mut text);
        let row = (project.0, path, file.digest, file.items, text);
        self.connection
            .prepare_cached("REPLACE INTO hub_files VALUES (?, ?, ?, ?, ?)")?
            .execute(row)?;
        Ok(())
    }

    /// Follows a hub to another directory.
    pub fn move_hub(&self, project: ProjectId, from: &str, to: &str) -> Result<()> {
        let sql = "UPDATE OR REPLACE hub_files SET path = ?3 || substr(path, length(?2) + 1)
                   WHERE project = ?1 AND substr(path, 1, length(?2)) = ?2";
        self.execute(sql, &[&project, &from, &to]).map(drop)
    }

    /// Stores a file. Says `Some(true)` if it is new, `Some(false)` if it changed, and `None` if it
    /// was there.
    pub fn attach(
        &self,
        project: ProjectId,
        path: &str,
        bytes: Vec<u8>,
        at: Timestamp,
    ) -> Result<Option<bool>> {
        let bytes = String::from_utf8(bytes).map_or_else(
            |binary| binary.into_bytes(),
            |mut text| {
                self.filter(&mut text);
                text.into_bytes()
            },
        );
        let old = self.attachment(project, path)?;
        if old.as_ref() == Some(&bytes) {
            return Ok(None);
        }
        self.execute(
            "REPLACE INTO attachments VALUES (?, ?, ?, ?)",
            &[&project, &path, &at, &Value::Blob(bytes)],
        )?;
        Ok(Some(old.is_none()))
    }

    pub fn detach(&self, project: ProjectId, path: &str) -> Result<bool> {
        Ok(self.execute(
            "DELETE FROM attachments WHERE project = ? AND path = ?",
            &[&project, &path],
        )? > 0)
    }
}
