//! The owner's view of every project.

pub mod calendar;
pub mod link;
pub mod pick;
mod profiles;
pub mod retro;
pub mod show;
pub mod week;
