"""Fit the weights by which `impact` ranks tests, to the tests that maintainers changed.

    python fit_impact.py CHECKOUTS [NAME ...]

It uses the indexes that `bench_replay.py` keeps, so run that first. Each repository is scored
with weights that were fitted to the others. The weights printed last, fitted to all, belong in
`queries/impact/likely_tests.py`.
"""

import argparse
import statistics
from functools import cache
from pathlib import Path

import numpy as np
from harness import WORK, print_table
from replay import MORE_REPOSITORIES, REPOSITORIES, Replay
from scipy.optimize import brentq, minimize
from scipy.special import expit

from sourcette.queries.asking import list_projects
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.likely_tests import Signs, candidates
from sourcette.queries.impact.spread import Spread

PENALTY = 0.003


def questions(replay):
    """Return, for each commit with a test, the signs of each candidate and whether it changed."""
    _, tests = replay.code_files()

    @cache
    def candidates_of(*paths):
        with replay.index.connect() as db:
            projects, change = list_projects(db), Change()
            for path in paths:
                change.add_subject(db, projects, path)
            reached = Spread(db, change, None).run()
            return [c for c in candidates(db, projects, change, reached) if c.test.path in tests]

    asked = []
    for commit in replay.changes():
        if commit.tests:
            found = candidates_of(*commit.sources)
            signs = np.array([c.signs for c in found]).reshape(-1, len(Signs._fields))
            asked.append((signs, np.array([c.test.path in commit.tests for c in found], bool)))
    return asked


def fit(repositories):
    """Return the weights under which a test that did change is likeliest to be drawn first.

    Tests compete within one commit only, and every repository weighs the same.
    """
    answerable = [(s, c, 1 / len(asked)) for asked in repositories for s, c in asked if c.any()]
    signs = np.concatenate([signs for signs, _, _ in answerable])
    changed = np.concatenate([changed for _, changed, _ in answerable])
    commit = np.repeat(np.arange(len(answerable)), [len(c) for _, c, _ in answerable])
    shares = np.array([share for _, _, share in answerable])

    def loss(weights):
        odds = np.exp(signs @ weights)
        chance = np.bincount(commit, odds * changed) / np.bincount(commit, odds)
        return -shares @ np.log(chance) + PENALTY * weights @ weights

    return minimize(loss, np.zeros(len(Signs._fields))).x


def bias(weights, repositories):
    """Return the bias at which the scores add up to the number of tests that changed."""
    odds = np.concatenate([signs @ weights for asked in repositories for signs, _ in asked])
    changed = sum(changed.sum() for asked in repositories for _, changed in asked)
    return brentq(lambda bias: expit(odds + bias).sum() - changed, -30, 10)


def in_three(weights, asked):
    first = (c[np.argsort(-signs @ weights, kind="stable")][:3] for signs, c in asked)
    return statistics.fmean(changed.any() for changed in first)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("names", nargs="*", default=(*REPOSITORIES, *MORE_REPOSITORIES))
    parser.add_argument("--keep", default=WORK / "replay", help="where checkouts and indexes stay")
    parser.add_argument("--indexes", help="another folder for the indexes")
    given = parser.parse_args()
    asked = {
        name: questions(Replay(given.checkouts / name, given.keep, indexes=given.indexes))
        for name in given.names
    }
    asked = {name: commits for name, commits in asked.items() if commits}
    scores = {
        name: in_three(fit([asked[other] for other in asked if other != name]), asked[name])
        for name in asked
    }
    quoted = [scores[name] for name in REPOSITORIES if name in scores]
    scores["**Mean of the six**"] = statistics.fmean(quoted or [0])
    rows = [[name, f"{score:.3f}"] for name, score in scores.items()]
    print_table("Each repository, left out of the fit", ["Repository", "test_in_three"], rows)
    weights = fit(asked.values()).round(1)
    print(f"WEIGHTS = {Signs(*weights.tolist())}\nBIAS = {bias(weights, asked.values()):.1f}")


if __name__ == "__main__":
    main()
