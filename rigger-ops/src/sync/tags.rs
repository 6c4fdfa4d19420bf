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
                name: selected.name.into(),
                at: tag.at,
                commit: tag.commit,
            };
            releases.insert(selected.number, release);
        }
    }
    Ok(releases)
}
