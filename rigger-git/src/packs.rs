//! Reading many trees and blobs that are stored as changes to one another.
//!
//! gix keeps only the objects that were asked for, so it unpacks their common base again for each.
//! That was half the time of a blame. Here every step of a chain is kept, and nothing is copied.

use std::rc::Rc;

use foldhash::HashMap;
use gix::ObjectId;
use gix::objs::Find;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::entry::Header;

/// What is enough to keep for one file. Fresh memory costs more than the misses that it would save.
pub(crate) const FOR_A_FILE: usize = 2 << 20;
pub(crate) const FOR_ALL_TREES: usize = 8 << 20;
/// A larger object, or a longer chain, is left to gix.
const MOST_BYTES: usize = 32 << 20;
const LONGEST_CHAIN: usize = 5000;

/// The pack files of a repository. Their pages count as this process's memory until this is dropped.
pub(crate) struct Packs(Vec<Bundle>);

impl Packs {
    pub fn open(repository: &gix::Repository) -> Self {
        let store = repository.objects.store_ref();
        let mut folders = store.alternate_db_paths().unwrap_or_default();
        folders.push(store.path().to_owned());
        let files = folders
            .iter()
            .flat_map(|folder| rigger_os::file::in_folder(&folder.join("pack")));
        let indexes = files.filter(|path| path.extension().is_some_and(|it| it == "idx"));
        Self(
            indexes
                .filter_map(|path| Bundle::at(path, repository.object_hash()).ok())
                .collect(),
        )
    }
}

/// A pack, and an offset in it.
type Place = (usize, u64);

/// One thread's way to the objects.
pub(crate) struct Objects<'a> {
    pub repository: &'a gix::Repository,
    packs: &'a Packs,
    inflate: gix::zlib::Inflate,
    young: HashMap<Place, Rc<Vec<u8>>>,
    old: HashMap<Place, Rc<Vec<u8>>>,
    young_bytes: usize,
    /// The cache holds between this many bytes and twice as many.
    generation: usize,
}

impl<'a> Objects<'a> {
    pub fn new(repository: &'a gix::Repository, packs: &'a Packs, generation: usize) -> Self {
        Self {
            repository,
            packs,
            inflate: Default::default(),
            young: HashMap::default(),
            old: HashMap::default(),
            young_bytes: 0,
            generation,
        }
    }

    /// `None` if this clone lacks it.
    pub fn read(&mut self, id: ObjectId) -> Option<Rc<Vec<u8>>> {
        self.unpack(id).or_else(|| {
            let mut buffer = Vec::new();
            let object = self.repository.objects.try_find(&id, &mut buffer).ok()??;
            Some(Rc::new(object.data.to_vec()))
        })
    }

    fn unpack(&mut self, id: ObjectId) -> Option<Rc<Vec<u8>>> {
        let mut bundles = self.packs.0.iter().enumerate();
        let (number, bundle, index) =
            bundles.find_map(|(number, it)| Some((number, it, it.index.lookup(id)?)))?;
        let mut offset = bundle.index.pack_offset_at_index(index);
        let mut deltas = Vec::new();
        let mut object = loop {
            if let Some(known) = self.kept((number, offset)) {
                break known;
            }
            let entry = bundle
                .pack
                .entry(offset)
                .ok()
                .filter(|_| deltas.len() < LONGEST_CHAIN)?;
            let size = usize::try_from(entry.decompressed_size)
                .ok()
                .filter(|it| *it <= MOST_BYTES)?;
            let mut bytes = vec![0; size];
            bundle
                .pack
                .decompress_entry(&entry, &mut self.inflate, &mut bytes)
                .ok()?;
            let base = match entry.header {
                Header::OfsDelta { base_distance } => offset.checked_sub(base_distance)?,
                Header::RefDelta { base_id } => bundle
                    .index
                    .pack_offset_at_index(bundle.index.lookup(base_id)?),
                _ => break self.keep((number, offset), bytes.into()),
            };
            deltas.push((offset, bytes));
            offset = base;
        };
        for (offset, delta) in deltas.into_iter().rev() {
            object = self.keep((number, offset), applied(&object, &delta)?.into());
        }
        Some(object)
    }

    fn kept(&mut self, place: Place) -> Option<Rc<Vec<u8>>> {
        self.young.get(&place).cloned().or_else(|| {
            let object = self.old.remove(&place)?;
            Some(self.keep(place, object))
        })
    }

    fn keep(&mut self, place: Place, object: Rc<Vec<u8>>) -> Rc<Vec<u8>> {
        if self.young_bytes > self.generation.max(4 * object.len()) {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += object.len();
        self.young.insert(place, object.clone());
        object
    }
}

/// A number in groups of seven bits, the lowest first.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let length = delta.iter().take(9).position(|byte| byte & 0x80 == 0)? + 1;
    let groups = delta.split_off(..length)?.iter().rev();
    Some(groups.fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f)))
}

/// A number of which only the bytes that `present` has a bit for are written.
fn take_sparse(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for byte in (0..4).filter(|byte| present >> byte & 1 == 1) {
        number |= usize::from(*delta.split_off_first()?) << (8 * byte);
    }
    Some(number)
}

/// A delta gives two sizes, and then parts to copy from `base` and bytes to insert.
fn applied(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    take_size(&mut delta).filter(|size| *size == base.len())?;
    let size = take_size(&mut delta).filter(|size| *size <= MOST_BYTES)?;
    let mut result = Vec::with_capacity(size);
    while let Some(&order) = delta.split_off_first().filter(|_| result.len() < size) {
        let part = if order & 0x80 == 0 {
            delta.split_off(..usize::from(order))?
        } else {
            let start = take_sparse(&mut delta, order & 0x0f)?;
            let length = take_sparse(&mut delta, order >> 4 & 0x07)?;
            base.get(start..)?
                .get(..if length == 0 { 1 << 16 } else { length })?
        };
        result.extend_from_slice(part);
    }
    (result.len() == size).then_some(result)
}

#[cfg(test)]
mod tests {
    use super::applied;

    #[test]
    fn a_delta_copies_and_inserts_and_a_broken_one_gives_nothing() {
        let delta = [10, 7, 0x91, 6, 4, 3, b'i', b'n', b'g'];
        assert_eq!(applied(b"water pump", &delta).unwrap(), b"pumping");
        for length in 0..delta.len() {
            assert_eq!(applied(b"water pump", &delta[..length]), None);
        }
        assert_eq!(applied(b"pump", &delta), None);
    }
}
