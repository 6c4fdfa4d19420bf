//! How a packet tells its reader to get at what it left out.

use std::borrow::Cow;

use rigger_core::text::shell_word;
use serde::Deserialize;

/// The commands that a packet names. An empty one is not mentioned.
///
/// `{project}` stands for the project's name, and `{name}` for the one thing that is meant. Both
/// are quoted for a shell.
///
/// ```
/// use rigger_packet::{Budget, Hints};
///
/// let hints = Hints { event: "notes show <id>".into(), ..Hints::NONE };
/// let budget = Budget::tokens(400).with_hints(&hints);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Hints {
    /// Reads any event whole.
    pub event: Cow<'static, str>,
    /// Searches all events.
    pub search: Cow<'static, str>,
    /// Lists the pinned events.
    pub pinned: Cow<'static, str>,
    /// Lists the pitfalls.
    pub pitfalls: Cow<'static, str>,
    /// Lists the open questions.
    pub questions: Cow<'static, str>,
    /// Names what the budget left out.
    pub explain: Cow<'static, str>,
    /// Shows the project with its next step.
    pub project: Cow<'static, str>,
    /// Brings a retired project back.
    pub unretire: Cow<'static, str>,
    /// Shows the current stage.
    pub stage: Cow<'static, str>,
    /// Shows the version `{name}`.
    pub version: Cow<'static, str>,
    /// Lists the versions.
    pub versions: Cow<'static, str>,
    /// Shows the task `{name}`.
    pub task: Cow<'static, str>,
    /// Lists the open tasks.
    pub tasks: Cow<'static, str>,
    /// Reads the document `{name}`.
    pub document: Cow<'static, str>,
    /// Lists the documents.
    pub documents: Cow<'static, str>,
    /// Lists the open sittings.
    pub sittings: Cow<'static, str>,
}

impl Hints {
    /// No hints at all.
    pub const NONE: Self = Self {
        event: Cow::Borrowed(""),
        search: Cow::Borrowed(""),
        pinned: Cow::Borrowed(""),
        pitfalls: Cow::Borrowed(""),
        questions: Cow::Borrowed(""),
        explain: Cow::Borrowed(""),
        project: Cow::Borrowed(""),
        unretire: Cow::Borrowed(""),
        stage: Cow::Borrowed(""),
        version: Cow::Borrowed(""),
        versions: Cow::Borrowed(""),
        task: Cow::Borrowed(""),
        tasks: Cow::Borrowed(""),
        document: Cow::Borrowed(""),
        documents: Cow::Borrowed(""),
        sittings: Cow::Borrowed(""),
    };

    /// The commands of `rigger`, which a budget has unless it is given others.
    pub const RIGGER: Self = Self {
        event: Cow::Borrowed("rigger event {project} <id>"),
        search: Cow::Borrowed("rigger find"),
        pinned: Cow::Borrowed("rigger find --pinned"),
        pitfalls: Cow::Borrowed("rigger find --kind pitfall"),
        questions: Cow::Borrowed("rigger inbox"),
        explain: Cow::Borrowed("--explain"),
        project: Cow::Borrowed("rigger project show {project}"),
        unretire: Cow::Borrowed("rigger project unretire {project}"),
        stage: Cow::Borrowed("rigger version show {project}"),
        version: Cow::Borrowed("rigger version show {project} {name}"),
        versions: Cow::Borrowed("rigger version list {project}"),
        task: Cow::Borrowed("rigger task show {name}"),
        tasks: Cow::Borrowed("rigger task list {project}"),
        document: Cow::Borrowed("rigger doc show {project} {name}"),
        documents: Cow::Borrowed("rigger doc list {project}"),
        sittings: Cow::Borrowed("rigger session list {project}"),
    };
}

/// The hints of one project's packet.
#[derive(Clone, Copy)]
pub(crate) struct Hinter<'a> {
    pub hints: &'a Hints,
    pub project: &'a str,
}

impl Hinter<'_> {
    /// `sentence` with the command in place of its `{}`, or nothing if there is no command.
    pub fn say(&self, sentence: &str, command: &str) -> String {
        self.say_of(sentence, command, "")
    }

    /// The same for a command that takes a name.
    pub fn say_of(&self, sentence: &str, command: &str, name: &str) -> String {
        if command.is_empty() {
            return String::new();
        }
        let parts = command.split("{project}");
        let parts: Vec<String> = parts
            .map(|part| part.replace("{name}", &shell_word(name)))
            .collect();
        sentence.replace(
            "{}",
            &format!("`{}`", parts.join(&shell_word(self.project))),
        )
    }
}
