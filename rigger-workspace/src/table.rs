//! Columns that line up with wide characters and fit the terminal.

use rigger_core::text::one_line;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const GAP: &str = "  ";
const NARROWEST: usize = 6;

/// One line for each row. With a `width`, the widest columns are cut until a line fits it, indented
/// or not.
pub fn table<Row: IntoIterator<Item = String>>(
    rows: impl IntoIterator<Item = Row>,
    width: Option<usize>,
) -> Vec<String> {
    let rows: Vec<Vec<String>> = rows
        .into_iter()
        .map(|row| row.into_iter().map(|cell| one_line(&cell)).collect())
        .collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
    let widest = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| columns_of(cell))
            .max()
    };
    let mut widths: Vec<usize> = (0..columns)
        .map(|column| widest(column).unwrap_or_default())
        .collect();
    let taken = |widths: &[usize]| {
        widths
            .iter()
            .filter(|width| **width > 0)
            .map(|width| width + GAP.len())
            .sum::<usize>()
    };
    while width.is_some_and(|width| taken(&widths) > width) {
        match widths.iter_mut().max() {
            Some(widest) if *widest > NARROWEST => *widest -= 1,
            _ => break,
        }
    }
    let line = |row: &Vec<String>| {
        let mut line = String::with_capacity(taken(&widths));
        for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            fit(&mut line, cell, *width);
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect()
}

/// A cell holds no control characters, so in ASCII each byte is a column.
fn columns_of(cell: &str) -> usize {
    if cell.is_ascii() {
        cell.len()
    } else {
        cell.width()
    }
}

/// Adds `cell` to `line`, cut or padded to `width`, and the gap after it.
fn fit(line: &mut String, cell: &str, width: usize) {
    let start = line.len();
    if columns_of(cell) > width {
        let mut used = 0;
        let fits = |grapheme: &&str| {
            used += grapheme.width();
            used < width
        };
        line.extend(cell.graphemes(true).take_while(fits).chain(["…"]));
    } else {
        line.push_str(cell);
    }
    line.push_str(&" ".repeat(width.saturating_sub(columns_of(&line[start..])) + GAP.len()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_line_up_and_long_cells_are_cut() {
        let rows =
            || [["缓存", "a rather long title"], ["ab", "short"]].map(|row| row.map(String::from));
        assert_eq!(
            table(rows(), None),
            ["缓存  a rather long title", "ab    short"]
        );
        assert_eq!(table(rows(), Some(18)), ["缓存  a rather …", "ab    short"]);
    }
}
