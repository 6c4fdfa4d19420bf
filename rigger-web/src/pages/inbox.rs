//! Questions to answer and wishes to sort, in place.

use std::collections::HashMap;

use maud::{Markup, html};
use rigger_ops::inbox::Waiting;
use rigger_ops::{Context, browse};

use super::{Page, Request};
use crate::layout::{address, badge, empty, form};
use crate::markdown;

const SHOWN: usize = 50;

pub fn page(cx: &Context, request: &Request) -> Page {
    let places = cx.named_or_all(request.get("project"))?;
    let [questions, wishes] = browse::inbox(cx, &places, SHOWN + 1)?;
    let has_wishes = |place: &&rigger_ops::Place| wishes.iter().take(SHOWN).any(|wish| wish.project == place.name());
    let stages = places.iter().filter(has_wishes).map(|place| Ok((place.name(), browse::planned(cx, place)?)));
    let stages: HashMap<_, _> = stages.collect::<rigger_ops::Result<_>>()?;
    let more = |list: &[Waiting]| html! { @if list.len() > SHOWN { p.muted { "These are the oldest " (SHOWN) ". More follow as you settle them." } } };
    let content = html! {
        h1 { "Inbox" }
        @if let Some(id) = request.parsed::<u64>("done") { p.notice role="status" { "[" (id) "] is settled." } }
        h2 { "Questions" }
        @if questions.is_empty() { (empty("Nothing is waiting for you", "An assistant asks with `ask_owner`, or with `rigger note --kind question`.")) }
        @for question in questions.iter().take(SHOWN) {
            (card(question, &html! {
                textarea name="text" rows="1" required placeholder="Your answer" aria-label={ "Answer to question " (question.id) } {}
                button.primary { "Answer" }
            }))
        }
        (more(&questions))
        h2 { "Wishes" }
        @if wishes.is_empty() { (empty("No wishes to sort", "`rigger wish TEXT` keeps an idea until you plan it.")) }
        @for wish in wishes.iter().take(SHOWN) {
            (card(wish, &html! {
                select name="stage" aria-label={ "Where wish " (wish.id) " goes" } {
                    @for stage in stages.get(wish.project.as_str()).into_iter().flatten() { option value=(stage.name) { (stage.label()) } }
                    option value="none" { "A task of no version" }
                    option value="" { "Nowhere: decline it" }
                }
                button { "Sort" }
            }))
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
                @if let Some(due) = it.due { span.badge data-is=[it.overdue.then_some("overdue")] { "due " (due) } }
            }
            (markdown::render(&it.body))
            (form(&it.project, it.id, "resolve", fields))
        }
    }
}
