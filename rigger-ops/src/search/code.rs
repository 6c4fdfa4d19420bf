//! The story of a file, a folder or some lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rigger_core::{Date, EventId, Logged, SittingId, TaskId, message};
use rigger_domain::history::{files, making, sequel};
use rigger_domain::packet::KINDS;
use rigger_domain::ties;
use rigger_store::Reader;
use rigger_store::history::{Lineage, Serial};
use rigger_workspace::history::{self, Haste, Lines, WorkingFile};
use rigger_workspace::typed::{self, Spot};
use schemars::JsonSchema;
use serde::Serialize;

use super::cited::Cited;
use crate::{Caller, Clock, Context, Error, Place, Result, sync};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct CodeStory {
    pub project: String,
    pub path: String,
    /// The lines that were asked about.
    pub lines: Option<LineRange>,
    /// Those of them that are not committed.
    pub uncommitted: Vec<LineRange>,
    /// What is tied to the file, pitfalls first.
    pub notes: Vec<Cited>,
    /// Newest first. For lines, these are the commits that `git blame` gives.
    pub commits: Vec<Chapter>,
    /// The commits that wrote lines which have since been only formatted, or are edited now.
    pub earlier: Vec<Chapter>,
    pub commits_omitted: usize,
}

/// Counted from 1, with both ends.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct LineRange {
    pub start: usize,
    pub end: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Mention {
    pub commit_hash: String,
    #[schemars(with = "String")]
    pub date: Date,
    pub subject: String,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Chapter {
    #[serde(flatten)]
    pub commit: Mention,
    /// Its event, if it has one.
    pub id: Option<EventId>,
    pub author: String,
    /// The lines of the working copy that come from it.
    pub lines: Vec<LineRange>,
    /// Whether it changed only their layout.
    pub formatting: bool,
    /// Whether a shallow clone ends at it, so that it stands for all that came before.
    pub ends_the_clone: bool,
    pub reverts: Vec<Mention>,
    pub reverted_by: Option<Mention>,
    /// The later commits that cite it.
    pub follow_ups: Vec<Mention>,
    /// The sitting in which it was made, with that sitting's tasks and decisions.
    pub session: Option<SittingId>,
    pub tasks: Vec<TaskName>,
    pub decisions: Vec<Cited>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TaskName {
    pub id: TaskId,
    pub title: String,
}

/// One commit's lines, counted from 0.
#[derive(Default)]
struct Part {
    lines: Vec<usize>,
    has_written: bool,
}

/// Which commits there are to tell of.
#[derive(Default)]
struct Outline {
    last: BTreeMap<Serial, Part>,
    earlier: BTreeMap<Serial, Part>,
    uncommitted: Vec<usize>,
}

fn ranges(mut lines: Vec<usize>) -> Vec<LineRange> {
    lines.sort_unstable();
    lines.dedup();
    let runs = lines.chunk_by(|line, next| line + 1 == *next);
    runs.map(|run| LineRange {
        start: run[0] + 1,
        end: run[0] + run.len(),
    })
    .collect()
}

fn outline(
    place: &Place,
    lineage: Option<&Lineage>,
    file: &WorkingFile,
    range: Range<usize>,
) -> Result<Outline> {
    let mut outline = Outline::default();
    let lines = lineage
        .map(|it| Lines::open(place, it))
        .transpose()?
        .flatten();
    let edits = lines
        .as_ref()
        .map(|it| it.edits(file))
        .transpose()?
        .flatten();
    let (Some(lineage), Some(lines), Some(edits)) = (lineage, lines, edits) else {
        outline.uncommitted.extend(range);
        return Ok(outline);
    };
    // For each committed line, the lines of the working copy that it is or that took its place.
    let mut wanted = BTreeMap::<usize, Vec<usize>>::new();
    for line in range {
        if edits.committed(line).is_none() {
            outline.uncommitted.push(line);
        }
        for at in edits.sources(line) {
            wanted.entry(at).or_default().push(line);
        }
    }
    for blamed in lines.blame(&file.path, &Vec::from_iter(wanted.keys().copied()), 0)? {
        let Some(serial) = lineage.serial(&blamed.commit)? else {
            continue;
        };
        for line in &wanted[&blamed.line] {
            let parts = match blamed.is_last && edits.committed(*line).is_some() {
                true => &mut outline.last,
                false if blamed.is_formatting => continue,
                false => &mut outline.earlier,
            };
            let part = parts.entry(serial).or_default();
            part.lines.push(*line);
            part.has_written |= !blamed.is_formatting;
        }
    }
    // A bracket that a rewrite only moved has no story of its own.
    let rewritten: HashSet<usize> = outline
        .last
        .values()
        .filter(|it| it.has_written)
        .flat_map(|it| it.lines.clone())
        .collect();
    outline.earlier.retain(|serial, part| {
        part.lines
            .retain(|line| !rewritten.contains(line) || file.is_worded(*line));
        !part.lines.is_empty() && !outline.last.contains_key(serial)
    });
    Ok(outline)
}

struct Teller<'a> {
    cx: &'a Context,
    reader: &'a Reader<'a>,
    place: &'a Place,
    lineage: &'a Lineage<'a>,
}

impl Teller<'_> {
    fn mention(&self, commit: &Logged) -> Mention {
        Mention {
            commit_hash: commit.hash.clone(),
            date: self.cx.day(commit.at),
            subject: commit.subject(),
            reason: message::reason(&commit.message),
        }
    }

    fn chapter(&self, serial: Serial, part: Part) -> Result<Chapter> {
        let Self {
            cx,
            reader,
            place,
            lineage,
        } = *self;
        let commit = lineage.commit(serial)?;
        let mentions = |commits: Vec<Logged>| commits.iter().map(|it| self.mention(it)).collect();
        let making = making::of(reader, place, &commit)?;
        let tasks = making.iter().flat_map(|it| &it.tasks);
        let decisions = making.iter().flat_map(|it| &it.decisions);
        Ok(Chapter {
            commit: self.mention(&commit),
            id: making::event_of(reader, place, &commit)?.map(|event| event.id),
            formatting: !part.lines.is_empty() && !part.has_written,
            ends_the_clone: place
                .known_worktree(reader)?
                .and_then(|it| it.boundary)
                .is_some_and(|it| it.contains(&commit.hash)),
            lines: ranges(part.lines),
            reverts: mentions(sequel::taken_back_by(lineage, &commit)?),
            reverted_by: sequel::reverted_by(lineage, &commit)?.map(|it| self.mention(&it)),
            follow_ups: mentions(sequel::follow_ups(lineage, &commit)?),
            session: making.as_ref().map(|it| it.sitting.id),
            tasks: tasks
                .map(|task| TaskName {
                    id: task.id,
                    title: task.title.clone(),
                })
                .collect(),
            decisions: decisions
                .map(|event| Cited::read(cx, reader, place, event, None))
                .collect::<Result<_>>()?,
            author: commit.author,
        })
    }

    fn chapters(&self, parts: BTreeMap<Serial, Part>) -> Result<Vec<Chapter>> {
        let mut parts = Vec::from_iter(parts);
        parts.sort_by_cached_key(|(serial, _)| Reverse(self.lineage.order(*serial)));
        parts
            .into_iter()
            .map(|(serial, part)| self.chapter(serial, part))
            .collect()
    }
}

