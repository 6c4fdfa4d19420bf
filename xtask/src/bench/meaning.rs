//! Search by meaning, beside onnxruntime.

use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::Bench;
use super::generate::{SHAPES, TEN_THOUSAND};
use super::measure::{Sample, heading, process};
use super::record::copied;
use crate::script::Script;
use crate::shell::{self, Scratch, output};

const FIND: Script = Script("find why does looking things up take so long");
/// The bytes of a key and of its vector's signs, in a block of `vectors.db`.
const PART: usize = 8 + 48;

pub fn suite(bench: &Bench) -> Result<()> {
    let python = crate::e2e::python_tools()?;
    let reference = |work: &str, input: &str| {
        let seconds = output(
            python("python").args(["reference.py", work]),
            input.as_bytes(),
        )?;
        Ok(Sample {
            time: Duration::from_secs_f64(seconds.trim().parse()?),
            memory: 0,
        })
    };
    let small = copied(&bench.generated(&TEN_THOUSAND)?.ours)?;
    let reach = std::env::vars().filter(|(name, _)| {
        ["HF_", "SSL_", "HTTP"]
            .iter()
            .any(|start| name.to_uppercase().starts_with(start))
    });
    shell::run(small.command("model install").envs(reach))?;
    small.run("model index")?;
    heading("Search by meaning", "onnxruntime");
    let query = &mut |_| reference("query", "");
    bench.compare(
        "`find`, 10,000 events",
        &mut |run| FIND.time(&small, run),
        Some(query),
    )?;

    let million = SHAPES
        .iter()
        .find(|shape| shape.name == "million")
        .context("no such record")?;
    let large = copied(&bench.generated(million)?.ours)?;
    repeat_vectors(&small, &large)?;
    bench.compare(
        "`find`, a million events",
        &mut |run| FIND.time(&large, run),
        None,
    )?;
    std::fs::remove_dir_all(&large.home)?;

    let thousand = copied(&bench.generated(&SHAPES[0])?.ours)?;
    copy(&small, &thousand, "model")?;
    let record = Connection::open(thousand.data().join("record.db"))?;
    let sql = "SELECT group_concat(replace(body, char(10), ' '), char(10)) FROM events WHERE author <> 'git'";
    let texts: String = record.query_row(sql, [], |row| row.get(0))?;
    let index = &mut |_| {
        output(
            thousand
                .other("rm", "-f")
                .arg(thousand.data().join("vectors.db")),
            b"",
        )?;
        process(thousand.command("model index"), "")
    };
    bench.compare(
        "`model index`, 1,000 events",
        index,
        Some(&mut |_| reference("all", &texts)),
    )
}

fn copy(from: &Scratch, to: &Scratch, name: &str) -> Result<()> {
    output(
        to.other("cp", "-rp")
            .arg(from.data().join(name))
            .arg(to.data()),
        b"",
    )
    .map(drop)
}

/// Embedding a million events takes hours, so the large record gets the small one's vectors a hundred times over.
fn repeat_vectors(small: &Scratch, large: &Scratch) -> Result<()> {
    copy(small, large, "model")?;
    copy(small, large, "vectors.db")?;
    let vectors = Connection::open(large.data().join("vectors.db"))?;
    vectors.execute(
        "ATTACH ? AS record",
        [large.data().join("record.db").to_string_lossy()],
    )?;
    vectors.execute_batch(
        "BEGIN;
         CREATE TEMP TABLE originals AS SELECT * FROM entries;
         UPDATE progress SET record = (SELECT id FROM replica), last = (SELECT max(id) FROM events), last_task = (SELECT max(id) FROM tasks)",
    )?;
    let blocks = vectors
        .prepare("SELECT signs FROM blocks")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<Vec<Vec<u8>>, _>>()?;
    for shift in (1..100_i64).map(|copy| copy * 10_000) {
        vectors.execute(
            "INSERT INTO entries SELECT key + ?, project, digest, block, parts FROM originals",
            [shift],
        )?;
        for mut signs in blocks.clone() {
            for (key, _) in signs
                .chunks_mut(PART)
                .filter_map(<[u8]>::split_first_chunk_mut)
            {
                *key = (i64::from_le_bytes(*key) + shift).to_le_bytes();
            }
            vectors.execute("INSERT INTO blocks (project, signs) VALUES (1, ?)", [signs])?;
        }
    }
    Ok(vectors.execute_batch("COMMIT")?)
}
