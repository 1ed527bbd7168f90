-- Format 1 had a row for each file of an imported package, in the tables that are now views.
CREATE TEMP VIEW _edges AS SELECT * FROM main.edges;
CREATE TEMP VIEW _imports AS SELECT * FROM main.imports;
CREATE TEMP VIEW _import_groups AS SELECT -1 AS file, 0 AS group_id;

-- Format 1 kept one edge for all the calls between two definitions, with the line of the
-- first. Each edge stands in for one reference here, without a column.

CREATE TEMP VIEW _refs AS
SELECT
    files.id AS file,
    edges.target,
    '' AS alias,
    edges.source AS base,
    1 AS width,
    json_array(
        coalesce(edges.line, source.line, 0) * 4096
        + CASE edges.kind WHEN 'calls' THEN 3 WHEN 'inherits' THEN 7 ELSE 9 END
    ) AS sites
FROM main.files
JOIN main.nodes AS source ON source.file = files.id OR source.id = files.id
JOIN main.edges ON edges.source = source.id
WHERE edges.kind = 'inherits'
    OR edges.kind = 'imports' AND edges.target IN (SELECT id FROM main.files)
    OR edges.kind = 'calls' AND NOT EXISTS (
        SELECT 1 FROM main.edges AS same
        WHERE (same.source, same.kind, same.target) = (edges.source, 'inherits', edges.target)
    );

-- Imports were all that format 1 knew of dependence.
CREATE TEMP VIEW _uses AS
SELECT source_id, target_id, 1 AS refs, line, type_only, deferred
FROM main.imports
WHERE NOT external;

CREATE TEMP VIEW coverage AS
SELECT
    project,
    language,
    count(*) AS files,
    count(_reads.file) AS parsed,
    sum((
        SELECT count(*) FROM main.nodes JOIN main.edges ON source = nodes.id
        WHERE nodes.file = files.id AND edges.kind IN ('calls', 'inherits')
    )) AS refs,
    NULL AS unresolved
FROM main.files
LEFT JOIN main._reads ON _reads.file = files.id
WHERE language IS NOT NULL
GROUP BY project, language;
