//! Taking medians in turn, and printing them.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::Bench;
use crate::script::{Script, unique};
use crate::shell::Scratch;

const MOST_RUNS: usize = 101;
const BUDGET: Duration = Duration::from_secs(1);
/// A case that has taken this long is not run again, however few runs it has had.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub time: Duration,
    /// Peak resident bytes. A child starts from the peak of its parent, so this is an upper bound.
    pub memory: u64,
}

/// Takes one sample, given the number of the run. Whatever it does before the clock starts is not
/// counted.
pub type Probe<'a> = &'a mut dyn FnMut(usize) -> Result<Sample>;

pub fn process(mut command: Command, input: &str) -> Result<Sample> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command
        .stdin(stdin)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let started = Instant::now();
    let used = command.spawn()?.wait4()?;
    let time = started.elapsed();
    ensure!(
        used.status.success(),
        "{} {:?} failed",
        command.get_program().display(),
        command.get_args().collect::<Vec<_>>()
    );
    Ok(Sample {
        time,
        memory: used.rusage.maxrss,
    })
}

impl Script<'_> {
    pub fn time(&self, scratch: &Scratch, run: usize) -> Result<Sample> {
        self.play(scratch, &unique(run), |command| process(command, ""))
    }
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Sample> {
    let started = Instant::now();
    work().map(|_| Sample {
        time: started.elapsed(),
        memory: 0,
    })
}

pub fn heading(title: &str, against: &str) {
    println!(
        "\n### {title}\n\n| | rigger, ms | {against}, ms | ratio | MB at most \
         |\n|---|--:|--:|--:|--:|"
    );
}

impl Bench<'_> {
    /// Prints one row of the table. A first run of each, which warms the caches, is not counted
    /// unless there are only three.
    pub fn compare(&self, name: &str, ours: Probe, theirs: Option<Probe>) -> Result<()> {
        if !name.contains(&self.options.case) {
            return Ok(());
        }
        let mut own = Vec::new();
        let mut other = Vec::new();
        let mut theirs = theirs;
        let started = Instant::now();
        while own.len() < MOST_RUNS
            && started.elapsed()
                < if own.len() < self.options.runs {
                    PATIENCE
                } else {
                    BUDGET
                }
        {
            other.extend(
                theirs
                    .as_mut()
                    .map(|theirs| theirs(own.len()))
                    .transpose()?,
            );
            own.push(ours(own.len())?);
        }
        let median = |samples: &mut Vec<Sample>| {
            samples.drain(..usize::from(samples.len() > 3));
            samples.sort_by_key(|sample| sample.time);
            samples
                .get(samples.len() / 2)
                .map(|sample| sample.time.as_secs_f64() * 1000.0)
        };
        let shown = |number: Option<f64>| {
            number
                .map(|it| {
                    format!(
                        "{it:.*}",
                        [10.0, 100.0].iter().filter(|limit| it < **limit).count()
                    )
                })
                .unwrap_or_default()
        };
        let time = median(&mut own);
        let rival = median(&mut other);
        let memory = own
            .iter()
            .map(|sample| sample.memory >> 20)
            .max()
            .filter(|memory| *memory > 0);
        let ratio = shown(rival.zip(time).map(|(rival, time)| rival / time));
        println!(
            "| {name} | {} | {} | {ratio} | {} |",
            shown(time),
            shown(rival),
            memory.map(|it| it.to_string()).unwrap_or_default()
        );
        let verdict = rival.zip(time).map(|(rival, time)| match rival / time {
            ratio @ 10.0.. => format!(" ({ratio:.0}x)"),
            ratio @ 0.995.. => format!(" ({ratio:.1}x)"),
            ratio => format!(" (**{ratio:.2}x**)"),
        });
        self.keep(name, shown(time) + &verdict.unwrap_or_default());
        Ok(())
    }

    pub fn keep(&self, name: &str, figure: String) {
        let mut summary = self.summary.borrow_mut();
        match summary.iter_mut().find(|(case, _)| case == name) {
            Some((_, figures)) => figures.push(figure),
            None => summary.push((name.to_owned(), vec![figure])),
        }
    }

    /// Prints the records side by side, as the docs have them.
    pub fn sum_up(&self, titles: &[&str]) {
        if titles.len() > 1 {
            println!(
                "\n### All records\n\n| | {} |\n|---|{}",
                titles.join(" | "),
                "--:|".repeat(titles.len())
            );
            for (case, figures) in self.summary.borrow().iter() {
                println!("| {case} | {} |", figures.join(" | "));
            }
        }
    }
}
