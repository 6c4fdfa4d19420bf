//! What every page is given, and what it gives back.

use std::collections::HashMap;

use maud::{Markup, html};
use rigger_ops::{Context, Place, Result};

use crate::layout::{self, address};

/// A request's query, and the parts of its path.
pub struct Request(pub HashMap<String, String>);

impl Request {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.trim().is_empty())
    }

    pub fn parsed<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    pub fn place(&self, cx: &Context) -> Result<Place> {
        cx.place(Some(self.get("project").unwrap_or_default()))
    }
}

/// A page's title and content.
pub(super) type Page = Result<(String, Markup)>;

/// One of a project's pages, under its name and tabs.
pub(super) fn in_project(place: &Place, tab: &str, content: &Markup) -> Page {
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
