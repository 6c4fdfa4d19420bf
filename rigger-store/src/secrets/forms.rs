//! Credentials that are known by their own form, or by the syntax around them.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::packed::{Config, MatchKind, Searcher};
use regex::Regex;

use super::Secret;
use super::value::{self, Likeness};

pub(super) struct Form {
    pub name: &'static str,
    /// Text that any match holds. Most commands never see one, and so never pay for compiling the
    /// pattern.
    cues: &'static [&'static str],
    /// Its first group is the secret.
    pattern: &'static str,
    /// Whether what matched is a secret, where the pattern also takes examples and variables.
    is_real: fn(&str) -> bool,
}

impl Form {
    const fn new(name: &'static str, cues: &'static [&'static str], pattern: &'static str) -> Self {
        Self {
            name,
            cues,
            pattern,
            is_real: |_| true,
        }
    }

    const fn password(cues: &'static [&'static str], pattern: &'static str) -> Self {
        Self {
            name: "password",
            cues,
            pattern,
            is_real: |it| !value::is_placeholder(it) && !is_port_mapping(it),
        }
    }
}

/// Docker's `-p3306:3306`.
fn is_port_mapping(value: &str) -> bool {
    value.contains(':')
        && value
            .chars()
            .all(|c| c.is_ascii_digit() || ".:".contains(c))
}

pub(super) const FORMS: &[Form] = &[
    // A block that was pasted without its last line still runs to the end of its base64.
    Form::new(
        "private key",
        &["PRIVATE KEY"],
        r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?su:.*?)-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))",
    ),
    Form::new(
        "GitHub token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"],
        r"(gh[pousr]_[A-Za-z0-9]{30,})",
    ),
    Form::new("GitHub token", &["github_pat_"], r"(github_pat_\w{30,})"),
    Form::new("GitLab token", &["glpat-"], r"(glpat-[\w-]{20,})"),
    Form::new(
        "AWS key",
        &["AKIA", "ASIA"],
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b",
    ),
    Form::new(
        "AWS secret",
        &["ecret", "ECRET"],
        r#"(?i:(?:aws[ _-]?secret(?:[ _-]?access)?(?:[ _-]?key)?|secret[ _-]?access[ _-]?key))["']?\s*(?:[:=]|is)?\s*["']?([A-Za-z0-9/+]{40})"#,
    ),
    Form::new(
        "Slack token",
        &["xox", "xapp-"],
        r"\b((?:xox[abeoprs]|xapp)-[0-9][A-Za-z0-9-]{9,})",
    ),
    Form::new(
        "webhook",
        &["hooks.slack.com", "/api/webhooks/"],
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    ),
    Form::new(
        "Stripe key",
        &["k_live_", "k_test_", "whsec_"],
        r"\b((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})",
    ),
    Form::new("Anthropic key", &["sk-ant-"], r"\b(sk-ant-[\w-]{20,})"),
    Form::new(
        "OpenAI key",
        &["sk-"],
        r"\b(sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{32,}))",
    ),
    Form::new(
        "Google key",
        &["AIza", "GOCSPX-", "ya29."],
        r"\b(AIza[\w-]{35}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{30,})",
    ),
    Form::new("Linear key", &["lin_api_"], r"(lin_api_[A-Za-z0-9]{30,})"),
    Form::new("npm token", &["npm_"], r"\b(npm_[A-Za-z0-9]{36})"),
    Form::new("PyPI token", &["pypi-Ag"], r"\b(pypi-Ag[\w-]{40,})"),
    Form::new("Hugging Face token", &["hf_"], r"\b(hf_[A-Za-z0-9]{34,})\b"),
    Form::new("JWT", &["eyJ"], r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{6,}\.[\w-]*)"),
    Form::password(
        &["curl "],
        r#"\bcurl (?u:(?:[^\n|;]|\\\r?\n)*?\s)?(?:-u ?|--user[ =])["']?(?u:[^ \t\r\n:"']*):((?u:[^ \t\r\n"'`]+))"#,
    ),
    Form::password(
        &["mysql", "sshpass", "docker login", "redis-cli"],
        r#"(?:\bmysql(?:dump|admin)? (?u:[^\n|;]*? )?-p|\bsshpass -p ?|\bdocker login (?u:[^\n|;]*? )?-p |\bredis-cli (?u:[^\n|;]*? )?-a )["']?((?u:[^ \t\r\n"'`]{4,}))"#,
    ),
    Form::password(
        &["IDENTIFIED"],
        r"IDENTIFIED (?:WITH \w+ )?BY '((?u:[^'\n]+))'",
    ),
    // The connection strings of Go's MySQL driver and of Oracle's.
    Form::password(
        &["@tcp(", "@unix("],
        r"\w:((?u:[^ \t\r\n:]+))@(?:tcp|unix)\(",
    ),
    Form::password(
        &["jdbc:oracle:"],
        r"jdbc:oracle:\w+:\w+/((?u:[^ \t\r\n@]+))@",
    ),
];

