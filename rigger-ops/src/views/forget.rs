//! What `forget` erased, or would erase.

use crate::forget::Forgotten;
use crate::{Screen, View, section};

impl View for Forgotten {
    fn text(&self, _: &Screen) -> String {
        let Forgotten { what, erased, .. } = self;
        let mut lines = vec![match erased {
            true => format!("Erased {what}. If it held a secret, that must still be rotated."),
            false => format!("This would erase {what}."),
        }];
        if *erased && self.shared {
            lines.push(
                "Each machine erases it at its next exchange. The host may keep unreachable \
                 objects."
                    .to_owned(),
            );
            if self.forgotten.is_empty() {
                let advice = "The string is not sent, so a teammate who has it where you did not \
                              must run this too.";
                lines.push(advice.to_owned());
            }
        }
        section(
            &mut lines,
            if *erased {
                "Changed:"
            } else {
                "It would change:"
            },
            self.places.clone(),
        );
        section(
            &mut lines,
            if *erased {
                "Not cleaned:"
            } else {
                "It would not clean:"
            },
            self.not_cleaned.clone(),
        );
        lines.join("\n")
    }

    fn has_failed(&self) -> bool {
        !self.erased
    }
}
