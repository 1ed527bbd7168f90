-- What git knows: commits, people, and what follows from them for each file.

CREATE TABLE history (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    first_change TEXT NOT NULL,  -- ISO 8601, UTC
    last_change TEXT NOT NULL,
    commits INTEGER NOT NULL,
    authors INTEGER NOT NULL,  -- people; bots are not counted
    PRIMARY KEY (project, path)
);

CREATE TABLE co_changes (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    other TEXT NOT NULL,  -- each pair is stored both ways
    commits INTEGER NOT NULL,
    PRIMARY KEY (project, path, other)
);
CREATE INDEX history_commits ON history (project, commits);

-- Every commit that is not a merge. In a project below the top of its repository, those that
-- changed something in it.
CREATE TABLE commits (
    id INTEGER PRIMARY KEY,  -- the same as in _revisions
    project TEXT NOT NULL,
    sha TEXT NOT NULL,
    author TEXT NOT NULL,  -- a name in authors
    time TEXT NOT NULL,  -- the author's; ISO 8601, UTC
    subject TEXT NOT NULL,
    is_fix INTEGER NOT NULL,
    is_bulk INTEGER NOT NULL,
    files INTEGER NOT NULL,
    added INTEGER NOT NULL,
    deleted INTEGER NOT NULL
);
CREATE UNIQUE INDEX commits_sha ON commits (project, sha);
CREATE INDEX commits_time ON commits (project, time);
CREATE INDEX commits_author ON commits (project, author);

CREATE VIRTUAL TABLE commits_fts USING FTS5 (subject, tokenize='porter', content="commits");
CREATE TRIGGER commits_inserted AFTER INSERT ON commits BEGIN
    INSERT INTO commits_fts (rowid, subject) VALUES (new.id, new.subject);
END;
CREATE TRIGGER commits_deleted AFTER DELETE ON commits BEGIN
    INSERT INTO commits_fts (commits_fts, rowid, subject) VALUES ('delete', old.id, old.subject);
END;
CREATE TRIGGER commits_reworded AFTER UPDATE OF subject ON commits BEGIN
    INSERT INTO commits_fts (commits_fts, rowid, subject) VALUES ('delete', old.id, old.subject);
    INSERT INTO commits_fts (rowid, subject) VALUES (new.id, new.subject);
END;

CREATE TABLE authors (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    is_bot INTEGER NOT NULL,
    commits INTEGER NOT NULL,
    first_commit TEXT NOT NULL,  -- ISO 8601, UTC
    last_commit TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

-- Who wrote the lines that each indexed file has now: see stages/history/ownership.py.
CREATE TABLE owners (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    author TEXT NOT NULL,
    share REAL NOT NULL,  -- of the lines that people wrote
    lines REAL NOT NULL,  -- an estimate
    PRIMARY KEY (project, path, author)
);
CREATE INDEX owners_author ON owners (project, author);

-- Every commit that HEAD leads to, merges too.
CREATE TABLE _revisions (
    id INTEGER PRIMARY KEY,
    sha TEXT NOT NULL,
    clock INTEGER NOT NULL,  -- the committer's time, raised if need be to follow each parent's
    signature INTEGER,  -- null unless it is in commits
    looks_bulk INTEGER NOT NULL,
    incomplete INTEGER NOT NULL,  -- git lacked some of the contents that it changed
    is_ignored INTEGER NOT NULL DEFAULT 0  -- .git-blame-ignore-revs lists it
);
CREATE INDEX _revisions_sha ON _revisions (sha);
CREATE INDEX _revisions_signature ON _revisions (signature);
CREATE INDEX _revisions_incomplete ON _revisions (id) WHERE incomplete;

-- Each pair of name and address that commits are signed with: see stages/history/identities.py.
CREATE TABLE _signatures (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,  -- this and the next three are hashes
    name_key INTEGER,
    address_key INTEGER,
    login_key INTEGER,
    name TEXT,  -- null if the project keeps pseudonyms
    is_bot INTEGER NOT NULL,
    commits INTEGER NOT NULL DEFAULT 0,
    first_commit TEXT,
    last_commit TEXT,
    author TEXT,  -- the name in authors
    author_is_bot INTEGER,
    name_is_short INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX _signatures_key ON _signatures (key);

-- Every path that a commit names.
CREATE TABLE _paths (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    is_indexed INTEGER NOT NULL DEFAULT 0  -- when renames were last followed
);
CREATE UNIQUE INDEX _paths_path ON _paths (project, path);

-- What each commit did to each file. The three paths are ids in _paths.
CREATE TABLE _changes (
    revision INTEGER NOT NULL,
    path INTEGER NOT NULL,  -- as the commit left it
    renamed_from INTEGER,
    today INTEGER NOT NULL,  -- see stages/history/lineages.py
    status TEXT NOT NULL,  -- git's letter: A, M, D, R or T
    added INTEGER,  -- null for a binary file, or where git lacks the content
    deleted INTEGER,
    PRIMARY KEY (revision, path)
) WITHOUT ROWID;
CREATE INDEX _changes_today ON _changes (today);
CREATE INDEX _changes_renames ON _changes (renamed_from) WHERE renamed_from IS NOT NULL;

CREATE VIEW commit_files AS
SELECT today.project, c.sha, today.path, change.added, change.deleted, change.status,
    named.path AS path_then, c.id AS commit_id
FROM _changes change
JOIN commits c ON c.id = change.revision
JOIN _paths today ON today.id = change.today AND today.project = c.project
JOIN _paths named ON named.id = change.path;

-- The projects that keep pseudonyms until the setting `authors` says otherwise. A rebuild keeps it.
CREATE TABLE _pseudonymous (
    project TEXT PRIMARY KEY,
    is_chosen INTEGER NOT NULL  -- 0: release 0.1 indexed it, and its user has not chosen since
) WITHOUT ROWID;

-- What release 0.1 recorded. A project's rows go once its history has been read again.
CREATE TABLE _commits (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    author INTEGER NOT NULL,
    files INTEGER NOT NULL
);

CREATE TABLE _lineages (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    lineage INTEGER NOT NULL,
    current INTEGER NOT NULL,
    PRIMARY KEY (project, path)
) WITHOUT ROWID;
CREATE INDEX _lineages_current ON _lineages (lineage) WHERE current;

CREATE TABLE _touches (
    lineage INTEGER NOT NULL,
    commit_id INTEGER NOT NULL,
    PRIMARY KEY (lineage, commit_id)
) WITHOUT ROWID;
CREATE INDEX _touches_commit ON _touches (commit_id);
