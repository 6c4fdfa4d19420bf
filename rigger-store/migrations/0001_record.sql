-- Each table is shared (its rows can travel between machines), local (they never do) or derived
-- (it can be rebuilt from the others). Moments are seconds since 1970 in UTC, days are YYYY-MM-DD,
-- and lists are JSON arrays. Every process parses this schema when it starts, so it stays lean, and
-- derived tables are kept by the store's two write functions instead of by triggers.

-- Local. The one row names this copy of the record in stamps.
CREATE TABLE replica (id INTEGER NOT NULL);
INSERT INTO replica VALUES (abs(random() / 4096));

-- Shared.
CREATE TABLE projects (
  id INTEGER PRIMARY KEY AUTOINCREMENT, uid BLOB NOT NULL, created_at INTEGER NOT NULL,
  about TEXT, tier TEXT, rhythm_weeks INTEGER, lang TEXT NOT NULL, tag_prefix TEXT,
  retired_at INTEGER, retired_by INTEGER,
  mark_code TEXT, accent TEXT, accent2 TEXT, form TEXT, docs_url TEXT
);

-- Local. A project's name, paths and shell commands on this machine; `id` is the project's.
CREATE TABLE homes (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, path TEXT NOT NULL,
  git_dir TEXT, root_commit TEXT, remote TEXT, hub_path TEXT,
  gate TEXT, on_session_end TEXT, time_limit INTEGER NOT NULL
);

-- Local. JSON values that one feature keeps for one project.
CREATE TABLE settings (
  project INTEGER, name TEXT, value TEXT NOT NULL, PRIMARY KEY (project, name)
) WITHOUT ROWID;

-- Local.
CREATE TABLE worktrees (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, path TEXT NOT NULL,
  fingerprint TEXT, head TEXT, release TEXT, boundary TEXT, commits_since_tag INTEGER, last_commit_at INTEGER,
  UNIQUE (project, path)
);

-- Shared. `number` sorts as versions do. A version that is neither planned nor shipped is its own tombstone.
CREATE TABLE versions (
  id INTEGER PRIMARY KEY AUTOINCREMENT, uid BLOB NOT NULL, project INTEGER NOT NULL,
  number BLOB NOT NULL, name TEXT NOT NULL, title TEXT, planned INTEGER NOT NULL, week TEXT,
  declared_at INTEGER, tag TEXT, tagged_at INTEGER,
  delivery TEXT, delivery_declared INTEGER NOT NULL, registries TEXT, notes TEXT,
  UNIQUE (project, number)
);
CREATE INDEX versions_planned ON versions (project, number) WHERE planned AND coalesce(tagged_at, declared_at) IS NULL;

-- Shared, except `closed_in`. `dropped` is the tombstone.
CREATE TABLE tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT, uid BLOB NOT NULL, project INTEGER NOT NULL, version INTEGER,
  status TEXT NOT NULL, position INTEGER NOT NULL, snoozed_until TEXT, title TEXT NOT NULL,
  created_at INTEGER NOT NULL, closed_at INTEGER, closed_in INTEGER,
  "after" TEXT, aliases TEXT, labels TEXT, source TEXT, description TEXT,
  UNIQUE (uid, project)
);
CREATE INDEX tasks_in_order ON tasks (project, version, position);
CREATE INDEX tasks_open ON tasks (project, version, position) WHERE status NOT IN ('done', 'dropped');
CREATE INDEX tasks_closed_in ON tasks (closed_in) WHERE closed_in IS NOT NULL;

-- Shared, except `sitting` and `worktree`. Only `fate` and `pinned` change. `lane` is derived: it says
-- which part of the packet an event is in, so one index gives the open queue and the newest of each sort.
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT, uid BLOB NOT NULL, project INTEGER NOT NULL,
  lane INTEGER NOT NULL, kind TEXT NOT NULL, at INTEGER NOT NULL, author TEXT NOT NULL, writer TEXT,
  sitting INTEGER, worktree INTEGER, task INTEGER, target INTEGER,
  principle TEXT, asked_by TEXT, due TEXT, commit_hash TEXT, source TEXT, files TEXT,
  pinned INTEGER NOT NULL, fate TEXT, body TEXT NOT NULL,
  UNIQUE (uid, project)
);
CREATE INDEX events_by_lane ON events (project, lane, at);
CREATE INDEX events_queued ON events (project, octet_length(body)) WHERE lane IN (2, 3, 4);
CREATE INDEX events_next ON events (worktree, at) WHERE lane = 5;
CREATE INDEX events_pitfalls ON events (project, at) WHERE kind = 'pitfall' AND lane = 0;
CREATE INDEX events_pinned ON events (project, at) WHERE pinned AND lane <= 1;
CREATE INDEX events_by_sitting ON events (sitting) WHERE sitting IS NOT NULL;
CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL;
CREATE INDEX events_by_target ON events (target) WHERE target IS NOT NULL;
CREATE INDEX events_by_principle ON events (principle) WHERE principle IS NOT NULL;
CREATE INDEX events_by_source ON events (project, source) WHERE source IS NOT NULL;

