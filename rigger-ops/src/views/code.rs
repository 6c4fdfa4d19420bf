//! The story of some code.

use rigger_core::short_hash;
use rigger_core::text::{count, joined, one_line};

use crate::search::{Chapter, Cited, CodeStory, LineRange, Mention};
use crate::{Screen, View};

const MOST_BESIDE: usize = 5;

fn lines(ranges: &[LineRange]) -> String {
    let one = |LineRange { start, end }: &LineRange| {
        if start == end {
            start.to_string()
        } else {
            format!("{start}-{end}")
        }
    };
    let is_one = matches!(ranges, [only] if only.start == only.end);
    format!(
        "{} {}",
        if is_one { "line" } else { "lines" },
        joined(ranges.iter().map(one), ", ")
    )
}

fn mention(commit: &Mention) -> String {
    format!(
        "[{}] {} · {}",
        short_hash(&commit.commit_hash),
        commit.date,
        commit.subject
    )
}

fn reasoned(commit: &Mention) -> String {
    match &commit.reason {
        Some(reason) => format!("{} — {reason}", mention(commit)),
        None => mention(commit),
    }
}

fn note(event: &Cited) -> String {
    format!(
        "[{}] {} · {} · {}",
        event.name(),
        event.date,
        event.kind,
        event.line
    )
}

/// The first few of `items`, each after `label`.
fn labelled(label: &str, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items.len().saturating_sub(MOST_BESIDE);
    let mut lines: Vec<_> = items
        .take(MOST_BESIDE)
        .map(|item| format!("{label} {item}"))
        .collect();
    if more > 0 {
        lines.push(format!("({more} more; `--json` lists them)"));
    }
    lines
}

fn chapter(chapter: &Chapter) -> String {
    let mut details = Vec::new();
    if chapter.ends_the_clone {
        let lines = if chapter.lines.is_empty() {
            "the file".to_owned()
        } else {
            lines(&chapter.lines)
        };
        return format!(
            "{}\n    this shallow clone ends here, so {lines} may be older; `git fetch --unshallow` gets the rest",
            mention(&chapter.commit)
        );
    }
    if !chapter.lines.is_empty() {
        let how = if chapter.formatting {
            "only formatted"
        } else {
            "wrote"
        };
        details.push(format!(
            "{} {how} {}",
            one_line(&chapter.author),
            lines(&chapter.lines)
        ));
    }
    details.extend(
        chapter
            .commit
            .reason
            .iter()
            .map(|reason| format!("why: {reason}")),
    );
    details.extend(labelled("reverts", chapter.reverts.iter().map(mention)));
    details.extend(labelled(
        "reverted by",
        chapter.reverted_by.iter().map(reasoned),
    ));
    details.extend(labelled(
        "followed up by",
        chapter.follow_ups.iter().map(reasoned),
    ));
    let tasks = chapter
        .tasks
        .iter()
        .map(|task| format!("{}: {}", task.id, one_line(&task.title)));
    details.extend(labelled("for task", tasks));
    details.extend(labelled("with", chapter.decisions.iter().map(note)));
    let details: String = details.iter().map(|line| format!("\n    {line}")).collect();
    mention(&chapter.commit) + &details
}

impl View for CodeStory {
    fn text(&self, _: &Screen) -> String {
        let place = self
            .lines
            .map(|it| format!(", {}", lines(&[it])))
            .unwrap_or_default();
        let commits = count(self.commits.len() + self.commits_omitted, "commit");
        let mut parts = vec![format!("{}{place}: {commits}", one_line(&self.path))];
        if !self.uncommitted.is_empty() {
            parts.push(format!("Not committed yet: {}", lines(&self.uncommitted)));
        }
        if !self.notes.is_empty() {
            parts.push(joined(self.notes.iter().map(note), "\n"));
        }
        if !self.commits.is_empty() {
            parts.push(joined(self.commits.iter().map(chapter), "\n"));
        }
        if !self.earlier.is_empty() {
            parts.push(format!(
                "Before that:\n{}",
                joined(self.earlier.iter().map(chapter), "\n")
            ));
        }
        if self.commits_omitted > 0 {
            parts.push(format!(
                "({} not shown; `--limit` shows more)",
                count(self.commits_omitted, "commit")
            ));
        }
        parts.join("\n\n")
    }
}
