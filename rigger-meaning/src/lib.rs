//! Text in, vector out, through a sentence-transformers model of the BERT kind. It knows no record.

mod encoder;
mod error;
mod folder;
mod hub;
mod install;
mod manifest;
mod network;
mod tokeniser;
mod weights;

pub use encoder::Encoder;
pub use error::{Error, Result};
pub use hub::Hub;
pub use install::{Source, install};
pub use manifest::Manifest;

pub const USUAL_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
