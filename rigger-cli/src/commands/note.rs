//! `note`, `wish` and `resolve`.

use clap::Args;
use rigger_core::{Kind, limits};
use rigger_ops::event::{self, Resolution};
use rigger_ops::{Context, Error, EventRef, Result, TaskRef};
use rigger_run::channel::Call;

use crate::input::{self, Words};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(override_usage = "rigger note [PROJECT] TEXT [OPTIONS]")]
pub struct Note {
    #[command(flatten)]
    words: Words,
    /// decision, finding, pitfall, change, plan, next, question, state or shipped [default:
    /// finding, or the kind that it supersedes]
    #[arg(long)]
    kind: Option<Kind>,
    /// Keep it in every packet
    #[arg(long)]
    pin: bool,
    /// Keep it as your own rule (a decision by default), in the packets of all projects and shared with none
    #[arg(long, conflicts_with_all = ["supersedes", "files", "task", "principle", "due", "tag"])]
    everywhere: bool,
    /// The event that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<EventRef>,
    /// A file, folder or glob that it is about (repeatable)
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
    /// The task that it is about
    #[arg(long)]
    task: Option<TaskRef>,
    /// The principle that a decision follows
    #[arg(long, value_name = "NAME")]
    principle: Option<String>,
    /// The day by which a question needs its answer
    #[arg(long, value_name = "DAY")]
    due: Option<String>,
    /// The tag that shipped, for `--kind shipped`
    #[arg(long)]
    tag: Option<String>,
    /// A release was made of the tag
    #[arg(long, requires = "tag")]
    release: bool,
    /// A registry that it reached (repeatable)
    #[arg(long = "registry", value_name = "NAME", requires = "tag")]
    registries: Vec<String>,
}

impl Note {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let Self {
            words,
            kind,
            pin,
            everywhere,
            supersedes,
            files,
            task,
            principle,
            due,
            tag,
            release,
            registries,
        } = self;
        let with_text = |text| event::Note {
            kind,
            text,
            principle,
            due,
            from: None,
            task,
            files,
            pin,
            supersedes,
            ..Default::default()
        };
        if let Some(tag) = tag {
            if kind != Some(Kind::Shipped) {
                return Err(Error::refused(
                    "a tag belongs to a release",
                    "add `--kind shipped`",
                ));
            }
            let (project, [], text) = words.and_maybe(cx, "[TEXT]")?;
            let note = with_text(input::optional_text(text, limits::EVENT)?.unwrap_or_default());
            let shipment = event::Shipment {
                tag,
                has_release: release,
                registries,
            };
            return terminal.print(cx, event::ship(cx, project, shipment, note));
        }
        let (project, [text]) = words.exactly(["TEXT"])?;
        if everywhere {
            if project.is_some() {
                return Err(Error::refused(
                    "`--everywhere` is for all projects, and takes none",
                    "put the text in quotes",
                ));
            }
            return terminal.print(
                cx,
                event::note_everywhere(cx, kind, &input::text(text, limits::EVENT)?),
            );
        }
        let note = with_text(input::text(text, limits::EVENT)?);
        terminal.print(cx, Call::Note(note.into()).make(cx, project))
    }
}

#[derive(Args)]
#[command(override_usage = "rigger wish [PROJECT] TEXT [OPTIONS]")]
pub struct Wish {
    #[command(flatten)]
    words: Words,
    /// The neighbouring project that asks for it
    #[arg(long, value_name = "PROJECT")]
    from: Option<String>,
}

impl Wish {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let (project, [text]) = self.words.exactly(["TEXT"])?;
        let wish = event::Note {
            kind: Some(Kind::Wish),
            text: input::text(text, limits::EVENT)?,
            from: self.from,
            ..Default::default()
        };
        terminal.print(cx, Call::Note(wish.into()).make(cx, project))
    }
}

#[derive(Args)]
#[command(override_usage = "rigger resolve [PROJECT] ID [ANSWER] [OPTIONS]")]
pub struct Resolve {
    #[command(flatten)]
    words: Words,
    /// Also make it a task of this version
    #[arg(long, value_name = "VERSION")]
    into: Option<String>,
    /// Turn it down; the text, if any, says why
    #[arg(long, conflicts_with = "into")]
    decline: bool,
    /// Open it again, and take back its answer
    #[arg(long, conflicts_with_all = ["into", "decline"])]
    reopen: bool,
}

impl Resolve {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let (project, [id], answer) = self.words.and_maybe(cx, "ID [ANSWER]")?;
        let answer = input::optional_text(answer, limits::EVENT)?;
        let resolution = match answer.as_deref() {
            Some(_) if self.reopen => {
                return Err(Error::refused(
                    "`--reopen` takes no answer",
                    "give one afterwards",
                ));
            }
            None if self.reopen => Resolution::Reopen,
            why if self.decline => Resolution::Decline { why },
            answer => Resolution::Accept {
                answer,
                stage: self.into.as_deref(),
            },
        };
        terminal.print(cx, event::resolve(cx, project, &id.into(), resolution))
    }
}
