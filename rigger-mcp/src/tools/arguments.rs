//! What all tools' arguments have in common.

use rigger_ops::{Context, Result, TaskRef, View};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The arguments of one tool.
pub(super) trait Arguments: DeserializeOwned + JsonSchema {
    fn call(self, cx: &Context) -> Result<String>;
}

/// The project that an argument names. Models also leave one out by sending it empty.
pub(super) fn named(project: &Option<String>) -> Option<&str> {
    project.as_deref().filter(|name| !name.is_empty())
}

/// A tool answers with an outcome's text.
pub(super) fn text(cx: &Context, outcome: Result<impl View>) -> Result<String> {
    Ok(outcome?.text(&cx.screen()))
}

/// An id or a name. Models write ids as numbers and as strings.
#[derive(Deserialize)]
#[serde(untagged, expecting = "an id, as a number or a string")]
pub(super) enum Id {
    Number(i64),
    Text(String),
}

impl JsonSchema for Id {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["integer", "string"]})
    }
}

impl Id {
    /// As an [`EventRef`](rigger_ops::EventRef), a [`TaskRef`](rigger_ops::TaskRef) or plain text.
    pub fn name<T: From<String>>(self) -> T {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => text.into(),
        }
    }
}

/// The task that an argument names.
pub(super) fn task(id: Option<Id>) -> Option<TaskRef> {
    id.map(Id::name::<TaskRef>)
        .filter(|name| !name.as_str().is_empty())
}
