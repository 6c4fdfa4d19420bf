//! A bare repository of our own, through which one ref of a remote is read and written. It is only
//! a cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use gix::ObjectId;
use gix::hash::Kind;
use gix::objs::tree::{Entry, EntryKind};
use rigger_core::Timestamp;

use crate::program::{attempt, command, failure, run};
use crate::scaffold::scaffold;
use crate::{Error, Result};

const FETCHED: &str = "refs/fetched";

pub struct Mirror {
    dir: PathBuf,
    repository: gix::Repository,
    remote: String,
    reference: String,
}

/// A file that differs between two commits, with its blob in each.
pub struct Difference {
    pub path: String,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blob(ObjectId);

type Entries = BTreeMap<String, (bool, ObjectId)>;

impl Mirror {
    pub fn open(dir: &Path, remote: &str, reference: &str) -> Result<Self> {
        let open = || {
            gix::open_opts(
                dir,
                gix::open::Options::isolated().with_trust(gix::sec::Trust::Full),
            )
        };
        // A cache that `git init` made may have a reftable, in which gix finds no ref.
        let repository = match open() {
            Ok(repository) if !dir.join("reftable").exists() => repository,
            _ => {
                Self::start(dir, Kind::Sha1)?;
                open()?
            }
        };
        Ok(Self {
            dir: dir.to_owned(),
            repository,
            remote: remote.to_owned(),
            reference: reference.to_owned(),
        })
    }

    fn start(dir: &Path, hash: Kind) -> Result<()> {
        Self::clear(dir);
        rigger_os::file::create_private_dir(dir)
            .map_err(|error| Error::Program(error.to_string()))?;
        scaffold(dir, hash, "ref: refs/heads/unused", "\tbare = true\n")
    }

    /// Starts the cache again with the other kind of hash, if `error` says that the remote has
    /// that. Git tells it in no other way while the remote is empty.
    pub fn switch_hash_for(&self, error: &Error) -> Result<bool> {
        let signs = ["mismatched algorithms", "hash algorithm", "object format"];
        let is_mismatch =
            matches!(error, Error::Program(said) if signs.iter().any(|sign| said.contains(sign)));
        if is_mismatch {
            let other = if self.repository.object_hash() == Kind::Sha1 {
                Kind::Sha256
            } else {
                Kind::Sha1
            };
            Self::start(&self.dir, other)?;
        }
        Ok(is_mismatch)
    }

    /// Deletes the cache, with every object that it holds.
    pub fn clear(dir: &Path) {
        // What is left of it is found by the next use, which fails and clears it again.
        let _ = std::fs::remove_dir_all(dir);
    }

    /// Whether the cache may be to blame for `error`, as opposed to the network or the remote.
    pub fn may_have_caused(&self, error: &Error) -> bool {
        let said = match error {
            Error::Program(said) => said,
            Error::Io(_) => return false,
            _ => return true,
        };
        // Git is asked about what the ref reaches. Only its words tell of a lock, or of a commit
        // that has no ref yet.
        let signs = [
            "corrupt",
            "bad object",
            "is empty",
            "unable to read",
            "error: Could not read",
            ".lock",
        ];
        signs.iter().any(|sign| said.contains(sign))
            || run(
                &mut self.git(),
                ["fsck", "--connectivity-only", "--no-dangling"],
            )
            .is_err()
    }

    fn git(&self) -> Command {
        let mut git = command(&self.dir);
        // A user's global hooks and upkeep are meant for their own repositories.
        git.args([
            "--git-dir=.",
            "-c",
            "core.hooksPath=no-hooks",
            "-c",
            "core.logAllRefUpdates=false",
            "-c",
            "gc.autoDetach=false",
            "-c",
            "maintenance.autoDetach=false",
        ]);
        git
    }

