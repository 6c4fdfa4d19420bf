//! Connecting assistants, and the skill that they get.

use rigger_assistants::{ASSISTANTS, Assistant};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Mode, Result};

#[derive(Debug, Default)]
pub struct Request {
    /// Those that are installed, if this is empty.
    pub assistants: Vec<&'static Assistant>,
    /// Take rigger out again.
    pub remove: bool,
    pub mode: Mode,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SetUp {
    pub assistants: Vec<Connected>,
    /// The project of the working directory, which is recorded on the way.
    pub project: Option<String>,
    #[serde(skip)]
    pub offer: Option<&'static str>,
    #[serde(skip)]
    pub request: Request,
    #[serde(skip)]
    pub has_failed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Connected {
    pub assistant: &'static str,
    /// The files.
    pub changed: Vec<String>,
    pub notes: Vec<String>,
}

fn connect(cx: &Context, assistant: &Assistant, request: &Request) -> Result<Connected> {
    let home = assistant.home(&|variable| cx.folder_in(variable))?;
    let program = cx.settings.program().to_string_lossy().into_owned();
    let changes =
        rigger_assistants::setup::plan(assistant, home, (!request.remove).then_some(&program))?;
    if !request.mode.is_dry() {
        changes.write()?;
    }
    Ok(Connected {
        assistant: assistant.name,
        changed: changes
            .paths()
            .map(|path| path.display().to_string())
            .collect(),
        notes: changes.notes,
    })
}

/// An assistant whose settings cannot be read does not hold up the others.
pub fn setup(cx: &Context, request: Request) -> Result<SetUp> {
    let is_wanted = |it: &&Assistant| match request.assistants[..] {
        [] => request.remove || it.is_installed(&|variable| cx.folder_in(variable)),
        _ => request.assistants.contains(it),
    };
    let mut assistants = Vec::new();
    let mut has_failed = false;
    for assistant in ASSISTANTS.into_iter().filter(is_wanted) {
        match connect(cx, assistant, &request) {
            Ok(connected) => assistants.push(connected),
            Err(error) => {
                has_failed = true;
                cx.notice(format!("error: {}", error.explained()));
            }
        }
    }
    let place = if request.mode.is_dry() || request.remove {
        None
    } else {
        cx.place_or_record(None).ok()
    };
    Ok(SetUp {
        offer: (!request.mode.is_dry() && !request.remove && !assistants.is_empty())
            .then(|| crate::model::offer_once(cx))
            .flatten(),
        project: place.map(|place| place.project.name),
        assistants,
        request,
        has_failed,
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Skill {
    /// The first two are for the scripts of rigger 0.33's users.
    pub path: (),
    pub action: &'static str,
    pub text: String,
}

pub fn skill() -> Skill {
    Skill {
        path: (),
        action: "printed",
        text: rigger_assistants::skill(),
    }
}
