//! Reading what a packet is chosen from. No query here grows with the project's history.

use std::collections::HashSet;

use rigger_core::text::{cut, one_line};
use rigger_core::{Delivery, Event, EventId, Kind, ProjectKind, Task, Timestamp, VersionId, limits};
use rigger_domain::Outlook;
use rigger_packet::{self as packet, Allowance, Budget, Record, Unread};
use rigger_store::search::{Class, Found, Query, Scope};
use rigger_store::{ALWAYS, Lane, Order, Reader, Totals, up_to};

use crate::event::{self, answers, files};
use crate::{Clock, Context, Place, Report, Result, session, sync, task};

pub use rigger_packet::{Packet, head, summary};

pub const DEFAULT_BUDGET: usize = Budget::DEFAULT_TOKENS;
const OTHER_SITTINGS: usize = 5;
const RELEVANT: usize = 20;

#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Request {
    pub budget: Option<usize>,
    /// A second limit, for an assistant that counts characters.
    pub chars: Option<usize>,
    pub explain: bool,
    pub about: Option<String>,
    pub files: Vec<String>,
}

/// The packet of a project, after reading git if that has moved.
pub fn context(cx: &Context, project: Option<&str>, request: &Request) -> Result<Report<Packet>> {
    let packet = of(cx, cx.place_or_record(project)?, request)?;
    let explanation = if request.explain { format!("\n{}", packet.explanation()) } else { String::new() };
    let text = format!("{}{explanation}", packet.text());
    Ok(Report::new(packet, text))
}

pub fn of(cx: &Context, mut place: Place, request: &Request) -> Result<Packet> {
    sync::catch_up(cx, &mut place);
    as_recorded(cx, &place, request)
}

/// The packet from the record as it stands, which changes nothing.
pub fn as_recorded(cx: &Context, place: &Place, request: &Request) -> Result<Packet> {
    request.about.iter().try_for_each(|about| limits::QUERY.check(about))?;
    let tokens = request.budget.unwrap_or(DEFAULT_BUDGET);
    let budget = Budget::tokens(tokens).with_chars(request.chars.unwrap_or(usize::MAX)).explained(request.explain);
    let record =
        cx.read(|reader| Source { cx, reader, place, totals: reader.totals(place.id())? }.record(request, &budget))?;
    Ok(Packet::build(&record, &budget)?)
}

pub(crate) fn line(cx: &Context, reader: &Reader, place: &Place, event: Event) -> Result<packet::Event> {
    let question = answers::question_of(reader, &event)?;
    Ok(packet::Event {
        id: event.id,
        body: event.own_words().to_owned(),
        became: answers::task_of(reader, &event)?.map(|task| task.id),
        kind: event.kind,
        fate: event.fate,
        date: cx.day(event.at),
        from_git: Lane::of(&event) == Lane::Commit,
        beyond_window: false,
        pinned: event.pinned,
        relayed: question.is_some() && answers::is_relayed(reader, &event)?,
        answers: question.map(|it| packet::Answered { id: it.id, head: Some(head(&it.body)) }),
        file_gone: files::any_gone(place, &event),
        by: event.writer,
    })
}

/// Says whether to read on.
fn while_it_lasts(allowance: &mut Allowance, event: &Event) -> bool {
    if !event.pinned {
        allowance.pay(event.own_words());
    }
    !allowance.is_spent()
}

struct Source<'a> {
    cx: &'a Context,
    reader: &'a Reader<'a>,
    place: &'a Place,
    totals: Totals,
}

