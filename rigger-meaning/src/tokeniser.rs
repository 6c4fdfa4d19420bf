//! Text to a model's tokens, by WordPiece or by Unigram.
//!
//! The vocabulary is a finite-state map that is used as it lies in its file. Loading `tokenizer.json`
//! would take longer than all the rest of a search.

use fst::raw::Output;
use fst::{Map, MapBuilder};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::error::{Error, Result};

const LONGEST_WORD: usize = 100;
/// The score of a character that Unigram does not know, which is below that of any piece.
const UNKNOWN_SCORE: f32 = -30.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Scheme {
    WordPiece {
        lowercase: bool,
        strip_accents: bool,
    },
    Unigram,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub scheme: Scheme,
    pub opening: u32,
    pub closing: u32,
    pub unknown: u32,
    pub most_tokens: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Piece {
    pub token: u32,
    pub score: f32,
}

/// The file that a [`Tokeniser`] reads.
pub(crate) fn vocabulary(mut pieces: Vec<(String, Piece)>) -> Result<Vec<u8>> {
    pieces.sort_by(|a, b| a.0.cmp(&b.0));
    pieces.dedup_by(|a, b| a.0 == b.0);
    let mut builder = MapBuilder::memory();
    for (text, piece) in pieces {
        let packed = u64::from(piece.score.to_bits()) << 32 | u64::from(piece.token);
        builder.insert(text, packed).map_err(Error::damaged)?;
    }
    builder.into_inner().map_err(Error::damaged)
}

pub(crate) struct Tokeniser<'a> {
    rules: &'a Rules,
    pieces: Map<&'a [u8]>,
}

fn is_dropped(c: char) -> bool {
    let is_control = matches!(
        c.general_category(),
        GeneralCategory::Control | GeneralCategory::Format
    );
    c == char::REPLACEMENT_CHARACTER || (is_control && !c.is_whitespace())
}

/// Whether WordPiece takes it for a word of its own.
fn stands_alone(c: char) -> bool {
    let is_ideograph = matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}');
    is_ideograph
        || c.is_ascii_punctuation()
        || c.general_category_group() == GeneralCategoryGroup::Punctuation
}

impl<'a> Tokeniser<'a> {
    pub fn new(rules: &'a Rules, vocabulary: &'a [u8]) -> Result<Self> {
        Ok(Self {
            rules,
            pieces: Map::new(vocabulary).map_err(Error::damaged)?,
        })
    }

