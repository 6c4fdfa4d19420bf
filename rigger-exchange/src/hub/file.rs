//! One of a hub's files that hold items, with its base and what git knows of it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rigger_core::{ProjectId, Timestamp, Uid, limits};
use rigger_domain::hub::Source;
use rigger_hub::{Base, Filter, Known, Part, Sheet, is_generated, state};
use rigger_os::file::{self, Text};
use rigger_store::{HubFile, Reader, secrets};
use rigger_workspace::{Context, Error, Result};

use super::base::{known, text_digest};

/// Tells that a base has a stand-in for a uid, without parsing it.
const END_OF_STAND_IN: &str = "000000000000000000000000";

pub(super) struct File {
    pub part: Part,
    pub name: String,
    pub path: PathBuf,
    /// `None` if there is no such file.
    pub text: Option<Text>,
    /// The text without its state.
    pub own: String,
    state: Option<Vec<Known>>,
    /// What this machine last read from that path or wrote to it.
    pub remembered: Option<HubFile>,
    /// Whether it is still that.
    pub is_as_based: bool,
    /// Whether git has put a file of the first release in place of a later one, or brought it from
    /// elsewhere. Its commit then says nothing of how old its lines are, since the record may have
    /// moved on before it was committed.
    is_left_over: bool,
    committed: OnceCell<Option<String>>,
    listed_in_head: OnceCell<Option<HashSet<Uid>>>,
    written_at: OnceCell<HashMap<String, Timestamp>>,
}

impl File {
    pub fn new(
        part: Part,
        name: String,
        path: PathBuf,
        text: Option<Text>,
        remembered: Option<HubFile>,
    ) -> Self {
        let whole = text.as_ref().map(|it| it.text.as_str());
        let (own, state) = state::split(part, &with_line_feeds(whole.unwrap_or_default()));
        let is_as_based = whole
            .zip(remembered.as_ref())
            .is_some_and(|(whole, it)| text_digest(whole) == it.digest);
        Self {
            part,
            name,
            path,
            text,
            own,
            state,
            remembered,
            is_as_based,
            is_left_over: false,
            committed: OnceCell::new(),
            listed_in_head: OnceCell::new(),
            written_at: OnceCell::new(),
        }
    }

    /// Gives its base the uids that its rows have by now, and finds whether it is left over.
    pub fn compare_with_record(&mut self, reader: &Reader, project: ProjectId) -> Result<()> {
        for known in self.state.iter_mut().flatten() {
            known.uid = reader.real_uid(project, known.uid)?;
        }
        if let Some(remembered) = self
            .remembered
            .as_mut()
            .filter(|it| it.items.contains(END_OF_STAND_IN))
        {
            let mut items = known(&remembered.items);
            for known in &mut items {
                known.uid = reader.real_uid(project, known.uid)?;
            }
            remembered.items = serde_json::to_string(&items).unwrap_or_default();
        }
        if self.is_base_guessed() {
            let last_text = reader.hub_text(project, &self.path.to_string_lossy())?;
            self.is_left_over =
                last_text.is_none_or(|text| state::split(self.part, &text).1.is_some());
        }
        Ok(())
    }

    pub fn sheet(&self) -> Option<Sheet> {
        self.text.as_ref().map(|_| Sheet {
            part: self.part,
            text: self.own.clone(),
            is_writable: false,
        })
    }

    pub fn is_generated(&self) -> bool {
        is_generated(&self.own)
    }

    pub fn has_conflict(&self) -> bool {
        self.text
            .as_ref()
            .is_some_and(|whole| rigger_hub::has_conflict(&whole.text))
    }

    /// The file as each side of a merge would have it. Each has the states of both as its base.
    pub fn sides(&self) -> [Self; 2] {
        let whole = self.text.clone().unwrap_or_default();
        rigger_hub::each_side(&whole.text).map(|text| Self {
            state: self.state.clone(),
            ..Self::new(
                self.part,
                self.name.clone(),
                self.path.clone(),
                Some(text.as_str().into()),
                self.remembered.clone(),
            )
        })
    }

    /// What its edits are measured from.
    pub fn base(&self) -> Vec<Known> {
        match (&self.state, &self.remembered) {
            (_, Some(remembered)) if self.is_as_based || self.descends_from(remembered) => {
                known(&remembered.items)
            }
            (Some(state), _) => state.clone(),
            (None, remembered) => remembered.iter().flat_map(|it| known(&it.items)).collect(),
        }
    }

