//! The pages. Each reads the record and changes nothing.

mod calendar;
mod history;
mod inbox;
mod overview;
mod packet;
mod project;
mod runs;
mod search;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, RawPathParams, State};
use axum::routing::get;
use maud::{Markup, html};
use rigger_ops::{Context, Error, Place, Result};

use crate::App;
use crate::layout::{self, address};

/// A request's query, and the parts of its path.
pub struct Request(HashMap<String, String>);

impl Request {
    fn get(&self, name: &str) -> Option<&str> {
        self.0
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.trim().is_empty())
    }

    fn parsed<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    fn place(&self, cx: &Context) -> Result<Place> {
        cx.place(Some(self.get("project").unwrap_or_default()))
    }
}

/// A page's title and content.
type Page = Result<(String, Markup)>;

pub fn routes() -> Router<Arc<App>> {
    type Render = fn(&Context, &Request) -> Page;
    let pages: [(&str, Render); 12] = [
        ("/", overview::page),
        ("/inbox", inbox::page),
        ("/calendar", calendar::page),
        ("/search", search::page),
        ("/runs", runs::fleet),
        ("/runs/{id}", runs::one),
        ("/p/{project}", project::plan),
        ("/p/{project}/doc/{slug}", project::document),
        ("/p/{project}/packet", packet::page),
        ("/p/{project}/timeline", history::timeline),
        ("/p/{project}/diary", history::diary),
        ("/p/{project}/event/{id}", history::event),
    ];
    let route = |router: Router<Arc<App>>, (path, render): (&str, Render)| {
        let serve = move |State(app): State<Arc<App>>,
                          parts: RawPathParams,
                          Query(mut query): Query<HashMap<String, String>>| {
            query.extend(
                parts
                    .iter()
                    .map(|(name, value)| (name.to_owned(), value.to_owned())),
            );
            layout::blocking(app, move |cx| {
                let request = Request(query);
                let redacted = html! {
                    @if request.get("redacted").is_some() {
                        p.notice role="status" {
                            "What looked like a secret was replaced by a marker."
                        }
                    }
                };
                match render(cx, &request) {
                    Ok((title, content)) => layout::frame(
                        &title,
                        request.get("q").unwrap_or_default(),
                        &html! {
                            (redacted)
                            (content)
                        },
                    ),
                    Err(error) => layout::failure(&error, None),
                }
            })
        };
        router.route(path, get(serve))
    };
    pages
        .into_iter()
        .fold(Router::new(), route)
        .fallback(async || layout::failure(&Error::missing("There is no such page.", ""), None))
}

/// One of a project's pages, under its name and tabs.
fn in_project(place: &Place, tab: &str, content: &Markup) -> Page {
    let project = &place.project;
    let page = html! {
        div.heading {
            h1 { (project.name) }
            @if let Some(tier) = project.tier { (layout::badge(&format!("tier {tier}"))) }
            @if project.retired_at.is_some() { (layout::badge("retired")) }
        }
        p.muted { (project.about.as_ref().unwrap_or(&project.path)) }
        nav.tabs aria-label="Project" {
            @for (page, name) in {
                [
                    ("", "Plan"),
                    ("/timeline", "Timeline"),
                    ("/diary", "Diary"),
                    ("/packet", "Packet"),
                ]
            } {
                a href=(address(&project.name, page)) aria-current=[(name == tab).then_some("page")] {
                    (name)
                }
            }
        }
        (content)
    };
    Ok((format!("{tab} · {}", project.name), page))
}
