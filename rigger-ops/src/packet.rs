//! The context packet.

use std::collections::HashSet;

use rigger_core::text::{cut, joined};
use rigger_core::{Task, limits};
use rigger_domain::packet::{Focus, record};
use rigger_domain::tasks;
use rigger_packet::Budget;
use rigger_store::vectors::Meaning;
use rigger_workspace::history::{self, Haste};
use rigger_workspace::meaning;
use rigger_workspace::typed::{self, Spot};
use serde::{Deserialize, Serialize};

use crate::{Context, Place, Result, TaskRef, focus, sync};

pub use rigger_packet::{Packet, head, summary};

pub const DEFAULT_BUDGET: usize = Budget::DEFAULT_TOKENS;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub budget: Option<usize>,
    /// A second limit, for an assistant that counts characters.
    pub chars: Option<usize>,
    pub explain: bool,
    pub about: Option<String>,
    /// Each is `PATH[:START[-END]]`.
    pub files: Vec<String>,
    pub task: Option<TaskRef>,
    /// For a reader who has been given the task's description already.
    pub omits_description: bool,
}

/// The packet of a project, after reading git if that has moved.
pub fn context(cx: &Context, project: Option<&str>, request: &Request) -> Result<Packet> {
    of(cx, cx.place_or_record(project)?, request)
}

pub fn of(cx: &Context, mut place: Place, request: &Request) -> Result<Packet> {
    sync::catch_up(cx, &mut place);
    as_recorded(cx, &place, request)
}

/// The packet without a look at where git's HEAD is now.
pub fn as_recorded(cx: &Context, place: &Place, request: &Request) -> Result<Packet> {
    build(cx, place, request, Haste::Command)
}

pub(crate) fn build(
    cx: &Context,
    place: &Place,
    request: &Request,
    haste: Haste,
) -> Result<Packet> {
    let named = |name| cx.read(|reader| Ok(tasks::named(reader, place, name)?));
    let mut task = request.task.as_ref().map(named).transpose()?;
    let about = request
        .about
        .clone()
        .filter(|about| !about.trim().is_empty());
    let about = about.or(task.as_ref().map(words_of));
    if let Some(task) = task.as_mut().filter(|_| request.omits_description) {
        task.description = None;
    }
    if let Some(about) = &about {
        limits::QUERY.check(about)?;
    }
    let spots = request
        .files
        .iter()
        .map(|file| typed::spot(cx, place, file));
    let spots: Vec<Spot> = spots.collect::<Result<_>>()?;
    let mut files: Vec<String> = spots.iter().map(|spot| spot.path.clone()).collect();
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    let meaning = meaning::of_query(cx, about.as_deref());
    let mut focus = Focus {
        about,
        meaning: meaning.as_ref(),
        task: task.as_ref(),
        files,
        ..Focus::default()
    };

    let mut passages = Vec::new();
    let mut lineage = None;
    let read_so_far = if focus.is_empty() {
        history::or_without(cx, || history::refresh(cx, place, haste))
    } else {
        passages = history::or_without(cx, || focus::passages(cx, place, &focus, haste));
        lineage = history::or_without(cx, || history::lineage(cx, place, haste));
        lineage.as_ref().and_then(|it| it.size_while_partial())
    };
    focus.lineage = lineage.as_ref();
    focus::add_lines(cx, place, &spots, &mut focus)?;

    let budget = Budget::tokens(request.budget.unwrap_or(DEFAULT_BUDGET))
        .with_chars(request.chars.unwrap_or(usize::MAX))
        .explained(request.explain);
    let read = |focus: &Focus| cx.read(|reader| Ok(record(cx, reader, place, focus, &budget)?));
    let with_history = focus
        .lineage
        .and_then(|_| history::or_without(cx, || read(&focus).map(Some)));
    let without_history = |meaning: Option<&Meaning>| {
        read(&Focus {
            about: focus.about.clone(),
            meaning,
            task: focus.task,
            files: focus.files.clone(),
            ..Focus::default()
        })
    };
    let mut record = with_history.map_or_else(
        || meaning::or_without(cx, focus.meaning, without_history),
        Ok,
    )?;
    record.passages = passages;
    record.unfinished = crate::session::unfinished(cx, place)?;
    record.state.commits_read_so_far = read_so_far;
    history::introduce(place, &mut record);
    if history::quotations(&mut record).next().is_some() {
        let scrubs = cx.read(|reader| Ok(reader.scrubs(place.id())?))?;
        for text in history::quotations(&mut record) {
            scrubs.apply(text);
        }
    }
    Ok(Packet::build(&record, &budget)?)
}

/// What to search for on behalf of a task. A quotation mark would make a phrase required.
fn words_of(task: &Task) -> String {
    let words = joined([&task.title].into_iter().chain(&task.description), " ");
    cut(&words.replace('"', " "), 900).into_owned()
}
