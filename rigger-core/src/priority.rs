//! How urgent a task is.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Invalid;

/// From 0, which is the most urgent, to 4.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(into = "i64", try_from = "i64")]
pub struct Priority(i64);

impl Priority {
    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for Priority {
    fn default() -> Self {
        Self(2)
    }
}

impl From<Priority> for i64 {
    fn from(priority: Priority) -> Self {
        priority.0
    }
}

impl TryFrom<i64> for Priority {
    type Error = Invalid;

    fn try_from(number: i64) -> Result<Self, Invalid> {
        number.to_string().parse()
    }
}

impl FromStr for Priority {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text.trim().to_lowercase().trim_start_matches('p') {
            "0" | "critical" => Ok(Self(0)),
            "1" | "high" => Ok(Self(1)),
            "2" | "medium" => Ok(Self(2)),
            "3" | "low" => Ok(Self(3)),
            "4" => Ok(Self(4)),
            _ => Err(Invalid::form(
                text,
                "a priority",
                "0, which is the most urgent, to 4",
            )),
        }
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "P{}", self.0)
    }
}
