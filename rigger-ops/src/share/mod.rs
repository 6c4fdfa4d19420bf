//! One record on several machines, through any git remote.

mod consent;
mod dump;
mod exchange;
mod outgoing;
mod receive;
mod shards;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use rigger_core::text::{count, joined, one_line};
use rigger_core::{EventId, Invalid, ProjectKind, slug};
use rigger_git::{Mirror, without_credentials};
use rigger_store::exchange::{Entity, SHARE};
use rigger_store::{Reader, Writer};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::exchange::Direction;
use crate::doctor::Findings;
use crate::{Context, Error, Place, Report, Result};

pub use dump::{dump, import_dump};

/// The version of the lines that this rigger writes. It reads the earlier ones too.
const FORMAT: u64 = 2;

/// Where a project is shared, and how far this machine has got.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Sharing {
    remote: String,
    reference: String,
    /// The name that teammates see on what is written here.
    me: String,
    /// The remote's commit that has been merged. It lies in the record, so a restore takes it back too.
    merged: Option<String>,
    /// Whether the remote is known to have all but the outbox.
    is_seeded: bool,
}

impl Sharing {
    fn address(&self) -> String {
        format!("{} at {}", self.reference, self.remote)
    }
}

fn stored(cx: &Context, place: &Place) -> Result<Option<Sharing>> {
    cx.read(|reader| Ok(reader.setting(place.id(), SHARE)?))
}

fn sharing(cx: &Context, place: &Place) -> Result<Option<Sharing>> {
    let Some(sharing) = stored(cx, place)? else { return Ok(None) };
    Ok(consent::allows(cx, place, &sharing)?.then_some(sharing))
}

/// Where a project is shared, if it is.
pub(crate) fn address(cx: &Context, place: &Place) -> Result<Option<String>> {
    Ok(sharing(cx, place)?.as_ref().map(Sharing::address))
}

/// Makes a restored record share where the user has since chosen to, or nowhere.
pub(crate) fn after_restore(cx: &Context) -> Result<()> {
    for place in cx.all_places()? {
        if is_shared(cx, &place)? {
            continue;
        }
        let old = stored(cx, &place)?;
        if let Some((reference, remote)) = consent::chosen(cx, &place)? {
            let me = old.map_or_else(|| my_name(cx, &place), |old| old.me);
            let moved = Sharing { remote, reference, me, ..Sharing::default() };
            cx.write(|writer| Ok(writer.set_setting(place.id(), SHARE, &Some(moved))?))?;
        } else if let Some(old) = old {
            stop(cx, Some(place.name()))?;
            cx.notice(format!("{} is not shared, though this copy had it in {}", place.name(), old.address()));
        }
    }
    Ok(())
}

pub(crate) fn is_shared(cx: &Context, place: &Place) -> Result<bool> {
    Ok(sharing(cx, place)?.is_some())
}

/// The same inside a transaction.
pub(crate) fn is_shared_in(reader: &Reader, place: &Place) -> Result<bool> {
    Ok(reader.setting::<Option<Sharing>>(place.id(), SHARE)?.is_some())
}

/// Takes in what the remote has, if the project is shared. The caller holds the [`lock`].
pub(crate) fn receive(cx: &Context, place: &Place) -> Result<()> {
    exchange_if_shared(cx, place, Direction::In)
}

/// The same, and then sends.
pub(crate) fn receive_and_send(cx: &Context, place: &Place) -> Result<()> {
    exchange_if_shared(cx, place, Direction::Both)
}

fn exchange_if_shared(cx: &Context, place: &Place, direction: Direction) -> Result<()> {
    sharing(cx, place)?.map_or(Ok(()), |sharing| exchange::run(cx, place, sharing, direction).map(drop))
}

/// The setting that lists every address that the project has been shared at.
const ADDRESSES: &str = "shared at";

/// Where the project was once shared, and is not now.
pub(crate) fn former_addresses(cx: &Context, place: &Place) -> Result<Vec<String>> {
    let mut addresses: BTreeSet<String> = cx.read(|reader| Ok(reader.setting(place.id(), ADDRESSES)?))?;
    if let Some(present) = address(cx, place)? {
        addresses.remove(&present);
    }
    Ok(addresses.into_iter().collect())
}

