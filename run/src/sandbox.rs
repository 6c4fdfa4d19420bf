//! Where a run's commands execute: under bubblewrap, with an empty environment and a file system built from nothing.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rigger_git::Branch;
use rigger_ops::{Context, Error, Result};
use rigger_os::process::{self, Output};

use crate::config::Config;
use crate::journal::Journal;

/// What programs need to run and to reach the network.
const SYSTEM: [&str; 11] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/opt",
    "/nix/store",
    "/run/systemd/resolve",
];
const ISOLATION: [&str; 10] = [
    "--unshare-all",
    "--share-net",
    "--die-with-parent",
    "--new-session",
    "--cap-drop",
    "ALL",
    "--proc",
    "/proc",
    "--dev",
    "/dev",
];
/// These say nothing of the user, and programs misbehave without them.
const HARMLESS: [&str; 5] = ["LANG", "LC_ALL", "TZ", "SYSTEMROOT", "COMSPEC"];

/// Fails unless bubblewrap is there and can make a sandbox on this machine.
pub fn check_available() -> Result<()> {
    let trial = process::run(
        Command::new("bwrap").args(["--ro-bind", "/", "/"]).args(ISOLATION).arg("true"),
        &[],
        Output::Capture,
        Duration::from_secs(10),
    );
    let why = match trial {
        Ok(outcome) if outcome.succeeded() => return Ok(()),
        Ok(outcome) => outcome.complaint(),
        Err(_) => "bubblewrap is not installed".to_owned(),
    };
    let hint = "on Linux, install the package bubblewrap; `--sandbox off` runs the assistant with all of your rights";
    Err(Error::refused(format!("there is no sandbox to run in: {why}"), hint))
}

pub struct Sandbox<'a> {
    pub is_on: bool,
    branch: &'a Branch,
    home: PathBuf,
    /// Ours, and read-only inside: the `rigger` that reaches the supervisor, and a bare git configuration.
    tools: PathBuf,
    readable: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    pub variables: Vec<(String, OsString)>,
}

impl<'a> Sandbox<'a> {
    /// Makes the run's home. This comes before the run can have put links there.
    pub fn prepare(cx: &Context, journal: &Journal, branch: &'a Branch, config: &Config, is_on: bool) -> Result<Self> {
        let (home, tools, program) = (journal.path("home"), journal.path("tools"), cx.settings.program());
        let (user, named) = (std::env::home_dir().unwrap_or_default(), config.agent_files.clone().unwrap_or_default());
        let make = || {
            fs::create_dir_all(home.join("tmp"))?;
            fs::create_dir_all(&tools)?;
            process::link(&program, &tools.join(program.file_name().unwrap_or_default()))?;
            let format = if branch.base.len() > 40 {
                "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
            } else {
                ""
            };
            fs::write(tools.join("config"), format!("[core]\n{format}"))?;
            for (path, inside) in
                named.iter().filter_map(|path| Some((path, home.join(path.strip_prefix(&user).ok()?))))
            {
                fs::create_dir_all(inside.parent().unwrap_or(&home))?;
                // A login is copied, since assistants refresh it in place.
                if path.is_file() { fs::copy(path, inside).map(drop) } else { process::link(path, &inside) }?;
            }
            Ok(())
        };
        make().map_err(Error::at(&journal.dir))?;
        let search = std::env::var_os("PATH").unwrap_or_default();
        let search =
            std::env::join_paths([tools.clone()].into_iter().chain(std::env::split_paths(&search))).unwrap_or(search);
        let passed = HARMLESS.into_iter().chain(config.agent_env.iter().flatten().map(String::as_str));
        let mut variables: Vec<(String, OsString)> =
            passed.filter_map(|name| Some((name.to_owned(), cx.settings.variable(name)?.into()))).collect();
        let own = [
            ("PATH", search),
            ("HOME", home.clone().into()),
            ("TMPDIR", home.join("tmp").into()),
            ("RIG_TASK_WORKSPACE", branch.worktree.clone().into()),
        ];
        variables.extend(own.map(|(name, value)| (name.to_owned(), value)));
        let hidden = vec![cx.path(user), cx.path(&cx.settings.data_dir), branch.origin.clone()];
        Ok(Self {
            is_on,
            branch,
            home,
            tools,
            readable: named.into_iter().chain([program]).chain(branch.borrowed_objects()).collect(),
            hidden,
            variables,
        })
    }

