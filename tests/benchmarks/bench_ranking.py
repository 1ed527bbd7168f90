"""`find` and `symbols` beside one ripgrep scan, the size of their tables, and misspelt paths.

    python bench_ranking.py [CORPUS_OR_FOLDER_OR_INDEX]

The default is Linux. It takes half a minute once its index exists, with every stage.
"""

import random
import sqlite3
import statistics
import sys
import time
from contextlib import closing

from harness import SOURCETTE, corpus_index, measure, print_table, scan_seconds

from sourcette import Index

QUESTIONS = [
    "where are TCP retransmission timers handled",
    "how does the scheduler balance load between CPUs",
    "choosing a process to kill when memory runs out",
    "ext4 journal commit",
    "usb keyboard driver",
    "device tree bindings for an i2c temperature sensor",
    "spin_lock_irqsave",
    "task_struct",
    "kmalloc",
    "drivers/net/ethernet/intel/e1000/e1000_mian.c",
    "schedular",
    "the",
]
SYMBOLS = [
    *("kmalloc", "tcp_v4_connect", "probe", "init", "e", "sched%fair", "_irq", "lock_irq"),
    *("Session", "no_such_name_anywhere", "x_y_z", "%"),
]
TABLES = ("_ranked_segments", "_ranked_blocks", "_ranked_files", "_symbol_names")


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def speed(db, scan):
    index = Index(db, auto_sync=False)
    first = [timed(index.find, "warming up"), *(timed(index.symbols, t) for t in ("warm", "up"))]
    groups = {
        "`find`": [timed(index.find, text) for text in QUESTIONS],
        "`find`, one language": [timed(index.find, text, language="c") for text in QUESTIONS],
        "`symbols`": [timed(index.symbols, text) for text in SYMBOLS],
        "`symbols`, exact": [timed(index.symbols, text, exact=True) for text in SYMBOLS],
        "`symbols`, regex": [
            timed(index.symbols, t, regex=True) for t in ("^tcp_.*sock$", "kmal+oc")
        ],
        "first `find` of a process": first[:1],
        "first `symbols` after it": first[1:2],
        "second `symbols`, which loads the names": first[2:],
    }
    for command in ("find", "symbols"):
        cost, _ = measure([SOURCETTE, command, "kmalloc", "--db", db, "--no-sync"])
        groups[f"`sourcette {command} --no-sync`"] = [cost.seconds]
    rows = []
    for name, times in groups.items():
        both = statistics.median(times), max(times)
        rows.append([name, *(f"{t * 1e3:.0f}" for t in both), *(f"{t / scan:.3f}" for t in both)])
    header = ["Query", "Median ms", "Worst ms", "Median / scan", "Worst / scan"]
    print_table(f"Each asked once in a warm process; one scan is {scan * 1e3:.0f} ms", header, rows)


def sizes(db):
    with closing(sqlite3.connect(db)) as connection:
        (source,) = connection.execute("SELECT sum(size) FROM files WHERE kind = 'file'").fetchone()
        sql = (
            "SELECT (SELECT pgsize FROM dbstat WHERE name = m.name AND aggregate = 1)"
            " FROM sqlite_master m WHERE tbl_name = ?"
        )
        parts = {"postings": TABLES[:3], "definitions": TABLES[3:], "embeddings": ["embeddings"]}
        found = {
            name: sum(size for table in tables for (size,) in connection.execute(sql, (table,)))
            for name, tables in parts.items()
        }
    found["ranking stage"] = found["postings"] + found["definitions"]
    found["both stages"] = found["ranking stage"] + found["embeddings"]
    rows = [[name, f"{size / 1e6:.1f}", f"{size / source:.1%}"] for name, size in found.items()]
    print_table("Size", ["Tables", "MB", "Of the source"], rows)


def misspelt(path, draw):
    """Return `path` with one letter dropped, doubled, replaced or swapped with the next."""
    at = draw.choice([at for at, letter in enumerate(path[:-1]) if letter.isalpha()] or [0])
    left, letter, right = path[:at], path[at], path[at + 1 :]
    slips = ["", letter * 2, draw.choice("etaoinshr")]
    return draw.choice([*(left + s + right for s in slips), left + right[:1] + letter + right[1:]])


def paths(db):
    index, draw = Index(db, auto_sync=False), random.Random(0)
    every = index.files()["path"].to_list()
    sample = draw.sample(every, min(100, len(every)))
    rows = []
    for name, typed in (("as it is", sample), ("one slip", [misspelt(p, draw) for p in sample])):
        found = [index.find(text)["path"].to_list() for text in typed]
        shares = (
            statistics.mean(path in hits[:top] for path, hits in zip(sample, found, strict=True))
            for top in (1, 10)
        )
        rows.append([name, *(f"{share:.0%}" for share in shares)])
    print_table(f"{len(sample)} random paths as queries", ["Path", "First", "In the ten"], rows)


def main(name="linux"):
    db = name if name.endswith(".db") else corpus_index(name)
    speed(db, scan_seconds(Index(db).sql("SELECT root FROM projects")["root"][0]))
    sizes(db)
    paths(db)


if __name__ == "__main__":
    main(*sys.argv[1:])
