//! Pull requests, through the user's own `gh`.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rigger_core::text::{cut, joined};
use rigger_ops::{Context, Error, Result};
use rigger_os::process::{self, Output};
use serde_json::Value;

use crate::config::MergeMethod;
use crate::gate::{Check, Evidence};

const TIME_LIMIT: Duration = Duration::from_secs(180);
const THREADS: &str = "query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: \
                       100, after: $endCursor) {
    nodes { id isResolved path line comments(first: 20) { nodes { body } } }
    pageInfo { hasNextPage endCursor }
  } } }
}";

pub(crate) fn program(cx: &Context) -> Result<Command> {
    cx.helper("RIGGER_GH", "gh").ok_or_else(|| {
        Error::refused(
            "under RIGGER_DATA_DIR, gh is not called unasked",
            "set RIGGER_GH to its path",
        )
    })
}

pub(crate) fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `gh`, run in a checkout of the user's own, from whose remotes it knows the repository.
pub(crate) struct Gh<'a> {
    pub cx: &'a Context,
    pub dir: &'a Path,
    /// The URL of `origin`, where that is the repository meant. Left to itself, gh prefers
    /// `upstream`.
    pub origin: Option<&'a str>,
}

impl Gh<'_> {
    fn repository(&self) -> Option<String> {
        self.cx
            .settings
            .variable("GH_REPO")
            .map(str::to_owned)
            .or_else(|| rigger_git::hosted_name(self.origin?))
    }

    pub fn run(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut gh = program(self.cx)?;
        gh.args(arguments)
            .current_dir(self.dir)
            .env("GH_PROMPT_DISABLED", "1")
            .env("NO_COLOR", "1")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("GH_FORCE_TTY");
        gh.envs(self.repository().map(|name| ("GH_REPO", name)));
        let outcome = process::run(&mut gh, input.as_bytes(), Output::Capture, TIME_LIMIT)
            .map_err(|error| Error::program("gh", error))?;
        if outcome.succeeded() {
            Ok(outcome.text())
        } else {
            Err(Error::program("gh", outcome.complaint()))
        }
    }

    /// The JSON documents that it prints: with `--paginate`, one for each page.
    pub fn pages(&self, arguments: &[&str]) -> Result<Vec<Value>> {
        let printed = self.run(arguments, "")?;
        serde_json::Deserializer::from_str(&printed)
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(|error| Error::program("gh", error))
    }

    pub fn json(&self, arguments: &[&str]) -> Result<Value> {
        self.pages(arguments)?
            .pop()
            .ok_or_else(|| Error::program("gh", "it printed nothing"))
    }

    pub fn open_pr(
        &self,
        head: &str,
        base: Option<&str>,
        title: &str,
        body: &str,
    ) -> Result<String> {
        // In older gh, this one command does not read GH_REPO.
        let repository = self.repository();
        let options = [("--base", base), ("--repo", repository.as_deref())]
            .into_iter()
            .filter_map(|(name, value)| Some([name, value?]));
        let printed = self.run(
            &Vec::from_iter(
                [
                    "pr", "create", "--head", head, "--title", title, "--body", body,
                ]
                .into_iter()
                .chain(options.flatten()),
            ),
            "",
        )?;
        printed
            .lines()
            .rfind(|line| line.contains("/pull/"))
            .map(|url| url.trim().to_owned())
            .ok_or_else(|| Error::program("gh", "it named no pull request"))
    }

    pub fn merge(&self, pr: &str, method: MergeMethod, head: &str) -> Result<()> {
        self.run(
            &[
                "pr",
                "merge",
                pr,
                &format!("--{method}"),
                "--match-head-commit",
                head,
            ],
            "",
        )
        .map(drop)
    }

    /// Reads a pull request afresh. What cannot be read whole is noted in the evidence.
    pub fn evidence(&self, pr: &str) -> Evidence {
        // gh pages through the checks and the reviews itself.
        let fields = "number,url,state,headRefOid,reviewDecision,reviews,statusCheckRollup";
        let view = match self.json(&["pr", "view", "--json", fields, "--", pr]) {
            Ok(view) => view,
            Err(error) => {
                return Evidence {
                    read_errors: vec![error.to_string()],
                    ..Evidence::default()
                };
            }
        };
        let reviews = |state| standing_reviews(&view["reviews"], state).into_iter();
        let threads = self.open_threads(&view);
        let lacks_checks = view.get("statusCheckRollup").is_none();
        Evidence {
            read_errors: threads
                .as_ref()
                .err()
                .map(Error::to_string)
                .into_iter()
                .chain(lacks_checks.then(|| "gh gave no checks".to_owned()))
                .collect(),
            state: text(&view["state"]).to_owned(),
            head: Some(text(&view["headRefOid"]).to_owned()).filter(|head| !head.is_empty()),
            review_decision: text(&view["reviewDecision"]).to_owned(),
            approved_commits: reviews("APPROVED")
                .map(|review| text(&review["commit"]["oid"]).to_owned())
                .filter(|oid| !oid.is_empty())
                .collect(),
            objections: reviews("CHANGES_REQUESTED")
                .map(|review| cut(text(&review["body"]), 2000).into_owned())
                .collect(),
            checks: checks(&view["statusCheckRollup"]),
            open_threads: threads.unwrap_or_default(),
        }
    }

    fn open_threads(&self, view: &Value) -> Result<Vec<String>> {
        let partial = || Error::program("gh", "the review threads were not given in full");
        let [_, _, host, owner, name, _, number] =
            text(&view["url"]).split('/').collect::<Vec<_>>()[..]
        else {
            return Err(partial());
        };
        let fields = [
            format!("query={THREADS}"),
            format!("owner={owner}"),
            format!("name={name}"),
            format!("number={number}"),
        ];
        let pages = self.pages(&[
            "api",
            "graphql",
            "--hostname",
            host,
            "--paginate",
            "-f",
            &fields[0],
            "-f",
            &fields[1],
            "-f",
            &fields[2],
            "-F",
            &fields[3],
        ])?;
        let pages: Vec<&Value> = pages
            .iter()
            .map(|page| &page["data"]["repository"]["pullRequest"]["reviewThreads"])
            .collect();
        if !pages.iter().all(|page| page["nodes"].is_array())
            || pages
                .last()
                .is_none_or(|last| last["pageInfo"]["hasNextPage"] != false)
        {
            return Err(partial());
        }
        let describe = |thread: &Value| {
            let said = joined(
                items(&thread["comments"]["nodes"]).map(|comment| text(&comment["body"])),
                "\n",
            );
            format!(
                "{}:{} {}",
                text(&thread["path"]),
                thread["line"].as_u64().unwrap_or_default(),
                cut(&said, 2000)
            )
        };
        Ok(pages
            .into_iter()
            .flat_map(|page| items(&page["nodes"]))
            .filter(|thread| thread["isResolved"] != true)
            .map(describe)
            .collect())
    }
}

