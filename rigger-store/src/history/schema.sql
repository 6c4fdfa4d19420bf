-- Every table is derived. A file of another version is deleted and filled again.

-- A project's commits, where `root` is empty, or the documents of its worktree at `root`.
-- `stamp` tells when all of it has to be looked at again. `size` serials have been given out,
-- and `held` of them have a text.
CREATE TABLE corpora (
  id INTEGER PRIMARY KEY, project BLOB NOT NULL, root TEXT NOT NULL, stamp TEXT NOT NULL,
  size INTEGER NOT NULL, held INTEGER NOT NULL
);

-- Each write adds a segment, and small ones are merged. A list is cut into parts that fit a page.
CREATE TABLE segments (id INTEGER PRIMARY KEY, corpus INTEGER NOT NULL, tier INTEGER NOT NULL);
CREATE TABLE postings (
  segment INTEGER, kind INTEGER, term TEXT, part INTEGER, list BLOB NOT NULL,
  PRIMARY KEY (segment, kind, term, part)
) WITHOUT ROWID;

-- A commit has a serial once a child names it, and a row in `commits` once it has been read.
CREATE TABLE serials (
  corpus INTEGER, hash TEXT, serial INTEGER NOT NULL, PRIMARY KEY (corpus, hash)
) WITHOUT ROWID;

-- Here and below, `id` packs the corpus and a serial.
CREATE TABLE commits (
  id INTEGER PRIMARY KEY, hash TEXT NOT NULL, parents TEXT NOT NULL, at INTEGER NOT NULL,
  author TEXT NOT NULL, message TEXT NOT NULL, files TEXT
);

-- The graph as an array, in pieces.
CREATE TABLE nodes (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);

CREATE TABLE renames (
  corpus INTEGER, new TEXT, serial INTEGER, old TEXT NOT NULL, at INTEGER NOT NULL,
  PRIMARY KEY (corpus, new, serial)
) WITHOUT ROWID;
CREATE INDEX renames_by_old ON renames (corpus, old);

-- The sections of a file have the serials from `first` up to `end`.
CREATE TABLE files (
  corpus INTEGER, path TEXT, stamp INTEGER NOT NULL, first INTEGER NOT NULL, "end" INTEGER NOT NULL,
  PRIMARY KEY (corpus, path)
) WITHOUT ROWID;
CREATE TABLE sections (
  id INTEGER PRIMARY KEY, path TEXT NOT NULL, line INTEGER NOT NULL, heading TEXT NOT NULL,
  text TEXT NOT NULL
);
