//! The frame around every page, and the pieces that pages share.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rigger_ops::{Context, Error};

use crate::app::App;

const SECTIONS: [(&str, &str); 4] = [
    ("/", "Overview"),
    ("/inbox", "Inbox"),
    ("/calendar", "Calendar"),
    ("/runs", "Runs"),
];

pub fn encoded(text: &str) -> impl std::fmt::Display {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ESCAPED)
}

/// The address of one of a project's pages.
pub fn address(project: &str, page: &str) -> String {
    format!("/p/{}{page}", encoded(project))
}

/// Runs `work` where it may wait for the record without holding up other requests.
pub async fn blocking(
    app: Arc<App>,
    work: impl FnOnce(&Context) -> Response + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || work(&Context::new(app.settings.clone()))).await;
    done.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

pub fn frame(title: &str, query: &str, content: &Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · rigger" }
                link rel="stylesheet" href="/style.css";
                link rel="icon" href="/icon.svg";
            }
            body {
                a.skip href="#content" { "Skip to the content" }
                header.top {
                    a.brand href="/" {
                        img src="/icon.svg" alt="" width="22" height="22";
                        "rigger"
                    }
                    nav aria-label="Sections" {
                        @for (href, name) in SECTIONS {
                            a href=(href) aria-current=[(name == title).then_some("page")] { (name) }
                        }
                    }
                    form action="/search" role="search" {
                        input
                            type="search"
                            name="q"
                            value=(query)
                            placeholder="Search the record"
                            aria-label="Search the record"
                            accesskey="/";
                    }
                }
                main #content { (content) }
            }
        }
    };
    Html(page.into_string()).into_response()
}

/// `typed` is given back, so that a refusal loses nothing.
pub fn failure(error: &Error, typed: Option<&str>) -> Response {
    let status = match error {
        Error::Missing { .. } => StatusCode::NOT_FOUND,
        Error::Refused { .. } | Error::Invalid(_) | Error::Budget(_) => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let content = html! {
        h1 { "That did not work" }
        div.card role="alert" {
            p { (error) }
            @if let Some(hint) = error.hint() {
                p.muted { (with_code(&hint)) }
            }
        }
        @if let Some(typed) = typed {
            h2 { "Your text" }
            pre { (typed) }
        }
    };
    (status, frame("Error", "", &content)).into_response()
}

/// Our own wording, with what stands in backticks as code.
fn with_code(text: &str) -> Markup {
    html! {
        @for (at, part) in text.split('`').enumerate() {
            @if at % 2 == 1 {
                code { (part) }
            } @else { (part) }
        }
    }
}

/// An empty state, which says what to do.
pub fn empty(what: &str, advice: &str) -> Markup {
    html! {
        div.empty {
            strong { (what) }
            p { (with_code(advice)) }
        }
    }
}

/// A word on a coloured ground; the stylesheet knows the colours by the word.
pub fn badge(word: &str) -> Markup {
    html! {
        span.badge data-is=(word) { (word) }
    }
}

/// A form that acts on one event.
pub fn form(project: &str, id: impl std::fmt::Display, action: &str, fields: &Markup) -> Markup {
    html! {
        form.act method="post" action="/act" {
            input type="hidden" name="project" value=(project);
            input type="hidden" name="id" value=(id);
            input type="hidden" name="action" value=(action);
            (fields)
        }
    }
}
