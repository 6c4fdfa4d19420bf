//! The context packet.

use rigger_core::limits;
use rigger_domain::packet::{Focus, record};
use rigger_packet::Budget;
use serde::{Deserialize, Serialize};

use crate::{Context, Place, Result, sync, typed};

pub use rigger_packet::{Packet, head, summary};

pub const DEFAULT_BUDGET: usize = Budget::DEFAULT_TOKENS;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub budget: Option<usize>,
    /// A second limit, for an assistant that counts characters.
    pub chars: Option<usize>,
    pub explain: bool,
    pub about: Option<String>,
    pub files: Vec<String>,
}

/// The packet of a project, after reading git if that has moved.
pub fn context(cx: &Context, project: Option<&str>, request: &Request) -> Result<Packet> {
    of(cx, cx.place_or_record(project)?, request)
}

pub fn of(cx: &Context, mut place: Place, request: &Request) -> Result<Packet> {
    sync::catch_up(cx, &mut place);
    as_recorded(cx, &place, request)
}

/// The packet from the record as it stands, which changes nothing.
pub fn as_recorded(cx: &Context, place: &Place, request: &Request) -> Result<Packet> {
    if let Some(about) = &request.about {
        limits::QUERY.check(about)?;
    }
    let files = request
        .files
        .iter()
        .map(|file| typed::pattern(cx, place, file));
    let focus = Focus {
        about: request.about.clone(),
        files: files.collect::<Result<_>>()?,
    };
    let budget = Budget::tokens(request.budget.unwrap_or(DEFAULT_BUDGET))
        .with_chars(request.chars.unwrap_or(usize::MAX))
        .explained(request.explain);
    let record = cx.read(|reader| Ok(record(cx, reader, place, &focus, &budget)?))?;
    Ok(Packet::build(&record, &budget)?)
}
