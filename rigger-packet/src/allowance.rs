//! How much of a large record is worth reading.

use rigger_core::summary::{head, summary};
use rigger_core::{Date, EventId};

use crate::{Budget, Event, EventLine, QueueLine, Queued};

/// Says when the texts read so far are more than a packet could print. The rest need only be
/// counted, as [`Unread`](crate::Unread).
#[derive(Debug, Clone, Copy)]
pub struct Allowance<'a> {
    budget: Budget<'a>,
    /// `None` has no end.
    left: Option<usize>,
    /// What a line costs beside its text, at the least.
    frame: usize,
    shown: fn(&str) -> String,
}

impl<'a> Budget<'a> {
    /// For the questions, oldest first, then the neighbours' wishes, oldest first, then the other
    /// wishes, newest first.
    pub fn queue_allowance(&self) -> Allowance<'a> {
        let line = QueueLine::from(&Queued {
            id: EventId(1),
            ..Queued::default()
        });
        self.allowance(self.room_to_read(), &line.to_string(), head)
    }

    /// For the written events of the window, newest first. Commits need one of their own.
    pub fn event_allowance(&self) -> Allowance<'a> {
        self.allowance(self.room_to_read(), &bare_event_line(), summary)
    }

    /// For the pitfalls that are older than those events, newest first.
    pub fn pitfall_allowance(&self) -> Allowance<'a> {
        self.allowance(
            Some(self.standing_share().tokens),
            &bare_event_line(),
            summary,
        )
    }

    /// The limit in tokens.
    pub fn most_tokens(&self) -> usize {
        self.limit.tokens
    }

    /// An explanation names all that is left out.
    fn room_to_read(&self) -> Option<usize> {
        (!self.explain).then_some(self.limit.tokens)
    }

    fn allowance(
        &self,
        room: Option<usize>,
        frame: &str,
        shown: fn(&str) -> String,
    ) -> Allowance<'a> {
        let left = room.map(|room| room.saturating_add(1));
        Allowance {
            budget: *self,
            left,
            frame: self.size(frame.trim_end()).tokens,
            shown,
        }
    }
}

fn bare_event_line() -> String {
    let event = Event {
        id: EventId(1),
        date: Date::constant(2027, 1, 5),
        ..Event::default()
    };
    EventLine {
        kind: "",
        ..EventLine::from(&event)
    }
    .to_string()
}

impl Allowance<'_> {
    /// Counts one more text. Pinned events are paid for elsewhere, and are not given here.
    pub fn pay(&mut self, text: &str) {
        if let Some(left) = &mut self.left {
            let cost = self.budget.size(&(self.shown)(text)).tokens;
            *left = left.saturating_sub(cost).saturating_sub(self.frame);
        }
    }

    /// Whether no further text could be printed.
    pub fn is_spent(&self) -> bool {
        self.left == Some(0)
    }
}
