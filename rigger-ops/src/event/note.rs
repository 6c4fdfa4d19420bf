//! Writing notes, wishes and word of a release.

use rigger_core::day::Reach;
use rigger_core::text::{one_line, tidy};
use rigger_core::{Delivery, Event, Fate, Kind, TaskId, Timestamp, limits};
use rigger_store::{Lane, Order, Writer};
use serde_json::json;

use super::{check_not_a_name, describe, files, find, next_step, record, revise};
use crate::{Clock, Context, Error, Place, Report, Result, session, task, version};

#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Note {
    /// A finding when this is absent, unless it supersedes an event of another kind.
    pub kind: Option<Kind>,
    pub text: String,
    pub principle: Option<String>,
    pub due: Option<String>,
    /// The neighbouring project that places a wish.
    pub from: Option<String>,
    pub task: Option<String>,
    pub files: Vec<String>,
    pub pin: bool,
    pub supersedes: Option<String>,
}

impl Note {
    fn patterns(&self, cx: &Context, place: &Place) -> Result<Vec<String>> {
        self.files.iter().map(|typed| files::pattern(cx, place, typed)).collect()
    }

    fn task_id(&self, writer: &Writer, place: &Place) -> Result<Option<TaskId>> {
        self.task.as_ref().map(|name| Ok(task::named(writer, place, name)?.id)).transpose()
    }

    fn check_options(&self, own: Kind) -> Result<()> {
        for (is_given, option, kind) in [
            (self.principle.is_some(), "a principle", Kind::Decision),
            (self.due.is_some(), "a due day", Kind::Question),
            (self.from.is_some(), "an asking project", Kind::Wish),
        ] {
            if is_given && own != kind {
                return Err(Error::refused(format!("{option} belongs to a {kind}"), format!("add `--kind {kind}`")));
            }
        }
        Ok(())
    }

    fn check(&self, own: Kind) -> Result<()> {
        limits::EVENT.check(&self.text)?;
        self.check_options(own)?;
        match own {
            Kind::Shipped => Err(Error::refused("a release needs its tag", "add `--tag v1.2.0`")),
            Kind::Gate | Kind::Retraction => Err(Error::refused(format!("only rigger itself records a {own}"), "")),
            _ => Ok(()),
        }
    }
}

pub fn note(cx: &Context, project: Option<&str>, note: Note) -> Result<Report> {
    let replaced = note.supersedes.as_ref().map(|id| find(cx, project, id)).transpose()?;
    let kind = note.kind.or(replaced.as_ref().map(|(_, old)| old.kind)).unwrap_or_default();
    note.check(kind)?;
    if let Some(word) = project.filter(|word| word.parse::<Kind>().is_ok())
        && !cx.is_project(word)?
    {
        return Err(Error::missing(
            format!("there is no project named '{word}'"),
            format!("the kind goes after `--kind`: `--kind {word}`"),
        ));
    }
    check_not_a_name(cx, project, &note.text)?;
    let due = note.due.as_ref().map(|due| cx.parse_day(due, Reach::Ahead)).transpose()?;
    let place = cx.place_to_write(project.or(replaced.as_ref().map(|(place, _)| place.name())))?;
    let asked_by = note.from.as_ref().map(|from| neighbour(cx, &place, from)).transpose()?;
    let files = note.patterns(cx, &place)?;
    let inherited = replaced.as_ref().filter(|_| kind == Kind::Decision).and_then(|(_, old)| old.principle.clone());
    let (principle, body, pinned) = (note.principle.as_deref().map(one_line).or(inherited), tidy(&note.text), note.pin);
    let mut event =
        Event { project: place.id(), kind, body, principle, due, asked_by, files, pinned, ..Event::default() };
    revise::check_pin(&event)?;
    if files::any_gone(&place, &event) {
        cx.notice(format!(
            "it names a file that is not there ({}), and is marked so until it is",
            event.files.join(", ")
        ));
    }
    cx.write(|writer| {
        event.task = note.task_id(writer, &place)?;
        // A next step from a clock that runs ahead would otherwise outlast every later one.
        let ahead = if kind == Kind::Next {
            writer.lane_during(place.id(), Lane::Next, writer.now..Timestamp::MAX, Order::Newest, 100)?
        } else {
            Vec::new()
        };
        for ahead in ahead.into_iter().filter(|it| it.at > writer.now && it.worktree.is_none()) {
            writer.save(&mut Event { fate: Some(Fate::Superseded), ..ahead })?;
        }
        let (event, changed) = match (replaced, repeated(writer, &place, &event)?) {
            (Some((_, old)), _) => (revise::replace(cx, writer, &place, old, event, Fate::Superseded)?, true),
            (None, Some(twin)) => (twin, false),
            (None, None) => (record(cx, writer, &place, event)?, true),
        };
        let mut data = json!({"event": describe(writer, &place, &event)?, "changed": changed});
        if kind == Kind::State {
            data["state"] = json!({"project": place.name(), "day": cx.day(event.at), "body": event.body});
        }
        let noun = if kind == Kind::Next { "next step" } else { kind.as_str() };
        let verb = if changed { "Recorded" } else { "Already recorded as" };
        let replaces = event.target.map(|old| format!(", in place of [{old}]")).unwrap_or_default();
        Ok(Report::new(data, format!("{verb} {noun} [{}] in {}{replaces}.", event.id, place.name())))
    })
}