    /// The start of a text that is too long for the model.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        let most = self.rules.most_tokens.max(2);
        let text = self.normalised(&text[..text.floor_char_boundary(most.saturating_mul(32))]);
        let mut tokens = vec![self.rules.opening];
        for word in text.split_whitespace() {
            match self.rules.scheme {
                Scheme::WordPiece { .. } => {
                    tokens.extend(self.longest_first(word).unwrap_or(vec![self.rules.unknown]))
                }
                Scheme::Unigram => tokens.extend(self.likeliest(&format!("▁{word}"))),
            }
        }
        tokens.truncate(most - 1);
        tokens.push(self.rules.closing);
        tokens
    }

    fn normalised(&self, text: &str) -> String {
        let kept = text.chars().filter(|c| !is_dropped(*c));
        let Scheme::WordPiece {
            lowercase,
            strip_accents,
        } = self.rules.scheme
        else {
            return kept.nfkc().collect();
        };
        let mut plain: String = kept.collect();
        if strip_accents {
            plain = plain
                .nfd()
                .filter(|c| c.general_category() != GeneralCategory::NonspacingMark)
                .collect();
        }
        if lowercase {
            plain = plain.chars().flat_map(char::to_lowercase).collect();
        }
        let mut spaced = String::new();
        for c in plain.chars() {
            if stands_alone(c) {
                spaced.extend([' ', c, ' ']);
            } else {
                spaced.push(c);
            }
        }
        spaced
    }

    /// The pieces that are `prefix` and a start of `text`, shortest first, each with the length of that start.
    fn starts(&self, prefix: &str, text: &str) -> Vec<(usize, Piece)> {
        let graph = self.pieces.as_fst();
        let mut node = graph.root();
        let mut output = Output::zero();
        let mut found = Vec::new();
        for (at, byte) in prefix.bytes().chain(text.bytes()).enumerate() {
            let Some(step) = node.find_input(byte).map(|index| node.transition(index)) else {
                break;
            };
            output = output.cat(step.out);
            node = graph.node(step.addr);
            if node.is_final() && at >= prefix.len() {
                let packed = output.cat(node.final_output()).value();
                found.push((
                    at + 1 - prefix.len(),
                    Piece {
                        token: packed as u32,
                        score: f32::from_bits((packed >> 32) as u32),
                    },
                ));
            }
        }
        found
    }

    /// `None` if some part of the word is in no piece.
    fn longest_first(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return None;
        }
        let mut tokens = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let (length, piece) = self
                .starts(if tokens.is_empty() { "" } else { "##" }, rest)
                .pop()?;
            tokens.push(piece.token);
            rest = rest.get(length..)?;
        }
        Some(tokens)
    }

    /// The pieces whose scores add up highest.
    fn likeliest(&self, word: &str) -> Vec<u32> {
        let unknown = Piece {
            token: self.rules.unknown,
            score: UNKNOWN_SCORE,
        };
        // For each end, the best score up to there, with the last piece and its start.
        let mut best = vec![(f32::NEG_INFINITY, unknown.token, 0); word.len() + 1];
        best[0].0 = 0.0;
        for (start, c) in word.char_indices() {
            for (length, piece) in self
                .starts("", &word[start..])
                .into_iter()
                .chain([(c.len_utf8(), unknown)])
            {
                let score = best[start].0 + piece.score;
                if score > best[start + length].0 {
                    best[start + length] = (score, piece.token, start);
                }
            }
        }
        let mut tokens = Vec::new();
        let mut end = word.len();
        while end > 0 {
            let (_, token, start) = best[end];
            tokens.push(token);
            end = start;
        }
        tokens.dedup_by(|a, b| a == b && *a == unknown.token);
        tokens.reverse();
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(scheme: Scheme, pieces: &[(&str, f32)], text: &str) -> String {
        let pieces = [&[("<", 0.0), (">", 0.0), ("?", 0.0)], pieces].concat();
        let numbered = (0..).zip(&pieces).skip(3).map(|(token, (text, score))| {
            (
                (*text).to_owned(),
                Piece {
                    token,
                    score: *score,
                },
            )
        });
        let file = vocabulary(numbered.collect()).unwrap();
        let rules = Rules {
            scheme,
            opening: 0,
            closing: 1,
            unknown: 2,
            most_tokens: 9,
        };
        let tokens = Tokeniser::new(&rules, &file).unwrap().tokens(text);
        tokens
            .iter()
            .map(|token| pieces[*token as usize].0)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn wordpiece_takes_the_longest_piece_or_gives_up_the_word() {
        let scheme = || Scheme::WordPiece {
            lowercase: true,
            strip_accents: true,
        };
        let pieces = ["ca", "cafe", "##s", "##fes", ",", "水"].map(|text| (text, 0.0));
        assert_eq!(
            split(scheme(), &pieces, "CAFÉ\u{200b}s,cat 水水"),
            "< cafe ##s , ? 水 水 >"
        );
        assert_eq!(
            split(scheme(), &pieces, &"ca ".repeat(99)),
            "< ca ca ca ca ca ca ca >"
        );
    }

    #[test]
    fn unigram_takes_the_likeliest_pieces() {
        let pieces = [
            ("▁", -1.0),
            ("▁fig", -9.0),
            ("▁fi", -2.0),
            ("g", -2.0),
            ("s", -2.0),
        ];
        assert_eq!(
            split(Scheme::Unigram, &pieces, "ﬁgs\n€€s"),
            "< ▁fi g s ▁ ? s >"
        );
    }
}
