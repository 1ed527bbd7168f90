import random
import sqlite3

import pytest

from sourcette import SourcetteError
from sourcette.search.regex.trigrams.postings import matching_files

EVERYTHING = (0, 10**9)


def candidates(index, literal):
    with sqlite3.connect(index.location) as db:
        paths = dict(db.execute("SELECT id, path FROM files"))
        return sorted(paths[id] for id in matching_files(db, literal, EVERYTHING))


def test_signatures_rule_out_a_file_that_has_every_trigram(indexed):
    index = indexed(
        {"word": "the_quick_fox\n", "parts": "the_qu e_quic uick_f k_fox\n"}, only="text"
    )
    assert candidates(index, b"the_quick_fox") == ["word"]


def test_every_substring_finds_its_file_in_all_size_classes(indexed):
    draw = random.Random(3)
    sizes = [int(1.045**n) + 12 for n in range(270)]
    files = {str(n): bytes(draw.choices(b"abcdefghij _\n", k=k)) for n, k in enumerate(sizes)}
    index = indexed(files, only="text")
    for name, text in files.items():
        start = draw.randrange(len(text) - 11)
        assert name in candidates(index, text[start : start + draw.randint(3, 11)])


def test_edits_are_merged_into_few_segments(indexed):
    for round in range(12):
        index = indexed({f"{round}/{n}.txt": f"round{round}x" for n in range(20)}, only="text")
    assert index.sql("SELECT count(*) FROM _segments").item() <= 7
    assert all(len(candidates(index, b"round%dx" % round)) == 20 for round in range(12))


def test_a_damaged_segment_gives_an_answer_or_a_clear_error(indexed):
    index = indexed({f"{n}.txt": f"word{n} and text" * n for n in range(300)}, only="text")
    draw, refused = random.Random(4), 0
    db = sqlite3.connect(index.location)
    pages = db.execute("SELECT id, data FROM _pages").fetchall()
    for _ in range(300):
        for id, data in draw.sample(pages, 3):
            noise = draw.randbytes(draw.randint(0, len(data)))
            db.execute(
                "UPDATE _pages SET data = ? WHERE id = ?",
                (draw.choice([noise, noise + data[len(noise) :]]), id),
            )
        if draw.random() < 0.3:
            db.execute("UPDATE _segments SET classes = ?", (draw.randbytes(draw.randint(0, 24)),))
        try:
            matching_files(db, b"word17 and", EVERYTHING)
        except SourcetteError as error:
            assert "--rebuild" in str(error)
            refused += 1
        db.rollback()
    assert 0 < refused < 300


def test_segments_kept_in_memory_do_not_outlive_their_content(indexed):
    for word, other in (("abcdef", "fedcba"), ("fedcba", "abcdef")):
        index = indexed({"a": word, "b": other}, only="text", rebuild=True)
        for _ in range(5):
            assert candidates(index, word.encode()) == ["a"]


def test_an_oversize_file_is_listed_and_still_searched(indexed, monkeypatch):
    monkeypatch.setenv("SOURCETTE_MAX_TEXT_BYTES", "100")
    index = indexed({"big.log": "filler\n" * 50 + "needle", "small": "hay\n"}, only="text")
    assert index.sql("SELECT path, reason FROM skipped").rows() == [("big.log", "too large")]
    assert index.grep("needle").rows() == [("project", "big.log", 51, "needle")]
    assert index.file("big.log")["lines"] == 51


@pytest.mark.parametrize("auto_sync", [True, False])
def test_search_scans_until_there_are_postings(indexed, auto_sync):
    index = indexed({"a.txt": "needle\n", "b.bin": b"needle\0"}, only="files")
    index.auto_sync = auto_sync
    assert index.grep("needle")["path"].to_list() == ["a.txt"]
