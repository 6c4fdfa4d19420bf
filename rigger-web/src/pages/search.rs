//! Search across the record.

use maud::html;
use rigger_ops::{Context, search};

use super::{Page, Request};
use crate::layout::{address, badge, empty, encoded};

pub fn page(cx: &Context, request: &Request) -> Page {
    let [query, project, kind] = ["q", "project", "kind"].map(|name| request.get(name).map(str::to_owned));
    let find = search::Find { query, project, kind, limit: Some(40), ..Default::default() };
    let found = find.query.is_some().then(|| search::find(cx, &find)).transpose()?.unwrap_or_default().data;
    let hits = found["hits"].as_array().map(Vec::as_slice).unwrap_or_default();
    let content = html! {
        h1 { "Search" }
        @if find.query.is_none() { (empty("Ask in your own words", "A whole question works, and so does a \"quoted phrase\".")) }
        @else if hits.is_empty() { (empty("Nothing was found", "Try fewer words, or other ones.")) }
        @else {
            ul.card.rows.timeline {
                @for hit in hits {
                    @let [list, id, project, kind, date, text] = ["in", "id", "project", "kind", "date", "text"].map(|field| hit[field].as_str().unwrap_or_default());
                    @let page = match list { "events" => "/event/", "documents" => "/doc/", "diary" => "/diary?entry=", "versions" => "/timeline?kind=release#", _ => "#task-" };
                    li {
                        time.muted { (date) }
                        span.kind { (badge(kind)) }
                        a.grow href=(address(project, &format!("{page}{}", encoded(id)))) { (text) }
                        span.muted { (project) }
                    }
                }
            }
        }
    };
    Ok(("Search".into(), content))
}
