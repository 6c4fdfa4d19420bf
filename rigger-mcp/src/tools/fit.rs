//! Arguments as models really send them. Whatever has one meaning is given the form that the schema asks for.

use rmcp::model::JsonObject;
use serde_json::Value;

/// Gemini CLI adds this to every call, for its own use.
const ADDED_BY_CLIENT: &str = "wait_for_previous";

/// Says which arguments the schema does not have. Those are taken out.
pub(super) fn fit(schema: &JsonObject, arguments: &mut JsonObject) -> Vec<String> {
    let required = schema.get("required").and_then(Value::as_array);
    let mut ignored = Vec::new();
    arguments.retain(|name, value| {
        let is_unused = value.is_null() || value == "";
        let Some(property) = schema.get("properties").and_then(|all| all.get(name)) else {
            ignored.extend((!is_unused && name != ADDED_BY_CLIENT).then(|| name.clone()));
            return false;
        };
        *value = fitted(property, value.take());
        !is_unused || required.is_some_and(|names| names.iter().any(|it| it == name))
    });
    ignored
}

/// The number that `5`, `5.0` and `"5"` are.
fn whole_number(value: &Value) -> Option<i64> {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    text.trim().trim_end_matches(".0").parse().ok()
}

fn fitted(property: &Value, value: Value) -> Value {
    match (property["type"].as_str(), value) {
        // An id that is sent as text may be the start of a hash, such as 0123456.
        (Some("integer"), Value::String(text)) if text.len() > 1 && text.starts_with('0') => {
            text.into()
        }
        (Some("integer"), value) => whole_number(&value).map_or(value, Value::from),
        (Some("string"), value @ Value::Number(_)) => {
            whole_number(&value).map_or(value, |it| it.to_string().into())
        }
        (Some("string"), Value::String(word)) if property.get("enum").is_some() => {
            word.trim().to_lowercase().into()
        }
        (Some("array"), value) => {
            let spelled = value
                .as_str()
                .and_then(|text| serde_json::from_str(text).ok());
            let items = match value {
                Value::Array(items) => items,
                one => spelled.unwrap_or(vec![one]),
            };
            items
                .into_iter()
                .filter(|item| item != "")
                .map(|item| fitted(&property["items"], item))
                .collect()
        }
        (_, value) => value,
    }
}
