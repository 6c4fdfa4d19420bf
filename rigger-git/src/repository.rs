//! Tags and history, read through gix. Commits are named by their hexadecimal ids.

use std::collections::HashSet;

use encoding_rs::{Encoding, UTF_8};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::revision::Walk;
use gix::revision::walk::Info;
use rigger_core::{Commit, Timestamp, subject};

use crate::{Checkout, Error, Result, without_credentials};

pub struct Repository(gix::Repository);

fn commit_of(commit: &gix::objs::CommitRef) -> Commit {
    let encoding = commit
        .encoding
        .and_then(|label| encoding_named(label))
        .unwrap_or(UTF_8);
    let authorship = commit
        .author()
        .map(|author| format!("{} {}", author.email, author.seconds()));
    let message = (commit.parents.len() < 2).then(|| encoding.decode(commit.message).0);
    let change = message.as_deref().and_then(subject::change);
    Commit {
        id: String::new(),
        at: moment(
            commit
                .committer()
                .map(|committer| committer.seconds())
                .unwrap_or_default(),
        ),
        authorship: authorship.unwrap_or_default(),
        minor: message
            .as_deref()
            .filter(|_| change.is_none())
            .and_then(subject::of),
        change,
    }
}

/// Git takes iconv's names, of which the web's list lacks some.
fn encoding_named(label: &[u8]) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase();
    let known: &[u8] = match &label[..] {
        b"cp932" | b"sjis-win" | b"sjis-open" | b"ibm-943" => b"shift_jis",
        b"eucjp" | b"eucjp-ms" | b"euc-jp-ms" | b"eucjp-win" | b"cp51932" | b"ujis" => b"euc-jp",
        b"cp936" | b"ms936" | b"windows-936" | b"euccn" | b"euc-cn" => b"gbk",
        b"cp949" | b"uhc" | b"euckr" => b"euc-kr",
        b"cp950" | b"big-5" => b"big5",
        b"cp874" | b"tis620" => b"windows-874",
        b"latin-1" => b"latin1",
        b"latin-2" => b"latin2",
        b"latin-9" | b"latin9" => b"iso-8859-15",
        b"koi8r" => b"koi8-r",
        b"koi8u" => b"koi8-u",
        other => other,
    };
    Encoding::for_label(known)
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
        // Nothing that the configuration names is ever run, so another user's repository is safe to
        // read.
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

    /// The URL that `origin` is fetched from, without credentials.
    pub fn remote(&self) -> Option<String> {
        without_credentials(
            &self
                .0
                .config_snapshot()
                .plumbing()
                .strings("remote.origin.url")?
                .first()?
                .to_str_lossy(),
        )
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>> {
        Ok(self.0.head()?.try_peel_to_id()?.map(|id| id.to_string()))
    }

    /// Changes when a shallow clone is deepened; `None` for a whole history.
    pub fn boundary(&self) -> Result<Option<String>> {
        Ok(self
            .0
            .shallow_commits()?
            .map(|commits| rigger_core::text::joined(commits.iter(), " ")))
    }

    pub fn tag_names(&self) -> Result<Vec<String>> {
        let references = self.0.references()?;
        Ok(references
            .tags()?
            .flatten()
            .map(|tag| tag.name().shorten().to_string())
            .collect())
    }

    /// `None` for a tag of something other than a commit, and for a broken one, which git too
    /// passes over.
    pub fn tag(&self, name: &str) -> Option<Tag> {
        let mut reference = self
            .0
            .find_reference(format!("refs/tags/{name}").as_str())
            .ok()?;
        let object = reference.follow_to_object().ok()?.object().ok()?;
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

    fn find(&self, id: &str) -> Option<ObjectId> {
        ObjectId::from_hex(id.as_bytes())
            .ok()
            .filter(|id| id.kind() == self.0.object_hash() && self.0.has_object(id))
    }

    pub fn has(&self, id: &str) -> bool {
        self.find(id).is_some()
    }

    /// When a commit was made.
    pub fn moment_of(&self, id: &str) -> Option<Timestamp> {
        Some(moment(
            self.0
                .find_commit(self.find(id)?)
                .ok()?
                .committer()
                .ok()?
                .seconds(),
        ))
    }

    /// The first commit on HEAD's first-parent line.
    pub fn root(&self) -> Option<String> {
        let walk = self
            .0
            .head_id()
            .ok()?
            .ancestors()
            .first_parent_only()
            .all()
            .ok()?;
        Some(
            walk.map_while(std::result::Result::ok)
                .last()?
                .id
                .to_string(),
        )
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
        let commits = references
            .prefixed(prefix)?
            .flatten()
            .filter_map(|mut it| Some(it.peel_to_commit().ok()?.id));
        Ok(commits.map(|id| id.to_string()).collect())
    }

    /// What `read` makes of each commit that `tip` has and none of `known` has.
    fn walk<T>(
        &self,
        tip: &str,
        known: &[&str],
        mut read: impl FnMut(Info) -> Result<T>,
    ) -> Result<Vec<T>> {
        let from = || self.0.rev_walk(self.find(tip));
        let known = || known.iter().filter_map(|id| self.find(id));
        let mut along = |walk: Walk| walk.map(|step| read(step?)).collect::<Result<Vec<T>>>();
        from()
            .with_hidden(known())
            .all()
            .map_err(Error::from)
            .and_then(&mut along)
            .or_else(|_| {
                // Hiding goes by dates, which some old commits lack. The long way round needs only
                // parents.
                let hidden = self
                    .0
                    .rev_walk(known())
                    .all()?
                    .map(|step| Ok(step?.id))
                    .collect::<Result<HashSet<_>>>()?;
                along(from().selected(move |id| !hidden.contains(id))?)
            })
    }

    /// How many commits `tip` has that none of `known` has.
    pub fn count(&self, tip: &str, known: &[&str]) -> Result<usize> {
        Ok(self.walk(tip, known, |_| Ok(()))?.len())
    }

    /// The commits that `tip` has and none of `known` has, oldest first.
    pub fn commits(
        &self,
        tip: &str,
        known: &[&str],
        mut on_each: impl FnMut(),
    ) -> Result<Vec<Commit>> {
        let mut commits = self.walk(tip, known, |step| {
            on_each();
            // A commit that git reads and gix does not still counts, and leaves no line.
            let read = step
                .object()?
                .decode()
                .map(|commit| commit_of(&commit))
                .unwrap_or_default();
            Ok(Commit {
                id: step.id.to_string(),
                ..read
            })
        })?;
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