/// Stores where the project is shared, and remembers where it was.
fn store(writer: &Writer, place: &Place, sharing: Option<&Sharing>) -> Result<()> {
    let old: Option<Sharing> = writer.setting(place.id(), SHARE)?;
    if old.as_ref() == sharing {
        return Ok(());
    }
    if let Some(old) = old.filter(|old| sharing.is_none_or(|new| new.address() != old.address())) {
        let mut addresses: BTreeSet<String> = writer.setting(place.id(), ADDRESSES)?;
        addresses.insert(old.address());
        writer.set_setting(place.id(), ADDRESSES, &addresses)?;
    }
    Ok(writer.set_setting(place.id(), SHARE, &sharing.cloned())?)
}

pub(crate) fn lock(cx: &Context, place: &Place) -> Result<File> {
    cx.lock(&format!("share-{}", place.id()))
}

pub(crate) fn cache_dir(cx: &Context, place: &Place) -> PathBuf {
    cx.settings.data_dir.join("share").join(format!("{}.git", place.id()))
}

fn my_name(cx: &Context, place: &Place) -> String {
    let dir = if place.project.kind == ProjectKind::Repo && place.root.is_dir() {
        &place.root
    } else {
        &cx.settings.data_dir
    };
    let variables = || {
        ["GIT_AUTHOR_NAME", "USER", "USERNAME"].iter().find_map(|name| cx.settings.variable(name)).map(str::to_owned)
    };
    let name = one_line(&rigger_git::user_name(dir).or_else(variables).unwrap_or_default());
    if name.is_empty() { "a teammate".to_owned() } else { rigger_core::text::cut(&name, 100).into_owned() }
}

#[derive(Debug, Default)]
pub struct Request {
    /// Opts the project in.
    pub remote: Option<String>,
    /// The name of the ref under `refs/rigger/`.
    pub name: Option<String>,
    pub check: bool,
}

fn settings(cx: &Context, place: &Place, request: &Request) -> Result<Sharing> {
    let old = sharing(cx, place)?;
    let remote = match (&request.remote, &old) {
        (Some(remote), _)
            if remote.contains("://")
                && without_credentials(remote).as_ref() != Some(remote)
                && remote.rsplit_once('@').is_some_and(|(login, _)| {
                    login.matches(':').count() > 1 || rigger_store::secrets::redacted(login) != login
                }) =>
        {
            return Err(Error::refused(
                "the remote's URL holds a credential, which rigger does not store",
                "leave it to git's credential helper",
            ));
        }
        (Some(remote), _) if cx.path(remote).exists() => cx.path(remote).to_string_lossy().into_owned(),
        (Some(remote), _) if remote.contains(':') && !remote.starts_with('-') => remote.clone(),
        (Some(remote), _) => {
            return Err(Invalid::form(remote, "a remote", "a URL, or the path of a repository that exists").into());
        }
        (None, Some(old)) => old.remote.clone(),
        (None, None) => {
            let hint = format!(
                "`rigger share {} --remote URL` shares it with everyone who can read that remote",
                place.word()
            );
            return Err(Error::missing(format!("{} is not shared", place.name()), hint));
        }
    };
    let is_plain = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && !name.contains("..")
    };
    let reference = match (&request.name, &old) {
        (Some(name), _) if !is_plain(name) => {
            return Err(Invalid::form(name, "a name for the ref", "letters, digits and hyphens").into());
        }
        (Some(name), _) => format!("refs/rigger/{name}"),
        (None, Some(old)) => old.reference.clone(),
        (None, None) if is_plain(place.name()) => format!("refs/rigger/{}", place.name()),
        (None, None) => format!("refs/rigger/{}", slug(place.name(), |c| c.is_alphanumeric())),
    };
    let same = old.filter(|old| (&old.remote, &old.reference) == (&remote, &reference));
    Ok(same.unwrap_or_else(|| Sharing { remote, reference, me: my_name(cx, place), ..Sharing::default() }))
}

