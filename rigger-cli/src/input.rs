//! Arguments as people type them: an optional project in front, and text that may come from
//! standard input.

use std::io;

use clap::Args;
use rigger_core::limits::Limit;
use rigger_ops::{Context, Error, Result};
use rigger_os::file::{self, Text};

/// A text argument, or standard input for `-`.
pub fn text(argument: &str, limit: Limit) -> Result<String> {
    if argument != "-" {
        return Ok(argument.to_owned());
    }
    let read = file::read_bytes(io::stdin().lock(), limit).and_then(|bytes| Text::decode(&bytes));
    Ok(read.map_err(file::Error::at("standard input"))?.text)
}

pub fn optional_text(argument: Option<impl AsRef<str>>, limit: Limit) -> Result<Option<String>> {
    argument
        .map(|argument| text(argument.as_ref(), limit))
        .transpose()
}

/// `--x VALUE` sets a field, and `--no-x` clears it.
pub fn set_or_clear(value: Option<String>, clear: bool) -> Option<Option<String>> {
    if clear { Some(None) } else { value.map(Some) }
}

#[derive(Args)]
pub struct Project {
    /// The project [default: the one that the working directory is in]
    project: Option<String>,
}

impl Project {
    pub fn name(&self) -> Option<&str> {
        self.project.as_deref()
    }
}

// Positionals that may have a project in front, which clap cannot express. The command's usage line
// names them.
#[derive(Args)]
pub struct Words {
    #[arg(hide = true)]
    words: Vec<String>,
}

impl Words {
    fn miscount(&self, wanted: &str) -> Error {
        let why = format!(
            "expected [PROJECT] {wanted}, and got {}",
            rigger_core::text::count(self.words.len(), "argument")
        );
        Error::refused(why, "quote text that has spaces; `--help` shows the usage")
    }

    /// The project, if there is one word more than the `N` that are `wanted`.
    pub fn exactly<const N: usize>(&self, wanted: [&str; N]) -> Result<(Option<&str>, [&str; N])> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        match words.split_last_chunk() {
            Some((project, rest)) if project.len() <= 1 => Ok((project.first().copied(), *rest)),
            _ => Err(self.miscount(&wanted.join(" "))),
        }
    }

    /// As [`exactly`](Self::exactly), with one more word at the end that may be left out. Where the
    /// count does not decide, the first word is the project if there is one of that name.
    pub fn and_maybe<const N: usize>(
        &self,
        cx: &Context,
        wanted: &str,
    ) -> Result<(Option<&str>, [&str; N], Option<&str>)> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let is_led = words.len() == N + 2 || (words.len() == N + 1 && cx.is_project(words[0])?);
        let (project, rest) = words.split_at(is_led.into());
        match rest.split_first_chunk() {
            Some((needed, last)) if last.len() <= 1 => {
                Ok((project.first().copied(), *needed, last.first().copied()))
            }
            _ => Err(self.miscount(wanted)),
        }
    }
}
