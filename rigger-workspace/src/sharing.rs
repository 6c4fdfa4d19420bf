//! Where each project is shared, and how far this machine has got.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use rigger_core::text::one_line;
use rigger_core::{ProjectKind, limits};
use rigger_git::Mirror;
use rigger_os::file;
use rigger_store::exchange::SHARE;
use rigger_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::{Context, Place, Result};

/// Where a project is shared, and how far this machine has got.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub remote: String,
    pub reference: String,
    /// The name that teammates see on what is written here.
    pub me: String,
    /// The remote's commit that has been merged. It lies in the record, so a restore takes it back
    /// too.
    pub merged: Option<String>,
    /// Whether the remote is known to have all but the outbox.
    pub is_seeded: bool,
}

impl Sharing {
    pub fn address(&self) -> String {
        format!("{} at {}", self.reference, self.remote)
    }
}

fn stored(cx: &Context, place: &Place) -> Result<Option<Sharing>> {
    cx.read(|reader| Ok(reader.setting(place.id(), SHARE)?))
}

pub fn of(cx: &Context, place: &Place) -> Result<Option<Sharing>> {
    let Some(sharing) = stored(cx, place)? else {
        return Ok(None);
    };
    Ok(allows(cx, place, &sharing)?.then_some(sharing))
}

/// Where a project is shared, if it is.
pub fn address(cx: &Context, place: &Place) -> Result<Option<String>> {
    Ok(of(cx, place)?.as_ref().map(Sharing::address))
}

pub fn is_shared(cx: &Context, place: &Place) -> Result<bool> {
    Ok(of(cx, place)?.is_some())
}

/// The same inside a transaction.
pub(crate) fn is_shared_in(reader: &Reader, place: &Place) -> Result<bool> {
    Ok(reader
        .setting::<Option<Sharing>>(place.id(), SHARE)?
        .is_some())
}

/// The setting that lists every address that the project has been shared at.
const ADDRESSES: &str = "shared at";

/// Where the project was once shared, and is not now.
pub fn former_addresses(cx: &Context, place: &Place) -> Result<Vec<String>> {
    let mut addresses: BTreeSet<String> =
        cx.read(|reader| Ok(reader.setting(place.id(), ADDRESSES)?))?;
    if let Some(present) = address(cx, place)? {
        addresses.remove(&present);
    }
    Ok(addresses.into_iter().collect())
}

/// Stores where the project is shared, and remembers where it was.
pub fn store(writer: &Writer, place: &Place, sharing: Option<&Sharing>) -> Result<()> {
    let old: Option<Sharing> = writer.setting(place.id(), SHARE)?;
    if old.as_ref() == sharing {
        return Ok(());
    }
    if let Some(old) = old.filter(|old| sharing.is_none_or(|new| new.address() != old.address())) {
        let mut addresses: BTreeSet<String> = writer.setting(place.id(), ADDRESSES)?;
        addresses.insert(old.address());
        writer.set_setting(place.id(), ADDRESSES, &addresses)?;
    }
    Ok(writer.set_setting(place.id(), SHARE, &sharing.cloned())?)
}

pub fn lock(cx: &Context, place: &Place) -> Result<File> {
    cx.lock(&format!("share-{}", place.id()))
}

pub fn cache_dir(cx: &Context, place: &Place) -> PathBuf {
    cx.settings
        .data_dir
        .join("share")
        .join(format!("{}.git", place.id()))
}

pub fn my_name(cx: &Context, place: &Place) -> String {
    let dir = if place.project.kind == ProjectKind::Repo && place.root.is_dir() {
        &place.root
    } else {
        &cx.settings.data_dir
    };
    let variables = || {
        ["GIT_AUTHOR_NAME", "USER", "USERNAME"]
            .iter()
            .find_map(|name| cx.settings.variable(name))
            .map(str::to_owned)
    };
    let name = one_line(
        &rigger_git::user_name(dir)
            .or_else(variables)
            .unwrap_or_default(),
    );
    if name.is_empty() {
        "a teammate".to_owned()
    } else {
        rigger_core::text::cut(&name, 100).into_owned()
    }
}

/// Makes a restored record share where the user has since chosen to, or nowhere.
pub fn after_restore(cx: &Context) -> Result<()> {
    for place in cx.all_places()? {
        if is_shared(cx, &place)? {
            continue;
        }
        let old = stored(cx, &place)?;
        if let Some((reference, remote)) = chosen(cx, &place)? {
            let me = old.map_or_else(|| my_name(cx, &place), |old| old.me);
            let moved = Sharing {
                remote,
                reference,
                me,
                ..Sharing::default()
            };
            cx.write(|writer| Ok(writer.set_setting(place.id(), SHARE, &Some(moved))?))?;
        } else if let Some(old) = old {
            turn_off(cx, &place)?;
            cx.notice(format!(
                "{} is not shared, though this copy had it in {}",
                place.name(),
                old.address()
            ));
        }
    }
    Ok(())
}

pub fn turn_off(cx: &Context, place: &Place) -> Result<()> {
    let _turn = lock(cx, place)?;
    consent(cx, place, None)?;
    cx.write(|writer| {
        store(writer, place, None)?;
        Ok(writer.mark_sent(place.id(), i64::MAX)?)
    })?;
    Mirror::clear(&cache_dir(cx, place));
    Ok(())
}

/// Where the user last chose to share is kept beside the record, so that no restore takes it back.
fn path(cx: &Context, place: &Place) -> PathBuf {
    cx.settings
        .data_dir
        .join("share")
        .join(format!("{}.remote", place.project.uid))
}

/// `None` is nowhere.
pub fn consent(cx: &Context, place: &Place, sharing: Option<&Sharing>) -> Result<()> {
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
fn allows(cx: &Context, place: &Place, sharing: &Sharing) -> Result<bool> {
    Ok(given(cx, place)?.is_none_or(|given| given == sharing.address()))
}

/// The ref and the remote that were last chosen.
fn chosen(cx: &Context, place: &Place) -> Result<Option<(String, String)>> {
    Ok(given(cx, place)?.and_then(|given| {
        given
            .split_once(" at ")
            .map(|(a, b)| (a.to_owned(), b.to_owned()))
    }))
}
