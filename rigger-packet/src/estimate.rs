//! Token estimates from characters, weighted by class so that they err high in every script.
//!
//! The weights were fitted against cl100k_base and o200k_base; `tests/real_tokens.rs` holds them to
//! both.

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
static WHOLE: LazyLock<Vec<char>> = LazyLock::new(|| {
    include_str!("whole_characters.txt")
        .chars()
        .filter(|c| !c.is_ascii())
        .collect()
});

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

/// What an ASCII character costs after another.
#[derive(Clone, Copy)]
struct Step {
    weight: u8,
    /// What it costs more once the word or number before it is `long`.
    extra: u8,
    long: u8,
    /// Whether it carries on that word or number.
    carries_on: bool,
}

const fn step(previous: u8, c: u8) -> Step {
    let opens_word = !previous.is_ascii_alphabetic()
        || (previous.is_ascii_lowercase() && c.is_ascii_uppercase());
    let (weight, extra, long, carries_on) = match c {
        b'a'..=b'z' | b'A'..=b'Z' if opens_word => (88, 0, 0, false),
        b'A'..=b'Z' => (68, 0, 0, true),
        b'a'..=b'z'
            if FOLLOWERS[(previous.to_ascii_lowercase() - b'a') as usize] & (1 << (c - b'a'))
                == 0 =>
        {
            (125, 0, 0, true)
        }
        // No vocabulary has many words of fifteen letters.
        b'a'..=b'z' => (6, 49, 14, true),
        // Digits go three to a token and, unlike words, do not take the space before them.
        b'0'..=b'9' if previous.is_ascii_digit() => (0, 100, 3, true),
        b'0'..=b'9' if previous == b' ' => (200, 0, 0, false),
        // Few English words end so; most Italian, Finnish and Swahili ones do.
        b' ' if matches!(previous, b'a' | b'i' | b'o' | b'u') => (0, 120, 4, false),
        b' ' if previous == b' ' => (25, 0, 0, false),
        b' ' => (0, 0, 0, false),
        _ => (100, 0, 0, false),
    };
    Step {
        weight,
        extra,
        long,
        carries_on,
    }
}

/// Looked up, because a processor cannot guess its way through those branches on prose.
static STEPS: [[Step; 128]; 128] = {
    let mut steps = [[step(0, 0); 128]; 128];
    let mut at = 0;
    while at < 128 * 128 {
        steps[at / 128][at % 128] = step((at / 128) as u8, (at % 128) as u8);
        at += 1;
    }
    steps
};

/// How many tokens `text` takes at most, near enough to budget by.
pub fn estimate(text: &str) -> usize {
    // `run` is the length of the word, or of the group of digits, that ends with the previous
    // character.
    let mut total = 0;
    let mut after = &STEPS[0];
    let mut run = 0;
    for c in text.chars() {
        let Some(step) = after.get(c as usize) else {
            total += beyond_ascii(c);
            after = &STEPS[0];
            continue;
        };
        total += usize::from(step.weight)
            + usize::from(step.extra) * usize::from(run >= usize::from(step.long));
        let ends_group = c.is_ascii_digit() & (run == 3);
        after = &STEPS[c as usize];
        run = run * usize::from(step.carries_on & !ends_group) + 1;
    }
    total.div_ceil(TOKEN)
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
        assert!(
            WHOLE
                .iter()
                .all(|c| tokeniser.encode_ordinary(&c.to_string()).len() == 1)
        );
    }
}
