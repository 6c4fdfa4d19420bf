//! What each project did over some days.

use std::ops::Range;
use std::path::Path;

use rigger_core::day::Reach;
use rigger_core::text::{count, counts, inert, joined, one_line};
use rigger_core::{Date, Kind, Timestamp, Version, limits};
use rigger_domain::Outlook;
use rigger_os::file;
use rigger_store::{Lane, Reader};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Place, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Digest {
    #[schemars(with = "String")]
    pub since: Date,
    pub projects: Vec<Doings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Doings {
    pub project: String,
    pub facts: Facts,
    pub next: Option<String>,
    /// The facts in words.
    pub lines: Vec<String>,
    /// For the scripts of rigger 0.33's users.
    pub signal: (),
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Facts {
    pub shipped: Vec<String>,
    pub decisions: usize,
    pub findings: usize,
    pub changes: usize,
    pub waiting: usize,
}

/// The Markdown file that it was kept in.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Note {
    pub path: String,
    pub changed: bool,
}

impl Facts {
    fn read(reader: &Reader, place: &Place, period: Range<Timestamp>) -> Result<Self> {
        let shipped = reader.shipped_since(place.id(), period.start)?;
        let activity = reader.activity(place.id(), period)?;
        Ok(Self {
            shipped: shipped.into_iter().map(|version| version.name).collect(),
            decisions: activity.of(Kind::Decision),
            findings: activity.of(Kind::Finding) + activity.of(Kind::Pitfall),
            changes: activity.of(Kind::Change) + activity.commits(),
            waiting: reader.totals(place.id())?.lane(Lane::Question),
        })
    }

    fn lines(&self, next: Option<&str>) -> Vec<String> {
        let recorded = counts(&[
            (self.decisions, "decision"),
            (self.findings, "finding"),
            (self.changes, "change"),
        ]);
        let lines = [
            (!self.shipped.is_empty()).then(|| format!("shipped {}", self.shipped.join(", "))),
            Some(if recorded.is_empty() {
                "nothing was recorded".to_owned()
            } else {
                format!("recorded {recorded}")
            }),
            (self.waiting > 0)
                .then(|| format!("{} waiting for you", count(self.waiting, "question"))),
            next.map(|next| format!("next: {}", one_line(next))),
        ];
        lines.into_iter().flatten().collect()
    }
}

pub fn digest(
    cx: &Context,
    project: Option<&str>,
    since: &str,
    note: Option<&Path>,
) -> Result<Digest> {
    let since = cx.parse_day(since, Reach::Back)?;
    let until = Timestamp::from_second(cx.now().as_second() + 1).unwrap_or(Timestamp::MAX);
    let mut digest = Digest {
        since,
        projects: Vec::new(),
        note: None,
    };
    for place in cx.named_or_all(project)? {
        cx.read(|reader| {
            let facts = Facts::read(reader, &place, cx.start_of(since)..until)?;
            let next = Outlook::read(reader, place.id(), cx.today())?
                .usual()
                .map(Version::label);
            digest.projects.push(Doings {
                project: place.name().to_owned(),
                lines: facts.lines(next.as_deref()),
                facts,
                next,
                signal: (),
            });
            Ok(())
        })?;
    }
    if let Some(path) = note.map(|path| cx.path(path)) {
        let changed = write_block(&path, &markdown(&digest))?;
        digest.note = Some(Note {
            path: path.display().to_string(),
            changed,
        });
    }
    Ok(digest)
}

fn markdown(digest: &Digest) -> String {
    let mut text = format!("## Since {}\n", digest.since);
    for doings in &digest.projects {
        let list = joined(doings.lines.iter().map(|line| format!("- {line}")), "\n");
        text += &format!("\n### {}\n\n{list}\n", inert(&doings.project));
    }
    text.replace("<!--", "&lt;!--")
}

const OPENS: &str = "<!-- rigger digest -->";

const CLOSES: &str = "<!-- /rigger digest -->";

/// Replaces our block in a note that somebody else keeps, or appends it.
fn write_block(path: &Path, markdown: &str) -> Result<bool> {
    let old = file::read_if_present(path, limits::DOCUMENT)?.unwrap_or_default();
    let newline = if old.text.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let block = format!("{OPENS}\n{markdown}{CLOSES}").replace('\n', newline);
    let closed = old
        .text
        .rfind(CLOSES)
        .and_then(|end| Some(old.text[..end].rfind(OPENS)?..end + CLOSES.len()));
    let mut text = old.text.clone();
    match closed {
        Some(range) => text.replace_range(range, &block),
        None if text.is_empty() => text = block + newline,
        None => {
            text += &format!(
                "{}{newline}{block}{newline}",
                if text.ends_with('\n') { "" } else { newline }
            )
        }
    }
    if text != old.text {
        file::replace(path, &old.encode(&text))?;
    }
    Ok(text != old.text)
}
