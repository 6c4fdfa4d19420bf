//! Where a run's commands execute: under bubblewrap, with an emptied environment.

mod bubblewrap;
mod login;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use rigger_core::text::shell_word;
use rigger_git::Branch;
use rigger_ops::{Context, Error, Result};
use rigger_os::process;

use self::bubblewrap::{Reach, programs};
use crate::config::{Config, Switch};
use crate::journal::Journal;
use crate::mask::Mask;

pub use self::bubblewrap::check_available;

/// These say nothing of the user, and programs misbehave without them.
const HARMLESS: [&str; 5] = ["LANG", "LC_ALL", "TZ", "SYSTEMROOT", "COMSPEC"];
/// Where the sandbox sees the socket that leads out of its network.
const WAY_OUT: &str = "/run/rigger/way-out";

/// A checkout and the home that goes with it.
#[derive(Debug, Clone)]
pub(crate) struct Room {
    pub dir: PathBuf,
    pub home: PathBuf,
}

/// The parts of a sandbox that need no settings, which is all that git needs.
pub(crate) struct Walls<'a> {
    pub is_on: bool,
    branch: &'a Branch,
    objects: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
}

impl<'a> Walls<'a> {
    pub fn new(cx: &Context, branch: &'a Branch, is_on: bool) -> Self {
        let user = std::env::home_dir().unwrap_or_default();
        let mut objects = branch.borrowed_objects();
        objects.push(branch.common_dir.join("objects"));
        Self {
            is_on,
            branch,
            objects,
            hidden: vec![
                cx.path(user),
                cx.path(&cx.settings.data_dir),
                branch.origin.clone(),
            ],
        }
    }

    fn reach(&self, writable: &[&Path]) -> Reach {
        Reach {
            writable: writable.iter().map(|dir| dir.to_path_buf()).collect(),
            readable: self.objects.iter().cloned().collect(),
            hidden: self.hidden.clone(),
            ..Reach::default()
        }
    }

    /// A `git` that can write only `writable`, and has no network.
    pub fn git(&self, writable: &[&Path]) -> Command {
        let program = which::which("git").unwrap_or("git".into());
        let mut git = Command::new(&program);
        if self.is_on {
            let mut reach = self.reach(writable);
            reach.readable.extend(programs("git"));
            // A git that lives in its own prefix has its libraries there.
            let real = program.canonicalize().unwrap_or(program);
            reach
                .readable
                .extend(real.ancestors().nth(2).map(|prefix| prefix.join("lib")));
            git = reach.command();
            git.arg(real);
        }
        git.env_clear().envs(
            ["PATH", "SYSTEMROOT"]
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        git.current_dir(writable.first().copied().unwrap_or(&self.branch.common_dir));
        git
    }
}

pub(crate) struct Sandbox<'a> {
    pub walls: Walls<'a>,
    /// Where the assistant works.
    pub work: Room,
    /// Ours, and read-only inside: the `rigger` that reaches the supervisor, and files that stand
    /// in for others.
    tools: PathBuf,
    program: PathBuf,
    /// The files and folders that the owner has named.
    named: Vec<PathBuf>,
    /// For each login with a refresh token, the copy without it and the login's own path.
    disarmed: Vec<(PathBuf, PathBuf)>,
    pub variables: Vec<(String, OsString)>,
    pub mask: Mask,
    /// The ports of this machine that are open to the run, unless it has the machine's whole
    /// network.
    pub ports: Option<Vec<u16>>,
}

impl<'a> Sandbox<'a> {
    /// Makes the run's home. This comes before the run can have put links there.
    pub fn prepare(
        cx: &Context,
        journal: &Journal,
        branch: &'a Branch,
        config: &Config,
        is_on: bool,
    ) -> Result<Self> {
        let given = |name: &str| Some((name.to_owned(), cx.settings.variable(name)?.to_owned()));
        let passed: Vec<(String, String)> = config
            .agent_env
            .iter()
            .flatten()
            .filter_map(|name| given(name))
            .collect();
        let has_own_network = is_on && config.host_network != Some(Switch::On);
        let mut ports = config.allowed_ports.clone().unwrap_or_default();
        ports.extend(
            passed
                .iter()
                .filter_map(|(name, value)| crate::network::local_model_port(name, value)),
        );
        let harmless = HARMLESS.into_iter().filter_map(given);
        let mut sandbox = Self {
            walls: Walls::new(cx, branch, is_on),
            work: Room {
                dir: branch.worktree.clone(),
                home: journal.path("home"),
            },
            tools: journal.path("tools"),
            program: cx.settings.program(),
            named: config.agent_files.clone().unwrap_or_default(),
            disarmed: Vec::new(),
            mask: Mask::of_variables(&passed),
            variables: harmless
                .chain(passed)
                .map(|(name, value)| (name, value.into()))
                .collect(),
            ports: has_own_network.then_some(ports),
        };
        sandbox
            .make_tools()
            .and_then(|()| sandbox.furnish(&sandbox.work.home))
            .map_err(Error::at(&journal.dir))?;
        Ok(sandbox)
    }

