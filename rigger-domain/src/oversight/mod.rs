//! The owner's view of every project. The arithmetic is in [`rigger_core::oversight`].

pub mod calendar;
pub mod glance;
pub mod inbox;
pub mod links;
pub mod pick;
pub mod profile;
pub mod retro;
pub mod week;
