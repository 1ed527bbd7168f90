"""Adding files up by the folders that every report, and the trends, tell a project by."""

from collections.abc import Collection
from itertools import accumulate

import polars as pl

TOP_LEVEL = "(top level)"


def by_main_folder(files: pl.DataFrame, main_folders: pl.DataFrame) -> pl.DataFrame:
    """Replace each file's `folder` by the main folder that holds it.

    Main folders hold only the larger parts of the source. Any other file goes to its outermost
    folder that holds no main one, so `docs/api` counts as `docs`, and `src/tiny` stays apart if
    `src/app` is a main folder.
    """
    opened = {
        (project, above)
        for project, folder in main_folders.select("project", "folder").rows()
        for above in _from_the_top(folder)[:-1]
    }
    places = files.select("project", "folder").rows()
    titles = {(project, folder): _title(project, folder, opened) for project, folder in set(places)}
    return files.with_columns(folder=pl.Series([titles[each] for each in places], dtype=pl.String))


def _title(project: str, folder: str, opened: Collection[tuple[str, str]]) -> str:
    if folder == ".":
        return TOP_LEVEL
    closed = next((each for each in _from_the_top(folder) if (project, each) not in opened), None)
    return f"{closed}/" if closed else f"{folder}/*"


def _from_the_top(folder: str) -> list[str]:
    """Return `a` and `a/b` for `a/b`."""
    return list(accumulate(folder.split("/"), lambda above, name: f"{above}/{name}"))
