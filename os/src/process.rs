//! Child processes with a time limit.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::platform;
pub use crate::platform::{detach, link, shell, stdin_within};

/// Where a child's output goes.
#[derive(Debug, Clone, Copy)]
pub enum Output<'a> {
    Capture,
    Inherit,
    /// Both streams to our standard error, which keeps standard output for JSON.
    ToStderr,
    To(&'a File),
}

/// How a child ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exit(i32),
    Signal,
    TimedOut,
    /// The caller asked for it to be ended.
    Stopped,
}

#[derive(Debug, Clone)]
pub struct Outcome {
    pub end: End,
    pub elapsed: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exit(0)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// What it said on standard error, or failing that on standard output.
    pub fn complaint(&self) -> String {
        if self.end == End::TimedOut {
            return format!("no answer in {} seconds", self.elapsed.as_secs());
        }
        let said = if self.stderr.trim_ascii().is_empty() { &self.stdout } else { &self.stderr };
        String::from_utf8_lossy(said).trim().to_owned()
    }
}

/// Runs `command` on `input` in a process group of its own, which is ended at `limit` or when we are interrupted.
pub fn run(command: &mut Command, input: &[u8], output: Output, limit: Duration) -> io::Result<Outcome> {
    supervise(command, input, output, limit, &mut || false)
}

/// As [`run`], calling `should_stop` several times a second.
pub fn supervise(
    command: &mut Command,
    input: &[u8],
    output: Output,
    limit: Duration,
    should_stop: &mut dyn FnMut() -> bool,
) -> io::Result<Outcome> {
    // Files, not pipes: a pipe blocks when it is full, and stays open while any grandchild lives.
    if input.is_empty() {
        command.stdin(Stdio::null());
    } else {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        command.stdin(file);
    }
    let mut captured = Vec::new();
    match output {
        Output::Capture => {
            captured = vec![tempfile::tempfile()?, tempfile::tempfile()?];
            command.stdout(captured[0].try_clone()?).stderr(captured[1].try_clone()?)
        }
        Output::Inherit => command,
        Output::ToStderr => command.stdout(io::stderr()),
        Output::To(file) => command.stdout(file.try_clone()?).stderr(file.try_clone()?),
    };

    let started = Instant::now();
    let mut group = platform::Group::spawn(command)?;
    let end = loop {
        if let Some(status) = group.child.try_wait()? {
            break status.code().map_or(End::Signal, End::Exit);
        }
        let is_late = started.elapsed() >= limit;
        if is_late || group.is_interrupted() || should_stop() {
            group.kill();
            group.child.wait()?;
            break if is_late { End::TimedOut } else { End::Stopped };
        }
        std::thread::sleep((started.elapsed() / 32).clamp(Duration::from_micros(150), Duration::from_millis(40)));
    };
    let mut streams = [Vec::new(), Vec::new()];
    for (mut file, stream) in captured.into_iter().zip(&mut streams) {
        file.rewind()?;
        file.read_to_end(stream)?;
    }
    let [stdout, stderr] = streams;
    Ok(Outcome { end, elapsed: started.elapsed(), stdout, stderr })
}
