//! `find`.

use std::collections::HashMap;

use rigger_core::text::{count, one_line};
use rigger_core::{
    Date, Document, DocumentId, DocumentKind, ProjectId, Section, Sitting, SittingId, Task, TaskId,
    TaskStatus, Timestamp, Version, limits,
};
use rigger_domain::search::{self, Find, Indexes};
use rigger_store::Reader;
use rigger_store::search::Found;
use rigger_store::vectors::Meaning;
use rigger_workspace::history::{self, Haste};
use rigger_workspace::meaning;
use schemars::JsonSchema;
use serde::Serialize;

use super::cited::Cited;
use crate::{Clock, Context, Error, Place, Result, sync};

/// The hits by sort, and under `hits` all of them in one order.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    pub events: Vec<FoundEvent>,
    pub documents: Vec<FoundDocument>,
    pub tasks: Vec<FoundTask>,
    pub diary: Vec<FoundDocument>,
    pub versions: Vec<FoundVersion>,
    /// The commits that are no event.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<FoundCommit>,
    /// From the repository's own documents.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<FoundSection>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sittings: Vec<FoundSitting>,
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub spans_projects: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundEvent {
    #[serde(flatten)]
    pub event: Cited,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundDocument {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub slug: String,
    pub title: String,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundTask {
    pub id: TaskId,
    pub title: String,
    pub status: TaskStatus,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundVersion {
    pub version: String,
    pub title: Option<String>,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundCommit {
    pub commit_hash: String,
    pub subject: String,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundSection {
    pub path: String,
    pub line: usize,
    pub heading: String,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundSitting {
    pub id: SittingId,
    pub project: String,
    pub snippet: String,
}

rigger_core::words! {
    /// The list that has more about a hit.
    List, "a list" {
        Events = "events",
        Documents = "documents",
        Tasks = "tasks",
        Diary = "diary",
        Versions = "versions",
        Commits = "commits",
        Sections = "sections",
        Sittings = "sittings",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    #[serde(rename = "in")]
    pub list: List,
    pub id: String,
    pub project: String,
    pub kind: &'static str,
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    pub text: String,
}

impl Findings {
    fn add(
        &mut self,
        cx: &Context,
        reader: &Reader,
        place: &Place,
        found: Found,
        snippet: String,
    ) -> Result<()> {
        let project = place.name().to_owned();
        let date = found.at().map(|at| cx.day(at));
        let mut text = snippet.clone();
        let (list, id, kind) = match found {
            Found::Event(event) => {
                let cited = Cited::read(cx, reader, place, &event, Some(&snippet))?;
                text = cited.line.clone();
                self.events.push(FoundEvent {
                    event: cited,
                    snippet,
                });
                (List::Events, event.id.to_string(), event.label())
            }
            Found::Task(Task {
                id, title, status, ..
            }) => {
                self.tasks.push(FoundTask {
                    id,
                    title,
                    status,
                    project,
                    snippet,
                });
                (List::Tasks, id.to_string(), "task")
            }
            Found::Commit(_, commit) => {
                let id = rigger_core::short_hash(&commit.hash).to_owned();
                self.commits.push(FoundCommit {
                    subject: commit.subject(),
                    commit_hash: commit.hash,
                    project,
                    snippet,
                });
                (List::Commits, id, "commit")
            }
            Found::Section(_, section) => {
                if !history::is_current(cx, place, &section)? {
                    return Ok(());
                }
                let Section {
                    path,
                    line,
                    heading,
                    ..
                } = section;
                let id = format!("{}:{line}", one_line(&path));
                self.sections.push(FoundSection {
                    path,
                    line,
                    heading,
                    project,
                    snippet,
                });
                (List::Sections, id, "section")
            }
            Found::Sitting(Sitting { id, .. }) => {
                self.sittings.push(FoundSitting {
                    id,
                    project,
                    snippet,
                });
                (List::Sittings, id.to_string(), "sitting")
            }
            Found::Version(Version { name, title, .. }) => {
                self.versions.push(FoundVersion {
                    version: name.clone(),
                    title,
                    project,
                    snippet,
                });
                (List::Versions, name, "version")
            }
            Found::Document(Document {
                id,
                kind,
                slug,
                title,
                updated_at,
                ..
            }) => {
                let document = FoundDocument {
                    id,
                    kind,
                    slug: slug.clone(),
                    title,
                    updated_at,
                    project,
                    snippet,
                };
                if kind == DocumentKind::Diary {
                    self.diary.push(document);
                    (List::Diary, id.to_string(), "diary")
                } else {
                    self.documents.push(document);
                    (List::Documents, slug, "document")
                }
            }
        };
        self.hits.push(Hit {
            list,
            id,
            project: place.name().to_owned(),
            kind,
            date,
            text,
        });
        Ok(())
    }
}

pub fn find(cx: &Context, find: &Find) -> Result<Findings> {
    let only = match &find.project {
        Some(name) => Some(cx.place(Some(name))?),
        None if find.query.is_none() => cx.here()?,
        None => None,
    };
    let project = only.as_ref().map(Place::id);
    let mut here = if only.is_some() || find.query.is_none() {
        only.clone()
    } else {
        cx.here()?
    };
    if let Some(here) = here.as_mut().filter(|_| find.query.is_some()) {
        sync::catch_up(cx, here);
        history::or_without(cx, || read_history(cx, here));
    }
    let mut places = match only {
        Some(only) => vec![only],
        None => cx.all_places()?,
    };
    let spans_projects = places.len() > 1;
    if project.is_none() || (find.only_pinned && find.query.is_none()) {
        places.extend(cx.place_of_rules()?.filter(|it| Some(it.id()) != project));
    }
    // Documents are those of the worktree that we stand in.
    if let Some(here) = here
        && let Some(own) = places.iter_mut().find(|it| it.id() == here.id())
    {
        *own = here;
    }
    let by_id: HashMap<ProjectId, &Place> =
        places.iter().map(|place| (place.id(), place)).collect();
    let search_in = |indexes: Indexes| {
        cx.read(|reader| {
            let mut findings = Findings {
                spans_projects,
                ..Findings::default()
            };
            for hit in search::hits(cx, reader, indexes, find, &places, project)? {
                if let Some(place) = by_id.get(&hit.found.project()) {
                    findings.add(cx, reader, place, hit.found, hit.snippet)?;
                }
            }
            Ok(findings)
        })
    };
    find.query
        .as_deref()
        .map(|query| limits::QUERY.check(query))
        .transpose()?;
    let meaning = meaning::of_query(cx, find.query.as_deref());
    let history = history::or_without(cx, || cx.history_if_any());
    match search_in(Indexes {
        history,
        meaning: meaning.as_ref(),
    }) {
        Err(error @ Error::Store(_)) => {
            // One of the two files beside the record may be damaged.
            let without_history = |meaning: Option<&Meaning>| {
                search_in(Indexes {
                    history: None,
                    meaning,
                })
            };
            if let Ok(findings) = without_history(meaning.as_ref()) {
                history::or_without::<()>(cx, || Err(error));
                return Ok(findings);
            }
            meaning::or_without(cx, meaning.as_ref(), without_history)
        }
        found => found,
    }
}

fn read_history(cx: &Context, place: &Place) -> Result<()> {
    history::shelve(cx, place, Haste::Command)?;
    if let Some(commits) = history::keep_up(cx, place, Haste::Command)? {
        cx.notice(format!(
            "history is still being read, newest first: {} so far",
            count(commits, "commit")
        ));
    }
    Ok(())
}
