//! The tree of a shared ref: `format`, and files of lines that are sharded and sorted by uid.

use std::collections::BTreeMap;

use rigger_core::{Uid, limits};
use rigger_git::{Blob, Mirror};
use rigger_store::exchange::Line;
use rigger_workspace::Result;

use super::format::{FORMAT, check_format, damaged};

pub(super) const FORMAT_FILE: &str = "format";
/// Room for a few of the largest documents in one shard.
const LARGEST_SHARD: usize = 4 * limits::DOCUMENT.bytes;

/// 4,096 shards keep the one that a new row changes small.
pub(super) fn path_of(uid: Uid) -> String {
    let digits = uid.to_string();
    format!("{}/{}.jsonl", &digits[..2], &digits[2..3])
}

/// The start of a line, which holds its uid and type and so names it.
pub(super) fn key(line: &[u8]) -> &[u8] {
    let mut commas = line
        .iter()
        .enumerate()
        .filter(|(_, byte)| matches!(byte, b',' | b'}'));
    &line[..commas.nth(1).map_or(line.len(), |(at, _)| at)]
}

/// The lines of a shard by their keys.
pub(super) fn by_key(bytes: &[u8]) -> BTreeMap<&[u8], &[u8]> {
    lines_of(bytes).map(|line| (key(line), line)).collect()
}

pub(super) fn lines_of(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .split(|byte| *byte == b'\n')
        .filter(|line| !line.trim_ascii().is_empty())
}

/// One commit of the remote's ref, or its absence.
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub mirror: &'a Mirror,
    pub reference: &'a str,
    pub commit: Option<&'a str>,
}

impl Tree<'_> {
    pub fn blob(&self, path: &str, blob: Option<Blob>) -> Result<Vec<u8>> {
        let bytes = self.mirror.read(blob, LARGEST_SHARD)?;
        bytes.ok_or_else(|| damaged(self.reference, format!("{path} is over 256 MiB")))
    }

    pub fn file(&self, path: &str) -> Result<Vec<u8>> {
        self.blob(path, self.mirror.find(self.commit, path)?)
    }

    /// Its format, which must be one that this rigger reads.
    pub fn format(&self) -> Result<u64> {
        if self.commit.is_none() {
            return Ok(FORMAT);
        }
        check_format(
            self.reference,
            String::from_utf8_lossy(&self.file(FORMAT_FILE)?)
                .trim()
                .parse()
                .ok(),
        )
    }

    /// Whether it has any state of the row that `line` is.
    pub fn has(&self, line: &Line) -> Result<bool> {
        Ok(by_key(&self.file(&path_of(line.uid))?).contains_key(key(&line.encode())))
    }
}
