//! `share`: a project's turn with its remote.

use rigger_core::EventId;
use rigger_core::text::joined;
use rigger_store::exchange::{Entity, Line};
use rigger_workspace::{Context, Error, Mode, Place, Result, sharing};
use schemars::JsonSchema;
use serde::Serialize;

use super::exchange::{self, Direction};
use super::outgoing::unsent;
use super::receive::Tally;
use super::request::{Request, chosen};

/// How many of the rows that would be sent are named.
const NAMED_ROWS: usize = 50;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shared {
    pub project: String,
    pub remote: String,
    #[serde(rename = "ref")]
    pub reference: String,
    #[serde(flatten)]
    pub traffic: Traffic,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Traffic {
    Exchanged {
        #[schemars(with = "usize")]
        received: Tally,
        #[schemars(with = "usize")]
        sent: Tally,
        /// Why the project takes no new entries, if that has just arrived.
        #[serde(skip)]
        retirement: Option<String>,
    },
    WouldSend {
        would_send: usize,
        #[serde(skip)]
        first: Vec<Line>,
    },
}

fn one(cx: &Context, place: &Place, request: &Request) -> Result<Shared> {
    let _turn = sharing::lock(cx, place)?;
    let sharing = chosen(cx, place, request)?;
    let traffic = if request.mode.is_dry() {
        let lines = unsent(cx, place, &sharing)?;
        Traffic::WouldSend {
            would_send: lines.len(),
            first: lines.into_iter().take(NAMED_ROWS).collect(),
        }
    } else {
        let outcome = exchange::run(cx, place, sharing.clone(), Direction::Both)?;
        if outcome.received.has(Entity::Event) {
            for (fork, remedy) in forks(cx, place)? {
                cx.notice(format!("{fork}: {remedy}"));
            }
        }
        if request.name.is_none() && !outcome.neighbours.is_empty() {
            let others = outcome.neighbours.join(", ");
            cx.notice(format!(
                "this started a new ref; the remote also has {others}, which `--remote URL --as \
                 NAME` joins"
            ));
        }
        Traffic::Exchanged {
            received: outcome.received,
            sent: outcome.sent,
            retirement: new_retirement(cx, place)?,
        }
    };
    Ok(Shared {
        project: place.name().to_owned(),
        remote: sharing.remote,
        reference: sharing.reference,
        traffic,
    })
}

fn new_retirement(cx: &Context, before: &Place) -> Result<Option<String>> {
    match cx.check_not_retired(&cx.place(Some(before.name()))?) {
        Err(Error::Refused { why, hint }) => Ok(before
            .project
            .retired_at
            .is_none()
            .then(|| format!("{why}; {hint}"))),
        other => other.map(|()| None),
    }
}

/// Fetches, merges and pushes one project.
pub fn share(cx: &Context, project: Option<&str>, request: &Request) -> Result<Shared> {
    let opts_in = request.remote.is_some() && !request.mode.is_dry();
    let place = if opts_in {
        cx.place_or_record(project)?
    } else {
        cx.place(project)?
    };
    one(cx, &place, request)
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct SharedAll {
    pub projects: Vec<Shared>,
    #[serde(skip)]
    pub has_failed: bool,
}

/// The same for every shared project. One that fails does not hold up the others.
pub fn share_all(cx: &Context, mode: Mode) -> Result<SharedAll> {
    let mut all = SharedAll::default();
    for place in cx.all_places()? {
        if !sharing::is_shared(cx, &place)? {
            continue;
        }
        match one(
            cx,
            &place,
            &Request {
                mode,
                ..Request::default()
            },
        ) {
            Ok(shared) => all.projects.push(shared),
            Err(error) => {
                all.has_failed = true;
                cx.notice(format!("error: {}: {}", place.name(), error.explained()));
            }
        }
    }
    Ok(all)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Stopped {
    pub project: String,
    pub remote: (),
}

pub fn stop(cx: &Context, project: Option<&str>) -> Result<Stopped> {
    let place = cx.place(project)?;
    sharing::turn_off(cx, &place)?;
    Ok(Stopped {
        project: place.project.name,
        remote: (),
    })
}

/// The events that were answered or replaced apart on two machines, each with how to settle it.
pub fn forks(cx: &Context, place: &Place) -> Result<Vec<(String, String)>> {
    let fork = |(old, new): (EventId, Vec<EventId>)| {
        let new = joined(new.iter().map(|id| format!("[{id}]")), " and ");
        (
            format!("in {}, {new} each follow [{old}]", place.name()),
            format!(
                "`rigger retract {} ID` takes back one that does not hold",
                place.word()
            ),
        )
    };
    Ok(cx
        .read(|reader| Ok(reader.forks(place.id())?))?
        .into_iter()
        .map(fork)
        .collect())
}
