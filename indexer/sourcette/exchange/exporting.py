"""Writing an export, so that a failure leaves what was there before.

Each format has a module with `write(db, projects, out)`. Those of `ONE_PROJECT` take one project,
and for `parquet`, `out` is a folder.
"""

import importlib
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from sourcette.core.errors import SourcetteError
from sourcette.core.export_formats import FORMATS, ONE_PROJECT
from sourcette.core.reporter import Reporter
from sourcette.core.settings import STAGES
from sourcette.store.connection import OWN_SUFFIXES, is_index
from sourcette.store.projects import built_stages, list_projects

_SEARCH_STAGES = ("text", "ranking")
"""They write only private tables."""


def stages_shown(format: str) -> tuple[str, ...]:
    """Return the stages whose results a format holds."""
    if format not in FORMATS:
        raise SourcetteError(f"no export format {format!r}; choose from {', '.join(FORMATS)}")
    if format == "parquet":
        return tuple(stage for stage in STAGES if stage not in _SEARCH_STAGES)
    return ("embeddings",) if format == "file-index-json" else ("graph", "analysis")


def export(
    db: sqlite3.Connection,
    index: str,
    format: str,
    output: str,
    name: str | None,
    reporter: Reporter,
) -> None:
    projects = list_projects(db, name)
    if not projects:
        raise SourcetteError(f"{index} has no projects; run `sourcette index DIR`")
    if format in ONE_PROJECT and len(projects) > 1:
        names = ", ".join(project.name for project in projects[:20])
        raise SourcetteError(
            f"{format} holds one project; choose one with --project ({names}), "
            "or export them all as graphml or parquet"
        )
    target = os.path.realpath(output)
    if is_index(target) or target in (index + suffix for suffix in OWN_SUFFIXES):
        raise SourcetteError(f"{output} belongs to an index; choose another --output")
    for project in projects:
        built = built_stages(db, project)
        unbuilt = [stage for stage in stages_shown(format) if stage not in built]
        if unbuilt and project.origin == "scan":
            flags = " ".join(f"--only {stage}" for stage in unbuilt)
            reporter.notice(
                f"{project.name} is exported without {' and '.join(unbuilt)}; "
                f"to build that, run `sourcette index {flags}`"
            )
    module = importlib.import_module(f"sourcette.exchange.formats.{format.replace('-', '_')}")
    try:
        with _folder(output) if format == "parquet" else _file(output) as out:
            module.write(db, projects[0] if format in ONE_PROJECT else projects, out)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SourcetteError(f"cannot write {output}: {error.strerror or error}") from None


@contextmanager
def _staging(folder: str) -> Iterator[str]:
    """Yield a scratch folder whose files move into `folder` when all are written."""
    os.makedirs(folder, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".sourcette-", dir=folder) as scratch:
        yield scratch
        for name in os.listdir(scratch):
            os.replace(os.path.join(scratch, name), os.path.join(folder, name))


@contextmanager
def _folder(output: str) -> Iterator[str]:
    if output == "-" or (os.path.exists(output) and not os.path.isdir(output)):
        raise SourcetteError(f"parquet is a folder of files, and {output} is not a folder")
    with _staging(os.path.realpath(output)) as scratch:
        yield scratch


@contextmanager
def _file(output: str) -> Iterator[TextIO]:
    if output == "-":
        yield sys.stdout
    elif os.path.exists(output) and not os.path.isfile(output):
        # A pipe or device is written to, not replaced; a folder fails here.
        with open(output, "w", encoding="utf-8", newline="") as file:
            yield file
    else:
        folder, name = os.path.split(os.path.realpath(output))
        with (
            _staging(folder) as scratch,
            open(os.path.join(scratch, name), "w", encoding="utf-8", newline="") as file,
        ):
            yield file