fn one(cx: &Context, place: &Place, request: &Request) -> Result<Report> {
    let _turn = lock(cx, place)?;
    let sharing = settings(cx, place, request)?;
    let (name, remote) = (place.name(), &sharing.remote);
    let mut data = json!({"project": name, "remote": remote, "ref": sharing.reference});
    if request.check {
        let unsent = outgoing::unsent(cx, place, &sharing)?;
        let listed = unsent.iter().take(50).map(|line| {
            let text = ["title", "body", "name"].iter().find_map(|field| line.fields.get(*field)?.as_str());
            format!("\n  {} {:.8} {}", line.entity, line.uid, rigger_packet::head(text.unwrap_or_default()))
                .trim_end()
                .to_owned()
        });
        let text =
            format!("{name}: would send {} to {remote}{}", count(unsent.len(), "row"), listed.collect::<String>());
        data["would_send"] = json!(unsent.len());
        return Ok(Report::new(data, text));
    }
    let outcome = exchange::run(cx, place, sharing.clone(), Direction::Both)?;
    let said =
        |tally: &receive::Tally| Some(tally.to_string()).filter(|it| !it.is_empty()).unwrap_or("nothing".to_owned());
    let mut text =
        format!("{name}: received {}, sent {} ({})", said(&outcome.received), said(&outcome.sent), sharing.address());
    if outcome.received.has(Entity::Event) {
        forks(cx, place)?.into_iter().for_each(|(fork, remedy)| cx.notice(format!("{fork}: {remedy}")));
    }
    if place.project.retired_at.is_none()
        && let Err(Error::Refused { why, hint }) = cx.check_not_retired(&cx.place(Some(name))?)
    {
        text += &format!("\n{why}; {hint}");
    }
    if request.name.is_none() && !outcome.neighbours.is_empty() {
        let others = outcome.neighbours.join(", ");
        cx.notice(format!(
            "this started a new ref; the remote also has {others}, which `--remote URL --as NAME` joins"
        ));
    }
    (data["received"], data["sent"]) = (json!(outcome.received.total()), json!(outcome.sent.total()));
    Ok(Report::new(data, text))
}

/// Fetches, merges and pushes one project.
pub fn share(cx: &Context, project: Option<&str>, request: &Request) -> Result<Report> {
    let place =
        if request.remote.is_some() && !request.check { cx.place_or_record(project)? } else { cx.place(project)? };
    one(cx, &place, request)
}

/// The same for every shared project. One that fails does not hold up the others.
pub fn share_all(cx: &Context, check: bool) -> Result<Report> {
    let (mut data, mut lines, mut failed) = (Vec::new(), Vec::new(), false);
    for place in cx.all_places()? {
        match is_shared(cx, &place)?.then(|| one(cx, &place, &Request { check, ..Request::default() })) {
            Some(Ok(report)) => {
                data.push(report.data);
                lines.push(report.text);
            }
            Some(Err(error)) => {
                failed = true;
                cx.notice(format!("error: {}: {}", place.name(), error.explained()));
            }
            None => {}
        }
    }
    Ok(Report::of_lines(data.into(), lines, "Nothing was exchanged.").failing(failed))
}

pub fn stop(cx: &Context, project: Option<&str>) -> Result<Report> {
    let place = cx.place(project)?;
    let _turn = lock(cx, &place)?;
    consent::give(cx, &place, None)?;
    cx.write(|writer| {
        store(writer, &place, None)?;
        Ok(writer.mark_sent(place.id(), i64::MAX)?)
    })?;
    Mirror::clear(&cache_dir(cx, &place));
    let text = format!("{} is no longer shared. What the remote has stays there.", place.name());
    Ok(Report::new(json!({"project": place.name(), "remote": null}), text))
}

/// The events that were answered or replaced apart on two machines, each with how to settle it.
fn forks(cx: &Context, place: &Place) -> Result<Vec<(String, String)>> {
    let fork = |(old, new): (EventId, Vec<EventId>)| {
        let new = joined(new.iter().map(|id| format!("[{id}]")), " and ");
        (
            format!("in {}, {new} each follow [{old}]", place.name()),
            format!("`rigger retract {} ID` takes back one that does not hold", place.word()),
        )
    };
    Ok(cx.read(|reader| Ok(reader.forks(place.id())?))?.into_iter().map(fork).collect())
}

pub(crate) fn check(cx: &Context, findings: &mut Findings, places: &[Place]) -> Result<()> {
    let mut shared = Vec::new();
    for place in places {
        let Some(sharing) = sharing(cx, place)? else { continue };
        let unsent = outgoing::unsent(cx, place, &sharing)?.len();
        if unsent > 0 {
            findings.fault(
                format!("{} has not sent {}", place.name(), count(unsent, "row")),
                format!("`rigger share {}` sends them", place.word()),
            );
        }
        forks(cx, place)?.into_iter().for_each(|(fork, remedy)| findings.fault(fork, remedy));
        shared.push(json!({"project": place.name(), "remote": sharing.remote, "unsent": unsent}));
    }
    findings.set("shared", shared.into());
    Ok(())
}
