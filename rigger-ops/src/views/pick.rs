//! The project to take up.

use rigger_core::oversight::{Lag, Reason};
use rigger_core::text::{count, titled};
use rigger_domain::oversight::pick::{Candidate, LOOK};

use crate::oversee::pick::Pick;
use crate::{Screen, View, section};

pub(super) fn weeks(number: i64) -> String {
    count(number.unsigned_abs() as usize, "week")
}

/// "2 weeks late", or nothing.
pub(super) fn late(weeks_late: Option<i64>) -> String {
    weeks_late
        .map(|late| format!("{} late", weeks(late)))
        .unwrap_or_default()
}

pub fn stage(it: &Candidate) -> String {
    titled(&it.version, it.title.as_deref())
}

/// "Take up …", within the screen's width.
pub(super) fn advice(screen: &Screen, it: &Candidate) -> String {
    screen
        .table([[
            format!("Take up {}", it.project),
            stage(it),
            format!("({})", why(it)),
        ]])
        .concat()
}

/// The reason, in words.
pub fn why(it: &Candidate) -> String {
    let or_more = |number| if number == LOOK { "at least " } else { "" };
    match (it.reason, it.behind) {
        (Reason::Late, _) => format!("{} late", weeks(it.weeks_late.unwrap_or_default())),
        (Reason::Due, _) => "due this week".to_owned(),
        (Reason::Unseen, _) => {
            format!(
                "{}{} that no sitting has seen",
                or_more(it.unseen.len()),
                count(it.unseen.len(), "commit")
            )
        }
        (Reason::Answered, _) => format!(
            "{} of yours since the last sitting",
            count(it.answered, "decision")
        ),
        (Reason::Behind, Some(behind)) if behind.lag == Lag::WithoutFocus => {
            format!("quiet for {}", weeks(behind.weeks))
        }
        (Reason::Behind, Some(behind)) => format!("{} without a release", weeks(behind.weeks)),
        _ => it
            .last_turn
            .map_or("it has never had a sitting".to_owned(), |day| {
                format!("its last sitting was on {day}")
            }),
    }
}

impl View for Pick {
    fn text(&self, screen: &Screen) -> String {
        let none = "No project has a stage to work on. `rigger version add VERSION` plans one.";
        let mut lines = vec![
            self.pick
                .as_ref()
                .map_or(none.to_owned(), |it| advice(screen, it)),
        ];
        let then = self
            .then
            .iter()
            .map(|it| [it.project.clone(), stage(it), why(it)]);
        section(&mut lines, "Then", screen.table(then));
        let left_out = self
            .left_out
            .iter()
            .map(|it| [it.project.clone(), it.why.replace('-', " ")]);
        section(&mut lines, "Left out", screen.table(left_out));
        section(&mut lines, "Git was not read", self.unread.clone());
        lines.join("\n")
    }
}
