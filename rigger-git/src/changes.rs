//! Which files differ between two trees.
//!
//! Two trees are nearly the same bytes. gix's own diff parses every entry of both, which was a third
//! of the time of indexing, so here the entries that are alike are only stepped over.

use std::cmp::Ordering;
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::tree::name_order;
use rigger_core::{FileChange, Touch};

use crate::packs::Objects;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct File {
    pub path: BString,
    pub blob: ObjectId,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub added: Vec<File>,
    pub deleted: Vec<File>,
    changed: Vec<BString>,
}

/// A folder that is still to be compared.
struct Folder {
    /// With its slash.
    path: Vec<u8>,
    old: Option<ObjectId>,
    new: Option<ObjectId>,
}

struct Entry<'a> {
    name: &'a [u8],
    is_folder: bool,
    id: ObjectId,
}

/// What is left of a tree. Each entry is a mode, a space, a name, a zero and a hash.
struct Entries<'a> {
    bytes: &'a [u8],
    hash_bytes: usize,
}

impl<'a> Entries<'a> {
    fn first_length(&self) -> Option<usize> {
        let length = memchr::memchr(0, self.bytes)? + 1 + self.hash_bytes;
        (length <= self.bytes.len()).then_some(length)
    }

    fn first(&self) -> Option<Entry<'a>> {
        let (label, hash) = self.bytes.split_at(self.first_length()? - self.hash_bytes);
        let (mode, name) = label.split_at(memchr::memchr(b' ', label)?);
        Some(Entry {
            name: name.get(1..name.len() - 1)?,
            is_folder: mode == b"40000" || mode == b"040000",
            id: ObjectId::try_from(&hash[..self.hash_bytes]).ok()?,
        })
    }

    fn named(mut self, name: &[u8]) -> Option<Entry<'a>> {
        loop {
            let length = self.first_length()?;
            let may_be_it = self.bytes[..length - self.hash_bytes - 1].ends_with(name);
            if may_be_it && let Some(entry) = self.first().filter(|entry| entry.name == name) {
                return Some(entry);
            }
            self.bytes = &self.bytes[length..];
        }
    }

    fn step(&mut self) {
        self.bytes = &self.bytes[self.first_length().unwrap_or(self.bytes.len())..];
    }

    /// Steps both past the entries that they start with alike.
    fn skip_alike(&mut self, other: &mut Entries) {
        let blocks = self
            .bytes
            .as_chunks::<32>()
            .0
            .iter()
            .zip(other.bytes.as_chunks::<32>().0);
        let mut alike = 32 * blocks.take_while(|(own, other)| own == other).count();
        let bytes = self.bytes[alike..].iter().zip(&other.bytes[alike..]);
        alike += bytes.take_while(|(own, other)| own == other).count();
        if alike == self.bytes.len() && alike == other.bytes.len() {
            self.bytes = &[];
            other.bytes = &[];
        }
        while let Some(length) = self.first_length().filter(|length| *length <= alike) {
            self.bytes = &self.bytes[length..];
            other.bytes = &other.bytes[length..];
            alike -= length;
        }
    }
}

/// The changes from `old` to `new`. A folder that a partial clone lacks has none.
pub(crate) fn between(objects: &mut Objects, old: Option<ObjectId>, new: ObjectId) -> Changes {
    let hash_bytes = new.kind().len_in_bytes();
    let mut changes = Changes::default();
    let mut folders = vec![Folder {
        path: Vec::new(),
        old,
        new: Some(new),
    }];
    while let Some(folder) = folders.pop() {
        if folder.old != folder.new
            && let Some(new) = read(objects, folder.new)
            && let Some(old) = read(objects, folder.old)
        {
            let old = Entries {
                bytes: &old,
                hash_bytes,
            };
            let new = Entries {
                bytes: &new,
                hash_bytes,
            };
            changes.compare(&folder.path, old, new, &mut folders);
        }
    }
    changes
}

fn read(objects: &mut Objects, tree: Option<ObjectId>) -> Option<Rc<Vec<u8>>> {
    match tree.filter(|tree| !tree.is_empty_tree()) {
        Some(tree) => objects.read(tree),
        None => Some(Rc::default()),
    }
}

/// The file at `path` under `tree`.
pub(crate) fn file_in(
    objects: &mut Objects,
    tree: ObjectId,
    path: &BString,
) -> Result<Option<File>> {
    let hash_bytes = tree.kind().len_in_bytes();
    let mut id = tree;
    let mut names = path.split(|byte| *byte == b'/').peekable();
    while let Some(name) = names.next() {
        let bytes = read(objects, Some(id)).ok_or_else(|| Error::NotFetched(path.to_string()))?;
        let entry = Entries {
            bytes: &bytes,
            hash_bytes,
        }
        .named(name);
        match entry.filter(|entry| entry.is_folder == names.peek().is_some()) {
            Some(entry) => id = entry.id,
            None => return Ok(None),
        }
    }
    Ok(Some(File {
        path: path.clone(),
        blob: id,
    }))
}

impl File {
    pub fn content(&self, objects: &mut Objects) -> Result<Rc<Vec<u8>>> {
        objects
            .read(self.blob)
            .ok_or_else(|| Error::NotFetched(self.path.to_string()))
    }
}

impl Changes {
    fn compare(
        &mut self,
        path: &[u8],
        mut old: Entries,
        mut new: Entries,
        folders: &mut Vec<Folder>,
    ) {
        loop {
            old.skip_alike(&mut new);
            let order = match (old.first(), new.first()) {
                (None, None) => return,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(a), Some(b)) => name_order(a.name, a.is_folder, b.name, b.is_folder),
            };
            let before = old.first().filter(|_| order.is_le());
            let after = new.first().filter(|_| order.is_ge());
            if before.is_some() {
                old.step();
            }
            if after.is_some() {
                new.step();
            }
            let Some(entry) = before.as_ref().or(after.as_ref()) else {
                return;
            };
            let mut path = [path, entry.name].concat();
            let blob = entry.id;
            if entry.is_folder {
                path.push(b'/');
                folders.push(Folder {
                    path,
                    old: before.map(|it| it.id),
                    new: after.map(|it| it.id),
                });
                continue;
            }
            match order {
                Ordering::Less => self.deleted.push(File {
                    path: path.into(),
                    blob,
                }),
                Ordering::Greater => self.added.push(File {
                    path: path.into(),
                    blob,
                }),
                Ordering::Equal => self.changed.push(path.into()),
            }
        }
    }

    /// In the order of their paths. `renames` pairs indexes into `added` and `deleted`.
    pub fn listed(&self, renames: Vec<(usize, usize)>) -> Vec<FileChange> {
        let change = |path: &BString, status| FileChange {
            path: path.to_string(),
            status,
            from: None,
        };
        let mut added: Vec<_> = self
            .added
            .iter()
            .map(|file| change(&file.path, Touch::Added))
            .collect();
        let mut deleted: Vec<_> = self
            .deleted
            .iter()
            .map(|file| Some(change(&file.path, Touch::Deleted)))
            .collect();
        for (new, old) in renames {
            added[new].status = Touch::Renamed;
            added[new].from = deleted[old].take().map(|old| old.path);
        }
        let changed = self.changed.iter().map(|path| change(path, Touch::Changed));
        let mut all: Vec<_> = changed
            .chain(added)
            .chain(deleted.into_iter().flatten())
            .collect();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all
    }
}
