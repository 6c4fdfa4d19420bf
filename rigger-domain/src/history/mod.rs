//! What a checkout's commits tell of some work, a file or a line.

pub mod files;
pub(crate) mod find;
pub mod making;
pub mod rank;
pub mod sequel;
