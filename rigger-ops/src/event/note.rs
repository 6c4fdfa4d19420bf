//! Writing notes, wishes and word of a release.

use rigger_core::day::Reach;
use rigger_core::text::{one_line, tidy};
use rigger_core::{Date, Delivery, Event, Kind, TaskId, limits};
use rigger_domain::notes::{self, Shipment};
use rigger_domain::{alike, events, projects, tasks, ties};
use rigger_store::Reader;
use rigger_workspace::{meaning, typed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::described::Described;
use super::lookup::find;
use crate::sync::branches;
use crate::{Clock, Context, Error, EventRef, Place, RUN_CHANNEL, Result, TaskRef};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Note {
    /// A finding when this is absent, unless it supersedes an event of another kind.
    pub kind: Option<Kind>,
    pub text: String,
    pub principle: Option<String>,
    pub due: Option<String>,
    /// The neighbouring project that places a wish.
    pub from: Option<String>,
    pub task: Option<TaskRef>,
    pub files: Vec<String>,
    pub pin: bool,
    pub supersedes: Option<EventRef>,
    /// Whether it holds whatever becomes of the branch that it is written on.
    #[serde(skip)]
    pub outlasts_branch: bool,
    /// Whether to name the notes on the same subject, which takes a model some milliseconds.
    #[serde(skip)]
    pub names_similar: bool,
}

impl Note {
    /// The event, as far as that needs no project.
    fn event(&self, cx: &Context, kind: Kind) -> Result<Event> {
        Ok(Event {
            kind,
            body: tidy(&self.text),
            principle: self.principle.as_deref().map(one_line),
            due: self
                .due
                .as_ref()
                .map(|due| cx.parse_day(due, Reach::Ahead))
                .transpose()?,
            asked_by: self.from.clone(),
            pinned: self.pin,
            ..Event::default()
        })
    }

    fn patterns(&self, cx: &Context, place: &Place) -> Result<Vec<String>> {
        self.files
            .iter()
            .map(|file| typed::pattern(cx, place, file))
            .collect()
    }

    fn task_id(&self, reader: &Reader, place: &Place) -> Result<Option<TaskId>> {
        self.task
            .as_ref()
            .map(|name| Ok(tasks::named(reader, place, name)?.id))
            .transpose()
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Noted {
    pub event: Described,
    pub changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<StateLine>,
    #[serde(skip)]
    pub similar: Vec<Similar>,
}

/// A live note on the same subject.
#[derive(Debug)]
pub struct Similar {
    pub event: Event,
    pub says_the_same: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StateLine {
    pub project: String,
    #[schemars(with = "String")]
    pub day: Date,
    pub body: String,
}

pub fn note(cx: &Context, project: Option<&str>, note: Note) -> Result<Noted> {
    let (its_place, replaced) = note
        .supersedes
        .as_ref()
        .map(|name| find(cx, project, name))
        .transpose()?
        .unzip();
    let kind = note
        .kind
        .or(replaced.as_ref().map(|old| old.kind))
        .unwrap_or_default();
    limits::EVENT.check(&note.text)?;
    let mut event = note.event(cx, kind)?;
    notes::check(&event)?;
    check_not_a_kind(cx, project)?;
    typed::check_not_a_name(cx, project, &note.text)?;
    let place = cx.place_to_write(project.or(its_place.as_ref().map(Place::name)))?;
    event.asked_by = note
        .from
        .as_ref()
        .map(|from| neighbour(cx, &place, from))
        .transpose()?;
    event.files = note.patterns(cx, &place)?;
    if ties::any_gone(cx, &place, &event) {
        let files = event.files.join(", ");
        cx.notice(format!(
            "it names a file that is not there ({files}), and is marked so until it is"
        ));
    }
    if !note.outlasts_branch {
        branches::place_on_branch(cx, &place, &mut event);
    }
    let side_branch = event.side.and(event.branch.clone());
    let (mut noted, stored) = cx.write(|writer| {
        event.task = note.task_id(writer, &place)?;
        let notes::Noted { event, is_new } = notes::note(cx, writer, &place, event, replaced)?;
        let state = || StateLine {
            project: place.name().to_owned(),
            day: cx.day(event.at),
            body: event.body.clone(),
        };
        let noted = Noted {
            event: Described::read(cx, writer, &place, &event)?,
            changed: is_new,
            state: (kind == Kind::State).then(state),
            similar: Vec::new(),
        };
        Ok((noted, event))
    })?;
    if side_branch.is_some() {
        branches::look_again(cx, &place, side_branch.as_deref());
    }
    // It is recorded by now, so this must not fail it.
    if note.names_similar
        && let Some(meaning) = meaning::of(cx, &stored.body)
    {
        let similar = cx
            .read(|reader| Ok(alike::notes(reader, &place, &stored, &meaning)?))
            .unwrap_or_default();
        noted
            .similar
            .extend(similar.into_iter().map(|(event, says_the_same)| Similar {
                event,
                says_the_same,
            }));
    }
    Ok(noted)
}

/// Records a person's own rule, for every project's packet.
pub fn note_everywhere(cx: &Context, kind: Option<Kind>, text: &str) -> Result<Noted> {
    limits::EVENT.check(text)?;
    let event = Event {
        kind: kind.unwrap_or(Kind::Decision),
        body: tidy(text),
        pinned: true,
        ..Event::default()
    };
    if ![Kind::Decision, Kind::Finding, Kind::Pitfall].contains(&event.kind) {
        return Err(Error::refused(
            "a rule is a decision, a finding or a pitfall",
            "leave out `--kind`",
        ));
    }
    cx.write(|writer| {
        let place = projects::everywhere(writer)?;
        let known = writer
            .rules()?
            .into_iter()
            .find(|rule| (rule.kind, &rule.body) == (event.kind, &event.body));
        let changed = known.is_none();
        let event = known.map_or_else(|| events::record(cx, writer, &place, event), Ok)?;
        Ok(Noted {
            event: Described::read(cx, writer, &place, &event)?,
            changed,
            state: None,
            similar: Vec::new(),
        })
    })
}

/// `rigger note decision TEXT` has its kind where a project goes.
fn check_not_a_kind(cx: &Context, project: Option<&str>) -> Result<()> {
    if let Some(word) = project.filter(|word| word.parse::<Kind>().is_ok())
        && !cx.is_project(word)?
    {
        let hint = format!("the kind goes after `--kind`: `--kind {word}`");
        return Err(Error::missing(
            format!("there is no project named '{word}'"),
            hint,
        ));
    }
    Ok(())
}

/// The project that we stand in, if a wish is left in another.
pub fn asker(cx: &Context, project: Option<&str>) -> Result<Option<String>> {
    if project.is_none() || cx.settings.variable(RUN_CHANNEL).is_some() {
        return Ok(None);
    }
    let here = cx.here()?.map(|place| place.project);
    Ok(here
        .filter(|it| it.retired_at.is_none() && Some(it.name.as_str()) != project)
        .map(|it| it.name))
}

fn neighbour(cx: &Context, place: &Place, name: &str) -> Result<String> {
    let asker = cx.place(Some(name))?;
    cx.check_not_retired(&asker)?;
    if asker.id() == place.id() {
        return Err(Error::refused(
            "a project cannot be its own neighbour",
            "leave out `--from`",
        ));
    }
    Ok(asker.project.name)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shipped {
    pub project: String,
    pub shipped: ShippedVersion,
    pub event: Described,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShippedVersion {
    pub version: String,
    pub delivery: Delivery,
    pub registries: Vec<String>,
    /// Whether it had not shipped before.
    pub closed: bool,
}

/// `note` is the rest of its event, and its text may be empty.
pub fn ship(
    cx: &Context,
    project: Option<&str>,
    shipment: Shipment,
    note: Note,
) -> Result<Shipped> {
    let mut event = note.event(cx, Kind::Shipped)?;
    notes::check_options(&event)?;
    let replaced = note
        .supersedes
        .as_ref()
        .map(|name| find(cx, project, name))
        .transpose()?;
    shipment.version()?;
    let place = cx.place_to_write(project)?;
    event.files = note.patterns(cx, &place)?;
    cx.write(|writer| {
        event.task = note.task_id(writer, &place)?;
        let shipped = notes::ship(
            cx,
            writer,
            &place,
            shipment,
            event,
            replaced.map(|(_, old)| old),
        )?;
        Ok(Shipped {
            project: place.name().to_owned(),
            event: Described::read(cx, writer, &place, &shipped.event)?,
            shipped: ShippedVersion {
                version: shipped.version.name,
                delivery: shipped.delivery,
                registries: shipped.version.registries,
                closed: shipped.is_new,
            },
        })
    })
}
