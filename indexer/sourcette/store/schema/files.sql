-- Projects, their files and the record of each run.
--
-- Every table of every schema file belongs to projects in one of two ways, which lets a
-- project be dropped, rebuilt or merged from a shard with no code per table: it has a
-- `project` column with the project's name, or its first column is an id from `Run.new_ids`.
-- Tables whose names start with an underscore are private.

CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    root TEXT,
    partial INTEGER NOT NULL DEFAULT 0,
    origin TEXT NOT NULL DEFAULT 'scan',  -- or the name of the format it was imported from
    indexed_at TEXT
);
CREATE INDEX projects_root ON projects (root);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,  -- the same as its node's
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    directory TEXT NOT NULL,
    top_directory TEXT NOT NULL,
    extension TEXT NOT NULL,
    language TEXT,
    mime_type TEXT,
    size INTEGER NOT NULL DEFAULT 0,
    file_count INTEGER NOT NULL DEFAULT 0,
    total_size INTEGER,   -- directories: over all files below
    total_files INTEGER,
    mtime_ms INTEGER NOT NULL DEFAULT 0,
    lines INTEGER,
    is_test INTEGER NOT NULL DEFAULT 0,
    is_generated INTEGER NOT NULL DEFAULT 0,
    is_vendored INTEGER NOT NULL DEFAULT 0,
    community TEXT,
    katz REAL,
    pagerank REAL,
    role TEXT,  -- one of core.settings.ROLES; null for a directory
    code_lines INTEGER,  -- like comment_lines, null unless the file is text in a language we name
    comment_lines INTEGER,
    complexity INTEGER  -- of a file that is parsed: its functions and branches
);
CREATE UNIQUE INDEX files_path ON files (project, path);
CREATE INDEX files_directory ON files (project, directory);
CREATE INDEX files_kind ON files (kind);
CREATE INDEX files_top_directory ON files (top_directory);
CREATE INDEX files_extension ON files (extension);
CREATE INDEX files_language ON files (language);
CREATE INDEX files_mime_type ON files (mime_type);
CREATE INDEX files_community ON files (community);

CREATE TABLE skipped (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    stage TEXT NOT NULL,
    reason TEXT NOT NULL,  -- a short phrase that many rows share
    detail TEXT,
    node INTEGER NOT NULL  -- the file, or the directory whose listing left the path out
);
CREATE INDEX skipped_node ON skipped (node, stage);

CREATE TABLE sync_runs (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    trigger TEXT NOT NULL,
    started_at TEXT NOT NULL,  -- ISO 8601, UTC
    duration_ms INTEGER NOT NULL,
    total_files INTEGER NOT NULL,
    skipped_mtime INTEGER NOT NULL,
    indexed_files INTEGER NOT NULL,
    removed_files INTEGER NOT NULL,
    error_files INTEGER NOT NULL,
    cancelled INTEGER NOT NULL,
    stage_ms TEXT NOT NULL,  -- JSON: stage name to milliseconds
    error TEXT
);
CREATE INDEX sync_runs_project ON sync_runs (project);

-- What the last walk saw on disk, for each row of `files` in a project that has source.
CREATE TABLE _entries (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,  -- the file system's own bytes; empty for the root
    state TEXT NOT NULL,  -- directory, unread, text, binary, secret or error
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    ctime_ns INTEGER NOT NULL,  -- 0 if it was written too close to the walk to tell later
    hidden_depth INTEGER NOT NULL,  -- depth of the deepest hidden part of the path, or 0
    digest BLOB,  -- files: of the content; directories: of their ignore rules, if any
    segment INTEGER  -- the segment that has postings for this content
);
CREATE INDEX _entries_unindexed ON _entries (id)
    WHERE state IN ('unread', 'secret') OR state = 'text' AND segment IS NULL;

-- With --store-source: each text file as ripgrep reads it, compressed with zlib.
CREATE TABLE _sources (file INTEGER PRIMARY KEY, content BLOB NOT NULL);

-- The content that each stage last saw. A row outlives its file until the stage has noticed.
CREATE TABLE _seen (
    file INTEGER NOT NULL,
    stage TEXT NOT NULL,
    digest BLOB,
    PRIMARY KEY (stage, file)
) WITHOUT ROWID;

-- The stages that have finished, and the project's revision when they did.
CREATE TABLE _stages (
    project TEXT NOT NULL,
    stage TEXT NOT NULL,
    revision INTEGER NOT NULL,
    finished_at TEXT NOT NULL,
    PRIMARY KEY (project, stage)
) WITHOUT ROWID;

-- Counters and other small values; see `Run.recall`.
CREATE TABLE _state (
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    value,
    PRIMARY KEY (project, key)
) WITHOUT ROWID;
