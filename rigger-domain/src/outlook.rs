//! Which planned version is being built.

use std::collections::HashSet;

use rigger_core::{Date, ProjectId, TaskStatus, Version, VersionId};
use rigger_packet::SetAside;
use rigger_store::Reader;

use crate::Result;

/// Where a project's plan stands.
#[derive(Debug, Default)]
pub struct Outlook {
    /// The versions that are planned and unshipped, lowest first.
    pub planned: Vec<Version>,
    /// The first of them with open work that is not all put down.
    pub current: Option<Version>,
    /// Those before it whose open work is all frozen or asleep.
    pub set_aside: Vec<SetAside>,
}

impl Outlook {
    pub fn read(reader: &Reader, project: ProjectId, today: Date) -> Result<Self> {
        let mut outlook = Self {
            planned: reader.planned_versions(project)?,
            ..Self::default()
        };
        for version in &outlook.planned {
            let open = reader
                .open_tasks_while(project, Some(version.id), |task| task.is_put_down(today))?;
            if open.iter().any(|task| !task.is_put_down(today)) {
                outlook.current = Some(version.clone());
                break;
            } else if !open.is_empty() {
                let frozen = open
                    .iter()
                    .filter(|task| task.status == TaskStatus::Frozen)
                    .count();
                let title = version.title.clone();
                let version = version.name.clone();
                outlook.set_aside.push(SetAside {
                    version,
                    title,
                    frozen,
                    asleep: open.len() - frozen,
                });
            }
        }
        Ok(outlook)
    }

    /// Where open tasks lie outside the planned versions: in none, and in those that have shipped or were dropped.
    pub fn unplanned(&self, reader: &Reader, project: ProjectId) -> Result<Vec<Option<VersionId>>> {
        let planned: HashSet<_> = self.planned.iter().map(|it| Some(it.id)).collect();
        let mut versions = reader.versions_with_open_tasks(project)?;
        versions.retain(|id| !planned.contains(id));
        Ok(versions)
    }

    /// The lowest planned version that is not set aside, while no version has work to do.
    pub fn idle(&self) -> Option<&Version> {
        let is_set_aside = |version: &Version| {
            self.set_aside
                .iter()
                .any(|aside| aside.version == version.name)
        };
        self.planned
            .iter()
            .find(|version| !is_set_aside(version))
            .filter(|_| self.current.is_none())
    }

    /// The stage that a command means when it names none.
    pub fn usual(&self) -> Option<&Version> {
        self.current
            .as_ref()
            .or(self.idle())
            .or(self.planned.first())
    }
}
