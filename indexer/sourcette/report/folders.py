"""Choosing the folders by which to add files up."""

from collections import Counter

import polars as pl

TOP_LEVEL = "(top level)"
_LARGEST_SHARE = 0.35
_DEEPEST = 6


def main_folders(files: pl.DataFrame, weight: pl.Expr) -> pl.DataFrame:
    """Replace each file's `folder` by its top folder, opening any that holds most of the weight.

    So a project that lives in `src/main/java` is still told apart by its own parts.
    """
    weights = files.group_by("project", "folder").agg(weight=weight.sum()).rows()
    below: Counter[tuple[str, str]] = Counter()
    for project, folder, amount in weights:
        for ancestor in ("", *_ancestors(folder)):
            below[project, ancestor] += amount
    rows = []
    for project, folder, _ in weights:
        limit = _LARGEST_SHARE * below[project, ""]
        ancestors = _ancestors(folder)
        small = (each for each in ancestors if below[project, each] <= limit)
        main = next(small, ancestors[-1])
        rows.append((project, folder, TOP_LEVEL if main == "." else f"{main}/"))
    mains = pl.DataFrame(rows, dict.fromkeys(("project", "folder", "main"), str), orient="row")
    joined = files.join(mains, on=["project", "folder"], maintain_order="left")
    return joined.with_columns(folder="main").drop("main")


def _ancestors(folder: str) -> list[str]:
    parts = folder.split("/")[:_DEEPEST]
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]
