//! What all tools' arguments have in common.

use rigger_ops::{Context, Result, View};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The arguments of one tool.
pub(super) trait Arguments: DeserializeOwned + JsonSchema {
    fn call(self, cx: &Context) -> Result<String>;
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
