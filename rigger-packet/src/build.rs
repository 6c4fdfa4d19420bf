//! Fitting a record into a budget.

use crate::budget::{Budget, Size, TooSmall};
use crate::fixed;
use crate::fold::Fold;
use crate::select::Candidates;
use crate::{Cost, Packet, Record, render};

impl Packet {
    /// Builds the packet of `record` that holds `budget`. The same input always gives the same
    /// packet.
    ///
    /// # Errors
    ///
    /// When the budget is below the smallest packet possible; the error names one that would do.
    pub fn build(record: &Record, budget: &Budget) -> Result<Self, TooSmall> {
        let builder = Builder::new(record, budget);
        builder.build().ok_or_else(|| builder.too_small())
    }
}

struct Builder<'a> {
    record: &'a Record,
    budget: &'a Budget<'a>,
    candidates: Candidates<'a>,
}

impl<'a> Builder<'a> {
    fn new(record: &'a Record, budget: &'a Budget<'a>) -> Self {
        Self {
            record,
            budget,
            candidates: Candidates::new(record, budget),
        }
    }

    fn build(&self) -> Option<Packet> {
        self.fit(Fold::WHOLE)
            .or_else(|| self.fit(self.fold_into_half()))
            .or_else(|| self.fit(Fold::TIGHTEST))
    }

    fn fixed(&self, fold: Fold) -> Packet {
        fixed::sections(self.record, &self.candidates, fold)
    }

    fn size(&self, packet: &Packet, fold: Fold) -> Size {
        self.budget.size(&text(&render::sections(
            packet,
            fold,
            self.candidates.hinter(),
        )))
    }

    /// The fullest packet with this fold. Headings and footers depend on what is chosen, and an
    /// estimator need not add up line by line, so the whole text is measured and the excess is
    /// taken off the room.
    fn fit(&self, fold: Fold) -> Option<Packet> {
        let limit = self.budget.limit;
        let fixed = self.fixed(fold);
        let mut room = limit - Some(self.size(&fixed, fold)).filter(|size| size.fits(limit))?;
        loop {
            let selection = self.candidates.select(room);
            let mut packet = fixed.clone();
            self.candidates.fill(&mut packet, &selection);
            let sections = render::sections(&packet, fold, self.candidates.hinter());
            packet.text = text(&sections);
            let size = self.budget.size(&packet.text);
            if size.fits(limit) {
                let cost = |(section, text): &(&'static str, String)| Cost {
                    section,
                    tokens: self.budget.size(text).tokens,
                };
                packet.costs = sections.iter().map(cost).collect();
                packet.dropped = self
                    .budget
                    .explain
                    .then(|| self.candidates.dropped(&selection, fixed.standing.len()));
                return Some(Packet {
                    tokens: size.tokens,
                    budget: limit.tokens,
                    ..packet
                });
            }
            let used = selection.size();
            let excess = size - limit;
            let less = |room: usize, used: usize, excess: usize| {
                if excess > 0 {
                    used.saturating_sub(excess)
                } else {
                    room
                }
            };
            let smaller = Size {
                tokens: less(room.tokens, used.tokens, excess.tokens),
                chars: less(room.chars, used.chars, excess.chars),
            };
            if smaller == room {
                return None;
            }
            room = smaller;
        }
    }

    /// The loosest fold that keeps the fixed sections within half the budget. Pinned events fold
    /// last.
    fn fold_into_half(&self) -> Fold {
        let fits = |fold| {
            self.size(&self.fixed(fold), fold)
                .fits(self.budget.limit / 2)
        };
        // No tokeniser gets more than this many characters into half the budget.
        let most = self
            .budget
            .limit
            .tokens
            .saturating_mul(8)
            .min(self.budget.limit.chars)
            .min(1 << 24);
        let keeping_pins = |sections| Fold {
            sections,
            pinned: usize::MAX,
        };
        if fits(keeping_pins(0)) {
            keeping_pins(greatest(most, |allowance| fits(keeping_pins(allowance))))
        } else {
            Fold {
                sections: 0,
                pinned: greatest(most, |pinned| {
                    fits(Fold {
                        sections: 0,
                        pinned,
                    })
                }),
            }
        }
    }

    fn too_small(&self) -> TooSmall {
        let given = self.budget.limit;
        let mut bare = self.fixed(Fold::TIGHTEST);
        self.candidates
            .fill(&mut bare, &self.candidates.select(Size::default()));
        let enough = self.size(&bare, Fold::TIGHTEST);
        if enough.chars > given.chars {
            return TooSmall::Chars {
                given: given.chars,
                needed: enough.chars,
            };
        }
        // A short list can be cheaper than the footer that counts it, so less than `enough` may do.
        let does = |tokens| {
            let mut budget = self.budget.explained(false);
            budget.limit.tokens = tokens;
            Builder::new(self.record, &budget).build().is_some()
        };
        let spare = greatest(enough.tokens.saturating_sub(given.tokens), |spare| {
            does(enough.tokens - spare)
        });
        TooSmall::Tokens {
            given: given.tokens,
            needed: enough.tokens - spare,
        }
    }
}

fn text(sections: &[(&str, String)]) -> String {
    sections.iter().map(|(_, text)| text.as_str()).collect()
}

/// The greatest number up to `most` that `holds`, by bisection; zero is taken to hold.
fn greatest(most: usize, holds: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = most;
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if holds(middle) {
            low = middle
        } else {
            high = middle - 1
        }
    }
    low
}
