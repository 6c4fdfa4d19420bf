//! One project at a glance, and all of them.

use rigger_core::text::{counts, one_line};
use rigger_core::{Date, TaskStatus, Version, Week, day};
use rigger_domain::{Outlook, events, tasks, versions};
use rigger_store::Lane;
use serde::Serialize;
use serde_json::json;

use super::{link, pick, weeks};
use crate::{Clock, Context, Place, Report, Result, inbox, section, sync, table};

const CHART_DAYS: usize = 14;
const BEGIN: &str = "The record is empty. In a git repository:

  rigger context   records it and prints its packet
  rigger setup     connects your assistants

`rigger --help` lists the rest, and `rigger import --help` the ways to bring notes in.";

/// A release's name, and its day if that is known.
#[derive(Debug, Clone, Serialize)]
pub struct Shipped(String, Option<Date>);

impl Shipped {
    fn of(cx: &Context, release: &Version) -> Self {
        Self(release.name.clone(), versions::shipped_on(cx, release))
    }
}

impl std::fmt::Display for Shipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.0, self.1.map(|day| format!(" on {day}")).unwrap_or_default())
    }
}

pub fn show(cx: &Context, project: Option<&str>) -> Result<Report> {
    let mut place = cx.place(project)?;
    sync::catch_up(cx, &mut place);
    let asked = inbox::queued(cx, std::slice::from_ref(&place), Lane::NeighbourWish, usize::MAX)?;
    cx.read(|reader| {
        let (project, today) = (&place.project, cx.today());
        let (standing, totals, shipped) = (Outlook::read(reader, project.id, today)?, reader.totals(project.id)?, reader.last_shipped(project.id)?);
        let last_shipped = shipped.as_ref().map(|it| Shipped::of(cx, it));
        let open = standing.usual().map(|stage| reader.open_tasks_of(project.id, Some(stage.id))).transpose()?.unwrap_or_default();
        let (asleep, awake): (Vec<_>, Vec<_>) = open.iter().map(|it| tasks::brief(it, today)).partition(|it| it.snoozed_until.is_some());
        let (documents, files, links) = (reader.documents(project.id)?, reader.attachments(project.id)?, link::of(reader, Some(project.id))?);
        let next_step = events::next_step(reader, &place)?.map(|next| next.body);
        let commits = place.known_worktree(reader)?.and_then(|worktree| worktree.commits_since_tag);
        let (questions, wishes) = (totals.lane(Lane::Question), totals.wishes());

        let mut lines = table([[rigger_core::text::titled(&project.name, project.about.as_deref())]], cx.settings.width);
        let facts = [
            ("path", Some(project.path.clone())),
            ("retired", project.retired_at.map(|at| cx.day(at).to_string())),
            ("tier", project.tier.map(|tier| tier.to_string())),
            ("shipped", last_shipped.as_ref().map(Shipped::to_string)),
            ("unreleased", Some(counts(&[(commits.unwrap_or_default(), "commit")]))),
            ("planned", Some(counts(&[(standing.planned.len(), "version"), (totals.open_tasks(), "open task")]))),
            ("waiting", Some(counts(&[(questions, "question"), (wishes, "wish")]))),
            ("next step", next_step.as_deref().map(one_line)),
        ];
        let facts = facts.into_iter().filter_map(|(label, fact)| Some([label.to_owned(), fact.filter(|it| !it.is_empty())?]));
        let width = cx.settings.width;
        lines.extend(table(facts, width).into_iter().map(|line| format!("  {line}")));
        section(&mut lines, &table(standing.usual().map(|it| [it.label()]), width).concat(), table(open.iter().map(|it| crate::views::task::row(&tasks::brief(it, today))), width));
        section(&mut lines, "Asked for by neighbours", inbox::lines(cx, &asked));
        section(&mut lines, "Written down", table(documents.iter().map(|it| [it.slug.clone(), it.title.clone()]), width));
        section(&mut lines, "Links", table(links.iter().map(link::Seen::row), width));
        let stage = standing.usual().map(|it| json!({"version": it.name, "title": it.title, "tasks": awake, "asleep": asleep, "set_aside": standing.set_aside}));
        let documents: Vec<_> = documents.iter().map(|it| json!({"kind": it.kind, "slug": it.slug, "title": it.title, "updated_at": it.updated_at})).collect();
        let own = json!({
            "last_shipped": last_shipped, "delivery": shipped.and_then(|it| it.delivery), "versions_planned": standing.planned.len(),
            "tasks_open": totals.open_tasks(), "commits_since_tag": commits, "stage": stage, "documents": documents,
            "files": {"count": files.len(), "bytes": files.iter().map(|file| file.1).sum::<usize>()},
            "questions": questions, "wishes": wishes, "links": links, "asked": asked, "next_step": next_step,
        });
        Ok(Report::of_lines(crate::report::merged(json!(project), own), lines, ""))
    })
}

