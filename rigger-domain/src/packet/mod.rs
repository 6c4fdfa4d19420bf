//! Reading what a packet is chosen from. No query here grows with the project's history.

mod history;
mod line;
mod plan;
mod record;
mod relevant;
mod state;
mod task;

pub use line::line;
pub use record::{document, record, standing};
pub use relevant::{Focus, KINDS, Relevant};
pub use task::commits_naming;
