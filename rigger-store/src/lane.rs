//! Which part of the packet an event is in.

use rigger_core::{Author, Event, Kind};
use rusqlite::types::Value;

use crate::column::Bind;

/// The part of the packet that an event belongs to. The numbers are stored, and partial indexes
/// name them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Written = 0,
    Commit = 1,
    Question = 2,
    Wish = 3,
    NeighbourWish = 4,
    Next = 5,
    State = 6,
    /// Outdated events, which no packet shows.
    Aside = 7,
}

impl Lane {
    /// The lanes of the events that a packet accounts for.
    pub const LIVE: [Self; 5] = [
        Self::Written,
        Self::Commit,
        Self::Question,
        Self::Wish,
        Self::NeighbourWish,
    ];

    pub fn of(event: &Event) -> Self {
        match event.kind {
            _ if event.is_outdated() => Self::Aside,
            Kind::Retraction => Self::Aside,
            Kind::Next => Self::Next,
            Kind::State => Self::State,
            Kind::Question if event.fate.is_none() => Self::Question,
            Kind::Wish if event.fate.is_none() && event.asked_by.is_some() => Self::NeighbourWish,
            Kind::Wish if event.fate.is_none() => Self::Wish,
            _ if event.author == Author::Git => Self::Commit,
            _ => Self::Written,
        }
    }
}

impl Bind for Lane {
    fn bind(&self) -> Value {
        Value::Integer(*self as i64)
    }
}
