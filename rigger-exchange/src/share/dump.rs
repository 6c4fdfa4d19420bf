//! The same lines as one stream: each project's follow a line that names it and the format.

use std::io::{BufRead, Read, Write};

use rigger_core::limits;
use rigger_domain::projects;
use rigger_workspace::sharing::{self, my_name};
use rigger_workspace::{Clock, Context, Error, Mode, OnDisk, Place, Result, project};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::format::{FORMAT, check_format, damaged};
use super::receive::{self, Arrival, Origin, Tally};

/// Room for the largest document with all of it escaped.
const LONGEST_LINE: u64 = 4 * limits::DOCUMENT.bytes as u64;

#[derive(Serialize)]
struct Header<'a> {
    #[serde(rename = "type")]
    sort: &'a str,
    format: u64,
    project: &'a str,
}

fn name(cx: &Context, place: &Place) -> Result<String> {
    Ok(sharing::of(cx, place)?.map_or_else(|| my_name(cx, place), |sharing| sharing.me))
}

/// Writes the named project, else the one that we stand in, else all of them.
pub fn dump(cx: &Context, project: Option<&str>, all: bool, out: &mut dyn Write) -> Result<()> {
    let one = if project.is_some() {
        Some(cx.place(project)?)
    } else {
        cx.here()?.filter(|_| !all)
    };
    let places = one.map_or_else(|| cx.all_places(), |one| Ok(vec![one]))?;
    let mut write = |line: Vec<u8>| {
        out.write_all(&line)
            .and_then(|()| out.write_all(b"\n"))
            .map_err(Error::at("standard output"))
    };
    for place in places {
        let me = name(cx, &place)?;
        let header = Header {
            sort: "rigger",
            format: FORMAT,
            project: place.name(),
        };
        write(serde_json::to_vec(&header).unwrap_or_default())?;
        cx.read(|reader| {
            for line in reader.tombstones(place.id())? {
                write(line.encode())?;
            }
            for row in reader.shared_rows_by_uid(place.id())? {
                if let Some(line) = reader.line(row, &me)? {
                    write(reader.with_uids(place.id(), line)?.encode())?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn sections(cx: &Context, source: &str, mut input: impl BufRead) -> Result<Vec<(String, Arrival)>> {
    let mut sections: Vec<(String, Arrival)> = Vec::new();
    cx.read(|reader| {
        for number in 1.. {
            let mut text = String::new();
            let place = format!("line {number} of {source}");
            if input
                .by_ref()
                .take(LONGEST_LINE)
                .read_line(&mut text)
                .map_err(|error| damaged(&place, error))?
                == 0
            {
                break;
            }
            cx.progress("reading", number, None);
            let header = text
                .contains("\"format\"")
                .then(|| serde_json::from_str::<Value>(&text).ok())
                .flatten();
            match (
                header.filter(|header| header["type"] == "rigger"),
                sections.last_mut(),
            ) {
                _ if text.trim().is_empty() => {}
                (Some(header), _) => {
                    let format = check_format(source, header["format"].as_u64())?;
                    let name =
                        rigger_core::text::one_line(header["project"].as_str().unwrap_or_default());
                    sections.push((
                        limits::NAME.check(&name).map(|()| name)?,
                        Arrival {
                            format,
                            ..Arrival::default()
                        },
                    ));
                }
                (None, Some((_, arrival))) => {
                    arrival
                        .lines
                        .push(receive::parse(reader, &place, text.as_bytes())?)
                }
                (None, None) => drop(check_format(source, None)?),
            }
        }
        Ok(())
    })?;
    Ok(sections)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Merged {
    pub project: String,
    #[schemars(with = "usize")]
    pub merged: Tally,
    #[serde(skip)]
    pub mode: Mode,
}

/// Merges each project of a dump into the project of its name, which is made if need be, or all
/// into `project`.
pub fn import_dump(
    cx: &Context,
    project: Option<&str>,
    source: &str,
    input: impl Read,
    mode: Mode,
) -> Result<Vec<Merged>> {
    let sections = sections(cx, source, rigger_os::file::decoding(input))?;
    if sections.is_empty() {
        return Err(damaged(source, "it is empty"));
    } else if project.is_some() && sections.len() > 1 {
        return Err(Error::refused(
            format!("{source} holds {} projects", sections.len()),
            "leave the project out, and each keeps its name",
        ));
    }
    let mut all = Vec::new();
    for (its_name, arrival) in sections {
        let place = match project {
            Some(_) => cx.place(project)?,
            None if cx.is_project(&its_name)? => cx.place(Some(&its_name))?,
            None if mode.is_dry() => Place::of(projects::without_directory(&its_name, cx.now())),
            None if cx
                .place_to_rehearse(None)
                .is_ok_and(|here| here.name() == its_name) =>
            {
                cx.place_or_record(None)?
            }
            None => {
                cx.notice(format!(
                    "made the project {its_name}; `rigger project set --path DIR` gives it a \
                     directory"
                ));
                Place::of(project::service(cx, &its_name)?.0)
            }
        };
        let mut tally = Tally::default();
        if place.id().0 == 0 {
            for line in &arrival.lines {
                tally.add(line.entity);
            }
        } else {
            receive::merge(
                cx,
                &place,
                arrival,
                &name(cx, &place)?,
                Origin::Dump(mode),
                &mut tally,
            )?;
        }
        all.push(Merged {
            project: place.project.name,
            merged: tally,
            mode,
        });
    }
    Ok(all)
}
