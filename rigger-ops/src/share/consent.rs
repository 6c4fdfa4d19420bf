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
    let address = sharing.map(Sharing::address).unwrap_or_default();
    if given(cx, place)?.as_ref() != Some(&address) {
        file::replace(&path(cx, place), address.as_bytes())?;
    }
    Ok(())
}

fn given(cx: &Context, place: &Place) -> Result<Option<String>> {
    Ok(file::read_if_present(&path(cx, place), limits::EVENT)?.map(|given| given.text))
}

/// A record that was copied to a new directory comes with no choice but its own.
pub(super) fn allows(cx: &Context, place: &Place, sharing: &Sharing) -> Result<bool> {
    Ok(given(cx, place)?.is_none_or(|given| given == sharing.address()))
}

/// The ref and the remote that were last chosen.
pub(super) fn chosen(cx: &Context, place: &Place) -> Result<Option<(String, String)>> {
    Ok(given(cx, place)?.and_then(|given| given.split_once(" at ").map(|(a, b)| (a.to_owned(), b.to_owned()))))
}
