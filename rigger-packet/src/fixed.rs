//! The sections that a sitting cannot start without, and how they fold when they alone are too
//! large.

use crate::fold::{Fold, within};
use crate::{Packet, Record, Sitting, Stage, Task, assignment, render};
use rigger_core::text::{cut, one_line};

use crate::select::Candidates;

/// The packet lists at most this many other sittings, each part cut to `SITTING_CHARS`.
const SITTINGS: usize = 5;
const SITTING_CHARS: usize = 80;
/// In a folded list one long title must not take the place of all the others.
const LONGEST_ITEM: usize = 160;
const LONGEST_ABOUT: usize = 200;

/// A packet that holds the fixed sections and nothing else.
pub(crate) fn sections(record: &Record, candidates: &Candidates, fold: Fold) -> Packet {
    let hinter = candidates.hinter();
    let hints = hinter.hints;
    let whole = |command: &str, name: &str| hinter.say_of(" ({} reads it whole)", command, name);
    let mut state = record.state.clone();
    let retirement = state
        .retired
        .as_mut()
        .and_then(|retired| retired.head.as_mut());
    let details = [
        Some(&mut state.path),
        state.remote.as_mut(),
        state.gate.as_mut(),
        retirement,
    ];
    for text in details.into_iter().flatten() {
        *text = fold.line(text, usize::MAX, || whole(&hints.project, ""));
    }

    let little = fold.sections.min(candidates.repository_allowance());
    let if_room = |line: Option<String>, room| within(line, room, String::clone).pop();
    let brief = |text: String| cut(&one_line(&text), LONGEST_ABOUT).into_owned();
    state.about = if_room(state.about.map(brief), little);
    state.tag_hint = if_room(state.tag_hint, little);
    state.readable = if_room(state.readable, little);
    state.warning = state
        .warning
        .map(|it| fold.line(&brief(it), usize::MAX, String::new));
    let items = record
        .unreleased
        .iter()
        .map(|item| cut(&one_line(item), LONGEST_ITEM).into_owned());
    let unreleased = within(items, little, String::clone);
    let passages = within(record.passages.iter().cloned(), little, render::passage);

    state.branch = state
        .branch
        .map(|name| cut(&one_line(&name), SITTING_CHARS).into_owned());
    state.claims = within(state.claims, fold.sections, render::claim);
    let unfinished = within(
        record.unfinished.iter().cloned(),
        fold.sections,
        render::unfinished,
    );
    state.settled = within(state.settled, fold.sections, ToString::to_string);

    let stage_title = |title: &str, version: &str| {
        fold.line(title, LONGEST_ITEM, || whole(&hints.version, version))
    };
    let tasks = |tasks: &[Task]| {
        let title = |task: &Task| {
            fold.line(&task.title, LONGEST_ITEM, || {
                whole(&hints.task, &task.id.to_string())
            })
        };
        within(
            tasks.iter().map(|task| Task {
                title: title(task),
                ..task.clone()
            }),
            fold.sections,
            render::task,
        )
    };
    if let Some(stage) = &mut state.idle_stage {
        *stage = stage_title(stage, stage.split(' ').next().unwrap_or_default());
    }
    let current = record.current.as_ref().map(|stage| Stage {
        version: stage.version.clone(),
        title: stage_title(&stage.title, &stage.version),
        tasks: tasks(&stage.tasks),
        asleep: stage.asleep.clone(),
        set_aside: stage.set_aside.clone(),
    });
    let backlog = tasks(&record.backlog);
    let awake = |stage: &Option<Stage>| stage.as_ref().map_or(0, |stage| stage.tasks.len());

    let stage_omitted =
        (awake(&record.current) - awake(&current)).saturating_add(record.unread.stage_tasks);
    let backlog_omitted =
        (record.backlog.len() - backlog.len()).saturating_add(record.unread.backlog);
    let short = |text: &Option<String>| {
        text.as_ref()
            .map(|text| cut(&one_line(text), SITTING_CHARS).into_owned())
    };
    let sittings = record
        .sittings
        .iter()
        .take(SITTINGS)
        .map(|sitting| Sitting {
            id: sitting.id,
            branch: short(&sitting.branch),
            task: short(&sitting.task),
            next_step: short(&sitting.next_step),
        });
    let sittings = within(sittings, fold.sections, render::sitting);
    let documents = within(record.documents.iter().cloned(), fold.sections, |it| {
        render::document(it, hinter)
    });
    let pinned = candidates
        .pinned
        .iter()
        .map(|&at| candidates.event_line(at).0.clone());
    let pinned = within(pinned, fold.pinned, ToString::to_string);
    let next = |text: &String| fold.line(text, usize::MAX, || whole(&hints.project, ""));

    Packet {
        project: record.project.clone(),
        state,
        task: record.task.as_ref().map(|task| {
            assignment::shortened(task, fold.sections.min(candidates.task_allowance()))
        }),
        tasks_omitted: stage_omitted.saturating_add(backlog_omitted),
        backlog_omitted,
        nothing_relevant: record.is_focused
            && !candidates.has_relevant()
            && record.passages.is_empty(),
        passages,
        unreleased_omitted: record.unreleased.len() - unreleased.len(),
        unreleased,
        unfinished,
        current,
        backlog,
        sittings_omitted: (record.sittings.len() - sittings.len())
            .saturating_add(record.unread.sittings),
        sittings,
        pins_folded: pinned.len() < candidates.pinned.len(),
        standing: pinned,
        documents_omitted: record.documents.len() - documents.len(),
        documents,
        next_step: record.next_step.as_ref().map(next),
        next_step_from: record.next_step_from.clone(),
        ..Packet::default()
    }
}
