-- What manifests declare, set against what is imported: see stages/graph/dependencies. The graph
-- stage writes these, with `packages` in graph.sql.

-- One row for each manifest and package that it lists.
CREATE TABLE declarations (
    project TEXT NOT NULL,
    manifest TEXT NOT NULL,
    package TEXT NOT NULL,
    ecosystem TEXT NOT NULL,
    line INTEGER,
    version TEXT,  -- as written, also by a parent, a workspace or a catalog; null if any will do
    scope TEXT NOT NULL,  -- runtime, development, optional, peer, build, indirect or catalog
    importers INTEGER NOT NULL,  -- among the files that this manifest governs
    usage TEXT NOT NULL,  -- imported, named, implied, unchecked or unused
    reason TEXT,  -- where it is named, how its use is implied, or why it is unchecked
    PRIMARY KEY (project, manifest, package)
) WITHOUT ROWID;

-- The rows of `imports` that no governing manifest supplies.
CREATE TABLE _unsupplied (
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    manifest TEXT,  -- the one that would have to declare it
    doubt TEXT,  -- why it is no finding, going by names
    excuse TEXT,  -- why it is no finding, going by the importing file's text
    alias TEXT,  -- why it is no finding, going by the text of other files
    digest BLOB,  -- of the text that `excuse` is about
    has_types INTEGER,  -- a declared package describes it, as @types/react does react
    PRIMARY KEY (source_id, target_id)
) WITHOUT ROWID;

-- What each file answered when the project's text was searched: see dependencies/evidence.py.
CREATE TABLE _searched (
    file INTEGER PRIMARY KEY,
    digest BLOB NOT NULL,
    lines TEXT  -- JSON: the first line that each pattern matches
);
