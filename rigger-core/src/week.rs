//! ISO weeks, the unit in which releases are planned.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, ISOWeekDate, Weekday};

use crate::words::serde_as_text;
use crate::{Invalid, day};

/// An ISO week, written `2027-W05`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Week {
    monday: Date,
}

impl Week {
    /// The week that holds `date`.
    pub fn of(date: Date) -> Self {
        Self {
            monday: day::shifted(date, -i64::from(date.weekday().to_monday_zero_offset()))
                .unwrap_or(date),
        }
    }

    pub fn monday(self) -> Date {
        self.monday
    }

    pub fn friday(self) -> Date {
        day::shifted(self.monday, 4).unwrap_or(self.monday)
    }

    /// The week `weeks` later, or this one at the end of the calendar.
    pub fn plus(self, weeks: i64) -> Self {
        day::shifted(self.monday, weeks.saturating_mul(7)).map_or(self, Self::of)
    }

    /// How many weeks this one is after `earlier`.
    pub fn since(self, earlier: Self) -> i64 {
        day::between(earlier.monday, self.monday) / 7
    }
}

impl fmt::Display for Week {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let week = self.monday.iso_week_date();
        f.pad(&format!("{:04}-W{:02}", week.year(), week.week()))
    }
}

impl FromStr for Week {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let read = || {
            let (year, week) = text.trim().split_once(['W', 'w'])?;
            let year = year
                .trim_end_matches('-')
                .parse()
                .ok()
                .filter(|year| (1000..9999).contains(year))?;
            ISOWeekDate::new(year, week.parse().ok()?, Weekday::Monday).ok()
        };
        let week =
            read().ok_or_else(|| Invalid::form(text, "a week", "an ISO week such as 2027-W05"))?;
        Ok(Self {
            monday: week.date(),
        })
    }
}

serde_as_text!(Week);
