import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette.core.errors import SourcetteError
from sourcette.exchange.parsing import json_stream
from sourcette.exchange.parsing.spool import Spool

SCALARS = st.none() | st.booleans() | st.integers() | st.text() | st.floats(-1e30, 1e30)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def read(file):
    stream = json_stream.JsonStream(file, "x.json")
    found = {name: list(stream.items()) for name in stream.members()}
    stream.finish()
    return found


@given(st.dictionaries(st.text(), st.lists(VALUES, max_size=4), max_size=3), st.booleans())
def test_it_reads_what_json_reads(document, indented):
    assert read(io.StringIO(json.dumps(document, indent=1 if indented else None))) == document


@pytest.mark.parametrize("piece", [1, 7, 1000])
def test_what_looks_loose_inside_a_string_stays(monkeypatch, piece):
    monkeypatch.setattr(json_stream, "_PIECE_CHARACTERS", piece)
    document = {"a": ["x,]", 'NaN " NaN,', "\U0001f600", 2**70], "b,}": []}
    assert read(io.StringIO(json.dumps(document))) == document


def test_comments_and_trailing_commas_are_passed_over():
    text = '{"a": [1, /* two */ [2,],\n 3,\n], // the last,\n"b": [],\n}'
    assert read(io.StringIO(text)) == {"a": [1, [2], 3], "b": []}


def test_half_a_surrogate_pair_is_spelt_out():
    assert read(io.StringIO(r'{"a": ["caf\udce9"]}')) == {"a": [r"caf\udce9"]}


def test_an_endless_number_is_named():
    with pytest.raises(SourcetteError, match="line 1: a number is too long"):
        read(io.StringIO('{"a": [' + "9" * 5000 + "]}"))


def test_a_cut_anywhere_is_called_a_truncation():
    text = json.dumps({"nodes": [{"key": "é, ]", "size": -1.5e-9, "npm": True}, None], "b": []})
    for end in range(len(text)):
        with pytest.raises(SourcetteError, match="truncated"):
            read(io.StringIO(text[:end]))


def test_errors_count_the_lines_already_let_go():
    with pytest.raises(SourcetteError, match=r"x\.json, line 5002: not valid JSON"):
        read(io.StringIO('{"a": [\n' + "1,\n" * 5000 + "oops]}"))


def test_a_value_may_not_grow_without_end(monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_VALUE_CHARACTERS", 1000)
    with pytest.raises(SourcetteError, match="over 1,000 characters"):
        read(io.StringIO('{"a": ["' + "x" * 3_000_000))


def test_numbers_that_json_cannot_write_become_null():
    assert read(io.StringIO('{"a": [NaN, -Infinity, 1e999]}')) == {"a": [None] * 3}


def test_a_spool_can_be_read_twice_at_once():
    spool = Spool(range(12_345))
    assert list(zip(spool, spool, strict=True)) == [(n, n) for n in range(12_345)]