/// One project's line of the overview.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Glance {
    pub project: String,
    pub about: Option<String>,
    pub stage: Option<String>,
    pub planned: Option<Week>,
    pub tasks_done: usize,
    pub tasks: usize,
    /// Of the planned version that is latest.
    pub weeks_late: Option<i64>,
    pub last_shipped: Option<Shipped>,
    pub questions: usize,
    pub wishes: usize,
    /// Events and commits on each of the last fourteen days.
    pub activity: [usize; CHART_DAYS],
}

pub fn glance(cx: &Context, place: &Place) -> Result<Glance> {
    cx.read(|reader| {
        let (project, today, week) = (place.id(), cx.today(), cx.this_week());
        let (standing, totals) = (Outlook::read(reader, project, today)?, reader.totals(project)?);
        let mut tasks =
            standing.usual().map(|stage| reader.tasks_of(project, Some(stage.id))).transpose()?.unwrap_or_default();
        tasks.retain(|task| task.status != TaskStatus::Dropped);
        let (mut activity, first) = ([0; CHART_DAYS], day::shifted(today, 1 - CHART_DAYS as i64).unwrap_or(today));
        for (hour, events) in reader.hours(project, cx.start_of(first))? {
            usize::try_from(day::between(first, cx.day(hour)))
                .ok()
                .and_then(|day| activity.get_mut(day))
                .into_iter()
                .for_each(|day| *day += events);
        }
        Ok(Glance {
            project: place.name().to_owned(),
            about: place.project.about.clone(),
            stage: standing.usual().map(|stage| stage.label()),
            planned: standing.usual().and_then(|stage| stage.week),
            tasks_done: tasks.iter().filter(|task| task.status == TaskStatus::Done).count(),
            tasks: tasks.len(),
            weeks_late: standing
                .planned
                .iter()
                .filter_map(|version| Some(week.since(version.week?)))
                .filter(|late| *late > 0)
                .max(),
            last_shipped: reader.last_shipped(project)?.map(|it| Shipped::of(cx, &it)),
            questions: totals.lane(Lane::Question),
            wishes: totals.wishes(),
            activity,
        })
    })
}

/// What bare `rigger` shows: the project that we stand in, else all of them, else how to begin.
pub fn front(cx: &Context) -> Result<Report> {
    if cx.here()?.is_some() {
        return show(cx, None);
    }
    let places = cx.named_or_all(None)?;
    let glances = places.iter().map(|place| glance(cx, place)).collect::<Result<Vec<_>>>()?;
    let row = |it: &Glance| {
        let progress = if it.tasks > 0 { format!("{}/{}", it.tasks_done, it.tasks) } else { String::new() };
        let late = it.weeks_late.map(|late| format!("{} late", weeks(late))).unwrap_or_default();
        [
            it.project.clone(),
            it.stage.clone().unwrap_or_default(),
            progress,
            late,
            counts(&[(it.questions, "question")]),
        ]
    };
    let mut lines = table(glances.iter().map(row), cx.settings.width);
    lines.extend(pick::rank(cx, &places)?.candidates.first().map(|it| format!("\n{}", it.advice(cx))));
    Ok(Report::of_lines(json!({"projects": glances}), lines, BEGIN))
}
