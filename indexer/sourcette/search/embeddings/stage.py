"""The embeddings stage: vectors of paths and then of definitions, committed in small steps."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sourcette.core.batches import batches, map_on_threads
from sourcette.search.embeddings.definitions import Definition, chosen_definitions
from sourcette.search.embeddings.models import FALLBACK, Model, ModelUnavailable
from sourcette.store.run import Run

if TYPE_CHECKING:
    from sourcette.search.embeddings.encoders import Encoder, Vectors

STAGE = "embeddings"
_BATCH = 64
_FALLBACK_BATCH = 4096
_MADE_HERE = "embeddings.made_here"
"""Tells an imported project's vectors that this stage made from those that came with it."""


class _Embedder(NamedTuple):
    name: str
    """What `embeddings.model` says."""
    encoder: "Encoder"


def update(run: Run) -> None:
    sql = "SELECT model FROM embeddings WHERE project = ? LIMIT 1"
    (stored,) = run.db.execute(sql, (run.project.name,)).fetchone() or (None,)
    if stored is not None and _came_with_import(run):
        return
    model = Model.chosen(run.settings)
    definitions = chosen_definitions(run)
    with run.transaction():
        definitions_to_embed = _keep_only(run, definitions)
    if stored == model.name and not definitions_to_embed and not _paths_to_embed(run):
        return  # Loading the model would take longer than all the rest.
    embedder = _choose(run, model, stored)
    if embedder is None or embedder.name != model.name:
        run.postpone()
    if embedder is None:
        return
    with run.transaction():
        run.remember(_MADE_HERE, True)
        if embedder.name != stored:
            run.clear("embeddings", "_definition_vectors")
            definitions_to_embed = definitions
    _embed_paths(run, embedder, _paths_to_embed(run))
    _embed_definitions(run, embedder, definitions_to_embed)


def reset(run: Run) -> None:
    if not _came_with_import(run):
        run.clear("embeddings", "_definition_vectors")


def _came_with_import(run: Run) -> bool:
    """Such vectors cannot be made again, and are part of what the project exports."""
    return run.project.origin != "scan" and not run.recall(_MADE_HERE)


def _choose(run: Run, model: Model, stored: str | None) -> _Embedder | None:
    """Return what to embed with, or None to leave the stored vectors as they are."""
    from sourcette.search.embeddings.encoders import load_network, network_at_hand, ngram_vectors

    if run.trigger == "query":  # It neither downloads, nor starts again with another model.
        name = stored or model.name
        encoder = ngram_vectors if name == FALLBACK else network_at_hand(name, model)
        return _Embedder(name, encoder) if encoder else None
    if model.source == FALLBACK:
        return _Embedder(FALLBACK, ngram_vectors)
    try:
        return _Embedder(model.name, load_network(model.fetch(run)))
    except ModelUnavailable as error:
        if stored in (None, FALLBACK):
            run.reporter.notice(f"{error}; using character n-gram vectors until it is at hand")
            return _Embedder(FALLBACK, ngram_vectors)
        run.reporter.notice(f"{error}; keeping the vectors of {stored}, and adding none")
        return None


def _paths_to_embed(run: Run) -> list[str]:
    """The files stage deletes a vector along with its file."""
    rows = run.db.execute(
        "SELECT path FROM files f WHERE id BETWEEN ? AND ? AND +kind = 'file' AND NOT EXISTS"
        " (SELECT 1 FROM embeddings WHERE project = f.project AND path = f.path) ORDER BY path",
        run.project.ids,
    )
    return [path for (path,) in rows]


def _keep_only(run: Run, definitions: Sequence[Definition]) -> list[Definition]:
    """Delete the vectors of all but `definitions`, and return those that still have none.

    A definition that has moved, and so is a new node, takes over the vector of its text.
    """
    db = run.db
    sql = "SELECT node, digest FROM _definition_vectors WHERE node BETWEEN ? AND ?"
    stored = set(db.execute(sql, run.project.ids))
    spare = {}
    for node, digest in stored - {(each.node, each.digest) for each in definitions}:
        sql = "SELECT vector FROM _definition_vectors WHERE node = ?"
        (spare[digest],) = db.execute(sql, (node,)).fetchone()
        db.execute("DELETE FROM _definition_vectors WHERE node = ?", (node,))
    new = [each for each in definitions if (each.node, each.digest) not in stored]
    moved = [(each.node, each.digest, spare[each.digest]) for each in new if each.digest in spare]
    db.executemany("INSERT INTO _definition_vectors VALUES (?, ?, ?)", moved)
    return [each for each in new if each.digest not in spare]


def _embed_paths(run: Run, embedder: _Embedder, paths: Sequence[str]) -> None:
    for places, vectors in _encode(run, embedder, STAGE, paths):
        rows = [
            (run.project.name, paths[place], embedder.name, vector.astype("<f4").tobytes())
            for place, vector in zip(places, vectors, strict=True)
        ]
        with run.transaction():
            run.db.executemany("INSERT INTO embeddings VALUES (?, ?, ?, ?)", rows)


def _embed_definitions(run: Run, embedder: _Embedder, definitions: Sequence[Definition]) -> None:
    from sourcette.search.embeddings.vectors import quantized

    texts = [definition.text for definition in definitions]
    for places, vectors in _encode(run, embedder, "embeddings of definitions", texts):
        rows = [
            (definitions[place].node, definitions[place].digest, quantized(vector))
            for place, vector in zip(places, vectors, strict=True)
        ]
        with run.transaction():
            run.db.executemany("INSERT INTO _definition_vectors VALUES (?, ?, ?)", rows)


def _encode(
    run: Run, embedder: _Embedder, task: str, texts: Sequence[str]
) -> Iterator[tuple[list[int], "Vectors"]]:
    """Yield each batch's places among `texts` and its vectors, and report progress."""

    def encode(places: list[int]) -> tuple[list[int], "Vectors"]:
        return places, embedder.encoder([texts[place] for place in places])

    if not texts:
        return
    is_fallback = embedder.name == FALLBACK
    groups = batches(range(len(texts)), max_items=_FALLBACK_BATCH if is_fallback else _BATCH)
    threads = 1 if is_fallback else run.settings.workers
    run.progress(task, 0, len(texts))
    for places, vectors in map_on_threads(encode, groups, threads):
        yield places, vectors
        run.progress(task, places[-1] + 1, len(texts))
