//! Where the user last chose to share a project. It is kept beside the record, so that no restore takes it back.

use std::path::PathBuf;

use rigger_core::limits;
use rigger_os::file;

use super::Sharing;
use crate::{Context, Place, Result};

fn path(cx: &Context, place: &Place) -> PathBuf {
    cx.settings.data_dir.join("share").join(format!("{}.remote", place.project.uid))
}

/// `None` is nowhere.
pub(super) fn give(cx: &Context, place: &Place, sharing: Option<&Sharing>) -> Result<()> {
    let (path, address) = (path(cx, place), sharing.map(Sharing::address).unwrap_or_default());
    if file::read_if_present(&path, limits::EVENT)?.is_none_or(|given| given.text != address) {
        file::replace(&path, address.as_bytes())?;
    }
    Ok(())
}

/// A record that was copied to a new directory comes with no choice but its own.
pub(super) fn allows(cx: &Context, place: &Place, sharing: &Sharing) -> Result<bool> {
    Ok(file::read_if_present(&path(cx, place), limits::EVENT)?.is_none_or(|given| given.text == sharing.address()))
}
