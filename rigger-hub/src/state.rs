//! The comment at the end of a generated file, which says what state of the record the file shows.
//!
//! It travels with the file through every branch, stash and clone, so the file's base is never
//! guessed. It has a line for each item, in the order of the file, so that git merges it wherever
//! it can merge the items.

use rigger_core::mention::Meant;
use rigger_core::text::joined;

use crate::marker::is_marker;
use crate::{Clocks, Known, Part};

pub(crate) const OPENING: &str = "<!-- rigger state:";
const EXPLANATION: &str = "what this file showed when it was written. Leave it as it is.";
const UNDER: &str = "under:";
const CLOSING: &str = "-->";

/// A file's own text, and what its comment says if it has one.
pub fn split(part: Part, text: &str) -> (String, Option<Vec<Known>>) {
    let mut own = String::with_capacity(text.len());
    let mut state: Option<Vec<Known>> = None;
    let mut is_inside = false;
    let mut ending = 0..0;
    for line in text.split_inclusive('\n') {
        if line.starts_with(OPENING) {
            is_inside = true;
            state.get_or_insert_default();
            let before = own
                .strip_suffix('\n')
                .map_or(&own[..], |it| it.strip_suffix('\r').unwrap_or(it));
            // Only a blank line can go if more text follows.
            ending = before.len()..own.len();
            if before.ends_with('\n') {
                own.truncate(std::mem::take(&mut ending).start);
            }
        } else if !is_inside {
            own += line;
        } else if let Some(known) = parse(part, line) {
            state.get_or_insert_default().push(known);
        } else if line.trim() == CLOSING {
            is_inside = false;
        } else if !line.trim().is_empty() && !is_marker(line) {
            // Somebody has typed into it.
            own += line;
        }
    }
    if ending.end == own.len() {
        own.truncate(ending.start);
    }
    (own, state)
}

/// `text` with a comment that lists `state`.
pub fn join<'a>(text: &str, state: impl IntoIterator<Item = &'a Known>) -> String {
    let newline = if text
        .split('\n')
        .next()
        .is_some_and(|first| first.ends_with('\r'))
    {
        "\r\n"
    } else {
        "\n"
    };
    let mut joined = format!("{text}{newline}{OPENING} {EXPLANATION}{newline}");
    for known in state {
        joined += &line(known);
        joined += newline;
    }
    joined + CLOSING + newline
}

/// `SORT UID STATUS VERSION DAY TITLE BODY CLOCKS`, with a dash for what it lacks, then `under:UID` for a child, and
/// `task:ID:UID` for each id in its text.
fn line(known: &Known) -> String {
    let status = match known {
        Known {
            is_closed: true, ..
        } => "closed",
        Known { is_gone: true, .. } => "gone",
        Known { done: true, .. } => "done",
        _ => "open",
    };
    let stage = known
        .stage
        .map_or("-".to_owned(), |stage| stage.to_string());
    let day = known.day.map_or("-".to_owned(), |day| day.to_string());
    let clocks = [
        known.clocks.done,
        known.clocks.title,
        known.clocks.stage,
        known.clocks.body,
    ];
    let clocks = joined(clocks.map(|clock| format!("{:x}", clock.max(0))), ".");
    let Known {
        sort,
        uid,
        title,
        body,
        ..
    } = known;
    let meant = joined(
        known
            .meant
            .iter()
            .map(|Meant { named, id, uid }| format!(" {named}:{id}:{uid}")),
        "",
    );
    let parent = known
        .parent
        .map(|uid| format!(" {UNDER}{uid}"))
        .unwrap_or_default();
    format!("{sort} {uid} {status} {stage} {day} {title:08x} {body:08x} {clocks}{parent}{meant}")
}

fn parse_meant(word: &str) -> Option<Meant> {
    let (named, rest) = word.split_once(':')?;
    let (id, uid) = rest.split_once(':')?;
    Some(Meant {
        named: named.parse().ok()?,
        id: id.parse().ok()?,
        uid: uid.parse().ok()?,
    })
}

fn parse(part: Part, line: &str) -> Option<Known> {
    let words: Vec<&str> = line.split_whitespace().take(8).collect();
    let [sort, uid, status, stage, day, title, body, clocks] = words[..] else {
        return None;
    };
    let mut clocks = clocks
        .split('.')
        .map(|clock| i64::from_str_radix(clock, 16).ok());
    let mut clock = || clocks.next().flatten();
    Some(Known {
        uid: uid.parse().ok()?,
        sort: sort.parse().ok()?,
        part,
        title: u32::from_str_radix(title, 16).ok()?,
        body: u32::from_str_radix(body, 16).ok()?,
        stage: stage.parse().ok(),
        day: day.parse().ok(),
        done: status == "done",
        parent: line
            .split_whitespace()
            .find_map(|word| word.strip_prefix(UNDER)?.parse().ok()),
        is_gone: status == "gone",
        is_closed: status == "closed",
        clocks: Clocks {
            done: clock()?,
            title: clock()?,
            stage: clock()?,
            body: clock()?,
        },
        meant: line
            .split_whitespace()
            .skip(8)
            .filter_map(parse_meant)
            .collect(),
    })
}
