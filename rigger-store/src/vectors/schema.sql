PRAGMA page_size = 16384;

-- One row. The events from `first` to `last` have been looked at, and so have the tasks up to `last_task`.
CREATE TABLE progress (model INTEGER, size INTEGER, record INTEGER, "first" INTEGER, "last" INTEGER, last_task INTEGER);

-- `key` is that of the search index, and `digest` that of the text. `parts` has the vector of each part of the text,
-- in bytes. It is null where those were erased, and are to be made again.
CREATE TABLE entries ("key" INTEGER PRIMARY KEY, project INTEGER NOT NULL, digest INTEGER, block INTEGER, parts BLOB);
CREATE INDEX entries_erased ON entries ("key") WHERE digest IS NULL;

-- For each part, its key and the sign of each number of its vector. A search reads all of these, and few entries.
CREATE TABLE blocks (id INTEGER PRIMARY KEY, project INTEGER NOT NULL, signs BLOB NOT NULL);
CREATE INDEX blocks_by_project ON blocks (project);
