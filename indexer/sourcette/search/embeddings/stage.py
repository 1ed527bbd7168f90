"""The embeddings stage: a vector of each file's path, committed in small steps."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from sourcette.search.embeddings.models import FALLBACK, Model, ModelUnavailable
from sourcette.store.run import Run

if TYPE_CHECKING:
    from sourcette.search.embeddings.encoders import Encoder, Vectors

STAGE = "embeddings"
_BATCH = 64
_FALLBACK_BATCH = 4096


def update(run: Run) -> None:
    model = Model.chosen(run.settings)
    sql = "SELECT model FROM embeddings WHERE project = ? LIMIT 1"
    (stored,) = run.db.execute(sql, (run.project.name,)).fetchone() or (None,)
    finished = run.recall("embeddings.paths_revision")
    if stored is not None and finished is None and run.project.origin != "scan":
        return  # They came with the import, and are part of what it exports again.
    current = finished == run.recall("paths_revision", 0)
    if current and (run.trigger == "query" or stored in (None, model.name)):
        return
    name, encoder = _choose(run, model, stored)
    if current and name == stored:
        return
    with run.transaction():
        run.remember("embeddings.paths_revision", -1)
        run.db.execute(
            "DELETE FROM embeddings WHERE rowid IN (SELECT rowid FROM embeddings e"
            " WHERE project = :project AND (:all OR NOT EXISTS"
            " (SELECT 1 FROM files WHERE project = :project AND path = e.path)))",
            {"project": run.project.name, "all": name != stored},
        )
    rows = run.db.execute(
        "SELECT path FROM files f WHERE id BETWEEN ? AND ? AND +kind = 'file' AND NOT EXISTS"
        " (SELECT 1 FROM embeddings WHERE project = f.project AND path = f.path) ORDER BY path",
        run.project.ids,
    )
    if encoder is not None:
        _embed(run, [path for (path,) in rows], name, encoder)
        with run.transaction():
            run.remember("embeddings.paths_revision", run.recall("paths_revision", 0))


def _choose(run: Run, model: Model, stored: str | None) -> tuple[str, "Encoder | None"]:
    """Return the name of the vectors to keep, and their encoder if it is to be had."""
    from sourcette.search.embeddings.encoders import encoder_at_hand, load_network, ngram_vectors

    if run.trigger == "query":  # It neither downloads, nor starts again with another model.
        return stored or model.name, encoder_at_hand(stored or model.name, model)
    if model.source == FALLBACK:
        return FALLBACK, ngram_vectors
    try:
        encoder = load_network(model.fetch(run))
    except ModelUnavailable as error:
        if stored in (None, FALLBACK):
            run.reporter.notice(f"{error}; using character n-gram vectors until it is at hand")
            return FALLBACK, ngram_vectors
        run.reporter.notice(f"{error}; keeping the vectors of {stored}, and adding none")
        return stored, None
    return model.name, encoder


def _embed(run: Run, paths: list[str], name: str, encoder: "Encoder") -> None:
    if not paths:
        return
    size, threads = (_FALLBACK_BATCH, 1) if name == FALLBACK else (_BATCH, run.settings.workers)
    waiting = deque(paths[start : start + size] for start in range(0, len(paths), size))
    running: deque[tuple[list[str], Future[Vectors]]] = deque()
    done = 0
    run.progress(STAGE, done, len(paths))
    with ThreadPoolExecutor(threads) as pool:
        while waiting or running:
            while waiting and len(running) <= threads:
                batch = waiting.popleft()
                running.append((batch, pool.submit(encoder, batch)))
            batch, vectors = running.popleft()
            rows = [
                (run.project.name, path, name, vector.astype("<f4").tobytes())
                for path, vector in zip(batch, vectors.result(), strict=True)
            ]
            with run.transaction():
                run.db.executemany("INSERT INTO embeddings VALUES (?, ?, ?, ?)", rows)
            done += len(batch)
            run.progress(STAGE, done, len(paths))