-- Shared, except `updated_at` and `bytes`, which follow the revisions. `removed` is the tombstone.
CREATE TABLE documents (
  id INTEGER PRIMARY KEY AUTOINCREMENT, uid BLOB NOT NULL, project INTEGER NOT NULL,
  kind TEXT NOT NULL, slug TEXT NOT NULL, title TEXT NOT NULL, day TEXT,
  created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, bytes INTEGER NOT NULL, removed INTEGER NOT NULL,
  UNIQUE (uid, project)
);
-- A diary entry has a day and a document has none.
CREATE INDEX documents_by_day ON documents (project, day, created_at) WHERE NOT removed;

-- Shared.
CREATE TABLE revisions (
  id INTEGER PRIMARY KEY AUTOINCREMENT, uid BLOB NOT NULL, project INTEGER NOT NULL, document INTEGER NOT NULL,
  parents TEXT, at INTEGER NOT NULL, writer TEXT, body TEXT NOT NULL,
  UNIQUE (document, uid)
);

-- Shared. When each field was last written; a field with no row here is as it was made.
CREATE TABLE stamps (
  entity TEXT, id INTEGER, field TEXT, clock INTEGER NOT NULL, replica INTEGER NOT NULL,
  PRIMARY KEY (entity, id, field)
) WITHOUT ROWID;

-- Shared. What was erased, by uid or by source, so that it cannot come back.
CREATE TABLE tombstones (project INTEGER, name TEXT, PRIMARY KEY (project, name)) WITHOUT ROWID;

-- Local.
CREATE TABLE sittings (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL,
  started_at INTEGER NOT NULL, active_at INTEGER NOT NULL, ended_at INTEGER,
  worktree INTEGER, "key" TEXT, branch TEXT, first_event INTEGER NOT NULL, last_event INTEGER NOT NULL,
  shipped TEXT, owed TEXT, reminded INTEGER NOT NULL
);
CREATE INDEX sittings_by_end ON sittings (project, ended_at);
CREATE INDEX sittings_owing ON sittings (project) WHERE owed IS NOT NULL;

-- Local.
CREATE TABLE claims (task INTEGER PRIMARY KEY, project INTEGER NOT NULL, sitting INTEGER NOT NULL);

-- Local. The rows of shared projects that have changed since they were last sent.
CREATE TABLE outbox (serial INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, entity TEXT NOT NULL, id INTEGER NOT NULL);

-- Local. What each hub file was when it and the record last agreed, by its absolute path.
CREATE TABLE hub_files (
  project INTEGER, path TEXT, digest INTEGER NOT NULL, lineage TEXT NOT NULL, items TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (project, path)
);

-- Local. The files of a hub that are not Markdown.
CREATE TABLE attachments (
  project INTEGER, path TEXT, updated_at INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (project, path)
);

-- Local, since the other project may not be shared.
CREATE TABLE links (
  id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, project INTEGER NOT NULL, version INTEGER,
  other INTEGER NOT NULL, other_version INTEGER, note TEXT, created_at INTEGER NOT NULL
);

-- Derived. Counts kept on write. `hour` is 0 for a running total.
CREATE TABLE tallies (
  project INTEGER, hour INTEGER, name TEXT, count INTEGER NOT NULL, PRIMARY KEY (project, hour, name)
) WITHOUT ROWID;

-- Derived. `stem` is the part of a file pattern before any wildcard's folder.
CREATE TABLE event_files (project INTEGER, stem TEXT, event INTEGER, PRIMARY KEY (project, stem, event)) WITHOUT ROWID;

-- Derived. It holds the analyser's terms, not the text or their positions; the rowid packs class and id.
CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', columnsize = 0, detail = none, tokenize = "ascii tokenchars '+#_'");