/// The reviews in `state` that are their author's last word. Anyone can review, so where the
/// repository's own people have given such a review, only theirs count.
fn standing_reviews<'a>(reviews: &'a Value, state: &str) -> Vec<&'a Value> {
    let verdicts = items(reviews)
        .filter(|it| ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"].contains(&text(&it["state"])));
    let mut authors = HashSet::new();
    let is_last = |review: &&Value| {
        review["author"]["login"]
            .as_str()
            .is_none_or(|login| authors.insert(login.to_owned()))
    };
    let (own, others): (Vec<_>, Vec<_>) = verdicts
        .rev()
        .filter(is_last)
        .filter(|review| review["state"] == state)
        .partition(|review| {
            ["OWNER", "MEMBER", "COLLABORATOR"].contains(&text(&review["authorAssociation"]))
        });
    if own.is_empty() { others } else { own }
}

/// A word that GitHub adds later is a failure until we know it.
fn checks(rollup: &Value) -> Vec<Check> {
    let name = |check: &Value| [text(&check["name"]), text(&check["context"])].concat();
    // A finished check stays listed beside the one that was run in its place.
    let is_replaced = |old: &Value| {
        let is_same =
            |new: &&Value| name(new) == name(old) && new["workflowName"] == old["workflowName"];
        let ended = Some(text(&old["completedAt"]))
            .filter(|ended| old["status"] == "COMPLETED" && ended.starts_with('2'));
        ended.is_some_and(|ended| {
            items(rollup).filter(is_same).any(|new| {
                text(&new["startedAt"]) >= ended
                    && text(&new["startedAt"]) > text(&old["startedAt"])
            })
        })
    };
    let check = |check: &Value| {
        let passed = match (
            text(&check["status"]),
            text(&check["conclusion"]),
            text(&check["state"]),
        ) {
            ("COMPLETED", "SUCCESS" | "NEUTRAL" | "SKIPPED", _) | ("", _, "SUCCESS") => Some(true),
            ("QUEUED" | "IN_PROGRESS" | "PENDING" | "REQUESTED" | "WAITING", ..)
            | ("", _, "PENDING" | "EXPECTED") => None,
            _ => Some(false),
        };
        Check {
            name: name(check),
            passed,
        }
    };
    items(rollup)
        .filter(|it| !is_replaced(it))
        .map(check)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_stranger_does_not_renew_an_approval_and_a_later_review_replaces_an_earlier() {
        let review = |login, association, state, oid| {
            json!({
                "author": {"login": login},
                "authorAssociation": association,
                "state": state,
                "commit": {"oid": oid},
            })
        };
        let reviews = json!([
            review("owner", "OWNER", "CHANGES_REQUESTED", "a"),
            review("owner", "OWNER", "APPROVED", "b"),
            review("owner", "OWNER", "COMMENTED", "c"),
            review("stranger", "NONE", "APPROVED", "c"),
        ]);
        assert_eq!(standing_reviews(&reviews, "APPROVED"), [&reviews[1]]);
        assert!(standing_reviews(&reviews, "CHANGES_REQUESTED").is_empty());
    }

    #[test]
    fn only_a_check_that_started_after_another_ended_replaces_it() {
        let run = |conclusion, started: u8, ended: u8| {
            let at = |hour| format!("2027-01-04T0{hour}:00:00Z");
            json!({
                "name": "test",
                "status": "COMPLETED",
                "conclusion": conclusion,
                "startedAt": at(started),
                "completedAt": at(ended),
            })
        };
        let passed = |rollup| {
            checks(&rollup)
                .iter()
                .map(|check| check.passed)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            passed(json!([run("CANCELLED", 1, 2), run("SUCCESS", 2, 3)])),
            [Some(true)]
        );
        assert_eq!(
            passed(json!([run("FAILURE", 1, 3), run("SUCCESS", 2, 4)])),
            [Some(false), Some(true)]
        );
    }
}
