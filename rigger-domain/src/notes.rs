//! Writing a note, and word of a release.

use rigger_core::text::tidy;
use rigger_core::{Delivery, Event, Fate, Invalid, Kind, ReleaseTag, Timestamp, Version};
use rigger_store::{Lane, Order, Writer};

use crate::{Caller, Error, Place, Result, events, sittings, versions};

#[derive(Debug)]
pub struct Noted {
    pub event: Event,
    /// False if the record had it already.
    pub is_new: bool,
}

/// Refuses the options that belong to another kind of event.
pub fn check_options(event: &Event) -> Result<()> {
    for (is_given, option, kind) in [
        (event.principle.is_some(), "a principle", Kind::Decision),
        (event.due.is_some(), "a due day", Kind::Question),
        (event.asked_by.is_some(), "an asking project", Kind::Wish),
    ] {
        if is_given && event.kind != kind {
            return Err(Error::refused(
                format!("{option} belongs to a {kind}"),
                format!("add `--kind {kind}`"),
            ));
        }
    }
    Ok(())
}

/// Refuses what nobody may write as a note.
pub fn check(event: &Event) -> Result<()> {
    check_options(event)?;
    match event.kind {
        Kind::Shipped => Err(Error::refused(
            "a release needs its tag",
            "add `--tag v1.2.0`",
        )),
        kind @ (Kind::Gate | Kind::Retraction) => Err(Error::refused(
            format!("only rigger itself records a {kind}"),
            "",
        )),
        _ => events::check_pin(event),
    }
}

/// Records `event`, in place of `replaced` if that is given.
pub fn note(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    mut event: Event,
    replaced: Option<Event>,
) -> Result<Noted> {
    event.project = place.id();
    if event.kind == Kind::Next {
        overtake_steps_from_the_future(writer, place)?;
    }
    let event = match replaced {
        Some(old) => {
            if event.kind == Kind::Decision {
                event.principle = event.principle.or(old.principle.clone());
            }
            // One who is told of a similar note sends theirs again, with that as what it supersedes.
            let an_hour_ago =
                Timestamp::from_second(writer.now.as_second() - 3600).unwrap_or(writer.now);
            let sent = writer.twin(&event, an_hour_ago)?.filter(|twin| {
                twin.id > old.id && twin.target.is_none() && adds_nothing(&event, twin)
            });
            events::supersede(caller, writer, place, old, sent.unwrap_or(event))?
        }
        None => match repeated(caller, writer, place, &event)? {
            Some(twin) => {
                return Ok(Noted {
                    event: twin,
                    is_new: false,
                });
            }
            None => events::record(caller, writer, place, event)?,
        },
    };
    Ok(Noted {
        event,
        is_new: true,
    })
}

/// A next step from a clock that runs ahead would otherwise outlast every later one.
fn overtake_steps_from_the_future(writer: &Writer, place: &Place) -> Result<()> {
    let steps = writer.lane_during(
        place.id(),
        Lane::Next,
        writer.now..Timestamp::MAX,
        Order::Newest,
        100,
    )?;
    for step in steps
        .into_iter()
        .filter(|it| it.at > writer.now && it.worktree.is_none())
    {
        writer.save(&mut Event {
            fate: Some(Fate::Superseded),
            ..step
        })?;
    }
    Ok(())
}

/// The event that makes `new` needless: the same open question or wish, or the same note sent
/// twice.
fn repeated(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    new: &Event,
) -> Result<Option<Event>> {
    let twin = match new.kind {
        Kind::Question | Kind::Wish => writer.twin(new, Timestamp::MIN)?,
        Kind::Next => {
            let current = events::next_step(caller, writer, place)?;
            let here = place.worktree(writer)?.id;
            let sitting = sittings::for_writes(caller, writer, place, None)?.map(|it| it.id);
            writer.twin(new, writer.now)?.filter(|twin| {
                Some(twin) == current.as_ref()
                    && twin.worktree == Some(here)
                    && twin.sitting == sitting
            })
        }
        _ => writer
            .twin(new, writer.now)?
            .filter(|twin| twin.at == writer.now),
    };
    Ok(twin.filter(|twin| adds_nothing(new, twin)))
}

fn adds_nothing(new: &Event, twin: &Event) -> bool {
    (twin.pinned || !new.pinned)
        && twin.branch == new.branch
        && new.files.iter().all(|file| twin.files.contains(file))
        && new.task.is_none_or(|task| twin.task == Some(task))
        && (&new.principle, &new.asked_by) == (&twin.principle, &twin.asked_by)
        && new.due.is_none_or(|due| twin.due == Some(due))
}

/// Word that a version went out.
#[derive(Debug, Default)]
pub struct Shipment {
    pub tag: String,
    pub has_release: bool,
    pub registries: Vec<String>,
}

impl Shipment {
    /// The name of the version that the tag means.
    pub fn version(&self) -> Result<String, Invalid> {
        let release = ReleaseTag::select([self.tag.as_str()], None, "").pop();
        release
            .map(|it| it.name)
            .ok_or_else(|| Invalid::form(&self.tag, "a release's tag", "a tag such as v1.2.0"))
    }
}

#[derive(Debug)]
pub struct Shipped {
    pub version: Version,
    pub delivery: Delivery,
    /// Whether it had not shipped before.
    pub is_new: bool,
    pub event: Event,
}

/// The text of `event`, which may be empty, follows the line that says how far the release got.
pub fn ship(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    shipment: Shipment,
    mut event: Event,
    replaced: Option<Event>,
) -> Result<Shipped> {
    let (delivery, how) = if !shipment.registries.is_empty() {
        (Delivery::Published, shipment.registries.join(", "))
    } else if shipment.has_release {
        (Delivery::Released, "the release".to_owned())
    } else {
        (Delivery::TagOnly, "the tag alone".to_owned())
    };
    let mut version = versions::stored_or_new(writer, place.id(), &shipment.version()?)?;
    let is_new = version.shipped_at().is_none();
    version.declared_at.get_or_insert(writer.now);
    version.delivery = Some(delivery);
    version.delivery_declared = true;
    version.registries = shipment.registries;
    versions::put(writer, &mut version)?;
    if is_new {
        sittings::note_shipped(caller, writer, place, &version)?;
    }
    event.body = tidy(&format!(
        "{} went out: {how}\n\n{}",
        version.name, event.body
    ));
    let event = match replaced {
        Some(old) => events::supersede(caller, writer, place, old, event)?,
        None => events::record(caller, writer, place, event)?,
    };
    Ok(Shipped {
        version,
        delivery,
        is_new,
        event,
    })
}
