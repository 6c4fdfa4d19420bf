//! Releases, from tags.

use std::collections::{BTreeMap, BTreeSet};

use rigger_core::text::{cut, shell_word};
use rigger_core::{Number, Timestamp, Version, Worktree};
use rigger_store::Writer;

use crate::{Caller, Place, Result, sittings, versions};

/// The release tags that this machine's checkout had when it was last read.
const SEEN: &str = "tags";

/// A version's earliest tag.
#[derive(Debug)]
pub struct Tagged {
    pub tag: String,
    pub name: String,
    pub at: Timestamp,
    pub commit: String,
}

/// Ships what is tagged and unships what no longer is.
pub fn store(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    releases: BTreeMap<Number, Tagged>,
) -> Result<Changes> {
    let seen: BTreeSet<String> = writer.setting(place.id(), SEEN)?;
    let mut untagged = Vec::new();
    let mut known = BTreeMap::new();
    for mut version in writer.versions(place.id())? {
        // A tag that only a teammate has fetched was never ours to lose.
        if !releases.contains_key(&version.number)
            && version.tag.as_ref().is_some_and(|tag| seen.contains(tag))
        {
            version.tag = None;
            version.tagged_at = None;
            version.delivery = version.delivery.filter(|_| version.delivery_declared);
            writer.save(&mut version)?;
            untagged.push(version.clone());
        }
        known.insert(version.number, version);
    }
    writer.set_setting(
        place.id(),
        SEEN,
        &releases
            .values()
            .map(|it| it.tag.clone())
            .collect::<BTreeSet<_>>(),
    )?;
    let mut shipped = Vec::new();
    for (number, Tagged { tag, name, at, .. }) in releases {
        if known
            .get(&number)
            .is_some_and(|it| (it.tag.as_ref(), it.tagged_at) == (Some(&tag), Some(at)))
        {
            continue;
        }
        let mut version = versions::stored_or_new(writer, place.id(), &name)?;
        let is_new = version.shipped_at().is_none();
        let is_newly_dated = version.dated_at().is_none();
        version.tag = Some(tag);
        version.tagged_at = Some(at);
        versions::put(writer, &mut version)?;
        if is_new {
            sittings::note_shipped(caller, writer, place, &version)?;
        }
        shipped.extend(is_newly_dated.then_some(version));
    }
    Ok(Changes { shipped, untagged })
}

/// For a checkout that has never had the tags that were seen before it, and so has not lost them.
pub fn forget_seen(writer: &Writer, place: &Place) -> Result<()> {
    Ok(writer.set_setting(place.id(), SEEN, &BTreeSet::<String>::new())?)
}

/// Gives their tags back to the versions that have lost them on another machine.
pub fn restore(
    writer: &Writer,
    place: &Place,
    mut releases: BTreeMap<Number, Tagged>,
) -> Result<()> {
    for mut version in writer
        .versions(place.id())?
        .into_iter()
        .filter(|version| version.tag.is_none())
    {
        if let Some(release) = releases.remove(&version.number) {
            version.tag = Some(release.tag);
            version.tagged_at = Some(release.at);
            writer.save(&mut version)?;
        }
    }
    Ok(())
}

#[derive(Debug, Default)]
pub struct Changes {
    /// The versions that are newly shipped, lowest first.
    pub shipped: Vec<Version>,
    /// Those whose tags are gone.
    pub untagged: Vec<Version>,
}

/// What to do about tags that look like releases and are not counted.
pub fn prefix_hint(worktree: &Worktree) -> Option<String> {
    let prefix = shell_word(&cut(worktree.other_prefix.as_deref()?, 60));
    Some(format!(
        "Some tags are not counted as releases; `rigger project set --tag-prefix {prefix}` counts them"
    ))
}
