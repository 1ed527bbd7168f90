import base64
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette import SourcetteError
from sourcette.search.regex.cancel import Cancel
from sourcette.search.regex.cursor import decode_cursor
from trees import write_tree

FILES = {f"d{n % 3}/f{n}.txt": "needle\nhay\n" * (n % 7) for n in range(30)}


def all_pages(index, pattern, **options):
    pages = [index.grep_page(pattern, **options)]
    while pages[-1].next:
        pages.append(index.grep_page(cursor=pages[-1].next, timeout=options.get("timeout")))
    return pages


def rows(pages):
    return [(m.project, m.path, m.line, m.text) for page in pages for m in page.matches]


@pytest.mark.parametrize("page_size", [1, 7, 85, 500])
def test_all_pages_together_are_the_whole_result(indexed, page_size):
    indexed({"z.txt": "needle\n"}, name="another", only="text")
    index = indexed(FILES, only="text")
    pages = all_pages(index, "NEEDLE", ignore_case=True, page_size=page_size, context=1)
    assert rows(pages) == index.grep("needle").rows()
    assert {page.total for page in pages} == {86}
    assert len(pages) == -(-86 // page_size)
    assert not any(page.changed for page in pages)


def test_a_search_that_runs_out_of_time_goes_on_from_its_cursor(indexed):
    index = indexed({f"{n}.txt": "hay\n" * 200_000 + "needle\n" for n in range(12)}, only="text")
    pages = all_pages(index, r"^\w{6}$", timeout=0)
    assert pages[0].timed_out
    assert rows(pages) == index.grep("needle").rows()


def test_a_cancelled_search_stops(indexed):
    cancel = Cancel()
    cancel.cancel()
    with pytest.raises(TimeoutError):
        indexed(FILES, only="text").grep_counts("needle", cancel=cancel)


def test_a_match_has_its_columns_and_context(indexed):
    [match] = (
        indexed({"a": "1\né needle\n3\n4\n"}, only="text").grep_page("ne+dle", context=1).matches
    )
    assert (match.spans, match.before, match.after) == (((2, 8),), ((1, "1"),), ((3, "3"),))


def test_a_later_page_says_when_the_results_have_changed(indexed, tmp_path):
    index = indexed(FILES, only="text")
    cursor = index.grep_page("needle", page_size=5).next
    write_tree(tmp_path / "project", {"other.txt": "hay\n"})
    assert not index.grep_page(cursor=cursor).changed
    write_tree(tmp_path / "project", {"other.txt": "needle\n"})
    assert index.grep_page(cursor=cursor).changed


def test_the_compact_view_names_each_path_once_and_cuts_long_lines(indexed, cli, tmp_path):
    indexed(
        {
            "d/a": "needle\nneedle\n" + "x" * 900 + "needle" + "y" * 900,
            "d/b": "needle\n",
            "e": "needle",
        },
        only="text",
    )
    first = cli(
        "grep", "--compact", "--page-size", "3", "needle", cwd=tmp_path / "project/d"
    ).stdout.splitlines()
    assert first[:4] == ["[matches 1-3 of 4]", "d/a", "  1: needle", "  2: needle"]
    assert "xneedley" in first[4]
    assert len(first[4].removeprefix("  3: ")) == 200
    second = cli("grep", *first[5].split()[1:]).stdout
    assert second == "[matches 4-4 of 4]\nd/b\n  1: needle\n"


def test_a_damaged_cursor_gets_a_clear_error(indexed, cli):
    cursor = indexed(FILES, only="text").grep_page("needle").next
    for damaged in (cursor[:-5], cursor[3:], cursor[:20] + "AAAA" + cursor[24:], "", "é"):
        result = cli("grep", "--cursor", damaged)
        assert (result.returncode, "cursor is damaged" in result.stderr) == (2, True)


def token(fields):
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(fields).encode())).decode()


GOOD = [["x"], [["hidden", None]], [None] * 7, 50, 0, [], "p", "a", 1, 0, None]
VALUES = st.recursive(st.none() | st.integers() | st.text(max_size=3), st.lists, max_leaves=6)


@given(st.integers(0, 10), VALUES)
def test_a_forged_cursor_is_read_or_refused(position, value):
    try:
        cursor = decode_cursor(token([*GOOD[:position], value, *GOOD[position + 1 :]]))
    except SourcetteError:
        return
    assert 1 <= cursor.page_size <= 10_000


def test_a_cursor_cannot_carry_a_flag_that_runs_a_program():
    assert decode_cursor(token(GOOD)).request.hidden
    with pytest.raises(SourcetteError, match="--pre cannot"):
        decode_cursor(token([GOOD[0], [["pre", "sh"]], *GOOD[2:]]))
