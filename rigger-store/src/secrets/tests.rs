//! What the filter takes and what it leaves. Every secret here is made up.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rigger_core::splice::{self, Replacement};

use super::forms::FORMS;
use super::*;

fn filler(length: usize) -> String {
    "A1b2C3d4".repeat(8)[..length].to_owned()
}

#[test]
fn every_form_is_replaced_once_and_for_all() {
    let samples = [
        (
            "",
            format!(
                "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
                filler(64)
            ),
        ),
        ("", format!("ghp_{}", filler(36))),
        ("", format!("github_pat_{}_{}", filler(22), filler(59))),
        ("", format!("glpat-{}", filler(20))),
        ("", format!("AKIA{}", filler(16).to_uppercase())),
        ("AWS_SECRET_ACCESS_KEY=", filler(40)),
        ("", format!("xoxb-1234567890-{}", filler(24))),
        (
            "https://hooks.slack.com/services/",
            format!("T01/B02/{}", filler(24)),
        ),
        ("", format!("sk_live_{}", filler(24))),
        ("", format!("sk-ant-api03-{}", filler(64))),
        ("", format!("sk-proj-{}", filler(48))),
        ("", format!("AIza{}", filler(35))),
        ("", format!("lin_api_{}", filler(40))),
        ("", format!("npm_{}", filler(36))),
        ("", format!("pypi-Ag{}", filler(60))),
        ("", format!("hf_{}", filler(34))),
        ("", format!("eyJ{0}.eyJ{0}.{0}", filler(20))),
        ("curl -s -u app:", "quince".to_owned()),
        ("mysql -u app -p", "quince".to_owned()),
    ];
    let (with_samples, enclosed) = FORMS.split_at(samples.len());
    // These have syntax after the secret too, and stand among the marked samples.
    assert_eq!(enclosed.len(), 3);
    for (form, (before, secret)) in with_samples.iter().zip(samples) {
        let mut text = format!("ключ {before}{secret} here");
        assert_eq!(redact(&mut text), [form.name]);
        assert_eq!(text, format!("ключ {before}[redacted {}] here", form.name));
        assert!(redact(&mut text).is_empty(), "{text}");
    }
}

/// Each line has its secrets between `⟦` and `⟧`, and `⏎` for a line break.
const SAMPLES: &str = include_str!("samples.txt");

#[test]
fn exactly_the_marked_secrets_are_found() {
    let mut wrong = Vec::new();
    for sample in SAMPLES.lines().map(|line| line.replace('⏎', "\n")) {
        let text = sample.replace(['⟦', '⟧'], "");
        let bracket = |secret: &Secret| Replacement {
            span: secret.span.clone(),
            text: format!("⟦{}⟧", &text[secret.span.clone()]),
        };
        let found = splice::apply(&text, &find(&text).iter().map(bracket).collect::<Vec<_>>());
        if found != sample || !find(&redacted(&text)).is_empty() {
            wrong.push(found);
        }
    }
    assert_eq!(wrong, [""; 0]);
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_can_be_filtered(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12),
    ) {
        let text = pieces.concat();
        let found = find(&text);
        for secret in &found {
            prop_assert!(text.get(secret.span.clone()).is_some_and(|it| !it.is_empty()));
        }
        prop_assert!(
            found
                .windows(2)
                .all(|pair| pair[0].span.end <= pair[1].span.start)
        );
    }
}

const PIECES: &[&str] = &[
    "password",
    "API_KEY",
    "Пароль",
    "Bearer ",
    "Authorization",
    "x://",
    "=",
    ":",
    " ",
    "\n",
    "\"",
    "«",
    "»",
    "\\",
    "@",
    "/",
    "é",
    " is ",
    "$",
    "%",
    "plum42tree",
    ">",
    "</",
    ",",
    "：",
    "\u{a0}",
];
