//! Merging one field of base, file and record.

/// A value, and when the record got it, in milliseconds.
#[derive(Debug, Clone, Copy)]
pub struct Dated<T> {
    pub value: T,
    pub clock: i64,
}

/// What becomes of one field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Merged {
    /// The record's value stands.
    Keep,
    /// The file's edit is taken.
    Take,
    /// Nobody edited the file, but a record that is ahead of this one wrote it. Its value is taken
    /// as of this clock.
    Follow(i64),
    /// Both have changed it, and the later one stands. Somebody should be told.
    Conflict { is_taken: bool },
}

impl Merged {
    pub fn is_taken(self) -> bool {
        matches!(
            self,
            Self::Take | Self::Follow(_) | Self::Conflict { is_taken: true }
        )
    }
}

/// `is_edited_since` says whether the file's value was typed at that clock or later. An edit that
/// lies in git is met again in every worktree and clone, and must not undo what was done after it.
pub fn merge<T: PartialEq>(
    base: Option<Dated<T>>,
    file: T,
    record: Dated<T>,
    is_edited_since: impl FnOnce(i64) -> bool,
) -> Merged {
    if file == record.value {
        return Merged::Keep;
    }
    match base {
        Some(base) if base.value == file && base.clock > record.clock => Merged::Follow(base.clock),
        Some(base) if base.value == file => Merged::Keep,
        Some(base) if base.clock > record.clock => Merged::Take,
        Some(base) if base.value != record.value => Merged::Conflict {
            is_taken: is_edited_since(record.clock),
        },
        Some(base) if base.clock == record.clock => Merged::Take,
        _ if record.clock <= 0 || is_edited_since(record.clock) => Merged::Take,
        _ => Merged::Keep,
    }
}
