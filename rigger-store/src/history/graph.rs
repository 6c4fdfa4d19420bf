//! The commits of a project as one array, with what ranking and walking need of each.

use super::History;
use super::corpus::Serial;
use super::corpus::{Corpus, MOST_SERIALS};
use crate::Result;

const NO_PARENT: Serial = Serial::MAX;
/// How many nodes one row holds.
pub(super) const PIECE: usize = 2048;
const NODE_BYTES: usize = 16;
/// A body's length is kept in steps of this many words.
const BODY_STEP: usize = 4;

/// A commit that has not been read is all zeros.
#[derive(Debug, Clone, Copy, Default)]
pub struct Node([u8; NODE_BYTES]);

/// What is known of a commit when it is read.
pub(super) struct Facts<'a> {
    pub parents: &'a [Serial],
    pub seconds: i64,
    pub subject_words: usize,
    pub body_words: usize,
    pub files: usize,
    pub is_fix: bool,
    pub is_revert: bool,
    pub is_routine: bool,
}

#[derive(Clone, Copy)]
enum Flag {
    Read,
    Fix,
    Revert,
    Routine,
    MoreParents,
}

impl Node {
    pub(super) fn new(facts: &Facts) -> Self {
        let parent = |at: usize| facts.parents.get(at).copied().unwrap_or(NO_PARENT);
        let capped = |number: usize| u8::try_from(number).unwrap_or(u8::MAX);
        let seconds = u32::try_from(facts.seconds.max(0)).unwrap_or(u32::MAX);
        let flags = [
            (Flag::Read, true),
            (Flag::Fix, facts.is_fix),
            (Flag::Revert, facts.is_revert),
            (Flag::Routine, facts.is_routine),
            (Flag::MoreParents, facts.parents.len() > 2),
        ];
        let small = [
            capped(facts.subject_words),
            capped(facts.body_words.div_ceil(BODY_STEP)),
            capped(facts.files),
            flags
                .iter()
                .map(|(flag, is_set)| u8::from(*is_set) << *flag as u8)
                .sum(),
        ];
        let words = [
            parent(0).to_le_bytes(),
            parent(1).to_le_bytes(),
            seconds.to_le_bytes(),
            small,
        ];
        Self(std::array::from_fn(|at| words.as_flattened()[at]))
    }

    fn word(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[at])
    }

    fn has(&self, flag: Flag) -> bool {
        self.0[15] >> flag as u8 & 1 == 1
    }

    /// The first two.
    pub(super) fn parents(&self) -> impl Iterator<Item = Serial> + use<> {
        [self.word(0), self.word(1)]
            .into_iter()
            .filter(|parent| *parent != NO_PARENT)
    }

    pub(super) fn has_more_parents(&self) -> bool {
        self.has(Flag::MoreParents)
    }

    pub(super) fn is_read(&self) -> bool {
        self.has(Flag::Read)
    }

    pub(super) fn subject_words(&self) -> usize {
        self.0[12].into()
    }

    /// When it was committed.
    pub fn seconds(&self) -> i64 {
        self.word(2).into()
    }

    pub fn body_words(&self) -> usize {
        usize::from(self.0[13]) * BODY_STEP
    }

    /// How many files it changed, up to 255.
    pub fn files(&self) -> usize {
        self.0[14].into()
    }

    pub fn is_merge(&self) -> bool {
        self.word(1) != NO_PARENT
    }

    pub fn is_fix(&self) -> bool {
        self.has(Flag::Fix)
    }

    pub fn is_revert(&self) -> bool {
        self.has(Flag::Revert)
    }

    /// A bump, a release, tidying or a bot's work.
    pub fn is_routine(&self) -> bool {
        self.has(Flag::Routine)
    }
}

impl History {
    pub(super) fn nodes(&self, corpus: &Corpus) -> Result<Vec<Node>> {
        let sql = "SELECT bytes FROM nodes WHERE id >= ? AND id < ? ORDER BY id";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query((corpus.key(0), corpus.key(MOST_SERIALS)))?;
        let mut nodes = Vec::with_capacity(corpus.size.min(MOST_SERIALS) as usize);
        while let Some(row) = rows.next()? {
            let bytes = row.get_ref(0)?.as_blob().unwrap_or_default();
            nodes.extend(bytes.as_chunks().0.iter().copied().map(Node));
        }
        Ok(nodes)
    }

    pub(super) fn save_piece(&self, corpus: &Corpus, nodes: &[Node], piece: usize) -> Result<()> {
        let nodes = nodes.chunks(PIECE).nth(piece).unwrap_or_default();
        let bytes: Vec<u8> = nodes.iter().flat_map(|node| node.0).collect();
        let mut replace = self
            .connection
            .prepare_cached("REPLACE INTO nodes VALUES (?, ?)")?;
        replace.execute((corpus.key(piece as Serial), bytes))?;
        Ok(())
    }
}
