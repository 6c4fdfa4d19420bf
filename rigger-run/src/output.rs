//! What is kept of a command's output: its start and its end, filtered, in bounded memory and on
//! bounded disk.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use rigger_core::text::uncoloured;
use rigger_ops::erase::{OUTPUT_LOG, lock_run_files};
use rigger_os::process::{Stream, Watcher};

use crate::mask::Mask;

/// How much before the kept end is filtered with it, so that a secret which the cut would split is
/// seen whole.
const MARGIN: usize = 64 << 10;

/// One stream, handed on as far as it is safe to show.
struct Excerpt<'a> {
    /// With none, nothing is filtered.
    mask: Option<&'a Mask>,
    /// How many more bytes of the start may be handed on.
    start_room: usize,
    end_length: usize,
    /// What has not been handed on: an unfinished line, or once the start is full, the end so far.
    held: Vec<u8>,
    cut: u64,
}

impl<'a> Excerpt<'a> {
    fn new(mask: Option<&'a Mask>, start_length: usize, end_length: usize) -> Self {
        Self {
            mask,
            start_room: start_length,
            end_length,
            held: Vec::new(),
            cut: 0,
        }
    }

    fn clean(&self, bytes: &[u8]) -> String {
        let text = String::from_utf8_lossy(bytes);
        self.mask
            .map_or_else(|| text.to_string(), |mask| mask.clean(&uncoloured(&text)))
    }

    /// Takes more output, and gives what can be shown now.
    fn push(&mut self, bytes: &[u8]) -> String {
        self.held.extend_from_slice(bytes);
        let is_full = self.held.len() > self.start_room;
        let mut shown = String::new();
        if self.start_room > 0 && (is_full || bytes.iter().any(is_line_end)) {
            let ready = finished(&self.held[..self.held.len().min(self.start_room)], is_full);
            shown = self.clean(&self.held[..ready]);
            self.held.drain(..ready);
            self.start_room = if is_full { 0 } else { self.start_room - ready };
        }
        if self.start_room == 0 && self.held.len() > 2 * (self.end_length + MARGIN) {
            self.keep_the_end();
        }
        shown
    }

    fn keep_the_end(&mut self) {
        let surplus = self.held.len().saturating_sub(self.end_length + MARGIN);
        self.held.drain(..surplus);
        self.cut += surplus as u64;
    }

    /// Gives the rest, after saying what was cut.
    fn finish(mut self) -> String {
        if self.start_room == 0 {
            self.keep_the_end();
        }
        let rest = self.clean(&self.held);
        if self.cut == 0 {
            return rest;
        }
        let least = rest.ceil_char_boundary(MARGIN);
        let start = rest[least..]
            .find('\n')
            .filter(|length| *length < MARGIN)
            .map_or(least, |length| least + length + 1);
        format!(
            "\n[… {} bytes of output were cut here …]\n{}",
            self.cut + start as u64,
            &rest[start..]
        )
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// How much of `bytes` is whole lines that are not the start of a key block. With `is_last`, whole
/// words will do.
fn finished(bytes: &[u8], is_last: bool) -> usize {
    let last_of = |mark: &[u8]| bytes.windows(mark.len()).rposition(|window| window == mark);
    let unclosed = last_of(b"-----BEGIN ")
        .filter(|begin| last_of(b"-----END ").is_none_or(|end| end < *begin));
    let settled = &bytes[..unclosed
        .filter(|begin| bytes.len() - begin < MARGIN)
        .unwrap_or(bytes.len())];
    let after_last = |is_end: fn(&u8) -> bool| settled.iter().rposition(is_end).map(|at| at + 1);
    let lines = after_last(is_line_end).unwrap_or_default();
    let words =
        after_last(u8::is_ascii_whitespace).filter(|_| is_last && settled.len() - lines > MARGIN);
    // The end of a key block is shown only with its start.
    let ends_a_block = last_of(b"-----END ").is_some_and(|end| end >= lines);
    if ends_a_block {
        last_of(b"-----BEGIN ").map_or(lines, |begin| finished(&bytes[..begin], false))
    } else {
        words.unwrap_or(lines)
    }
}

/// Appends to a run's log. It is opened each time, since `forget` may have replaced it.
pub(crate) fn append(run_dir: &Path, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    let _lock = lock_run_files(run_dir)?;
    File::options()
        .append(true)
        .create(true)
        .open(run_dir.join(OUTPUT_LOG))?
        .write_all(text.as_bytes())
}

/// Writes a command's output to the run's log as it comes.
pub(crate) struct Log<'a> {
    run_dir: &'a Path,
    excerpt: Excerpt<'a>,
    failure: Option<io::Error>,
}

impl<'a> Log<'a> {
    pub fn new(run_dir: &'a Path, mask: &'a Mask) -> Self {
        Self {
            run_dir,
            excerpt: Excerpt::new(Some(mask), 2 << 20, 1 << 20),
            failure: None,
        }
    }

