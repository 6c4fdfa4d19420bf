//! The fleet of supervised runs, and one run's timeline.

use maud::html;
use rigger_ops::{Clock, Context};
use rigger_run::fleet::{self, Shown};

use super::frame::{Page, Request};
use crate::layout::{badge, empty};

pub fn fleet(cx: &Context, _: &Request) -> Page {
    let runs = fleet::list(cx, None)?.runs;
    let content = html! {
        h1 { "Runs" }
        @if runs.is_empty() {
            ({
                empty(
                    "No runs yet",
                    "`rigger project set --agent claude`, then `rigger run dispatch TASK`.",
                )
            })
        } @else {
            ul.card.rows {
                @for run in &runs {
                    li {
                        span.muted.figure { (run.id) }
                        div.grow {
                            a href={ "/runs/" (run.id) } { (run.title) }
                            br;
                            span.muted {
                                (run.project)
                                " · "
                                code { (run.branch) }
                            }
                        }
                        (badge(run.status.as_str()))
                    }
                }
            }
        }
    };
    Ok(("Runs".into(), content))
}

pub fn one(cx: &Context, request: &Request) -> Page {
    let Shown { run, timeline } = fleet::show(cx, request.parsed("id").unwrap_or_default())?;
    let content = html! {
        div.heading {
            h1 { "Run " (run.id) ": " (run.title) }
            (badge(run.status.as_str()))
        }
        p.muted {
            (run.project)
            " · "
            code { (run.branch) }
            @if let Some(url) = &run.pr { " · " (url) }
        }
        ul.card.rows.timeline {
            @for line in &timeline {
                li {
                    time.muted { (cx.minute(line.at)) }
                    span.grow { (line.step) }
                }
            }
        }
    };
    Ok((format!("Run {}", run.id), content))
}
