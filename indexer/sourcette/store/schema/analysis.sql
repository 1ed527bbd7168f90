-- Communities, layout and cycles. The stage also fills files.community, katz and pagerank.

CREATE TABLE communities (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    name TEXT NOT NULL,  -- unique within a project
    parent INTEGER REFERENCES communities (id),
    size INTEGER NOT NULL,  -- files
    color TEXT NOT NULL,
    terms TEXT NOT NULL DEFAULT '',  -- distinctive words, separated by spaces
    x REAL,
    y REAL
);

-- Each file's communities and place in the layout.
CREATE TABLE _placements (
    file INTEGER PRIMARY KEY,
    community INTEGER NOT NULL,  -- top level; 0 for a file that is not the project's own code
    subcommunity INTEGER,
    x REAL NOT NULL,
    y REAL NOT NULL,
    degree INTEGER NOT NULL
);
CREATE INDEX _placements_community ON _placements (community, subcommunity);

-- How many rows of `uses` lead from one community to another of the same level.
CREATE TABLE _community_edges (
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    imports INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;

-- Katz centrality of the definitions that something refers to; the others score 0.
CREATE TABLE _definition_scores (node INTEGER PRIMARY KEY, katz REAL NOT NULL);

-- The files that a newcomer should read first.
CREATE TABLE _reading_order (
    project TEXT NOT NULL,
    position INTEGER NOT NULL,
    file INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (project, position)
) WITHOUT ROWID;

-- What the graph says of each source file's worth to a newcomer.
CREATE TABLE _reading_candidates (
    file INTEGER PRIMARY KEY,
    importance REAL NOT NULL,
    users INTEGER NOT NULL,  -- source files that use it
    entry_rank INTEGER,  -- from 1, if a program or library starts here
    entry_kind TEXT
);

-- The words in the names of each file's definitions; communities/terms.py explains it.
CREATE TABLE _file_words (
    file INTEGER PRIMARY KEY,
    definitions INTEGER NOT NULL,  -- how many it had
    newest INTEGER NOT NULL,  -- the highest of their ids
    words TEXT NOT NULL  -- separated by spaces
);

-- The files of each cycle, largest first, with and without type-only and deferred uses.
CREATE TABLE _cycle_groups (
    project TEXT NOT NULL,
    type_only INTEGER NOT NULL,  -- whether such uses count
    deferred INTEGER NOT NULL,
    cycle INTEGER NOT NULL,
    paths TEXT NOT NULL,  -- JSON
    PRIMARY KEY (project, type_only, deferred, cycle)
);

-- A sample of each source file's lines; analysis/sketches.py explains it.
CREATE TABLE _sketches (file INTEGER PRIMARY KEY, hashes BLOB NOT NULL);
