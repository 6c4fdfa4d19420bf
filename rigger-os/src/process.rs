//! Child processes with a time limit.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use crate::platform::Group;
pub use crate::platform::{detach, link, shell, stdin_within, yield_to_others};

/// Where a child's output goes.
#[derive(Debug, Clone, Copy)]
pub enum Output {
    Capture,
    Inherit,
    /// Both streams to our standard error, which keeps standard output for JSON.
    ToStderr,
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
        let said = if self.stderr.trim_ascii().is_empty() {
            &self.stdout
        } else {
            &self.stderr
        };
        String::from_utf8_lossy(said).trim().to_owned()
    }
}

/// Runs `command` on `input` in a process group of its own, which is ended at `limit` or when we
/// are interrupted.
pub fn run(
    command: &mut Command,
    input: &[u8],
    output: Output,
    limit: Duration,
) -> io::Result<Outcome> {
    run_on(command, stdin_of(input)?, output, limit)
}

/// As [`run`], with any standard input.
pub fn run_on(
    command: &mut Command,
    input: Stdio,
    output: Output,
    limit: Duration,
) -> io::Result<Outcome> {
    // Files, not pipes: a pipe blocks when it is full, and stays open while any grandchild lives.
    let mut captured = Vec::new();
    match output {
        Output::Capture => {
            captured = vec![tempfile::tempfile()?, tempfile::tempfile()?];
            command
                .stdout(captured[0].try_clone()?)
                .stderr(captured[1].try_clone()?)
        }
        Output::Inherit => command,
        Output::ToStderr => command.stdout(io::stderr()),
    };
    let started = Instant::now();
    let mut group = Group::spawn(command.stdin(input))?;
    let end = wait(&mut group, limit, |pause| {
        std::thread::sleep(pause);
        false
    })?;
    let mut streams = [Vec::new(), Vec::new()];
    for (mut file, stream) in captured.into_iter().zip(&mut streams) {
        file.rewind()?;
        file.read_to_end(stream)?;
    }
    let [stdout, stderr] = streams;
    Ok(Outcome {
        end,
        elapsed: started.elapsed(),
        stdout,
        stderr,
    })
}

fn stdin_of(input: &[u8]) -> io::Result<Stdio> {
    if input.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file.into())
}

/// Waits for a child to end. `idle` passes at most the time that it is given, and says whether to
/// end the child.
fn wait(
    group: &mut Group,
    limit: Duration,
    mut idle: impl FnMut(Duration) -> bool,
) -> io::Result<End> {
    let started = Instant::now();
    let mut should_stop = false;
    loop {
        if let Some(status) = group.child.try_wait()? {
            return Ok(status.code().map_or(End::Signal, End::Exit));
        }
        let is_late = started.elapsed() >= limit;
        if is_late || should_stop || group.is_interrupted() {
            group.kill();
            group.child.wait()?;
            return Ok(if is_late { End::TimedOut } else { End::Stopped });
        }
        should_stop = idle(
            (started.elapsed() / 32).clamp(Duration::from_micros(150), Duration::from_millis(40)),
        );
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Takes a child's output as it comes, so that none of it need be stored.
pub trait Watcher {
    /// Whether it takes standard error as part of standard output, in the order that it was
    /// written.
    fn joins_streams(&self) -> bool;
    fn take(&mut self, stream: Stream, bytes: &[u8]);
}

/// As [`run`], asking `should_stop` several times a second. What the child has started is ended
/// with it.
pub fn watch(
    mut command: Command,
    input: &[u8],
    watcher: &mut dyn Watcher,
    limit: Duration,
    mut should_stop: impl FnMut() -> bool,
) -> io::Result<End> {
    /// A process that has left the group can hold the pipes open for ever.
    const LAST_WORDS: Duration = Duration::from_secs(1);
    let (sender, chunks) = mpsc::sync_channel(16);
    let stdout = pipe_to(sender.clone(), Stream::Stdout)?;
    let stderr = if watcher.joins_streams() {
        stdout.try_clone()?
    } else {
        pipe_to(sender.clone(), Stream::Stderr)?
    };
    let mut group = Group::spawn(
        command
            .stdin(stdin_of(input)?)
            .stdout(stdout)
            .stderr(stderr),
    )?;
    // It holds our ends of the pipes.
    drop(command);
    let end = wait(&mut group, limit, |pause| {
        if let Ok((stream, bytes)) = chunks.recv_timeout(pause) {
            watcher.take(stream, &bytes);
        }
        should_stop()
    })?;
    group.kill();
    drop(sender);
    let deadline = Instant::now() + LAST_WORDS;
    while let Some(left) = deadline.checked_duration_since(Instant::now())
        && let Ok((stream, bytes)) = chunks.recv_timeout(left)
    {
        watcher.take(stream, &bytes);
    }
    Ok(end)
}

fn pipe_to(chunks: SyncSender<(Stream, Vec<u8>)>, stream: Stream) -> io::Result<io::PipeWriter> {
    let (mut reader, writer) = io::pipe()?;
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer)
            && chunks.send((stream, buffer[..length].to_vec())).is_ok()
        {}
    });
    Ok(writer)
}
