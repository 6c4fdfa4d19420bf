//! The lines that git leaves in a file that it could not merge.

pub(crate) const OURS: &str = "<<<<<<< ";

pub(crate) const ANCESTOR: &str = "||||||| ";

pub(crate) const THEIRS: &str = "=======";

pub(crate) const END: &str = ">>>>>>> ";

pub(crate) fn is_marker(line: &str) -> bool {
    line.trim_end() == THEIRS
        || [OURS, ANCESTOR, END]
            .iter()
            .any(|marker| line.starts_with(marker))
}
