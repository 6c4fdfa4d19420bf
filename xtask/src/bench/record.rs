//! Timing the catalogue on one generated record.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::catalogue::{EVERYDAY, HOOKS, PAGES, RUNS, Rival, TOOLS, UPKEEP};
use super::generate::Shape;
use super::live::Server;
use super::measure::{Probe, heading, process, timed};
use super::{Bench, Pair, RIVAL};
use crate::script::{Script, made, unique};
use crate::shell::{Scratch, empty_dir, output};

/// What `gh` says of a pull request that may be merged, and of its review threads.
const GH: &str = r#"#!/bin/sh
echo '{"url": "https://example.com/o/r/pull/1", "headRefOid": "a", "reviewDecision": "APPROVED", "statusCheckRollup": [],
  "data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": [], "pageInfo": {"hasNextPage": false}}}}}}'
"#;

pub fn suite(bench: &Bench, shape: &Shape) -> Result<()> {
    let generated = bench.generated(shape)?;
    let pair = Pair {
        ours: copied(&generated.ours)?,
        theirs: copied(&generated.theirs)?,
    };
    heading(shape.title, RIVAL);
    bench.compare(
        "`/bin/true`",
        &mut |_| process(pair.ours.other("/bin/true", ""), ""),
        None,
    )?;
    bench.commands(&pair, EVERYDAY)?;
    bench.tools(&pair)?;
    HOOKS
        .iter()
        .try_for_each(|(moment, before, words)| bench.hook(&pair.ours, moment, *before, words))?;
    bench.commands(
        &Pair {
            ours: ready_for_runs(&pair.ours)?,
            ..pair.clone()
        },
        RUNS,
    )?;
    bench.pages(&pair.ours)?;
    bench.commands(&pair, UPKEEP)?;
    let sizes = fs::read_to_string(generated.ours.home.join("ready"))?;
    println!("\nThe file in MB (0.33's): {sizes}");
    bench.keep("File size in MB (0.33's)", sizes);
    [pair.ours, pair.theirs]
        .iter()
        .try_for_each(|copy| Ok(fs::remove_dir_all(&copy.home)?))
}

/// The timed commands write, and the next run must find the record as it was generated.
pub fn copied(original: &Scratch) -> Result<Scratch> {
    let copy = Scratch {
        home: original.home.with_extension("copy"),
        ..original.clone()
    };
    empty_dir(&copy.home)?;
    output(
        copy.other("cp", "-r").arg(original.data()).arg(&copy.home),
        b"",
    )?;
    output(&mut copy.other("sync", ""), b"").map(|_| copy)
}

/// Gives the project its stand-ins, and one run that has ended.
fn ready_for_runs(scratch: &Scratch) -> Result<Scratch> {
    let gh = scratch.home.join("gh");
    fs::write(&gh, GH)?;
    output(scratch.other("chmod", "+x").arg(&gh), b"")?;
    scratch.run(
        r#"project set p0 --agent 'sleep 60' --sandbox off --source "exec:echo '{\"id\": 1}'""#,
    )?;
    Script("run dispatch 3; run stop {id}; run clean").time(scratch, 0)?;
    Ok(Scratch {
        gh: Some(gh),
        ..scratch.clone()
    })
}

fn new_wish(scratch: &Scratch, run: usize) -> Result<String> {
    Ok(made(&scratch.json(&format!("wish p0 'made {}'", unique(run)))?).unwrap_or_default())
}

impl Bench<'_> {
    pub(super) fn commands(&self, pair: &Pair, cases: &[(Rival, &str)]) -> Result<()> {
        cases.iter().try_for_each(|(rival, script)| {
            let script = Script(script);
            let theirs: Probe = &mut |run| script.time(&pair.theirs, run);
            self.compare(
                &script.name(),
                &mut |run| script.time(&pair.ours, run),
                (*rival == Rival::Has).then_some(theirs),
            )
        })
    }

    fn hook(&self, ours: &Scratch, moment: &str, before: Option<&str>, words: &str) -> Result<()> {
        let mut fire = |run| {
            let input = json!({
                "cwd": ours.dir,
                "session_id": unique(run),"agent_id": (moment == "subagent").then_some("helper"), "prompt": words, "error": words,
                "tool_input": {"file_path": "src/file1.rs"},
            });
            let hook =
                |moment| process(ours.command(&format!("hook {moment}")), &input.to_string());
            before.map(hook).transpose()?;
            let sample = hook(moment);
            hook("session-end").and(sample)
        };
        self.compare(
            format!("`hook {moment}` {words}").trim_end(),
            &mut fire,
            None,
        )
    }

    fn tools(&self, pair: &Pair) -> Result<()> {
        let mut ours = Server::mcp(&pair.ours)?;
        let mut theirs = Server::mcp(&pair.theirs)?;
        let offered = ours
            .ask("tools/list", &json!({}))?
            .matches("\"inputSchema\"")
            .count();
        ensure!(
            offered == TOOLS.len(),
            "the server has {offered} tools, and {} are timed",
            TOOLS.len()
        );
        for (rival, tool, arguments) in TOOLS {
            let call = |server: &mut Server, scratch: &Scratch, run| {
                let id = if arguments.contains("{id}") {
                    new_wish(scratch, run)?
                } else {
                    Default::default()
                };
                let mut arguments: Value = serde_json::from_str(
                    &arguments.replace("{n}", &unique(run)).replace("{id}", &id),
                )?;
                arguments["project"] = "p0".into();
                timed(|| server.ask("tools/call", &json!({"name": tool, "arguments": arguments})))
            };
            let theirs: Probe = &mut |run| call(&mut theirs, &pair.theirs, run);
            let theirs = (*rival == Rival::Has).then_some(theirs);
            self.compare(
                &format!("MCP `{tool}`"),
                &mut |run| call(&mut ours, &pair.ours, run),
                theirs,
            )?;
        }
        Ok(())
    }

    fn pages(&self, ours: &Scratch) -> Result<()> {
        let web = Server::web(ours)?;
        let id = new_wish(ours, 0)?;
        PAGES.iter().try_for_each(|page| {
            let mut get = |_| timed(|| web.get(&page.replace("{id}", &id)));
            self.compare(
                &format!("page `{}`", page.replace("{id}", "ID")),
                &mut get,
                None,
            )
        })
    }
}
