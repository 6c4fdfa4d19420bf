//! Whole processes, timed in turn with rigger 0.33 on the same generated records.

mod catalogue;
mod generate;
mod history;
mod inputs;
mod live;
mod meaning;
mod measure;
mod record;

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{self, Scratch};

const RIVAL: &str = "0.33";

#[derive(clap::Args)]
pub struct Options {
    /// Only the suites whose name holds one of these words
    suites: Vec<String>,
    /// Only the cases whose name holds this
    #[arg(long, default_value = "")]
    case: String,
    /// The binary to time [default: a release build]
    #[arg(long)]
    rigger: Option<PathBuf>,
    /// The binary of rigger 0.33 [default: installed into the work directory]
    #[arg(long)]
    rival: Option<PathBuf>,
    /// Where the generated records are kept between runs; they take about 10 GB
    #[arg(long, default_value_os_t = std::env::temp_dir().join("rigger-bench"))]
    dir: PathBuf,
    /// Chooses the generated text
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The fewest runs of a case, however slow it is
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Time only the questions about history, on this checkout and beside git
    #[arg(long, value_name = "REPOSITORY")]
    history: Option<PathBuf>,
    /// Only generate the records
    #[arg(long)]
    generate: bool,
}

/// Both programs, each with its own record, standing in one directory.
#[derive(Clone)]
struct Pair {
    ours: Scratch,
    theirs: Scratch,
}

struct Bench<'a> {
    options: &'a Options,
    ours: PathBuf,
    theirs: PathBuf,
    /// Each case, with its figure on each record so far.
    summary: RefCell<Vec<(String, Vec<String>)>>,
}

impl Bench<'_> {
    fn pair(&self, name: &str) -> Result<Pair> {
        let root = self
            .options
            .dir
            .join(format!("{name}-{}", self.options.seed));
        let scratch = |program, home| Scratch::new(program, root.join(home), &root.join("p0"));
        Ok(Pair {
            ours: scratch(&self.ours, "ours")?,
            theirs: scratch(&self.theirs, "theirs")?,
        })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let theirs = options
        .rival
        .clone()
        .unwrap_or_else(|| options.dir.join("bin/rigger"));
    if !theirs.exists() && options.history.is_none() {
        std::fs::create_dir_all(&options.dir)?;
        shell::run(
            shell::cargo("install rigger --version ^0.33 --root")
                .arg(&options.dir)
                .current_dir(&options.dir),
        )?;
    }
    let ours = shell::rigger(options.rigger.as_deref(), "release")?;
    let bench = Bench {
        options,
        ours,
        theirs,
        summary: RefCell::default(),
    };
    if let Some(repository) = &options.history {
        return history::suite(&bench, repository);
    }
    let is_wanted = |name: &str| {
        options.suites.is_empty() || options.suites.iter().any(|word| name.contains(word))
    };
    let shapes = generate::SHAPES
        .iter()
        .filter(|shape| is_wanted(shape.name));
    if options.generate {
        return { shapes }.try_for_each(|shape| bench.generated(shape).map(drop));
    }
    // In another process, since a child's peak memory starts from its parent's.
    shell::run(
        std::process::Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .arg("--generate"),
    )?;
    shapes
        .clone()
        .try_for_each(|shape| record::suite(&bench, shape))?;
    bench.sum_up(&Vec::from_iter(shapes.map(|shape| shape.title)));
    type Suite = fn(&Bench) -> Result<()>;
    for (name, suite) in [
        ("git", inputs::git as Suite),
        ("hub", inputs::hub),
        ("length", inputs::length),
        ("tasks", inputs::tasks),
        ("share", inputs::share),
        ("meaning", meaning::suite),
    ] {
        if is_wanted(name) {
            suite(&bench)?;
        }
    }
    Ok(())
}
