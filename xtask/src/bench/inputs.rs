//! The suites whose size is that of their input: a repository, a hub, one event, an exchange.

use std::fs;

use anyhow::Result;
use serde_json::json;

use super::catalogue::Rival::Has;
use super::generate::{Prose, SHAPES, repository};
use super::measure::{Probe, heading, process, timed};
use super::record::copied;
use super::{Bench, RIVAL};
use crate::script::{Script, unique};
use crate::shell::{Scratch, empty_dir};

fn afresh(scratch: &Scratch) -> Result<()> {
    empty_dir(&scratch.home)?;
    scratch
        .run("init")
        .and(scratch.run("project add ."))
        .map(drop)
}

pub fn git(bench: &Bench) -> Result<()> {
    let pair = bench.pair("git")?;
    if !pair.ours.dir.join(".git/packed-refs").exists() {
        repository(&pair.ours, 50_000, 200, bench.options.seed)?;
    }
    heading("A repository of 50,000 commits and 200 tags", RIVAL);
    let first = |scratch| afresh(scratch).and_then(|()| Script("sync p0").time(scratch, 0));
    bench.compare(
        "first `sync`",
        &mut |_| first(&pair.ours),
        Some(&mut |_| first(&pair.theirs)),
    )?;
    bench.commands(
        &pair,
        &[
            (Has, "sync p0"),
            (Has, "context p0"),
            (Has, "session start p0; note p0 {text}; session end p0"),
        ],
    )?;
    let commit = |run| {
        pair.ours.git(&format!(
            "commit -q --allow-empty -m 'fix: {}'",
            unique(run)
        ))
    };
    bench.compare(
        "`context` after a commit",
        &mut |run| commit(run).and_then(|_| Script("context p0").time(&pair.ours, run)),
        None,
    )
}

pub fn hub(bench: &Bench) -> Result<()> {
    let pair = bench.pair("hub")?;
    let write = |name: &str, entries: usize| {
        let mut prose = Prose::latin(bench.options.seed);
        let day = |at: usize| {
            rigger_core::day::shifted(jiff::civil::date(2026, 12, 1), -(at as i64) / 4)
                .unwrap_or_default()
        };
        let text: String = (0..entries)
            .map(|at| {
                format!(
                    "## {} · {at} {}\n\n{}\n\n---\n\n",
                    day(at),
                    prose.text(20..40),
                    prose.text(100..700)
                )
            })
            .collect();
        empty_dir(&pair.ours.dir.join("hub")).and_then(|()| {
            Ok(fs::write(pair.ours.dir.join("hub").join(name), &text).map(|()| text)?)
        })
    };
    let import = Script("import p0 --hub hub");
    let first = |scratch| afresh(scratch).and_then(|()| import.time(scratch, 0));
    heading("Importing a hub", RIVAL);
    for (entries, name) in [(10_000, "10,000 decisions"), (100_000, "100,000 decisions")] {
        write("Решения.md", entries)?;
        let theirs: Probe = &mut |_| first(&pair.theirs);
        bench.compare(
            name,
            &mut |_| first(&pair.ours),
            (entries == 10_000).then_some(theirs),
        )?;
    }
    let diary = write("Дневник.md", 4000)?;
    first(&pair.ours).and(first(&pair.theirs))?;
    let edited = |scratch, run| {
        fs::write(
            pair.ours.dir.join("hub/Дневник.md"),
            diary.replacen("\n\n---", &format!(" Edit {run}.\n\n---"), 1),
        )?;
        import.time(scratch, run)
    };
    bench.compare(
        "an edited diary of 4,000 entries",
        &mut |run| edited(&pair.ours, run),
        Some(&mut |run| edited(&pair.theirs, run)),
    )
}

/// Writing, finding and summing up an event that is ten and a hundred times as long.
pub fn length(bench: &Bench) -> Result<()> {
    let ours = bench.pair("length")?.ours;
    heading("One long event", RIVAL);
    for bytes in [2_500, 25_000, 250_000] {
        let text = Prose::latin(bench.options.seed).text(bytes..bytes + 1) + " quincunx";
        let noted = || afresh(&ours).and_then(|()| process(ours.command("note -"), &text));
        bench.compare(&format!("`note`, {bytes} bytes"), &mut |_| noted(), None)?;
        for line in ["find quincunx", "context"] {
            let mut read = |_| noted().and_then(|_| process(ours.command(line), ""));
            bench.compare(&format!("`{line}`, {bytes} bytes"), &mut read, None)?;
        }
    }
    Ok(())
}

/// Sending one event, beside a plain fetch, commit and push of one small file.
pub fn share(bench: &Bench) -> Result<()> {
    let ours = copied(&bench.generated(&SHAPES[1])?.ours)?;
    let root = ours.home.join("remotes");
    let plain = Scratch::new(&ours.program, root.join("home"), &root.join("plain"))?;
    let remote = format!("file://{}", root.join("remote.git").display());
    let push = format!("push -q {remote} main");
    for line in [
        "init -q --bare ../remote.git",
        "init -q -b main",
        "commit -q --allow-empty -m start",
        &push,
    ] {
        plain.git(line)?;
    }
    let first = process(ours.command(&format!("share p0 --remote {remote}")), "")?;
    let size = || {
        let objects = walkdir::WalkDir::new(root.join("remote.git/objects"))
            .into_iter()
            .flatten();
        objects
            .filter(|it| it.file_type().is_file())
            .filter_map(|it| Some(it.metadata().ok()?.len()))
            .sum::<u64>()
    };
    let whole = size();
    let send = Script("note p0 {text}; share p0");
    send.time(&ours, 0)?;
    println!(
        "\nThe first exchange took {:.1} s and left {} MB on the remote. One more event added {} \
         KB.",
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
            &push,
        ];
        timed(|| lines.iter().try_for_each(|line| plain.git(line).map(drop)))
    };
    bench.compare(
        "`share`, one new event",
        &mut |run| send.time(&ours, run),
        Some(&mut by_git),
    )?;
    Ok(fs::remove_dir_all(&ours.home)?)
}

/// A Beads export in which each issue waits for the one before it, but for every hundredth.
pub fn tasks(bench: &Bench) -> Result<()> {
    let ours = bench.pair("tasks")?.ours;
    let mut prose = Prose::latin(bench.options.seed);
    heading("Many tasks", RIVAL);
    for count in [200, 2_000, 20_000] {
        let mut export = String::new();
        for number in 0..count {
            let first =
                (number % 100 > 0).then(|| json!({"depends_on_id": format!("o-{}", number - 1)}));
            let issue = json!({
                "id": format!("o-{number}"),
                "title": prose.text(20..80),
                "description": prose.text(100..600),
                "priority": number % 7 % 5,
                "dependencies": Vec::from_iter(first),
            });
            export += &format!("{issue}\n");
        }
        fs::write(ours.dir.join("issues.jsonl"), export)?;
        let mut import = |_| {
            afresh(&ours).and_then(|()| process(ours.command("import --beads issues.jsonl"), ""))
        };
        bench.compare(
            &format!("`import --beads`, {count} tasks"),
            &mut import,
            None,
        )?;
        import(0)?;
        for script in [
            "task ready",
            "*task claim --next; session end",
            "context",
            "context --task o-7",
            "pick",
        ]
        .map(Script)
        {
            let name = format!("{}, {count} tasks", script.name());
            bench.compare(&name, &mut |run| script.time(&ours, run), None)?;
        }
    }
    Ok(())
}
