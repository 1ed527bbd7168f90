-- Summaries, and what imported documents hold beyond our own tables.

-- Those of the content that is in the project now; see store/summaries.py.
CREATE TABLE summaries (
    project TEXT NOT NULL,
    kind TEXT NOT NULL,  -- file or community
    subject TEXT NOT NULL,  -- the file's path or the community's name
    semantic_summary TEXT NOT NULL,
    model TEXT NOT NULL,  -- 'extracted' when no model wrote it, 'imported' when a document had it
    digest BLOB,  -- of what was summarised
    PRIMARY KEY (project, kind, subject)
);

-- Summaries of content that has gone, in case it comes back. Later rows were shelved later.
CREATE TABLE _shelved_summaries (
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    semantic_summary TEXT NOT NULL,
    model TEXT NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (project, kind, subject, digest)
);
CREATE INDEX _shelved_summaries_digest ON _shelved_summaries (project, digest, kind);

-- Attributes that an export hands back as they came, as JSON, under the keys that it writes.
CREATE TABLE _kept_nodes (
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    attributes TEXT NOT NULL,
    PRIMARY KEY (project, key)
) WITHOUT ROWID;

CREATE TABLE _kept_edges (
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    members TEXT NOT NULL,  -- of the graphology edge: its attributes, and its key if it has one
    PRIMARY KEY (project, source, target, kind)
) WITHOUT ROWID;
