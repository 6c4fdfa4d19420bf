//! The owner's screens: `inbox`, `digest`, `show`, `pick`, `next`, `week`, `release-day`,
//! `calendar`, `retro` and `serve`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use rigger_core::Week;
use rigger_ops::guess::{self, Shown};
use rigger_ops::oversee::{calendar, pick, retro, show, week};
use rigger_ops::{Context, Result, digest, event, inbox, task};
use serde::Serialize;

use crate::input::Project;
use crate::terminal::{self, Terminal};

/// What bare `rigger` shows: the project that we stand in, else all of them.
pub fn front(cx: &Context, terminal: &Terminal) -> Result<bool> {
    match cx.here()? {
        Some(_) => terminal.print(cx, show::show(cx, None)),
        None => terminal.print(cx, show::overview(cx)),
    }
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    project: Project,
}

impl Show {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let word = self.project.name();
        match word.map(|word| guess::shown(cx, word)).transpose()? {
            Some(Shown::Task(name)) => terminal.print(cx, task::show(cx, None, &name)),
            Some(Shown::Event(name)) => terminal.print(cx, event::show(cx, None, &name)),
            Some(Shown::Project) | None => terminal.print(cx, show::show(cx, word)),
        }
    }
}

#[derive(Args)]
pub struct Pick {}

impl Pick {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, pick::pick(cx))
    }
}

macro_rules! weekly {
    ($($name:ident: $screen:path),+) => {$(
        #[derive(Args)]
        pub struct $name {
            /// An ISO week, such as 2027-W05 [default: this one]
            #[arg(long)]
            week: Option<Week>,
        }

        impl $name {
            pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
                terminal.print(cx, $screen(cx, self.week))
            }
        }
    )+};
}

weekly!(Next: week::next, WholeWeek: week::week, ReleaseDay: week::release_day);

#[derive(Args)]
pub struct Calendar {
    /// How many weeks to show
    #[arg(
        long,
        value_name = "N",
        default_value_t = 6,
        value_parser = value_parser!(u32).range(1..=520)
    )]
    weeks: u32,
    /// The first of them [default: this week]
    #[arg(long, value_name = "WEEK")]
    from: Option<Week>,
    /// Write the planned releases as a calendar file, or - for standard output
    #[arg(long, value_name = "FILE")]
    ics: Option<PathBuf>,
}

impl Calendar {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match self.ics {
            None => terminal.print(cx, calendar::calendar(cx, self.from, self.weeks)),
            // The format's lines end in CRLF, which printing as text would not keep.
            Some(path) if path.as_os_str() == "-" && !terminal.json => terminal::write(
                &calendar::ics(cx, self.from, self.weeks, None)?
                    .ics
                    .unwrap_or_default(),
            )
            .map(|()| true),
            Some(path) => terminal.print(
                cx,
                calendar::ics(
                    cx,
                    self.from,
                    self.weeks,
                    Some(&*path).filter(|path| path.as_os_str() != "-"),
                ),
            ),
        }
    }
}

#[derive(Args)]
pub struct Retro {
    /// How many weeks to look back
    #[arg(
        long,
        value_name = "N",
        default_value_t = 4,
        value_parser = value_parser!(u32).range(1..=520)
    )]
    weeks: u32,
    /// Look back a cycle of seven weeks
    #[arg(long, conflicts_with = "weeks")]
    cycle: bool,
    /// The last week to look at [default: this one]
    #[arg(long, value_name = "WEEK")]
    to: Option<Week>,
    /// Record the summary in the service project `line`
    #[arg(long)]
    record: bool,
}

impl Retro {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let weeks = if self.cycle {
            retro::CYCLE_WEEKS
        } else {
            self.weeks
        };
        let request = retro::Request {
            weeks,
            to: self.to,
            record: self.record,
        };
        terminal.print(cx, retro::retro(cx, request))
    }
}

#[derive(Args)]
pub struct Serve {
    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 7317)]
    port: u16,
    /// Open the page in your browser
    #[arg(long)]
    open: bool,
}

#[derive(Serialize)]
struct Serving<'a> {
    address: &'a str,
}

impl Serve {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let server = rigger_web::Server::bind(cx.settings.clone(), self.port)?;
        let address = server.address();
        let line = if terminal.json {
            serde_json::to_string(&Serving { address: &address }).unwrap_or_default()
        } else {
            address.clone()
        };
        terminal::write(&line)?;
        if self.open
            && let Err(error) = open::that_detached(&address)
        {
            cx.notice(format!("no browser could be opened: {error}"));
            terminal.tell(cx);
        }
        server.run().map(|()| true)
    }
}

#[derive(Args)]
pub struct Inbox {
    /// Only this project's
    #[arg(long)]
    project: Option<String>,
}

impl Inbox {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, inbox::inbox(cx, self.project.as_deref()))
    }
}

#[derive(Args)]
pub struct Digest {
    /// The project [default: all of them]
    project: Option<String>,
    /// How far back to look, such as 7d, 2w or 2027-01-05
    #[arg(long, value_name = "DAY", default_value = "7d")]
    since: String,
    /// Also keep it as a block in this Markdown file
    #[arg(long, value_name = "FILE")]
    md: Option<PathBuf>,
}

impl Digest {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(
            cx,
            digest::digest(cx, self.project.as_deref(), &self.since, self.md.as_deref()),
        )
    }
}
