//! The versions of shared data.

use std::fmt;

use rigger_workspace::{Error, Result};

/// The version of the lines that this rigger writes. It reads the earlier ones too.
pub(super) const FORMAT: u64 = 2;

pub(super) fn damaged(source: &str, why: impl fmt::Display) -> Error {
    Error::refused(format!("{source} is damaged: {why}"), "nothing was changed")
}

pub(super) fn check_format(source: &str, format: Option<u64>) -> Result<u64> {
    match format {
        Some(format @ 1..=FORMAT) => Ok(format),
        Some(format) if format > 0 => Err(Error::refused(
            format!("{source} has format {format}, which is newer than this rigger reads"),
            "install a newer rigger; nothing was changed",
        )),
        _ => Err(damaged(source, "it does not state its format")),
    }
}
