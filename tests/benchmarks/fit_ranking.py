"""Fit the weights of `find`, and score each repository with weights that were fitted without it.

    python fit_ranking.py CHECKOUTS [--write]

The questions are commit subjects from the replay, and the model-labelled ones of `tuning.json` and
the shared set. Logistic regression learns which of two candidates is the answer from the difference
of their features. Only the best candidates are read, and the weights choose those, so run it twice
after a change to the features. `--write` replaces search/ranked/weights.json.
"""

import argparse
import json
import pickle
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from bench_ranking_accuracy import OWN, folder_of
from bench_replay import mean, measure_find
from harness import SHARED, WORK, print_table
from replay import MORE_REPOSITORIES, REPOSITORIES, Replay
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from sourcette import Index
from sourcette.core.reporter import Collector
from sourcette.search.ranked import weights
from sourcette.search.ranked.candidates import Candidates
from sourcette.search.ranked.question import read_question
from sourcette.store.cache import snapshot_of
from sourcette.store.selection import FileFilter

STAGES = ["history", "analysis", "ranking", "embeddings"]
READ = ["pairs", "nearness", "identifiers", "best_line", "best_name", "defines_asked"]
TEXT = [
    *("words", "words_share", "coverage", "role", "is_source", "has_definitions"),
    *("uses_match", "used_by_match"),
    *READ,
]
HISTORY = [
    *("subjects", "likest_commits", "like_commits", "telling_words", "unusual_words"),
    *("folder", "changed_often", "changed_lately"),
    "in_names",  # It corrects those for large files, and adds nothing without them.
]
MODEL = ["path_cosine", "best_cosine", "pooled_cosine"]
PASSAGE = [
    *("file", "words", "line", "name", "asked", "doc", "container", "cosine", "length"),
    *("is_callable", "is_data"),
]
NEVER_AGAINST = {*READ, "coverage", "is_source"}
"""A negative weight for one of these only offsets another feature, and misleads in small projects.
The feature is then left out."""
CANDIDATES = 60
FILES_READ = 8
OTHER_CHANGES = 50
SHARES = {"change": 1.0, "other change": 0.15, "question": 2.5}
"""How much each kind of example counts. Changes to tests and docs keep those files findable."""
REGULARIZATION = 0.1
ROUNDS = 8


@dataclass
class Example:
    """One question: a row of features for each candidate, and which of them are answers."""

    corpus: str
    kind: str
    features: dict[str, np.ndarray]
    is_answer: np.ndarray


def examples_of(index, corpus, kind, text, paths, definitions=()):
    """Return examples about files, and one about passages if the changed ones are known."""
    question = read_question(text)
    if not question.is_phrase:
        return []
    with index.connect() as db:
        snapshot = snapshot_of(db, index.location)
        asked = snapshot, question, FileFilter(), 0, Collector()
        candidates = Candidates(*asked)
        if not candidates.files:
            return []
        found = [file_example(candidates, corpus, kind, paths)]
        if definitions:
            found.append(passage_example(candidates, corpus, definitions))
        if "subjects" in candidates.features:
            # To learn for projects without history, it must not choose the candidates either.
            found.append(file_example(Candidates(*asked, use_history=False), corpus, kind, paths))
        return found


def file_example(candidates, corpus, kind, paths):
    places = candidates.best_first(candidates.scores())[:CANDIDATES]
    features = {name: values[places] for name, values in candidates.features.items()}
    is_answer = np.array([candidates.files[place].path in paths for place in places])
    return Example(corpus, kind, features, is_answer)


def passage_example(candidates, corpus, definitions):
    scores, rows, is_answer = candidates.scores(), [], []
    for place in candidates.best_first(scores)[:FILES_READ]:
        for passage in candidates.passages(place):
            if passage.definition:
                rows.append(passage.features | {"file": scores[place]})
                is_answer.append(
                    (candidates.files[place].path, passage.definition.line) in definitions
                )
    features = {name: np.array([row.get(name, 0) for row in rows]) for name in PASSAGE}
    return Example(corpus, "passage", features, np.array(is_answer, bool))


def replay_examples(replay):
    for change in replay.changes():
        if change.is_question:
            question = change.subject, change.sources, replay.changed_definitions(change)
            yield from examples_of(replay.index, replay.name, "change", *question)
    for subject, paths in islice(replay.other_changes(), OTHER_CHANGES):
        yield from examples_of(replay.index, replay.name, "other change", subject, paths)


