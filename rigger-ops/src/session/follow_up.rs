//! The work around a sitting's start and end that nobody should have to wait for.

use std::process::Command;

use rigger_workspace::sharing;

use super::chores::finish_owed;
use super::kasl;
use crate::{Context, Place, Result, share};

rigger_core::words! {
    /// What a detached process is started for.
    FollowUp, "a follow-up" {
        /// A hook opened a sitting.
        Started = "started",
        /// A hook closed one.
        Ended = "ended",
        /// A command did either, and has done all but the exchange itself.
        Exchange = "exchange",
        /// A command had no time for all of git's history.
        History = "history",
        /// Something was written that has no vector yet.
        Vectors = "vectors",
    }
}

impl FollowUp {
    /// Starts `rigger follow-up`, if there is anything for it to do.
    pub(crate) fn spawn(self, cx: &Context, place: &Place) {
        let owes = || {
            cx.read(|reader| Ok(reader.sittings_owing(place.id())?))
                .is_ok_and(|owing| !owing.is_empty())
        };
        let has_work =
            self != Self::Exchange && (cx.helper("RIGGER_KASL", "kasl").is_some() || owes());
        if has_work || sharing::is_shared(cx, place).unwrap_or_default() {
            let mut command = Command::new(cx.settings.program());
            if let Err(error) =
                cx.detach(command.args(["follow-up", self.as_str(), "--", place.name()]))
            {
                cx.notice(format!("the rest is left for the next sitting: {error}"));
            }
        }
    }

    pub fn run(self, cx: &Context, project: Option<&str>) -> Result<()> {
        if self == Self::Vectors {
            return crate::model::embed_in_background(cx);
        }
        let place = cx.place(project)?;
        match self {
            Self::Started => drop(kasl::start(cx, &place)?),
            Self::Ended => drop(kasl::stop(cx)),
            Self::Exchange | Self::Vectors => {}
            Self::History => return rigger_workspace::history::finish_all(cx, &place),
        }
        if self != Self::Exchange {
            finish_owed(cx, &place)?;
        }
        if sharing::is_shared(cx, &place)? {
            share::share(cx, project, &share::Request::default())?;
        }
        Ok(())
    }
}
