//! `import`, `export` and `adopt`.

use std::path::PathBuf;

use clap::Args;
use rigger_ops::{Context, Error, Mode, Result, hub, import, share};

use crate::input::Project;
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    source: Source,
    /// Say what would be taken, and store nothing
    #[arg(long)]
    check: bool,
}

#[derive(Args)]
#[group(multiple = false)]
struct Source {
    /// A hub of Markdown files [default: the project's own]
    #[arg(long, value_name = "DIR")]
    hub: Option<PathBuf>,
    /// A folder of decision records, in the Nygard or MADR form
    #[arg(long, value_name = "DIR")]
    adr: Option<PathBuf>,
    /// A changelog
    #[arg(long, value_name = "FILE")]
    changelog: Option<PathBuf>,
    /// The issues.jsonl of Beads
    #[arg(long, value_name = "FILE")]
    beads: Option<PathBuf>,
    /// A folder of Backlog.md: its tasks, decisions and documents
    #[arg(long, value_name = "DIR")]
    backlog: Option<PathBuf>,
    /// A file of checkboxes, such as TODO.md or ROADMAP.md
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// A folder of Markdown, as documents
    #[arg(long, value_name = "DIR")]
    docs: Option<PathBuf>,
    /// All that `rigger import` finds in a repository with no hub
    #[arg(long)]
    all: bool,
    /// What `rigger dump` wrote, or - for standard input
    #[arg(long, value_name = "FILE")]
    dump: Option<String>,
    /// This project's past conversations with Claude Code, Codex and Gemini CLI, as sittings
    #[arg(long)]
    transcripts: bool,
    /// What those assistants have noted about this project in their memory files, as events
    #[arg(long)]
    assistant_memory: bool,
    /// A whole database of rigger 0.33 [default: the one in its usual place]
    #[arg(long, value_name = "FILE", conflicts_with = "project")]
    from_rigger: Option<Option<PathBuf>>,
}

impl Import {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let project = self.project.name();
        let mode = Mode::dry_if(self.check);
        match self.source {
            Source { adr: Some(dir), .. } => {
                terminal.print(cx, import::adr(cx, project, &dir, mode))
            }
            Source {
                changelog: Some(file),
                ..
            } => terminal.print(cx, import::changelog(cx, project, &file, mode)),
            Source {
                beads: Some(file), ..
            } => terminal.print(cx, import::beads(cx, project, &file, mode)),
            Source {
                from_rigger: Some(file),
                ..
            } => terminal.print(cx, import::from_rigger(cx, file.as_deref(), mode)),
            Source {
                dump: Some(file), ..
            } if file == "-" => terminal.print(
                cx,
                share::import_dump(cx, project, "standard input", std::io::stdin().lock(), mode),
            ),
            Source {
                dump: Some(file), ..
            } => terminal.print(
                cx,
                share::import_dump(
                    cx,
                    project,
                    &file,
                    std::fs::File::open(&file).map_err(Error::at(&file))?,
                    mode,
                ),
            ),
            Source {
                transcripts: true, ..
            } => terminal.print(cx, import::transcripts(cx, project, mode)),
            Source {
                assistant_memory: true,
                ..
            } => terminal.print(cx, import::assistant_memory(cx, project, mode)),
            Source {
                backlog: Some(dir), ..
            } => terminal.print(cx, import::backlog(cx, project, &dir, mode)),
            Source {
                plan: Some(file), ..
            } => terminal.print(cx, import::plan(cx, project, &file, mode)),
            Source {
                docs: Some(dir), ..
            } => terminal.print(cx, import::docs(cx, project, &dir, mode)),
            Source { all: true, .. } => terminal.print(cx, import::survey(cx, project, mode)),
            Source { hub: None, .. } if !import::has_hub(cx, project)? => {
                terminal.print(cx, import::survey(cx, project, Mode::DryRun))
            }
            Source { hub, .. } => {
                terminal.print(cx, import::hub(cx, project, hub.as_deref(), mode))
            }
        }
    }
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    project: Project,
    /// The folder to write [default: the project's hub]
    #[arg(long, value_name = "DIR")]
    hub: Option<PathBuf>,
    /// Show the differences, and write nothing
    #[arg(long)]
    check: bool,
    /// Take over files that are kept by hand
    #[arg(long)]
    adopt: bool,
    /// Also write documents and attachments
    #[arg(long)]
    docs: bool,
    /// Write every project's hub
    #[arg(long, conflicts_with_all = ["project", "hub"])]
    all: bool,
}

impl Export {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let how = hub::Export {
            mode: Mode::dry_if(self.check),
            adopt: self.adopt,
            docs: self.docs,
        };
        if self.all {
            terminal.print(cx, hub::export_all(cx, how))
        } else {
            terminal.print(
                cx,
                hub::export(cx, self.project.name(), self.hub.as_deref(), how),
            )
        }
    }
}

#[derive(Args)]
pub struct Adopt {
    /// The directory that holds the repositories
    #[arg(default_value = ".")]
    root: PathBuf,
    /// A directory with one hub for each, under its name
    #[arg(long, value_name = "DIR")]
    hubs: Option<PathBuf>,
    /// Say what would be recorded, and store nothing
    #[arg(long)]
    check: bool,
}

impl Adopt {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(
            cx,
            import::adopt(
                cx,
                &self.root,
                self.hubs.as_deref(),
                Mode::dry_if(self.check),
            ),
        )
    }
}
