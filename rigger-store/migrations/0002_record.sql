-- Provenance. `quotes` lists the spans of a text that repeat events, and `origin` is the uid of the event that a
-- task was made from. The migration finds both for older rows, by exact quotation.
ALTER TABLE events ADD COLUMN quotes TEXT;
ALTER TABLE revisions ADD COLUMN quotes TEXT;
ALTER TABLE tasks ADD COLUMN origin BLOB;
CREATE INDEX events_quoting ON events (project) WHERE quotes IS NOT NULL;

-- How often `forget` has changed the value of a write.
ALTER TABLE stamps ADD COLUMN scrubbed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stamps ADD COLUMN blanked INTEGER NOT NULL DEFAULT 0;

CREATE INDEX tasks_by_origin ON tasks (origin) WHERE origin IS NOT NULL;
CREATE INDEX events_by_asker ON events (asked_by) WHERE asked_by IS NOT NULL;

-- Derived. Ties are chosen by their patterns before any is counted against a limit.
DROP TABLE event_files;
CREATE TABLE event_files (
  project INTEGER, stem TEXT, pattern TEXT, kind TEXT, event INTEGER, PRIMARY KEY (project, stem, pattern, kind, event)
) WITHOUT ROWID;

-- Local. The commits that leave no event, such as `docs:`, for as long as a sitting may have to tell of them.
-- `sitting` is the newest one at the time, and `is_new` holds until a sitting ends.
CREATE TABLE minor_commits (
  project INTEGER, commit_hash TEXT, worktree INTEGER, sitting INTEGER, is_new INTEGER, at INTEGER, subject TEXT,
  PRIMARY KEY (project, commit_hash)
) WITHOUT ROWID;

-- Shared. The fields and the rows that a later rigger wrote and this one does not know, as a line of JSON.
CREATE TABLE unknowns (
  id INTEGER PRIMARY KEY, project INTEGER NOT NULL, uid BLOB NOT NULL, type TEXT NOT NULL, line TEXT NOT NULL,
  UNIQUE (project, uid, type)
);

-- Local. What the ids in a shared row's texts named when they were written. They travel as those uids.
CREATE TABLE mentions (
  project INTEGER, holder BLOB, named TEXT, id INTEGER, uid BLOB NOT NULL, PRIMARY KEY (project, holder, named, id)
) WITHOUT ROWID;

-- A generated file says itself which state it shows.
ALTER TABLE hub_files DROP COLUMN lineage;

-- Subjects in an encoding that was not known are read again.
UPDATE worktrees SET head = NULL, fingerprint = NULL
WHERE project IN (SELECT project FROM events WHERE author = 'git' AND instr(body, char(65533)));

-- How far the history of each worktree has been read.
ALTER TABLE worktrees ADD COLUMN "indexed" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE worktrees ADD COLUMN reverted TEXT;

-- Tags are read again, since more of them are releases.
ALTER TABLE worktrees ADD COLUMN other_prefix TEXT;
UPDATE worktrees SET fingerprint = NULL;
ALTER TABLE worktrees ADD COLUMN branch TEXT;

-- What a sitting keeps by itself.
ALTER TABLE sittings ADD COLUMN prompt TEXT;
ALTER TABLE sittings ADD COLUMN message TEXT;
ALTER TABLE sittings ADD COLUMN has_edited_since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sittings ADD COLUMN edited TEXT NOT NULL DEFAULT '';
ALTER TABLE sittings ADD COLUMN tasks TEXT;
ALTER TABLE sittings ADD COLUMN worked_at INTEGER;
ALTER TABLE sittings ADD COLUMN worked_on TEXT;
CREATE INDEX sittings_unfinished ON sittings (worktree, worked_at) WHERE worked_at IS NOT NULL;
ALTER TABLE sittings ADD COLUMN commits TEXT;
-- The assistant from whose transcript it was read.
ALTER TABLE sittings ADD COLUMN read_from TEXT;

-- Shared. The branch that an event was written on. `side` and `head` are set until that is merged.
ALTER TABLE events ADD COLUMN branch TEXT;
ALTER TABLE events ADD COLUMN side TEXT;
ALTER TABLE events ADD COLUMN head TEXT;
CREATE INDEX events_aside ON events (project, side, branch, target) WHERE side IS NOT NULL;
ALTER TABLE worktrees ADD COLUMN contains TEXT;
CREATE INDEX events_next_on_branch ON events (project, branch, at) WHERE lane = 5;
-- Shared. For each of `files`, digests of some of its lines as they were.
ALTER TABLE events ADD COLUMN samples TEXT;

-- Shared. A priority of 2 is null, and `parent` is a task's uid.
ALTER TABLE tasks ADD COLUMN priority INTEGER;
ALTER TABLE tasks ADD COLUMN parent BLOB;
CREATE INDEX tasks_by_parent ON tasks (parent, status) WHERE parent IS NOT NULL;
-- Derived. Whether a task that it comes after is open.
ALTER TABLE tasks ADD COLUMN is_blocked INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_priority ON tasks (project, version, is_blocked, coalesce(priority, 2), position)
WHERE status NOT IN ('done', 'dropped');
-- Derived. A task is found by the uid of each one that it comes after, and by a digest of each alias.
CREATE TABLE task_keys (project INTEGER, key BLOB, task INTEGER, PRIMARY KEY (project, key, task)) WITHOUT ROWID;

-- Shared. The uid of the event that superseded it, where that one's `target` is another.
ALTER TABLE events ADD COLUMN replaced_by BLOB;
