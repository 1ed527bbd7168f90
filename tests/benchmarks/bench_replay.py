"""Score `find`, `impact` and `hotspots` against what maintainers changed next.

    python bench_replay.py CHECKOUTS [NAME ...] [--measure find] [--skip embeddings]

Each repository is indexed as it was 400 commits ago, and each later commit that changed one to
three source files is a question. docs/accuracy.md explains the figures.
"""

import argparse
import statistics
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from harness import WORK, print_table
from replay import REPOSITORIES, Replay, git, log


def mean(values):
    known = [value for value in values if value is not None]
    return round(statistics.fmean(known), 3) if known else None


def measure_find(replay):
    first, five, definitions = [], [], []
    for change in replay.changes():
        if change.is_question:
            found = replay.index.find(change.subject, limit=5)["path"].to_list()
            first.append(any(path in change.sources for path in found[:1]))
            five.append(any(path in change.sources for path in found))
            if changed := replay.changed_definitions(change):
                found = replay.index.find(change.subject, limit=5, definitions=True)
                definitions.append(bool(changed & set(found.select("path", "start_line").rows())))
    return {
        "questions": len(five),
        "find_first": mean(first),
        "find_in_five": mean(five),
        "definition_in_five": mean(definitions),
    }


def measure_impact(replay):
    _, tests = replay.code_files()
    in_three, in_likely, anywhere, likely_share, share = [], [], [], [], []
    for change in replay.changes():
        if change.tests:
            rows = replay.index.impact(*change.sources).select("path", "is_likely").rows()
            named = [path for path, _ in rows if path in tests]
            likely = {path for path, is_likely in rows if is_likely} & tests
            in_three.append(bool(change.tests.intersection(named[:3])))
            in_likely.append(bool(change.tests & likely))
            anywhere.append(bool(change.tests.intersection(named)))
            likely_share.append(len(likely) / len(tests))
            share.append(len(named) / len(tests))
    return {
        "changes_with_tests": len(share),
        "test_in_three": mean(in_three),
        "test_likely": mean(in_likely),
        "likely_share": mean(likely_share),
        "test_listed": mean(anywhere),
        "share_of_suite": mean(share),
    }


def measure_hotspots(replay):
    sources, _ = replay.code_files()
    fixed = [path for change in replay.changes() if change.is_fix for path in change.sources]
    newest = datetime.fromtimestamp(int(git(replay.tree, "log", "-1", "--format=%ct")))
    year = log(replay.tree, f"--since={newest - timedelta(365)}")
    commits = Counter(path for _, paths in year for path in paths if path in sources)
    busiest = {path for path, _ in commits.most_common(20)}
    hot = [path for path in replay.index.hotspots()["path"] if path in sources][:20]
    return {
        "fixes": len(fixed),
        "fixes_in_hotspots": mean([path in hot for path in fixed]),
        "fixes_in_busiest": mean([path in busiest for path in fixed]),
    }


MEASURES = {"find": measure_find, "impact": measure_impact, "hotspots": measure_hotspots}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("names", nargs="*", default=REPOSITORIES)
    parser.add_argument("--measure", action="append", choices=MEASURES, help="default: all")
    parser.add_argument("--commits", type=int, default=400)
    parser.add_argument("--keep", default=WORK / "replay", help="where checkouts and indexes stay")
    parser.add_argument("--indexes", help="another folder for the indexes")
    parser.add_argument("--skip", action="append", default=[], help="a stage to leave out")
    parser.add_argument("--no-sync", action="store_true", help="use the indexes as they are")
    given = parser.parse_args()
    table = {}
    for name in given.names:
        replay = Replay(
            given.checkouts / name, given.keep, indexes=given.indexes, commits=given.commits
        )
        if not given.no_sync:
            replay.sync(skip=given.skip)
        table[name] = {}
        for measure in given.measure or MEASURES:
            table[name] |= MEASURES[measure](replay)
    columns = list(table[name])
    table["**Mean**"] = {
        column: mean([row[column] for row in table.values()]) for column in columns
    }
    rows = [[name, *row.values()] for name, row in table.items()]
    print_table(f"Replay of {given.commits} commits", ["Repository", *columns], rows)


if __name__ == "__main__":
    main()
