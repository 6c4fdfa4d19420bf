//! Half an emoji, which JavaScript writes into JSON when a text is cut between the two halves.

/// The code unit that `json` opens with, as in `\ud83d`.
fn escaped_unit(json: &[u8]) -> Option<u16> {
    let digits = json.strip_prefix(b"\\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// Puts the replacement character in the place of each surrogate that has no partner.
pub fn mend(json: &mut [u8]) {
    let mut at = 0;
    while let Some(gap) = json
        .get(at..)
        .and_then(|rest| rest.iter().position(|byte| *byte == b'\\'))
    {
        at += gap;
        at += match (
            escaped_unit(&json[at..]),
            json.get(at + 6..).and_then(escaped_unit),
        ) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                json[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_halves_change() {
        let mut json = br"\ud83d\ude00 \ud83d \\ud83d \ude00\n\".to_vec();
        super::mend(&mut json);
        assert_eq!(json, br"\ud83d\ude00 \ufffd \\ud83d \ufffd\n\");
    }
}
