//! Trying to break the record. After each trial it must be sound and hold every write that was
//! acknowledged.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::script::{Script, text};
use crate::shell::{self, Scratch, output};

#[derive(clap::Args)]
pub struct Options {
    /// How many commands to kill
    #[arg(long, default_value_t = 1000)]
    kills: usize,
    /// Chooses the commands, and the moments at which they are killed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave out the largest inputs, which a debug build cannot take in time
    #[arg(long)]
    skip_limits: bool,
    /// The binary to try [default: a release build]
    #[arg(long)]
    rigger: Option<PathBuf>,
}

/// The commands that write, as [scripts](Script). Where the last step has `{text}`, that must be in
/// the record if it succeeds.
const WRITES: &[&str] = &[
    "note {text} --kind pitfall --file src",
    "note {text} --kind next",
    "note --kind shipped --tag v0.{n}.0 {text}",
    "wish {text}",
    "wish spare-{n}; resolve {id} {text}",
    "wish spare-{n}; amend {id} {text}",
    "wish spare-{n}; retract {id} --why {text}",
    "wish spare-{n}; forget {id} --yes",
    "pin 1",
    "unpin 1",
    "task add {text}",
    "task edit 1 --description {n}",
    "task status 1 active",
    "task claim 1",
    "task snooze 1 --until 2w",
    "task unsnooze 1",
    "task freeze 1 --why {text}",
    "task add spare; task close {id}",
    "task add spare; task move {id} --before 1",
    r#"$ echo '{"id": {n}}' > issues; project set --source 'exec:cat ~/issues'; task pull"#,
    "version add v9.{n}.0 --task {text}",
    "version add v8.{n}.0; version plan v8.{n}.0 --week 2040-W01",
    "version add v7.{n}.0 --task spare; version remove v7.{n}.0",
    "doc add {text} --body text",
    "doc edit vision --body {text}",
    "doc add spare-{n} --body text; doc remove spare-{n}",
    "project set --about {n}",
    "project tier B",
    "project service s{n}",
    "project service s{n}; project rename s{n} t{n}",
    "project service s{n}; project remove s{n} --yes",
    "$ mkdir f{n}; project add {home}/f{n}",
    "$ mkdir f{n}; project add {home}/f{n}; project retire f{n} --why done",
    "$ mkdir f{n}; project add {home}/f{n}; project retire f{n} --why done; project unretire f{n}",
    "$ git init -q f{n}/r{n}; adopt {home}/f{n}",
    "link add orchard line --note {n}",
    "link add orchard line; link remove {id}",
    "retro --record",
    "session start",
    "session start; session end",
    "hook session-start",
    "session start; hook session-end",
    "setup claude --remove; setup claude",
    "gate",
    "$ git -C $PROJECT commit -q --allow-empty -m 'fix: {n}'; sync",
    "$ seq -f '## 2026-01-01 · Decision {n}.%g' 10 > $PROJECT/hub/DECISIONS.md; import",
    "$ echo '## 1.{n}.0 - 2026-01-01' > log; import --changelog {home}/log",
    "$ mkdir -p adr && echo '# Decision {n}' > adr/{n}-a.md; import --adr {home}/adr",
    r#"$ echo '{"id": "b{n}", "title": "spare"}' > beads; import --beads {home}/beads"#,
    r#"$ echo '{"type": "rigger", "format": 1, "project": "d{n}"}' > dump; import --dump {home}/dump"#,
    "export",
    "share",
    "backup --keep 2",
];

struct Trial {
    rigger: Scratch,
    acknowledged: Vec<String>,
    _root: tempfile::TempDir,
}

fn spawn(mut command: Command) -> Result<Child> {
    Ok(command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?)
}

impl Trial {
    fn new(program: &std::path::Path) -> Result<Self> {
        let root = tempfile::tempdir()?;
        let rigger = Scratch::new(
            program,
            root.path().join("home"),
            &root.path().join("orchard"),
        )?;
        for line in [
            "init -q",
            "commit -q --allow-empty -m start",
            "init -q --bare ../remote.git",
        ] {
            rigger.git(line)?;
        }
        for line in [
            "note first",
            "task add first",
            "doc add Vision --body first",
            "project set --gate true",
            "project service line",
            "export --hub hub",
        ] {
            rigger.run(line)?;
        }
        Ok(Self {
            rigger,
            acknowledged: Vec::new(),
            _root: root,
        })
    }

