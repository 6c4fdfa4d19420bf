//! Seeded records and repositories. A record is written into rigger 0.33's tables and imported from
//! there.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use fastrand::Rng;
use jiff::Timestamp;
use rigger_core::Week;

use super::{Bench, Pair};
use crate::shell::{Scratch, empty_dir, output};

/// In 38% of events.
const COMMON_WORD: &str = "cache";
/// In five events.
const RARE_WORD: &str = "quincunx";

pub struct Shape {
    pub name: &'static str,
    pub title: &'static str,
    projects: usize,
    events: usize,
    /// 5,000 open wishes, 2,000 tasks, 20,000 pitfalls, 2,000 tags, Russian and Chinese text, and
    /// no sitting ever ended.
    is_awkward: bool,
}

pub const TEN_THOUSAND: Shape = Shape {
    name: "10k",
    title: "10,000",
    projects: 1,
    events: 10_000,
    is_awkward: false,
};

pub const SHAPES: &[Shape] = &[
    Shape {
        name: "thousand",
        title: "1,000 events",
        projects: 1,
        events: 1_000,
        is_awkward: false,
    },
    Shape {
        name: "100k",
        title: "100,000",
        projects: 1,
        events: 100_000,
        is_awkward: false,
    },
    Shape {
        name: "million",
        title: "A million",
        projects: 1,
        events: 1_000_000,
        is_awkward: false,
    },
    Shape {
        name: "awkward",
        title: "Awkward, 100,000",
        projects: 1,
        events: 100_000,
        is_awkward: true,
    },
    Shape {
        name: "fifty-small",
        title: "50 projects, 10,000",
        projects: 50,
        events: 10_000,
        is_awkward: false,
    },
    Shape {
        name: "fifty-large",
        title: "50 projects, a million",
        projects: 50,
        events: 1_000_000,
        is_awkward: false,
    },
];

/// Made-up words, drawn as often as real ones are: the rank of a word is even on a log scale.
pub struct Prose {
    rng: Rng,
    words: Vec<String>,
}

impl Prose {
    pub fn new(seed: u64, syllables: &str) -> Self {
        let mut rng = Rng::with_seed(seed);
        let syllables: Vec<_> = syllables.split(' ').collect();
        let word = |rank: usize| {
            (0..1 + rank.max(1).ilog(20))
                .map(|_| syllables[rng.usize(..syllables.len())])
                .collect()
        };
        Self {
            words: (0..20_000).map(word).collect(),
            rng,
        }
    }

    pub fn latin(seed: u64) -> Self {
        Self::new(
            seed,
            "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo yu za an er in on th st re \
             de con",
        )
    }

    pub fn text(&mut self, chars: std::ops::Range<usize>) -> String {
        let mut text = String::new();
        let mut left = self.rng.usize(chars);
        while left > 0 {
            let word = &self.words[(self.words.len() as f64).powf(self.rng.f64()) as usize - 1];
            text.extend([
                word.as_str(),
                if self.rng.u8(..12) == 0 { ". " } else { " " },
            ]);
            left = left.saturating_sub(word.chars().count() + 1);
        }
        text.trim_end_matches(['.', ' ']).to_owned() + "."
    }
}

/// Makes the scratch directory a repository with a linear history, tagged evenly.
pub fn repository(scratch: &Scratch, commits: usize, tags: usize, seed: u64) -> Result<()> {
    let mut prose = Prose::latin(seed);
    let mut stream = String::new();
    let start = Timestamp::now().as_second() - 600 * commits as i64;
    for at in 1..=commits {
        let subject = format!(
            "{}: {}",
            ["feat", "fix", "chore", "docs", "fix"][at % 5],
            prose.text(20..70)
        );
        let committer = format!(
            "committer Tester <tester@example.com> {} +0000",
            start + 600 * at as i64 - 600
        );
        writeln!(
            stream,
            "commit refs/heads/main\nmark :{at}\n{committer}\ndata {}\n{subject}",
            subject.len()
        )?;
        writeln!(
            stream,
            "M 644 inline src/file{}.rs\ndata 8\n{at:08}",
            at % 20
        )?;
        if at % (commits / tags) == 0 {
            writeln!(
                stream,
                "reset refs/tags/v0.{}.0\nfrom :{at}\n",
                at / (commits / tags)
            )?;
        }
    }
    scratch.git("init -q -b main")?;
    output(
        &mut scratch.other("git", "fast-import --quiet"),
        stream.as_bytes(),
    )?;
    scratch
        .git("reset -q --hard")
        .and(scratch.git("pack-refs --all"))
        .map(drop)
}

