//! Search across the record.

use maud::{Markup, html};
use rigger_ops::Context;
use rigger_ops::search::{self, Hit, List};

use super::frame::{Page, Request};
use crate::layout::{address, badge, empty, encoded};

pub fn page(cx: &Context, request: &Request) -> Page {
    let [query, project, kind] =
        ["q", "project", "kind"].map(|name| request.get(name).map(str::to_owned));
    let find = search::Find {
        query,
        project,
        kind,
        limit: Some(40),
        ..Default::default()
    };
    let hits = if find.query.is_some() {
        search::find(cx, &find)?.hits
    } else {
        Vec::new()
    };
    let content = html! {
        h1 { "Search" }
        @if find.query.is_none() {
            ({
                empty(
                    "Ask in your own words",
                    "A whole question works, and so does a \"quoted phrase\".",
                )
            })
        } @else if hits.is_empty() { (empty("Nothing was found", "Try fewer words, or other ones.")) } @else {
            ul.card.rows.timeline {
                @for hit in &hits { (row(hit)) }
            }
        }
    };
    Ok(("Search".into(), content))
}

fn row(hit: &Hit) -> Markup {
    let page = match hit.list {
        List::Events | List::Commits => "/event/",
        List::Sections | List::Sittings => "",
        List::Documents => "/doc/",
        List::Diary => "/diary?entry=",
        List::Versions => "/timeline?kind=release#",
        List::Tasks => "#task-",
    };
    let href = address(&hit.project, &format!("{page}{}", encoded(&hit.id)));
    html! {
        li {
            time.muted {
                @if let Some(date) = hit.date { (date) }
            }
            span.kind { (badge(hit.kind)) }
            @if page.is_empty() {
                span.grow { code { (hit.id) } " " (hit.text) }
            } @else {
                a.grow href=(href) { (hit.text) }
            }
            span.muted { (hit.project) }
        }
    }
}
