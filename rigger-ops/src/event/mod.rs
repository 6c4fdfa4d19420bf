//! Events: recording, correcting and reading them.

mod described;
mod lookup;
mod note;
mod resolve;
mod revise;
mod show;
mod timeline;

pub use described::Described;
pub(crate) use lookup::find;
pub use note::{Note, Noted, Shipped, asker, note, note_everywhere, ship};
pub use resolve::{Resolved, resolve};
pub use revise::{Revised, Revision, revise};
pub use rigger_domain::notes::Shipment;
pub use rigger_domain::questions::Resolution;
pub use show::{Shown, WholeCommit, show};
pub use timeline::{Cursor, Happening, Timeline, timeline};
