//! An item as it was when its file and the record last agreed.

use crate::Clocks;
use rigger_core::mention::Meant;
use rigger_core::{Date, Number, Uid};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Item, Part, Sort};

/// It holds digests, so no text outlives its erasure here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub uid: Uid,
    pub sort: Sort,
    pub part: Part,
    #[serde(deserialize_with = "low_half")]
    pub title: u32,
    #[serde(deserialize_with = "low_half")]
    pub body: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub day: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Uid>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub done: bool,
    /// Somebody took it out of the file while the record kept it, so it is not written back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gone: bool,
    /// The record dropped or settled it, and so took it out of the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_closed: bool,
    #[serde(default)]
    pub clocks: Clocks,
    /// What the ids in its text name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meant: Vec<Meant>,
}

/// The first schema stored all 64 bits.
fn low_half<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    u64::deserialize(deserializer).map(|whole| whole as u32)
}

/// Tells whether a file has changed. It is stored, so it must stay the same in every release.
pub fn long_digest(text: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_ref())
}

/// The same for one field of an item.
pub fn digest(text: impl AsRef<[u8]>) -> u32 {
    long_digest(text) as u32
}

impl Known {
    pub fn of(item: &Item) -> Option<Self> {
        let Item {
            sort,
            part,
            stage,
            day,
            done,
            clocks,
            ..
        } = *item;
        Some(Self {
            uid: item.uid?,
            sort,
            part,
            title: digest(&item.title),
            body: digest(&item.body),
            stage,
            day,
            done,
            parent: item.parent,
            is_gone: false,
            is_closed: false,
            clocks,
            meant: item.meant.clone(),
        })
    }

    /// Whether the file has a line for it.
    pub fn is_listed(&self) -> bool {
        !self.is_gone && !self.is_closed
    }

    /// Whether `item` still reads as it did.
    pub fn is_shown_by(&self, item: &Item) -> bool {
        item.answer.is_none()
            && Self::of(item).is_some_and(|shown| {
                Self {
                    clocks: self.clocks,
                    meant: self.meant.clone(),
                    ..shown
                } == *self
            })
    }

    /// Gives each field the clock of the state that it shows: the record's where it is as `row` has
    /// it, and else the one that it had in `earlier`.
    pub fn dated(mut self, row: Option<&Self>, earlier: Option<&Self>) -> Self {
        let clock = |agrees: fn(&Self, &Self) -> bool, of: fn(&Clocks) -> i64| {
            row.filter(|row| agrees(row, &self))
                .or(earlier)
                .map_or(0, |source| of(&source.clocks))
        };
        let worded_alike = row.filter(|row| row.title == self.title && row.body == self.body);
        let meant = worded_alike.or(earlier).map(|source| source.meant.clone());
        self.clocks = Clocks {
            done: clock(|a, b| a.done == b.done, |it| it.done),
            title: clock(|a, b| a.title == b.title, |it| it.title),
            stage: clock(|a, b| a.stage == b.stage, |it| it.stage),
            body: clock(|a, b| a.body == b.body, |it| it.body),
        };
        self.meant = meant.unwrap_or_default();
        self
    }
}
