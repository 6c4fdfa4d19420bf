//! A scratch world for driving the real binaries: an empty environment, a home of its own, and a
//! clock that ticks one second for each command.

use std::fmt;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;

/// Monday 2027-01-04, 09:00 UTC.
const START: i64 = 1_799_053_200;

/// A binary of this workspace. `cargo test --workspace` builds them; `RIGGER_BIN_DIR` names others.
pub fn binary(name: &str) -> PathBuf {
    let beside = std::env::current_exe()
        .expect("the test has a path")
        .ancestors()
        .nth(2)
        .map(Path::to_owned);
    let dir = std::env::var_os("RIGGER_BIN_DIR")
        .map(PathBuf::from)
        .or(beside)
        .unwrap_or_default();
    let path = dir
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION);
    assert!(
        path.exists(),
        "{} is not built: run `cargo test --workspace`",
        path.display()
    );
    path
}

/// A directory to run commands in, with the variables that they get.
#[derive(Clone)]
pub struct Shell {
    pub dir: PathBuf,
    pub root: PathBuf,
    variables: Vec<(String, String)>,
    clock: Arc<AtomicI64>,
    _scratch: Arc<tempfile::TempDir>,
}

/// All that the user saw.
#[derive(Debug, Clone)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub code: Option<i32>,
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stderr
            .lines()
            .try_for_each(|line| writeln!(f, "! {line}"))?;
        f.write_str(&self.stdout)?;
        if self.code == Some(0) {
            Ok(())
        } else {
            writeln!(f, "[exit {}]", self.code.unwrap_or(-1))
        }
    }
}

impl Default for Shell {
    fn default() -> Self {
        let scratch = tempfile::tempdir().expect("a scratch directory");
        let root = dunce::canonicalize(scratch.path()).expect("the scratch directory exists");
        fs::create_dir(root.join("home")).expect("a scratch home");
        let at = |name: &str| root.join(name).display().to_string();
        let inherited = ["PATH", "SYSTEMROOT", "COMSPEC"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var(name).ok()?)));
        let mut variables = vec![
            ("HOME", at("home")),
            ("RIGGER_DATA_DIR", at("data")),
            ("TZ", "UTC".into()),
        ];
        variables.extend(inherited.chain([("GIT_CONFIG_NOSYSTEM", "1".into())]));
        for (name, email) in [
            ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"),
            ("GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"),
        ] {
            variables.extend([
                (name, "Tester".into()),
                (email, "tester@example.com".into()),
            ]);
        }
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        Self {
            dir: root.clone(),
            root,
            variables,
            clock: Arc::new(START.into()),
            _scratch: Arc::new(scratch),
        }
    }
}

impl Shell {
    /// A new world with one repository, `orchard`, that has one commit and is recorded.
    pub fn orchard() -> Self {
        let shell = Self::default().repo("orchard");
        shell.commit("chore: start");
        shell.ok("context");
        shell
    }

    /// Machines with a record each, and the bare remote `remote.git` that they have not joined yet.
    pub fn strangers<const N: usize>() -> [Self; N] {
        let world = Self::default();
        world.git("init -q --bare remote.git");
        std::array::from_fn(|at| {
            let machine = world
                .cd(format!("m{at}/orchard"))
                .env("RIGGER_DATA_DIR", world.root.join(format!("m{at}/data")))
                .env("GIT_AUTHOR_NAME", format!("machine{at}"));
            machine.ok("project add .");
            machine
        })
    }

    /// The same, after each has joined.
    pub fn team<const N: usize>() -> [Self; N] {
        let team = Self::strangers();
        team.iter().for_each(Self::join);
        team
    }

    pub fn join(&self) {
        self.ok("share --remote ../../remote.git");
    }

    pub fn remote(&self) -> Self {
        self.cd(self.root.join("remote.git"))
    }

    /// All that the remote's refs reach, their history included.
    pub fn remote_text(&self) -> String {
        self.remote().git("log -p --all")
    }

    /// Runs each line of `script`, which must all succeed.
    #[track_caller]
    pub fn all_ok(&self, script: &str) {
        for line in script
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
        {
            self.ok(line);
        }
    }

    /// The same world, from another directory, which is made if need be.
    pub fn cd(&self, dir: impl AsRef<Path>) -> Self {
        let dir = self.dir.join(dir);
        fs::create_dir_all(&dir).expect("the directory can be made");
        Self {
            dir: dunce::canonicalize(dir).expect("the directory exists"),
            ..self.clone()
        }
    }

    pub fn repo(&self, name: &str) -> Self {
        let shell = self.cd(self.root.join(name));
        shell.git("init -q -b main");
        shell
    }

    pub fn env(&self, name: &str, value: impl AsRef<Path>) -> Self {
        let mut shell = self.clone();
        shell
            .variables
            .push((name.to_owned(), value.as_ref().display().to_string()));
        shell
    }

