//! Whether the changes of a branch have reached a trunk in other commits, as by a squash or a rebase.

use std::collections::HashSet;
use std::process::Command;

use rigger_core::Timestamp;

use crate::program::{quickly, reading};
use crate::{Repository, Trunks};

const MOST_FILES: usize = 100;
const MOST_COMMITS: &str = "--max-count=300";
const MOST_LOOSE: usize = 5000;
const MOST_STRAYS: usize = 5;
const PLAIN_PATCH: [&str; 9] = [
    "--patch",
    "--unified=0",
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--no-color",
    "--full-index",
    "--no-prefix",
    "--no-relative",
];

#[derive(Debug, Default, PartialEq)]
pub struct Landing {
    /// The part of the branch's changed lines that a trunk has changed in the same way.
    pub share: f64,
    /// The file in which it changed most.
    pub main_file: Option<String>,
}

/// Each added or removed line of some patches, with its file. A file that has no lines to show counts as one.
fn changed_lines(patches: &str) -> HashSet<(&str, String)> {
    let mut changes = HashSet::new();
    let mut file = "";
    let mut new_blob = None;
    let mut is_in_hunk = false;
    for line in patches.lines().chain(["diff --git "]) {
        if let Some(names) = line.strip_prefix("diff --git ") {
            changes.extend(
                new_blob
                    .take()
                    .filter(|_| !is_in_hunk)
                    .map(|blob| (file, blob)),
            );
            // With no renames, the two names are one.
            file = names.get(..names.len() / 2).unwrap_or(names);
            is_in_hunk = false;
        } else if line.starts_with("@@") {
            is_in_hunk = true;
        } else if !is_in_hunk {
            let blobs = line
                .strip_prefix("index ")
                .and_then(|it| it.split_once(".."));
            new_blob = blobs.map(|(_, new)| new.to_owned()).or(new_blob);
        } else if line.starts_with(['+', '-']) && line.contains(char::is_alphanumeric) {
            changes.insert((file, line.split_whitespace().collect()));
        }
    }
    changes
}

impl Repository {
    fn reading(&self) -> Command {
        let mut git = reading(self.git.common_dir());
        git.args(["--literal-pathspecs", "-c", "core.quotePath=false"]);
        git
    }

    /// How far the work of `tip` is in a trunk. It leaves out what `landed` had, an earlier tip. `None` if git cannot say.
    pub fn landing(&self, trunks: &Trunks, tip: &str, landed: Option<&str>) -> Option<Landing> {
        let ids: Vec<_> = trunks.tips().filter_map(|tip| self.find(tip)).collect();
        let fork = self
            .git
            .merge_bases_many(self.find(tip)?, &ids)
            .ok()?
            .first()?
            .to_string();
        if trunks.tips().all(|trunk| trunk == fork) {
            return Some(Landing::default());
        }
        let is_later =
            |landed: &&str| self.is_ancestor(landed, tip) && self.is_ancestor(&fork, landed);
        let base = landed.filter(is_later).unwrap_or(&fork);
        let own = quickly(
            self.reading()
                .arg("diff")
                .args(PLAIN_PATCH)
                .args([base, tip, "--"]),
        )?;
        let mut own = Vec::from_iter(changed_lines(&own));
        own.sort();
        let mut files: Vec<_> = own.chunk_by(|a, b| a.0 == b.0).collect();
        files.sort_by_key(|lines| std::cmp::Reverse(lines.len()));
        files.truncate(MOST_FILES);
        if files.is_empty() {
            return Some(Landing::default());
        }
        let mut log = self.reading();
        log.args([
            "log",
            "--format=",
            "--no-show-signature",
            "--full-history",
            MOST_COMMITS,
        ])
        .args(PLAIN_PATCH);
        log.args(trunks.tips()).arg(format!("^{fork}")).arg("--");
        // A name that git has quoted is no path, so then all files are looked at.
        if files.iter().all(|lines| !lines[0].0.starts_with('"')) {
            log.args(files.iter().map(|lines| lines[0].0));
        }
        let theirs = quickly(&mut log)?;
        let theirs = changed_lines(&theirs);
        let all = files.concat();
        let shared = all.iter().filter(|line| theirs.contains(*line)).count();
        Some(Landing {
            share: shared as f64 / all.len() as f64,
            main_file: Some(files[0][0].0.to_owned()),
        })
    }

    /// The versions that the trunks have of one file.
    pub fn versions_in(&self, trunks: &Trunks, path: &str) -> Vec<String> {
        let version = |tip| {
            let tree = self.git.find_commit(self.find(tip)?).ok()?.tree().ok()?;
            Some(
                tree.lookup_entry_by_path(path)
                    .ok()??
                    .object_id()
                    .to_string(),
            )
        };
        trunks.tips().filter_map(version).collect()
    }

    /// Commits from `since` on that continue `start` and that nothing holds, the newest first.
    /// They are all that is left of a branch that was deleted with its worktree.
    pub fn strays_after(&self, start: &str, since: Timestamp) -> crate::Result<Vec<String>> {
        let objects = self.git.common_dir().join("objects");
        let loose = gix::odb::loose::Store::at(objects, self.git.object_hash());
        let is_commit = |id: &gix::ObjectId| {
            self.git
                .find_header(*id)
                .is_ok_and(|it| it.kind().is_commit())
        };
        let commits = loose.iter().flatten().take(MOST_LOOSE).filter(is_commit);
        let dated = commits
            .map(|id| id.to_string())
            .filter_map(|id| Some((self.moment_of(&id)?, id)));
        let mut recent: Vec<_> = dated
            .filter(|(at, id)| *at >= since && id != start)
            .collect();
        recent.sort_by(|a, b| b.cmp(a));
        let held = [self.local_tips()?, self.remote_tips()?].concat();
        let held: Vec<&str> = held.iter().map(String::as_str).collect();
        let mut strays = Vec::<String>::new();
        for (_, id) in recent {
            if strays.len() < MOST_STRAYS
                && strays.iter().all(|later| !self.is_ancestor(&id, later))
                && self.is_ancestor(start, &id)
                && self.count(&id, &held)? > 0
            {
                strays.push(id);
            }
        }
        Ok(strays)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_is_its_worded_lines_and_its_binary_files() {
        let patch = "diff --git a b.rs a b.rs\nindex 1..2\n--- a b.rs\n+++ a b.rs\n@@ -1 +1,2 @@\n--- x\n+  let y;\n+}\n\
                     diff --git é.png é.png\nindex 3..4\nBinary files differ\n";
        let expected = [("a b.rs", "---x"), ("a b.rs", "+lety;"), ("é.png", "4")];
        assert_eq!(
            changed_lines(patch),
            expected.map(|(file, line)| (file, line.to_owned())).into()
        );
    }
}
