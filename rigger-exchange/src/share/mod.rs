//! One record on several machines, through any git remote.

mod dump;
mod exchange;
mod format;
mod outgoing;
mod receive;
mod request;
mod shards;
mod turn;

pub use dump::{Merged, dump, import_dump};
pub use exchange::{receive, receive_and_send};
pub use outgoing::unsent;
pub use request::Request;
pub use turn::forks;
pub use turn::{Shared, SharedAll, Stopped, Traffic, share, share_all, stop};
