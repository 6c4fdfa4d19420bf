//! Sittings: opening, closing and listing them, and the diary that they leave.

mod chores;
mod close;
mod diary;
mod follow_up;
mod kasl;
mod open;
mod show;
pub mod supervised;
mod unfinished;

pub use close::{Closed, Closing, Draft, Ended, draft, end};
pub use diary::{DiaryEntry, diary, diary_entry};
pub use follow_up::FollowUp;
pub use open::{Listed, Started, list, start};
pub use show::{Shown, show};
pub(crate) use unfinished::unfinished;
