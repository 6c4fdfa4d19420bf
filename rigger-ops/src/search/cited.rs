//! An event as a search gives it.

use rigger_core::{Author, Date, Event, EventId, Fate};
use rigger_domain::events;
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Place, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Cited {
    /// `None` for a commit that is no event.
    pub id: Option<EventId>,
    pub project: String,
    pub kind: &'static str,
    #[schemars(with = "String")]
    pub date: Date,
    pub body: String,
    pub from_git: bool,
    pub commit_hash: Option<String>,
    pub fate: Option<Fate>,
    pub replaced_by: Option<EventId>,
    pub marks: Vec<String>,
    /// Its marks, then its words in one line.
    #[serde(skip)]
    pub line: String,
}

impl Cited {
    /// What `rigger event` knows it by.
    pub fn name(&self) -> String {
        match self.id {
            Some(id) => id.to_string(),
            None => {
                rigger_core::short_hash(self.commit_hash.as_deref().unwrap_or_default()).to_owned()
            }
        }
    }

    /// With a `snippet`, that stands for its text.
    pub(super) fn read(
        cx: &Context,
        reader: &Reader,
        place: &Place,
        event: &Event,
        snippet: Option<&str>,
    ) -> Result<Self> {
        let marks = events::marks(cx, reader, place, event)?;
        let mut line: String = marks.iter().map(|mark| format!("({mark}) ")).collect();
        line += &snippet.map_or_else(|| rigger_packet::summary(event.own_words()), str::to_owned);
        Ok(Self {
            id: Some(event.id).filter(|id| id.0 > 0),
            project: place.name().to_owned(),
            kind: event.label(),
            date: cx.day(event.at),
            body: snippet.unwrap_or(&event.body).to_owned(),
            from_git: event.author == Author::Git,
            commit_hash: event.commit_hash.clone(),
            fate: event.fate,
            replaced_by: events::successor(reader, event)?.map(|it| it.id),
            marks,
            line,
        })
    }
}