    pub fn finish(self) -> io::Result<()> {
        self.failure.map_or(Ok(()), Err)?;
        append(self.run_dir, &self.excerpt.finish())
    }
}

impl Watcher for Log<'_> {
    fn joins_streams(&self) -> bool {
        true
    }

    fn take(&mut self, _: Stream, bytes: &[u8]) {
        if let Err(error) = append(self.run_dir, &self.excerpt.push(bytes)) {
            self.failure = Some(error);
        }
    }
}

/// An excerpt that is kept in memory.
struct Kept<'a> {
    excerpt: Excerpt<'a>,
    start: String,
}

impl<'a> Kept<'a> {
    fn new(mask: Option<&'a Mask>) -> Self {
        Self {
            excerpt: Excerpt::new(mask, 128 << 10, 128 << 10),
            start: String::new(),
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.start += &self.excerpt.push(bytes);
    }

    fn finish(self) -> String {
        self.start + &self.excerpt.finish()
    }
}

/// Takes the output of a check.
pub(crate) struct Capture<'a> {
    unfiltered: Kept<'a>,
    stdout: Kept<'a>,
    stderr: Kept<'a>,
}

#[derive(Debug, Default)]
pub(crate) struct Captured {
    /// Its standard output as it was, since a marker could spoil the verdict that it holds.
    pub unfiltered: String,
    /// Its standard output and then its standard error, fit to be kept.
    pub shown: String,
}

impl<'a> Capture<'a> {
    pub fn new(mask: &'a Mask) -> Self {
        Self {
            unfiltered: Kept::new(None),
            stdout: Kept::new(Some(mask)),
            stderr: Kept::new(Some(mask)),
        }
    }

    pub fn finish(self) -> Captured {
        Captured {
            unfiltered: self.unfiltered.finish(),
            shown: self.stdout.finish() + &self.stderr.finish(),
        }
    }
}

impl Watcher for Capture<'_> {
    fn joins_streams(&self) -> bool {
        false
    }

    fn take(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Stdout => {
                self.unfiltered.push(bytes);
                self.stdout.push(bytes);
            }
            Stream::Stderr => self.stderr.push(bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str, chunk: usize, start_length: usize) -> String {
        let mask = Mask::of_variables(&[("SHED".into(), "zanzibar\nquince".into())]);
        let mut excerpt = Excerpt::new(Some(&mask), start_length, 100);
        let start: String = text
            .as_bytes()
            .chunks(chunk)
            .map(|bytes| excerpt.push(bytes))
            .collect();
        start + &excerpt.finish()
    }

    #[test]
    fn no_secret_gets_through_in_pieces_or_at_a_cut() {
        let block = "-----BEGIN RSA PRIVATE KEY-----\nMIIBzanzibaOgIBAAJBAKj3\n-----END RSA \
                     PRIVATE KEY-----";
        let text = format!("é zanzibar\nquince\nDB_PASSWORD=\x1b[1mzanziba7\n{block}\ndone");
        let clean = "é [redacted value]\n[redacted value]\nDB_PASSWORD=[redacted \
                     password]\n[redacted private key]\ndone";
        for chunk in 1..40 {
            for start_length in [1, 7, 50, 90, 130, 1000] {
                assert_eq!(
                    kept(&text, chunk, start_length),
                    clean,
                    "{chunk} {start_length}"
                );
            }
        }
        let flood = format!("first\n{}", format!("{text}\n").repeat(3000));
        assert!(!kept(&flood, 999, 500).contains("zanziba"));
    }

    #[test]
    fn a_flood_leaves_its_start_its_end_and_a_count() {
        let flood = format!("first\n{}last\n", "y\n".repeat(500_000));
        let kept = kept(&flood, 4096, 100);
        let (start, rest) = kept.split_once("\n[… ").unwrap();
        let (cut, end) = rest
            .split_once(" bytes of output were cut here …]\n")
            .unwrap();
        assert!(flood.starts_with(start) && flood.ends_with(end) && kept.len() < 300);
        assert_eq!(
            start.len() + cut.parse::<usize>().unwrap() + end.len(),
            flood.len()
        );
    }
}
