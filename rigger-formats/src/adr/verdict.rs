//! The words of a record that say what was decided.

use rigger_core::summary::sentences;
use rigger_core::text::one_line;

use crate::markdown::{lines, prose};

const VERDICTS: [&str; 12] = [
    "we will",
    "we'll",
    "we decided",
    "have decided",
    "decided to",
    "we chose",
    "we choose",
    "chosen",
    "we adopt",
    "we use",
    "are going to",
    "selected",
];
const PREAMBLES: [&str; 5] = [
    "options",
    "alternatives",
    "we discussed",
    "we considered",
    "we evaluated",
];

/// What to put before the text of a decision, if that does not open with it.
pub(super) fn verdict(decision: &str) -> Option<String> {
    let lines = lines(decision);
    let blocks = lines.split(|line| line.is_blank() || line.is_quoted || line.heading().is_some());
    let paragraphs: Vec<String> = blocks
        .map(|block| one_line(&prose(block)))
        .filter(|text| !text.is_empty())
        .collect();
    let has_any =
        |text: &str, words: &[&str]| words.iter().any(|it| text.to_lowercase().contains(it));
    let mut candidates = Vec::new();
    for (at, paragraph) in paragraphs.iter().enumerate() {
        if ["![", "[![", "<", "|"]
            .iter()
            .any(|start| paragraph.starts_with(start))
        {
            continue;
        }
        for sentence in sentences(paragraph) {
            // A lead-in says nothing without its list.
            let list = paragraphs
                .get(at + 1)
                .filter(|_| sentence.trim_end_matches('*').ends_with(':'));
            let is_verdict = has_any(sentence, &VERDICTS);
            if is_verdict || !has_any(sentence, &PREAMBLES) {
                candidates.push((
                    list.map_or(sentence.to_owned(), |list| format!("{sentence} {list}")),
                    is_verdict,
                ));
            }
        }
    }
    let (first, _) = candidates.first()?;
    if paragraphs[0].starts_with(first) && !decision.starts_with(['#', '`', '<']) {
        return None;
    }
    let (best, _) = candidates
        .iter()
        .find(|(_, is_verdict)| *is_verdict)
        .or(candidates.first())?;
    Some(best.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_and_lead_ins_are_passed_over() {
        assert_eq!(verdict("Use pipes. They last."), None);
        for (text, wanted) in [
            ("![plan](plan.png)\n\nUse pipes.", "Use pipes."),
            (
                "We discussed three options:\n\n- cans\n- pipes\n\nCans leak. We chose pipes.",
                "We chose pipes.",
            ),
            (
                "### Water\n\nWe will lay:\n\n- pipes",
                "We will lay: - pipes",
            ),
        ] {
            assert_eq!(verdict(text).as_deref(), Some(wanted));
        }
    }
}
