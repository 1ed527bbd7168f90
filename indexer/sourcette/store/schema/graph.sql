-- The code graph. The files stage writes the nodes of files and directories and the edges
-- between them, and when a file goes it deletes the file's nodes and every edge at them.

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    path TEXT,  -- null for a package
    line INTEGER,
    end_line INTEGER,
    signature TEXT,
    doc TEXT,
    file INTEGER,  -- a definition's file; null for files, directories and packages
    digest INTEGER,  -- of a definition's text, whatever its line ends
    complexity INTEGER,  -- functions and methods: cyclomatic, so 1 without any branch
    nesting INTEGER,  -- functions and methods: the deepest level of branches and loops
    parameters INTEGER,  -- functions and methods
    name_line INTEGER,  -- where a definition's name stands
    name_col INTEGER,
    decorators TEXT,  -- JSON: each decorator, annotation or attribute, as written
    exported INTEGER,  -- whether the language lets code outside its module or package use it
    modifiers TEXT,  -- as written, with spaces between: public, static, override, async, ...
    bases TEXT  -- JSON: each supertype as written, also those from outside the project
);
CREATE INDEX nodes_file ON nodes (file) WHERE file IS NOT NULL;

-- An import of a whole package or namespace names each of its files, so a row for each pair would
-- grow with the square of the project. Instead the files form a group, which has a negative id,
-- and `_edges` and `_imports` have one row that leads to the group. The views `edges` and `imports`
-- spell that row out: once for each file of the group, but for the importer itself and for a file
-- that has a row of its own.
--
-- A row that leads to no group is joined with the row (-1, 0) here. The views are therefore plain
-- joins, through which SQLite finds the indexes from any query, as it does not through a UNION.
-- They state each link twice, so that it can be followed from the source and from the target.
CREATE TABLE _import_groups (
    file INTEGER NOT NULL,
    group_id INTEGER NOT NULL,
    PRIMARY KEY (file, group_id)
) WITHOUT ROWID;
CREATE INDEX _import_groups_files ON _import_groups (group_id, file);
INSERT OR IGNORE INTO _import_groups VALUES (-1, 0);

-- For every kind but 'imports', this has the rows of `edges`, and is a few times quicker.
CREATE TABLE _edges (
    source INTEGER NOT NULL REFERENCES nodes (id),
    target INTEGER NOT NULL REFERENCES nodes (id),  -- or a group of `_import_groups`
    kind TEXT NOT NULL,  -- contains, imports, calls, inherits or overrides
    line INTEGER,  -- in the source's file, of the first import or call
    PRIMARY KEY (source, kind, target)
) WITHOUT ROWID;
CREATE INDEX edges_target ON _edges (target, kind);

CREATE VIEW edges AS
SELECT stored.source, node.id AS target, stored.kind, stored.line
FROM _edges AS stored, _import_groups AS member, nodes AS node
WHERE member.group_id = min(stored.target, 0)
    AND node.id = iif(member.group_id, member.file, stored.target)
    AND member.file IN (-1, node.id)
    AND stored.target = iif(member.group_id, member.group_id, node.id)
    AND (member.group_id = 0 OR node.id != stored.source AND NOT EXISTS (
        SELECT 1 FROM _edges AS own
        WHERE own.source = stored.source AND own.kind = 'imports' AND own.target = node.id
    ));

-- Each row has an edge of kind 'imports' beside it. Those that are `external` lead to no group.
CREATE TABLE _imports (
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,  -- empty for a group
    external INTEGER NOT NULL,
    line INTEGER,
    target_project TEXT,
    specifier TEXT,  -- as written
    type_only INTEGER NOT NULL DEFAULT 0,
    deferred INTEGER NOT NULL DEFAULT 0,
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL
);
CREATE UNIQUE INDEX imports_source ON _imports (source_id, target_id);
CREATE INDEX imports_target ON _imports (target_id);

-- One row for each file and what it imports, with each file of a whole package. `type_only` is as
-- under `TYPE_CHECKING` or with `import type`, and `deferred` as inside a function. A row has a
-- flag only if every import of its target has one. A relative import that leads nowhere has none.
CREATE VIEW imports AS
SELECT
    stored.project, stored.source, iif(member.group_id, node.path, stored.target) AS target,
    external, stored.line, target_project, specifier, type_only, deferred, source_id,
    node.id AS target_id
FROM _imports AS stored, _import_groups AS member, nodes AS node
WHERE member.group_id = min(stored.target_id, 0)
    AND node.id = iif(member.group_id, member.file, stored.target_id)
    AND member.file IN (-1, node.id)
    AND stored.target_id = iif(member.group_id, member.group_id, node.id)
    AND (member.group_id = 0 OR node.id != stored.source_id AND NOT EXISTS (
        SELECT 1 FROM _imports AS own
        WHERE own.source_id = stored.source_id AND own.target_id = node.id
    ));

-- The references from one file to one node, packed: a row each would outweigh the source.
-- Each number in `sites` is ((line * width + col) * 256 + source - base) * 16 + flags, where
-- the flags are twice the kind's number, plus 1 if it is certain. Read it through `refs`.
CREATE TABLE _refs (
    file INTEGER NOT NULL,
    target INTEGER NOT NULL,
    alias TEXT NOT NULL,  -- the name as written; empty if that is the target's own
    base INTEGER NOT NULL,  -- the ids of the enclosing nodes lie within 256 of this one
    width INTEGER NOT NULL,  -- more than any of the columns
    sites TEXT NOT NULL,  -- JSON
    PRIMARY KEY (file, target, alias, base)
) WITHOUT ROWID;
CREATE INDEX _refs_target ON _refs (target);

