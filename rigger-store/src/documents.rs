//! Documents, diary entries and their revisions.

use std::collections::HashSet;

use rigger_core::quote::{self, Original};
use rigger_core::splice::Field;
use rigger_core::text::joined;
use rigger_core::{Document, DocumentId, ProjectId, Revision, Timestamp, Uid, limits};

use crate::shared::Shared;
use crate::{Reader, Result, Writer, derived_uid};

impl Reader<'_> {
    /// A project's documents, by kind and slug.
    pub fn documents(&self, project: ProjectId) -> Result<Vec<Document>> {
        let mut documents: Vec<Document> = self.select(
            "WHERE project = ? AND day IS NULL AND NOT removed",
            &[&project],
        )?;
        documents.sort_by(|a, b| {
            (a.kind.as_str(), &a.slug, a.uid).cmp(&(b.kind.as_str(), &b.slug, b.uid))
        });
        // Two machines can give two documents one slug.
        let mut slugs = HashSet::new();
        for document in documents
            .iter_mut()
            .filter(|document| !slugs.insert(document.slug.clone()))
        {
            document.slug = format!("{}-{:.4}", document.slug, document.uid);
        }
        Ok(documents)
    }

    /// Diary entries, newest first.
    pub fn diary(&self, project: ProjectId, skip: usize, limit: usize) -> Result<Vec<Document>> {
        let clause = "WHERE project = ? AND day IS NOT NULL AND NOT removed
                      ORDER BY day DESC, created_at DESC, id DESC LIMIT ? OFFSET ?";
        self.select(clause, &[&project, &limit, &skip])
    }

    pub fn document_by_uid(&self, project: ProjectId, uid: Uid) -> Result<Option<Document>> {
        self.first("WHERE uid = ? AND project = ?", &[&uid, &project])
    }

    /// The revisions that no other replaces, newest first. Edits made apart on two machines leave
    /// several.
    pub fn wordings(&self, document: DocumentId) -> Result<Vec<Revision>> {
        let mut wordings = self.heads(document)?;
        if wordings.len() > 1 {
            wordings.retain(|wording| !wording.body.is_empty());
        }
        wordings.dedup_by(|older, newer| older.body == newer.body);
        Ok(wordings)
    }

    pub(crate) fn heads(&self, document: DocumentId) -> Result<Vec<Revision>> {
        let chain: Vec<(i64, Uid, Vec<Uid>)> = self.rows(
            "SELECT id, uid, parents FROM revisions WHERE document = ?",
            &[&document],
        )?;
        let replaced: HashSet<&Uid> = chain.iter().flat_map(|(_, _, parents)| parents).collect();
        let mut wordings: Vec<Revision> = Vec::new();
        for (id, ..) in chain.iter().filter(|(_, uid, _)| !replaced.contains(uid)) {
            wordings.extend(self.get(*id)?);
        }
        wordings.sort_by_key(|revision| std::cmp::Reverse((revision.at, revision.uid)));
        Ok(wordings)
    }

    fn removed_documents(&self, project: ProjectId) -> Result<Vec<Document>> {
        self.select("WHERE project = ? AND removed AND day IS NULL", &[&project])
    }

    /// The empty revision that replaces all of a document's wordings. Each machine would make the
    /// same one.
    fn removal_of(&self, document: &Document, at: Timestamp) -> Result<Revision> {
        let parents: Vec<Uid> = self
            .heads(document.id)?
            .iter()
            .map(|head| head.uid)
            .collect();
        let uid = derived_uid(&["removal", &joined(&parents, " ")]);
        Ok(Revision {
            uid,
            project: document.project,
            document: document.id,
            parents,
            at,
            ..Revision::default()
        })
    }

    /// Gives their empty revision to the documents that the first format removed without one.
    pub(crate) fn mark_removals(&self, project: ProjectId) -> Result<()> {
        for document in self.removed_documents(project)? {
            let Revision {
                uid, parents, at, ..
            } = self.removal_of(&document, document.updated_at)?;
            let sql = "INSERT INTO revisions (uid, project, document, parents, at, body)
            VALUES (?, ?, ?, ?, ?, '')";
            self.execute(sql, &[&uid, &project, &document.id, &parents, &at])?;
        }
        Ok(())
    }

    /// Whether `document` has ever had this text.
    pub fn has_had_text(&self, document: DocumentId, body: &str) -> Result<bool> {
        Ok(self
            .value::<i64>(
                "SELECT 1 FROM revisions WHERE document = ? AND body = ?",
                &[&document, &body],
            )?
            .is_some())
    }

    /// A document's newest text.
    pub fn text_of(&self, document: DocumentId) -> Result<String> {
        Ok(self
            .wordings(document)?
            .into_iter()
            .next()
            .map(|revision| revision.body)
            .unwrap_or_default())
    }
}

