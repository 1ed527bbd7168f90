"""Deriving `uses`, `refs` and `coverage` for an imported project.

The graph stage makes these tables from the source. A document has only imports and edges, so each
of those stands in for one reference, and a file uses whatever it imports, calls or inherits from.
"""

from sourcette.store.run import Run

# Each edge with the files at its ends. A file's node has no `file`, and a package's has no `path`.
_EDGES = """
SELECT edges.*, coalesce(user.file, user.id) AS user_file, coalesce(used.file, used.id) AS used_file
FROM edges JOIN nodes user ON user.id = edges.source JOIN nodes used ON used.id = edges.target
WHERE edges.source BETWEEN :first AND :last AND edges.kind IN ('imports', 'calls', 'inherits')
    AND user.kind NOT IN ('package', 'directory') AND used.kind NOT IN ('package', 'directory')
"""

_USES = f"""
INSERT INTO _uses (source_id, target_id, refs, line, type_only, deferred)
SELECT user_file, used_file, count(*), min(line), 0, 0 FROM ({_EDGES})
WHERE user_file != used_file GROUP BY user_file, used_file
"""

# schema/graph.sql explains the packing. With a width of 1 there is no column, and the flags are
# those of a certain call, inheritance or import.
_REFS = f"""
INSERT INTO _refs (file, target, alias, base, width, sites)
SELECT user_file, target, '', source, 1, json_group_array(
    coalesce(line, 0) * 4096 + CASE kind WHEN 'calls' THEN 3 WHEN 'inherits' THEN 7 ELSE 9 END
)
FROM ({_EDGES}) GROUP BY user_file, target, source
"""

# A document does not say which files its tool parsed. It is taken to have parsed every file of a
# language in which it found a definition or an import.
_COVERAGE = """
INSERT INTO coverage (project, language, files, parsed, refs, unresolved)
SELECT project, language, count(*), count(*) * max(
        EXISTS (SELECT 1 FROM nodes WHERE nodes.file = files.id)
        OR EXISTS (SELECT 1 FROM imports WHERE source_id = files.id)
    ),
    sum((SELECT count(*) FROM _refs WHERE _refs.file = files.id)),
    NULL
FROM files WHERE id BETWEEN :first AND :last AND language IS NOT NULL GROUP BY project, language
"""


def derive_dependence(run: Run) -> None:
    first, last = run.project.ids
    for statement in (_USES, _REFS, _COVERAGE):
        run.db.execute(statement, {"first": first, "last": last})
