"""NDCG@10 of `find`, with the model and without. About 2 minutes.

    python bench_ranking_accuracy.py [QUESTIONS.json ...]

A file is {"corpora": {NAME: [{"query": ..., "relevant": [PATH, ...]}]}}, where NAME is a corpus,
a folder inside one (`linux/mm`) or an absolute path. With no argument, the shared questions
and our own two sets run. The weights are fitted on the shared set and `tuning.json`.
"""

import json
import math
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import SHARED, corpus, print_table

from sourcette import Index

OWN = Path(__file__).with_name("questions")
VECTORS = {"No vectors": None, "MiniLM": ""}


def ndcg(found, relevant):
    gain = sum(1 / math.log2(rank + 2) for rank, path in enumerate(found[:10]) if path in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))


def folder_of(name):
    top, _, below = name.partition("/")
    return corpus(top) / below if top else Path(name)


def scores(name, questions, scratch):
    """Return the mean NDCG of one corpus for each kind of vectors."""
    base = scratch / "base.db"
    Index(base).sync(folder_of(name), only=["analysis", "ranking"])
    means = []
    for number, model in enumerate(VECTORS.values()):
        index = Index(shutil.copy(base, scratch / f"{number}.db"), auto_sync=False)
        if model is not None:
            os.environ["SOURCETTE_EMBEDDING_MODEL"] = model
            index.sync(folder_of(name), only="embeddings")
            if not model and index.embeddings()["model"][0] == "char-ngrams":
                sys.exit("the model could not be downloaded")
        found = [index.find(one["query"])["path"].to_list() for one in questions]
        means.append(statistics.mean(map(ndcg, found, (one["relevant"] for one in questions))))
    return means


def main(files):
    for file in files:
        table = {}
        corpora = json.loads(Path(file).read_bytes())["corpora"]
        for name, questions in corpora.items():
            with tempfile.TemporaryDirectory() as scratch:
                table[name] = scores(name, questions, Path(scratch))
        counts = {name: len(questions) for name, questions in corpora.items()}
        table["**Mean**"] = [
            statistics.mean(column) for column in zip(*table.values(), strict=True)
        ]
        counts["**Mean**"] = sum(counts.values())
        rows = [[name, counts[name], *(f"{s:.3f}" for s in row)] for name, row in table.items()]
        print_table(f"NDCG@10 on {Path(file).name}", ["Corpus", "Questions", *VECTORS], rows)


if __name__ == "__main__":
    main(
        sys.argv[1:] or [SHARED / "cases/ranking.json", OWN / "tuning.json", OWN / "held_out.json"]
    )