    fn spawn(&self, line: &str) -> Result<Child> {
        spawn(self.rigger.command(line))
    }

    fn check(&self, name: &str) -> Result<()> {
        self.rigger.run("doctor --deep")?;
        let dump = self.rigger.run("dump")?;
        let lost: Vec<_> = self
            .acknowledged
            .iter()
            .filter(|text| !dump.contains(*text))
            .collect();
        ensure!(lost.is_empty(), "{name}: acknowledged and lost: {lost:?}");
        println!(
            "{name}: sound, with all {} acknowledged writes",
            self.acknowledged.len()
        );
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<()> {
    crate::e2e::install(&[("bwrap", "bubblewrap")])?;
    let program = shell::rigger(options.rigger.as_deref(), "release")?;
    crowd(&mut Trial::new(&program)?)?;
    kills(&mut Trial::new(&program)?, options)?;
    disks(&mut Trial::new(&program)?)?;
    if options.skip_limits {
        Ok(())
    } else {
        limits(&Trial::new(&program)?)
    }
}

fn crowd(trial: &mut Trial) -> Result<()> {
    let decision =
        |at| format!("## 2026-01-01 · Decision {at}\n\nIt has its reason, number {at}.\n\n");
    fs::write(
        trial.rigger.dir.join("hub/DECISIONS.md"),
        (0..5000).map(decision).collect::<String>(),
    )?;
    let mut children = vec![
        trial.spawn("import")?,
        trial.spawn("share --remote ../remote.git")?,
    ];
    for round in 0..3 {
        let texts: Vec<String> = (0..64)
            .map(|writer| format!("w{round}x{writer}x"))
            .collect();
        let lines = texts.iter().map(|text| format!("note {text}")).chain(
            ["context", "find reason", "inbox", "digest"]
                .repeat(4)
                .into_iter()
                .map(String::from),
        );
        children.extend(
            lines
                .map(|line| trial.spawn(&line))
                .collect::<Result<Vec<_>>>()?,
        );
        trial.acknowledged.extend(texts);
    }
    for child in children {
        let ended = child.wait_with_output()?;
        ensure!(
            ended.status.success(),
            "a command in the crowd failed: {}",
            String::from_utf8_lossy(&ended.stderr)
        );
    }
    trial.check("64 writers beside readers, an import and an exchange")
}

fn kills(trial: &mut Trial, options: &Options) -> Result<()> {
    trial.rigger.run("share --remote ../remote.git")?;
    let mut rng = Rng::with_seed(options.seed);
    let mut killed = 0;
    let mut serial = 0;
    let mut usual = vec![Duration::from_millis(8); WRITES.len()];
    while killed < options.kills {
        serial += 1;
        let at = rng.usize(..WRITES.len());
        let number = serial.to_string();
        // Each command is killed somewhere within the time that it usually takes.
        let line = WRITES[at];
        let patience = usual[at].mul_f64(rng.f64() * 1.3);
        let killed_in_time = |command| {
            let mut child = spawn(command)?;
            let started = Instant::now();
            while started.elapsed() < patience && child.try_wait()?.is_none() {
                std::thread::sleep(Duration::from_micros(50));
            }
            child.kill()?;
            Ok(Some((child.wait_with_output()?, started.elapsed())))
        };
        let (ended, took) = Script(line)
            .play(&trial.rigger, &number, killed_in_time)?
            .context("a script has no command")?;
        match ended.status.code() {
            None => {
                killed += 1;
                usual[at] = usual[at].mul_f64(1.1);
            }
            Some(0) => usual[at] = took,
            Some(_) => anyhow::bail!(
                "after a kill, `{line}` failed: {}",
                String::from_utf8_lossy(&ended.stderr)
            ),
        }
        trial
            .acknowledged
            .extend((ended.status.success() && line.contains("{text}")).then(|| text(&number)));
    }
    trial.rigger.run("share")?;
    trial.check(&format!("{killed} kills"))?;

    // A restore that is killed leaves the old record or the new one, and here they hold the same.
    trial
        .rigger
        .run("share --off")
        .and(trial.rigger.run("backup"))?;
    let whole = Instant::now();
    let whole = trial.rigger.run("restore").map(|_| whole.elapsed())?;
    for _ in 0..options.kills / 25 {
        let mut child = trial.spawn("restore")?;
        std::thread::sleep(whole.mul_f64(rng.f64()));
        child.kill().and_then(|()| child.wait())?;
    }
    trial.check("killed restores")
}

fn disks(trial: &mut Trial) -> Result<()> {
    let data = trial.rigger.data();
    let confined = |mounts: &str, script: &str| {
        let mut bwrap = trial
            .rigger
            .other("bwrap", &format!("--dev-bind / / {mounts} sh -c"));
        output(
            bwrap
                .arg(script)
                .env("R", &trial.rigger.program)
                .env("KEPT", &data),
            b"",
        )
    };
    let read_only = r#""$R" context | grep -q first && ! "$R" note refused 2>&1"#;
    let said = confined(&format!("--ro-bind {0} {0}", data.display()), read_only)?;
    ensure!(
        said.contains("cannot be written"),
        "in a read-only directory: {said}"
    );

    let full = r#"cp "$KEPT/record.db" /mnt && export RIGGER_DATA_DIR=/mnt && "$R" session start >/dev/null || exit 1
        for n in $(seq 400); do "$R" note "f${n}x $(seq -s ' ' $n 2000)" >/dev/null 2>&1 && echo "f${n}x"; done
        cat /dev/zero >/mnt/filler 2>/dev/null
        "$R" backup >&2 && exit 1; "$R" session end >&2 && exit 1; ls /mnt/*.bak 2>/dev/null && exit 1
        "$R" context >/dev/null && rm "$KEPT"/record.db* && cp /mnt/record.db* "$KEPT""#;
    let written = confined("--size 2000000 --tmpfs /mnt", full)?;
    trial
        .acknowledged
        .extend(written.lines().map(str::to_owned));
    ensure!(
        (1..400).contains(&trial.acknowledged.len()),
        "the disk did not fill up"
    );
    trial.check("a read-only directory and a full disk")
}

/// Each stated limit, just within it and far beyond it, under a cap on memory and time.
fn limits(trial: &Trial) -> Result<()> {
    let text = |bytes: usize| format!("yes 'many words of text' | head -c {bytes} |");
    let message = r#"(printf '{"cwd":"'; head -c 20000000 /dev/zero | tr '\0' x; printf '"}\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n') |"#;
    for (input, line, said) in [
        (text(256 << 10), "note -", "Recorded"),
        ("yes |".into(), "note -", "256 KiB"),
        (text(1000), "task add -", "Added"),
        (text(1002), "task add -", "1,000 characters"),
        (text(4 << 10), "find -", "text"),
        ("yes |".into(), "find -", "4 KiB"),
        (text(64 << 20), "doc add Large --body -", "Wrote"),
        (String::new(), "find words --kind document", "text"),
        ("yes |".into(), "doc add Larger --body -", "64 MiB"),
        ("truncate -s 4G hub/DIARY.md;".into(), "import", "64 MiB"),
        (message.into(), "hook stop", "8 MiB"),
        (message.into(), "mcp", "\"id\":1"),
    ] {
        let script = format!(
            "ulimit -v 1500000; ulimit -t 30; {input} timeout 60 \"$R\" {line} 2>&1; test $? -le 1"
        );
        let printed = output(
            trial
                .rigger
                .other("sh", "-c")
                .arg(script)
                .env("R", &trial.rigger.program),
            b"",
        )?;
        ensure!(
            printed.contains(said),
            "`{line}` did not say '{said}': {printed:.300}"
        );
    }
    trial
        .rigger
        .run("doctor --deep")
        .map(|_| println!("each limit: held within 1.5 GB and 30 s"))
}
