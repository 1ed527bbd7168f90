"""A map of files, and examples from the project for a tour of the Python API."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import counted
from sourcette.queries.graph.usage import graph_sizes, most_called
from sourcette.report.base import Report
from sourcette.report.display.prose import code, percent, say

_MOST_POINTS = 1200
_FEWEST_POINTS = 4


class Explore(Report):
    @cached_property
    def example(self) -> str:
        """A name to try searches with: one of those that the most files call."""
        return self._most_called[0] if self._most_called else "main"

    @cached_property
    def map(self) -> pl.DataFrame:
        """Files with like vectors lie close: project, path, x, y, community, color.

        It is t-SNE of up to 1,200 files, of the program itself if it has enough. The most central
        file of each community comes first.
        """
        chosen, vectors = self._sample
        points = np.zeros((chosen.height, 2))
        if chosen.height < _FEWEST_POINTS or not vectors.std(axis=0).any():
            chosen, points = chosen.clear(), points[:0]
        else:
            from sklearn.manifold import TSNE

            perplexity = min(30, (chosen.height - 1) / 3)
            points = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(
                vectors
            )
        rank = pl.col("pagerank").fill_null(0).rank("ordinal", descending=True)
        return (
            chosen.with_columns(x=points[:, 0], y=points[:, 1])
            .sort(rank.over("project", "community"), rank)
            .select("project", "path", "x", "y", "community", "color")
        )

    @cached_property
    def _sample(self) -> tuple[pl.DataFrame, np.ndarray]:
        """The files to map, and their unit vectors."""
        files = self.files.join(self._embeddings(), on=["project", "path"], maintain_order="left")
        code_files = files.filter(role="code")
        if code_files.height >= _FEWEST_POINTS:
            files = code_files
        chosen = files.gather_every(max(1, math.ceil(files.height / _MOST_POINTS)))
        vectors = np.array(chosen["vector"].to_list(), ndmin=2)
        return chosen, vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def _embeddings(self) -> pl.DataFrame:
        """Return the vectors of the most common model, since those of two cannot be compared."""
        by_model = defaultdict(list)
        for project in self._scope.names:
            frame = self.index.embeddings(project=project, content=True)
            if frame.height:
                by_model[frame["model"][0], frame.schema["vector"]].append(frame)
        empty = pl.DataFrame(schema={"project": str, "path": str, "vector": pl.List(pl.Float32)})
        return max(map(pl.concat, by_model.values()), key=len, default=empty)

    @cached_property
    def _most_called(self) -> tuple[str, int] | None:
        """A name that is long enough to search for, and how many files call it."""
        called = self.index.ask(most_called, project=self.project, limit=20).frame()
        called = called.sort("files", descending=True, maintain_order=True).select("name", "files")
        return next((row for row in called.iter_rows() if re.fullmatch(r"\w{4,}", row[0])), None)

    def _sentences(self) -> Iterator[Markup]:
        sizes = self._ask(graph_sizes)
        yield say(
            "{} {}, {}, {} between files and {}.",
            "The index holds" if self.project is None else "The project has",
            counted(self.files.height, "file"),
            counted(int(sizes["definitions"].sum()), "definition"),
            counted(int(sizes["uses"].sum()), "dependency", "dependencies"),
            counted(self.subsystems.height, "subsystem"),
        )
        if self._most_called:
            name, files = self._most_called
            yield say(
                "{} is called from {}; the examples below use it.",
                code(name),
                counted(files, "file"),
            )
        chosen, vectors = self._sample
        if lack := self.lacks("embeddings"):
            yield say("{}", lack)
        elif chosen.height >= _FEWEST_POINTS and chosen["community"].n_unique() > 1:
            alike = vectors @ vectors.T
            np.fill_diagonal(alike, -np.inf)
            groups = (chosen["project"] + "/" + chosen["community"].fill_null("")).to_numpy()
            yield say(
                "Of the {} on the map, {} are in the same subsystem as the file that is"
                " nearest to them in meaning.",
                counted(chosen.height, "file"),
                percent((groups == groups[alike.argmax(axis=1)]).sum(), chosen.height),
            )
