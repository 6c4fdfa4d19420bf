//! The events of branches that are not merged.

use rigger_core::{Event, EventId, ProjectId, Side};

use crate::{Reader, Result};

impl Reader<'_> {
    /// The branches that have such events, with one step in the index for each.
    pub fn side_branches(&self, project: ProjectId, side: Side) -> Result<Vec<String>> {
        let sql = "SELECT branch FROM events INDEXED BY events_aside
                   WHERE project = ? AND side = ? AND branch > ? ORDER BY branch LIMIT 1";
        let mut names = Vec::<String>::new();
        loop {
            let last = names.last().map_or("", String::as_str);
            match self.value(sql, &[&project, &side, &last])? {
                Some(name) => names.push(name),
                None => return Ok(names),
            }
        }
    }

    /// The events that those of an open branch follow.
    pub fn replaced_on_branch(&self, project: ProjectId, branch: &str) -> Result<Vec<EventId>> {
        let sql = "SELECT target FROM events INDEXED BY events_aside
                   WHERE project = ? AND side = 'open' AND branch = ? AND target IS NOT NULL AND fate IS NOT 'retracted'";
        self.values(sql, &[&project, &branch])
    }

    /// Oldest first.
    pub fn events_of_branch(
        &self,
        project: ProjectId,
        side: Side,
        branch: &str,
    ) -> Result<Vec<Event>> {
        let clause = "INDEXED BY events_aside WHERE project = ? AND side = ? AND branch = ?";
        let mut events: Vec<Event> = self.select(clause, &[&project, &side, &branch])?;
        events.sort_by_key(|event| event.id);
        Ok(events)
    }
}
