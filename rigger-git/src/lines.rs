//! Where the lines of one version of a file were in the version before.

use std::ops::Range;

use gix::bstr::ByteSlice;
use gix_imara_diff::{Algorithm, Diff, InternedInput};

/// A change can be drawn at several places in repeating text, so this many unchanged bytes around it
/// are compared too.
const MARGIN: usize = 2048;

/// Lines that took the place of others. They are counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    /// The old line that lies as far into the hunk as a new one does.
    pub fn opposite(&self, line: usize) -> usize {
        self.old.start + (line - self.new.start) * self.old.len() / self.new.len()
    }
}

/// Where a line was before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Source {
    Kept(usize),
    Written(Hunk),
}

fn breaks_in(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// How many bytes the two lists of blocks have alike from their starts, to a whole block.
fn alike<'a>(old: impl Iterator<Item = &'a [u8]>, new: impl Iterator<Item = &'a [u8]>) -> usize {
    old.zip(new)
        .take_while(|(old, new)| old == new)
        .map(|(old, _)| old.len())
        .sum()
}

/// The hunks from `old` to `new`. They are exact for the `wanted` lines of `new`: where all that has
/// changed lies before or after those, it is given as one hunk, which saves comparing lines.
pub(crate) fn hunks(old: &[u8], new: &[u8], wanted: impl Fn(&Range<usize>) -> bool) -> Vec<Hunk> {
    const BLOCK: usize = 256;
    let same_start = alike(old.chunks(BLOCK), new.chunks(BLOCK));
    let same_end = alike(
        old[same_start..].rchunks(BLOCK),
        new[same_start..].rchunks(BLOCK),
    );
    let start = new[..same_start.saturating_sub(MARGIN)]
        .rfind_byte(b'\n')
        .map_or(0, |at| at + 1);
    let tail = &new[new.len() - same_end.saturating_sub(MARGIN)..];
    let end = tail.find_byte(b'\n').map_or(0, |at| tail.len() - at - 1);

    let skipped = breaks_in(&new[..start]);
    let old = &old[start..old.len() - end];
    let new = &new[start..new.len() - end];
    let lines_of = |text: &[u8]| {
        let is_unended = text.last().is_some_and(|last| *last != b'\n');
        skipped..skipped + breaks_in(text) + usize::from(is_unended)
    };
    let new_lines = lines_of(new);
    if !wanted(&new_lines) {
        return vec![Hunk {
            old: lines_of(old),
            new: new_lines,
        }];
    }
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let placed = |lines: Range<u32>| skipped + lines.start as usize..skipped + lines.end as usize;
    diff.hunks()
        .map(|hunk| Hunk {
            old: placed(hunk.before),
            new: placed(hunk.after),
        })
        .collect()
}

pub(crate) fn source_of(line: usize, hunks: &[Hunk]) -> Source {
    let reached = hunks.partition_point(|hunk| hunk.new.start <= line);
    match hunks[..reached].last() {
        None => Source::Kept(line),
        Some(hunk) if hunk.new.contains(&line) => Source::Written(hunk.clone()),
        Some(hunk) => Source::Kept(line - hunk.new.end + hunk.old.end),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_whether_or_not_its_stretch_is_compared() {
        let numbered = |lines: Range<usize>| {
            lines
                .map(|line| format!("line {line}\n"))
                .collect::<String>()
        };
        let old = numbered(0..3000);
        let new = format!("{}one\ntwo\n{}", numbered(0..1500), numbered(1501..3000));
        for (line, source) in [
            (10, Source::Kept(10)),
            (1499, Source::Kept(1499)),
            (
                1501,
                Source::Written(Hunk {
                    old: 1500..1501,
                    new: 1500..1502,
                }),
            ),
            (1502, Source::Kept(1501)),
            (2990, Source::Kept(2989)),
        ] {
            let hunks = hunks(old.as_bytes(), new.as_bytes(), |lines| {
                lines.contains(&line)
            });
            assert_eq!(source_of(line, &hunks), source);
        }
    }
}
