//! The command line of bubblewrap: a file system built from nothing, and a network with nothing on
//! it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rigger_ops::{Error, Result};
use rigger_os::process::{self, Output};

/// What programs need to run.
const SYSTEM: [&str; 10] = [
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
];
/// What they need to look a name up on the machine's own network.
const RESOLVER: &str = "/run/systemd/resolve";
const ISOLATION: [&str; 9] = [
    "--unshare-all",
    "--die-with-parent",
    "--new-session",
    "--cap-drop",
    "ALL",
    "--proc",
    "/proc",
    "--dev",
    "/dev",
];

/// Fails unless bubblewrap is there and can make a sandbox on this machine.
pub fn check_available() -> Result<()> {
    let mut trial = Command::new("bwrap");
    trial
        .args(["--ro-bind", "/", "/"])
        .args(ISOLATION)
        .arg("true");
    let why = match process::run(&mut trial, &[], Output::Capture, Duration::from_secs(10)) {
        Ok(outcome) if outcome.succeeded() => return Ok(()),
        Ok(outcome) => outcome.complaint(),
        Err(_) => "bubblewrap is not installed".to_owned(),
    };
    let hint = "on Linux, install the package bubblewrap; `--sandbox off` runs the assistant with \
                all of your rights";
    Err(Error::refused(
        format!("there is no sandbox to run in: {why}"),
        hint,
    ))
}

/// All that a command in the sandbox can reach.
#[derive(Debug, Default)]
pub(super) struct Reach {
    /// The command stands in the first.
    pub writable: Vec<PathBuf>,
    pub readable: BTreeSet<PathBuf>,
    /// Read-only files, each with the path that it is seen at.
    pub stand_ins: Vec<(PathBuf, PathBuf)>,
    /// Private folders, which must not show through a system one.
    pub hidden: Vec<PathBuf>,
    /// What is seen as `/tmp`.
    pub tmp: Option<PathBuf>,
    pub has_host_network: bool,
}

fn is_in_the_system(path: &Path) -> bool {
    SYSTEM.iter().any(|system| path.starts_with(system))
}

impl Reach {
    /// The command, to which the program and its arguments are still to be added.
    pub fn command(mut self) -> Command {
        let mut bwrap = Command::new(which::which("bwrap").unwrap_or("bwrap".into()));
        bwrap.args(ISOLATION);
        for system in SYSTEM {
            bwrap.args(["--ro-bind-try", system, system]);
        }
        if self.has_host_network {
            bwrap.args(["--share-net", "--ro-bind-try", RESOLVER, RESOLVER]);
        }
        if let Some(tmp) = &self.tmp {
            bwrap.arg("--bind").arg(tmp).arg("/tmp");
        }
        let is_covered = |path: &Path| self.hidden.iter().any(|hidden| path.starts_with(hidden));
        self.readable
            .retain(|path| path.exists() && (is_covered(path) || !is_in_the_system(path)));
        let covers = self.covers();
        for cover in &covers {
            bwrap.arg("--tmpfs").arg(cover);
        }
        for path in &self.readable {
            bwrap.arg("--ro-bind-try").args([path, path]);
        }
        for dir in &self.writable {
            bwrap.arg("--bind").args([dir, dir]);
        }
        for (file, path) in &self.stand_ins {
            bwrap.arg("--ro-bind").args([file, path]);
        }
        for dir in covers.iter().map(PathBuf::as_path).chain([Path::new("/")]) {
            bwrap.arg("--remount-ro").arg(dir);
        }
        bwrap.args(
            self.writable
                .first()
                .into_iter()
                .flat_map(|dir| [Path::new("--chdir"), dir]),
        );
        bwrap
    }

    /// A private folder inside a system one is covered, and a folder in `/tmp` that only holds
    /// mounts is not writable.
    fn covers(&self) -> Vec<PathBuf> {
        let private = self
            .hidden
            .iter()
            .filter(|path| is_in_the_system(path))
            .cloned();
        let top_in_tmp = |path: &PathBuf| {
            path.ancestors()
                .skip(1)
                .find(|dir| dir.parent() == Some(Path::new("/tmp")))
                .map(Path::to_owned)
        };
        let in_tmp = self
            .readable
            .iter()
            .chain(&self.writable)
            .filter_map(top_in_tmp);
        let mut covers = Vec::from_iter(private.chain(in_tmp).collect::<BTreeSet<_>>());
        covers.dedup_by(|inner, outer| inner.starts_with(outer));
        covers
    }
}

/// What the owner's command needs in order to start: its program, and a script that it hands to an
/// interpreter.
pub(super) fn programs(line: &str) -> Vec<PathBuf> {
    let words = shlex::split(line).unwrap_or_default();
    let mut words = words.iter().skip_while(|word| word.contains('='));
    let program = words
        .next()
        .filter(|word| !word.contains('/') || word.starts_with('/'))
        .and_then(|word| which::which(word).ok());
    let interprets = |program: &PathBuf| {
        ["sh", "bash", "python", "python3", "node", "ruby", "perl"]
            .iter()
            .any(|name| program.ends_with(name))
    };
    let script = words
        .next()
        .map(PathBuf::from)
        .filter(|path| program.iter().any(interprets) && path.is_absolute() && path.is_file());
    let with_target = |path: PathBuf| {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        // A program from npm needs its package, and the node that is installed beside it.
        match real
            .ancestors()
            .filter(|dir| dir.ends_with("node_modules"))
            .last()
        {
            Some(modules) => vec![
                modules.to_owned(),
                path.parent().unwrap_or(&path).to_owned(),
            ],
            None => vec![path, real],
        }
    };
    program
        .into_iter()
        .chain(script)
        .flat_map(with_target)
        .collect()
}
