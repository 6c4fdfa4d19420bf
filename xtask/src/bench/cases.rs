//! What is timed. In a command, `{n}` stands for a number that differs from run to run.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::generate::{COMMON_WORD, Prose, RARE_WORD, Shape, repository};
use super::live::Server;
use super::measure::{Probe, Sample, heading, process, timed};
use super::{Bench, Pair};
use crate::shell::{Scratch, empty_dir, output};

const RIVAL: &str = "0.33";

/// Commands that both programs have. Those before a `;` prepare the run and are not timed.
const BOTH: &[&str] = &[
    "context p0",
    "context p0 --json --explain",
    "inbox",
    "digest",
    "show p0",
    "pick",
    "next",
    "week",
    "calendar",
    "release-day",
    "retro",
    "project tier --suggest",
    "link drift",
    "project list",
    "version show p0",
    "doc show p0 vision",
    "doc list p0",
    "rules p0",
    "why --principles",
    "open p0 --print",
    "sync p0",
    "note p0 'run {n}'",
    "note p0 'read {n}'; event p0 {id}",
    "wish p0 'run {n}'; resolve p0 {id}",
    "task status 1 new; task status 1 active",
    "version add p0 v2.0.0 --title 'run {n}'",
    "doc edit p0 vision --body 'run {n}'",
    "project set p0 --about 'run {n}'",
    "gate p0",
    "session end p0; session start p0",
    "session start p0; session draft p0",
    "session start p0; note p0 'run {n}'; session end p0",
    "doctor",
    "backup --keep 1",
];

const OURS: &[&str] = &[
    "context p0 --about 'why is the cache quincunx slow'",
    "context p0 --file src/file1.rs",
    "task list p0",
    "task ready p0",
    "task add p0 'run {n}' --version none; task close {id}",
    "note p0 'run {n}'; amend p0 {id} 'amended {n}'",
    "session list p0",
    "run list p0",
];

const PAGES: &[&str] =
    &["/", "/inbox", "/calendar", "/runs", "/p/p0", "/p/p0/timeline", "/p/p0/diary", "/p/p0/packet", "/search?q=cache"];

fn unique(run: usize) -> String {
    format!("{}-{run}", std::process::id())
}

fn script(scratch: &Scratch, script: &str, run: usize) -> Result<Sample> {
    let script = script.replace("{n}", &unique(run));
    let (preparation, last) = script.rsplit_once("; ").unwrap_or(("", &script));
    let mut id = String::new();
    for line in preparation.split("; ").filter(|line| !line.is_empty()) {
        let made = scratch.json(line)?;
        id = [&made["event"]["id"], &made["task"]["id"]]
            .into_iter()
            .find(|id| !id.is_null())
            .map(Value::to_string)
            .unwrap_or_default();
    }
    process(scratch.command(&last.replace("{id}", &id)), "")
}

