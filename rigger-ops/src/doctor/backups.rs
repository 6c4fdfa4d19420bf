//! Whether there is a recent copy.

use rigger_core::Timestamp;
use rigger_core::text::count;
use schemars::JsonSchema;
use serde::Serialize;

use super::findings::Findings;
use crate::{Clock, Context};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Backups {
    #[schemars(with = "Option<String>")]
    pub newest_at: Option<Timestamp>,
    pub age_days: Option<i64>,
    pub copies: usize,
    pub state: &'static str,
}

/// A damaged record is not to be copied.
pub(super) fn check(cx: &Context, findings: &mut Findings, is_damaged: bool) -> Backups {
    let copies = rigger_store::backups(&cx.settings.data_dir);
    let newest_at = copies.first().map(|backup| backup.taken_at);
    let age_days = newest_at.map(|at| cx.days_since(at));
    if let Some(newest) = newest_at {
        findings.facts.push(format!(
            "{}, the newest of {}.",
            count(copies.len(), "backup"),
            cx.day(newest)
        ));
    }
    let (state, fault) = match age_days {
        None => ("none", Some("there is no backup".to_owned())),
        Some(0) => ("fresh", None),
        Some(1..7) => ("stale", None),
        Some(days) => ("old", Some(format!("the newest backup is {days} days old"))),
    };
    if let Some(fault) = fault.filter(|_| !is_damaged) {
        findings.fault(fault, "`rigger backup` takes one");
    }
    Backups {
        newest_at,
        age_days,
        copies: copies.len(),
        state,
    }
}