    /// The remote's commit, or `None` if it has no such ref.
    pub fn fetch(&self) -> Result<Option<String>> {
        // A git that was killed leaves this, and only one process uses the cache at a time.
        let _ = std::fs::remove_file(self.dir.join(FETCHED).with_extension("lock"));
        let refspec = format!("+{}:{FETCHED}", self.reference);
        let outcome = attempt(
            &mut self.git(),
            [
                "fetch",
                "-q",
                "--no-tags",
                "--no-write-fetch-head",
                "--",
                &self.remote,
                &refspec,
            ],
        )?;
        match outcome.succeeded() {
            true => Ok(Some(
                self.repository
                    .find_reference(FETCHED)?
                    .peel_to_commit()?
                    .id
                    .to_string(),
            )),
            false if outcome.complaint().contains("couldn't find remote ref") => Ok(None),
            false => Err(failure(&outcome)),
        }
    }

    /// The last part of each ref that the remote has beside ours.
    pub fn neighbours(&self) -> Result<Vec<String>> {
        let folder = self
            .reference
            .rsplit_once('/')
            .map_or("", |(folder, _)| folder);
        let listed = run(
            &mut self.git(),
            ["ls-remote", "--", &self.remote, &format!("{folder}/*")],
        )?;
        Ok(listed
            .lines()
            .filter_map(|line| Some(line.rsplit_once('/')?.1.to_owned()))
            .collect())
    }

    /// Moves the remote's ref from `expected` to `commit`. Says `false` if somebody else moved it
    /// first.
    pub fn push(&self, commit: &str, expected: Option<&str>) -> Result<bool> {
        let lease = format!(
            "--force-with-lease={}:{}",
            self.reference,
            expected.unwrap_or_default()
        );
        let refspec = format!("{commit}:{}", self.reference);
        let outcome = attempt(
            &mut self.git(),
            [
                "push",
                "-q",
                "--no-signed",
                "--recurse-submodules=no",
                &lease,
                "--",
                &self.remote,
                &refspec,
            ],
        )?;
        let races = [
            "stale info",
            "cannot lock ref",
            "failed to update ref",
            "fetch first",
            "incorrect old value",
            "already exists",
        ];
        if outcome.succeeded() {
            // With this ref, the next fetch need not ask for what we made ourselves.
            self.repository.reference(
                FETCHED,
                parse(commit)?,
                gix::refs::transaction::PreviousValue::Any,
                "",
            )?;
        } else if !races.iter().any(|race| outcome.complaint().contains(race)) {
            return Err(failure(&outcome));
        }
        Ok(outcome.succeeded())
    }

    /// Drops every object that the remote's commit does not hold.
    pub fn prune(&self) -> Result<()> {
        run(&mut self.git(), ["gc", "-q", "--prune=now"]).map(drop)
    }

    pub fn has(&self, commit: &str) -> bool {
        parse(commit).is_ok_and(|id| {
            id.kind() == self.repository.object_hash() && self.repository.has_object(id)
        })
    }

    fn root(&self, commit: Option<&str>) -> Result<Option<ObjectId>> {
        commit
            .map(|commit| {
                Ok(self
                    .repository
                    .find_commit(parse(commit)?)?
                    .tree_id()?
                    .detach())
            })
            .transpose()
    }

    fn entries(&self, tree: Option<ObjectId>) -> Result<Entries> {
        let Some(tree) = tree else {
            return Ok(Entries::new());
        };
        let tree = self.repository.find_tree(tree)?;
        Ok(tree
            .decode()?
            .entries
            .iter()
            .map(|it| {
                (
                    it.filename.to_string(),
                    (it.mode.is_tree(), it.oid.to_owned()),
                )
            })
            .collect())
    }

