//! What an unfinished merge leaves in a file.

use std::collections::HashSet;

use crate::item::unmarked;
use crate::lines::lines;

const OURS: &str = "<<<<<<< ";
const ANCESTOR: &str = "||||||| ";
const THEIRS: &str = "=======";
const END: &str = ">>>>>>> ";

pub(crate) fn is_marker(line: &str) -> bool {
    line.trim_end() == THEIRS || [OURS, ANCESTOR, END].iter().any(|marker| line.starts_with(marker))
}

/// Whether a merge has left its marks in `text`.
pub fn has_conflict(text: &str) -> bool {
    let opens = |marker| lines(text).iter().any(|line| !line.is_quoted && line.text.starts_with(marker));
    memchr::memmem::find(text.as_bytes(), OURS.as_bytes()).is_some() && opens(OURS) && opens(END)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Both,
    Ours,
    Ancestor,
    Theirs,
}

/// `text` with both sides of each conflict, and with an item that both sides have only once.
pub fn with_both_sides(text: &str) -> String {
    let mark = |line: &str| unmarked(line).1;
    let mut settled = String::new();
    let mut side = Side::Both;
    let mut ours = HashSet::new();
    for line in text.split_inclusive('\n') {
        match side {
            Side::Both if line.starts_with(OURS) => {
                side = Side::Ours;
                ours.clear();
            }
            Side::Ours if line.starts_with(ANCESTOR) => side = Side::Ancestor,
            Side::Ours | Side::Ancestor if line.trim_end() == THEIRS => side = Side::Theirs,
            Side::Theirs if line.starts_with(END) => side = Side::Both,
            Side::Ancestor => {}
            Side::Theirs if mark(line).is_some_and(|mark| ours.contains(&mark)) => {}
            _ => {
                ours.extend(mark(line).filter(|_| side == Side::Ours));
                settled += line;
            }
        }
    }
    settled
}
