//! What is read of one commit.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use gix::objs::CommitRef;
use rigger_core::{Commit, Logged, Merge, Timestamp, limits, message, subject, text};

fn decoded<'a>(commit: &CommitRef, bytes: &'a [u8]) -> Cow<'a, str> {
    let encoding = commit.encoding.and_then(|label| encoding_named(label));
    encoding.unwrap_or(UTF_8).decode(bytes).0
}

fn author_of(commit: &CommitRef) -> String {
    let name = commit
        .author()
        .map(|author| author.name)
        .unwrap_or_default();
    decoded(commit, name).into_owned()
}

pub(crate) fn seconds_of(commit: &CommitRef) -> i64 {
    commit
        .committer()
        .map(|committer| committer.seconds())
        .unwrap_or_default()
}

fn authorship_of(commit: &CommitRef) -> Option<String> {
    let author = commit.author().ok()?;
    Some(format!("{} {}", author.email, author.seconds()))
}

pub(crate) fn commit_of(commit: &CommitRef) -> Commit {
    let is_merge = commit.parents.len() > 1;
    let message = decoded(commit, commit.message);
    let is_told = !is_merge && !subject::is_bot(&author_of(commit));
    let change = subject::change(&message).filter(|_| is_told);
    Commit {
        id: String::new(),
        at: moment(seconds_of(commit)),
        authorship: authorship_of(commit).unwrap_or_default(),
        minor: subject::of(&message).filter(|_| !is_merge && change.is_none()),
        change,
        is_revert: message::reverted(&message).is_some(),
        merge: is_merge.then(|| merge_of(commit, &message)).flatten(),
    }
}

fn merge_of(commit: &CommitRef, message: &str) -> Option<Merge> {
    let what = message
        .lines()
        .next()?
        .strip_prefix("Merge ")?
        .split(" into ")
        .next()?;
    let mut parents = commit.parents().map(|id| id.to_string());
    Some(Merge {
        named: what.rsplit(" from ").next()?.to_owned(),
        base: parents.next()?,
        tip: parents.next()?,
    })
}

/// All but its hash and its files.
pub(crate) fn logged(commit: &CommitRef) -> Logged {
    let mut message = decoded(commit, commit.message).into_owned();
    message.truncate(message.floor_char_boundary(limits::EVENT.bytes));
    Logged {
        parents: commit.parents().map(|id| id.to_string()).collect(),
        at: moment(seconds_of(commit)),
        author: author_of(commit),
        authorship: authorship_of(commit),
        message: text::tidy(&message),
        ..Logged::default()
    }
}

/// Git takes iconv's names, of which the web's list lacks some.
fn encoding_named(label: &[u8]) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase();
    let known: &[u8] = match &label[..] {
        b"cp932" | b"sjis-win" | b"sjis-open" | b"ibm-943" => b"shift_jis",
        b"eucjp" | b"eucjp-ms" | b"euc-jp-ms" | b"eucjp-win" | b"cp51932" | b"ujis" => b"euc-jp",
        b"cp936" | b"ms936" | b"windows-936" | b"euccn" | b"euc-cn" => b"gbk",
        b"cp949" | b"uhc" | b"euckr" => b"euc-kr",
        b"cp950" | b"big-5" => b"big5",
        b"cp874" | b"tis620" => b"windows-874",
        b"latin-1" => b"latin1",
        b"latin-2" => b"latin2",
        b"latin-9" | b"latin9" => b"iso-8859-15",
        b"koi8r" => b"koi8-r",
        b"koi8u" => b"koi8-u",
        other => other,
    };
    Encoding::for_label(known)
}

pub(crate) fn moment(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}
