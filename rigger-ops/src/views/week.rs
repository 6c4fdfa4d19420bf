//! One week across all projects.

use rigger_core::Week;
use rigger_core::text::{count, titled};
use rigger_domain::oversight::week::{Due, Lapsed, Plan, Planned, Shipped, Signal};
use rigger_workspace::views::project::tier;

use super::pick::{advice, late, weeks};
use super::{inbox, link};
use crate::oversee::week::{Next, ReleaseDay, WholeWeek};
use crate::{Screen, View, section};

const NOTHING_PLANNED: &str =
    "Nothing is planned. `rigger version plan VERSION --week WEEK` plans a release.";

fn heading(week: Week) -> Vec<String> {
    vec![format!("{week}, {} to {}", week.monday(), week.friday())]
}

/// `empty` stands under a heading that has nothing else.
fn finished(mut lines: Vec<String>, empty: &str) -> String {
    if lines.len() == 1 {
        lines.push(empty.to_owned());
    }
    lines.join("\n")
}

fn due(it: &Due) -> [String; 2] {
    [it.project.clone(), titled(&it.version, it.title.as_deref())]
}

fn planned(it: &Planned) -> [String; 3] {
    let [project, label] = due(&it.release);
    [project, label, late(it.overdue_weeks)]
}

fn lapsed(it: &Lapsed) -> [String; 3] {
    let said = match it.since {
        Some(day) => format!("last shipped {} ago, on {day}", weeks(it.weeks)),
        None => "has never shipped".to_owned(),
    };
    [it.project.clone(), tier(it.tier), said]
}

fn signal(it: &Signal) -> [String; 3] {
    let said = match &it.alongside {
        Some(first) => format!("{first} has not shipped either"),
        None => weeks(it.weeks.unwrap_or_default()),
    };
    [it.project.clone(), it.signal.to_string(), said]
}

fn shipped(it: &Shipped) -> [String; 3] {
    [it.project.clone(), it.label.clone(), it.day.to_string()]
}

fn add_plan(lines: &mut Vec<String>, screen: &Screen, plan: &Plan) {
    section(
        lines,
        "Planned",
        screen.table(plan.focus.iter().map(planned)),
    );
    section(
        lines,
        "Overdue",
        screen.table(plan.overdue.iter().map(planned)),
    );
    section(
        lines,
        "Out of rhythm",
        screen.table(plan.lapsed.iter().map(lapsed)),
    );
    section(
        lines,
        "Signals",
        screen.table(plan.signals.iter().map(signal)),
    );
    section(
        lines,
        "Parted",
        screen.table(plan.parted.iter().map(|it| [link::parted(it)])),
    );
}

impl View for Next {
    fn text(&self, screen: &Screen) -> String {
        let mut lines = heading(self.week);
        add_plan(&mut lines, screen, &self.plan);
        finished(lines, NOTHING_PLANNED)
    }
}

impl View for WholeWeek {
    fn text(&self, screen: &Screen) -> String {
        let mut lines = heading(self.week);
        lines.extend(self.pick.iter().map(|it| advice(screen, &it.candidate)));
        add_plan(&mut lines, screen, &self.plan);
        section(
            &mut lines,
            "Shipped",
            screen.table(self.shipped.iter().map(shipped)),
        );
        section(
            &mut lines,
            "Waiting for you",
            inbox::rows(screen, &self.waiting),
        );
        finished(lines, NOTHING_PLANNED)
    }
}

impl View for ReleaseDay {
    fn text(&self, screen: &Screen) -> String {
        let mut lines = heading(self.week);
        section(
            &mut lines,
            "Shipped",
            screen.table(self.shipped.iter().map(shipped)),
        );
        section(
            &mut lines,
            "Queued for Friday",
            screen.table(self.queued.iter().map(due)),
        );
        let breaches = [
            (self.early, "not on Friday"),
            (self.over_the_slot, "over the one slot"),
        ];
        let breaches = breaches.into_iter().filter(|(number, _)| *number > 0);
        section(
            &mut lines,
            "Off the rule",
            breaches.map(|(number, what)| format!("{} {what}", count(number, "release"))),
        );
        finished(lines, "Nothing has shipped, and nothing is queued.")
    }
}
