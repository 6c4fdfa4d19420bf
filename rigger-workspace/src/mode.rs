//! Whether a use case does its work, or only says what it would do.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Apply,
    DryRun,
}

impl Mode {
    /// For an option such as `--check`.
    pub fn dry_if(is_dry: bool) -> Self {
        if is_dry { Self::DryRun } else { Self::Apply }
    }

    pub fn is_dry(self) -> bool {
        self == Self::DryRun
    }

    /// The words for what was done, or those for what would be.
    pub fn tense<'a>(self, done: &'a str, would_do: &'a str) -> &'a str {
        if self.is_dry() { would_do } else { done }
    }
}