-- One row for each occurrence of a name and what it means. Quick by `target`, by `file`, and
-- by `project` and `path` together.
CREATE VIEW refs AS
SELECT
    files.project,
    files.path,
    nullif(site.value / 4096 / packed.width, 0) AS line,
    nullif(site.value / 4096 % packed.width, 0) AS col,
    coalesce(nullif(packed.alias, ''), nodes.name) AS name,
    CASE site.value % 16 / 2
        WHEN 0 THEN 'value' WHEN 1 THEN 'call' WHEN 2 THEN 'type' WHEN 3 THEN 'inherit'
        ELSE 'import'
    END AS kind,
    site.value % 2 AS certain,
    packed.base + site.value / 16 % 256 AS source,
    packed.target,
    packed.file
FROM _refs AS packed
JOIN files ON files.id = packed.file
JOIN nodes ON nodes.id = packed.target
JOIN json_each(packed.sites) AS site;

CREATE TABLE _uses (
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    refs INTEGER NOT NULL,
    line INTEGER,
    type_only INTEGER NOT NULL,
    deferred INTEGER NOT NULL,
    PRIMARY KEY (source_id, target_id)
) WITHOUT ROWID;
CREATE INDEX _uses_target ON _uses (target_id);

-- A file uses another if it has a certain reference to a definition there, or loads that one
-- file by name. `refs` counts both, and `line` is the first of those that bind hardest.
CREATE VIEW uses AS
SELECT
    source.project, source.path AS source, target.path AS target,
    refs, line, type_only, deferred, source_id, target_id
FROM _uses
JOIN files AS source ON source.id = source_id
JOIN files AS target ON target.id = target_id AND target.project = source.project;

-- How often each file uses a name whose meaning could not be settled. Names that are known to
-- come from outside the project do not count.
CREATE TABLE _unresolved (
    file INTEGER NOT NULL,
    name TEXT NOT NULL,
    uses INTEGER NOT NULL,
    possible INTEGER NOT NULL,  -- how many of them are in `refs` as possible references
    PRIMARY KEY (file, name)
) WITHOUT ROWID;
CREATE INDEX _unresolved_name ON _unresolved (name);

-- How much of each language was read. It has the languages that are not parsed too.
CREATE TABLE coverage (
    project TEXT NOT NULL,
    language TEXT NOT NULL,
    files INTEGER NOT NULL,
    parsed INTEGER NOT NULL,
    refs INTEGER NOT NULL,  -- occurrences of names with a certain target
    unresolved INTEGER,  -- occurrences without one; null in an index that never counted them
    PRIMARY KEY (project, language)
) WITHOUT ROWID;

-- Packages that a project imports, declares in a manifest or publishes.
CREATE TABLE packages (
    id INTEGER PRIMARY KEY,  -- the same as its node's
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    ecosystem TEXT NOT NULL,  -- python, npm, go, cargo, jvm, c, dotnet, ruby, php, web, ...
    status TEXT NOT NULL,  -- stdlib, declared, undeclared, optional, unknown or published
    manifest TEXT,
    importers INTEGER NOT NULL DEFAULT 0,
    version TEXT,  -- as `manifest` declares it; all declarations are in `declarations`
    development INTEGER  -- whether it is declared only for development; null if not declared
);
CREATE INDEX packages_published ON packages (ecosystem, name) WHERE status = 'published';

-- What extraction found, so that a file is resolved again without being parsed again: see
-- graph/facts.py. Every row of `files` has one, which outlives it until the stage has noticed.
CREATE TABLE _facts (
    file INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    ecosystem TEXT,
    manifest TEXT,  -- JSON, if the file is a manifest
    nodes TEXT,  -- JSON: the node of each definition
    interface BLOB,
    body BLOB,
    error_lines INTEGER NOT NULL DEFAULT 0  -- how many lie in syntax errors
);
CREATE INDEX _facts_manifests ON _facts (ecosystem, file) WHERE manifest IS NOT NULL;

-- Names that are found without naming their file, as in a Java package or by a C linker.
CREATE TABLE _exports (
    file INTEGER NOT NULL,
    key INTEGER NOT NULL,  -- a hash of the ecosystem and the name
    position INTEGER NOT NULL,  -- among the file's definitions, or -1
    kind TEXT NOT NULL,
    node INTEGER NOT NULL,
    PRIMARY KEY (key, file, position)
) WITHOUT ROWID;
CREATE INDEX _exports_file ON _exports (file);

-- What resolving each file looked at: see graph/storing/staleness.py.
CREATE TABLE _reads (
    file INTEGER PRIMARY KEY,
    stale INTEGER NOT NULL,  -- 2: imports and references are to be resolved; 1: references; 0: neither
    keys BLOB NOT NULL,
    refs INTEGER NOT NULL DEFAULT 0,  -- the file's part of `coverage`
    unresolved INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX _reads_stale ON _reads (stale, file) WHERE stale > 0;

-- Keys that many files have read together, so that each keeps one key for all of them.
CREATE TABLE _read_groups (
    project TEXT NOT NULL,
    digest INTEGER NOT NULL,
    keys BLOB NOT NULL,
    PRIMARY KEY (project, digest)
);
