//! Which commits matter to some work.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rigger_core::message;
use rigger_store::history::{Fit, Lineage, Node, Serial};
use rigger_store::search::rarity;

use super::files;
use crate::Result;

/// The lines this near to those of the work count a little.
pub const NEAR_LINES: usize = 3;
const YEAR: f32 = 365.0 * 86_400.0;
/// A commit's words count if it has this share of the work's, by weight.
const LEAST_SHARE: f32 = 0.15;
/// And they count only if some commit has this share. Otherwise the work is about something new.
const LEAST_BEST_SHARE: f32 = 0.3;
/// How many of the best commits lend their files and their citations to the others.
const LENDERS: usize = 20;
const LENT_FILES: usize = 6;

/// One commit's part in one line at or near the work.
#[derive(Debug, Clone)]
pub struct Authorship {
    pub commit: Serial,
    /// How many later commits rewrote the line.
    pub rewrites: usize,
    /// How many lines it is from the nearest that was named.
    pub distance: usize,
}

/// What is known of the work.
#[derive(Debug, Default)]
pub struct Work<'a> {
    pub words: &'a str,
    pub patterns: Vec<&'a str>,
    pub authorships: &'a [Authorship],
}

/// What speaks for one commit.
#[derive(Debug, Clone, Copy, Default)]
struct Signs {
    words: Fit,
    /// Its share of the work's files, where a file that few commits change counts for more.
    files: f32,
    /// Near 1 if it is among the last to have changed one of them.
    lately: f32,
    /// How many of the work's lines it wrote, wrote before they were rewritten, and wrote next to.
    lines: f32,
    former_lines: f32,
    near_lines: f32,
    /// As `files` and `lately`, for the files of the best commits.
    lent_files: f32,
    lent_lately: f32,
    /// How much the best commits cite it.
    cited: f32,
}

impl Signs {
    /// The weights were fitted to the commits that authors cite, which `cargo xtask recall` counts.
    fn score(&self, node: Node, newest: i64) -> f32 {
        let size = (node.files().max(1) as f32).sqrt();
        let years = (newest - node.seconds()).max(0) as f32 / YEAR;
        let weighted = [
            (3.6, self.words.subject),
            (1.4, self.words.body),
            (1.0, self.words.paths),
            (1.6, self.words.paths / size),
            (3.8, self.words.held),
            (1.0, self.files),
            (0.3, self.files / size),
            (0.8, self.lately),
            (1.9, self.lines.min(1.0)),
            (0.35, self.lines.ln_1p()),
            (1.1, self.former_lines.min(1.0)),
            (0.4, self.near_lines.min(1.0)),
            (0.8, self.lent_files / size.sqrt()),
            (0.4, self.lent_lately),
            (2.4, self.cited),
            (0.1, (node.body_words() as f32).ln_1p()),
            (-0.55, years.ln_1p()),
            (-1.3, f32::from(node.is_merge())),
            (-1.0, f32::from(node.is_routine())),
        ];
        weighted.iter().map(|(weight, sign)| weight * sign).sum()
    }
}

/// From a commit's place among those of a file, newest first.
fn lately(place: usize) -> f32 {
    1.0 / (1.0 + place as f32 / 8.0)
}

struct Ranking<'a> {
    lineage: &'a Lineage<'a>,
    signs: HashMap<Serial, Signs>,
}

/// The `most` commits that matter most, best first.
pub fn best(lineage: &Lineage, work: &Work, most: usize) -> Result<Vec<Serial>> {
    let mut ranking = Ranking {
        lineage,
        signs: HashMap::default(),
    };
    ranking.weigh_words(work.words)?;
    ranking.weigh_files(&work.patterns)?;
    ranking.weigh_lines(work.authorships);
    // A bump or a typo in the same file is no reason to read it.
    ranking.signs.retain(|serial, signs| {
        !lineage.node(*serial).is_routine() || signs.words.held + signs.lines > 0.0
    });
    ranking.lend()?;
    Ok(ranking
        .best(most)
        .into_iter()
        .map(|(serial, _)| serial)
        .collect())
}

