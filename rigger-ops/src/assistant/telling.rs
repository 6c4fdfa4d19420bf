//! Putting a few entries before an agent, each of them once.

use std::collections::HashSet;

use rigger_assistants::protocol::Input;
use rigger_core::text::cut;
use rigger_domain::packet::{Relevant, line};
use rigger_domain::sittings;
use rigger_domain::sittings::told::{self, Told};
use rigger_packet::{EventLine, Packet, estimate};

use super::deed::{self, Deed};
use crate::{Context, Place, Result};

const MOST_TOKENS: usize = 300;
const LONGEST_WHOLE: usize = 400;

/// What the agent that `input` comes from has been told.
pub(super) fn told_so_far(cx: &Context, place: &Place, input: &Input) -> Result<HashSet<Told>> {
    let mut known = HashSet::new();
    cx.read(|reader| {
        if let Some(sitting) = sittings::claimant(cx, reader, place)? {
            known.extend(told::all(reader, &sitting, input.agent())?);
        }
        Ok(())
    })?;
    for owed in deed::owed(cx) {
        if let Deed::Tell { agent, told } = owed
            && agent.as_deref() == input.agent()
        {
            known.extend(told);
        }
    }
    Ok(known)
}

fn remember(cx: &Context, place: &Place, input: &Input, told: Vec<Told>) -> Result<()> {
    if told.is_empty() || place.project.retired_at.is_some() {
        return Ok(());
    }
    let agent = input.agent().map(str::to_owned);
    Deed::Tell { agent, told }.ensure(cx, place)
}

/// Notes the events of a packet that the agent is given.
pub(super) fn remember_packet(cx: &Context, place: &Place, input: &Input, packet: &Packet) {
    let lines = packet.standing.iter().chain(&packet.events);
    let written = lines.filter(|line| line.commit_hash.is_none());
    let told = written.map(|line| Told::InPacket { packet: line.id });
    if let Err(error) = remember(cx, place, input, told.collect()) {
        cx.notice(format!("what the packet told was not noted: {error}"));
    }
}

fn key(entry: &Relevant) -> Told {
    let hash = entry.event.commit_hash.clone();
    hash.map_or(Told::Event(entry.event.id), Told::Commit)
}

/// A reply that is filled while there is room.
#[derive(Default)]
struct Reply {
    text: String,
    told: Vec<Told>,
}

impl Reply {
    /// Says whether there was room. The first line is cut to fit.
    fn add(&mut self, heading: &str, mut line: EventLine, key: Told) -> bool {
        let heading = if self.text.contains(heading) {
            ""
        } else {
            heading
        };
        let fits =
            |line: &EventLine| estimate(&format!("{}{heading}{line}\n", self.text)) <= MOST_TOKENS;
        while self.told.is_empty() && !fits(&line) {
            let longer = line
                .reason
                .iter_mut()
                .chain([&mut line.body])
                .max_by_key(|it| it.len());
            match longer.filter(|text| text.chars().count() > 20) {
                Some(text) => *text = cut(text, text.chars().count() * 3 / 4).into_owned(),
                None => break,
            }
        }
        if !fits(&line) {
            return false;
        }
        self.text += &format!("{heading}{line}\n");
        self.told.push(key);
        true
    }
}

/// A short note is given whole, since its remedy often follows its first sentence.
fn shown(event: &rigger_packet::Event) -> EventLine {
    let mut line = EventLine::from(event);
    if event.body.chars().nth(LONGEST_WHOLE).is_none() {
        line.body = rigger_core::text::one_line(&event.body);
    }
    line
}

/// The entries that are not `known`, each group under its heading, as far as there is room.
pub(super) fn tell(
    cx: &Context,
    place: &Place,
    input: &Input,
    groups: impl IntoIterator<Item = (String, Vec<Relevant>)>,
    mut known: HashSet<Told>,
) -> Result<Option<String>> {
    let mut reply = Reply::default();
    for (heading, entries) in groups {
        for entry in entries.into_iter().filter(|entry| known.insert(key(entry))) {
            let key = key(&entry);
            let line = cx.read(|reader| Ok(line(cx, reader, place, entry)?))?;
            if !reply.add(&heading, shown(&line), key) {
                break;
            }
        }
    }
    remember(cx, place, input, reply.told)?;
    Ok(Some(reply.text).filter(|text| !text.is_empty()))
}
