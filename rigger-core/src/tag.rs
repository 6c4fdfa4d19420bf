//! Which git tags are releases.

use std::collections::BTreeMap;

use crate::Number;

const SEPARATORS: [char; 4] = ['-', '/', '@', '_'];
/// What some projects put after the numbers of a finished release.
const FINISHED: [&str; 4] = ["final", "release", "ga", "stable"];

/// How a tag writes its numbers. A looser form counts only where no tag has a stricter one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// `1.2.0`, or `1_2_0` where dots were once not allowed.
    Numbers,
    /// `2025-02-03`.
    Date,
    /// `v251`.
    Lone,
}

/// A git tag that releases a version.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReleaseTag<'a> {
    pub tag: &'a str,
    /// The package's part of the tag, with its separator: `cli/` in `cli/v0.4.0`.
    pub prefix: &'a str,
    /// The version as the tag spells it, with dots between its numbers.
    pub name: String,
    pub number: Number,
    form: Form,
}

fn package(prefix: &str) -> &str {
    prefix.trim_end_matches(SEPARATORS)
}

/// The version that opens `text`, and what follows it.
fn numbers(text: &str) -> Option<(String, Number, Form, &str)> {
    let forms = [
        ('.', Form::Numbers),
        ('_', Form::Numbers),
        ('-', Form::Date),
    ];
    forms.into_iter().find_map(|(separator, form)| {
        let (number, read, rest) = Number::opening(text, separator)?;
        let is_whole = if form == Form::Date {
            read >= 3 && number.0[0] >= 1990
        } else {
            read >= 2
        };
        is_whole.then(|| {
            (
                text[..text.len() - rest.len()].replace(separator, "."),
                number,
                form,
                rest,
            )
        })
    })
}

impl<'a> ReleaseTag<'a> {
    fn parse(tag: &'a str) -> Option<Self> {
        let after_separators = tag.match_indices(SEPARATORS).map(|(at, _)| at + 1);
        // As in `go1.21.0`.
        let after_letters = tag
            .find(|c: char| !c.is_ascii_alphabetic())
            .filter(|at| tag[*at..].contains('.'));
        let mut starts = std::iter::once(0)
            .chain(after_separators)
            .chain(after_letters);
        // The first thing that looks like a version decides, so `v1.0.0-rc-1.2` is not a release of 1.2.
        let Some((start, (mut name, number, form, rest))) =
            starts.find_map(|at| Some((at, numbers(&tag[at..])?)))
        else {
            return Self::lone(tag);
        };
        let is_finished = |word: &str| FINISHED.iter().any(|it| it.eq_ignore_ascii_case(word));
        if rest.starts_with('+') {
            name += rest;
        } else if !rest.is_empty() && !rest.strip_prefix(['.', '-', '_']).is_some_and(is_finished) {
            return None;
        }
        Some(Self {
            tag,
            prefix: &tag[..start],
            name,
            number,
            form,
        })
    }

    fn lone(tag: &'a str) -> Option<Self> {
        let digits = tag.trim_end_matches(|c: char| c.is_ascii_digit());
        let prefix = digits.strip_suffix(['v', 'V']).unwrap_or(digits);
        let name = &tag[prefix.len()..];
        let (number, ..) = Number::opening(name, '.')?;
        Some(Self {
            tag,
            prefix,
            name: name.to_owned(),
            number,
            form: Form::Lone,
        })
    }

    /// Whether it would be a release under some prefix.
    pub fn looks_like_one(tag: &'a str) -> bool {
        Self::parse(tag).is_some_and(|it| it.form != Form::Lone)
    }

    /// The release that one word names, as in a changelog's heading.
    pub fn of_word(word: &'a str) -> Option<Self> {
        Self::parse(word).filter(|it| it.form == Form::Numbers && word.contains('.'))
    }

