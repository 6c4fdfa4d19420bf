//! What `doctor` finds of the assistants.

use rigger_assistants::ASSISTANTS;
use rigger_assistants::registered::Registered;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Context;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Connection {
    pub assistant: &'static str,
    pub command: String,
    pub starts: bool,
    pub hooks: Vec<String>,
}

/// The assistants that have rigger's server.
pub(crate) fn check(cx: &Context) -> Vec<Connection> {
    let connection = |assistant: &rigger_assistants::Assistant| {
        let home = assistant.home(&|variable| cx.folder_in(variable)).ok()?;
        let registered = Registered::read(assistant, &home)?;
        Some(Connection {
            assistant: assistant.name,
            starts: registered.starts(),
            command: registered.command,
            hooks: registered.hooks,
        })
    };
    ASSISTANTS.into_iter().filter_map(connection).collect()
}
