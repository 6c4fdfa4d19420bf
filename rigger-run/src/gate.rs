//! The strict merge gate: one pure function over what was just read of a pull request.

use std::fmt;

use rigger_core::words;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// Why it is not whole.
    pub read_errors: Vec<String>,
    /// `OPEN`, `CLOSED` or `MERGED`.
    pub state: String,
    pub head: Option<String>,
    /// Empty when GitHub has none.
    pub review_decision: String,
    /// The commits that approving reviews were given on, as far as GitHub says.
    pub approved_commits: Vec<String>,
    /// What the reviews that ask for changes say.
    pub objections: Vec<String>,
    pub checks: Vec<Check>,
    /// What each unresolved thread says.
    pub open_threads: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Check {
    pub name: String,
    /// `None` while it is queued or running.
    pub passed: Option<bool>,
}

words! {
    Code, "a reason's code" {
        ReadError = "read_error",
        MissingHeadSha = "missing_head_sha",
        CiFailed = "ci_failed",
        CheckPending = "check_pending",
        ReviewDecisionBlocking = "review_decision_blocking",
        ReviewThreadUnresolved = "review_thread_unresolved",
    }
}

words! {
    Class, "a reason's class" {
        Pending = "pending",
        Reject = "reject",
    }
}

words! {
    Action, "an action" {
        Wait = "wait",
        Fix = "fix",
        NeedsAttention = "needs_attention",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reason {
    pub code: Code,
    pub reason_class: Class,
    pub suggested_action: Action,
    pub message: String,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

/// Every reason to hold the merge. The gate approves only when there is none.
pub fn evaluate(evidence: &Evidence, allowed_failures: &[String]) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let mut hold = |code, suggested_action, message: &str| {
        let reason_class = if code == Code::CheckPending {
            Class::Pending
        } else {
            Class::Reject
        };
        reasons.push(Reason {
            code,
            reason_class,
            suggested_action,
            message: message.to_owned(),
        });
    };
    for error in &evidence.read_errors {
        hold(Code::ReadError, Action::NeedsAttention, error);
    }
    let head = evidence.head.as_ref().filter(|head| !head.is_empty());
    if head.is_none() {
        hold(
            Code::MissingHeadSha,
            Action::NeedsAttention,
            "the head commit could not be read",
        );
    }
    let is_allowed = |name: &str| {
        allowed_failures
            .iter()
            .any(|pattern| wildmatch::WildMatch::new_case_insensitive(pattern).matches(name))
    };
    for check in &evidence.checks {
        match check.passed {
            None => hold(Code::CheckPending, Action::Wait, &check.name),
            Some(false) if !is_allowed(&check.name) => {
                hold(Code::CiFailed, Action::Fix, &check.name)
            }
            Some(_) => {}
        }
    }
    let is_stale = !evidence.approved_commits.is_empty()
        && head.is_some_and(|head| !evidence.approved_commits.contains(head));
    match evidence.review_decision.as_str() {
        "APPROVED" if is_stale => hold(
            Code::ReviewDecisionBlocking,
            Action::NeedsAttention,
            "the approval is of an earlier head",
        ),
        "APPROVED" => {}
        "CHANGES_REQUESTED" => hold(
            Code::ReviewDecisionBlocking,
            Action::Fix,
            format!("changes are requested. {}", evidence.objections.join("\n")).trim_end(),
        ),
        _ => hold(
            Code::ReviewDecisionBlocking,
            Action::NeedsAttention,
            "it has no approval",
        ),
    }
    for thread in &evidence.open_threads {
        hold(Code::ReviewThreadUnresolved, Action::Fix, thread);
    }
    reasons
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn sometimes(text: &'static str) -> impl Strategy<Value = Vec<String>> {
        prop::option::weighted(0.15, Just(text.to_owned())).prop_map(Vec::from_iter)
    }

    proptest! {
        #![proptest_config(Config {
            cases: 3000,
            rng_seed: RngSeed::Fixed(9),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn it_approves_exactly_when_nothing_blocks(
            read_errors in sometimes("cut short"),
            open_threads in sometimes("why?"),
            head in select(&[Some("b"), Some("b"), Some("b"), Some(""), None][..]),
            decision in select(&["APPROVED", "APPROVED", "APPROVED", "", "REVIEW_REQUIRED", "CHANGES_REQUESTED", "NEW_WORD"][..]),
            approved in prop::sample::subsequence(vec!["a", "b"], 0..=2),
            checks in prop::collection::vec((select(&["test", "Codecov/patch"][..]), prop::option::weighted(0.8, any::<bool>())), 0..3),
        ) {
            let is_clear = read_errors.is_empty()
                && open_threads.is_empty()
                && head == Some("b")
                && decision == "APPROVED"
                && approved != ["a"]
                && checks
                    .iter()
                    .all(|check| matches!(check, (_, Some(true)) | ("Codecov/patch", Some(false))));
            let evidence = Evidence {
                read_errors,
                open_threads,
                head: head.map(str::to_owned),
                review_decision: decision.to_owned(),
                approved_commits: approved.into_iter().map(str::to_owned).collect(),
                checks: checks
                    .into_iter()
                    .map(|(name, passed)| Check {
                        name: name.to_owned(),
                        passed,
                    })
                    .collect(),
                ..Evidence::default()
            };
            let reasons = evaluate(&evidence, &["codecov/*".to_owned()]);
            prop_assert_eq!(reasons.is_empty(), is_clear);
            prop_assert!(
                reasons
                    .iter()
                    .all(|reason| (reason.reason_class == Class::Pending)
                        == (reason.code == Code::CheckPending))
            );
        }
    }
}
