//! Telling the time tracker kasl what a sitting is about.

use std::time::Duration;

use rigger_domain::Outlook;
use rigger_os::process::{self, Output};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Place, Result};

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What kasl made of it.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Kasl {
    Taken,
    Refused { said: String },
    Absent,
}

pub(crate) fn start(cx: &Context, place: &Place) -> Result<Kasl> {
    let outlook = cx.read(|reader| Ok(Outlook::read(reader, place.id(), cx.today())?))?;
    let stage = outlook
        .usual()
        .map(|version| format!(" {}", version.label()))
        .unwrap_or_default();
    Ok(tell(cx, &["start", &format!("{}{stage}", place.name())]))
}

pub(crate) fn stop(cx: &Context) -> Kasl {
    tell(cx, &["stop"])
}

fn tell(cx: &Context, words: &[&str]) -> Kasl {
    let outcome = cx.helper("RIGGER_KASL", "kasl").and_then(|mut kasl| {
        process::run(
            kasl.arg("focus").args(words).args(["--from", "rigger"]),
            &[],
            Output::Capture,
            TIME_LIMIT,
        )
        .ok()
    });
    let knows_no_focus = |said: &str| {
        let said = said.to_lowercase();
        [
            "unrecognized subcommand",
            "unknown command",
            "unknown subcommand",
            "no such command",
        ]
        .iter()
        .any(|it| said.contains(it))
    };
    match outcome {
        Some(outcome) if outcome.succeeded() => Kasl::Taken,
        Some(outcome) if !knows_no_focus(&outcome.complaint()) => Kasl::Refused {
            said: outcome
                .complaint()
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned(),
        },
        _ => Kasl::Absent,
    }
}
