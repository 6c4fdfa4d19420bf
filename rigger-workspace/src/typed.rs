//! Making sense of what people type into a request.

use std::ops::Range;
use std::path::{Component, Path};

use rigger_core::Invalid;
use rigger_core::text::{joined, shell_word};
use unicode_normalization::UnicodeNormalization;

use crate::{Context, Error, Place, Result};

/// A file, folder or glob as it was typed, relative to the top of the worktree and with `/` between
/// its parts.
pub fn pattern(cx: &Context, place: &Place, typed: &str) -> Result<String> {
    let from_here = cx.path(typed);
    let from_top = cx.path(place.root.join(typed));
    // People and assistants give paths from the top of the repository wherever they stand.
    let path = if !place.is_inside && !from_here.starts_with(&place.root)
        || !from_here.exists() && from_top.exists()
    {
        from_top
    } else {
        from_here
    };
    let inside = path
        .strip_prefix(&place.root)
        .ok()
        .filter(|it| !it.components().any(|part| part == Component::ParentDir));
    let inside = inside
        .filter(|inside| *inside != Path::new(""))
        .ok_or_else(|| {
            Error::refused(
                format!("{typed} is not inside {}", place.root.display()),
                "name a file, a folder or a glob of the project",
            )
        })?;
    Ok(
        joined(inside.iter().map(|part| part.to_string_lossy()), "/")
            .nfc()
            .collect(),
    )
}

/// A lone positional that is a project's name is most likely a command whose text was forgotten.
pub fn check_not_a_name(cx: &Context, project: Option<&str>, text: &str) -> Result<()> {
    if project.is_none() && cx.is_project(text.trim())? {
        let hint = format!("put the text after it: {} \"TEXT\"", shell_word(text));
        return Err(Error::refused(
            format!(
                "'{}' is a project's name, and the text is missing",
                text.trim()
            ),
            hint,
        ));
    }
    Ok(())
}

/// A file, folder or glob, maybe with some lines of the file.
#[derive(Debug)]
pub struct Spot {
    pub path: String,
    /// Counted from 0.
    pub lines: Option<Range<usize>>,
}

/// Reads `PATH`, `PATH:START` or `PATH:START-END`. A column after the line is passed over.
pub fn spot(cx: &Context, place: &Place, typed: &str) -> Result<Spot> {
    let typed = typed.trim();
    let is_numbered = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let exists = |path: &str| cx.path(path).exists() || place.root.join(path).exists();
    let splits = typed
        .match_indices(':')
        .map(|(at, _)| (&typed[..at], &typed[at + 1..]));
    // A name may have a colon of its own.
    let split = splits
        .filter(|(_, rest)| is_numbered(rest))
        .min_by_key(|(path, _)| !exists(path));
    let Some((path, numbers)) = split.filter(|_| !exists(typed)) else {
        return Ok(Spot {
            path: pattern(cx, place, typed)?,
            lines: None,
        });
    };
    let numbers = numbers.split(':').next().unwrap_or_default();
    let (start, end) = numbers
        .split_once(['-', '–', ','])
        .unwrap_or((numbers, numbers));
    match (start.parse::<usize>(), end.parse::<usize>()) {
        (Ok(start), Ok(end)) if (1..=end).contains(&start) => Ok(Spot {
            path: pattern(cx, place, path)?,
            lines: Some(start - 1..end),
        }),
        _ => Err(Invalid::form(
            numbers,
            "a range of lines",
            "START or START-END, counted from 1",
        )
        .into()),
    }
}
