//! A tool's arguments as a schema that costs as few tokens as it can.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

pub(super) fn of<T: JsonSchema>() -> JsonObject {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    tighten(&mut schema);
    schema.as_object().cloned().unwrap_or_default()
}

/// Drops what costs tokens and tells a model nothing. An argument that may be null can as well be
/// left out.
fn tighten(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.retain(|keyword, _| {
        !["$schema", "title", "format", "minimum"].contains(&keyword.as_str())
    });
    for keyword in ["type", "enum"] {
        if let Some(Value::Array(choices)) = keywords.get_mut(keyword) {
            choices.retain(|choice| !choice.is_null() && choice != "null");
        }
    }
    if let Some([only, ..]) = keywords
        .get("type")
        .and_then(Value::as_array)
        .map(Vec::as_slice)
    {
        // Some clients take only one type.
        keywords["type"] = only.clone();
    }
    keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
        .for_each(|(_, property)| tighten(property));
}
