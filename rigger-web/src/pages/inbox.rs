//! Questions to answer and wishes to sort, in place.

use maud::{Markup, html};
use rigger_ops::Context;
use rigger_ops::inbox::{self, ToSettle, Waiting};

use super::frame::{Page, Request};
use crate::layout::{address, badge, empty, form};
use crate::markdown;

const SHOWN: usize = 50;

pub fn page(cx: &Context, request: &Request) -> Page {
    let ToSettle {
        questions,
        wishes,
        stages,
    } = inbox::to_settle(cx, request.get("project"), SHOWN + 1)?;
    let more = |list: &[Waiting]| {
        html! {
            @if list.len() > SHOWN {
                p.muted { "These are the oldest " (SHOWN) ". More follow as you settle them." }
            }
        }
    };
    let content = html! {
        h1 { "Inbox" }
        @if let Some(id) = request.parsed::<u64>("done") {
            p.notice role="status" { "[" (id) "] is settled." }
        }
        h2 { "Questions" }
        @if questions.is_empty() {
            ({
                empty(
                    "Nothing is waiting for you",
                    "An assistant asks with `ask_owner`, or with `rigger note --kind question`.",
                )
            })
        }
        @for question in questions.iter().take(SHOWN) {
            ({
                card(
                    question,
                    &html! {
                        textarea name = "text" rows = "1" required placeholder =
                        "Your answer" aria - label = { "Answer to question "(question.id)
                        } {} button.primary { "Answer" }
                    },
                )
            })
        }
        (more(&questions))
        h2 { "Wishes" }
        @if wishes.is_empty() {
            ({
                empty(
                    "No wishes to sort",
                    "`rigger wish TEXT` keeps an idea until you plan it.",
                )
            })
        }
        @for wish in wishes.iter().take(SHOWN) {
            ({
                card(
                    wish,
                    &html! {
                        select name = "stage" aria - label = { "Where wish "(wish.id)
                        " goes" } { @ for stage in stages.get(wish.project.as_str())
                        .into_iter().flatten() { option value = (stage.name) { (stage
                        .label()) } } option value = "none" { "A task of no version" }
                        option value = "" { "Nowhere: decline it" } } button { "Sort" }
                    },
                )
            })
        }
        (more(&wishes))
    };
    Ok(("Inbox".into(), content))
}

fn card(it: &Waiting, fields: &Markup) -> Markup {
    html! {
        article.card {
            p.meta {
                a href=(address(&it.project, "")) { (it.project) }
                a href=(address(&it.project, &format!("/event/{}", it.id))) { "[" (it.id) "]" }
                span { (it.date) }
                @if let Some(neighbour) = &it.asked_by { (badge(&format!("{neighbour} asks"))) }
                @if let Some(due) = it.due {
                    span.badge data-is=[it.overdue.then_some("overdue")] { "due " (due) }
                }
            }
            (markdown::render(&it.body))
            (form(&it.project, it.id, "resolve", fields))
        }
    }
}
