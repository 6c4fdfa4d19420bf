//! What ships when.

use maud::html;
use rigger_core::Week;
use rigger_core::oversight::Timing;
use rigger_ops::oversee::calendar::calendar;
use rigger_ops::views::calendar::sign;
use rigger_ops::{Clock, Context};

use super::frame::{Page, Request};
use crate::layout::{address, empty};

const WEEKS: u32 = 8;

pub fn page(cx: &Context, request: &Request) -> Page {
    let from: Week = request.parsed("from").unwrap_or(cx.this_week().plus(-3));
    let calendar = calendar(cx, Some(from), WEEKS)?.grid;
    let content = html! {
        div.heading {
            h1 { "Calendar" }
            nav.chips aria-label="Weeks" {
                a href={ "?from=" (from.plus(-4)) } { "Earlier" }
                a href="?" { "Now" }
                a href={ "?from=" (from.plus(4)) } { "Later" }
            }
        }
        @if calendar.projects.is_empty() {
            ({
                empty(
                    "Nothing ships in these weeks",
                    "`rigger version plan VERSION --week WEEK` plans a release.",
                )
            })
        } @else {
            div.card.scroll tabindex="0" {
                table.calendar {
                    thead {
                        tr {
                            td {}
                            @for week in &calendar.weeks {
                                th.now[*week == calendar.now] scope="col" {
                                    (week)
                                    br;
                                    span.muted { (week.friday().strftime("%-d %b")) }
                                }
                            }
                        }
                    }
                    tbody {
                        @for row in &calendar.projects {
                            tr {
                                th scope="row" {
                                    a href=(address(&row.project, "")) { (row.project) }
                                }
                                @for week in &calendar.weeks {
                                    td.now[*week == calendar.now] {
                                        @for cell in row.cells.iter().filter(|cell| cell.week == *week) {
                                            span
                                                .badge
                                                data-is=(cell.standing)
                                                title={ (cell.label) ", " (cell.standing) }
                                            { (sign(cell.standing)) " " (cell.version) }
                                            " "
                                        }
                                    }
                                }
                            }
                        }
                    }
                }
            }
            p.meta {
                @for standing in Timing::ALL {
                    span.badge data-is=(standing) { (sign(*standing)) " " (standing) }
                }
            }
        }
    };
    Ok(("Calendar".into(), content))
}
