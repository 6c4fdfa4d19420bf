//! A project's settings for runs. They hold commands, so they stay on this machine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rigger_core::{Invalid, words};
use rigger_ops::{Context, Place, Result, project};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::Source;

const SETTING: &str = "runs";

words! {
    Switch, "a switch" {
        On = "on",
        Off = "off",
    }
}

words! {
    MergeMethod, "a way to merge" {
        Squash = "squash",
        Merge = "merge",
        Rebase = "rebase",
    }
}

/// A field that is absent has its default, or in a change stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The variables that are passed into the sandbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_env: Option<Vec<String>>,
    /// The files and folders that can be read in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_files: Option<Vec<PathBuf>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Switch>,
    /// The ports of this machine that are open to a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_ports: Option<Vec<u16>>,
    /// Whether a run is on this machine's own network, where nothing is closed to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_network: Option<Switch>,
    /// What is run before the work, and before each check of a clean checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prepare: Option<String>,
    /// Commands by their ids. An empty command removes one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub validators: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_time_limit: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pr: Option<Switch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge: Option<Switch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_method: Option<MergeMethod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_failures: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_back: Option<Switch>,
}

impl Config {
    pub fn of(cx: &Context, place: &Place) -> Result<Self> {
        cx.read(|reader| Ok(reader.setting(place.id(), SETTING)?))
    }

    /// The command that reads a brief on its standard input.
    pub fn agent_command(&self, is_sandboxed: bool) -> Option<&str> {
        let agent = self.agent.as_deref()?;
        let known = rigger_assistants::ASSISTANTS
            .into_iter()
            .find(|it| it.name == agent);
        Some(match known.and_then(|it| it.headless.as_ref()) {
            Some(headless) if is_sandboxed => headless.in_sandbox,
            Some(headless) => headless.outside,
            None => agent,
        })
    }

    pub fn attempts(&self) -> u32 {
        self.max_attempts.unwrap_or(5)
    }

    pub fn time_limit(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.run_time_limit.unwrap_or(2 * 3600).into())
    }

    pub fn merges(&self) -> bool {
        self.merge == Some(Switch::On) && self.pr != Some(Switch::Off)
    }

    pub fn opens_pr(&self) -> bool {
        self.pr == Some(Switch::On) || self.merges()
    }

    fn check(&self, cx: &Context) -> Result<()> {
        let commands = [&self.agent, &self.source, &self.prepare]
            .into_iter()
            .flatten();
        for line in commands.chain(self.validators.values()) {
            project::check_command(cx, line)?;
        }
        if let Some(source) = self.source.as_ref().filter(|source| !source.is_empty()) {
            source.parse::<Source>()?;
        }
        let is_odd =
            |name: &&String| name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        if let Some(typed) = self.agent_env.iter().flatten().find(is_odd) {
            let name = typed.split('=').next().unwrap_or_default();
            let wanted = "the name alone; its value is read when a run starts";
            return Err(Invalid::form(&format!("{name}…"), "a variable's name", wanted).into());
        }
        Ok(())
    }

    /// These settings with the fields that `change` has. An empty text clears one.
    fn changed(mut self, change: Self) -> Self {
        let text = |new: Option<String>, old| new.or(old).filter(|text| !text.trim().is_empty());
        let list = |new: Option<Vec<String>>, old| {
            new.map(|items| items.into_iter().filter(|item| !item.is_empty()).collect())
                .or(old)
        };
        self.validators.extend(change.validators);
        self.validators.retain(|_, command| !command.is_empty());
        // Merging needs a pull request, so switching it on lifts an earlier `--pr off`.
        let old_pr = self
            .pr
            .filter(|pr| *pr == Switch::On || change.merge != Some(Switch::On));
        Self {
            agent: text(change.agent, self.agent),
            agent_env: list(change.agent_env, self.agent_env),
            agent_files: change.agent_files.or(self.agent_files),
            sandbox: change.sandbox.or(self.sandbox),
            allowed_ports: change.allowed_ports.or(self.allowed_ports),
            host_network: change.host_network.or(self.host_network),
            prepare: text(change.prepare, self.prepare),
            validators: self.validators,
            max_attempts: change.max_attempts.or(self.max_attempts),
            run_time_limit: change.run_time_limit.or(self.run_time_limit),
            pr: change.pr.or(old_pr),
            merge: change.merge.or(self.merge),
            merge_method: change.merge_method.or(self.merge_method),
            allowed_failures: list(change.allowed_failures, self.allowed_failures),
            source: text(change.source, self.source),
            write_back: change.write_back.or(self.write_back),
        }
    }
}

/// Changes a project's own settings and those for its runs, all or none.
pub fn set(
    cx: &Context,
    name: Option<&str>,
    own: project::Changes,
    mut change: Config,
) -> Result<Configured> {
    change.check(cx)?;
    if let Some(files) = &mut change.agent_files {
        files.retain(|path| !path.as_os_str().is_empty());
        for path in files.iter_mut() {
            *path = cx.settings.dir.join(&path);
        }
    }
    let project = project::set(cx, name, own, |writer, project| {
        let old: Config = writer.setting(project, SETTING)?;
        Ok(writer.set_setting(project, SETTING, &old.changed(change))?)
    })?;
    show(cx, Some(&project.name))
}

/// A project's settings with those for runs after them.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Configured {
    #[serde(flatten)]
    pub project: project::Shown,
    pub runs: Config,
}

pub fn show(cx: &Context, project: Option<&str>) -> Result<Configured> {
    Ok(Configured {
        project: project::show(cx, project)?,
        runs: Config::of(cx, &cx.place(project)?)?,
    })
}