/// Of a whole file it tells `limit` commits.
pub fn code(cx: &Context, project: Option<&str>, typed: &str, limit: usize) -> Result<CodeStory> {
    let mut place = cx.place_or_record(project)?;
    let Spot { path, lines } = typed::spot(cx, &place, typed)?;
    sync::catch_up(cx, &mut place);
    let lineage = history::lineage(cx, &place, Haste::None)?;
    let mut story = CodeStory {
        project: place.name().to_owned(),
        path,
        ..CodeStory::default()
    };
    let mut outline = Outline::default();
    if let Some(lines) = lines {
        let file = WorkingFile::read(&place, &story.path)?;
        let lines = file.within(&lines)?;
        story.lines = Some(LineRange {
            start: lines.start + 1,
            end: lines.end,
        });
        outline = self::outline(&place, lineage.as_ref(), &file, lines)?;
    } else if let Some(lineage) = &lineage {
        let all = files::changing(lineage, &story.path)?;
        let told = files::worth_telling(lineage, &all, limit);
        story.commits_omitted = all.len() - told.len();
        outline
            .last
            .extend(told.into_iter().map(|serial| (serial, Part::default())));
    }
    story.uncommitted = ranges(outline.uncommitted);

    cx.read(|reader| {
        for event in ties::tied_to(cx, reader, &place, &story.path, &KINDS)? {
            story
                .notes
                .push(Cited::read(cx, reader, &place, &event, None)?);
        }
        if let Some(lineage) = &lineage {
            let teller = Teller {
                cx,
                reader,
                place: &place,
                lineage,
            };
            story.commits = teller.chapters(outline.last)?;
            story.earlier = teller.chapters(outline.earlier)?;
        }
        Ok(())
    })?;
    let is_unknown = story.commits.len() + story.commits_omitted + story.notes.len() == 0;
    if is_unknown && cx.lacks_file(&place, &story.path) {
        return Err(Error::missing(
            format!(
                "{} has no file or version {typed}, and never had",
                place.name()
            ),
            "`rigger find WORDS` searches by words",
        ));
    }
    Ok(story)
}