def question_examples(indexes, sync):
    for file in (SHARED / "cases/ranking.json", OWN / "tuning.json"):
        for name, questions in json.loads(file.read_bytes())["corpora"].items():
            index = Index(indexes / f"{name.replace('/', '-')}.db", auto_sync=False)
            if sync:
                index.sync(folder_of(name), only=STAGES)
            for each in questions:
                yield from examples_of(index, name, "question", each["query"], each["relevant"])


def fit(examples, names):
    """Return the weight of each named feature. A corpus counts by the root of its size."""
    usable = [
        example
        for example in examples
        if example.features.keys() >= set(names)
        and ("subjects" in example.features) == ("subjects" in names)
        and 0 < example.is_answer.sum() < len(example.is_answer)
    ]
    sizes = Counter((example.corpus, example.kind) for example in usable)
    tables = [np.column_stack([example.features[name] for name in names]) for example in usable]
    # Each pair is an answer and another candidate for the same question.
    differences = np.concatenate(
        [
            (rows[example.is_answer, None] - rows[~example.is_answer]).reshape(-1, len(names))
            for example, rows in zip(usable, tables, strict=True)
        ]
    )
    scales = differences.std(axis=0) + 1e-9
    signs = np.resize([1, -1], len(differences))  # Half the pairs are put the other way round.
    model = LogisticRegression(C=REGULARIZATION, fit_intercept=False, warm_start=True)
    found = np.zeros(len(names))
    for _ in range(ROUNDS):
        shares = [
            pair_shares(rows @ found, example.is_answer)
            * (SHARES.get(example.kind, 1) * 10 / sizes[example.corpus, example.kind] ** 0.5)
            for example, rows in zip(usable, tables, strict=True)
        ]
        model.fit(differences / scales * signs[:, None], signs, np.concatenate(shares))
        found = model.coef_[0] / scales
    fitted = dict(zip(names, found.round(3).tolist(), strict=True))
    if against := {name for name in NEVER_AGAINST if fitted.get(name, 0) < 0}:
        return fit(examples, [name for name in names if name not in against])
    return fitted


def pair_shares(scores, is_answer):
    """Return how much each pair of a question counts: the chance that one of the two is first.

    Fitting again and again with these makes an answer likeliest to come first among all. With
    equal shares, most of the effort goes into the order of candidates that nobody ever sees.
    """
    chances = softmax(scores)
    answers, others = chances[is_answer, None], chances[~is_answer]
    return ((answers + others) * answers / answers.sum()).ravel()


def fit_all(examples):
    files = [example for example in examples if example.kind != "passage"]
    sets = {}
    for history in (False, True):
        for model in (False, True):
            names = TEXT + (HISTORY if history else []) + (MODEL if model else [])
            sets[weights.set_name(history=history, model=model)] = fit(files, names)
    passages = [example for example in examples if example.kind == "passage"]
    return sets | {"passages": fit(passages, PASSAGE)}


def held_out(replays, examples):
    table = {}
    for replay in replays:
        sets = fit_all([example for example in examples if example.corpus != replay.name])
        with patch.object(weights, "fitted", return_value=sets):
            table[replay.name] = measure_find(replay)
    columns = list(table[replay.name])
    quoted = [row for name, row in table.items() if name in REPOSITORIES]
    table["**Mean of the six**"] = {name: mean([row[name] for row in quoted]) for name in columns}
    rows = [[name, *row.values()] for name, row in table.items()]
    print_table("Each repository, with weights fitted without it", ["Repository", *columns], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("--keep", default=WORK / "replay", help="where checkouts and indexes stay")
    parser.add_argument("--indexes", help="another folder for the indexes")
    parser.add_argument("--no-sync", action="store_true", help="use the indexes as they are")
    parser.add_argument("--no-test", action="store_true", help="only fit")
    parser.add_argument("--dump", type=Path, help="pickle the examples, to experiment with")
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    replays, examples = [], []
    for name in (*REPOSITORIES, *MORE_REPOSITORIES):
        replays.append(Replay(given.checkouts / name, given.keep, indexes=given.indexes))
        if not given.no_sync:
            replays[-1].sync(only=STAGES)
        examples += replay_examples(replays[-1])
    indexes = Path(given.indexes or given.keep) / "questions"
    examples += question_examples(indexes, sync=not given.no_sync)
    if given.dump:
        given.dump.write_bytes(pickle.dumps([vars(example) for example in examples]))
    if not given.no_test:
        held_out(replays, examples)
    fitted = json.dumps(fit_all(examples), indent=2) + "\n"
    if given.write:
        Path(weights.__file__).with_suffix(".json").write_text(fitted)
    else:
        print(fitted)


if __name__ == "__main__":
    main()
