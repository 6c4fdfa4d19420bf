//! `find` and `why`.

use clap::Args;
use rigger_core::limits;
use rigger_ops::{Context, Result, search};
use rigger_run::channel::Call;

use crate::input::{self, Project, Words};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Find {
    /// Words, a whole question, or a "quoted phrase"
    query: Vec<String>,
    /// Search one project [default: all of them]
    #[arg(long)]
    project: Option<String>,
    /// A kind of event, or commit, task, version, document, diary or sitting
    #[arg(long)]
    kind: Option<String>,
    /// Only from this day on, such as 2027-01-05 or 2w
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    /// Only pinned events
    #[arg(long)]
    pinned: bool,
    /// The most hits to show [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Find {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let Self {
            query,
            project,
            kind,
            since,
            pinned,
            limit,
        } = self;
        let query =
            input::optional_text((!query.is_empty()).then(|| query.join(" ")), limits::QUERY)?;
        terminal.print(
            cx,
            Call::Find(search::Find {
                query,
                project: None,
                kind,
                since,
                only_pinned: pinned,
                limit,
            })
            .make(cx, project.as_deref()),
        )
    }
}

#[derive(Args)]
#[command(override_usage = "rigger why [PROJECT] PATH[:START[-END]]
       rigger why [PROJECT] VERSION
       rigger why [PROJECT] --principle NAME
       rigger why --principles")]
pub struct Why {
    #[command(flatten)]
    words: Words,
    /// List the decisions that follow this principle
    #[arg(long, value_name = "NAME")]
    principle: Option<String>,
    /// List the principles
    #[arg(long, conflicts_with = "principle")]
    principles: bool,
    /// The most commits to show of a whole file or folder
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

impl Why {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match &self.principle {
            _ if self.principles => terminal.print(cx, search::principles(cx)),
            Some(principle) => terminal.print(
                cx,
                search::principle(cx, self.words.exactly([])?.0, principle),
            ),
            None => {
                let (project, [name]) = self.words.exactly(["PATH or VERSION"])?;
                if search::names_a_version(cx, project, name)? {
                    terminal.print(cx, search::why(cx, project, name))
                } else {
                    terminal.print(cx, search::code(cx, project, name, self.limit))
                }
            }
        }
    }
}

#[derive(Args)]
pub struct Log {
    #[command(flatten)]
    project: Project,
    /// The most that are listed
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

impl Log {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let newest = search::Find {
            limit: self.limit,
            ..Default::default()
        };
        terminal.print(cx, Call::Find(newest).make(cx, self.project.name()))
    }
}
