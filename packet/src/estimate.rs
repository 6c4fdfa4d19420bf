//! Token estimates from characters, weighted by class so that they err high in every script.
//!
//! The weights were fitted against cl100k_base and o200k_base; `tests/real_tokens.rs` holds them to both.

use std::sync::LazyLock;

/// Weights are in hundredths of a token.
const TOKEN: usize = 100;

/// For each letter, those that often follow it in English. Tokenisers keep such pairs together and
/// break at the others, which is what makes other languages, names and hashes dearer.
const FOLLOWERS: [u32; 26] = letter_sets([
    "bcdgiklmnprstuvy",
    "adeloruy",
    "acehiklortu",
    "adeiors",
    "acdefilmnoprstvwxy",
    "aefiortu",
    "aehior",
    "aeiot",
    "acdefglmnoprstv",
    "",
    "eis",
    "adeilostuy",
    "aeimopu",
    "acdefgilnostuy",
    "bcdfgklmnoprstuvw",
    "aeiloprtu",
    "u",
    "adegikmnorstuy",
    "acehiklopstuw",
    "acehilorstuwy",
    "acdegilmnprst",
    "ei",
    "aehino",
    "p",
    "ops",
    "",
]);

/// The characters beyond ASCII that both vocabularies hold as one token, in order.
static WHOLE: LazyLock<Vec<char>> =
    LazyLock::new(|| include_str!("whole_characters.txt").chars().filter(|c| !c.is_ascii()).collect());

const fn letter_sets(lists: [&str; 26]) -> [u32; 26] {
    let mut sets = [0; 26];
    let mut letter = 0;
    while letter < 26 {
        let mut rest = lists[letter].as_bytes();
        while let [follower, after @ ..] = rest {
            sets[letter] |= 1 << (*follower - b'a');
            rest = after;
        }
        letter += 1;
    }
    sets
}

/// How many tokens `text` takes at most, near enough to budget by.
pub fn estimate(text: &str) -> usize {
    let mut total = 0;
    let mut previous = '\n';
    // How far into a word or a number the character is.
    let mut run = 0;
    for c in text.chars() {
        total += match c {
            'a'..='z' | 'A'..='Z' => {
                let is_camel_hump = previous.is_ascii_lowercase() && c.is_ascii_uppercase();
                run = if previous.is_ascii_alphabetic() && !is_camel_hump { run + 1 } else { 1 };
                letter(previous, c, run)
            }
            '0'..='9' => {
                run = if previous.is_ascii_digit() { run + 1 } else { 1 };
                // Digits go three to a token and, unlike words, do not take the space before them.
                TOKEN * (usize::from(run % 3 == 1) + usize::from(previous == ' '))
            }
            // Few English words end so; most Italian, Finnish and Swahili ones do.
            ' ' if run > 3 && matches!(previous, 'a' | 'i' | 'o' | 'u') => 120,
            ' ' if previous == ' ' => 25,
            ' ' => 0,
            _ if c.is_ascii() => TOKEN,
            _ => beyond_ascii(c),
        };
        previous = c;
    }
    total.div_ceil(TOKEN)
}

fn letter(previous: char, c: char, run: usize) -> usize {
    let index = |letter: char| letter.to_ascii_lowercase() as usize - usize::from(b'a');
    match run {
        1 => 88,
        _ if c.is_ascii_uppercase() => 68,
        _ if FOLLOWERS[index(previous)] & (1 << index(c)) == 0 => 125,
        // No vocabulary has many words this long.
        15.. => 55,
        _ => 6,
    }
}

fn beyond_ascii(c: char) -> usize {
    match (c, WHOLE.binary_search(&c).is_ok()) {
        ('·' | '—' | '…', _) => TOKEN,
        ('\u{400}'..='\u{52f}', true) => 73,
        // Letters that Russian lacks mark a language that the vocabularies know less well.
        ('\u{400}'..='\u{52f}', false) => 300,
        ('\u{530}'..='\u{7ff}', true) => 105,
        (_, true) => 115,
        (..='\u{7ff}' | '\u{900}'..='\u{aff}' | '\u{b80}'..='\u{e7f}', _) => 230,
        ('\u{1000}'..='\u{10ff}' | '\u{1e00}'..='\u{1eff}', _) => 230,
        ('\u{3000}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}', _) => 260,
        ('\u{ac00}'..='\u{d7a3}', _) => 280,
        (..='\u{ffff}' | '\u{1f000}'..='\u{1faff}', _) => 305,
        _ => 420,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_characters_are_sorted_single_tokens() {
        assert!(WHOLE.is_sorted());
        let tokeniser = tiktoken_rs::cl100k_base().unwrap();
        assert!(WHOLE.iter().all(|c| tokeniser.encode_ordinary(&c.to_string()).len() == 1));
    }
}
