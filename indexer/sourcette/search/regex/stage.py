"""Which segments a project has: adding them, and retiring those that edits have worn out."""

from typing import TYPE_CHECKING

from xxhash import xxh3_128_digest

from sourcette.core.libraries import MissingLibrary
from sourcette.search.regex.trigrams.segment import PAGE_BYTES, BuiltSegment, page_count
from sourcette.store.run import Run
from sourcette.store.value_lists import AMONG, listed

if TYPE_CHECKING:
    from sourcette.search.regex.trigrams.builder import SegmentBuilder

_LOOSE_FILES = 16
_LOOSE_BYTES = 1_000_000
_SMALL_SEGMENT_BYTES = 500_000
_SMALL_SEGMENTS = 6


def reset(run: Run) -> None:
    run.clear("_segments", "_pages")
    run.db.execute("UPDATE _entries SET segment = NULL WHERE id BETWEEN ? AND ?", run.project.ids)


def builder_class(run: Run) -> "type[SegmentBuilder] | None":
    """Return what builds segments, or None on a machine that cannot compile its loops."""
    try:
        from sourcette.search.regex.trigrams.builder import SegmentBuilder
    except MissingLibrary as error:
        run.reporter.notice(f"{error}, so there is no search index: a search reads every file")
        return None
    return SegmentBuilder


def load_kernel() -> None:
    """Have the compiled loops ready, by building a segment of nothing much."""
    from sourcette.search.regex.trigrams.builder import SegmentBuilder

    builder = SegmentBuilder()
    builder.add(0, b"")
    builder.finish()


def worth_a_segment(run: Run, sizes: list[int]) -> bool:
    """Tell whether to index files of these sizes now.

    Files without postings are always candidates. A few cost a search less than another segment
    would, and leaving them spares a small sync the loading of the kernel.
    """
    if len(sizes) > _LOOSE_FILES or sum(sizes) > _LOOSE_BYTES:
        return True
    sql = "SELECT 1 FROM _segments WHERE id BETWEEN ? AND ?"
    return bool(sizes) and not run.db.execute(sql, run.project.ids).fetchone()


def store_segment(run: Run, segment: BuiltSegment) -> None:
    data = segment.data
    id, *pages = run.new_ids(1 + page_count(len(data)))
    row = (id, len(segment.ids), len(data), segment.classes, xxh3_128_digest(data))
    run.db.execute("INSERT INTO _segments VALUES (?, ?, ?, ?, ?)", row)
    # One statement: each step of executemany would wait for the reading threads to yield.
    run.db.execute(
        "INSERT INTO _pages SELECT value, substr(:data, key * :size + 1, :size)"
        " FROM json_each(:pages)",
        {"data": data, "size": PAGE_BYTES, "pages": listed(pages)},
    )
    run.db.execute(f"UPDATE _entries SET segment = ? WHERE id {AMONG}", (id, listed(segment.ids)))


def retire_segments(run: Run) -> None:
    """Drop segments that are half dead, and small ones when there are many.

    Their live files are left without postings, so the next segment takes them in: a merge.
    """
    db, ids = run.db, run.project.ids
    sql = "SELECT id, documents, length FROM _segments WHERE id BETWEEN ? AND ?"
    segments = db.execute(sql, ids).fetchall()
    sql = "SELECT segment, count(*) FROM _entries WHERE id BETWEEN ? AND ? GROUP BY segment"
    live = dict(db.execute(sql, ids))
    small = [id for id, _, length in segments if length < _SMALL_SEGMENT_BYTES]
    with run.transaction():
        for id, documents, length in segments:
            crowded = len(small) > _SMALL_SEGMENTS and id in small
            if crowded or live.get(id, 0) * 2 < documents:
                db.execute("DELETE FROM _segments WHERE id = ?", (id,))
                db.execute(
                    "DELETE FROM _pages WHERE id BETWEEN ? AND ?", (id, id + page_count(length))
                )
                db.execute(
                    "UPDATE _entries SET segment = NULL WHERE id BETWEEN ? AND ? AND segment = ?",
                    (*ids, id),
                )
