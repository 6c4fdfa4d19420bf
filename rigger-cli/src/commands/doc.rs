//! `doc` and `rules`.

use clap::{Args, Subcommand};
use rigger_core::{DocumentKind, limits};
use rigger_ops::interactive::with_editor;
use rigger_ops::{Context, Result, document};

use crate::input::{self, Project, Words};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Doc {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Add a document
    #[command(override_usage = "rigger doc add [PROJECT] TITLE [OPTIONS]")]
    Add {
        #[command(flatten)]
        words: Words,
        /// vision, decisions, rituals, research or other
        #[arg(long, default_value = "other")]
        kind: DocumentKind,
        /// The name that other commands take [default: from the title]
        #[arg(long)]
        slug: Option<String>,
        /// Its text [default: opens your editor]
        #[arg(long, value_name = "TEXT")]
        body: Option<String>,
    },
    /// Change a document
    #[command(override_usage = "rigger doc edit [PROJECT] SLUG [OPTIONS]")]
    Edit {
        #[command(flatten)]
        words: Words,
        /// Its new title
        #[arg(long)]
        title: Option<String>,
        /// Its new text [default: opens your editor]
        #[arg(long, value_name = "TEXT")]
        body: Option<String>,
    },
    /// Print a document
    #[command(override_usage = "rigger doc show [PROJECT] SLUG")]
    Show(Words),
    /// List the documents
    List {
        #[command(flatten)]
        project: Project,
        /// Only this kind
        #[arg(long)]
        kind: Option<DocumentKind>,
    },
    /// List the attachments that came with the hub
    Files(Project),
    /// Remove a document or an attachment
    #[command(override_usage = "rigger doc remove [PROJECT] SLUG")]
    Remove(Words),
}

impl Doc {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let written = match self.action {
            Action::Add {
                words,
                kind,
                slug,
                body,
            } => {
                let (project, [title]) = words.exactly(["TITLE"])?;
                let add = |body| {
                    document::add(
                        cx,
                        project,
                        document::New {
                            title: title.to_owned(),
                            kind,
                            slug,
                            body,
                        },
                    )
                };
                match input::optional_text(body, limits::DOCUMENT)? {
                    Some(body) => add(body),
                    None => with_editor(cx, "", add),
                }
            }
            Action::Edit { words, title, body } => {
                let (project, [slug]) = words.exactly(["SLUG"])?;
                let edit = |body: Option<String>| {
                    document::edit(cx, project, slug, title.as_deref(), body.as_deref())
                };
                match input::optional_text(body, limits::DOCUMENT)? {
                    None if title.is_none() => {
                        with_editor(cx, &document::show(cx, project, slug)?.whole_text, |body| {
                            edit(Some(body))
                        })
                    }
                    body => edit(body),
                }
            }
            Action::Show(words) => {
                let (project, [slug]) = words.exactly(["SLUG"])?;
                return terminal.print(cx, document::show(cx, project, slug));
            }
            Action::List { project, kind } => {
                return terminal.print(cx, document::list(cx, project.name(), kind));
            }
            Action::Files(project) => {
                return terminal.print(cx, document::attachments(cx, project.name()));
            }
            Action::Remove(words) => {
                let (project, [slug]) = words.exactly(["SLUG"])?;
                return terminal.print(cx, document::remove(cx, project, slug));
            }
        };
        terminal.print(cx, written)
    }
}

#[derive(Args)]
pub struct Rules {
    #[command(flatten)]
    project: Project,
}

impl Rules {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, document::rules(cx, self.project.name()))
    }
}
