//! The tools. Their list is paid for in every conversation, so each word in it has to earn its place.

use rigger_core::Kind;
use rigger_ops::{Context, Error, Report, Result, document, event, packet, search, session, task, version};
use rigger_run::channel::{self, Call};
use rigger_run::{dispatch, fleet};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::{Value, json};

/// A longer list would pass what clients accept from a tool.
const LISTED_TASKS: usize = 100;

/// What a tool does to the record.
enum Effect {
    Reads,
    Adds,
    Replaces,
    /// It may start programs that reach beyond this machine.
    Reaches,
}

/// An id or a name. Models write ids as numbers and as strings.
#[derive(Deserialize)]
#[serde(untagged, expecting = "an id, as a number or a string")]
enum Id {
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
    fn text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

/// Declares each tool with its arguments, to which `project` is added.
macro_rules! tools {
    (|$cx:ident, $project:ident| $($name:ident($($field:ident: $type:ty),*) $effect:ident $about:literal => $body:expr;)+) => {
        #[allow(non_camel_case_types)]
        mod arguments {
            use super::*;
            $(
                #[derive(Deserialize, JsonSchema)]
                #[serde(deny_unknown_fields)]
                pub(super) struct $name { pub project: Option<String>, $(pub $field: $type),* }
            )+
        }

        pub fn list() -> Vec<Tool> {
            vec![$(describe::<arguments::$name>(stringify!($name), $about, Effect::$effect)),+]
        }

        /// `None` if there is no such tool.
        pub fn call($cx: &Context, name: &str, arguments: JsonObject) -> Option<Result<String>> {
            let unfit = |error| Error::refused(format!("the arguments do not fit {name}: {error}"), "the tool's schema lists them");
            match name {
                $(stringify!($name) => Some(serde_json::from_value(arguments.into()).map_err(unfit).and_then(|arguments| {
                    let arguments::$name { project, $($field),* } = arguments;
                    let $project = project.as_deref().filter(|name| !name.is_empty());
                    $body.map(|report: Report<_>| report.text)
                })),)+
                _ => None,
            }
        }
    };
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum PlanAction {
    Show,
    Ready,
    Add,
    Claim,
    Close,
    Edit,
    Stage,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Revision {
    Amend,
    Retract,
    Pin,
    Unpin,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Refusal {
    Decline,
    Reopen,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SessionAction {
    Start,
    Draft,
    End,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RunAction {
    Show,
    Dispatch,
    Direct,
    Stop,
}

type Files = Option<Vec<String>>;

tools! { |cx, project|
    context(budget: Option<usize>, about: Option<String>, files: Files) Reads
        "Where the project stands. about and files add relevant history."
        => Call::Context(packet::Request { budget, about, files: files.unwrap_or_default(), ..Default::default() }).make(cx, project);
    event(id: Id) Reads "Read one [id] whole." => Call::Event(id.text()).make(cx, project);
    find(query: String, kind: Option<String>, limit: Option<usize>) Reads "Search events, tasks, documents and the diary."
        => (!channel::is_inside(cx)).then(|| cx.here()).transpose().and_then(|here| {
            let find = search::Find { query: Some(query), kind, limit, ..Default::default() };
            Call::Find(find).make(cx, project.or(here.flatten().as_ref().map(|place| place.name())))
        });
    record_decision(text: String, files: Files, supersedes: Option<Id>, principle: Option<String>) Adds "Record a choice and its reason."
        => record(cx, project, event::Note { supersedes: supersedes.map(Id::text), principle, ..note(Kind::Decision, text, files) });
    record_finding(text: String, files: Files) Adds "Record something learnt." => record(cx, project, note(Kind::Finding, text, files));
    record_pitfall(text: String, files: Files) Adds "Record a trap. It is shown when its files are touched."
        => record(cx, project, note(Kind::Pitfall, text, files));
    record_change(text: String) Adds "Record work that no commit tells." => record(cx, project, note(Kind::Change, text, None));
    set_next_step(text: String) Adds "Leave the line that the next session starts from." => record(cx, project, note(Kind::Next, text, None));
    ask_owner(text: String, due: Option<String>) Adds "Queue a question for the owner."
        => record(cx, project, event::Note { due, ..note(Kind::Question, text, None) });
    wish(text: String) Adds "Keep an idea for the plan." => record(cx, project, note(Kind::Wish, text, None));
    resolve(id: Id, answer: Option<String>, action: Option<Refusal>) Replaces "Close a question or a wish with the owner's answer."
        => event::resolve(cx, project, &id.text(), match action {
            None => event::Resolution::Accept { answer: answer.as_deref(), stage: None },
            Some(Refusal::Decline) => event::Resolution::Decline { why: answer.as_deref() },
            Some(Refusal::Reopen) => event::Resolution::Reopen,
        });
    revise(id: Id, action: Revision, text: Option<String>) Replaces "Correct an event, take it back, or pin it in every packet."
        => match (action, id.text()) {
            (Revision::Amend, id) => event::amend(cx, project, &id, &text.unwrap_or_default()),
            (Revision::Retract, id) => event::retract(cx, project, &id, text.as_deref()),
            (pin, id) => event::pin(cx, project, &id, matches!(pin, Revision::Pin)),
        };
    plan(action: Option<PlanAction>, task: Option<Id>, title: Option<String>, version: Option<String>, status: Option<String>, after: Option<Id>)
        Replaces "Show tasks; add, claim, close or edit one; stage plans a version."
        => plan(cx, project, action, task.map(Id::text), title, version, status, after.map(Id::text));
    doc(slug: Option<String>, text: Option<String>) Replaces "List documents, read one, or write it whole with text."
        => match (slug, text) {
            (None, None) => document::list(cx, project, None),
            (Some(slug), None) => document::show(cx, project, &slug),
            (slug, Some(text)) => document::write(cx, project, &slug.unwrap_or_default(), &text),
        };
    session(action: SessionAction, heading: Option<String>, text: Option<String>) Reaches
        "Draft the diary entry, or end the sitting; text replaces the draft."
        => match action {
            SessionAction::Start => session::start(cx, project),
            SessionAction::Draft => session::draft(cx, project, heading.as_deref()),
            SessionAction::End => session::end(cx, project, &session::Closing { heading, entry: text, ..Default::default() }),
        };
    run(action: Option<RunAction>, id: Option<Id>, text: Option<String>) Reaches
        "Supervised runs. dispatch takes a task's id, the rest a run's."
        => match (action.unwrap_or(RunAction::Show), id.map(Id::text)) {
            (RunAction::Show, None) => fleet::list(cx, project),
            (RunAction::Dispatch, task) => dispatch::one(cx, project, &task.unwrap_or_default(), dispatch::Options::default()),
            (action, id) => match (action, id.and_then(|id| id.parse().ok()).unwrap_or_default()) {
                (RunAction::Direct, id) => fleet::direct(cx, id, &text.unwrap_or_default()),
                (RunAction::Stop, id) => fleet::stop(cx, id),
                (_, id) => fleet::show(cx, id),
            },
        };
}

fn record(cx: &Context, project: Option<&str>, note: event::Note) -> Result<Report> {
    Call::Note(note.into()).make(cx, project)
}

fn note(kind: Kind, text: String, files: Files) -> event::Note {
    event::Note { kind: Some(kind), text, files: files.unwrap_or_default(), ..Default::default() }
}

#[expect(clippy::too_many_arguments, reason = "these are the tool's arguments")]
fn plan(
    cx: &Context,
    project: Option<&str>,
    action: Option<PlanAction>,
    task: Option<String>,
    title: Option<String>,
    version: Option<String>,
    status: Option<String>,
    after: Option<String>,
) -> Result<Report> {
    let needed = |value: Option<String>, name: &str| {
        value.ok_or_else(|| Error::refused(format!("this action needs `{name}`"), format!("add `{name}`")))
    };
    let changes_a_task = task.is_some() && [&title, &version, &status, &after].iter().any(|field| field.is_some());
    let action = action.unwrap_or(if changes_a_task { PlanAction::Edit } else { PlanAction::Show });
    match action {
        PlanAction::Add | PlanAction::Claim | PlanAction::Stage if status.is_some() => {
            Err(Error::refused("this action takes no `status`", "set it with `edit`"))
        }
        PlanAction::Show => match task {
            Some(task) => task::show(cx, project, &task),
            None => {
                let filter = task::Filter { status, version, only_snoozed: false, limit: Some(LISTED_TASKS) };
                task::list(cx, project, &filter).map(Report::without_data)
            }
        },
        PlanAction::Ready => task::ready(cx, project, Some(LISTED_TASKS)).map(Report::without_data),
        PlanAction::Add => task::add(
            cx,
            project,
            task::New { title: needed(title, "title")?, version, after: Vec::from_iter(after), ..Default::default() },
        ),
        PlanAction::Claim => task::claim(cx, project, &needed(task, "task")?),
        PlanAction::Stage => version::add(cx, project, &needed(version, "version")?, title.as_deref(), &[], None)
            .map(Report::without_data),
        PlanAction::Close | PlanAction::Edit => {
            let status = status
                .as_deref()
                .or(matches!(action, PlanAction::Close).then_some("done"))
                .map(str::parse)
                .transpose()?;
            let change =
                task::Change { status, title, version, after: after.map(|after| vec![after]), ..Default::default() };
            task::change(cx, project, &needed(task, "task")?, change)
        }
    }
}

fn describe<Arguments: JsonSchema>(name: &'static str, about: &'static str, effect: Effect) -> Tool {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<Arguments>().to_value();
    tighten(&mut schema);
    let hints = ToolAnnotations::new().open_world(false);
    let hints = match effect {
        Effect::Reads => hints.read_only(true),
        Effect::Adds => hints.destructive(false),
        Effect::Replaces => hints,
        Effect::Reaches => hints.open_world(true),
    };
    Tool::new(name, about, schema.as_object().cloned().unwrap_or_default()).with_annotations(hints)
}

/// Drops what costs tokens and tells a model nothing. An argument that may be null can as well be left out.
fn tighten(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !["$schema", "title", "format", "minimum"].contains(&keyword.as_str()));
    for keyword in ["type", "enum"] {
        if let Some(Value::Array(choices)) = keywords.get_mut(keyword) {
            choices.retain(|choice| !choice.is_null() && choice != "null");
        }
    }
    if let Some([only, ..]) = keywords.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        // Some clients take only one type.
        keywords["type"] = json!(only);
    }
    keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
        .for_each(|(_, property)| tighten(property));
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_list_is_within_its_price() {
        let tools = super::list();
        let price = serde_json::json!({"tools": tools}).to_string().len();
        assert!(tools.len() <= 16 && price <= 6700, "{} tools in {price} characters", tools.len());
    }
}
