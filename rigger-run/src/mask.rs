//! What a run was given in trust, which must not turn up in anything that is kept or sent.

use rigger_core::splice;
use rigger_store::secrets;

/// A shorter value is a setting, such as `1` or `on`, and would be found all over any output.
const SHORTEST: usize = 4;

#[derive(Debug, Clone, Default)]
pub(crate) struct Mask {
    /// Longest first.
    values: Vec<String>,
    /// Those of them that are credentials, and not only private.
    credentials: Vec<String>,
}

impl Mask {
    pub fn of_variables(variables: &[(String, String)]) -> Self {
        let mut mask = Self::default();
        for (name, value) in variables
            .iter()
            .filter(|(_, value)| !["true", "false"].contains(&value.as_str()))
        {
            if secrets::may_be_secret(name, value) {
                mask.add_secrets([value.clone()]);
            } else {
                mask.add(value);
            }
        }
        mask
    }

    pub fn add_secrets(&mut self, values: impl IntoIterator<Item = String>) {
        for value in values.into_iter().flat_map(as_it_is_and_in_json) {
            self.add(&value);
            self.credentials.extend(
                value
                    .lines()
                    .map(str::to_owned)
                    .filter(|line| line.len() >= 2 * SHORTEST),
            );
        }
    }

    /// Output is filtered by the line, so each line of a value is masked by itself.
    fn add(&mut self, value: &str) {
        self.values.extend(
            value
                .lines()
                .map(str::trim)
                .filter(|line| line.len() >= SHORTEST)
                .map(str::to_owned),
        );
        self.values
            .sort_by_key(|value| std::cmp::Reverse(value.len()));
    }

    /// `text` without the values, and without any secret that the filter knows.
    pub fn clean(&self, text: &str) -> String {
        secrets::redacted(&without(&self.values, text))
    }

    /// `text` without the credentials. The other values may well be what a note is about.
    pub fn without_credentials(&self, text: &str) -> String {
        without(&self.credentials, text)
    }

    pub fn has_credentials(&self) -> bool {
        !self.credentials.is_empty()
    }
}

fn without(values: &[String], text: &str) -> String {
    let marker = splice::redacted("value");
    values
        .iter()
        .fold(text.to_owned(), |text, value| text.replace(value, &marker))
}

/// Assistants print their steps as JSON.
fn as_it_is_and_in_json(value: String) -> Vec<String> {
    let quoted = serde_json::Value::from(value.as_str()).to_string();
    let escaped = quoted[1..quoted.len() - 1].to_owned();
    if escaped == value {
        vec![value]
    } else {
        vec![value, escaped]
    }
}