impl Bench<'_> {
    /// The pair with this shape of record, generated unless an earlier run left it.
    pub fn generated(&self, shape: &Shape) -> Result<Pair> {
        let pair = self.pair(shape.name)?;
        let theirs = pair.theirs.home.join("ready");
        let ours = pair.ours.home.join("ready");
        let database = pair.theirs.data().join("profiles/line/rigger.db");
        if !theirs.exists() {
            eprintln!("generating {}", shape.title);
            empty_dir(&pair.theirs.home)?;
            pair.theirs.run("init")?;
            for project in 0..shape.projects {
                self.add_project(&pair.theirs, shape, project)?;
            }
            fill(
                &mut rusqlite::Connection::open(&database)?,
                shape,
                self.options.seed,
            )?;
            fs::write(theirs, "")?;
        }
        if !ours.exists() {
            empty_dir(&pair.ours.home)?;
            let import = super::measure::process(
                pair.ours
                    .command(&format!("import --from-rigger '{}'", database.display())),
                "",
            )?;
            pair.ours.run("sync --all")?;
            let megabytes = |path| fs::metadata(path).map(|it| it.len() as f64 / 1e6);
            let own = megabytes(pair.ours.data().join("record.db"))?;
            let other = megabytes(database)?;
            eprintln!(
                "importing {} took {:.1} s",
                shape.title,
                import.time.as_secs_f64()
            );
            fs::write(ours, format!("{own:.1} ({other:.1})"))?;
        }
        Ok(pair)
    }

    fn add_project(&self, theirs: &Scratch, shape: &Shape, project: usize) -> Result<()> {
        let theirs = Scratch {
            dir: theirs.dir.with_file_name(format!("p{project}")),
            ..theirs.clone()
        };
        empty_dir(&theirs.dir)?;
        let (commits, tags, tasks) = if shape.is_awkward {
            (4000, 2000, 2000)
        } else {
            (30, 3, 8)
        };
        repository(&theirs, commits, tags, self.options.seed)?;
        let mut prose = Prose::latin(self.options.seed);
        let tasks: String = (0..tasks)
            .map(|at| format!(" --task '{at} {}'", prose.text(20..60)))
            .collect();
        let week = Week::of(
            Timestamp::now()
                .to_zoned_datetime(jiff::tz::TimeZone::UTC)
                .date(),
        )
        .plus(project as i64 % 6 - 1);
        for line in [
            "project add .",
            "sync P",
            "project tier P B",
            "project set P --gate true",
            &format!("version add P v1.0.0 --title Next --week {week}{tasks}"),
        ] {
            theirs.run(&line.replacen(" P", &format!(" p{project}"), 1))?;
        }
        theirs
            .run(&format!(
                "doc add p{project} Vision --kind vision --body '{}'",
                prose.text(2000..3000)
            ))
            .map(drop)
    }
}

fn fill(database: &mut rusqlite::Connection, shape: &Shape, seed: u64) -> Result<()> {
    database.execute_batch(
        "PRAGMA synchronous = OFF; PRAGMA cache_size = -400000; PRAGMA temp_store = MEMORY",
    )?;
    let transaction = database.transaction()?;
    // Through a staging table, since an index kept by triggers is slow to fill one statement at a
    // time.
    transaction.execute_batch("CREATE TEMP TABLE staged (project_id, kind, body, created_at)")?;
    let mut voices = vec![Prose::latin(seed)];
    if shape.is_awkward {
        voices.push(Prose::new(
            seed,
            "ба ве ги до жу зя ки ло ма не по ру си то фу ха це чи ше щу ние ость про при",
        ));
        voices.push(Prose::new(
            seed,
            "数 据 库 连 接 池 缓 存 配 置 服 务 器 请 求 测 试 版 本 错 误",
        ));
    }
    let mut rng = Rng::with_seed(seed);
    let now = Timestamp::now().as_second() - 3600;
    let span = 3 * 365 * 86_400;
    let moment = |at: usize| {
        Timestamp::from_second(now - span + span * at as i64 / shape.events as i64)
            .map(|it| it.to_string())
    };
    for at in 0..shape.events {
        let own = at / shape.projects;
        let kind = match (shape.is_awkward, rng.u8(..100)) {
            (true, 0..5) => "wish",
            (true, 5..25) | (false, 0..10) => "pitfall",
            _ if own % (shape.events / shape.projects / 10) == 1 => {
                ["question", "wish"][own % 2 * (at * 10 / shape.events % 2)]
            }
            (_, 25..27) => "next",
            (_, roll) => ["decision", "finding", "change"][usize::from(roll) % 3],
        };
        let voice = rng.usize(..voices.len());
        let mut body = voices[voice].text(if kind == "next" { 60..120 } else { 100..1500 });
        body.extend((rng.u8(..100) < 38).then(|| format!(" {COMMON_WORD}")));
        body.extend((at % (shape.events / 5) == 0).then(|| format!(" {RARE_WORD}")));
        transaction
            .prepare_cached("INSERT INTO staged VALUES (?, ?, ?, ?)")?
            .execute((at % shape.projects + 1, kind, body, moment(at)?))?;
        if own % 100 == 50 && !shape.is_awkward {
            let sql = "INSERT INTO sessions (project_id, started_at, ended_at) VALUES (?, ?, ?)";
            transaction.prepare_cached(sql)?.execute((
                at % shape.projects + 1,
                moment(at - 40)?,
                moment(at)?,
            ))?;
        }
        if at % 50_000 == 49_999 || at + 1 == shape.events {
            transaction.execute_batch(
                "INSERT INTO events (project_id, kind, body, created_at) SELECT * FROM staged; \
                 DELETE FROM staged",
            )?;
        }
    }
    Ok(transaction.commit()?)
}