fn neighbour(cx: &Context, place: &Place, name: &str) -> Result<String> {
    let asker = cx.place(Some(name))?;
    cx.check_not_retired(&asker)?;
    if asker.id() == place.id() {
        return Err(Error::refused("a project cannot be its own neighbour", "leave out `--from`"));
    }
    Ok(asker.project.name)
}

/// The event that makes `new` needless: the same open question or wish, or the same note sent twice.
fn repeated(writer: &Writer, place: &Place, new: &Event) -> Result<Option<Event>> {
    let twin = match new.kind {
        Kind::Question | Kind::Wish => writer.twin(new, Timestamp::MIN)?,
        Kind::Next => {
            let (current, here) = (next_step(writer, place)?, place.worktree(writer)?.id);
            writer.twin(new, writer.now)?.filter(|twin| Some(twin) == current.as_ref() && twin.worktree == Some(here))
        }
        _ => writer.twin(new, writer.now)?.filter(|twin| twin.at == writer.now),
    };
    let adds_nothing = |twin: &Event| {
        (twin.pinned || !new.pinned)
            && new.files.iter().all(|file| twin.files.contains(file))
            && (new.task, &new.principle, &new.asked_by) == (twin.task, &twin.principle, &twin.asked_by)
            && new.due.is_none_or(|due| twin.due == Some(due))
    };
    Ok(twin.filter(adds_nothing))
}

/// Word that a version went out.
#[derive(Debug, Default)]
pub struct Shipment {
    pub tag: String,
    pub has_release: bool,
    pub registries: Vec<String>,
    /// The rest of its event. The text may be empty.
    pub note: Note,
}

pub fn ship(cx: &Context, project: Option<&str>, shipment: Shipment) -> Result<Report> {
    let Shipment { tag, has_release, registries, note } = shipment;
    note.check_options(Kind::Shipped)?;
    let replaced = note.supersedes.as_ref().map(|id| find(cx, project, id)).transpose()?;
    let release = rigger_core::ReleaseTag::select([tag.as_str()], None).pop();
    let name = release.ok_or_else(|| rigger_core::Invalid::form(&tag, "a release's tag", "a tag such as v1.2.0"))?.name;
    let place = cx.place_to_write(project)?;
    let files = note.patterns(cx, &place)?;
    let (delivery, how) = match (registries.is_empty(), has_release) {
        (false, _) => (Delivery::Published, registries.join(", ")),
        (true, true) => (Delivery::Released, "the release".to_owned()),
        (true, false) => (Delivery::TagOnly, "the tag alone".to_owned()),
    };
    cx.write(|writer| {
        let mut version = version::stored_or_new(writer, place.id(), name)?;
        let closed = version.shipped_at().is_none();
        version.declared_at.get_or_insert(writer.now);
        (version.delivery, version.delivery_declared, version.registries) = (Some(delivery), true, registries);
        version::put(writer, &mut version)?;
        if closed {
            session::note_shipped(cx, writer, &place, &version)?;
        }
        let body = tidy(&format!("{} went out: {how}\n\n{}", version.name, note.text));
        let task = note.task_id(writer, &place)?;
        let event = Event { kind: Kind::Shipped, body, files, task, pinned: note.pin, ..Event::default() };
        let event = match replaced {
            Some((_, old)) => revise::replace(cx, writer, &place, old, event, Fate::Superseded)?,
            None => record(cx, writer, &place, event)?,
        };
        let shipped =
            json!({"version": version.name, "delivery": delivery, "registries": version.registries, "closed": closed});
        let text = format!("{} shipped ({delivery}), recorded as [{}].", version.name, event.id);
        Ok(Report::new(
            json!({"project": place.name(), "shipped": shipped, "event": describe(writer, &place, &event)?}),
            text,
        ))
    })
}
