//! Decision records in the Nygard and MADR forms.

mod record;
mod status;
mod verdict;

pub use record::{Record, read};
pub use status::{Status, number_in};
