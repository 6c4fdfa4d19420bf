//! What an unfinished merge leaves in a file.

use std::collections::HashSet;
use std::time::Duration;

use rigger_formats::markdown::lines;
use similar::{ChangeTag, TextDiff};

use crate::item::unmarked;
use crate::marker::{ANCESTOR, END, OURS, THEIRS};
use crate::{Part, state};

/// Whether a merge has left its marks in `text`.
pub fn has_conflict(text: &str) -> bool {
    let opens = || {
        lines(text)
            .iter()
            .any(|line| !line.is_quoted && line.text.starts_with(OURS))
    };
    // It may end within the state's comment.
    let ends = || text.lines().any(|line| line.starts_with(END));
    memchr::memmem::find(text.as_bytes(), OURS.as_bytes()).is_some() && opens() && ends()
}

/// Where a line stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    Both,
    Ours,
    Ancestor,
    Theirs,
}

/// The lines of `text` without its markers, each with its side.
fn sided_lines(text: &str) -> Vec<(Side, &str)> {
    let mut lines = Vec::new();
    let mut side = Side::Both;
    for line in text.split_inclusive('\n') {
        match side {
            Side::Both if line.starts_with(OURS) => side = Side::Ours,
            Side::Ours if line.starts_with(ANCESTOR) => side = Side::Ancestor,
            Side::Ours | Side::Ancestor if line.trim_end() == THEIRS => side = Side::Theirs,
            Side::Theirs if line.starts_with(END) => side = Side::Both,
            _ => lines.push((side, line)),
        }
    }
    lines
}

/// `text` as our side would have it, and as theirs would.
pub fn each_side(text: &str) -> [String; 2] {
    let lines = sided_lines(text);
    [Side::Ours, Side::Theirs].map(|wanted| {
        let taken = lines
            .iter()
            .filter(|(side, _)| [Side::Both, wanted].contains(side));
        taken.map(|(_, line)| *line).collect()
    })
}

/// The file's own text with both sides of each conflict, and with an item that both sides have only
/// once.
pub fn with_both_sides(part: Part, text: &str) -> String {
    let [ours, theirs] = each_side(text).map(|side| state::split(part, &side).0);
    let our_marks: HashSet<String> = ours.lines().filter_map(|line| unmarked(line).1).collect();
    let is_repeat = |line: &str| {
        unmarked(line)
            .1
            .is_some_and(|mark| our_marks.contains(&mark))
    };
    let mut config = TextDiff::configure();
    let difference = config
        .timeout(Duration::from_secs(1))
        .diff_lines(&ours, &theirs);
    let changes = difference.iter_all_changes();
    let kept =
        changes.filter(|change| change.tag() != ChangeTag::Insert || !is_repeat(change.value()));
    kept.map(|change| change.value()).collect()
}
