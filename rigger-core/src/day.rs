//! Days as people type them.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::Invalid;

const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Which way a count of days or a weekday reaches from today.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Ahead,
    Back,
}

/// Reads `2027-01-05`, `05.01.2027`, `today`, `tomorrow`, `yesterday`, `3d`, `2w` or a weekday.
pub fn parse(text: &str, today: Date, reach: Reach) -> Result<Date, Invalid> {
    let word = text.trim().to_lowercase();
    let sign = if reach == Reach::Ahead { 1 } else { -1 };
    let weekday = WEEKDAYS
        .iter()
        .position(|name| *name == word || name[..3] == word);
    let offset = match (word.as_str(), weekday) {
        ("today", _) => Some(0),
        ("tomorrow", _) => Some(1),
        ("yesterday", _) => Some(-1),
        (_, Some(weekday)) => {
            let apart = weekday as i64 - i64::from(today.weekday().to_monday_zero_offset());
            Some(sign * (sign * apart).rem_euclid(7))
        }
        _ => {
            let (number, days) = word
                .strip_suffix('w')
                .map_or((word.strip_suffix('d').unwrap_or(&word), 1), |n| (n, 7));
            number
                .parse::<u16>()
                .ok()
                .map(|number| sign * i64::from(number) * days)
        }
    };
    offset
        .map_or_else(|| written(&word), |days| shifted(today, days))
        .ok_or_else(|| {
            Invalid::form(
                text,
                "a day",
                "YYYY-MM-DD, today, tomorrow, a weekday, or a count such as 3d or 2w",
            )
        })
}

/// A date that is all of `word`, as `YYYY-MM-DD` or `DD.MM.YYYY`.
pub fn written(word: &str) -> Option<Date> {
    let parts: Vec<&str> = word.split(['-', '.']).collect();
    let (year, month, day) = match parts[..] {
        [year, month, day] if !word.contains('.') => (year, month, day),
        [day, month, year] if !word.contains('-') => (year, month, day),
        _ => return None,
    };
    let digits = parts
        .iter()
        .all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    (digits && year.len() == 4)
        .then(|| Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok())?
}

/// The first date in `text`, with where it stands.
pub fn first_in(text: &str) -> Option<(Date, std::ops::Range<usize>)> {
    let is_part = |c: char| c.is_ascii_digit() || c == '-' || c == '.';
    let mut from = 0;
    while let Some(start) = text[from..]
        .find(|c: char| c.is_ascii_digit())
        .map(|at| from + at)
    {
        from = text[start..]
            .find(|c| !is_part(c))
            .map_or(text.len(), |at| start + at);
        let word = text[start..from].trim_end_matches(['-', '.']);
        if let Some(date) = written(word) {
            return Some((date, start..start + word.len()));
        }
    }
    None
}

/// `day` moved by `days`, unless that leaves the calendar.
pub fn shifted(day: Date, days: i64) -> Option<Date> {
    day.checked_add(Span::new().try_days(days).ok()?).ok()
}

/// How many days `to` is after `from`.
pub fn between(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_hours() / 24
}

/// The day that `moment` falls on in `zone`.
pub fn of(moment: Timestamp, zone: &TimeZone) -> Date {
    zone.to_datetime(moment).date()
}

/// The first moment of `day` in `zone`.
pub fn start(day: Date, zone: &TimeZone) -> Timestamp {
    zone.to_timestamp(day.into()).unwrap_or(if day.year() < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn typed_days_are_read_from_a_saturday() {
        let read = |text, reach| parse(text, date(2027, 1, 2), reach).map(|day| day.to_string());
        for (text, day) in [
            ("Tomorrow", "2027-01-03"),
            ("+3", "2027-01-05"),
            ("2w", "2027-01-16"),
            ("sat", "2027-01-02"),
            ("friday", "2027-01-08"),
            ("05.02.2027", "2027-02-05"),
        ] {
            assert_eq!(read(text, Reach::Ahead).unwrap(), day);
        }
        assert_eq!(read("7d", Reach::Back).unwrap(), "2026-12-26");
        assert_eq!(read("fri", Reach::Back).unwrap(), "2027-01-01");
        for text in ["", "01/02/2027", "2027-02-30", "99999999999d", "-3"] {
            assert!(read(text, Reach::Ahead).is_err(), "{text}");
        }
    }

    #[test]
    fn a_version_is_not_taken_for_a_date() {
        assert_eq!(
            first_in("v1.2.3 closed 03.04.2026.").unwrap().0,
            date(2026, 4, 3)
        );
        assert_eq!(first_in("v10.12.1"), None);
    }
}
