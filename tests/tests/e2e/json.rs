//! `docs/json.md` is written from the outcomes' types, and each command is held to its type.

use std::collections::BTreeSet;
use std::fs;

use rigger_ops::assistant::setup;
use rigger_ops::oversee::{calendar, link, pick, retro, show, week};
use rigger_ops::{
    backup, command, digest, doctor, document, event, forget, hub, import, inbox, packet, project,
    search, session, share, sync, task, version,
};
use rigger_run::{clean, config, dispatch, fleet};
use rigger_tests::Shell;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/json.md");

struct Command {
    line: &'static str,
    schema: Value,
}

fn command<Outcome: JsonSchema>(line: &'static str) -> Command {
    let generator = SchemaSettings::default()
        .for_serialize()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    Command {
        line,
        schema: generator.into_root_schema_for::<Outcome>().into(),
    }
}

/// In an order in which they all succeed.
fn commands() -> Vec<Command> {
    vec![
        command::<project::Initialised>("init"),
        command::<project::Added>("project service market"),
        command::<project::Added>("project add ../attic"),
        command::<project::Changed>("project tier A"),
        command::<config::Configured>(
            "project set --about Apples --gate true --on-session-end true --sandbox off --agent 'touch pump' --source 'exec:echo []'",
        ),
        command::<config::Configured>("project show"),
        command::<project::Changed>("project rename attic loft"),
        command::<project::Changed>("project retire loft --why sold"),
        command::<project::Changed>("project unretire loft"),
        command::<Vec<rigger_core::Project>>("project list"),
        command::<project::Removed>("project remove loft --yes"),
        command::<sync::Synced>("sync"),
        command::<version::Whole>(
            "version add v0.2.0 --title Water --task 'lay pipe' --task 'fit pump'",
        ),
        command::<version::Whole>("version plan v0.2.0 --week 2027-W01"),
        command::<version::Whole>("version add v0.9.0"),
        command::<version::Removed>("version remove v0.9.0"),
        command::<version::Shown>("version show"),
        command::<Vec<version::Summary>>("version list"),
        command::<session::Started>("session start"),
        command::<task::Added>("task add paint --after 1"),
        command::<task::Claimed>("task claim 1"),
        command::<task::Changed>("task unclaim 1"),
        command::<task::Changed>("task status 1 active"),
        command::<task::Changed>("task snooze 3 --until 2w"),
        command::<task::Changed>("task unsnooze 3"),
        command::<task::Changed>("task freeze 3"),
        command::<task::Changed>("task edit 3 --title Paint"),
        command::<task::Changed>("task move 3 --before 2"),
        command::<task::Changed>("task close 1"),
        command::<task::Listing>("task list"),
        command::<task::Listing>("task ready"),
        command::<task::Listing>("ready"),
        command::<search::Findings>("log"),
        command::<task::Shown>("task show 3"),
        command::<import::Import>("task pull"),
        command::<event::Noted>("note --kind decision 'Water at dawn.' --principle thrift"),
        command::<event::Noted>("note --kind question Litres? --due friday"),
        command::<event::Noted>("note --kind question Cans?"),
        command::<event::Shipped>("note --kind shipped --tag v0.1.1"),
        command::<event::Noted>("wish Labels --from market"),
        command::<event::Resolved>("resolve 6 Yes."),
        command::<event::Revised>("pin 4"),
        command::<event::Revised>("unpin 4"),
        command::<event::Revised>("amend 4 'Water at dusk.'"),
        command::<event::Shown>("event 4"),
        command::<event::Revised>("retract 3"),
        command::<document::Written>("doc add Rituals --kind rituals --body Water."),
        command::<document::Written>("doc edit rituals --body Water!"),
        command::<document::Shown>("doc show rituals"),
        command::<Vec<document::Listed>>("doc list"),
        command::<document::Attachments>("doc files"),
        command::<document::Rules>("rules"),
        command::<command::Gate>("gate"),
        command::<command::Gate>("gate --check"),
        command::<session::Draft>("session draft"),
        command::<session::Ended>("session end"),
        command::<Vec<session::Listed>>("session list"),
        command::<session::Shown>("session show 1"),
        command::<rigger_ops::tidy::Untidy>("tidy"),
        command::<rigger_ops::model::Status>("model status"),
        command::<rigger_ops::model::Removed>("model remove"),
        command::<Vec<session::DiaryEntry>>("session diary"),
        command::<packet::Packet>("context --explain"),
        command::<search::Findings>("find water"),
        command::<search::CodeStory>("why rows.rs:1"),
        command::<search::Story>("why v0.2.0"),
        command::<Vec<search::Following>>("why --principle thrift"),
        command::<Vec<search::Principle>>("why --principles"),
        command::<link::Added>("link add orchard market"),
        command::<link::Links>("link list"),
        command::<link::Drift>("link drift"),
        command::<link::Removed>("link remove 1"),
        command::<inbox::Inbox>("inbox"),
        command::<digest::Digest>("digest"),
        command::<show::Shown>("show"),
        command::<pick::Pick>("pick"),
        command::<week::Next>("next"),
        command::<week::WholeWeek>("week"),
        command::<calendar::Calendar>("calendar"),
        command::<calendar::Ics>("calendar --ics plan.ics"),
        command::<week::ReleaseDay>("release-day"),
        command::<retro::LookedBack>("retro"),
        command::<retro::Suggestions>("project tier --suggest"),
        command::<hub::Exported>("export --hub hub"),
        command::<hub::ExportedAll>("export --all"),
        command::<hub::HubImport>("import"),
        command::<import::Import>("import --changelog hub/CHANGELOG.md"),
        command::<Vec<import::Adopted>>("adopt .."),
        command::<share::Shared>("share --remote ../remote.git"),
        command::<share::Shared>("share --check"),
        command::<share::Stopped>("share --off"),
        command::<dispatch::Dispatched>("run dispatch 2 --wait"),
        command::<fleet::Fleet>("run list"),
        command::<fleet::Shown>("run show 1"),
        command::<clean::Cleaned>("run clean"),
        command::<forget::Forgotten>("forget 5 --yes"),
        command::<document::Removed>("doc remove rituals"),
        command::<setup::SetUp>("setup claude"),
        command::<setup::Skill>("skill"),
        command::<backup::Taken>("backup"),
        command::<backup::Listing>("backup --list"),
        command::<doctor::Diagnosis>("doctor --hubs"),
        command::<backup::Restored>("restore"),
    ]
}

