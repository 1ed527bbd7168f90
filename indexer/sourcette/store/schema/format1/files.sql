-- Format 1 had three flags and no role. The next run of the files stage tells roles more exactly.

CREATE TEMP VIEW files AS SELECT *, CASE
    WHEN kind != 'file' THEN NULL
    WHEN is_vendored THEN 'vendored'
    WHEN is_generated THEN 'generated'
    WHEN is_test THEN 'test'
    WHEN lower(extension) IN (
        '.png', '.jpg', '.jpeg', '.gif', '.webp', '.ico', '.svg', '.woff', '.woff2', '.ttf',
        '.otf', '.eot', '.mp3', '.wav', '.mp4', '.webm'
    ) THEN 'asset'
    WHEN lower(top_directory) IN ('example', 'examples', 'samples', 'demo', 'demos') THEN 'example'
    WHEN lower(top_directory) IN ('doc', 'docs', 'documentation') THEN 'docs'
    WHEN name LIKE '.%' OR top_directory = '.github' OR name IN ('package.json', 'tsconfig.json')
        OR language IN (
            'cmake', 'dockerfile', 'gomod', 'ignore', 'ini', 'just', 'kconfig', 'makefile',
            'meson', 'properties', 'starlark', 'toml', 'yaml'
        ) THEN 'config'
    WHEN language IN ('asciidoc', 'bibtex', 'latex', 'markdown', 'org', 'restructuredtext', 'text')
        THEN 'docs'
    WHEN language IS NULL OR language IN ('csv', 'diff', 'dot', 'gettext', 'json', 'tsv', 'xml')
        THEN 'data'
    ELSE 'source'
END AS role FROM main.files;
