//! Opening a sitting, and listing them.

use rigger_core::{ProjectId, Sitting, SittingId, TaskId, Timestamp};
use rigger_domain::sittings;
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use super::chores::finish_owed;
use super::follow_up::FollowUp;
use super::kasl::{self, Kasl};
use crate::{Context, Place, Result, sync};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Sitting")]
pub struct Described {
    pub id: SittingId,
    pub project_id: ProjectId,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub ended_at: Option<Timestamp>,
    #[schemars(with = "String")]
    pub active_at: Timestamp,
    pub key: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    /// The start of its first prompt, and the end of the assistant's last message.
    pub prompt: Option<String>,
    pub message: Option<String>,
    pub edited: Vec<String>,
    /// The tasks that it claimed.
    pub tasks: Vec<TaskId>,
    /// The assistant from whose transcript it was read.
    pub read_from: Option<String>,
}

impl Described {
    pub(super) fn read(reader: &Reader, sitting: Sitting) -> Result<Self> {
        Ok(Self {
            worktree: sittings::path_of(reader, &sitting)?,
            id: sitting.id,
            project_id: sitting.project,
            started_at: sitting.started_at,
            ended_at: sitting.ended_at,
            active_at: sitting.active_at,
            key: sitting.key,
            branch: sitting.branch,
            prompt: sitting.prompt,
            message: sitting.message,
            edited: sitting.edited.lines().map(str::to_owned).collect(),
            tasks: sitting.tasks,
            read_from: sitting.read_from,
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Started {
    pub session: Described,
    pub already_open: bool,
    pub kasl: Option<Kasl>,
    #[serde(skip)]
    pub project: String,
}

/// The project that we stand in or under; only a repository with none around it is recorded.
fn nearest(cx: &Context, project: Option<&str>) -> Result<Place> {
    cx.place(project).or_else(|_| cx.place_or_record(project))
}

pub fn start(cx: &Context, project: Option<&str>) -> Result<Started> {
    let mut place = nearest(cx, project)?;
    cx.check_not_retired(&place)?;
    sync::catch_up(cx, &mut place);
    finish_owed(cx, &place)?;
    let (sitting, already_open) = cx.write(|writer| Ok(sittings::join(cx, writer, &place)?))?;
    let mut kasl = None;
    if !already_open {
        kasl = Some(kasl::start(cx, &place)?);
        FollowUp::Exchange.spawn(cx, &place);
    }
    let session = cx.read(|reader| Described::read(reader, sitting))?;
    Ok(Started {
        session,
        already_open,
        kasl,
        project: place.project.name,
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub session: Described,
    pub claims: Vec<TaskId>,
    #[serde(skip)]
    pub label: String,
}

/// The open sittings, then the last `limit` ended ones.
pub fn list(cx: &Context, project: Option<&str>, limit: usize) -> Result<Vec<Listed>> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let claims = sittings::claims(cx, reader, place.id())?;
        let listed = |sitting: Sitting| {
            let held = claims.iter().filter(|(_, holder)| *holder == sitting.id);
            Ok(Listed {
                claims: held.map(|(task, _)| *task).collect(),
                label: sittings::label(reader, &sitting)?,
                session: Described::read(reader, sitting)?,
            })
        };
        let open = reader.open_sittings(place.id())?;
        open.into_iter()
            .chain(reader.ended_sittings(place.id(), limit)?)
            .map(listed)
            .collect()
    })
}
