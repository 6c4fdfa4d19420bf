//! What a file was when it and the record last agreed, and before that.

use std::path::Path;

use rigger_core::ProjectId;
use rigger_git::Checkout;
use rigger_hub::{Earlier, Known, Part, digest, is_generated};
use rigger_os::file::Text;
use rigger_store::{HubFile, Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::Result;

/// How a base came to be. It is kept only for a generated file in a checkout.
#[derive(Default, Serialize, Deserialize)]
struct Lineage {
    branch: Option<String>,
    /// Whether it was written from the record, as opposed to read from the file.
    is_exported: bool,
    /// Newest first.
    earlier: Vec<Earlier>,
}

const MOST_EARLIER: usize = 200;

impl Lineage {
    fn of(base: &HubFile) -> Self {
        serde_json::from_str(&base.lineage).unwrap_or_default()
    }

    /// Whether the file is on another branch than its base, and that branch has another text.
    fn has_switched(&self, base: &HubFile, path: &Path) -> bool {
        checkout_around(path).is_some_and(|checkout| checkout.branch() != self.branch)
            && committed_digest(path).is_some_and(|digest| digest != base.digest)
    }
}

/// Whether `text` is an earlier base that git has put back. On one branch, going back to an earlier text may also undo
/// a hand edit, so there it must undo an export and be the committed text, as after a stash.
pub(super) fn was_put_back(base: &HubFile, path: &Path, text: &str) -> bool {
    let (lineage, digest) = (Lineage::of(base), text_digest(text));
    lineage.earlier.iter().any(|earlier| earlier.digest == digest)
        && (lineage.has_switched(base, path) || (lineage.is_exported && committed_digest(path) == Some(digest)))
}

/// The earlier bases that the file may descend from, which is none unless a switch of branches has swapped it.
pub(super) fn other_ancestors(base: &HubFile, path: &Path) -> Vec<Earlier> {
    let lineage = Lineage::of(base);
    if !lineage.earlier.is_empty() && lineage.has_switched(base, path) { lineage.earlier } else { Vec::new() }
}

fn committed_digest(path: &Path) -> Option<i64> {
    Some(text_digest(&Text::decode(&rigger_git::committed(path)?).ok()?.text))
}

fn checkout_around(path: &Path) -> Option<Checkout> {
    path.ancestors().find_map(Checkout::at)
}

/// A checkout that changes the line endings has not edited the file.
pub(super) fn text_digest(text: &str) -> i64 {
    if text.contains('\r') { digest(text.replace("\r\n", "\n")) } else { digest(text) }.cast_signed()
}

pub(super) fn known(items: &str) -> Vec<Known> {
    serde_json::from_str(items).unwrap_or_default()
}

pub(super) fn base(reader: &Reader, project: ProjectId, path: &Path) -> Result<Option<HubFile>> {
    Ok(reader.hub_file(project, &path.to_string_lossy())?)
}

/// Which side's text a file and the record have come to agree on.
#[derive(Clone, Copy)]
pub(crate) enum Agreed<'a> {
    Read(&'a str),
    Exported(&'a str),
}

pub(crate) fn save_base(
    writer: &Writer,
    project: ProjectId,
    path: &Path,
    part: Part,
    agreed: Agreed,
    items: &[Known],
) -> Result<()> {
    let (Agreed::Read(text) | Agreed::Exported(text)) = agreed;
    let items: Vec<Known> = items.iter().filter(|known| known.part == part).cloned().collect();
    let mut new = HubFile {
        digest: text_digest(text),
        items: serde_json::to_string(&items).unwrap_or_default(),
        lineage: String::new(),
    };
    let old = base(writer, project, path)?;
    if old.as_ref().is_some_and(|old| (old.digest, &old.items) == (new.digest, &new.items)) {
        return Ok(());
    }
    if let Some(checkout) = is_generated(text).then(|| checkout_around(path)).flatten() {
        let earlier = |old: HubFile| {
            [Earlier::between(old.digest, &known(&old.items), &items)].into_iter().chain(Lineage::of(&old).earlier)
        };
        let earlier = old.into_iter().flat_map(earlier).take(MOST_EARLIER).collect();
        let lineage =
            Lineage { branch: checkout.branch(), is_exported: matches!(agreed, Agreed::Exported(_)), earlier };
        new.lineage = serde_json::to_string(&lineage).unwrap_or_default();
    }
    let kept = if Part::GENERATED.contains(&part) { text } else { "" };
    Ok(writer.save_hub_file(project, &path.to_string_lossy(), new, kept)?)
}