    /// The releases among `tags`: those under `prefix` when one is given. Else the plain ones with
    /// those under the project's name, else those of the only prefix in use.
    pub fn select(
        tags: impl IntoIterator<Item = &'a str>,
        prefix: Option<&str>,
        project: &str,
    ) -> Vec<Self> {
        let mut releases: Vec<Self> = tags.into_iter().filter_map(Self::parse).collect();
        let is_own =
            |it: &Self| it.prefix.is_empty() || package(it.prefix).eq_ignore_ascii_case(project);
        if let Some(prefix) = prefix {
            // People give the prefix with and without its separator and the `v`.
            let wanted = [prefix, prefix.strip_suffix('v').unwrap_or(prefix)].map(package);
            releases.retain(|release| wanted.contains(&package(release.prefix)));
        } else {
            // `backup-2024-01-02`, `issue-12` and `12` are seldom releases.
            releases.retain(|it| match it.form {
                Form::Numbers => true,
                Form::Date => is_own(it),
                Form::Lone => is_own(it) && it.name.starts_with(['v', 'V']),
            });
            keep_strictest(&mut releases);
            if releases
                .windows(2)
                .any(|pair| package(pair[0].prefix) != package(pair[1].prefix))
            {
                releases.retain(is_own);
            }
        }
        keep_strictest(&mut releases);
        releases
    }

    /// Of each prefix that `selected` passes over, the highest release. Those of the most used prefix
    /// come first.
    pub fn passed_over(tags: impl IntoIterator<Item = &'a str>, selected: &[Self]) -> Vec<Self> {
        let mut by_package = BTreeMap::<&str, Vec<Self>>::new();
        for release in tags
            .into_iter()
            .filter_map(Self::parse)
            .filter(|it| it.form == Form::Numbers && !it.prefix.is_empty())
        {
            by_package
                .entry(package(release.prefix))
                .or_default()
                .push(release);
        }
        by_package.retain(|name, _| selected.iter().all(|it| package(it.prefix) != *name));
        let mut groups = Vec::from_iter(by_package.into_values());
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        groups
            .into_iter()
            .filter_map(|group| group.into_iter().max_by_key(|it| it.number))
            .collect()
    }
}

fn keep_strictest(releases: &mut Vec<ReleaseTag>) {
    let strictest = releases.iter().map(|release| release.form).min();
    releases.retain(|release| Some(release.form) == strictest);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(tags: &'static str, prefix: Option<&str>) -> Vec<String> {
        let releases = ReleaseTag::select(tags.split(' '), prefix, "orchard");
        releases.into_iter().map(|release| release.name).collect()
    }

    #[test]
    fn only_whole_releases_count() {
        let tags = "v1.2.0 1.3 0.12.x v1.0.0-rc.1 2.0.0rc1 v2 v1.2.3.4 v1.4.0+build.5 v1.0.0-rc-1.2 nightly 2025-02-03 1.2.3.4.5";
        assert_eq!(
            selected(tags, None),
            ["v1.2.0", "1.3", "v1.2.3.4", "v1.4.0+build.5"]
        );
    }

    #[test]
    fn each_scheme_gives_a_name_that_reads_back_as_its_number() {
        for (tag, prefix, name) in [
            ("go1.21.0", "go", "1.21.0"),
            ("REL_16_1", "REL_", "16.1"),
            ("curl-8_5_0", "curl-", "8.5.0"),
            ("r5.10.0", "r", "5.10.0"),
            ("v5.3.1.RELEASE", "", "v5.3.1"),
            ("4.1.0.Final", "", "4.1.0"),
            ("v251", "", "v251"),
            ("2025-02-03", "", "2025.02.03"),
        ] {
            assert_eq!(selected(tag, None), [name]);
            assert_eq!(selected(tag, Some(prefix)), [name]);
            assert_eq!(name.parse(), Ok(ReleaseTag::parse(tag).unwrap().number));
        }
        assert!(selected("backup-2025-02-03 issue-12 12 go1.21rc2 REL_16_BETA1", None).is_empty());
        assert_eq!(selected("build-12 issue-13", Some("build")), ["12"]);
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
    fn the_only_prefix_is_used_unless_there_are_tags_of_the_project_itself() {
        assert_eq!(selected("s3-v1.0.0 s3-v1.1.0", None), ["v1.0.0", "v1.1.0"]);
        assert_eq!(selected("pkg-v3.0.0 v0.1.0", None), ["v0.1.0"]);
        assert_eq!(
            selected("0.1.5 orchard-1.0.0 pkg-3.0.0", None),
            ["0.1.5", "1.0.0"]
        );
    }
}