/// Which forms have a cue in `text`.
fn cued(text: &str) -> [bool; FORMS.len()] {
    // The searcher that is quickest to build.
    static CUES: LazyLock<Option<Searcher>> = LazyLock::new(|| {
        let cues = FORMS.iter().flat_map(|form| form.cues);
        Config::new()
            .match_kind(MatchKind::LeftmostLongest)
            .builder()
            .extend(cues)
            .build()
    });
    // A processor that it does not support tries every pattern.
    let Some(cues) = CUES.as_ref() else {
        return [true; FORMS.len()];
    };
    let mut is_cued = [false; FORMS.len()];
    let mut from = 0;
    while let Some(cue) = cues.find(&text.as_bytes()[from..]) {
        let cue_text = &text[from + cue.start()..from + cue.end()];
        for (form, is_cued) in FORMS.iter().zip(&mut is_cued) {
            *is_cued |= form.cues.iter().any(|own| cue_text.starts_with(own));
        }
        // Cues may overlap.
        from += cue.start() + 1;
    }
    is_cued
}

pub(super) fn find(text: &str) -> Vec<Secret> {
    static COMPILED: [OnceLock<Option<Regex>>; FORMS.len()] =
        [const { OnceLock::new() }; FORMS.len()];
    let mut found = passwords_in_urls(text);
    for ((form, compiled), is_cued) in FORMS.iter().zip(&COMPILED).zip(cued(text)) {
        if !is_cued {
            continue;
        }
        let compile = || Regex::new(&format!("(?-u){}", form.pattern)).ok();
        let Some(regex) = compiled.get_or_init(compile) else {
            continue;
        };
        let secrets = regex.captures_iter(text).filter_map(|groups| groups.get(1));
        for secret in secrets.filter(|secret| (form.is_real)(secret.as_str())) {
            found.push(Secret {
                span: secret.range(),
                kind: form.name,
            });
        }
    }
    found
}

/// No login is longer, and so no URL is read further.
const LONGEST_LOGIN: usize = 2048;

fn passwords_in_urls(text: &str) -> Vec<Secret> {
    let password_at = |scheme_end: usize| {
        let start = scheme_end + "://".len();
        let opening = &text[start..text.floor_char_boundary(start + LONGEST_LOGIN)];
        let url = opening.split(char::is_whitespace).next()?;
        if let Some(token) = token_for_user(url) {
            return Some(Secret {
                span: start..start + token.len(),
                kind: "secret",
            });
        }
        let (user, rest) = url
            .split_once(':')
            .filter(|(user, _)| !user.contains(['/', '[', '?', ',', '"']))?;
        let password = password_before_host(rest)?;
        let start = start + user.len() + 1;
        Some(Secret {
            span: start..start + password.len(),
            kind: "password",
        })
    };
    memchr::memmem::find_iter(text.as_bytes(), "://")
        .filter_map(password_at)
        .collect()
}

/// In `https://TOKEN@host` the user's name is the credential.
fn token_for_user(url: &str) -> Option<&str> {
    let (user, _) = url.split_once('@')?;
    let is_token = user.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && Likeness::of(user) == Likeness::Random;
    is_token.then_some(user)
}

/// The password in what follows `user:`. People leave its `@` and `/` unescaped.
fn password_before_host(rest: &str) -> Option<&str> {
    let first_at = rest.find('@')?;
    let host_end = rest[first_at..]
        .find(['/', '"', ',', '`'])
        .map_or(rest.len(), |length| first_at + length);
    let (password, host) = rest[..host_end].rsplit_once('@')?;
    // In `host:8080/a@b` and `host:/a@b` the colon comes before a port or a path.
    let after_port = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_address = after_port.starts_with(['/', '?', ',', '"']) || password.contains("://");
    let has_host = host.starts_with(|c: char| c.is_alphanumeric() || "[$<{/".contains(c))
        || host_end < rest.len();
    (has_host && !is_address && !value::is_placeholder(password)).then_some(password)
}
