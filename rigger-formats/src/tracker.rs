//! What a reader makes of another tracker's files.

use std::collections::{BTreeMap, HashSet};

use rigger_core::text::{count, cut, joined, one_line};
use rigger_core::{Issue, TaskStatus};

#[derive(Debug, Default)]
pub struct Export {
    pub issues: Vec<Issue>,
    /// What is not taken, each with why.
    pub passed_over: Vec<(String, String)>,
    /// For each sort of detail that a task has no place for, how many issues have it.
    left_out: BTreeMap<String, usize>,
    /// The keys of the issues that have each status that is not known.
    unknown: BTreeMap<String, Vec<String>>,
}

fn first_few(keys: &[String]) -> String {
    let more = if keys.len() > 5 { ", …" } else { "" };
    joined(keys.iter().take(5), ", ") + more
}

impl Export {
    pub(crate) fn leave_out(&mut self, what: String) {
        *self.left_out.entry(what).or_default() += 1;
    }

    /// A status is never guessed. The issue is held, and keeps the tracker's word as a label.
    pub(crate) fn hold(&mut self, issue: &mut Issue, status: &str) {
        let status = cut(&one_line(status), 60).into_owned();
        let status = if status.is_empty() {
            "none".to_owned()
        } else {
            status
        };
        issue.status = TaskStatus::Frozen;
        issue.labels.push(format!("status:{status}"));
        self.unknown
            .entry(status)
            .or_default()
            .push(issue.key.clone());
    }

    /// Counts what was left out among what is passed over, and gives the warnings.
    pub fn account(&mut self) -> Vec<String> {
        for (what, issues) in std::mem::take(&mut self.left_out) {
            self.passed_over.push((
                format!("{what} of {}", count(issues, "issue")),
                "a task has no place for it".to_owned(),
            ));
        }
        let mut warnings = Vec::new();
        for (status, keys) in &self.unknown {
            warnings.push(format!(
                "the status '{status}' is not known, so {} came in frozen ({})",
                count(keys.len(), "task"),
                first_few(keys)
            ));
        }
        let keys: HashSet<&String> = self.issues.iter().map(|issue| &issue.key).collect();
        let open = self.issues.iter().filter(|issue| issue.status.is_open());
        let awaited = open.flat_map(|issue| issue.after.iter().chain(&issue.parent));
        let mut absent: Vec<String> = awaited.filter(|key| !keys.contains(key)).cloned().collect();
        absent.sort();
        absent.dedup();
        if !absent.is_empty() {
            warnings.push(format!(
                "what is not among the issues holds nothing up: {}",
                first_few(&absent)
            ));
        }
        warnings
    }
}
