//! Editing another program's JSON settings, with their order, spacing and comments kept.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

/// Why a file cannot be edited.
pub(crate) type Unfit = String;

pub(crate) struct Settings {
    root: CstRootNode,
    top: CstObject,
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(name, value)| (name.clone(), input(value)))
                .collect(),
        ),
    }
}

fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(field) if field.to_serde_value().as_ref() == Some(value) => {}
        Some(field) => field.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

fn remove(object: &CstObject, name: &str) {
    if let Some(field) = object.get(name) {
        field.remove();
    }
}

/// Whether nothing would be lost with `object`, not even a comment.
fn is_bare(object: &CstObject) -> bool {
    object.properties().is_empty() && !object.children().iter().any(CstNode::is_comment)
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, Unfit> {
        let strict = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &strict)
            .map_err(|error| error.to_string())?;
        Ok(Self {
            top: root
                .object_value_or_create()
                .ok_or("it is not a JSON object")?,
            root,
        })
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    pub fn get(&self, name: &str) -> Value {
        self.top
            .get(name)
            .and_then(|field| field.to_serde_value())
            .unwrap_or_default()
    }

    fn object(&self, name: &str) -> Result<CstObject, Unfit> {
        if self.get(name).is_null() {
            return Ok(self.top.object_value_or_set(name));
        }
        self.top
            .object_value(name)
            .ok_or_else(|| format!("`{name}` is not an object"))
    }

    /// Sets `fields` in the entry `name` under `group`, and leaves the entry's other fields.
    pub fn set_entry(&self, group: &str, name: &str, fields: &Value) -> Result<(), Unfit> {
        let entry = self.object(group)?.object_value_or_set(name);
        for (field, value) in fields.as_object().into_iter().flatten() {
            set(&entry, field, value);
        }
        Ok(())
    }

    pub fn remove_entry(&self, group: &str, name: &str) {
        if let Some(entries) = self
            .top
            .object_value(group)
            .filter(|entries| entries.get(name).is_some())
        {
            remove(&entries, name);
            if is_bare(&entries) {
                remove(&self.top, group);
            }
        }
    }

    pub fn set_if_absent(&self, name: &str, value: &Value) {
        if self.top.get(name).is_none() {
            set(&self.top, name, value);
        }
    }

    /// Takes out `name` if it is all that is left.
    pub fn remove_if_alone(&self, name: &str) {
        if self.top.properties().len() == 1 {
            remove(&self.top, name);
        }
    }

    pub fn add_hook(&self, event: &str, entry: &Value) -> Result<(), Unfit> {
        let entries = self
            .object("hooks")?
            .array_value_or_create(event)
            .ok_or_else(|| format!("`hooks.{event}` is not a list"))?;
        entries.append(input(entry));
        Ok(())
    }

    /// Takes out the handlers that `is_unwanted` picks, and whatever that leaves empty. It is asked
    /// about each in turn.
    pub fn remove_hooks(&self, mut is_unwanted: impl FnMut(&str, &Value) -> bool) {
        let Some(events) = self.top.object_value("hooks") else {
            return;
        };
        let mut has_removed = false;
        for event in events.properties() {
            let Some(entries) = event.array_value() else {
                continue;
            };
            let name = event.decoded_name().unwrap_or_default();
            if remove_handlers(&entries, &mut |handler| is_unwanted(&name, handler)) {
                has_removed = true;
                if entries.elements().is_empty() {
                    event.remove();
                }
            }
        }
        if has_removed && is_bare(&events) {
            remove(&self.top, "hooks");
        }
    }
}

/// An entry is a handler, or a group of them. Says whether any went.
fn remove_handlers(entries: &CstArray, is_unwanted: &mut dyn FnMut(&Value) -> bool) -> bool {
    let mut has_removed = false;
    for entry in entries.elements() {
        let goes = match entry
            .as_object()
            .and_then(|group| group.array_value("hooks"))
        {
            Some(handlers) => {
                let has_lost = remove_handlers(&handlers, is_unwanted);
                has_removed |= has_lost;
                has_lost && handlers.elements().is_empty()
            }
            None => is_unwanted(&entry.to_serde_value().unwrap_or_default()),
        };
        if goes {
            entry.remove();
            has_removed = true;
        }
    }
    has_removed
}
