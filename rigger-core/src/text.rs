//! Keeping users' text as text, and the small grammar of reports.

use std::borrow::Cow;
use std::fmt::Display;

use unicode_segmentation::GraphemeCursor;

/// Whether a terminal would act on `c`, or reorder its neighbours, instead of showing it.
fn is_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Whether `text` has a character that is `unwanted`, which only a control or an unusual space may
/// be. Few bytes can start one, so most text is cleared without decoding it.
fn has(text: &str, unwanted: impl Fn(char) -> bool) -> bool {
    let may_start = |byte: u8| {
        (byte < b' ')
            | (byte == 0x7f)
            | (byte == 0xc2)
            | (0xe1..=0xe3).contains(&byte)
            | (byte == 0xef)
    };
    text.bytes().fold(false, |any, byte| any | may_start(byte))
        && text
            .bytes()
            .enumerate()
            .any(|(at, byte)| may_start(byte) && text[at..].starts_with(&unwanted))
}

/// `text` on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || is_command(c);
    if !has(text, is_gap) && !text.contains("  ") {
        return text.trim_matches(' ').to_owned();
    }
    let mut line = String::with_capacity(text.len());
    let text = uncoloured(text);
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// `text` without the control characters other than newline and tab.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unwanted = |c: char| is_command(c) && c != '\n' && c != '\t';
    if has(text, unwanted) {
        text.replace(unwanted, "").into()
    } else {
        text.into()
    }
}

/// `text` as it is stored: LF line ends, no byte order mark or colour codes, no space around it.
pub fn tidy(text: &str) -> String {
    uncoloured(text)
        .trim_start_matches('\u{feff}')
        .trim()
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// A prompt without what a hook said, which Gemini CLI puts in front of a headless one.
pub fn without_hook_context(prompt: &str) -> &str {
    let rest = prompt
        .strip_prefix("<hook_context>")
        .and_then(|rest| rest.split_once("</hook_context>"));
    rest.map_or(prompt, |(_, typed)| typed.trim_start())
}

/// Output pasted from a terminal carries colour codes, whose digits would stay behind as text.
pub fn uncoloured(text: &str) -> Cow<'_, str> {
    let Some((first, coloured)) = text
        .contains('\x1b')
        .then(|| text.split_once("\x1b["))
        .flatten()
    else {
        return text.into();
    };
    let pieces = coloured.split("\x1b[").map(|piece| {
        piece
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ';')
            .strip_prefix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(piece)
    });
    std::iter::once(first).chain(pieces).collect()
}

/// At most `most` characters of `text`, ending in an ellipsis between graphemes when it is longer.
pub fn cut(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most || text.chars().nth(most).is_none() {
        return text.into();
    }
    let limit = text
        .char_indices()
        .nth(most.saturating_sub(1))
        .map_or(0, |(at, _)| at);
    let mut cursor = GraphemeCursor::new(limit, text.len(), true);
    let end = if cursor.is_boundary(text, 0) == Ok(true) {
        limit
    } else {
        cursor.prev_boundary(text, 0).ok().flatten().unwrap_or(0)
    };
    format!("{}…", text[..end].trim_end()).into()
}

/// `line` with a backslash wherever Markdown would read its start as a heading, a list or another
/// block.
pub fn inert(line: &str) -> Cow<'_, str> {
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let opens = |marks: &[char], rest: &str| {
        rest.strip_prefix(marks)
            .is_some_and(|after| after.is_empty() || after.starts_with([' ', '\t']))
    };
    let is_rule = !line.is_empty()
        && line
            .chars()
            .all(|c| matches!(c, '-' | '*' | '_' | '=' | ' ' | '\t'));
    if digits > 0 && opens(&['.', ')'], &line[digits..]) {
        format!("{}\\{}", &line[..digits], &line[digits..]).into()
    } else if is_rule
        || opens(&['-', '*', '+'], line)
        || ["#", ">", "<", "```", "~~~"]
            .iter()
            .any(|mark| line.starts_with(mark))
    {
        format!("\\{line}").into()
    } else {
        line.into()
    }
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let text = one_line(text);
    if !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./@:+".contains(c))
    {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// The files that a patch in Codex's form names.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1.trim()))
}

/// "1 task", "2 tasks", "3 wishes".
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ries"),
        None if noun.ends_with("sh") || noun.ends_with("ch") => format!("{number} {noun}es"),
        None => format!("{number} {noun}s"),
    }
}

/// The counts that are not zero: "1 decision, 2 changes".
pub fn counts(tally: &[(usize, &str)]) -> String {
    joined(
        tally
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|&(number, noun)| count(number, noun)),
        ", ",
    )
}

/// `items` with `separator` between them.
pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

/// "v0.3.0 · Search", or the name alone.
pub fn titled(name: &str, title: Option<&str>) -> String {
    title
        .filter(|title| !title.is_empty())
        .map_or_else(|| name.to_owned(), |title| format!("{name} · {title}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_graphemes_whole() {
        assert_eq!(cut("ab👩‍👩‍👧cd", 5), "ab…");
        assert_eq!(cut("e\u{301}e\u{301}e\u{301}", 4), "e\u{301}…");
        assert_eq!(cut("short", 5), "short");
    }

    #[test]
    fn text_pasted_from_a_terminal_keeps_its_words_apart() {
        let pasted = "\x1b[1;31merror\x1b[0m: dry\rpump\r\n";
        assert_eq!(
            (tidy(pasted), one_line(pasted)),
            ("error: dry\npump".into(), "error: dry pump".into())
        );
    }

    #[test]
    fn block_marks_are_escaped_and_emphasis_is_not() {
        for (line, escaped) in [
            ("## Next", r"\## Next"),
            ("- item", r"\- item"),
            ("12. item", r"12\. item"),
            ("---", r"\---"),
            ("**bold** start", "**bold** start"),
            ("1.5 is out", "1.5 is out"),
        ] {
            assert_eq!(inert(line), escaped);
        }
    }

    #[test]
    fn the_quick_look_misses_no_control_and_no_space() {
        for c in ('\0'..=char::MAX).filter(|c| is_command(*c) || (c.is_whitespace() && *c != ' ')) {
            assert!(has(&format!("я{c}"), |found| found == c), "{c:?}");
        }
    }

    #[test]
    fn one_line_drops_controls_and_separators() {
        assert_eq!(one_line(" a\r\n\x1b[2Jb\u{2028}c\u{85}d "), "a b c d");
    }
}