/// A schema in the notation of the page.
fn shape(schema: &Value) -> String {
    let mut choices: Vec<String> = match &schema["type"] {
        Value::Array(names) => names.iter().map(|name| shape_as(schema, name)).collect(),
        Value::Null => Vec::new(),
        name => vec![shape_as(schema, name)],
    };
    let variants = ["anyOf", "oneOf"]
        .iter()
        .filter_map(|key| schema[key].as_array());
    choices.extend(variants.flatten().map(shape));
    let mut seen = BTreeSet::new();
    choices.retain(|choice| seen.insert(choice.clone()));
    choices.join(" or ")
}

fn shape_as(schema: &Value, type_name: &Value) -> String {
    match type_name.as_str().unwrap() {
        "array" => format!("[{}]", shape(&schema["items"])),
        "object" => format!("{{{}}}", fields(schema).join(", ")),
        "integer" => "number".to_owned(),
        other => other.to_owned(),
    }
}

fn fields(object: &Value) -> Vec<String> {
    let mut fields = Vec::new();
    let required = object["required"].as_array().cloned().unwrap_or_default();
    for (name, field) in object["properties"].as_object().into_iter().flatten() {
        let mark = if required.contains(&name.as_str().into()) {
            ""
        } else {
            "?"
        };
        fields.push(match shape(field).as_str() {
            "string" => format!("{name}{mark}"),
            shape => format!("{name}{mark}: {shape}"),
        });
    }
    if let Some(values) = object
        .get("additionalProperties")
        .filter(|it| it.is_object())
    {
        fields.push(format!("*: {}", shape(values)));
    }
    fields
}

#[test]
fn the_reference_is_what_the_types_say() {
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    for command in commands() {
        let shape = shape(&command.schema);
        let line = format!("`{}`", command.line);
        match rows.iter_mut().find(|(known, _)| *known == shape) {
            Some((_, lines)) => lines.push(line),
            None => rows.push((shape, vec![line])),
        }
    }
    let stored = fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = stored.split_once("| Command |").unwrap();
    let mut fresh = format!("{introduction}| Command | JSON |\n|---|---|\n");
    for (shape, lines) in rows {
        fresh += &format!("| {} | `{shape}` |\n", lines.join("<br>"));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &fresh).unwrap();
    } else {
        assert!(stored == fresh, "UPDATE_DOCS=1 writes docs/json.md again");
    }
}

#[test]
fn each_command_prints_its_type() {
    let shell = Shell::orchard();
    shell.write("rows.rs", "fn rows() {}\n");
    shell.git("add rows.rs");
    shell.commit("feat: rows");
    shell.git("tag v0.1.0");
    shell.cd("../attic").git("init -q --bare ../remote.git");
    for Command { line, mut schema } in commands() {
        // A field that the type lacks would be missing from the page.
        schema["unevaluatedProperties"] = false.into();
        if let Err(error) = jsonschema::validate(&schema, &shell.json(line)) {
            panic!("{line}: {error}");
        }
    }
}
