//! The stages of the plan, and releases.

use rigger_core::{Date, Number, ProjectId, Timestamp, Version, VersionStatus};
use rigger_store::{Reader, Writer, derived_uid};

use crate::{Clock, Error, Place, Result};

/// The stored version that `name` spells, or one that is not stored yet.
pub fn stored_or_new(reader: &Reader, project: ProjectId, name: &str) -> Result<Version> {
    let number: Number = name.parse()?;
    // The number is a version's identity, so two machines that add it make the same row.
    let uid = derived_uid(&["version", &number.to_string()]);
    let new = || Version {
        uid,
        project,
        number,
        name: name.trim().to_owned(),
        ..Version::default()
    };
    let mut version = reader.version(project, number)?.unwrap_or_else(new);
    // What was planned as v1.0.0-rc1 is called v1.0.0 once somebody calls it that.
    if Number::of_release(&version.name).is_none() && Number::of_release(name.trim()).is_some() {
        version.name = name.trim().to_owned();
    }
    Ok(version)
}

/// Stores a version that may be new, and says whether that changed anything.
pub fn put(writer: &Writer, version: &mut Version) -> Result<bool> {
    if version.id.0 == 0 {
        let uid = version.uid;
        let project = version.project;
        let number = version.number;
        let name = version.name.clone();
        // Added bare and then saved, so that its fields are stamped and beat those of a bare twin
        // elsewhere.
        version.id = writer
            .add(Version {
                uid,
                project,
                number,
                name,
                ..Version::default()
            })?
            .id;
    }
    Ok(writer.save(version)?)
}

pub fn named(reader: &Reader, place: &Place, name: &str) -> Result<Version> {
    let found = reader
        .version(place.id(), name.parse()?)?
        .filter(|it| it.status() != VersionStatus::Dropped);
    found.ok_or_else(|| {
        let hint = format!(
            "`rigger version add {} {name}` plans it, and `version list` shows the others",
            place.word()
        );
        Error::missing(format!("{} has no version {name}", place.name()), hint)
    })
}

pub fn check_unshipped(version: &Version) -> Result<()> {
    match version.shipped_at() {
        Some(_) => Err(Error::refused(
            format!("{} has shipped", version.name),
            "`rigger version add` plans a later one",
        )),
        None => Ok(()),
    }
}

pub fn shipped_on(clock: &dyn Clock, version: &Version) -> Option<Date> {
    version.dated_at().map(|at| clock.day(at))
}

/// The first moment that no longer belongs to a version. A release known only by its day takes the
/// whole day.
pub fn end_of(clock: &dyn Clock, version: &Version) -> Timestamp {
    let Some(at) = version.shipped_at() else {
        return Timestamp::MAX;
    };
    let seconds = if version.tagged_at.is_none() && at == clock.start_of(clock.day(at)) {
        86_400
    } else {
        1
    };
    Timestamp::from_second(at.as_second() + seconds).unwrap_or(Timestamp::MAX)
}
