//! The pages. Each reads the record and changes nothing.

mod calendar;
mod frame;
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
use maud::html;
use rigger_ops::{Context, Error};

use self::frame::{Page, Request};
use crate::app::App;
use crate::layout;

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
