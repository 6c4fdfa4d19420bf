//! How far the newest release got past its tag, as GitHub tells it.

use std::io::ErrorKind;
use std::time::Duration;

use rigger_core::Delivery;
use rigger_os::process::{self, Output};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{Context, Error, Place, Result};

const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reached {
    pub version: String,
    pub state: Delivery,
    pub newly: bool,
}

pub(super) fn ask(cx: &Context, place: &Place) -> Result<Option<Reached>> {
    let hosted = place
        .project
        .remote
        .as_deref()
        .and_then(rigger_git::hosted_name)
        .unwrap_or_default();
    let Some(repository) = hosted.strip_prefix("github.com/") else {
        return Ok(None);
    };
    let newest = cx.read(|reader| Ok(reader.last_shipped(place.id())?))?;
    let Some(version) =
        newest.filter(|it| !it.delivery_declared && it.delivery != Some(Delivery::Published))
    else {
        return Ok(None);
    };
    let Some(tag) = version.tag.as_deref() else {
        return Ok(None);
    };
    // `None` is no gh at all, and no text is no such release.
    let ask = |args: &[&str]| -> Result<Option<String>> {
        let Some(mut gh) = cx.helper("RIGGER_GH", "gh") else {
            return Ok(None);
        };
        match process::run(
            gh.args(args).args(["--repo", repository]),
            &[],
            Output::Capture,
            TIME_LIMIT,
        ) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::program("gh", error)),
            Ok(outcome) if outcome.succeeded() => Ok(Some(outcome.text())),
            Ok(outcome) if outcome.complaint().contains("release not found") => {
                Ok(Some(String::new()))
            }
            Ok(outcome) => Err(Error::program("gh", outcome.complaint())),
        }
    };
    let parsed = |text: String| {
        if text.is_empty() {
            Ok(Value::Null)
        } else {
            serde_json::from_str(&text)
        }
    };
    let gh = |args: &[&str]| {
        ask(args)?
            .map(parsed)
            .transpose()
            .map_err(|error| Error::program("gh", error))
    };
    let Some(release) = gh(&["release", "view", tag, "--json", "assets,isDraft"])? else {
        return Ok(None);
    };
    let delivery = if release.is_null() || release["isDraft"] == true {
        // A repository that makes no releases is not falling short. Debian's gh has no `--json` for
        // this list.
        let others = ask(&["release", "list", "--limit", "1"])?.unwrap_or_default();
        if !others.contains(char::is_alphanumeric) {
            return Ok(None);
        }
        Delivery::TagOnly
    } else {
        let runs = gh(&[
            "run",
            "list",
            "--branch",
            tag,
            "--limit",
            "100",
            "--json",
            "workflowName,status,conclusion",
        ])?;
        of_release(&release, &runs.unwrap_or_default())
    };
    let newly = cx.write(|writer| {
        let mut version = writer.get(version.id)?.unwrap_or_else(|| version.clone());
        version.delivery = Some(delivery);
        Ok(writer.save(&mut version)?)
    })?;
    Ok(Some(Reached {
        version: version.name,
        state: delivery,
        newly,
    }))
}

/// `runs` are the tag's workflow runs, newest first.
fn of_release(release: &Value, runs: &Value) -> Delivery {
    let publishes = |run: &&Value| {
        run["workflowName"]
            .as_str()
            .is_some_and(|name| name.to_lowercase().contains("publish"))
    };
    match runs.as_array().into_iter().flatten().find(publishes) {
        Some(run) if run["status"] != "completed" => Delivery::PublishRunning,
        Some(run) if run["conclusion"] == "success" => Delivery::Published,
        Some(_) => Delivery::PublishFailed,
        None if release["assets"].get(0).is_some() => Delivery::Released,
        None => Delivery::NoAssets,
    }
}
