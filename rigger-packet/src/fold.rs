//! How far the fixed sections are shortened when they alone are too large.

use rigger_core::text::{cut, one_line};

const SHORTEST_LINE: usize = 40;

/// The characters that each fixed section may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fold {
    pub sections: usize,
    pub pinned: usize,
}

impl Fold {
    pub const WHOLE: Self = Self {
        sections: usize::MAX,
        pinned: usize::MAX,
    };
    pub const TIGHTEST: Self = Self {
        sections: 0,
        pinned: 0,
    };

    /// `text`, cut if it is over the allowance and the `hint` on reading the rest is shorter than
    /// that rest.
    pub fn line(self, text: &str, most: usize, hint: impl Fn() -> String) -> String {
        if self.sections == usize::MAX {
            return text.to_owned();
        }
        let whole = one_line(text);
        let short = format!(
            "{}{}",
            cut(&whole, self.sections.clamp(SHORTEST_LINE, most)),
            hint()
        );
        if short.chars().count() < whole.chars().count() {
            short
        } else {
            text.to_owned()
        }
    }
}

/// The start of `items` whose lines take at most `allowance` characters.
pub(crate) fn within<T>(
    items: impl IntoIterator<Item = T>,
    allowance: usize,
    line: impl Fn(&T) -> String,
) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        used += if allowance == usize::MAX {
            0
        } else {
            line(item).chars().count()
        };
        used <= allowance
    };
    items.into_iter().take_while(fits).collect()
}