    /// The files that differ, at the top and one folder down.
    pub fn differences(&self, old: Option<&str>, new: Option<&str>) -> Result<Vec<Difference>> {
        let mut found = Vec::new();
        let mut folders = vec![(String::new(), self.root(old)?, self.root(new)?)];
        while let Some((folder, old, new)) = folders.pop() {
            let old = self.entries(old)?;
            let new = self.entries(new)?;
            for name in new
                .keys()
                .chain(old.keys().filter(|name| !new.contains_key(*name)))
                .filter(|name| old.get(*name) != new.get(*name))
            {
                let of = |entries: &Entries, wants_tree: bool| {
                    entries
                        .get(name)
                        .filter(|it| it.0 == wants_tree)
                        .map(|it| it.1)
                };
                if folder.is_empty() && of(&old, true).or(of(&new, true)).is_some() {
                    folders.push((format!("{name}/"), of(&old, true), of(&new, true)));
                } else {
                    found.push(Difference {
                        path: format!("{folder}{name}"),
                        old: of(&old, false).map(Blob),
                        new: of(&new, false).map(Blob),
                    });
                }
            }
        }
        Ok(found)
    }

    pub fn find(&self, commit: Option<&str>, path: &str) -> Result<Option<Blob>> {
        let mut id = self.root(commit)?;
        for name in path.split('/') {
            id = self.entries(id)?.get(name).map(|(_, id)| *id);
        }
        Ok(id.map(Blob))
    }

    /// A blob's bytes, unless there are more than `limit`. No blob has none.
    pub fn read(&self, blob: Option<Blob>, limit: usize) -> Result<Option<Vec<u8>>> {
        let Some(Blob(id)) = blob else {
            return Ok(Some(Vec::new()));
        };
        let is_small = self.repository.find_header(id)?.size() <= limit as u64;
        is_small
            .then(|| Ok(self.repository.find_blob(id)?.take_data()))
            .transpose()
    }

    pub fn write(&self, bytes: &[u8]) -> Result<Blob> {
        Ok(Blob(self.repository.write_blob(bytes)?.detach()))
    }

    fn write_tree(&self, entries: Entries) -> Result<ObjectId> {
        let entry = |(name, (is_tree, oid)): (String, (bool, ObjectId))| Entry {
            mode: if is_tree {
                EntryKind::Tree
            } else {
                EntryKind::Blob
            }
            .into(),
            filename: name.into(),
            oid,
        };
        let mut entries: Vec<Entry> = entries.into_iter().map(entry).collect();
        entries.sort();
        Ok(self
            .repository
            .write_object(gix::objs::Tree { entries })?
            .detach())
    }

    /// A commit with the files of `parent` and, over them, `files`.
    pub fn commit(
        &self,
        parent: Option<&str>,
        files: &BTreeMap<String, Blob>,
        author: &str,
        at: Timestamp,
    ) -> Result<String> {
        let mut top = self.entries(self.root(parent)?)?;
        let mut folders = BTreeMap::<&str, Entries>::new();
        for (path, Blob(id)) in files {
            match path.split_once('/') {
                Some((folder, name)) => folders
                    .entry(folder)
                    .or_default()
                    .insert(name.to_owned(), (false, *id)),
                None => top.insert(path.clone(), (false, *id)),
            };
        }
        for (folder, changed) in folders {
            let mut entries = self.entries(top.get(folder).map(|(_, id)| *id))?;
            entries.extend(changed);
            top.insert(folder.to_owned(), (true, self.write_tree(entries)?));
        }
        let name = author.replace(['<', '>', '\n'], "").into();
        let author = gix::actor::Signature {
            name,
            email: "rigger@localhost".into(),
            time: gix::date::Time::new(at.as_second(), 0),
        };
        let commit = gix::objs::Commit {
            tree: self.write_tree(top)?,
            parents: parent.map(parse).transpose()?.into_iter().collect(),
            committer: author.clone(),
            author,
            encoding: None,
            message: "Exchange\n".into(),
            extra_headers: Vec::new(),
        };
        Ok(self.repository.write_object(commit)?.to_string())
    }
}

fn parse(commit: &str) -> Result<ObjectId> {
    ObjectId::from_hex(commit.as_bytes()).map_err(|error| Error::Program(error.to_string()))
}
