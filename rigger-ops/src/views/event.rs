//! Events.

use rigger_core::text::{count, joined, one_line};
use rigger_core::{Event, Fate, Kind, short_hash};

use crate::event::{Noted, Resolved, Revised, Revision, Shipped, Shown, WholeCommit};
use crate::{Clock, Screen, View};

/// The id, the day, the kind and the summary.
pub(crate) fn row(clock: &dyn Clock, event: &Event) -> [String; 4] {
    // A commit that is no event is known by its hash.
    let hash = event
        .commit_hash
        .as_deref()
        .filter(|_| event.id.0 < 0)
        .map(short_hash);
    [
        format!("[{}]", hash.map_or(event.id.to_string(), str::to_owned)),
        clock.day(event.at).to_string(),
        event.label().to_owned(),
        rigger_packet::summary(event.own_words()),
    ]
}

const MOST_FILES: usize = 200;

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        let event = &self.stored;
        let kind = if event.is_outdated() {
            event.kind.as_str()
        } else {
            event.label()
        };
        let answers = joined(self.answers.iter().map(|id| format!("[{id}]")), " and ");
        let facts = [
            Some(match &self.commit {
                Some(commit) if self.event.is_none() => format!(
                    "[{}] {}",
                    short_hash(&commit.commit_hash),
                    screen.day(event.at)
                ),
                _ => format!("[{}] {}", event.id, screen.day(event.at)),
            }),
            Some(kind.to_owned()),
            Some(event.author.to_string()),
            event
                .asked_by
                .as_ref()
                .map(|neighbour| format!("{neighbour} asks")),
            event.due.map(|due| format!("due {due}")),
            event
                .principle
                .as_ref()
                .map(|principle| format!("principle: {principle}")),
            event.task.map(|task| format!("task {task}")),
            event.target.map(|target| format!("follows [{target}]")),
            (!answers.is_empty()).then(|| format!("see {answers}")),
            event.commit_hash.clone(),
        ];
        let mut text = joined(facts.iter().flatten().chain(&self.marks), " · ");
        if !event.files.is_empty() {
            text += &format!("\nfiles: {}", event.files.join(", "));
        }
        match &self.commit {
            Some(commit) => text + &whole_commit(commit),
            None => format!("{text}\n\n{}", event.body),
        }
    }
}

fn whole_commit(commit: &WholeCommit) -> String {
    let mut text = format!(" · by {}", one_line(&commit.author));
    if let Some(revert) = &commit.reverted_by {
        text += &format!(" · reverted by [{}]", short_hash(revert));
    }
    text += &format!("\n\n{}\n", commit.message);
    for file in commit.files.iter().take(MOST_FILES) {
        text += &format!("\n{:<8}{}", file.status.as_str(), one_line(&file.path));
        if let Some(from) = &file.from {
            text += &format!(" (was {})", one_line(from));
        }
    }
    if commit.files.len() > MOST_FILES {
        text += &format!(
            "\n({}; `--json` lists them)",
            count(commit.files.len() - MOST_FILES, "more file")
        );
    }
    text
}

impl View for Noted {
    fn text(&self, _: &Screen) -> String {
        let event = &self.event;
        let noun = if event.kind == Kind::Next.as_str() {
            "next step"
        } else {
            event.kind
        };
        let verb = if self.changed {
            "Recorded"
        } else {
            "Already recorded as"
        };
        let replaces = event
            .replaces
            .map(|old| format!(", in place of [{old}]"))
            .unwrap_or_default();
        let mut text = format!(
            "{verb} {noun} [{}] in {}{replaces}.",
            event.id, event.project
        );
        for similar in &self.similar {
            let relation = if similar.says_the_same {
                "says nearly the same"
            } else {
                "is on the same subject"
            };
            text += &format!(
                "\n[{}] {relation}: {}",
                similar.event.id,
                rigger_packet::summary(similar.event.own_words())
            );
        }
        if !self.similar.is_empty() {
            text += "\nIf yours takes the place of one, send it again with that id as `supersedes`. It is not recorded twice.";
        }
        text
    }
}

impl View for Shipped {
    fn text(&self, _: &Screen) -> String {
        format!(
            "{} shipped ({}), recorded as [{}].",
            self.shipped.version, self.shipped.delivery, self.event.id
        )
    }
}

impl View for Resolved {
    fn text(&self, _: &Screen) -> String {
        let resolved = &self.resolved;
        let noun = if resolved.was == Kind::Wish {
            "Wish"
        } else {
            "Question"
        };
        let fate = resolved.fate.map_or("open again", Fate::as_str);
        let mut text = format!("{noun} [{}] is {fate}.", resolved.id);
        text.extend(
            resolved
                .decision
                .map(|id| format!(" Recorded decision [{id}].")),
        );
        text.extend(resolved.task.map(|id| format!(" Added task [{id}].")));
        text.extend(
            resolved
                .retracted
                .iter()
                .map(|id| format!(" Retracted [{id}].")),
        );
        text
    }
}

impl View for Revised {
    fn text(&self, _: &Screen) -> String {
        let id = self.event.id;
        let old = self.event.replaces.unwrap_or_default();
        match self.revision {
            Revision::Pin if self.changed => format!("Pinned [{id}]."),
            Revision::Pin => format!("[{id}] is already pinned."),
            Revision::Unpin if self.changed => format!("Unpinned [{id}]."),
            Revision::Unpin => format!("[{id}] is not pinned."),
            Revision::Amend { .. } => format!("Recorded {} [{id}] in place of [{old}].", self.kind),
            Revision::Retract { .. } => format!("Retracted [{old}] by [{id}]."),
        }
    }
}
