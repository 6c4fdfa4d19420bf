//! Taking medians in turn, and printing them.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::Bench;

const MOST_RUNS: usize = 101;
const BUDGET: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub time: Duration,
    /// Peak resident bytes.
    pub memory: u64,
}

/// Takes one sample, given the number of the run. Whatever it does before the clock starts is not counted.
pub type Probe<'a> = &'a mut dyn FnMut(usize) -> Result<Sample>;

pub fn process(mut command: Command, input: &str) -> Result<Sample> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null());
    let started = Instant::now();
    let used = command.spawn()?.wait4()?;
    let time = started.elapsed();
    ensure!(
        used.status.success(),
        "{} {:?} failed",
        command.get_program().display(),
        command.get_args().collect::<Vec<_>>()
    );
    Ok(Sample { time, memory: used.rusage.maxrss })
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Sample> {
    let started = Instant::now();
    work().map(|_| Sample { time: started.elapsed(), memory: 0 })
}

pub fn heading(title: &str, against: &str) {
    println!("\n### {title}\n\n| | rigger, ms | {against}, ms | ratio | MB |\n|---|--:|--:|--:|--:|");
}

impl Bench<'_> {
    /// Prints one row of the table. A first run of each, which warms the caches, is not counted unless there are only three.
    pub fn compare(&self, name: &str, ours: Probe, theirs: Option<Probe>) -> Result<()> {
        if !name.contains(&self.options.case) {
            return Ok(());
        }
        let (mut own, mut other, mut theirs, started) = (Vec::new(), Vec::new(), theirs, Instant::now());
        while own.len() < self.options.runs || (own.len() < MOST_RUNS && started.elapsed() < BUDGET) {
            other.extend(theirs.as_mut().map(|theirs| theirs(own.len())).transpose()?);
            own.push(ours(own.len())?);
        }
        let median = |samples: &mut Vec<Sample>| {
            samples.drain(..usize::from(samples.len() > 3));
            samples.sort_by_key(|sample| sample.time);
            samples.get(samples.len() / 2).map(|sample| sample.time.as_secs_f64() * 1000.0)
        };
        let shown = |number: Option<f64>| {
            number
                .map(|it| format!("{it:.*}", [10.0, 100.0].iter().filter(|limit| it < **limit).count()))
                .unwrap_or_default()
        };
        let (time, rival) = (median(&mut own), median(&mut other));
        let memory = own.iter().map(|sample| sample.memory >> 20).max().filter(|memory| *memory > 0);
        let ratio = shown(rival.zip(time).map(|(rival, time)| rival / time));
        println!(
            "| {name} | {} | {} | {ratio} | {} |",
            shown(time),
            shown(rival),
            memory.map(|it| it.to_string()).unwrap_or_default()
        );
        Ok(())
    }
}
