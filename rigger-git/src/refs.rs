//! HEAD, branches and tags, however the repository keeps them.

use gix::ObjectId;
use rigger_core::Timestamp;

use crate::commit::moment;
use crate::reftable::Reftable;
use crate::{Repository, Result};

const TAGS: &str = "refs/tags/";

#[derive(Debug, Clone)]
pub struct Tag {
    pub commit: String,
    /// An annotated tag's own date, else its commit's.
    pub at: Timestamp,
}

impl Repository {
    fn reftable(&self) -> Result<Option<&Reftable>> {
        if self.reftable.get().is_none() && Reftable::is_used_by(self.git.common_dir()) {
            let _ = self.reftable.set(Reftable::read(self.git.git_dir())?);
        }
        Ok(self.reftable.get())
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>> {
        let head = match self.reftable()? {
            Some(reftable) => reftable.head,
            None => self.git.head()?.try_peel_to_id()?.map(gix::Id::detach),
        };
        Ok(head.map(|id| id.to_string()))
    }

    /// The refs whose names start with `prefix`, by the rest of their names. Symbolic ones only repeat
    /// others.
    fn refs(&self, prefix: &str) -> Result<Vec<(String, ObjectId)>> {
        let mut refs = Vec::new();
        if let Some(reftable) = self.reftable()? {
            refs.extend(reftable.refs.clone());
        } else {
            for reference in self.git.references()?.prefixed(prefix)?.flatten() {
                refs.extend(
                    reference
                        .try_id()
                        .map(|id| (reference.name().as_bstr().to_string(), id.detach())),
                );
            }
        }
        let under =
            |(name, id): (String, ObjectId)| Some((name.strip_prefix(prefix)?.to_owned(), id));
        Ok(refs.into_iter().filter_map(under).collect())
    }

    pub fn tag_names(&self) -> Result<Vec<String>> {
        Ok(self.refs(TAGS)?.into_iter().map(|(name, _)| name).collect())
    }

    /// `None` for a tag of something other than a commit, and for a broken one, which git too passes
    /// over.
    pub fn tag(&self, name: &str) -> Option<Tag> {
        let name = format!("{TAGS}{name}");
        let id = match self.reftable().ok()? {
            Some(reftable) => *reftable.refs.get(&name)?,
            None => self
                .git
                .find_reference(name.as_str())
                .ok()?
                .follow_to_object()
                .ok()?
                .detach(),
        };
        let object = self.git.find_object(id).ok()?;
        let tagged = object
            .try_to_tag_ref()
            .ok()
            .and_then(|tag| Some(tag.tagger().ok()??.seconds()));
        let commit = object.peel_to_commit().ok()?;
        let seconds = tagged.or_else(|| Some(commit.committer().ok()?.seconds()))?;
        Some(Tag {
            commit: commit.id.to_string(),
            at: moment(seconds),
        })
    }

    /// The commits that local branches, tags and worktrees stand on.
    pub fn local_tips(&self) -> Result<Vec<String>> {
        let mut tips = self.tips("refs/heads/")?;
        tips.extend(self.tips(TAGS)?);
        if self.reftable()?.is_some() {
            tips.extend(Reftable::worktree_heads(self.git.git_dir())?);
        } else {
            for worktree in self.git.worktrees_including_main()?.flatten() {
                tips.extend(worktree.head_id().map(|id| id.to_string()));
            }
        }
        Ok(tips)
    }

    /// The commit of a ref, by its whole name.
    fn tip(&self, name: &str) -> Result<Option<String>> {
        let id = match self.reftable()? {
            Some(reftable) => reftable.refs.get(name).copied(),
            None => {
                let found = self.git.try_find_reference(name).ok().flatten();
                found.and_then(|it| it.try_id().map(gix::Id::detach))
            }
        };
        Ok(id.map(|id| id.to_string()))
    }

    pub fn local_branch(&self, name: &str) -> Result<Option<String>> {
        self.tip(&format!("refs/heads/{name}"))
    }

    /// The tips of the local branch of this name and of the remotes', the local one first.
    pub fn branches_named(&self, name: &str) -> Result<Vec<String>> {
        let mut tips = Vec::from_iter(self.local_branch(name)?);
        for remote in self.git.remote_names() {
            tips.extend(self.tip(&format!("refs/remotes/{remote}/{name}"))?);
        }
        Ok(tips)
    }

    /// A local or remote branch that has this commit.
    pub fn branch_holding(&self, commit: &str) -> Result<Option<String>> {
        let remote = self.refs("refs/remotes/")?.into_iter();
        let remote = remote.filter_map(|(name, id)| Some((name.split_once('/')?.1.to_owned(), id)));
        let mut all: Vec<_> = self
            .refs("refs/heads/")?
            .into_iter()
            .chain(remote)
            .collect();
        // One that has not moved since that commit was made cannot have it.
        let made = self.moment_of(commit);
        all.retain(|(name, id)| name != "HEAD" && self.moment_of(&id.to_string()) >= made);
        let holder = all
            .into_iter()
            .find(|(_, id)| self.is_ancestor(commit, &id.to_string()));
        Ok(holder.map(|(name, _)| name))
    }

    pub fn remote_tips(&self) -> Result<Vec<String>> {
        self.tips("refs/remotes/")
    }

    fn tips(&self, prefix: &str) -> Result<Vec<String>> {
        let commit = |(_, id)| {
            Some(
                self.git
                    .find_object(id)
                    .ok()?
                    .peel_to_commit()
                    .ok()?
                    .id
                    .to_string(),
            )
        };
        Ok(self.refs(prefix)?.into_iter().filter_map(commit).collect())
    }
}
