//! The filter that keeps credentials out of the record.
//!
//! A secret is known by its own form, as a vendor's key is, or by the label in front of it. A false
//! alarm destroys text, so what follows a label must also look like a secret.

mod filter;
mod forms;
mod label;
mod labelled;
mod secret;
mod value;

#[cfg(test)]
mod tests;

use rigger_core::splice;
use serde_json::Value;

pub(crate) use self::filter::Filter;
pub use self::label::names_a_secret;
pub use self::secret::Secret;

/// The credentials in `text`, in order. Where two overlap they are one, named by the form that was
/// recognised.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found = forms::find(text);
    found.extend(labelled::find(text));
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
        }
        overlaps
    });
    found
}

/// Replaces each credential in `text` with a marker, and names the kinds that it found.
pub fn redact(text: &mut String) -> Vec<&'static str> {
    let found = find(text);
    if !found.is_empty() {
        let replacements: Vec<_> = found.iter().map(Secret::replacement).collect();
        *text = splice::apply(text, &replacements);
    }
    found.iter().map(|secret| secret.kind).collect()
}

/// Does the same to each text in `value`.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => drop(redact(text)),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => fields.values_mut().for_each(redact_json),
        _ => {}
    }
}

/// `text` as the record would hold it.
pub fn redacted(text: &str) -> String {
    let mut text = text.to_owned();
    redact(&mut text);
    text
}

/// Whether a variable may hold a credential. It is taken to, unless its name or its value says
/// otherwise.
pub fn may_be_secret(name: &str, value: &str) -> bool {
    if names_a_secret(name) || !find(value).is_empty() {
        return true;
    }
    let is_unusual = value::Likeness::of(value) >= value::Likeness::Mixed;
    is_unusual && !label::names_a_setting(name)
}
