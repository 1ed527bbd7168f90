"""The weight of each feature in a score.

`weights.json` is written by tests/benchmarks/fit_ranking.py. It has a set for each kind of evidence
that a project may have, since one feature makes up for the lack of another, and one that chooses
among a file's passages. A score is in log odds: 0.7 more is twice as likely to be the answer.
"""

import json
import os
from collections.abc import Mapping
from functools import cache

Weights = Mapping[str, float]

NAME_WEIGHTS: Weights = {"words": 2.0, "pagerank": 0.3, "path_cosine": 0.5}
"""For a lone name or path. The words decide; of files that tie, the most used is meant."""

NAME_PASSAGE_WEIGHTS: Weights = {
    "file": 1.0,
    "asked": 8.0,
    "name": 2.0,
    "container": 2.0,
    "words": 1.0,
    "line": 1.0,
    "is_definition": 0.2,
}


@cache
def fitted() -> dict[str, Weights]:
    # importlib.resources takes longer to import than a search does.
    with open(os.path.join(os.path.dirname(__file__), "weights.json"), "rb") as file:
        sets: dict[str, Weights] = json.load(file)
    return sets


def set_name(*, history: bool, model: bool) -> str:
    return "text" + (" and history" if history else "") + (" and model" if model else "")
