//! What a use case hands back.

use serde::Serialize;
use serde_json::Value;

use crate::{Screen, View};

/// One result in both of its renderings.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Report<T = Value> {
    pub data: T,
    #[serde(skip)]
    pub text: String,
    /// The work was done and its verdict is bad, as with a red gate.
    #[serde(skip)]
    pub failed: bool,
}

impl<T> Report<T> {
    pub fn new(data: T, text: impl Into<String>) -> Self {
        Self { data, text: text.into(), failed: false }
    }

    /// A report of `lines`, or of `empty` when there are none.
    pub fn of_lines(data: T, lines: Vec<String>, empty: &str) -> Self {
        Self::new(data, if lines.is_empty() { empty.to_owned() } else { lines.join("\n") })
    }

    /// For a front end that shows only the text.
    pub fn without_data(self) -> Report {
        Report { data: Value::Null, text: self.text, failed: self.failed }
    }

    pub fn failing(self, failed: bool) -> Self {
        Self { failed, ..self }
    }
}

/// The fields of two JSON objects together.
pub(crate) fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

impl<T: Serialize> View for Report<T> {
    fn text(&self, _: &Screen) -> String {
        self.text.clone()
    }

    fn has_failed(&self) -> bool {
        self.failed
    }
}
