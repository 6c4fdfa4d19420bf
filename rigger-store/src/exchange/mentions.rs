//! Ids in text. A row holds this machine's ids, and a line that travels has uids in their place.

use rigger_core::mention::{self, Meant, Mention, Name, Named};
use rigger_core::splice::{self, Replacement};
use rigger_core::{ProjectId, Uid};

use super::line::{Entity, Line};
use crate::{Reader, Result};

/// The fields that hold prose.
const PROSE: [&str; 4] = ["title", "description", "body", "notes"];

impl Line {
    /// Gives each mention the name that `rename` has for it. A text that would pass its limit stays
    /// as it is.
    fn rename_mentions(
        &mut self,
        mut rename: impl FnMut(&Mention) -> Result<Option<String>>,
    ) -> Result<()> {
        for name in PROSE {
            let Some(text) = self.text(name).filter(|_| self.entity.knows(name)) else {
                continue;
            };
            let mut renamed = Vec::new();
            for mention in mention::find(text) {
                renamed.extend(rename(&mention)?.map(|text| Replacement {
                    span: mention.span,
                    text,
                }));
            }
            if !renamed.is_empty() {
                self.edit(name, |mut field| {
                    let fits = !field
                        .limit
                        .is_exceeded_by(&splice::apply(field.text, &renamed));
                    field.replace(if fits { &renamed } else { &[] });
                    fits
                });
            }
        }
        Ok(())
    }

    /// How many mentions in a field are by uid.
    pub(super) fn uids_in(&self, name: &str) -> usize {
        let text = self
            .text(name)
            .filter(|_| PROSE.contains(&name))
            .unwrap_or_default();
        mention::find(text)
            .iter()
            .filter(|mention| matches!(mention.name, Name::Uid(_)))
            .count()
    }
}

impl Reader<'_> {
    /// Notes what the ids name in `text`, which was written here into the row `holder`.
    pub(crate) fn note_mentions(&self, project: ProjectId, holder: Uid, text: &str) -> Result<()> {
        for Meant { named, id, uid } in self.meant_in(project, text)? {
            let sql = "INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?, ?)";
            self.execute(sql, &[&project, &holder, &named.as_str(), &id, &uid])?;
        }
        Ok(())
    }

    /// What the ids in `text` name on this machine.
    pub fn meant_in(&self, project: ProjectId, text: &str) -> Result<Vec<Meant>> {
        let mut meant = Vec::new();
        for Mention {
            named, name, kind, ..
        } in mention::find(text)
        {
            let Name::Id(id) = name else { continue };
            let uid = match kind {
                Some(kind) => {
                    let sql = "SELECT uid FROM events WHERE id = ? AND +project = ? AND +kind = ?";
                    self.value(sql, &[&id, &project, &kind])?
                }
                None => self.value(
                    &format!("SELECT uid FROM {named}s WHERE id = ? AND +project = ?"),
                    &[&id, &project],
                )?,
            };
            meant.extend(uid.map(|uid| Meant { named, id, uid }));
        }
        Ok(meant)
    }

    /// `text`, whose ids are as another machine `meant` them, with this one's. A row that is not
    /// here goes by its uid.
    pub fn with_own_ids(&self, project: ProjectId, text: &str, meant: &[Meant]) -> Result<String> {
        let mut renamed = Vec::new();
        for mention in mention::find(text) {
            let is_it = |it: &&Meant| it.named == mention.named && Name::Id(it.id) == mention.name;
            let Some(meant) = meant.iter().find(is_it) else {
                continue;
            };
            let id = self.id_like(project, &Line::new(entity(meant.named), meant.uid))?;
            let text = id.map_or(meant.uid.to_string(), |id| id.to_string());
            renamed.push(Replacement {
                span: mention.span,
                text,
            });
        }
        Ok(splice::apply(text, &renamed))
    }

    /// The same for the rows that this machine wrote in the first format. Of a task it is known
    /// only if nobody shares.
    pub(crate) fn note_old_mentions(&self, project: ProjectId) -> Result<()> {
        let sql = "SELECT uid, body FROM events WHERE +project = ?1 AND writer IS NULL
            AND author <> 'git' AND source IS NULL
            UNION ALL SELECT uid, body FROM revisions WHERE project = ?1
            AND writer IS NULL
            UNION ALL SELECT uid, title || char(10) || coalesce(description, '')
            FROM tasks WHERE project = ?1 AND source IS NULL
            AND NOT EXISTS (SELECT 1 FROM events WHERE +project = ?1
            AND writer IS NOT NULL)";
        let sql = format!("SELECT * FROM ({sql}) WHERE body GLOB '*[0-9]*'");
        let texts: Vec<(Uid, String)> = self.rows(&sql, &[&project])?;
        texts
            .iter()
            .try_for_each(|(holder, text)| self.note_mentions(project, *holder, text))
    }

    /// `line` as it travels.
    pub fn with_uids(&self, project: ProjectId, mut line: Line) -> Result<Line> {
        let holder = line.uid;
        line.rename_mentions(|mention| {
            let Name::Id(id) = mention.name else {
                return Ok(None);
            };
            let sql = "SELECT uid FROM mentions WHERE project = ? AND holder = ? AND named = ?
            AND id = ?";
            let uid: Option<Uid> =
                self.value(sql, &[&project, &holder, &mention.named.as_str(), &id])?;
            Ok(uid.map(|uid| uid.to_string()))
        })?;
        Ok(line)
    }

    /// `line` with this machine's ids. The uid of a row that is not here stays.
    pub fn with_ids(&self, project: ProjectId, mut line: Line) -> Result<Localised> {
        let holder = line.uid;
        let mut found = Vec::new();
        let mut is_whole = true;
        let texts = PROSE.iter().filter_map(|name| line.text(name));
        let unexplained: Vec<_> = texts
            .flat_map(mention::find)
            .map(|it| (it.named, it.name))
            .collect();
        line.rename_mentions(|mention| {
            let Name::Uid(uid) = mention.name else {
                return Ok(None);
            };
            let id = self.id_like(project, &Line::new(entity(mention.named), uid))?;
            let sql = "SELECT id FROM mentions WHERE project = ? AND holder = ? AND uid = ?";
            // The row may have been erased since.
            let id = if id.is_some() {
                id
            } else {
                self.value(sql, &[&project, &holder, &uid])?
            };
            is_whole &= id.is_some();
            // A number that named nothing where it was written must not come to name this.
            let id = id.filter(|id| !unexplained.contains(&(mention.named, Name::Id(*id))));
            found.extend(id.map(|id| (mention.named, id, uid)));
            Ok(id.map(|id| id.to_string()))
        })?;
        Ok(Localised {
            line,
            is_whole,
            found,
        })
    }

    pub(super) fn keep_mentions(&self, project: ProjectId, localised: &Localised) -> Result<()> {
        for (named, id, uid) in &localised.found {
            let sql = "REPLACE INTO mentions VALUES (?, ?, ?, ?, ?)";
            self.execute(
                sql,
                &[&project, &localised.line.uid, &named.as_str(), id, uid],
            )?;
        }
        Ok(())
    }
}

pub struct Localised {
    pub line: Line,
    /// Whether all that it names is here.
    pub(super) is_whole: bool,
    found: Vec<(Named, i64, Uid)>,
}

fn entity(named: Named) -> Entity {
    match named {
        Named::Task => Entity::Task,
        Named::Event => Entity::Event,
    }
}
