//! What the assistant will get, what each section of it costs, and what was left out.

use maud::html;
use rigger_core::text::count;
use rigger_ops::{Context, Error, packet};

use super::frame::{Page, Request, in_project};
use crate::layout::{address, badge, empty};

const SHOWN: usize = 200;

pub fn page(cx: &Context, request: &Request) -> Page {
    let place = request.place(cx)?;
    let budget = request.parsed("budget").unwrap_or(packet::DEFAULT_BUDGET);
    let wanted = packet::Request {
        budget: Some(budget),
        explain: true,
        about: request.get("about").map(str::to_owned),
        ..Default::default()
    };
    let built = match packet::as_recorded(cx, &place, &wanted) {
        Err(Error::Budget(too_small)) => Err(too_small),
        built => Ok(built?),
    };
    let content = html! {
        form.act {
            label {
                "Budget "
                input type="number" name="budget" min="1" value=(budget);
            }
            input
                name="about"
                value=[request.get("about")]
                placeholder="What the work is about"
                aria-label="What the work is about";
            button { "Build" }
        }
        @match &built {
            Err(too_small) => (empty("No packet fits", &too_small.to_string())),
            Ok(packet) => {
                @let dropped = packet.dropped.as_deref().unwrap_or_default();
                section.card {
                    div.spread {
                        h2 { "Cost" }
                        span.muted.figure { (packet.tokens()) " of " (budget) " tokens" }
                    }
                    svg .bar
                        viewBox={ "0 0 " (budget) " 1" }
                        preserveAspectRatio="none"
                        role="img"
                        aria-label="What each section costs"
                    {
                        @for (at, cost) in packet.costs.iter().enumerate() {
                            rect
                                data-section=(cost.section)
                                x=(packet.costs[..at].iter().map(|it| it.tokens).sum::<usize>())
                                width=(cost.tokens)
                                height="1" {}
                        }
                    }
                    ul.legend {
                        @for cost in &packet.costs {
                            li data-section=(cost.section) {
                                (cost.section)
                                " "
                                span.muted.figure { (cost.tokens) }
                            }
                        }
                    }
                }
                div.columns {
                    pre.card.packet tabindex="0" { (packet.text()) }
                    aside.card {
                        h2.label { "Left out" }
                        @if dropped.is_empty() {
                            p.muted { "The budget refused nothing." }
                        }
                        @for it in dropped.iter().take(SHOWN) {
                            p {
                                (badge(it.kind))
                                " "
                                a href=(address(place.name(), &format!("/event/{}", it.id))) {
                                    (it.head)
                                }
                                " "
                                span.muted.figure { (it.tokens) "t" }
                            }
                        }
                        @if dropped.len() > SHOWN {
                            p.muted { "And " (dropped.len() - SHOWN) " more." }
                        }
                        @if packet.events_beyond_window > 0 {
                            p.muted {
                                (count(packet.events_beyond_window, "older event"))
                                " beyond the window."
                            }
                        }
                    }
                }
            }
        }
    };
    in_project(&place, "Packet", &content)
}
