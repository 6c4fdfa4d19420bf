//! The things that a hub lists.

use serde::{Deserialize, Serialize};
use std::ops::Range;

use rigger_core::mention::Meant;
use rigger_core::{Date, Number, Uid};

use crate::Part;

rigger_core::words! {
    /// What an item is.
    Sort, "a sort of item" {
        Stage = "stage",
        Task = "task",
        Question = "question",
        Entry = "entry",
        Decision = "decision",
        Wish = "wish",
        State = "state",
    }
}

/// An item of a file, or a row of the record in the same terms.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub sort: Sort,
    pub part: Part,
    /// The row that it is, once that is known.
    pub uid: Option<Uid>,
    /// The version of a stage or a task.
    pub stage: Option<Number>,
    /// How a stage spells its version, or the heading over a task of no version.
    pub name: String,
    /// A stage's or task's title, an entry's whole heading, or the first line of anything else.
    pub title: String,
    /// The notes of a stage, the description of a task, or the text of anything else.
    pub body: String,
    /// The task that a task stands under, once that is known.
    pub parent: Option<Uid>,
    /// What is written after `Answer:` under a question.
    pub answer: Option<String>,
    /// Whether a task is ticked, or a stage has shipped.
    pub done: bool,
    /// Its date.
    pub day: Option<Date>,
    /// The start of a uid, from the comment that ends its line.
    pub mark: Option<String>,
    /// For a row of the record.
    pub clocks: Clocks,
    /// For a row of the record: what the ids in its text name.
    pub meant: Vec<Meant>,
    pub(crate) at: Spans,
}

/// Where an item stands in its file.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Spans {
    /// From its first line to the end of its last.
    pub whole: Range<usize>,
    /// Its first line, with the ending.
    pub line: Range<usize>,
    /// The words of that line, with any mark.
    pub words: Range<usize>,
    pub checkbox: usize,
    /// A heading's level, or a bullet's indent.
    pub depth: usize,
    pub marker: String,
    /// Where the line of the task that it stands under starts.
    pub under: Option<usize>,
    /// The lines under a task that are no other task's.
    pub details: Vec<Range<usize>>,
}

impl Item {
    pub fn new(sort: Sort, part: Part) -> Self {
        let (name, title, body) = Default::default();
        Self {
            sort,
            part,
            uid: None,
            stage: None,
            name,
            title,
            body,
            done: false,
            parent: None,
            answer: None,
            day: None,
            mark: None,
            clocks: Clocks::default(),
            meant: Vec::new(),
            at: Spans::default(),
        }
    }

    /// Its lines, in the `text` that it was read from.
    pub fn lines<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        text.get(self.at.whole.clone()).unwrap_or_default().lines()
    }

    /// Whether it is a task that stands under another.
    pub fn is_nested(&self) -> bool {
        self.at.under.is_some()
    }

    /// An item that is one text, known by its first line.
    pub fn text(sort: Sort, part: Part, body: String) -> Self {
        Self {
            title: body.lines().next().unwrap_or_default().to_owned(),
            body,
            ..Self::new(sort, part)
        }
    }
}

pub(crate) const MARK: (&str, &str) = (" <!-- r:", " -->");

pub(crate) fn mark_of(uid: Uid) -> String {
    format!("{uid:.8}")
}

pub(crate) fn marked(words: &str, uid: Option<Uid>) -> String {
    uid.map_or_else(
        || words.to_owned(),
        |uid| format!("{words}{}{}{}", MARK.0, mark_of(uid), MARK.1),
    )
}

/// A line's words without its mark, and the mark. People type on after the mark, which they may not
/// see.
pub(crate) fn unmarked(words: &str) -> (String, Option<String>) {
    let split = words
        .rsplit_once(MARK.0)
        .and_then(|(before, rest)| Some((before, rest.split_once(MARK.1)?)));
    match split.filter(|(_, (mark, _))| {
        mark.len() == 8 && mark.bytes().all(|byte| byte.is_ascii_hexdigit())
    }) {
        Some((before, (mark, after))) => (
            format!("{before}{after}").trim_end().to_owned(),
            Some(mark.to_owned()),
        ),
        None => (words.to_owned(), None),
    }
}

/// When the record's value of each field was written, in milliseconds. Zero is as it was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Clocks {
    pub done: i64,
    pub title: i64,
    pub stage: i64,
    pub body: i64,
}
