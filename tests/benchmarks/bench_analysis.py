"""The analysis stage and the graph questions, on indexes that other benchmarks share.

Usage: bench_analysis.py [CORPUS...]
"""

import sqlite3
import sys
from contextlib import closing

from harness import (
    SOURCETTE,
    corpus,
    corpus_index,
    measure,
    median_seconds,
    print_table,
    scan_seconds,
)

from sourcette import Index

STAGE = ("--only", "analysis")
GRAPHS = ("analysis.inputs", "analysis.file_graph", "analysis.own_code_graph")
EDITS = {
    "only content changed": (),
    "a call or a definition changed": GRAPHS[:1],
    "a use by a test changed": GRAPHS[:2],
    "a use between source files changed": GRAPHS,
}
"""What the stage must forget to do the work that each kind of edit causes."""


def cost_of_stage(name, path, forgotten):
    """Run the stage again after it forgets some states; return its seconds and peak memory."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany("DELETE FROM _state WHERE key = ?", zip(forgotten))
        db.execute("UPDATE _state SET value = '' WHERE key = 'stage.analysis.inputs'")
    cost, _ = measure([SOURCETTE, "index", corpus(name), "--db", path, *STAGE])
    query = "SELECT json_extract(stage_ms, '$.analysis') FROM sync_runs ORDER BY id DESC LIMIT 1"
    return Index(path).sql(query).item() / 1000, cost.peak_mb


def questions(index):
    hub = index.files().sort("pagerank", "path")["path"][-1]
    leaf = index.dependents(hub)["source"][-1]
    return {
        "reading_order": index.reading_order,
        "cycles": index.cycles,
        "communities": index.communities,
        "dependents of the top file": lambda: index.dependents(hub),
        "path to the top file": lambda: index.path(leaf, hub),
        "impact of the top file": lambda: index.impact(hub),
        "duplicates": index.duplicates,
        "untested": index.untested,
    }


def main(names):
    stages, answers = [], []
    for name in names:
        scan, path = scan_seconds(corpus(name)), corpus_index(name, *STAGE)
        for title, forgotten in EDITS.items():
            seconds, peak = cost_of_stage(name, path, forgotten)
            stages.append([name, title, f"{seconds:.2f}", f"{seconds / scan:.2f}", f"{peak:.0f}"])
        for title, ask in questions(Index(path, auto_sync=False)).items():
            seconds = median_seconds(ask, repeats=1)  # A second answer may come from memory.
            answers.append([name, title, f"{seconds * 1000:.0f}", f"{seconds / scan:.2f}"])
    print_table("Analysis stage", ["Corpus", "Run", "Seconds", "rg scans", "Peak MB"], stages)
    print_table("Graph questions", ["Corpus", "Question", "ms", "rg scans"], answers)


if __name__ == "__main__":
    main(sys.argv[1:] or ["django", "linux"])