    /// A command that has a shell run `line` in the worktree.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = if self.is_on { self.bubblewrap(line) } else { process::shell(line) };
        // Through the environment and not as arguments, where any user could read them.
        command.current_dir(&self.branch.worktree).env_clear().envs(self.variables.iter().cloned());
        command
    }

    fn bubblewrap(&self, line: &str) -> Command {
        let Branch { worktree, common_dir, git_dir, .. } = self.branch;
        let mut bwrap = Command::new(which::which("bwrap").unwrap_or("bwrap".into()));
        bwrap.args(ISOLATION);
        let mut readable: BTreeSet<PathBuf> = self.readable.iter().cloned().chain(programs(line)).collect();
        readable.retain(|path| {
            path.exists()
                && (self.hidden.iter().any(|it| path.starts_with(it))
                    || !SYSTEM.iter().any(|system| path.starts_with(system)))
        });
        readable.extend(["objects", "refs", "packed-refs", "HEAD", "shallow"].map(|name| common_dir.join(name)));
        readable.extend(
            ["HEAD", "index", "commondir", "gitdir"]
                .map(|name| git_dir.join(name))
                .into_iter()
                .chain([self.tools.clone()]),
        );
        for system in SYSTEM {
            bwrap.args(["--ro-bind-try", system, system]);
        }
        bwrap.arg("--bind").arg(self.home.join("tmp")).arg("/tmp");
        // A private folder inside a system one is covered, and a folder in /tmp that only holds mounts is not writable.
        let private = self.hidden.iter().filter(|path| SYSTEM.iter().any(|system| path.starts_with(system))).cloned();
        let in_tmp = readable
            .iter()
            .chain([worktree])
            .filter_map(|path| path.ancestors().skip(1).find(|dir| dir.parent() == Some(Path::new("/tmp"))));
        let mut covers: Vec<PathBuf> =
            private.chain(in_tmp.map(Path::to_owned)).collect::<BTreeSet<_>>().into_iter().collect();
        covers.dedup_by(|inner, outer| inner.starts_with(outer));
        bwrap.args(covers.iter().flat_map(|cover| [Path::new("--tmpfs"), cover]));
        bwrap.args(readable.iter().flat_map(|path| [Path::new("--ro-bind-try"), path, path]));
        bwrap.arg("--ro-bind").args([self.tools.join("config"), common_dir.join("config")]);
        bwrap.arg("--bind").args([&self.home, &self.home]).arg("--bind").args([worktree, worktree]);
        bwrap.arg("--ro-bind").args([worktree.join(".git"), worktree.join(".git")]);
        bwrap.args(
            covers
                .iter()
                .map(PathBuf::as_path)
                .chain([Path::new("/")])
                .flat_map(|dir| [Path::new("--remount-ro"), dir]),
        );
        bwrap.arg("--chdir").arg(worktree).args(["/bin/sh", "-c", line]);
        bwrap
    }
}

/// What the owner's command needs in order to start: its program, and a script that it hands to an interpreter.
fn programs(line: &str) -> Vec<PathBuf> {
    let words = shlex::split(line).unwrap_or_default();
    let mut words = words.iter().skip_while(|word| word.contains('='));
    let program = words
        .next()
        .filter(|word| !word.contains('/') || word.starts_with('/'))
        .and_then(|word| which::which(word).ok());
    let interprets = |program: &PathBuf| {
        ["sh", "bash", "python", "python3", "node", "ruby", "perl"].iter().any(|name| program.ends_with(name))
    };
    let script = words
        .next()
        .map(PathBuf::from)
        .filter(|path| program.iter().any(interprets) && path.is_absolute() && path.is_file());
    let with_target = |path: PathBuf| {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        // A program from npm needs its package, and the node that is installed beside it.
        match real.ancestors().filter(|dir| dir.ends_with("lib/node_modules")).last() {
            Some(modules) => vec![modules.to_owned(), path.parent().unwrap_or(&path).to_owned()],
            None => vec![path, real],
        }
    };
    program.into_iter().chain(script).flat_map(with_target).collect()
}
