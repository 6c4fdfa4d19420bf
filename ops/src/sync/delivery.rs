//! How far the newest release got past its tag, as GitHub tells it.

use std::io::ErrorKind;
use std::time::Duration;

use rigger_core::Delivery;
use rigger_os::process::{self, Output};
use serde_json::{Value, json};

use crate::{Context, Error, Place, Result};

const TIME_LIMIT: Duration = Duration::from_secs(20);

/// `owner/name` of a remote on github.com.
fn github_repository(remote: &str) -> Option<&str> {
    let address = remote.split_once("://").map_or(remote, |(_, address)| address);
    let path = address.strip_prefix("git@").unwrap_or(address).strip_prefix("github.com")?.strip_prefix([':', '/'])?;
    Some(path.trim_end_matches('/').trim_end_matches(".git"))
}

pub(super) fn ask(cx: &Context, place: &Place) -> Result<Option<Value>> {
    let Some(repository) = place.project.remote.as_deref().and_then(github_repository) else { return Ok(None) };
    let newest = cx.read(|reader| Ok(reader.last_shipped(place.id())?))?;
    let Some(version) = newest.filter(|it| !it.delivery_declared && it.delivery != Some(Delivery::Published)) else {
        return Ok(None);
    };
    let Some(tag) = version.tag.as_deref() else { return Ok(None) };
    // `None` is no gh at all, and null is no such release.
    let gh = |args: &[&str]| -> Result<Option<Value>> {
        let Some(mut gh) = cx.helper("RIGGER_GH", "gh") else { return Ok(None) };
        match process::run(gh.args(args).args(["--repo", repository]), &[], Output::Capture, TIME_LIMIT) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::program("gh", error)),
            Ok(outcome) if outcome.succeeded() => {
                serde_json::from_slice(&outcome.stdout).map_err(|error| Error::program("gh", error))
            }
            Ok(outcome) if outcome.complaint().contains("release not found") => Ok(Some(Value::Null)),
            Ok(outcome) => Err(Error::program("gh", outcome.complaint())),
        }
    };
    let Some(release) = gh(&["release", "view", tag, "--json", "assets,isDraft"])? else { return Ok(None) };
    let delivery = if release.is_null() || release["isDraft"] == true {
        // A repository that makes no releases is not falling short.
        let others = gh(&["release", "list", "--limit", "1", "--json", "tagName"])?.unwrap_or_default();
        if others.get(0).is_none() {
            return Ok(None);
        }
        Delivery::TagOnly
    } else {
        let runs = gh(&["run", "list", "--branch", tag, "--limit", "100", "--json", "workflowName,status,conclusion"])?;
        of_release(&release, &runs.unwrap_or_default())
    };
    let newly = cx.write(|writer| {
        let mut version = writer.get(version.id)?.unwrap_or_else(|| version.clone());
        version.delivery = Some(delivery);
        Ok(writer.save(&mut version)?)
    })?;
    Ok(Some(json!({"version": version.name, "state": delivery, "newly": newly})))
}

/// `runs` are the tag's workflow runs, newest first.
fn of_release(release: &Value, runs: &Value) -> Delivery {
    let publishes =
        |run: &&Value| run["workflowName"].as_str().is_some_and(|name| name.to_lowercase().contains("publish"));
    match runs.as_array().into_iter().flatten().find(publishes) {
        Some(run) if run["status"] != "completed" => Delivery::PublishRunning,
        Some(run) if run["conclusion"] == "success" => Delivery::Published,
        Some(_) => Delivery::PublishFailed,
        None if release["assets"].get(0).is_some() => Delivery::Released,
        None => Delivery::NoAssets,
    }
}
