//! The filter that keeps well-known forms of credential out of the record.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::packed::{Config, MatchKind, Searcher};
use regex::{Captures, Regex};
use serde_json::Value;

struct Form {
    name: &'static str,
    /// Text that any match holds. Most commands never see one, and so never pay for compiling the pattern.
    cues: &'static [&'static str],
    /// Its first group is the secret.
    pattern: &'static str,
}

const FORMS: &[Form] = &[
    Form {
        name: "private key",
        cues: &["PRIVATE KEY"],
        // A block that was pasted without its last line still runs to the end of its base64.
        pattern: r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?su:.*?)-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))",
    },
    Form {
        name: "GitHub token",
        cues: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"],
        pattern: r"(gh[pousr]_[A-Za-z0-9]{30,})",
    },
    Form { name: "GitHub token", cues: &["github_pat_"], pattern: r"(github_pat_\w{30,})" },
    Form { name: "GitLab token", cues: &["glpat-"], pattern: r"(glpat-[\w-]{20,})" },
    Form { name: "AWS key", cues: &["AKIA", "ASIA"], pattern: r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b" },
    Form {
        name: "AWS secret",
        cues: &["ecret", "ECRET"],
        pattern: r#"(?i:(?:aws.?secret(?:.?access)?(?:.?key)?|secret.?access.?key))["']?\s*(?:[:=]|is)?\s*["']?([A-Za-z0-9/+]{40})"#,
    },
    Form { name: "Slack token", cues: &["xox", "xapp-"], pattern: r"\b((?:xox[abeoprs]|xapp)-[0-9][A-Za-z0-9-]{9,})" },
    Form { name: "Slack webhook", cues: &["hooks.slack.com"], pattern: r"hooks\.slack\.com/services/([\w/]{20,})" },
    Form {
        name: "Stripe key",
        cues: &["k_live_", "k_test_", "whsec_"],
        pattern: r"\b((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})",
    },
    Form { name: "Anthropic key", cues: &["sk-ant-"], pattern: r"\b(sk-ant-[\w-]{20,})" },
    Form {
        name: "OpenAI key",
        cues: &["sk-"],
        pattern: r"\b(sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,}))",
    },
    Form { name: "Google key", cues: &["AIza"], pattern: r"\b(AIza[\w-]{35})" },
    Form { name: "Linear key", cues: &["lin_api_"], pattern: r"(lin_api_[A-Za-z0-9]{30,})" },
    Form { name: "npm token", cues: &["npm_"], pattern: r"\b(npm_[A-Za-z0-9]{36})" },
    Form { name: "JWT", cues: &["eyJ"], pattern: r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{6,}\.[\w-]*)" },
    Form {
        name: "bearer token",
        cues: &["Bearer ", "bearer "],
        pattern: r#"(?i:authorization)["']?\s*[:=]\s*["']?[Bb]earer ([\w.~+/-]*[0-9][\w.~+/-]{15,}=*)"#,
    },
    Form {
        name: "password",
        cues: &["://"],
        // A password may hold an `@`, so it runs to the last one before the host.
        pattern: r"[a-zA-Z0-9]://(?u:[^ \t\r\n/:@\[]*):((?u:[^ \t\r\n/\[$<{][^ \t\r\n/]*))@[\w\[]",
    },
];

