"""Fit the weights by which `impact` ranks tests, to the tests that maintainers changed.

    python fit_impact.py CHECKOUTS [NAME ...]

It uses the indexes that `bench_replay.py` keeps, so run that first. Each repository is scored
with weights that were fitted to the others. The weights printed last, fitted to all, belong in
`queries/impact/likely_tests.py`.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np
from harness import WORK, print_table
from replay import REPOSITORIES, Replay
from sklearn.linear_model import LogisticRegression

from sourcette.queries.asking import list_projects
from sourcette.queries.impact.change import find_change
from sourcette.queries.impact.likely_tests import Signs, candidates
from sourcette.queries.impact.spread import Spread


def questions(replay):
    """Return, for each commit with a test, the signs of each candidate and whether it changed."""
    _, tests = replay.code_files()
    asked = []
    with replay.index.connect() as db:
        projects = list_projects(db)
        for commit in filter(lambda commit: commit.tests, replay.changes()):
            change = find_change(db, projects, commit.sources, None, replay.index.location)
            reached = Spread(db, change, None).run()
            found = [c for c in candidates(db, projects, change, reached) if c.test.path in tests]
            signs = np.array([c.signs for c in found]).reshape(-1, len(Signs._fields))
            asked.append((signs, np.array([c.test.path in commit.tests for c in found], bool)))
    return asked


def fit(repositories):
    """Every repository weighs the same, however many commits it has."""
    signs = np.concatenate([signs for asked in repositories for signs, _ in asked])
    changed = np.concatenate([changed for asked in repositories for _, changed in asked])
    weights = [np.full(len(c), 100 / len(asked)) for asked in repositories for _, c in asked]
    return LogisticRegression(max_iter=1000).fit(signs, changed, np.concatenate(weights))


def in_three(model, asked):
    first = (c[np.argsort(-signs @ model.coef_[0], kind="stable")][:3] for signs, c in asked)
    return statistics.fmean(changed.any() for changed in first)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("names", nargs="*", default=REPOSITORIES)
    parser.add_argument("--keep", default=WORK / "replay", help="where checkouts and indexes stay")
    parser.add_argument("--indexes", help="another folder for the indexes")
    given = parser.parse_args()
    asked = {
        name: questions(Replay(given.checkouts / name, given.keep, indexes=given.indexes))
        for name in given.names
    }
    scores = {
        name: in_three(fit([asked[other] for other in asked if other != name]), asked[name])
        for name in asked
    }
    scores["**Mean**"] = statistics.fmean(scores.values())
    rows = [[name, f"{score:.3f}"] for name, score in scores.items()]
    print_table("Each repository, left out of the fit", ["Repository", "test_in_three"], rows)
    model = fit(list(asked.values()))
    print(f"WEIGHTS = {Signs(*model.coef_[0].round(1).tolist())}\nBIAS = {model.intercept_[0]:.1f}")


if __name__ == "__main__":
    main()
