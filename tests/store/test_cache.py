from concurrent.futures import ThreadPoolExecutor

from xxhash import xxh3_128_digest

from sourcette.store import cache
from sourcette.store.connection import Reading


def test_a_query_runs_once_for_each_state_and_arguments(indexed):
    calls = []

    @cache.cached
    def count_files(db, projects):
        calls.append(projects)
        return db.execute("SELECT count(*) FROM files WHERE kind = 'file'").fetchone()[0]

    def ask(projects):
        with cache.snapshot(Reading(location), location) as state:
            return count_files(state.db, projects)

    location = indexed({"a.txt": "a"}, only=["files"]).location
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, [["a"]] * 8)) == [1] * 8
    assert (ask(["b"]), calls) == (1, [["a"], ["b"]])
    indexed({"b.txt": "b"}, only=["files"])
    assert ask(["a"]) == 2
    with Reading(location) as db:
        assert count_files(db, ["a"]) == 2
    assert len(calls) == 4


def test_a_blob_is_kept_only_if_it_has_its_digest_and_fits():
    digest = xxh3_128_digest(b"postings")
    assert cache.blob(digest, 8, lambda: b"damaged!") is None
    assert cache.blob(digest, 10**12, lambda: b"postings") is None
    assert cache.blob(digest, 8, lambda: b"postings") == b"postings"
    assert cache.blob(digest, 8, lambda: b"not read") == b"postings"
