//! A small packet for a helper that is given its task by somebody else.

use rigger_core::Kind;
use rigger_core::text::one_line;

use crate::hints::Hinter;
use crate::{Budget, Event, EventLine, Packet, Record, render};

impl Packet {
    /// Only what stands: the claimed tasks, then pins, pitfalls and the other events of `record`,
    /// as far as `budget` goes. If it does not hold the heading, the packet is empty.
    pub fn standing(record: &Record, budget: &Budget) -> Self {
        let hinter = Hinter {
            hints: budget.hints,
            project: &record.project,
        };
        let mut events: Vec<&Event> = record.events.iter().collect();
        events.sort_by_key(|event| (!event.pinned, event.kind != Kind::Pitfall));
        let claims = Vec::from_iter(record.state.claims.iter().take(3).cloned());
        let mut text = format!("# {}\n", one_line(&record.project));
        for task in &claims {
            text += &format!("This conversation works on {}\n", render::numbered(task));
        }
        if !events.is_empty() {
            text += "\n## Standing\n";
        }
        let all = events.len().saturating_add(record.unread.pitfalls);
        let footer = |shown: usize| match all - shown {
            0 => String::new(),
            more => format!(
                "({more} more{})\n",
                hinter.say("; {} searches them", &budget.hints.search)
            ),
        };
        let fits = |text: &str, shown| {
            budget
                .size(&(text.to_owned() + &footer(shown)))
                .fits(budget.limit)
        };
        let mut packet = Self {
            project: record.project.clone(),
            budget: budget.limit.tokens,
            ..Self::default()
        };
        if !fits(&text, 0) {
            return packet;
        }
        for line in events.into_iter().map(EventLine::from) {
            let longer = format!("{text}{line}\n");
            if !fits(&longer, packet.standing.len() + 1) {
                break;
            }
            text = longer;
            packet.standing.push(line);
        }
        packet.state.claims = claims;
        packet.standing_omitted = all - packet.standing.len();
        packet.text = text + &footer(packet.standing.len());
        packet.tokens = budget.size(&packet.text).tokens;
        packet
    }
}
