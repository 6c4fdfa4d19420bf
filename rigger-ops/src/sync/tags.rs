//! Releases, from tags.

use std::collections::{BTreeMap, BTreeSet};

use rigger_core::{Number, ReleaseTag, Timestamp, Version};
use rigger_domain::{sittings, versions};
use rigger_git::Repository;
use rigger_store::Writer;

use crate::{Context, Place, Result};

/// The release tags that this machine's checkout had when it was last read.
const SEEN: &str = "tags";

pub(super) struct Release {
    tag: String,
    name: String,
    at: Timestamp,
    pub commit: String,
}

/// Each version's earliest tag.
pub(super) fn releases(repository: &Repository, place: &Place) -> Result<BTreeMap<Number, Release>> {
    let names = repository.tag_names()?;
    let mut releases = BTreeMap::<Number, Release>::new();
    for selected in ReleaseTag::select(names.iter().map(String::as_str), place.project.tag_prefix.as_deref()) {
        let Some(tag) = repository.tag(selected.tag) else { continue };
        if releases.get(&selected.number).is_none_or(|other| tag.at < other.at) {
            let release =
                Release { tag: selected.tag.into(), name: selected.name.into(), at: tag.at, commit: tag.commit };
            releases.insert(selected.number, release);
        }
    }
    Ok(releases)
}

/// Ships what is tagged and unships what no longer is. Returns the newly shipped versions, lowest first.
pub(super) fn store(
    cx: &Context,
    writer: &Writer,
    place: &Place,
    releases: BTreeMap<Number, Release>,
) -> Result<Vec<Version>> {
    let seen: BTreeSet<String> = writer.setting(place.id(), SEEN)?;
    let mut known = BTreeMap::new();
    for mut version in writer.versions(place.id())? {
        // A tag that only a teammate has fetched was never ours to lose.
        if !releases.contains_key(&version.number) && version.tag.as_ref().is_some_and(|tag| seen.contains(tag)) {
            (version.tag, version.tagged_at) = (None, None);
            version.delivery = version.delivery.filter(|_| version.delivery_declared);
            writer.save(&mut version)?;
            let since = if version.shipped_at().is_none() { ", so it no longer counts as shipped" } else { "" };
            cx.notice(format!("the tag of {} is gone{since}", version.name));
        }
        known.insert(version.number, version);
    }
    writer.set_setting(place.id(), SEEN, &releases.values().map(|it| it.tag.clone()).collect::<BTreeSet<_>>())?;
    let mut shipped = Vec::new();
    for (number, Release { tag, name, at, .. }) in releases {
        if known.get(&number).is_some_and(|it| (it.tag.as_ref(), it.tagged_at) == (Some(&tag), Some(at))) {
            continue;
        }
        let mut version = versions::stored_or_new(writer, place.id(), &name)?;
        let (is_new, is_newly_dated) = (version.shipped_at().is_none(), version.dated_at().is_none());
        (version.tag, version.tagged_at) = (Some(tag), Some(at));
        versions::put(writer, &mut version)?;
        if is_new {
            sittings::note_shipped(cx, writer, place, &version)?;
        }
        shipped.extend(is_newly_dated.then_some(version));
    }
    Ok(shipped)
}

/// For a checkout that has never had the tags that were seen before it, and so has not lost them.
pub(super) fn forget_seen(writer: &Writer, place: &Place) -> Result<()> {
    Ok(writer.set_setting(place.id(), SEEN, &BTreeSet::<String>::new())?)
}

/// Gives their tags back to the versions that have lost them on another machine.
pub(super) fn restore(writer: &Writer, place: &Place, mut releases: BTreeMap<Number, Release>) -> Result<()> {
    for mut version in writer.versions(place.id())?.into_iter().filter(|version| version.tag.is_none()) {
        if let Some(release) = releases.remove(&version.number) {
            version.tag = Some(release.tag);
            version.tagged_at = Some(release.at);
            writer.save(&mut version)?;
        }
    }
    Ok(())
}