impl Bench<'_> {
    fn both(&self, pair: &Pair, line: &str) -> Result<()> {
        self.compare(
            &name(line),
            &mut |run| script(&pair.ours, line, run),
            Some(&mut |run| script(&pair.theirs, line, run)),
        )
    }

    fn hook(&self, ours: &Scratch, moment: &str, before: Option<&str>) -> Result<()> {
        let input = |run| {
            json!({"cwd": ours.dir, "session_id": unique(run), "tool_input": {"file_path": "src/file1.rs"}}).to_string()
        };
        let mut fire = |run| {
            before.map(|before| process(ours.command(&format!("hook {before}")), &input(run))).transpose()?;
            let sample = process(ours.command(&format!("hook {moment}")), &input(run));
            process(ours.command("hook session-end"), &input(run)).and(sample)
        };
        self.compare(&format!("`hook {moment}`"), &mut fire, None)
    }

    fn tools(&self, pair: &Pair) -> Result<()> {
        let (mut ours, mut theirs) = (Server::mcp(&pair.ours)?, Server::mcp(&pair.theirs)?);
        // One of the generated events, which have the same ids in both records.
        let event = pair.ours.json("find cache --project p0 --limit 1")?["events"][0]["id"].clone();
        for (tool, arguments, do_both_have_it) in [
            ("context", json!({}), true),
            ("event", json!({"id": event}), true),
            ("plan", json!({}), true),
            ("record_finding", json!({"text": "run {n}"}), true),
            ("set_next_step", json!({"text": "run {n}"}), true),
            ("find", json!({"query": RARE_WORD}), false),
            ("doc", json!({"slug": "vision"}), false),
        ] {
            let call = |server: &mut Server, run| {
                let mut arguments: Value = serde_json::from_str(&arguments.to_string().replace("{n}", &unique(run)))?;
                arguments["project"] = "p0".into();
                timed(|| server.ask("tools/call", &json!({"name": tool, "arguments": arguments})))
            };
            let theirs: Probe = &mut |run| call(&mut theirs, run);
            self.compare(&format!("MCP `{tool}`"), &mut |run| call(&mut ours, run), do_both_have_it.then_some(theirs))?;
        }
        Ok(())
    }

    /// Sending one event, beside a plain fetch, commit and push of one small file.
    fn share(&self, ours: &Scratch) -> Result<()> {
        let root = ours.home.with_file_name("share");
        empty_dir(&root)?;
        let plain = Scratch::new(&ours.program, root.join("home"), &root.join("plain"))?;
        let remote = format!("file://{}", root.join("remote.git").display());
        for line in [
            "init -q --bare ../remote.git",
            "init -q -b main",
            "commit -q --allow-empty -m start",
            &format!("push -q {remote} main"),
        ] {
            plain.git(line)?;
        }
        let first = process(ours.command(&format!("share p0 --remote {remote}")), "")?;
        let size = || {
            walkdir::WalkDir::new(root.join("remote.git/objects"))
                .into_iter()
                .flatten()
                .filter(|it| it.file_type().is_file())
                .filter_map(|it| it.metadata().ok())
                .map(|it| it.len())
                .sum::<u64>()
        };
        let whole = size();
        script(ours, "note p0 'one {n}'; share p0", 0)?;
        println!(
            "\nThe first exchange took {:.1} s and left {} MB on the remote. One more event added {} KB.",
            first.time.as_secs_f64(),
            whole >> 20,
            (size() - whole) >> 10
        );
        heading("Sharing a record of 100,000 events", "plain git");
        let mut by_git = |run| {
            fs::write(plain.dir.join("file"), unique(run))?;
            let lines = [
                &format!("fetch -q {remote} main"),
                "add file",
                "commit -q -m more",
                &format!("push -q {remote} main"),
            ];
            timed(|| lines.iter().try_for_each(|line| plain.git(line).map(drop)))
        };
        self.compare(
            "`share`, one new event",
            &mut |run| script(ours, "note p0 'shared {n}'; share p0", run),
            Some(&mut by_git),
        )?;
        ours.run("share p0 --off").map(drop)
    }
}

fn name(script: &str) -> String {
    let last = script.rsplit("; ").next().unwrap_or(script);
    format!(
        "`{}`",
        last.replace(" p0", "").replace("'run {n}'", "TEXT").replace("'amended {n}'", "TEXT").replace("{id}", "ID")
    )
}

/// The timed commands write, and the next run must find the record as it was generated.
fn copied(original: &Scratch) -> Result<Scratch> {
    let copy = Scratch { home: original.home.with_extension("copy"), ..original.clone() };
    empty_dir(&copy.home)?;
    output(copy.other("cp", "-r").arg(original.data()).arg(&copy.home), b"")?;
    output(&mut copy.other("sync", ""), b"").map(|_| copy)
}

