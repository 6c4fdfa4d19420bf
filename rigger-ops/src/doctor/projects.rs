//! Each project's directory, wishes and releases.

use std::collections::HashSet;
use std::path::Path;

use rigger_core::text::{count, joined};
use rigger_core::{Project, ProjectKind, Version, VersionStatus};
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use super::findings::Findings;
use crate::{Context, Place, Result, hub};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Projects {
    pub missing_paths: Vec<MissingPath>,
    pub never_synced: Vec<String>,
    pub closed_without_a_tag: Vec<Untagged>,
    pub one_step_apart: Vec<OneStepApart>,
    pub wishes_left_in_the_hub: Vec<WishesLeft>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MissingPath {
    pub project: String,
    pub path: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Untagged {
    pub project: String,
    pub version: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OneStepApart {
    pub project: String,
    pub closed: String,
    pub tagged: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WishesLeft {
    pub project: String,
    pub wishes: usize,
}

pub(super) fn check(cx: &Context, findings: &mut Findings, places: &[Place]) -> Result<Projects> {
    let mut found = Projects::default();
    for place in places
        .iter()
        .filter(|place| place.project.kind != ProjectKind::Service)
    {
        let Project {
            name, path, kind, ..
        } = &place.project;
        let word = place.word();
        if !Path::new(path).is_dir() {
            findings.fault(
                format!("{name} is not at {path}"),
                format!("`rigger project set {word} --path DIR` says where it is"),
            );
            found.missing_paths.push(MissingPath {
                project: name.clone(),
                path: path.clone(),
            });
        }
        if let Some((file, wishes)) = hub::new_wishes(cx, place)? {
            findings.fault(
                format!(
                    "{name}: {file} has {} that the record has not",
                    count(wishes, "wish")
                ),
                format!("`rigger import {word}` takes it in"),
            );
            found.wishes_left_in_the_hub.push(WishesLeft {
                project: name.clone(),
                wishes,
            });
        }
        if *kind == ProjectKind::Repo {
            cx.read(|reader| check_releases(reader, findings, &mut found, place))?;
        }
    }
    Ok(found)
}

fn check_releases(
    reader: &Reader,
    findings: &mut Findings,
    found: &mut Projects,
    place: &Place,
) -> Result<()> {
    let name = place.name();
    let word = place.word();
    let mut shipped = reader.versions(place.id())?;
    if reader
        .worktrees(place.id())?
        .iter()
        .all(|worktree| worktree.fingerprint.is_none())
    {
        findings.fault(
            format!("git has never been read for {name}"),
            format!("`rigger sync {word}` reads it"),
        );
        found.never_synced.push(name.to_owned());
    }
    shipped.retain(|version| version.status() == VersionStatus::Shipped);
    let untagged: Vec<&Version> = shipped
        .iter()
        .filter(|version| version.tag.is_none())
        .collect();
    match untagged[..] {
        [] => {}
        [only] => findings.fault(
            format!("{name} {} is closed without a tag", only.name),
            format!("`git tag {} COMMIT` tags it", only.name),
        ),
        [first, .., last] => findings.fault(
            format!(
                "{name} has {} versions closed without a tag, from {} to {}",
                untagged.len(),
                first.name,
                last.name
            ),
            "`git fetch --tags` brings the tags that this clone lacks, and `git tag VERSION \
             COMMIT` makes one",
        ),
    }
    found
        .closed_without_a_tag
        .extend(untagged.iter().map(|it| Untagged {
            project: name.to_owned(),
            version: it.name.clone(),
        }));
    // A version that was closed beside a tag that nobody planned is often one release under two
    // numbers.
    for (closed, tagged) in shipped
        .windows(2)
        .flat_map(|pair| [(&pair[0], &pair[1]), (&pair[1], &pair[0])])
    {
        let steps = closed
            .number
            .0
            .iter()
            .zip(tagged.number.0)
            .fold(0u64, |steps, (a, b)| steps.saturating_add(a.abs_diff(b)));
        if closed.tag.is_none() && tagged.tag.is_some() && !tagged.planned && steps == 1 {
            found.one_step_apart.push(OneStepApart {
                project: name.to_owned(),
                closed: closed.name.clone(),
                tagged: tagged.name.clone(),
            });
        }
    }
    let ids: HashSet<_> = shipped.iter().map(|version| Some(version.id)).collect();
    let left: Vec<_> = reader
        .open_tasks(place.id())?
        .into_iter()
        .filter(|task| ids.contains(&task.version))
        .collect();
    if !left.is_empty() {
        let some = joined(
            left.iter().take(5).map(|task| format!("[{}]", task.id)),
            ", ",
        );
        findings.fault(
            format!(
                "{name} has {} in versions that have shipped, such as {some}",
                count(left.len(), "open task")
            ),
            "`rigger task move TASK VERSION` carries one over, and `rigger task close TASK` \
             closes it",
        );
    }
    Ok(())
}
