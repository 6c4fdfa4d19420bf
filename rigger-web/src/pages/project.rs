//! A project's plan, and its documents.

use maud::{Markup, html};
use rigger_core::{Task, TaskStatus};
use rigger_ops::project::{self, Plan};
use rigger_ops::{Clock, Context, document, packet, views};

use super::frame::{Page, Request, in_project};
use crate::layout::{address, badge, empty, encoded};
use crate::markdown;

const SHOWN_TASKS: usize = 200;

pub fn plan(cx: &Context, request: &Request) -> Page {
    let place = request.place(cx)?;
    let plan = project::plan(cx, &place)?;
    let name = place.name();
    let content = html! {
        div.columns {
            div {
                @if plan.stages.is_empty() {
                    ({
                        empty(
                            "Nothing is planned",
                            "`rigger version add v0.1.0 --task TITLE` plans a stage.",
                        )
                    })
                }
                @for (stage, tasks) in &plan.stages {
                    section.card {
                        div.heading {
                            @match stage {
                                Some(stage) => {
                                    h2 { (stage.label()) }
                                    span.muted {
                                        (views::version::timing(stage.status(), None, stage.week))
                                    }
                                }
                                None => h2 { "Tasks of no version" },
                            }
                        }
                        @if tasks.is_empty() {
                            p.muted { "No tasks yet." }
                        }
                        ul.rows {
                            @for it in tasks.iter().take(SHOWN_TASKS) { (task(cx, &plan, it)) }
                        }
                        @if tasks.len() > SHOWN_TASKS {
                            p.muted {
                                (tasks.len() - SHOWN_TASKS)
                                " more: "
                                code { "rigger task list" }
                            }
                        }
                    }
                }
            }
            aside {
                section.card {
                    h2.label { "Next step" }
                    p { (plan.next_step.as_deref().unwrap_or("None was left.")) }
                }
                section.card {
                    h2.label { "Open sittings" }
                    @if plan.sittings.is_empty() {
                        p.muted { "Nobody is at work." }
                    }
                    @for it in &plan.sittings {
                        p {
                            "Sitting "
                            (it.id)
                            @if let Some(branch) = &it.branch {
                                " on "
                                code { (branch) }
                            }
                            br;
                            span.muted { "since " (cx.minute(it.started_at)) }
                        }
                    }
                }
                @if !plan.pinned.is_empty() {
                    section.card {
                        h2.label { "Pinned" }
                        @for it in &plan.pinned {
                            p {
                                a href=(address(name, &format!("/event/{}", it.id))) {
                                    (packet::head(it.own_words()))
                                }
                            }
                        }
                    }
                }
                section.card {
                    h2.label { "Written down" }
                    @if plan.documents.is_empty() {
                        p.muted {
                            code { "rigger doc add" }
                            " writes a document."
                        }
                    }
                    @for it in &plan.documents {
                        p {
                            a href=(address(name, &format!("/doc/{}", encoded(&it.slug)))) {
                                (it.title)
                            }
                            " "
                            (badge(it.kind.as_str()))
                        }
                    }
                }
            }
        }
    };
    in_project(&place, "Plan", &content)
}

fn task(cx: &Context, plan: &Plan, task: &Task) -> Markup {
    html! {
        li.done[task.status == TaskStatus::Done] id={ "task-" (task.id) } {
            span.muted.figure { (task.id) }
            div.grow {
                @match &task.description {
                    Some(description) => details {
                        summary { (task.title) }
                        (markdown::render(description))
                    },
                    None => (task.title),
                }
            }
            @if let Some(sitting) = plan.claims.get(&task.id) {
                span.badge data-is="active" { "sitting " (sitting) }
            }
            @if let Some(until) = task.asleep_until(cx.today()) {
                (badge(&format!("asleep until {until}")))
            }
            (badge(task.status.as_str()))
        }
    }
}

pub fn document(cx: &Context, request: &Request) -> Page {
    let place = request.place(cx)?;
    let shown = document::show(
        cx,
        Some(place.name()),
        request.get("slug").unwrap_or_default(),
    )?;
    let title = &shown.document.title;
    in_project(
        &place,
        title,
        &html! {
            article.card.reading {
                p.label { (title) }
                (markdown::render(&shown.whole_text))
            }
        },
    )
}