    fn make_tools(&mut self) -> io::Result<()> {
        fs::create_dir_all(&self.tools)?;
        process::link(
            &self.program,
            &self
                .tools
                .join(self.program.file_name().unwrap_or_default()),
        )?;
        let sha256 = "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n";
        let format = if self.walls.branch.base.len() > 40 {
            sha256
        } else {
            ""
        };
        fs::write(self.tools.join("config"), format!("[core]\n{format}"))?;
        for login in self.named.iter().flat_map(|path| login::find(path)) {
            self.mask.add_secrets(login.secrets);
            if let Some(text) = login.disarmed {
                let copy = self.tools.join(format!("login-{}", self.disarmed.len()));
                fs::write(&copy, text)?;
                self.disarmed.push((copy, login.path));
            }
        }
        Ok(())
    }

    /// The socket on which the supervisor answers for the run's network.
    pub fn way_out(&self) -> PathBuf {
        self.tools.join("way-out")
    }

    /// Makes a home that has only what the owner named.
    pub fn furnish(&self, home: &Path) -> io::Result<()> {
        let user = std::env::home_dir().unwrap_or_default();
        fs::create_dir_all(home.join("tmp"))?;
        for path in &self.named {
            let Ok(relative) = path.strip_prefix(&user) else {
                continue;
            };
            // One inside a named folder is there already, and writing it would go through the link.
            if self
                .named
                .iter()
                .any(|other| other != path && other.starts_with(&user) && path.starts_with(other))
            {
                continue;
            }
            let inside = home.join(relative);
            fs::create_dir_all(inside.parent().unwrap_or(home))?;
            let disarmed = self
                .disarmed
                .iter()
                .find(|(_, login)| login == path)
                .map(|(copy, _)| copy);
            // A file is copied, since assistants write to their settings.
            if path.is_file() {
                fs::copy(disarmed.unwrap_or(path), inside)?;
            } else {
                process::link(path, &inside)?;
            }
        }
        // Codex starts login shells, and the system's profile gives those another `PATH`.
        let profile = format!(
            "export PATH={}\n",
            shell_word(&self.search_path().to_string_lossy())
        );
        for name in [".profile", ".zprofile"] {
            match fs::File::create_new(home.join(name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => created?.write_all(profile.as_bytes())?,
            }
        }
        Ok(())
    }

    fn search_path(&self) -> OsString {
        let search = std::env::var_os("PATH").unwrap_or_default();
        let dirs = [self.tools.clone()]
            .into_iter()
            .chain(std::env::split_paths(&search));
        std::env::join_paths(dirs).unwrap_or(search.clone())
    }

    /// A command that has a shell run `line` in `room`.
    pub fn shell(&self, room: &Room, line: &str) -> Command {
        let mut command = if self.walls.is_on {
            self.confined(room, line)
        } else {
            process::shell(line)
        };
        // Through the environment and not as arguments, where any user could read them.
        command
            .current_dir(&room.dir)
            .env_clear()
            .envs(self.variables.iter().cloned());
        command.env("PATH", self.search_path());
        command
            .env("HOME", &room.home)
            .env("TMPDIR", room.home.join("tmp"))
            .env("RIG_TASK_WORKSPACE", &room.dir);
        command
    }

    fn confined(&self, room: &Room, line: &str) -> Command {
        let Branch {
            worktree,
            common_dir,
            git_dir,
            ..
        } = self.walls.branch;
        let mut reach = self.walls.reach(&[&room.dir, &room.home]);
        reach.tmp = Some(room.home.join("tmp"));
        reach
            .readable
            .extend([self.tools.clone(), self.program.clone()]);
        reach
            .readable
            .extend(self.named.iter().cloned().chain(programs(line)));
        reach.stand_ins.clone_from(&self.disarmed);
        if room.dir == *worktree {
            reach.readable.extend(
                ["refs", "packed-refs", "HEAD", "shallow"].map(|name| common_dir.join(name)),
            );
            reach
                .readable
                .extend(["HEAD", "index", "commondir", "gitdir"].map(|name| git_dir.join(name)));
            reach
                .stand_ins
                .push((self.tools.join("config"), common_dir.join("config")));
            reach
                .stand_ins
                .push((worktree.join(".git"), worktree.join(".git")));
        }
        let Some(ports) = &self.ports else {
            let mut bwrap = Reach {
                has_host_network: true,
                ..reach
            }
            .command();
            bwrap.args(["/bin/sh", "-c", line]);
            return bwrap;
        };
        reach.stand_ins.push((self.way_out(), WAY_OUT.into()));
        let mut bwrap = reach.command();
        bwrap.arg(&self.program).args(["run", "relay", WAY_OUT]);
        bwrap
            .args(ports.iter().map(|port| format!("--port={port}")))
            .args(["--", line]);
        bwrap
    }
}
