//! Columns that line up with wide characters and fit the terminal.

use rigger_core::text::one_line;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const GAP: &str = "  ";
const NARROWEST: usize = 6;

/// One line for each row. With a `width`, the widest columns are cut until a line fits it, indented or not.
pub fn table<Row: IntoIterator<Item = String>>(
    rows: impl IntoIterator<Item = Row>,
    width: Option<usize>,
) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.into_iter().map(|cell| one_line(&cell)).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
    let mut widths: Vec<usize> = (0..columns).map(|column| widest(column).unwrap_or_default()).collect();
    let taken =
        |widths: &[usize]| widths.iter().filter(|width| **width > 0).map(|width| width + GAP.len()).sum::<usize>();
    while width.is_some_and(|width| taken(&widths) > width) {
        match widths.iter_mut().max() {
            Some(widest) if *widest > NARROWEST => *widest -= 1,
            _ => break,
        }
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).filter(|(_, width)| **width > 0).map(|(cell, width)| fitted(cell, *width));
        cells.collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn fitted(cell: &str, width: usize) -> String {
    let mut kept = cell.to_owned();
    if cell.width() > width {
        let mut used = 0;
        let fits = |grapheme: &&str| {
            used += grapheme.width();
            used < width
        };
        kept = cell.graphemes(true).take_while(fits).chain(["…"]).collect();
    }
    let padding = " ".repeat(width.saturating_sub(kept.width()));
    kept + &padding
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_line_up_and_long_cells_are_cut() {
        let rows = || [["缓存", "a rather long title"], ["ab", "short"]].map(|row| row.map(String::from));
        assert_eq!(table(rows(), None), ["缓存  a rather long title", "ab    short"]);
        assert_eq!(table(rows(), Some(18)), ["缓存  a rather …", "ab    short"]);
    }
}
