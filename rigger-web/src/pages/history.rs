//! What has happened: the timeline, one event, and the diary.

use maud::html;
use rigger_core::{DocumentId, EventId, Kind, Timestamp};
use rigger_ops::event::{self, Happening, Shown, Timeline};
use rigger_ops::{Clock, Context, packet, session};

use super::frame::{Page, Request, in_project};
use crate::layout::{address, badge, empty, encoded, form};
use crate::markdown;

const FILTERS: [&str; 9] = [
    "decision", "finding", "pitfall", "change", "question", "wish", "commit", "release", "outdated",
];
const ENTRIES: usize = 10;

pub fn timeline(cx: &Context, request: &Request) -> Page {
    let place = request.place(cx)?;
    let only = request.get("kind");
    let before = request
        .parsed::<Timestamp>("at")
        .zip(request.parsed("id").map(EventId));
    let Timeline { happenings, next } = event::timeline(cx, &place, only, before)?;
    let content = html! {
        nav.chips aria-label="Filter" {
            a href="?" aria-current=[only.is_none().then_some("true")] { "all" }
            @for kind in FILTERS {
                a href={ "?kind=" (kind) } aria-current=[(only == Some(kind)).then_some("true")] {
                    (kind)
                }
            }
        }
        @if happenings.is_empty() {
            ({
                empty(
                    "Nothing of this sort is recorded",
                    "`rigger note TEXT` records, and commits come in by themselves.",
                )
            })
        } @else {
            ul.card.rows.timeline {
                @for happening in &happenings {
                    @match happening {
                        Happening::Release(version) => li {
                            time.muted {
                                ({
                                    version
                                        .dated_at()
                                        .map(|at| cx.day(at).to_string())
                                        .unwrap_or_default()
                                })
                            }
                            span.kind { (badge("release")) }
                            strong.grow { (version.label()) }
                        },
                        Happening::Event(event, marks) => li.done[event.is_outdated()] {
                            time.muted { (cx.day(event.at)) }
                            span.kind {
                                ({
                                    badge(
                                        if event.commit_hash.is_some() {
                                            "commit"
                                        } else {
                                            event.label()
                                        },
                                    )
                                })
                            }
                            a.grow href=(address(place.name(), &format!("/event/{}", event.id))) {
                                (packet::summary(event.own_words()).replace("**", ""))
                            }
                            @for mark in marks { (badge(mark)) }
                        },
                    }
                }
            }
        }
        @if let Some((at, id)) = next {
            a.button href={ "?kind=" (encoded(only.unwrap_or_default())) "&at=" (at) "&id=" (id) } {
                "Older"
            }
        }
    };
    in_project(&place, "Timeline", &content)
}

pub fn event(cx: &Context, request: &Request) -> Page {
    let place = request.place(cx)?;
    let name = place.name();
    let id = request.get("id").unwrap_or_default().into();
    let Shown {
        stored: event,
        marks,
        successors,
        event: described,
        commit,
        ..
    } = event::show(cx, Some(name), &id)?;
    let link = |words: &str, id: EventId| {
        html! {
            a href=(address(name, &format!("/event/{id}"))) { (words) " [" (id) "]" }
        }
    };
    let can_be_changed = described.is_some()
        && !event.is_outdated()
        && event.kind != Kind::Retraction
        && place.project.retired_at.is_none();
    let can_be_pinned = event.fate.is_some()
        || !matches!(
            event.kind,
            Kind::Question | Kind::Wish | Kind::Next | Kind::State
        );
    let content = html! {
        article.card.reading {
            p.meta {
                (badge(event.label()))
                @if described.is_some() {
                    span { "[" (event.id) "]" }
                }
                span { (cx.minute(event.at)) }
                span { (event.author) }
                @for mark in &marks { (badge(mark)) }
            }
            @if let Some(commit) = &commit {
                pre { (commit.message) }
            } @else {
                (markdown::render(&event.body))
            }
            p.meta {
                @for file in commit.iter().flat_map(|it| &it.files) {
                    code { (file.path) }
                }
                @for file in &event.files {
                    code { (file) }
                }
                @if let Some(target) = event.target { (link("follows", target)) }
                @for successor in &successors { (link("followed by", *successor)) }
            }
        }
        @if can_be_changed {
            section.card.reading.actions {
                @if can_be_pinned {
                    ({
                        form(
                            name,
                            event.id,
                            if event.pinned { "unpin" } else { "pin" },
                            &html! {
                                button { @ if event.pinned { "Unpin" } @ else {
                                "Pin in every packet" } }
                            },
                        )
                    })
                }
                details {
                    summary { "Amend" }
                    ({
                        form(
                            name,
                            event.id,
                            "amend",
                            &html! {
                                textarea name = "text" rows = "5" required aria - label =
                                "The corrected text" { (event.body) } button.primary {
                                "Amend" }
                            },
                        )
                    })
                }
                details {
                    summary { "Retract" }
                    ({
                        form(
                            name,
                            event.id,
                            "retract",
                            &html! {
                                input name = "text" placeholder = "Why it is no longer so"
                                aria - label = "Why it is no longer so"; button { "Retract"
                                }
                            },
                        )
                    })
                }
            }
        }
    };
    in_project(&place, &format!("[{}]", event.id), &content)
}

pub fn diary(cx: &Context, request: &Request) -> Page {
    let place = request.place(cx)?;
    let skip = request.parsed::<u32>("skip").unwrap_or_default() as usize;
    let entries = match request.parsed("entry") {
        Some(id) => Vec::from_iter(session::diary_entry(cx, &place, DocumentId(id))?),
        None => session::diary(cx, Some(place.name()), skip, ENTRIES + 1)?,
    };
    let content = html! {
        @if entries.is_empty() {
            ({
                empty(
                    "The diary is empty",
                    "Each sitting leaves an entry: `rigger session start`, then `rigger session end`.",
                )
            })
        }
        @for entry in entries.iter().take(ENTRIES) {
            article.card.reading {
                h2 { (entry.heading) }
                (markdown::render(&entry.body))
            }
        }
        @if entries.len() > ENTRIES {
            a.button href={ "?skip=" (skip + ENTRIES) } { "Older" }
        }
    };
    in_project(&place, "Diary", &content)
}
