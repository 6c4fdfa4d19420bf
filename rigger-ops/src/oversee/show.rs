//! One project at a glance, and all of them.

use rigger_core::{Delivery, Project};
use rigger_domain::oversight::glance::{self, LastShipped};
use rigger_domain::oversight::inbox::{self, Waiting};
use rigger_domain::oversight::links::{self, Seen};
use rigger_domain::oversight::pick::Candidate;
use rigger_domain::{Outlook, events, tasks};
use rigger_packet::SetAside;
use rigger_store::{Lane, Reader};
use schemars::JsonSchema;
use serde::Serialize;

use super::pick;
use crate::{Clock, Context, Result, sync};

pub use rigger_domain::oversight::glance::Glance;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    pub project: Project,
    pub last_shipped: Option<LastShipped>,
    pub delivery: Option<Delivery>,
    pub versions_planned: usize,
    pub tasks_open: usize,
    pub commits_since_tag: Option<usize>,
    pub stage: Option<Stage>,
    pub documents: Vec<rigger_packet::Document>,
    pub files: Attachments,
    pub questions: usize,
    pub wishes: usize,
    pub links: Vec<Seen>,
    /// The wishes of neighbours.
    pub asked: Vec<Waiting>,
    pub next_step: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "UsualStage")]
pub struct Stage {
    pub version: String,
    pub title: Option<String>,
    pub tasks: Vec<rigger_packet::Task>,
    pub asleep: Vec<rigger_packet::Task>,
    pub set_aside: Vec<SetAside>,
    /// Both sorts, in the order of the plan.
    #[serde(skip)]
    pub open: Vec<rigger_packet::Task>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "AttachmentTotals")]
pub struct Attachments {
    pub count: usize,
    pub bytes: usize,
}

fn stage(cx: &Context, reader: &Reader, outlook: &Outlook) -> Result<Option<Stage>> {
    let Some(version) = outlook.usual() else {
        return Ok(None);
    };
    let open = reader.open_tasks_of(version.project, Some(version.id))?;
    let open: Vec<_> = open.iter().map(|it| tasks::brief(it, cx.today())).collect();
    let (asleep, tasks) = open
        .iter()
        .cloned()
        .partition(|it| it.snoozed_until.is_some());
    Ok(Some(Stage {
        version: version.name.clone(),
        title: version.title.clone(),
        tasks,
        asleep,
        set_aside: outlook.set_aside.clone(),
        open,
    }))
}

pub fn show(cx: &Context, project: Option<&str>) -> Result<Shown> {
    let mut place = cx.place(project)?;
    sync::catch_up(cx, &mut place);
    let id = place.id();
    cx.read(|reader| {
        let outlook = Outlook::read(reader, id, cx.today())?;
        let totals = reader.totals(id)?;
        let shipped = reader.last_shipped(id)?;
        let files = reader.attachments(id)?;
        let documents = reader.documents(id)?.into_iter();
        Ok(Shown {
            project: place.project.clone(),
            last_shipped: shipped.as_ref().map(|it| LastShipped::of(cx, it)),
            delivery: shipped.and_then(|it| it.delivery),
            versions_planned: outlook.planned.len(),
            tasks_open: totals.open_tasks(),
            commits_since_tag: place
                .known_worktree(reader)?
                .and_then(|worktree| worktree.commits_since_tag),
            stage: stage(cx, reader, &outlook)?,
            documents: documents
                .map(|it| rigger_domain::packet::document(cx, it))
                .collect(),
            files: Attachments {
                count: files.len(),
                bytes: files.iter().map(|(_, bytes, _)| bytes).sum(),
            },
            questions: totals.lane(Lane::Question),
            wishes: totals.wishes(),
            links: links::of(reader, Some(id))?,
            asked: inbox::queued(
                cx,
                reader,
                std::slice::from_ref(&place),
                Lane::NeighbourWish,
                usize::MAX,
            )?,
            next_step: events::next_step(cx, reader, &place)?.map(|next| next.body),
        })
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    pub projects: Vec<Glance>,
    #[serde(skip)]
    pub pick: Option<Candidate>,
}

/// Every project that is in the work, as the record stands.
pub fn overview(cx: &Context) -> Result<Overview> {
    let places = cx.named_or_all(None)?;
    let glances = |reader: &Reader| {
        places
            .iter()
            .map(|place| glance::glance(cx, reader, place))
            .collect()
    };
    Ok(Overview {
        projects: cx.read_about(&places, glances)?,
        pick: pick::rank(cx, &places)?.candidates.into_iter().next(),
    })
}
