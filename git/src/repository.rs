//! Tags and history, read through gix. Commits are named by their hexadecimal ids.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use rigger_core::Timestamp;

use crate::{Checkout, Error, Result, subject};

pub struct Repository(gix::Repository);

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub at: Timestamp,
    /// The author and the moment of authorship, which an amend or a rebase keeps.
    pub authorship: String,
    /// The line that it leaves in the record. Merges, fixups and chores leave none.
    pub change: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Tag {
    pub commit: String,
    /// An annotated tag's own date, else its commit's.
    pub at: Timestamp,
}

fn moment(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

impl Repository {
    pub fn open(checkout: &Checkout) -> Result<Self> {
        // Nothing that the configuration names is ever run, so another user's repository is safe to read.
        let options = gix::open::Options::isolated().with_trust(gix::sec::Trust::Full);
        let mut repository = gix::open_opts(&checkout.root, options)?;
        // A walk reads each commit for its parents just before we read it for its message.
        repository.object_cache_size(1 << 20);
        Ok(Self(repository))
    }

    /// gix lists no refs for a reftable, and gives no error.
    pub fn check_readable(&self) -> Result<()> {
        match self.0.config_snapshot().string("extensions.refStorage") {
            Some(storage) if storage.eq_ignore_ascii_case(b"reftable") => Err(Error::Reftable),
            _ => Ok(()),
        }
    }

    /// The URL of `origin`, without credentials.
    pub fn remote(&self) -> Option<String> {
        without_credentials(&self.0.config_snapshot().string("remote.origin.url")?.to_str_lossy())
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>> {
        Ok(self.0.head()?.try_peel_to_id()?.map(|id| id.to_string()))
    }

    /// Changes when a shallow clone is deepened; `None` for a whole history.
    pub fn boundary(&self) -> Result<Option<String>> {
        Ok(self.0.shallow_commits()?.map(|commits| rigger_core::text::joined(commits.iter(), " ")))
    }

    pub fn tag_names(&self) -> Result<Vec<String>> {
        let references = self.0.references()?;
        Ok(references.tags()?.flatten().map(|tag| tag.name().shorten().to_string()).collect())
    }

    /// `None` for a tag of something other than a commit.
    pub fn tag(&self, name: &str) -> Result<Option<Tag>> {
        let mut reference = self.0.find_reference(format!("refs/tags/{name}").as_str())?;
        let object = reference.follow_to_object()?.object()?;
        let tagged = object.try_to_tag_ref().ok().and_then(|tag| Some(tag.tagger().ok()??.seconds()));
        let Ok(commit) = object.peel_to_commit() else { return Ok(None) };
        let seconds = tagged.unwrap_or(commit.committer()?.seconds());
        Ok(Some(Tag { commit: commit.id.to_string(), at: moment(seconds) }))
    }

    fn find(&self, id: &str) -> Option<ObjectId> {
        ObjectId::from_hex(id.as_bytes()).ok().filter(|id| id.kind() == self.0.object_hash() && self.0.has_object(id))
    }

    pub fn has(&self, id: &str) -> bool {
        self.find(id).is_some()
    }

    /// When a commit was made.
    pub fn moment_of(&self, id: &str) -> Option<Timestamp> {
        Some(moment(self.0.find_commit(self.find(id)?).ok()?.committer().ok()?.seconds()))
    }

    /// The first commit on HEAD's first-parent line.
    pub fn root(&self) -> Option<String> {
        let walk = self.0.head_id().ok()?.ancestors().first_parent_only().all().ok()?;
        Some(walk.map_while(std::result::Result::ok).last()?.id.to_string())
    }

    /// The commits that local branches, tags and worktrees stand on.
    pub fn local_tips(&self) -> Result<Vec<String>> {
        let mut tips = self.tips("refs/heads/")?;
        tips.extend(self.tips("refs/tags/")?);
        for worktree in self.0.worktrees_including_main()?.flatten() {
            tips.extend(worktree.head_id().map(|id| id.to_string()));
        }
        Ok(tips)
    }

    pub fn remote_tips(&self) -> Result<Vec<String>> {
        self.tips("refs/remotes/")
    }

    fn tips(&self, prefix: &str) -> Result<Vec<String>> {
        let references = self.0.references()?;
        let commits = references.prefixed(prefix)?.flatten().filter_map(|mut it| Some(it.peel_to_commit().ok()?.id));
        Ok(commits.map(|id| id.to_string()).collect())
    }

    fn walk(&self, tip: &str, known: &[&str]) -> Result<gix::revision::Walk<'_>> {
        Ok(self.0.rev_walk(self.find(tip)).with_hidden(known.iter().filter_map(|id| self.find(id))).all()?)
    }

    /// How many commits `tip` has that none of `known` has.
    pub fn count(&self, tip: &str, known: &[&str]) -> Result<usize> {
        self.walk(tip, known)?.try_fold(0, |count, step| step.map(|_| count + 1).map_err(Error::from))
    }

    /// The commits that `tip` has and none of `known` has, oldest first.
    pub fn commits(&self, tip: &str, known: &[&str], mut on_each: impl FnMut()) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        for step in self.walk(tip, known)? {
            let object = step?.object()?;
            let commit = object.decode()?;
            let authorship = commit.author().map(|author| format!("{} {}", author.email, author.seconds()));
            commits.push(Commit {
                id: object.id.to_string(),
                at: moment(commit.committer().map(|committer| committer.seconds()).unwrap_or_default()),
                authorship: authorship.unwrap_or_default(),
                change: (commit.parents.len() < 2).then(|| subject::change(&commit.message.to_str_lossy())).flatten(),
            });
            on_each();
        }
        commits.reverse();
        commits.sort_by_key(|commit| commit.at);
        Ok(commits)
    }

    pub fn is_ancestor(&self, ancestor: &str, of: &str) -> bool {
        self.find(ancestor)
            .zip(self.find(of))
            .is_some_and(|(ancestor, of)| self.0.is_ancestor(ancestor, of).unwrap_or(false))
    }
}

/// `url` with no password, no query, and no user unless it is an SSH login. `None` if it is not a git URL.
pub fn without_credentials(url: &str) -> Option<String> {
    let Some((scheme, rest)) = url.split_once("://") else {
        // `user:secret@host:path` is no form of git's, but people write it.
        let has_password =
            url.rsplit_once('@').filter(|(login, _)| login.contains(':') && !login.contains(['/', '\\']));
        return Some(has_password.map_or(url, |(_, rest)| rest).to_owned());
    };
    let mut parsed = gix::url::parse(url).ok()?;
    parsed.set_password(None);
    if !scheme.contains("ssh") {
        parsed.set_user(None);
    }
    let cleaned = if rest.contains('@') { parsed.to_bstring().to_string() } else { url.to_owned() };
    cleaned.split('?').next().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::without_credentials;

    #[test]
    fn credentials_leave_a_url() {
        for (url, clean) in [
            ("https://ann:s3cret@example.com/a/b.git", "https://example.com/a/b.git"),
            ("https://t0ken@example.com/a.git?access=t0ken", "https://example.com/a.git"),
            ("https://ann:p@ss@example.com/a.git", "https://example.com/a.git"),
            ("ssh://git:s3cret@example.com:2222/a.git", "ssh://git@example.com:2222/a.git"),
            ("git@example.com:a/b.git", "git@example.com:a/b.git"),
            ("/srv/git/a.git", "/srv/git/a.git"),
        ] {
            assert_eq!(without_credentials(url).as_deref(), Some(clean));
        }
    }
}
