//! What all importers have in common.

mod admit;
pub mod past;
mod taken;
mod tracker;

pub use admit::{Admitted, Earlier, admit, supersede};
pub use taken::{PassedOver, Taken};
pub use tracker::Tracker;
