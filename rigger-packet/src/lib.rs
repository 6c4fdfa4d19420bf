//! A project's record and a token budget in; a context packet out.
//!
//! The packet is what a coding assistant reads at the start of a conversation. It never passes its
//! budget, and it counts everything that it leaves out. This crate does no I/O and reads no clock.
//!
//! - [`Record`] is the input: plain structs, filled from wherever you keep your notes.
//! - [`Budget`] is the limit. It can take your own token estimator and a second limit in characters.
//! - [`Hints`] are the commands that the text names, and an [`Allowance`] says when to stop reading a large store.
//! - [`Packet`] is the result: typed sections, their [`Cost`]s, and the text and JSON renderings.
//!
//! ```
//! use rigger_packet::{Budget, Event, EventId, Kind, Packet, Record};
//!
//! let mut record = Record::new("orchard");
//! for id in (1..=100).rev() {
//!     record.events.push(Event {
//!         id: EventId(id),
//!         kind: Kind::Decision,
//!         date: "2027-01-05".parse()?,
//!         body: format!("Row {id} is watered at dawn.\n\nLess of the water evaporates then."),
//!         ..Event::default()
//!     });
//! }
//!
//! let packet = Packet::build(&record, &Budget::tokens(400))?;
//!
//! assert!(packet.tokens() <= 400);
//! assert_eq!(packet.events.len() + packet.events_omitted, 100);
//! assert!(packet.text().contains("- [100] 2027-01-05 · decision · Row 100 is watered at dawn."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]

mod allowance;
mod assignment;
mod budget;
mod build;
mod estimate;
mod fixed;
mod fold;
mod hints;
mod line;
mod packet;
mod record;
mod render;
mod select;
mod standing;

pub use allowance::Allowance;
pub use budget::{Budget, TooSmall};
pub use estimate::estimate;
pub use hints::Hints;
pub use packet::{Cost, Dropped, EventLine, Packet, QueueLine};
pub use record::{
    Answered, Assignment, Branch, Document, Event, LastSession, Origin, Passage, Queued, Record,
    Retired, SetAside, Settled, Sitting, Stage, State, Task, Unfinished, Unread,
};
pub use rigger_core::summary::{head, summary};
pub use rigger_core::{
    Date, Delivery, DocumentKind, EventId, Fate, Kind, ProjectKind, TaskId, TaskStatus, Tier,
    Timestamp,
};
pub use select::{RECENT_COMMITS, window};