/// Replaces each credential in `text` with a marker, and names the kinds that it found.
pub fn redact(text: &mut String) -> Vec<&'static str> {
    static COMPILED: [OnceLock<Option<Regex>>; FORMS.len()] = [const { OnceLock::new() }; FORMS.len()];
    // The searcher that is quickest to build. A processor that it does not support tries every pattern.
    static CUES: LazyLock<Option<Searcher>> = LazyLock::new(|| {
        let cues = FORMS.iter().flat_map(|form| form.cues);
        Config::new().match_kind(MatchKind::LeftmostLongest).builder().extend(cues).build()
    });
    // Each search starts one byte after the last cue did, since cues may overlap.
    let (mut is_cued, mut from) = ([CUES.is_none(); FORMS.len()], 0);
    while let Some(cue) = CUES.as_ref().and_then(|cues| cues.find(&text.as_bytes()[from..])) {
        let cue_text = &text[from + cue.start()..from + cue.end()];
        for (form, is_cued) in FORMS.iter().zip(&mut is_cued) {
            *is_cued |= form.cues.iter().any(|own| cue_text.starts_with(own));
        }
        from += cue.start() + 1;
    }
    let mut found = Vec::new();
    for ((form, compiled), _) in FORMS.iter().zip(&COMPILED).zip(is_cued).filter(|(_, is_cued)| *is_cued) {
        let compile = || Regex::new(&format!("(?-u){}", form.pattern.replace(".?", "[ _-]?"))).ok();
        let Some(regex) = compiled.get_or_init(compile) else { continue };
        let marked = regex.replace_all(text, |found: &Captures| {
            let (whole, secret) = (found.get_match().range(), found.get(1).map_or(0..0, |secret| secret.range()));
            format!("{}[redacted {}]{}", &text[whole.start..secret.start], form.name, &text[secret.end..whole.end])
        });
        if let std::borrow::Cow::Owned(marked) = marked {
            *text = marked;
            found.push(form.name);
        }
    }
    found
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_replaced_once_and_for_all() {
        let filler = |length: usize| "A1b2C3d4".repeat(8)[..length].to_owned();
        let samples = [
            ("", format!("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", filler(64)), ""),
            ("", format!("ghp_{}", filler(36)), ""),
            ("", format!("github_pat_{}_{}", filler(22), filler(59)), ""),
            ("", format!("glpat-{}", filler(20)), ""),
            ("", format!("AKIA{}", filler(16).to_uppercase()), ""),
            ("AWS_SECRET_ACCESS_KEY=", filler(40), ""),
            ("", format!("xoxb-1234567890-{}", filler(24)), ""),
            ("https://hooks.slack.com/services/", format!("T01/B02/{}", filler(24)), ""),
            ("", format!("sk_live_{}", filler(24)), ""),
            ("", format!("sk-ant-api03-{}", filler(64)), ""),
            ("", format!("sk-proj-{}", filler(48)), ""),
            ("", format!("AIza{}", filler(35)), ""),
            ("", format!("lin_api_{}", filler(40)), ""),
            ("", format!("npm_{}", filler(36)), ""),
            ("", format!("eyJ{0}.eyJ{0}.{0}", filler(20)), ""),
            ("Authorization: Bearer ", filler(24), ""),
            ("postgres://app:", "p@ssé1".to_owned(), "@db.example.com/main"),
        ];
        assert_eq!(samples.len(), FORMS.len());
        let mut together: String =
            samples.iter().rev().flat_map(|(before, secret, after)| [before, &**secret, after, " "]).collect();
        assert_eq!(redact(&mut together), FORMS.iter().map(|form| form.name).collect::<Vec<_>>());
        for (form, (before, secret, after)) in FORMS.iter().zip(samples) {
            let mut text = format!("ключ {before}{secret}{after} here");
            assert_eq!(redact(&mut text), [form.name]);
            assert_eq!(text, format!("ключ {before}[redacted {}]{after} here", form.name));
            assert!(redact(&mut text).is_empty());
        }
    }

    #[test]
    fn hashes_uuids_and_plain_urls_are_not_secrets() {
        let text = "4be07a1d93c5f2688e0b7d41ac39f5e6027b8c1d 7c9e6679-7425-40de-944b-e07fc1f90ae7 \
                    https://example.com:8080/a@b ssh://git@example.com task-runner-for-the-nightly-builds-and-more \
                    https://app:${PASSWORD}@example.com";
        assert_eq!(redacted(text), text);
    }
}