    /// An import leaves a committed file as it is, so the state in it is older than what was read
    /// from it.
    fn descends_from(&self, remembered: &HubFile) -> bool {
        let is_remembered = |committed: &&str| text_digest(committed) == remembered.digest;
        let committed = self
            .has_state()
            .then(|| self.committed())
            .flatten()
            .filter(is_remembered);
        committed.is_some_and(|committed| state::split(self.part, committed).1 == self.state)
    }

    /// Whether it holds edits that the record has not been given.
    pub fn is_edited(&self, filter: Filter) -> bool {
        if self.is_as_based || !self.has_state() {
            return self.text.is_some() && !self.is_as_based;
        }
        let base = Base::from_iter(self.base());
        let mut items = rigger_hub::read(&Vec::from_iter(self.sheet()), filter);
        base.bind(&mut items);
        base.take_repeats(&mut items);
        self.has_conflict() || base.is_edited_in(&items)
    }

    /// Its text in HEAD.
    pub fn committed(&self) -> Option<&str> {
        self.committed
            .get_or_init(|| committed_text(&self.path))
            .as_deref()
    }

    pub fn is_as_committed(&self) -> bool {
        let both = self.committed().zip(self.text.as_ref());
        both.is_some_and(|(committed, present)| {
            text_digest(committed) == text_digest(&present.text)
        })
    }

    fn is_since(&self, committed_at: Timestamp, clock: i64) -> bool {
        !self.is_left_over && committed_at.as_second() >= clock / 1000
    }

    /// Writes `text` in the file's own encoding, unless somebody has saved it meanwhile.
    pub fn replace(&self, text: &str) -> Result<()> {
        if self.text.as_ref().is_some_and(|old| old.text == text) {
            return Ok(());
        }
        if file::read_if_present(&self.path, limits::DOCUMENT)? != self.text {
            let why = format!("{} changed just now, and was left as it is", self.name);
            return Err(Error::refused(why, "run the command again"));
        }
        Ok(file::replace(
            &self.path,
            &self.text.as_ref().unwrap_or(&Text::default()).encode(text),
        )?)
    }
}

impl Source for File {
    fn part(&self) -> Part {
        self.part
    }

    fn text(&self) -> &str {
        &self.own
    }

    fn has_state(&self) -> bool {
        self.state.is_some()
    }

    fn is_base_guessed(&self) -> bool {
        self.is_generated() && !self.has_state() && !self.is_as_based
    }

    fn is_edited_since(&self, lines: &[&str], clock: i64) -> bool {
        let written_at = self
            .written_at
            .get_or_init(|| rigger_git::file::written_at(&self.path));
        let mut worded = lines
            .iter()
            .map(|line| line.trim())
            .filter(|line| !line.is_empty());
        worded.any(|line| {
            written_at
                .get(line)
                .is_none_or(|at| self.is_since(*at, clock))
        })
    }

    fn is_cut_since(&self, uid: Uid, clock: i64) -> bool {
        let listed_in_head = |committed: &str| {
            let sheet = Sheet {
                part: self.part,
                text: state::split(self.part, committed).0,
                is_writable: false,
            };
            let mut items = rigger_hub::read(&[sheet], &|text| drop(secrets::redact(text)));
            Base::from_iter(self.base()).bind(&mut items);
            items.iter().filter_map(|item| item.uid).collect()
        };
        let listed = self
            .listed_in_head
            .get_or_init(|| self.committed().map(listed_in_head));
        listed.as_ref().is_none_or(|listed| listed.contains(&uid))
            || rigger_git::file::last_committed_at(&self.path)
                .is_none_or(|at| self.is_since(at, clock))
    }
}

/// Makes a file's text what the record would hold.
pub(super) fn filter(cx: &Context) -> impl Fn(&mut String) {
    |text| cx.store().into_iter().for_each(|store| store.filter(text))
}

pub(super) fn committed_text(path: &std::path::Path) -> Option<String> {
    Some(Text::decode(&rigger_git::file::committed(path)?).ok()?.text)
}

/// A file whose lines end in a carriage return alone would read as one line, and so as having lost
/// all its items.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\n') {
        text.into()
    } else {
        text.replace('\r', "\n").into()
    }
}