    /// Each look at the clock moves it on by a second.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_second(self.clock.fetch_add(1, SeqCst)).expect("the clock is in range")
    }

    pub fn pass_hours(&self, hours: i64) {
        self.clock.fetch_add(hours * 3600, SeqCst);
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let now = self.now().to_string();
        let mut command = Command::new(program);
        command
            .args(shlex::split(line).expect("the quotes are closed"))
            .current_dir(&self.dir)
            .env_clear();
        command
            .envs(["RIGGER_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, &now)))
            .envs(self.variables.clone());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(binary("rigger"), line)
            .spawn()
            .expect("rigger starts")
    }

    pub fn wait(&self, child: Child) -> Output {
        let output = child
            .wait_with_output()
            .expect("the child can be waited for");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output {
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            code: output.status.code(),
        }
    }

    pub fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = self.spawn(line);
        // A command that refuses its input stops reading it.
        let _ = child
            .stdin
            .take()
            .expect("standard input is piped")
            .write_all(input.as_ref());
        self.wait(child)
    }

    pub fn run(&self, line: &str) -> Output {
        self.wait(self.spawn(line))
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.code, Some(0), "rigger {line}\n{output}");
        output.stdout
    }

    /// The standard error of a command that must fail.
    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.code, Some(1), "rigger {line}\n{output}");
        output.stderr
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("--json {line}")))
            .expect("the output is one JSON document")
    }

    /// What a hook of the conversation `id` puts before its assistant.
    #[track_caller]
    pub fn hook(&self, id: &str, line: &str, mut input: Value) -> String {
        input["cwd"] = self.dir.to_str().into();
        input["session_id"] = id.into();
        let output = self.feed(&format!("hook {line}"), input.to_string());
        assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
        let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        let said = reply["hookSpecificOutput"]["additionalContext"].as_str();
        said.unwrap_or_default().to_owned()
    }

    /// Runs all of `lines` at the same time.
    pub fn at_once(&self, lines: impl IntoIterator<Item = String>) -> Vec<Output> {
        let children: Vec<Child> = lines.into_iter().map(|line| self.spawn(&line)).collect();
        children.into_iter().map(|child| self.wait(child)).collect()
    }

    /// Each line of `script` as a command, with all that it printed.
    pub fn transcript(&self, script: &str) -> String {
        let lines = script
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let text: String = lines
            .map(|line| format!("$ rigger {line}\n{}\n", self.run(line)))
            .collect();
        text.replace(&*self.root.to_string_lossy(), "~")
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let output = self.wait(self.command("git", line).spawn().expect("git is installed"));
        assert_eq!(output.code, Some(0), "git {line}\n{output}");
        output.stdout.trim().to_owned()
    }

    /// Commits a new file under `subject`.
    pub fn commit(&self, subject: &str) {
        self.write(&format!("file-{}", self.clock.load(SeqCst)), subject);
        self.git("add -A");
        self.git(&format!("commit -q -m '{subject}'"));
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().expect("a file has a folder"))
            .and_then(|()| fs::write(&path, bytes))
            .expect("the file can be written");
        let now =
            std::time::UNIX_EPOCH + Duration::from_secs(self.clock.load(SeqCst).unsigned_abs());
        fs::File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.set_modified(now))
            .expect("the file can be dated");
        path
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.dir.join(name)).expect("the file can be read")
    }

    /// Replaces text in a file, as a person would.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{old} is not in\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// A shell script that can be run.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let source = self.write(
            &format!("{}/scripts/{name}.source", self.root.display()),
            format!("#!/bin/sh\n{body}\n"),
        );
        let path = source.with_file_name(name);
        // A file that this process has open for writing while another test forks cannot be
        // executed.
        assert!(
            Command::new("install")
                .arg(&source)
                .arg(&path)
                .status()
                .expect("install runs")
                .success()
        );
        path
    }

    pub fn data(&self) -> PathBuf {
        self.variables
            .iter()
            .rfind(|(name, _)| name == "RIGGER_DATA_DIR")
            .map(|(_, dir)| dir.into())
            .unwrap_or_default()
    }

    /// The files under `dir` whose bytes hold `needle`.
    pub fn files_holding(&self, dir: &Path, needle: &str) -> Vec<PathBuf> {
        let holds = |path: &PathBuf| {
            fs::read(path).is_ok_and(|bytes| {
                bytes
                    .windows(needle.len())
                    .any(|it| it == needle.as_bytes())
            })
        };
        walkdir::WalkDir::new(dir)
            .into_iter()
            .flatten()
            .map(walkdir::DirEntry::into_path)
            .filter(holds)
            .collect()
    }
}

/// One field of each object in a JSON array, as text.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    list.as_array()
        .expect("a JSON array")
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// Waits for something that another process does.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "it never happened that {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Has every machine exchange until all have the same record.
#[track_caller]
pub fn settle(team: &[Shell]) {
    for machine in team.iter().chain(team) {
        machine.ok("share");
    }
    // How a machine's own commands ended stays on it.
    let travelling = |machine: &Shell| {
        let dump = machine.ok("dump");
        dump.lines()
            .filter(|line| !line.contains(r#""author":"rigger""#))
            .collect::<Vec<_>>()
            .join("\n")
    };
    for machine in team {
        assert_eq!(travelling(machine), travelling(&team[0]));
        assert!(
            machine
                .ok("share")
                .contains("received nothing, sent nothing")
        );
    }
}
