//! Every project at a glance, and the one to take up.

use maud::{Markup, html};
use rigger_core::text::{count, counts};
use rigger_ops::oversee::show::{self, Glance, Overview};
use rigger_ops::views::pick::{stage, why};
use rigger_ops::{Clock, Context};

use super::frame::{Page, Request};
use crate::layout::{address, empty};

pub fn page(cx: &Context, _: &Request) -> Page {
    let Overview {
        projects: mut glances,
        pick,
    } = show::overview(cx)?;
    glances.sort_by_key(|it| {
        std::cmp::Reverse((
            it.weeks_late,
            it.activity.iter().rposition(|events| *events > 0),
        ))
    });
    let questions: usize = glances.iter().map(|it| it.questions).sum();
    let late = glances.iter().filter(|it| it.weeks_late.is_some()).count();
    let busiest = glances
        .iter()
        .flat_map(|it| it.activity)
        .max()
        .unwrap_or_default();
    let content = html! {
        div.heading {
            h1 { "Overview" }
            span.muted { (cx.this_week()) " · " (cx.today()) }
        }
        @if glances.is_empty() {
            ({
                empty(
                    "No projects yet",
                    "Run `rigger context` in a git repository, or `rigger adopt DIR` for all of yours.",
                )
            })
        } @else {
            div.summary {
                @if let Some(pick) = &pick {
                    a.card.pick href=(address(&pick.project, "")) {
                        span.label { "Take up next" }
                        strong { (pick.project) " " (stage(pick)) }
                        span.muted { (why(pick)) }
                    }
                }
                a.card href="/inbox" {
                    span.label { "Waiting for you" }
                    strong { (count(questions, "question")) }
                }
                a.card href="/calendar" {
                    span.label { "Late" }
                    strong.late[late > 0] { (count(late, "project")) }
                }
            }
            div.grid {
                @for glance in &glances { (card(glance, busiest)) }
            }
        }
    };
    Ok(("Overview".into(), content))
}

fn card(it: &Glance, busiest: usize) -> Markup {
    html! {
        a.card.project href=(address(&it.project, "")) {
            div.heading {
                h2 { (it.project) }
                @if let Some(weeks) = it.weeks_late {
                    span.badge data-is="overdue" { (count(weeks as usize, "week")) " late" }
                } @else if let Some(week) = it.planned {
                    span.badge { (week) }
                }
            }
            p.muted.clamp { (it.about.as_deref().unwrap_or("\u{a0}")) }
            div.spread {
                span.clamp { (it.stage.as_deref().unwrap_or("No stage is planned")) }
                @if it.tasks > 0 {
                    span.muted.figure { (it.tasks_done) "/" (it.tasks) }
                }
            }
            progress value=(it.tasks_done) max=(it.tasks.max(1)) aria-label="Tasks done" {}
            div.spread.foot {
                span.muted {
                    @match &it.last_shipped {
                        Some(shipped) => { (shipped) }
                        None => "Nothing shipped",
                    }
                    br;
                    (counts(&[(it.questions, "question"), (it.wishes, "wish")]))
                    "\u{a0}"
                }
                (chart(&it.activity, busiest))
            }
        }
    }
}

/// On a square-root scale, so that one busy day does not flatten the rest.
fn chart(days: &[usize], busiest: usize) -> Markup {
    let height =
        |events: usize| 2 + (26.0 * (events as f64 / busiest.max(1) as f64).sqrt()) as usize;
    html! {
        svg .chart
            width="112"
            height="28"
            role="img"
            aria-label={ (count(days.iter().sum(), "event")) " in the last " (days.len()) " days" }
        {
            @for (at, events) in days.iter().enumerate() {
                rect
                    .idle[*events == 0]
                    x=(at * 8)
                    y=(28 - height(*events))
                    width="6"
                    height=(height(*events))
                    rx="1" {}
            }
        }
    }
}
