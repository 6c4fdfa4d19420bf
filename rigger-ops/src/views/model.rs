//! The model.

use rigger_core::text::{count, one_line};

use crate::model::{OFFER, Removed, Status};
use crate::{Screen, View};

impl Status {
    pub(crate) fn line(&self) -> String {
        let Some(name) = &self.name else {
            return match &self.problem {
                Some(problem) => format!("Only words are searched, since {problem}."),
                None => format!("No model is installed. {OFFER}."),
            };
        };
        let waiting = match self.pending {
            0 => String::new(),
            pending => format!(", and {pending} waiting (`rigger model index` finishes them)"),
        };
        format!(
            "Search by meaning uses {}: {} embedded{waiting}.",
            one_line(name),
            count(self.indexed, "entry")
        )
    }
}

impl View for Status {
    fn text(&self, _: &Screen) -> String {
        self.line()
    }

    fn has_failed(&self) -> bool {
        self.problem.is_some()
    }
}

impl View for Removed {
    fn text(&self, _: &Screen) -> String {
        if self.removed {
            "Removed the model and its vectors."
        } else {
            "No model is installed."
        }
        .to_owned()
    }
}
