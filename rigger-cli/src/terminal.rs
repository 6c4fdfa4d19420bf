//! Printing outcomes, notices, errors and progress.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use rigger_core::text::printable;
use rigger_ops::{Context, Error, Result, View};

/// Work that is over sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Terminal {
    pub json: bool,
    bar: Arc<Mutex<Option<ProgressBar>>>,
}

impl Terminal {
    /// Gives `cx` the width of the terminal and a progress bar, where there is a terminal.
    pub fn attach(cx: &mut Context, json: bool) -> Self {
        let terminal = Self {
            json,
            bar: Arc::default(),
        };
        if io::stdout().is_terminal() {
            cx.settings.width = terminal_size::terminal_size().map(|(width, _)| width.0.into());
        }
        if io::stderr().is_terminal() {
            let shared = terminal.bar.clone();
            let started = Instant::now();
            cx.on_progress = Some(Box::new(move |work, done, total| {
                if started.elapsed() >= PATIENCE
                    && let Ok(mut bar) = shared.lock()
                {
                    advance(
                        bar.get_or_insert_with(ProgressBar::no_length),
                        work,
                        done,
                        total,
                    );
                }
            }));
        }
        terminal
    }

    /// Ends any progress bar, and prints the notices that have gathered.
    pub fn tell(&self, cx: &Context) {
        if let Some(bar) = self.bar.lock().ok().and_then(|mut bar| bar.take()) {
            bar.finish_and_clear();
        }
        for notice in &cx.take_notices() {
            complain(notice);
        }
    }

    /// Prints an outcome, and says whether its verdict is good.
    pub fn print(&self, cx: &Context, outcome: Result<impl View>) -> Result<bool> {
        self.tell(cx);
        let outcome = outcome?;
        if self.json {
            let json = serde_json::to_string_pretty(&outcome);
            write(&json.map_err(|error| Error::at("standard output")(error.into()))?)?;
        } else {
            write(&printable(&outcome.text(&cx.screen())))?;
        }
        Ok(!outcome.has_failed())
    }
}

fn advance(bar: &ProgressBar, work: &'static str, done: usize, total: Option<usize>) {
    if done.abs_diff(bar.position() as usize) >= 64 || done == 1 {
        let template = if total.is_some() {
            "{msg} {bar:30} {pos}/{len}"
        } else {
            "{msg} {pos}"
        };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.set_length(total.unwrap_or_default() as u64);
        bar.set_position(done as u64);
        bar.set_message(work);
    }
}

/// Writes whole lines to standard output. A reader that has gone away is no failure.
pub fn write(text: &str) -> Result<()> {
    let end = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    match io::stdout().write_all([text, end].concat().as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::at("standard output")(error))
        }
        _ => Ok(()),
    }
}

fn complain(text: &str) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn exit(result: Result<bool>) -> ExitCode {
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            complain(&format!("error: {}", error.explained()));
            ExitCode::FAILURE
        }
    }
}
