//! One command that is timed or killed, with the steps around it.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::shell::{Scratch, output};

/// Steps with `; ` between them. The main one starts with `*`, or else is the last. One that starts
/// with `$` goes to a shell in the scratch home, where `$PROJECT` is the working directory. `{n}`
/// is a number and `{text}` a text that differ from run to run, `{id}` is what an earlier step
/// made, and `{home}` is the scratch home.
#[derive(Clone, Copy)]
pub struct Script<'a>(pub &'a str);

pub fn unique(run: usize) -> String {
    format!("{}{run:03}", jiff::Timestamp::now().as_millisecond())
}

/// What `{text}` stands for.
pub fn text(number: &str) -> String {
    format!("run{number}x")
}

/// The id of whatever a command's JSON says that it made.
pub fn made(report: &Value) -> Option<String> {
    let rows = ["/event/id", "/task/id", "/link/id", "/run/id", "/runs/0/id"];
    rows.iter()
        .find_map(|id| Some(report.pointer(id)?.to_string()))
}

impl Script<'_> {
    fn main(&self) -> usize {
        self.0
            .split("; ")
            .position(|step| step.starts_with('*'))
            .unwrap_or(self.0.matches("; ").count())
    }

    pub fn name(&self) -> String {
        let step = self
            .0
            .split("; ")
            .nth(self.main())
            .unwrap_or_default()
            .trim_start_matches('*');
        let shown = step
            .replace("--project p0", "--project P")
            .replace(" p0", "");
        let shown = shown.split(' ').map(|word| match word {
            "{text}" => "TEXT",
            "{id}" => "ID",
            _ if word.contains("{home}") => "DIR",
            _ if word.contains("{n}") => "NAME",
            _ => word,
        });
        format!("`{}`", shown.collect::<Vec<_>>().join(" "))
    }

    /// Runs the steps with `number` for `{n}`, and hands the main one to `start`.
    pub fn play<T: Default>(
        &self,
        scratch: &Scratch,
        number: &str,
        mut start: impl FnMut(Command) -> Result<T>,
    ) -> Result<T> {
        let script = self
            .0
            .replace("{text}", &text("{n}"))
            .replace("{n}", number);
        let script = script.replace(
            "{home}",
            &shlex::try_quote(&scratch.home.to_string_lossy())?,
        );
        let mut id = String::new();
        let mut outcome = T::default();
        for (at, step) in script.split("; ").enumerate() {
            let step = step.trim_start_matches('*').replace("{id}", &id);
            if let Some(line) = step.strip_prefix("$ ") {
                output(
                    scratch
                        .other("sh", "-c")
                        .arg(line)
                        .env("PROJECT", &scratch.dir)
                        .current_dir(&scratch.home),
                    b"",
                )?;
            } else if at == self.main() {
                outcome = start(scratch.command(&step))?;
            } else {
                id = made(&scratch.json(&step)?).unwrap_or(id);
            }
        }
        Ok(outcome)
    }
}