impl Writer<'_> {
    /// Makes `body` the text of `document` as of `at`, and says whether that changed it.
    pub fn revise(&self, document: &mut Document, body: &str, at: Timestamp) -> Result<bool> {
        self.revise_quoting(document, body, at, Vec::new())
    }

    /// The same for a text that may repeat `originals`, besides what the text before it quoted.
    pub fn revise_quoting(
        &self,
        document: &mut Document,
        body: &str,
        at: Timestamp,
        mut originals: Vec<Original>,
    ) -> Result<bool> {
        let replaced = self.heads(document.id)?;
        originals.extend(
            replaced
                .iter()
                .flat_map(|wording| Original::all_in(&wording.body, &wording.quotes)),
        );
        let mut revision = Revision {
            project: document.project,
            document: document.id,
            parents: replaced.iter().map(|wording| wording.uid).collect(),
            at,
            body: body.to_owned(),
            quotes: quote::locate(body, &originals),
            ..Revision::default()
        };
        // A diary entry may be a heading alone.
        if !body.trim().is_empty() || document.day.is_none() {
            self.admit(Field::quoting(
                &mut revision.body,
                limits::DOCUMENT,
                &mut revision.quotes,
            ))?;
        }
        if !replaced.is_empty() && replaced.iter().all(|wording| wording.body == revision.body) {
            return Ok(false);
        }
        self.name(&mut revision.uid)?;
        self.note_mentions(revision.project, revision.uid, &revision.body)?;
        self.put_revision(document, &mut revision)?;
        self.queue(document.project, "revisions", &revision.id)?;
        Ok(true)
    }

    /// Removes a document. An empty revision says which wordings that was meant for.
    pub fn remove_document(&self, document: &mut Document) -> Result<()> {
        document.removed = true;
        self.save(document)?;
        let mut revision = self.removal_of(document, self.now)?;
        self.put_revision(document, &mut revision)?;
        self.queue(document.project, "revisions", &revision.id)
    }

    /// The same for a copy of `original`. It quotes what that does, so `forget` reaches it too.
    pub fn remove_copy(&self, copy: &mut Document, original: DocumentId) -> Result<()> {
        let wordings = self.heads(original)?;
        let quoted = wordings
            .iter()
            .flat_map(|wording| Original::all_in(&wording.body, &wording.quotes));
        let quoted: Vec<Original> = quoted.collect();
        for mut revision in self.heads(copy.id)? {
            revision.quotes = quote::locate(&revision.body, &quoted);
            self.put_revision(copy, &mut revision)?;
            self.queue(copy.project, "revisions", &revision.id)?;
        }
        self.remove_document(copy)
    }

    /// Brings back the removed documents with a wording that whoever removed them had not seen.
    pub fn revive_documents(&self, project: ProjectId) -> Result<()> {
        for mut document in self.removed_documents(project)? {
            let heads = self.heads(document.id)?;
            let removals = heads.iter().filter(|head| head.body.is_empty()).count();
            if 0 < removals && removals < heads.len() {
                document.removed = false;
                self.save(&mut document)?;
            }
        }
        Ok(())
    }

    /// Stores a new revision, or one that something was erased from, with what follows for its
    /// document.
    pub(crate) fn put_revision(
        &self,
        document: &mut Document,
        revision: &mut Revision,
    ) -> Result<()> {
        let before = document.entry(self)?;
        self.put(revision)?;
        self.reindex(before, document.entry(self)?);
        if let Some(newest) = self.wordings(document.id)?.first() {
            document.updated_at = newest.at;
            document.bytes = newest.body.len();
        }
        let sql = "UPDATE documents SET updated_at = ?, bytes = ? WHERE id = ?";
        self.execute(sql, &[&document.updated_at, &document.bytes, &document.id])
            .map(drop)
    }
}
