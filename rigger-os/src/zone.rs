//! The local time zone.

use std::path::Path;

use jiff::tz::TimeZone;

/// The zone that `TZ` or the system names. Where that is one file, it is read without listing the
/// whole database.
pub fn local() -> TimeZone {
    let file = match (std::env::var("TZ"), std::env::var_os("TZDIR")) {
        (Ok(name), dir) => Path::new(dir.as_deref().unwrap_or("/usr/share/zoneinfo".as_ref()))
            .join(name.trim_start_matches(':')),
        (Err(_), _) => "/etc/localtime".into(),
    };
    let direct = file
        .is_file()
        .then(|| std::fs::read(file).ok())
        .flatten()
        .and_then(|bytes| TimeZone::tzif("Local", &bytes).ok());
    direct.unwrap_or_else(TimeZone::system)
}
