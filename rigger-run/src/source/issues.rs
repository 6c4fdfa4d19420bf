//! What the trackers have in common.

use std::collections::HashSet;

use rigger_core::{Issue, words};
use rigger_ops::{Context, Result};

/// A source with more issues than this is refused, not cut.
pub(super) const MOST_ISSUES: usize = 5000;

/// Marks the one comment that rigger keeps on an issue.
pub(super) const STICKY: &str = "<!-- rig:status-comment -->";

words! {
    /// Where a run has got, as a tracker is told.
    Phase, "a phase" {
        Running = "in_progress",
        InReview = "under_review",
        Fixing = "ci_fixing",
        Merging = "merging",
        NeedsAttention = "needs_attention",
        Merged = "closed",
    }
}

/// What the `depends-on:` lines of a description name.
pub(super) fn dependencies(description: &str) -> impl Iterator<Item = &str> {
    let lists = description
        .lines()
        .filter_map(|line| line.split_once(':'))
        .filter(|(label, _)| {
            label
                .trim_matches([' ', '-', '*', '\t'])
                .replace(' ', "-")
                .eq_ignore_ascii_case("depends-on")
        });
    lists
        .flat_map(|(_, list)| list.split([',', ' ', '*']))
        .map(|key| key.trim().trim_end_matches('.'))
        .filter(|key| !key.is_empty())
}

/// `open`, and each of `known` that is open no longer as `read` gives it.
pub(super) fn with_closed(
    cx: &Context,
    mut open: Vec<Issue>,
    known: &[&str],
    read: impl Fn(&str) -> Result<Issue>,
) -> Vec<Issue> {
    let listed: HashSet<&str> = open.iter().map(|issue| issue.key.as_str()).collect();
    let left: Vec<&str> = known
        .iter()
        .copied()
        .filter(|key| open.len() <= MOST_ISSUES && !listed.contains(key))
        .collect();
    for (done, key) in left.iter().enumerate() {
        cx.progress("reading closed issues", done, Some(left.len()));
        match read(key) {
            Ok(closed) => open.push(Issue {
                key: (*key).to_owned(),
                ..closed
            }),
            Err(error) => cx.notice(format!(
                "{key} is no longer listed, and its task stays open: {error}"
            )),
        }
    }
    open
}
