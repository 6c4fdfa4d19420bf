//! Which tags are releases.

use std::collections::BTreeMap;

use rigger_core::{Number, ReleaseTag};
use rigger_domain::releases::Tagged;
use rigger_git::Repository;

use crate::{Place, Result};

/// Each version's earliest tag.
pub(super) fn releases(repository: &Repository, place: &Place) -> Result<BTreeMap<Number, Tagged>> {
    let names = repository.tag_names()?;
    let mut releases = BTreeMap::<Number, Tagged>::new();
    for selected in ReleaseTag::select(
        names.iter().map(String::as_str),
        place.project.tag_prefix.as_deref(),
        place.name(),
    ) {
        let Some(tag) = repository.tag(selected.tag) else {
            continue;
        };
        if releases
            .get(&selected.number)
            .is_none_or(|other| tag.at < other.at)
        {
            let release = Tagged {
                tag: selected.tag.into(),
                name: selected.name,
                at: tag.at,
                commit: tag.commit,
            };
            releases.insert(selected.number, release);
        }
    }
    Ok(releases)
}

/// The prefix that may be the project's own: tags under it are passed over, and are newer than any
/// release.
pub(super) fn likely_prefix(
    repository: &Repository,
    place: &Place,
    releases: &BTreeMap<Number, Tagged>,
) -> Result<Option<String>> {
    let prefix = place.project.tag_prefix.as_deref();
    if prefix.is_some() && !releases.is_empty() {
        return Ok(None);
    }
    let names = repository.tag_names()?;
    let names = || names.iter().map(String::as_str);
    let selected = ReleaseTag::select(names(), prefix, place.name());
    let newest = releases.values().map(|release| release.at).max();
    let is_newer = |other: &ReleaseTag| {
        repository
            .tag(other.tag)
            .is_some_and(|tag| Some(tag.at) > newest)
    };
    let likely = ReleaseTag::passed_over(names(), &selected)
        .into_iter()
        .find(is_newer);
    Ok(likely.map(|it| it.prefix.to_owned()))
}
