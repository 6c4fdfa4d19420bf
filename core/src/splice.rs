//! Taking text out of a text, and the markers that stand in its place.

use std::ops::Range;

/// What stands where `forget` has erased something.
pub const FORGOTTEN: &str = "[forgotten]";
const REDACTED: &str = "[redacted ";
/// Stands for a marker that has no room. It is no longer than anything that it replaces.
const SHORT_MARKER: &str = "*";

/// What stands where the filter has found a secret of this kind.
pub fn redacted(kind: &str) -> String {
    format!("{REDACTED}{kind}]")
}

/// A span of a text, and what takes its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub span: Range<usize>,
    pub text: String,
}

/// `text` with `replacements`, which are in order and do not overlap.
pub fn apply(text: &str, replacements: &[Replacement]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for replacement in replacements {
        result += &text[copied..replacement.span.start];
        result += &replacement.text;
        copied = replacement.span.end;
    }
    result + &text[copied..]
}

/// The replacements that make each marker in `text` as short as it can be.
pub fn shorter_markers(text: &str) -> Vec<Replacement> {
    let marker_at = |(start, _)| {
        let rest = &text[start..];
        let length = match rest.strip_prefix(REDACTED) {
            Some(kind) => {
                let after = kind.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
                rest.len() - after.strip_prefix(']')?.len()
            }
            None => rest.starts_with(FORGOTTEN).then_some(FORGOTTEN.len())?,
        };
        Some(Replacement { span: start..start + length, text: SHORT_MARKER.to_owned() })
    };
    text.match_indices('[').filter_map(marker_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_markers_are_shortened() {
        let text = "[a] [redacted API key] [forgotten] [redacted [x]";
        assert_eq!(apply(text, &shorter_markers(text)), "[a] * * [redacted [x]");
    }
}
