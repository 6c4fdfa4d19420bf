//! Whole processes, timed in turn with rigger 0.33 on the same generated records.

mod cases;
mod generate;
mod live;
mod measure;

use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{self, Scratch};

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
}

impl Bench<'_> {
    fn pair(&self, name: &str) -> Result<Pair> {
        let root = self.options.dir.join(format!("{name}-{}", self.options.seed));
        let scratch = |program, home| Scratch::new(program, root.join(home), &root.join("p0"));
        Ok(Pair { ours: scratch(&self.ours, "ours")?, theirs: scratch(&self.theirs, "theirs")? })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let theirs = options.rival.clone().unwrap_or_else(|| options.dir.join("bin/rigger"));
    if !theirs.exists() {
        std::fs::create_dir_all(&options.dir)?;
        shell::run(shell::cargo("install rigger --version ^0.33 --root").arg(&options.dir).current_dir(&options.dir))?;
    }
    let bench = Bench { options, ours: shell::rigger(options.rigger.as_deref(), "release")?, theirs };
    let is_wanted = |name: &str| options.suites.is_empty() || options.suites.iter().any(|word| name.contains(word));
    let mut shapes = generate::SHAPES.iter().filter(|shape| is_wanted(shape.name));
    if options.generate {
        return shapes.try_for_each(|shape| bench.generated(shape).map(drop));
    }
    // In another process, since a child's peak memory starts from its parent's.
    shell::run(
        std::process::Command::new(std::env::current_exe()?).args(std::env::args_os().skip(1)).arg("--generate"),
    )?;
    shapes.try_for_each(|shape| cases::record(&bench, shape))?;
    type Suite = fn(&Bench) -> Result<()>;
    for (name, suite) in [("git", cases::git as Suite), ("hub", cases::hub)] {
        is_wanted(name).then(|| suite(&bench)).transpose()?;
    }
    Ok(())
}
