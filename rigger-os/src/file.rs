//! Reading text as people save it, and replacing files that others also write.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rigger_core::limits::Limit;

pub use crate::platform::short_path;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Invalid(#[from] rigger_core::Invalid),
    #[error("it is not text: save it as UTF-8")]
    NotText,
}

impl Error {
    pub fn at<C: Into<Cause>>(path: impl Into<PathBuf>) -> impl FnOnce(C) -> Self {
        |cause| Self {
            path: path.into(),
            cause: cause.into(),
        }
    }
}

/// A file's text, and how to save it in the same way.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    pub text: String,
    /// The encoding that a byte order mark announced.
    marked: Option<&'static Encoding>,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            marked: None,
        }
    }
}

impl Text {
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let (text, _, malformed) = UTF_8.decode(bytes);
        if malformed || text.contains('\0') {
            return Err(Cause::NotText);
        }
        Ok(Self {
            text: text.into_owned(),
            marked: Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
        })
    }

    /// `text` in the encoding that this was read in.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let marked = || format!("\u{feff}{text}");
        match self.marked {
            None => text.into(),
            Some(encoding) if encoding == UTF_16LE => {
                marked().encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                marked().encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Some(_) => marked().into(),
        }
    }
}

/// A stream as UTF-8, whatever its byte order mark says that it is.
pub fn decoding(source: impl Read) -> impl io::BufRead {
    io::BufReader::new(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source),
    )
}

/// All of `source`, refused as soon as it passes `limit`.
pub fn read_bytes(source: impl Read, limit: Limit) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    source
        .take(limit.bytes as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limit.bytes {
        Err(limit.exceeded().into())
    } else {
        Ok(bytes)
    }
}

pub fn read(path: &Path, limit: Limit) -> Result<Text, Error> {
    let read = || Text::decode(&read_bytes(File::open(path)?, limit)?);
    read().map_err(Error::at(path))
}

/// As [`read`], but a file that does not exist is `None`.
pub fn read_if_present(path: &Path, limit: Limit) -> Result<Option<Text>, Error> {
    match read(path, limit) {
        Err(Error {
            cause: Cause::Io(error),
            ..
        }) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Replaces `path` atomically and durably, through symlinks and with its mode kept.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let replace = || -> io::Result<()> {
        let linked = || Ok(path.with_file_name(fs::read_link(path)?));
        let target = dunce::canonicalize(path)
            .or_else(|_| linked())
            .or_else(|_: io::Error| std::path::absolute(path))?;
        let dir = target.parent().unwrap_or(&target);
        fs::create_dir_all(dir)?;
        // `File::create` gives a new file the usual mode, where a temporary file would be private.
        let mut draft = tempfile::Builder::new()
            .prefix(".rigger-")
            .make_in(dir, |path| File::create_new(path))?;
        if let Ok(present) = fs::metadata(&target) {
            draft.as_file().set_permissions(present.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        // Windows cannot open a directory, and does not need this.
        File::open(dir).map_or(Ok(()), |dir| dir.sync_all())
    };
    replace().map_err(Error::at(path))
}

/// Creates `dir` so that only its owner can enter it.
pub fn create_private_dir(dir: &Path) -> Result<(), Error> {
    crate::platform::private_dir_builder()
        .recursive(true)
        .create(dir)
        .map_err(Error::at(dir))
}

/// Deletes `dir` with all in it, if it is there. Go and others leave folders that their owner must
/// first make writable.
pub fn remove_tree(dir: &Path) -> Result<(), Error> {
    let remove = || match fs::remove_dir_all(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            open_up(dir).and_then(|()| fs::remove_dir_all(dir))
        }
        removed => removed,
    };
    remove().map_err(Error::at(dir))
}

fn open_up(top: &Path) -> io::Result<()> {
    let mut unvisited = vec![top.to_owned()];
    while let Some(dir) = unvisited.pop() {
        crate::platform::let_owner_in(&dir)?;
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            // A link is not followed.
            if entry.file_type()?.is_dir() {
                unvisited.push(entry.path());
            }
        }
    }
    Ok(())
}

fn lock_file(path: &Path) -> Result<File, Error> {
    path.parent().map(create_private_dir).transpose()?;
    File::create(path).map_err(Error::at(path))
}

/// Waits for the lock that `path` stands for. It is let go when the file is dropped or the process
/// dies.
pub fn lock(path: &Path) -> Result<File, Error> {
    let file = lock_file(path)?;
    file.lock().map_err(Error::at(path))?;
    Ok(file)
}

/// Whether somebody holds that lock. Asking does not make it seem held to others who ask.
pub fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

/// As [`lock`], but `None` at once if somebody holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>, Error> {
    let file = lock_file(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => Err(Error::at(path)(error)),
    }
}

/// The start of somebody else's file, to look through and never to write back.
pub fn read_loosely(path: &Path, most_bytes: usize) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .ok()?
        .take(most_bytes as u64)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(UTF_8.decode(&bytes).0.into_owned())
}

/// What a folder holds, by name. A missing folder holds nothing.
pub fn in_folder(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_saved_as_it_was_read() {
        for bytes in [
            &b"a\r\n"[..],
            b"\xef\xbb\xbfa\r\n",
            b"\xff\xfea\0\r\0\n\0",
            b"\xfe\xff\0a\0\r\0\n",
        ] {
            let read = Text::decode(bytes).unwrap();
            assert_eq!(read.text, "a\r\n");
            assert_eq!(read.encode(&read.text), bytes);
        }
        assert!(Text::decode(b"caf\xe9").is_err());
    }
}