pub fn record(bench: &Bench, shape: &Shape) -> Result<()> {
    let generated = bench.generated(shape)?;
    let pair = Pair { ours: copied(&generated.ours)?, theirs: copied(&generated.theirs)? };
    let Pair { ours, theirs } = &pair;
    heading(shape.title, RIVAL);
    bench.compare("`/bin/true`", &mut |_| process(ours.other("/bin/true", ""), ""), None)?;
    let searches = [RARE_WORD, COMMON_WORD].map(|word| format!("find {word}"));
    searches.iter().map(String::as_str).chain(BOTH.iter().copied()).try_for_each(|line| bench.both(&pair, line))?;
    for line in OURS {
        bench.compare(&name(line), &mut |run| script(ours, line, run), None)?;
    }
    bench.tools(&pair)?;
    for (moment, before) in [
        ("file", None),
        ("stop", Some("session-start")),
        ("session-start", None),
        ("session-end", Some("session-start")),
    ] {
        bench.hook(ours, moment, before)?;
    }
    let mut web = None;
    for page in PAGES {
        let mut get = |_| {
            let web: &Server = match &mut web {
                Some(web) => web,
                none => none.insert(Server::web(ours)?),
            };
            timed(|| web.get(page))
        };
        bench.compare(&format!("page `{page}`"), &mut get, None)?;
    }
    // Last, since a hub changes what `session end` does.
    if shape.name == "million" && "`session end`, with a hub".contains(&bench.options.case) {
        for copy in [ours, theirs] {
            fs::create_dir(copy.home.join("hub"))?;
            copy.run(&format!("export p0 --hub '{}'", copy.home.join("hub").display()))?;
        }
        let line = "session start p0; note p0 'run {n}'; session end p0";
        bench.compare(
            "`session end`, with a hub",
            &mut |run| script(ours, line, run),
            Some(&mut |run| script(theirs, line, run)),
        )?;
    }
    println!("\n{}", fs::read_to_string(generated.ours.home.join("ready"))?);
    (shape.name == "100k" && "`share`".contains(&bench.options.case)).then(|| bench.share(ours)).transpose()?;
    [ours, theirs].iter().try_for_each(|copy| Ok(fs::remove_dir_all(&copy.home)?))
}

fn afresh(scratch: &Scratch) -> Result<()> {
    empty_dir(&scratch.home)?;
    scratch.run("init").and(scratch.run("project add .")).map(drop)
}

pub fn git(bench: &Bench) -> Result<()> {
    let pair = bench.pair("git")?;
    if !pair.ours.dir.join(".git/packed-refs").exists() {
        repository(&pair.ours, 50_000, 200, bench.options.seed)?;
    }
    heading("A repository of 50,000 commits and 200 tags", RIVAL);
    let first = |scratch| afresh(scratch).and_then(|()| script(scratch, "sync p0", 0));
    bench.compare("first `sync`", &mut |_| first(&pair.ours), Some(&mut |_| first(&pair.theirs)))?;
    ["sync p0", "context p0", "session start p0; note p0 'run {n}'; session end p0"]
        .iter()
        .try_for_each(|line| bench.both(&pair, line))?;
    let commit = |run| pair.ours.git(&format!("commit -q --allow-empty -m 'fix: {}'", unique(run)));
    bench.compare(
        "`context` after a commit",
        &mut |run| commit(run).and_then(|_| script(&pair.ours, "context p0", run)),
        None,
    )
}

pub fn hub(bench: &Bench) -> Result<()> {
    let pair = bench.pair("hub")?;
    let write = |name: &str, entries: usize| {
        let mut prose = Prose::latin(bench.options.seed);
        let day =
            |at: usize| rigger_core::day::shifted(jiff::civil::date(2026, 12, 1), -(at as i64) / 4).unwrap_or_default();
        let text: String = (0..entries)
            .map(|at| format!("## {} · {at} {}\n\n{}\n\n---\n\n", day(at), prose.text(20..40), prose.text(100..700)))
            .collect();
        empty_dir(&pair.ours.dir.join("hub"))
            .and_then(|()| Ok(fs::write(pair.ours.dir.join("hub").join(name), &text).map(|()| text)?))
    };
    let first = |scratch| afresh(scratch).and_then(|()| script(scratch, "import p0 --hub hub", 0));
    heading("Importing a hub", RIVAL);
    for (entries, name) in [(10_000, "10,000 decisions"), (100_000, "100,000 decisions")] {
        write("Решения.md", entries)?;
        let theirs: Probe = &mut |_| first(&pair.theirs);
        bench.compare(name, &mut |_| first(&pair.ours), (entries == 10_000).then_some(theirs))?;
    }
    let diary = write("Дневник.md", 4000)?;
    first(&pair.ours).and(first(&pair.theirs))?;
    let edited = |scratch, run| {
        fs::write(pair.ours.dir.join("hub/Дневник.md"), diary.replacen("\n\n---", &format!(" Edit {run}.\n\n---"), 1))?;
        script(scratch, "import p0 --hub hub", run)
    };
    bench.compare(
        "an edited diary of 4,000 entries",
        &mut |run| edited(&pair.ours, run),
        Some(&mut |run| edited(&pair.theirs, run)),
    )
}
