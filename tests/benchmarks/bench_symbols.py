"""`symbols` beside SQLite's own LIKE and FTS5, on the names in a C tree. About 90 s of CPU.

    python bench_symbols.py [CORPUS_OR_FOLDER]

The default is Linux. The names are pulled out with ripgrep, so no index of the tree is needed.
The SQL only finds the ids of the first results, which favours it: `symbols` also joins copies.
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_ranking import SYMBOLS
from harness import corpus, print_table

from sourcette import Index
from sourcette.core.settings import Settings
from sourcette.search.symbols.stored_copy import store_names
from sourcette.store.projects import list_projects
from sourcette.store.run import Run

DEFINITIONS = {
    "function": ("*.[ch]", r"^[a-z][\w *]*[ *](\w+)\([^;]*$"),
    "struct": ("*.[ch]", r"^(?:typedef )?(?:struct|enum|union) (\w+) \{.*"),
    "macro": ("*.[ch]", r"^#\s*define (\w+)\(.*"),
    "variable": ("*.[ch]", r"^[a-z][\w *]*[ *](\w+)(?:\[\w*\])? =.*"),
    "field": ("*.h", r"^\t[a-z_][\w \t*]*[ \t*](\w+)(?:\[\w*\])?;.*"),
}
RANKED = (
    "SELECT id FROM nodes LEFT JOIN _definition_scores ON node = id WHERE {}"
    " ORDER BY name NOT LIKE ?1, name NOT LIKE ?1 || '%', name NOT LIKE ?2, katz DESC,"
    " length(qualified_name) LIMIT 21"
)
IN_SQL = {
    "`LIKE`": ("", "qualified_name LIKE ?2"),
    "`LIKE` on a covering index": (
        "CREATE INDEX names ON nodes (name COLLATE NOCASE, qualified_name)",
        "qualified_name LIKE ?2",
    ),
    "FTS5 trigrams": (
        "CREATE VIRTUAL TABLE trigrams USING fts5(qualified_name, content=nodes, content_rowid=id,"
        " tokenize=trigram, detail=none, columnsize=0);"
        " INSERT INTO trigrams (trigrams) VALUES ('rebuild')",
        "id IN (SELECT rowid FROM trigrams WHERE qualified_name LIKE ?2)",
    ),
}


def definitions(root):
    """Return the path, line, kind and name of each, in order."""
    found = []
    for kind, (glob, pattern) in DEFINITIONS.items():
        command = ["rg", "--no-config", "--no-unicode", "-nP", "-g", glob, pattern, "-r", "$1", "."]
        output = subprocess.run(command, cwd=root, capture_output=True, check=False).stdout
        for match in output.decode(errors="replace").splitlines():
            path, line, name = match.split(":", 2)
            found.append((path[2:], int(line), kind, name))
    return sorted(found)


def fill(db, found):
    files, nodes, struct = {}, [], ""
    for id, (path, line, kind, name) in enumerate(found, 10**6):
        struct = name if kind == "struct" else struct
        qualified = f"{struct}.{name}" if kind == "field" else name
        file = files.setdefault(path, 1000 + len(files))
        signature = f"static int {name}(struct device *device, int flags)"
        nodes.append((id, kind, name, qualified, path, line, signature, file, id))
    db.executemany(
        "INSERT INTO files (path, id, project, kind, name, directory, top_directory, extension)"
        " VALUES (?1, ?2, 'tree', 'file', ?1, '', '', '')",
        files.items(),
    )
    db.executemany(
        "INSERT INTO nodes (id, kind, name, qualified_name, path, line, signature, file, digest,"
        " project) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'tree')",
        nodes,
    )
    db.commit()


def cpu_ms(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return (time.process_time() - started) * 1000


def measured(db, build, look_up):
    """Return the cost of building and of two look-ups, and the median and worst of the rest."""
    path = Path(db.execute("PRAGMA database_list").fetchone()[2])
    before = path.stat().st_size
    seconds = cpu_ms(build) / 1000
    db.commit()
    megabytes = (path.stat().st_size - before) / 1e6
    first = cpu_ms(look_up, "warming") + cpu_ms(look_up, "up")  # Ours loads for the second.
    times = [cpu_ms(look_up, text) for text in SYMBOLS]
    return [round(n) for n in (seconds, megabytes, first, statistics.median(times), max(times))]


def in_sql(db, script, condition):
    def look_up(text):
        return db.execute(RANKED.format(condition), (text, f"%{text}%")).fetchall()

    return measured(db, lambda: db.executescript(script), look_up)


def main(name="linux"):
    found = definitions(corpus(name))
    with tempfile.TemporaryDirectory() as scratch:
        (tree := Path(scratch, "tree")).mkdir()
        (tree / "empty.c").touch()
        index = Index(Path(scratch, "index.db"), auto_sync=False)
        index.sync(tree, only="graph")
        db = sqlite3.connect(index.location)
        fill(db, found)
        run = Run(db, list_projects(db)[0], Settings())
        rows = [["`symbols`", *measured(db, lambda: store_names(run), index.symbols)]]
        rows += [[way, *in_sql(db, *sql)] for way, sql in IN_SQL.items()]
        db.close()
    header = ["", "Build, s", "MB", "First two, ms", "Median, ms", "Worst, ms"]
    print_table(f"CPU time for {len(found):,} definitions", header, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
