//! The tools. Their list is paid for in every conversation, so each word in it has to earn its
//! place.

mod arguments;
mod fit;
mod plan;
mod read;
mod record;
mod schema;
mod work;

use rigger_core::text::cut;
use rigger_ops::{Context, Error, Result};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

use self::arguments::Arguments;

/// The end of the notice on an argument that a tool does not have.
pub const IGNORED: &str = "so that was ignored";

/// What a tool does to the record.
#[derive(Clone, Copy)]
enum Effect {
    Reads,
    Adds,
    Replaces,
    /// It may start programs that reach beyond this machine.
    Reaches,
}

struct Entry {
    name: &'static str,
    effect: Effect,
    about: &'static str,
    schema: fn() -> JsonObject,
    call: fn(&Context, &str, JsonObject) -> Result<String>,
}

const TOOLS: [Entry; 16] = [
    tool::<read::Packet>(
        "context",
        Effect::Reads,
        "Where the project stands. about and files (path or path:10-20) add relevant history; task makes it the packet for that task.",
    ),
    tool::<read::OneEvent>("event", Effect::Reads, "Read one [id] whole."),
    tool::<read::Find>(
        "find",
        Effect::Reads,
        "Search events, tasks, documents and the diary.",
    ),
    tool::<record::Decision>(
        "record_decision",
        Effect::Adds,
        "Record a choice and its reason.",
    ),
    tool::<record::Finding>("record_finding", Effect::Adds, "Record something learnt."),
    tool::<record::Pitfall>(
        "record_pitfall",
        Effect::Adds,
        "Record a trap. It is shown when its files are touched.",
    ),
    tool::<record::Change>(
        "record_change",
        Effect::Adds,
        "Record work that no commit tells.",
    ),
    tool::<record::NextStep>(
        "set_next_step",
        Effect::Adds,
        "Leave the line that the next session starts from.",
    ),
    tool::<record::Question>("ask_owner", Effect::Adds, "Queue a question for the owner."),
    tool::<record::Wish>("wish", Effect::Adds, "Keep an idea for the plan."),
    tool::<record::Resolve>(
        "resolve",
        Effect::Replaces,
        "Close a question or a wish with the owner's answer.",
    ),
    tool::<record::Revise>(
        "revise",
        Effect::Replaces,
        "Correct an event, take it back, or pin it in every packet.",
    ),
    tool::<plan::Plan>(
        "plan",
        Effect::Replaces,
        "Show or change tasks. claim with no task takes the first ready one; what you then record belongs to it. stage plans a version.",
    ),
    tool::<work::Doc>(
        "doc",
        Effect::Replaces,
        "List documents, read one, or write it whole with text.",
    ),
    tool::<work::Session>(
        "session",
        Effect::Reaches,
        "Draft the diary entry, or end the sitting; text replaces the draft.",
    ),
    tool::<work::Run>(
        "run",
        Effect::Reaches,
        "Supervised runs. dispatch takes a task's id, the rest a run's.",
    ),
];

const fn tool<A: Arguments>(name: &'static str, effect: Effect, about: &'static str) -> Entry {
    Entry {
        name,
        effect,
        about,
        schema: schema::of::<A>,
        call: call_with::<A>,
    }
}

fn call_with<A: Arguments>(cx: &Context, name: &str, arguments: JsonObject) -> Result<String> {
    let unfit = |error| {
        Error::refused(
            format!("the arguments do not fit {name}: {error}"),
            "the tool's schema lists them",
        )
    };
    serde_json::from_value::<A>(arguments.into())
        .map_err(unfit)?
        .call(cx)
}

/// `None` if there is no such tool.
pub fn call(cx: &Context, name: &str, mut arguments: JsonObject) -> Option<Result<String>> {
    let tool = TOOLS.iter().find(|tool| tool.name == name)?;
    for ignored in fit::fit(&(tool.schema)(), &mut arguments) {
        cx.notice(format!(
            "{name} has no argument `{}`, {IGNORED}",
            cut(&ignored, 40)
        ));
    }
    if let Some(Value::String(project)) = arguments.get_mut("project")
        && let Some(meant) = cx.project_meant(project)
    {
        *project = meant;
    }

    Some((tool.call)(cx, name, arguments))
}

pub fn list() -> Vec<Tool> {
    TOOLS.iter().map(describe).collect()
}

fn describe(tool: &Entry) -> Tool {
    let hints = ToolAnnotations::new().open_world(false);
    let hints = match tool.effect {
        Effect::Reads => hints.read_only(true),
        Effect::Adds => hints.destructive(false),
        Effect::Replaces => hints,
        Effect::Reaches => hints.open_world(true),
    };
    Tool::new(tool.name, tool.about, (tool.schema)()).with_annotations(hints)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_list_is_within_its_price() {
        let tools = super::list();
        let price = serde_json::json!({"tools": tools}).to_string().len();
        assert!(
            tools.len() <= 16 && price <= 8000,
            "{} tools in {price} characters",
            tools.len()
        );
    }
}