impl Ranking<'_> {
    fn weigh_words(&mut self, words: &str) -> Result<()> {
        let fits = self.lineage.fits(words)?;
        if fits.values().any(|fit| fit.held >= LEAST_BEST_SHARE) {
            for (serial, fit) in fits.into_iter().filter(|(_, fit)| fit.held >= LEAST_SHARE) {
                self.signs.entry(serial).or_default().words = fit;
            }
        }
        Ok(())
    }

    fn rarity_of(&self, commits: &[Serial]) -> f32 {
        rarity(commits.len() as f64, self.lineage.size as f64 + 10.0) as f32
    }

    fn weigh_files(&mut self, patterns: &[&str]) -> Result<()> {
        let mut lists = Vec::new();
        for pattern in patterns {
            lists.push(files::changing(self.lineage, pattern)?);
        }
        lists.retain(|commits| !commits.is_empty());
        let total: f32 = lists.iter().map(|commits| self.rarity_of(commits)).sum();
        for commits in &lists {
            let share = self.rarity_of(commits) / total;
            for (place, serial) in commits.iter().enumerate() {
                let signs = self.signs.entry(*serial).or_default();
                signs.files += share;
                signs.lately = signs.lately.max(lately(place));
            }
        }
        Ok(())
    }

    fn weigh_lines(&mut self, authorships: &[Authorship]) {
        for Authorship {
            commit,
            rewrites,
            distance,
        } in authorships
        {
            let signs = self.signs.entry(*commit).or_default();
            match (*distance, *rewrites) {
                (0, 0) => signs.lines += 1.0,
                (0, rewrites) => signs.former_lines += 2.0 / (1 + rewrites) as f32,
                (distance, 0) => signs.near_lines += 1.0 / distance as f32,
                _ => {}
            }
        }
    }

    /// The best commits know what the work did not say: which files it is in, and what came before.
    fn lend(&mut self) -> Result<()> {
        let best = self.best(LENDERS);
        let top = best.first().map_or(0.0, |(_, score)| *score);
        let total: f32 = best.iter().map(|(_, score)| (score - top).exp()).sum();
        let mut shares = BTreeMap::<String, f32>::new();
        for (serial, score) in best {
            let trust = (score - top).exp();
            let commit = self.lineage.commit(serial)?;
            let share = trust / total / (commit.files.len() as f32).sqrt();
            for file in commit.files.into_iter().take(20) {
                *shares.entry(file.path).or_default() += share;
            }
            for hash in message::cited(&commit.message).take(10) {
                if let Some(cited) = self.lineage.serial(hash)? {
                    let signs = self.signs.entry(cited).or_default();
                    signs.cited = signs.cited.max(trust.sqrt());
                }
            }
        }
        let mut shares = Vec::from_iter(shares);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (path, share) in shares.into_iter().take(LENT_FILES) {
            let commits = self.lineage.changing(&path)?;
            let weight = share.sqrt() * self.rarity_of(&commits) / 8.0;
            for (place, serial) in commits.iter().enumerate() {
                if let Some(signs) = self.signs.get_mut(serial) {
                    signs.lent_files += weight;
                    signs.lent_lately += share.sqrt() * lately(place);
                }
            }
        }
        Ok(())
    }

    /// With their scores, best first.
    fn best(&self, most: usize) -> Vec<(Serial, f32)> {
        let scored = |(serial, signs): (&Serial, &Signs)| {
            (
                *serial,
                signs.score(self.lineage.node(*serial), self.lineage.newest),
            )
        };
        let mut best: Vec<_> = self.signs.iter().map(scored).collect();
        let order = |a: &(Serial, f32), b: &(Serial, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if best.len() > most {
            best.select_nth_unstable_by(most, order);
            best.truncate(most);
        }
        best.sort_unstable_by(order);
        best
    }
}
