//! Supervised runs: a task goes in, and a validated branch or a reviewed merge comes out.
//!
//! [`dispatch`] starts a detached supervisor. It runs the user's assistant in a sandbox, validates
//! and commits the work, and writes each step to the run's journal, from which [`fleet`] folds the
//! status.

mod brief;
pub mod channel;
pub mod clean;
pub mod config;
pub mod dispatch;
pub mod fleet;
pub mod gate;
mod github;
pub mod journal;
mod landing;
mod mask;
pub mod network;
mod output;
mod sandbox;
pub mod source;
mod supervise;
mod supervisor;
mod validate;
pub mod verdict;
mod views;
mod work;

pub use supervise::supervise;
