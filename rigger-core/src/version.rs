//! Version numbers, and which git tags are releases.

use std::fmt;
use std::str::FromStr;

use crate::Invalid;
use crate::words::serde_as_text;

/// The three numbers by which versions compare: `v0.2`, `0.2.0` and `v0.2.0-rc1` are one version.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(pub [u64; 3]);

impl Number {
    /// The numbers that open `text` after an optional `v`, how many there are, and what follows
    /// them.
    fn opening(text: &str) -> Option<(Self, usize, &str)> {
        let mut rest = text.strip_prefix(['v', 'V']).unwrap_or(text);
        let mut numbers = [0; 3];
        let mut read = 0;
        loop {
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            numbers[read] = rest[..rest.len() - after.len()].parse().ok()?;
            read += 1;
            match after.strip_prefix('.') {
                Some(next) if read < 3 && next.starts_with(|c: char| c.is_ascii_digit()) => {
                    rest = next
                }
                _ => return Some((Self(numbers), read, after)),
            }
        }
    }

    /// The version that `text` releases: two or three numbers, with at most build metadata after
    /// them.
    pub fn of_release(text: &str) -> Option<Self> {
        let (number, read, rest) = Self::opening(text)?;
        (read >= 2 && (rest.is_empty() || rest.starts_with('+'))).then_some(number)
    }
}

impl FromStr for Number {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let is_suffix = |rest: &str| {
            !rest.starts_with('.')
                && rest
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-+._".contains(c))
        };
        match Self::opening(text.trim()) {
            Some((number, _, rest)) if is_suffix(rest) && text.len() <= 100 => Ok(number),
            _ => Err(Invalid::form(text, "a version", "a name such as v1.2.0")),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "v{major}.{minor}.{patch}")
    }
}

serde_as_text!(Number);

/// A git tag that releases a version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReleaseTag<'a> {
    pub tag: &'a str,
    /// The package's part of the tag, with its separator: `cli/` in `cli/v0.4.0`.
    pub prefix: &'a str,
    /// The version as the tag spells it.
    pub name: &'a str,
    pub number: Number,
}

impl<'a> ReleaseTag<'a> {
    fn parse(tag: &'a str) -> Option<Self> {
        let starts = tag
            .match_indices(['-', '/', '@', '_'])
            .map(|(at, _)| at + 1);
        // The first thing that looks like a version decides, so `v1.0.0-rc-1.2` is not a release of
        // 1.2.
        let start = [0]
            .into_iter()
            .chain(starts)
            .find(|&at| Number::opening(&tag[at..]).is_some_and(|n| n.1 >= 2))?;
        let (prefix, name) = tag.split_at(start);
        Some(Self {
            tag,
            prefix,
            name,
            number: Number::of_release(name)?,
        })
    }

    /// The releases among `tags`: those under `prefix` when one is given, else the plain ones, else
    /// those of the only prefix in use.
    pub fn select(tags: impl IntoIterator<Item = &'a str>, prefix: Option<&str>) -> Vec<Self> {
        let mut releases: Vec<Self> = tags.into_iter().filter_map(Self::parse).collect();
        let package = |prefix: &str| prefix.trim_end_matches(['-', '/', '@', '_']).to_owned();
        if let Some(prefix) = prefix {
            // People give the prefix with and without its separator and the `v`.
            let wanted = [
                package(prefix),
                package(prefix.strip_suffix('v').unwrap_or(prefix)),
            ];
            releases.retain(|release| wanted.contains(&package(release.prefix)));
        } else if releases
            .windows(2)
            .any(|pair| package(pair[0].prefix) != package(pair[1].prefix))
        {
            releases.retain(|release| release.prefix.is_empty());
        }
        releases
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(tags: &'static str, prefix: Option<&str>) -> Vec<&'static str> {
        ReleaseTag::select(tags.split(' '), prefix)
            .iter()
            .map(|release| release.name)
            .collect()
    }

    #[test]
    fn only_whole_releases_count() {
        let tags = "v1.2.0 1.3 0.12.x v1.0.0-rc.1 2.0.0rc1 v2 v1.2.3.4 v1.4.0+build.5 \
                    v1.0.0-rc-1.2 nightly";
        assert_eq!(selected(tags, None), ["v1.2.0", "1.3", "v1.4.0+build.5"]);
    }

    #[test]
    fn a_prefix_picks_one_package() {
        let tags = "pkg-v1.2.0 cli/v0.4.0 @acme/ui@2.0.0 pkg-extra-v9.0.0";
        for prefix in ["pkg", "pkg-", "pkg-v"] {
            assert_eq!(selected(tags, Some(prefix)), ["v1.2.0"]);
        }
        assert_eq!(selected(tags, Some("cli/")), ["v0.4.0"]);
        assert_eq!(selected(tags, Some("@acme/ui@")), ["2.0.0"]);
        assert!(selected(tags, None).is_empty());
    }

    #[test]
    fn the_only_prefix_is_used_unless_there_are_plain_tags() {
        assert_eq!(selected("s3-v1.0.0 s3-v1.1.0", None), ["v1.0.0", "v1.1.0"]);
        assert_eq!(selected("pkg-v3.0.0 v0.1.0", None), ["v0.1.0"]);
    }

    #[test]
    fn spellings_of_one_version_are_equal() {
        for name in ["v0.2", "0.2.0", "v0.2.0-rc1"] {
            assert_eq!(name.parse(), Ok(Number([0, 2, 0])));
        }
        assert!("v0.2.x".parse::<Number>().is_err());
    }
}
