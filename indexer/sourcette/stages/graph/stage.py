"""The graph stage: parse what has changed, then resolve what that affects."""

import gc
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice

from sourcette.stages.graph.facts import Parsed
from sourcette.stages.graph.recording import STAGE, record, track_paths
from sourcette.stages.graph.table import LANGUAGES, manifest_ecosystem
from sourcette.store.run import Run, SourceFile

_FILES_PER_COMMIT = 500


def update(run: Run) -> None:
    # The root's name is the name of a Python package that starts at the root.
    setting = f"{run.settings.max_parse_bytes} {os.path.basename(run.project.root or '')!a}"
    state = f"{run.recall('revision', 0)} {setting}"
    if run.recall("graph.finished") == state:
        return
    from sourcette.stages.graph.edges import resolve

    with run.transaction():
        if run.recall("graph.setting") != setting:
            sql = "UPDATE _seen SET digest = NULL WHERE stage = ? AND file BETWEEN ? AND ?"
            run.db.execute(sql, (STAGE, *run.project.ids))
            run.remember("graph.setting", setting)
        if run.recall("graph.paths_revision") != (paths := run.recall("paths_revision", 0)):
            track_paths(run)
            run.remember("graph.paths_revision", paths)
        sql = "SELECT file, path FROM _facts WHERE file = ?"
        no_longer_text = [run.db.execute(sql, (file,)).fetchone() for file in run.departed(STAGE)]
        record(run, [(row[0], row[1], Parsed()) for row in no_longer_text if row])
    with _rare_collections():
        _parse_pending(run)
        resolve(run)
    run.remember("graph.finished", state)


def _parse_pending(run: Run) -> None:
    from sourcette.stages.graph.parsing import Task
    from sourcette.stages.graph.pool import parse_all

    files: list[SourceFile] = []
    others: list[SourceFile] = []
    for file in run.pending(STAGE):
        wanted = file.language in LANGUAGES or manifest_ecosystem(file.path)
        (files if wanted else others).append(file)
    with run.transaction():
        run.mark_seen(STAGE, others)
    limit = run.settings.max_parse_bytes
    tasks = [Task(file.path, file.language, file.size, file.location, limit) for file in files]
    with closing(parse_all(tasks, run.settings.workers)) as results:
        for start in range(0, len(files), _FILES_PER_COMMIT):
            batch, found = files[start : start + _FILES_PER_COMMIT], []
            for file, parsed in zip(batch, islice(results, len(batch)), strict=True):
                found.append((file.id, file.path, parsed))
                run.progress("graph", start + len(found), len(files))
            with run.transaction():
                record(run, found)
                run.mark_seen(STAGE, batch)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """The caches hold millions of small objects, which the collector would keep walking."""
    before = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*before)
