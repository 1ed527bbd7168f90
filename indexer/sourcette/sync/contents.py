"""The one read of each file that the files and text stages share, on threads."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from threading import Event

from sourcette.core.batches import batches, map_on_threads
from sourcette.search.regex import stage as text
from sourcette.search.regex.candidates import UNINDEXED
from sourcette.search.regex.trigrams.segment import MAX_DOCUMENTS, BuiltSegment
from sourcette.stages.scan.classifying import Classification
from sourcette.stages.scan.contents import Facts, Reader, Unread, read_file, record_facts
from sourcette.stages.scan.declarations import Declarations, follow_declarations
from sourcette.stages.scan.line_counts import line_counter
from sourcette.store.run import Run

_SMALLEST_BATCH_BYTES = 8_000_000
_LARGEST_BATCH_BYTES = 96_000_000
_MAX_THREADS = 16
_MANY_FILES = 2000


@contextmanager
def loading_loops(new_files: int) -> Iterator[None]:
    """Load the compiled loops on a thread, if SQLite is about to be busy with many new rows.

    Loading them holds the interpreter for a second, and SQLite does not need it.
    """
    with ThreadPoolExecutor(1) as background:
        if new_files > _MANY_FILES:
            background.submit(text.load_kernel)  # If it fails, reading meets the same error.
        yield


def read_contents(
    run: Run, *, with_text: bool, by_path: Mapping[bytes, Classification] | None = None
) -> dict[int, str]:
    """Read what is unread, build postings if asked, and return each changed file's state.

    `by_path` is what the walk made of new files' paths, which spares working it out again.
    """
    read = partial(_read, run, follow_declarations(run), by_path or {})
    # Files that only seem to have changed are sorted out first: they need no new postings.
    news = read(_select(run, "state = 'unread' AND digest IS NOT NULL"), index=False)
    if with_text:
        text.retire_segments(run)
        limit = run.settings.max_text_bytes
        waiting = _select(run, f"state != 'secret' AND segment IS NULL AND size <= {limit:d}")
        if text.worth_a_segment(run, [file.size for file in waiting]) and text.builder_class(run):
            news |= read(waiting, index=True)
    return news | read(_select(run, "state = 'unread'"), index=False)


def _select(run: Run, condition: str) -> list[Unread]:
    sql = f"SELECT id, path, size, digest FROM {UNINDEXED} AND id BETWEEN ? AND ? AND {condition}"
    return list(map(Unread._make, run.db.execute(sql, run.project.ids)))


def _even_batches(files: Sequence[Unread], threads: int) -> Iterator[list[Unread]]:
    """Cut the files into batches of one size, as many as keeps every thread busy to the end."""
    total = sum(file.size for file in files)
    rounds = total // (threads * _LARGEST_BATCH_BYTES) + 1
    # A batch stops short of its limit. Without slack, the remainders would make one more.
    limit = max(_SMALLEST_BATCH_BYTES, int(1.02 * total / (threads * rounds)))
    return batches(files, max_items=MAX_DOCUMENTS, max_size=limit, size_of=lambda file: file.size)


def _read(
    run: Run,
    declared: Declarations,
    by_path: Mapping[bytes, Classification],
    files: Sequence[Unread],
    *,
    index: bool,
) -> dict[int, str]:
    if not files:
        return {}
    task = "text" if index else "reading"
    run.progress(task, 0, len(files))
    root, settings = os.fsencode(run.project.root or ""), run.settings
    count_lines = line_counter(sum(file.size for file in files))
    reader = Reader(root, settings, declared, count_lines, by_path)
    new_builder = text.builder_class(run) if index else None
    abandoned = Event()

    def work(batch: Sequence[Unread]) -> tuple[list[Facts], BuiltSegment | None]:
        builder, found = new_builder() if new_builder else None, []
        for file in batch:
            if abandoned.is_set() or run.stop.is_set():
                break
            found.append(read_file(reader, file, builder.add if builder else None))
        if builder is None or abandoned.is_set():
            return found, None
        segment, newlines = builder.finish(), builder.newlines
        return [
            facts._replace(lines=(facts.lines or 0) + newlines[facts.file.id])
            if facts.file.id in newlines
            else facts
            for facts in found
        ], segment

    threads = min(settings.workers, _MAX_THREADS)
    news: dict[int, str] = {}
    done = 0
    with closing(map_on_threads(work, _even_batches(files, threads), threads)) as results:
        try:
            for found, segment in results:
                with run.transaction():
                    changed = record_facts(run, found)
                    if segment:
                        text.store_segment(run, segment)
                news |= {facts.file.id: facts.state for facts in changed}
                done += len(found)
                run.progress(task, done, len(files))
        finally:
            abandoned.set()
    return news
