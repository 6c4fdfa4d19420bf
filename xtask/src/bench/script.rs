//! One timed command, with the steps around it that are not timed.

use anyhow::Result;
use serde_json::Value;

use super::measure::{Sample, process};
use crate::shell::{Scratch, output};

/// Steps with `; ` between them. The timed one starts with `*`, or else is the last. One that starts with `$` goes to a
/// shell in the scratch home. `{n}` is a number and `{text}` a text that differ from run to run, `{id}` is what an
/// earlier step made, and `{home}` is the scratch home.
#[derive(Clone, Copy)]
pub struct Script<'a>(pub &'a str);

pub fn unique(run: usize) -> String {
    format!("{}-{run}", jiff::Timestamp::now().as_microsecond())
}

/// The id of whatever a command's JSON says that it made.
pub fn made(report: &Value) -> Option<String> {
    let rows = ["/event/id", "/task/id", "/link/id", "/run/id", "/runs/0/id"];
    rows.iter().find_map(|id| Some(report.pointer(id)?.to_string()))
}

impl Script<'_> {
    fn timed(&self) -> usize {
        self.0.split("; ").position(|step| step.starts_with('*')).unwrap_or(self.0.matches("; ").count())
    }

    pub fn name(&self) -> String {
        let step = self.0.split("; ").nth(self.timed()).unwrap_or_default().trim_start_matches('*');
        let shown = step.replace("--project p0", "--project P").replace(" p0", "");
        let shown = shown.split(' ').map(|word| match word {
            "{text}" => "TEXT",
            "{id}" => "ID",
            _ if word.contains("{home}") => "DIR",
            _ if word.contains("{n}") => "NAME",
            _ => word,
        });
        format!("`{}`", shown.collect::<Vec<_>>().join(" "))
    }

    pub fn run(&self, scratch: &Scratch, run: usize) -> Result<Sample> {
        let script = self.0.replace("{text}", "'run {n}'").replace("{n}", &unique(run));
        let script = script.replace("{home}", &shlex::try_quote(&scratch.home.to_string_lossy())?);
        let (mut id, mut sample) = (String::new(), Sample::default());
        for (at, step) in script.split("; ").enumerate() {
            let step = step.trim_start_matches('*').replace("{id}", &id);
            if let Some(line) = step.strip_prefix("$ ") {
                output(scratch.other("sh", "-c").arg(line).current_dir(&scratch.home), b"")?;
            } else if at == self.timed() {
                sample = process(scratch.command(&step), "")?;
            } else {
                id = made(&scratch.json(&step)?).unwrap_or(id);
            }
        }
        Ok(sample)
    }
}