impl Source<'_> {
    fn record(&self, request: &Request, budget: &Budget) -> Result<Record> {
        let Self { cx, reader, place, totals } = self;
        let standing = Outlook::read(reader, place.id(), cx.today())?;
        let mut queue = budget.queue_allowance();
        let questions = self.lane(Lane::Question, Order::Oldest, usize::MAX, &mut queue)?;
        let mut wishes = self.lane(Lane::NeighbourWish, Order::Oldest, usize::MAX, &mut queue)?;
        wishes.extend(self.lane(Lane::Wish, Order::Newest, usize::MAX, &mut queue)?);
        wishes.sort_by_key(|wish| (wish.at, wish.id));
        let relevant = self.relevant(request)?;
        let relevant_ids = relevant.iter().map(|event| event.id).collect();
        let (events, events_in_window) = self.events(relevant, budget)?;
        let open = reader.open_sittings(place.id())?;
        let (sittings, unlisted) = if open.is_empty() { Default::default() } else { self.other_sittings()? };
        let unread = Unread {
            questions: totals.lane(Lane::Question).saturating_sub(questions.len()),
            wishes: totals.wishes().saturating_sub(wishes.len()),
            events: (totals.lane(Lane::Written) + totals.lane(Lane::Commit))
                .saturating_sub(events.len() + events_in_window),
            events_in_window,
            pitfalls: totals.pitfalls().saturating_sub(events.iter().filter(|it| it.kind == Kind::Pitfall).count()),
            sittings: unlisted,
        };
        let queued = |Event { id, at, body, due, asked_by, writer, .. }| packet::Queued {
            id,
            date: cx.day(at),
            body,
            due,
            asked_by,
            by: writer,
        };
        let document = |rigger_core::Document { kind, slug, title, updated_at, .. }| packet::Document {
            kind,
            slug,
            title,
            updated_at,
            updated_on: cx.day(updated_at),
        };
        let has_backlog = standing.current.is_none() && totals.open_tasks() > 0;

        Ok(Record {
            project: place.name().to_owned(),
            state: packet::State {
                runs: session::supervised::line(cx, reader, place, &open)?,
                ..self.state(&standing)?
            },
            current: self.stage(standing)?,
            backlog: if has_backlog { self.open_tasks(None)?.1 } else { Vec::new() },
            questions: questions.into_iter().map(queued).collect(),
            wishes: wishes.into_iter().map(queued).collect(),
            events,
            relevant: relevant_ids,
            documents: reader.documents(place.id())?.into_iter().map(document).collect(),
            sittings,
            next_step: if totals.lane(Lane::Next) > 0 {
                event::next_step(reader, place)?
                    .map(|next| next.body + &next.writer.map(|by| format!(" (by {by})")).unwrap_or_default())
            } else {
                None
            },
            unread,
        })
    }

    fn lane(&self, lane: Lane, order: Order, limit: usize, allowance: &mut Allowance) -> Result<Vec<Event>> {
        if allowance.is_spent() || limit.min(self.totals.lane(lane)) == 0 {
            return Ok(Vec::new());
        }
        let mut within = up_to(limit);
        Ok(self.reader.lane_while(self.place.id(), lane, ALWAYS, order, |event| {
            while_it_lasts(allowance, event) && within(event)
        })?)
    }

    /// The window, the pinned events, the relevant ones, and the older pitfalls that Standing has room for. With them,
    /// how many of the window were not read.
    fn events(&self, relevant: Vec<Event>, budget: &Budget) -> Result<(Vec<packet::Event>, usize)> {
        let Self { cx, reader, place, totals } = self;
        let (written_places, commit_places) = packet::window(totals.lane(Lane::Written), totals.lane(Lane::Commit));
        let written = self.lane(Lane::Written, Order::Newest, written_places, &mut budget.event_allowance())?;
        let commits = self.lane(Lane::Commit, Order::Newest, commit_places, &mut budget.event_allowance())?;
        let written_edge = self.edge(Lane::Written, written_places, &written)?;
        let commit_edge = self.edge(Lane::Commit, commit_places, &commits)?;
        let pitfalls = self.pitfalls_before(&written, budget)?;
        let lists = [written, commits, pitfalls, reader.pinned(place.id())?, relevant];
        let mut events: Vec<Event> = lists.into_iter().flatten().collect();
        events.sort_by_key(|event| std::cmp::Reverse((event.at, event.id)));
        events.dedup_by_key(|event| event.id);
        let mut lines = Vec::new();
        for event in events {
            let edge = if Lane::of(&event) == Lane::Commit { commit_edge } else { written_edge };
            let beyond_window = edge.is_none_or(|edge| (event.at, event.id) < edge);
            lines.push(packet::Event { beyond_window, ..line(cx, reader, place, event)? });
        }
        let read = lines.iter().filter(|line| !line.beyond_window).count();
        Ok((lines, (written_places + commit_places).saturating_sub(read)))
    }

    /// The oldest event that has one of a lane's `places` in the window. `read` are the newest of them.
    fn edge(&self, lane: Lane, places: usize, read: &[Event]) -> Result<Option<(Timestamp, EventId)>> {
        if read.len() == places {
            return Ok(read.last().map(|oldest| (oldest.at, oldest.id)));
        }
        Ok(self.reader.lane_keys(self.place.id(), lane, places)?.pop())
    }

    fn pitfalls_before(&self, written: &[Event], budget: &Budget) -> Result<Vec<Event>> {
        let has_older = self.totals.pitfalls() > written.iter().filter(|it| it.kind == Kind::Pitfall).count();
        let Some(oldest) = written.last().filter(|_| has_older) else { return Ok(Vec::new()) };
        let mut allowance = budget.pitfall_allowance();
        let wants_more = |event: &Event| while_it_lasts(&mut allowance, event);
        let edge = (oldest.at, oldest.id);
        Ok(self.reader.lane_before(self.place.id(), Lane::Written, Some(Kind::Pitfall), edge, wants_more)?)
    }

    /// What is tied to the files, pitfalls first, then what the words and the files' names find.
    fn relevant(&self, request: &Request) -> Result<Vec<Event>> {
        let kinds = [Kind::Pitfall, Kind::Decision, Kind::Finding, Kind::Change, Kind::Plan, Kind::Shipped];
        let mut events = Vec::new();
        let mut queries = Vec::from_iter(request.about.clone());
        for typed in &request.files {
            let path = files::pattern(self.cx, self.place, typed)?;
            events.extend(files::tied_to(self.reader, self.place, &path, &kinds)?);
            queries.extend(path.contains(['.', '/']).then(|| format!("\"{path}\"")));
        }
        events.sort_by_key(|event| event.kind != Kind::Pitfall);
        let classes = kinds.map(Class::Event).into_iter().chain([Class::Commit]).collect();
        let scope =
            Scope { project: Some(self.place.id()), classes, only_live: true, limit: RELEVANT, ..Scope::default() };
        for query in queries {
            for hit in self.reader.search(&Query::parse(&query), &scope)? {
                if let Found::Event(event) = hit.found {
                    events.push(event);
                }
            }
        }
        let mut seen = HashSet::<EventId>::new();
        events.retain(|event| seen.insert(event.id));
        Ok(events)
    }

    fn other_sittings(&self) -> Result<(Vec<packet::Sitting>, usize)> {
        let others = session::others(self.cx, self.reader, self.place)?;
        if others.is_empty() {
            return Ok((Vec::new(), 0));
        }
        let claims = session::claims(self.cx, self.reader, self.place.id())?;
        let short = |text: &str| cut(&one_line(text), 100).into_owned();
        let mut listed = Vec::new();
        for sitting in others.iter().take(OTHER_SITTINGS) {
            let claim = claims.iter().find(|(_, holder)| *holder == sitting.id);
            let task = claim.map(|(task, _)| self.reader.get::<Task>(*task)).transpose()?.flatten();
            let next = sitting.worktree.map(|worktree| self.reader.next_step_in(worktree)).transpose()?.flatten();
            listed.push(packet::Sitting {
                id: sitting.id.0,
                branch: sitting.branch.as_deref().map(short),
                task: task.map(|task| short(&task.title)),
                next_step: next.map(|next| short(&next.body)),
            });
        }
        Ok((listed, others.len().saturating_sub(OTHER_SITTINGS)))
    }

    fn state(&self, standing: &Outlook) -> Result<packet::State> {
        let Self { cx, reader, place, totals } = self;
        let project = &place.project;
        let shipped = reader.last_shipped(project.id)?;
        let worktree = place.known_worktree(reader)?.filter(|_| project.kind == ProjectKind::Repo).unwrap_or_default();
        let (events, commits) = totals.since_last_sitting();
        let ended = reader.last_ended(project.id)?.and_then(|sitting| sitting.ended_at);
        let commits =
            commits + ended.map(|end| reader.minor_commits_since(project.id, end)).transpose()?.unwrap_or_default();
        let decision = project.retired_by.map(|id| reader.get::<Event>(id)).transpose()?.flatten();
        Ok(packet::State {
            path: if place.root.as_os_str().is_empty() {
                project.path.clone()
            } else {
                place.root.to_string_lossy().into_owned()
            },
            kind: project.kind,
            remote: project.remote.clone(),
            last_shipped_on: shipped.as_ref().and_then(|it| crate::version::shipped_on(cx, it)),
            delivery_short: shipped.as_ref().and_then(|it| it.delivery).filter(|it| *it != Delivery::Published),
            last_shipped: shipped.map(|it| it.name),
            versions_planned: standing.planned.len(),
            tasks_open: totals.open_tasks(),
            days_quiet: reader.last_event_at(project.id)?.map(|at| cx.days_since(at)),
            commits_since_tag: worktree.commits_since_tag,
            days_since_commit: worktree.last_commit_at.map(|at| cx.days_since(at)),
            since_last_session: ended.map(|at| packet::LastSession {
                ended_at: at,
                days_ago: cx.days_since(at),
                events,
                commits,
            }),
            gate: project.gate.as_deref().map(rigger_store::secrets::redacted),
            retired: project.retired_at.map(|since| packet::Retired {
                since,
                day: cx.day(since),
                decision: decision.as_ref().map(|it| it.id),
                head: decision.as_ref().map(|it| packet::head(&it.body)),
            }),
            tier: project.tier,
            set_aside: if standing.current.is_none() { standing.set_aside.clone() } else { Vec::new() },
            idle_stage: standing.idle().map(|version| version.label()),
            settled: answers::settled_for(cx, reader, place)?,
            runs: None,
        })
    }

    /// The tasks of `version` that are asleep, and those that are awake.
    fn open_tasks(&self, version: Option<VersionId>) -> Result<(Vec<packet::Task>, Vec<packet::Task>)> {
        let (open, today) = (self.reader.open_tasks_of(self.place.id(), version)?, self.cx.today());
        Ok(open.iter().map(|it| task::brief(it, today)).partition(|it| it.snoozed_until.is_some()))
    }

    fn stage(&self, standing: Outlook) -> Result<Option<packet::Stage>> {
        let Some(version) = standing.current else { return Ok(None) };
        let ((asleep, tasks), title) = (self.open_tasks(Some(version.id))?, version.title.unwrap_or_default());
        Ok(Some(packet::Stage { version: version.name, title, tasks, asleep, set_aside: standing.set_aside }))
    }
}
