//! Questions, wishes and events as single lines.

use std::fmt;

use rigger_core::text::{cut, one_line};

use rigger_core::summary::{head, more, summary};

use crate::{Answered, Branch, Event, EventLine, Origin, QueueLine, Queued, Settled};

/// A remainder of up to this many characters is "a few words", and is not worth a count.
const FEW_CHARS: usize = 20;

const LONGEST_REASON: usize = 200;

impl From<&Queued> for QueueLine {
    fn from(queued: &Queued) -> Self {
        let head = head(&queued.body);
        Self {
            id: queued.id,
            more: more(&queued.body, &head),
            head,
            due: queued.due,
            asked_by: queued.asked_by.clone(),
            by: queued.by.clone(),
        }
    }
}

impl From<&Event> for EventLine {
    fn from(event: &Event) -> Self {
        Self {
            id: event.id,
            kind: event.fate.map_or(event.kind.as_str(), |fate| fate.as_str()),
            date: event.date,
            body: summary(&event.body),
            commit_hash: event.commit_hash.clone(),
            reason: event.reason.clone(),
            reverted: event.reverted,
            answers: event.answers.clone(),
            became: event.became,
            pinned: event.pinned,
            of_task: event.of_task,
            everywhere: event.everywhere,
            relayed: event.relayed,
            file_gone: event.file_gone,
            file_rewritten: event.file_rewritten,
            branch: event.branch.clone(),
            by: event.by.clone(),
        }
    }
}

fn name(name: &str) -> String {
    cut(&one_line(name), 40).into_owned()
}

impl fmt::Display for QueueLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "- [{}] ", self.id)?;
        if let Some(due) = self.due {
            write!(f, "(due {due}) ")?;
        }
        if let Some(neighbour) = &self.asked_by {
            write!(f, "({} asks) ", name(neighbour))?;
        }
        if let Some(writer) = &self.by {
            write!(f, "(by {}) ", name(writer))?;
        }
        f.write_str(&self.head)?;
        if self.more > FEW_CHARS || (self.more > 0 && self.head.ends_with('…')) {
            write!(f, " (+{} chars)", self.more)?;
        }
        Ok(())
    }
}

impl fmt::Display for EventLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = match &self.commit_hash {
            Some(hash) if self.id.0 < 0 => one_line(rigger_core::short_hash(hash)),
            _ => self.id.to_string(),
        };
        write!(f, "- [{id}] {} · {} · ", self.date, self.kind)?;
        if let Some(writer) = &self.by {
            write!(f, "(by {}) ", name(writer))?;
        }
        for (applies, mark) in [
            (self.everywhere, "everywhere"),
            (self.pinned && !self.everywhere, "pinned"),
            (self.relayed, "relayed"),
            (self.file_gone, "file gone"),
            (self.file_rewritten, "file rewritten since"),
            (self.reverted, "reverted"),
        ] {
            if applies {
                write!(f, "({mark}) ")?;
            }
        }
        if let Some(branch) = &self.branch {
            write!(f, "({branch}) ")?;
        }
        if let Some(task) = self.became {
            write!(f, "(now task {task}) ")?;
        }
        f.write_str(&self.body)?;
        if let Some(reason) = &self.reason {
            write!(f, " — {}", cut(&one_line(reason), LONGEST_REASON))?;
        }
        match &self.answers {
            Some(Answered {
                id,
                head: Some(head),
            }) => write!(f, " (answers [{id}]: {})", brief(head)),
            Some(Answered { id, head: None }) => write!(f, " (answers [{id}])"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_abandoned {
            "abandoned"
        } else {
            "unmerged"
        };
        write!(f, "{state} branch {}", name(&self.name))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.by, self.sitting) {
            _ if self.is_own => f.write_str("Left in this sitting")?,
            (Some(teammate), _) => write!(f, "Left by {}", name(teammate))?,
            (None, Some(id)) if self.is_open => write!(f, "Not yours: left by open sitting {id}")?,
            (None, Some(id)) => write!(f, "Left by sitting {id}")?,
            (None, None) if self.by_owner => f.write_str("Left by the owner")?,
            (None, None) => f.write_str("Left by an assistant")?,
        }
        write!(f, " on {}", self.date)?;
        if let Some(branch) = &self.branch {
            write!(f, ", for branch {}", name(branch))?;
        }
        Ok(())
    }
}

impl fmt::Display for Settled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Asked of {}: [{}] {} - {}",
            name(&self.project),
            self.id,
            brief(&self.head),
            self.fate
        )?;
        if let Some(task) = self.task {
            write!(f, ", now their task {task}")?;
        }
        if let Some(answer) = &self.answer {
            write!(f, ": {}", brief(answer))?;
        }
        Ok(())
    }
}

fn brief(text: &str) -> String {
    cut(&one_line(text), 120).into_owned()
}
