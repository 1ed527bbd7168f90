import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette.search.regex.planner import ANY, describe, plan

PLANS = [
    ("Needle", "'needle'"),
    ("ab", "every file"),
    ("foo.*bar", "'foo' AND 'bar'"),
    ("foo|bar", "'bar' OR 'foo'"),
    ("foo|b", "every file"),
    ("colou?r", "'color' OR 'colour'"),
    ("(abc)*def", "'def'"),
    ("x(abc)+y", "'xabc' AND 'abcy'"),
    ("ab{3}c", "'abbbc'"),
    ("gr[ae]y", "'gray' OR 'grey'"),
    ("foo[^a]bar", "'foo' AND 'bar'"),
    ("foo[a-z&&[^b]]bar", "'foo' AND 'bar'"),
    ("foo[]x]bar", "'foo]bar' OR 'fooxbar'"),
    (r"^def \w+\(", "'\\ndef '"),
    (r"pass$", "'pass\\n'"),
    (r"\bword\b", "'word'"),
    (r"\x41\u{42}\.", "'ab.'"),
    (r"foo\p{Greek}bar", "'foo' AND 'bar'"),
    ("(?x) a b c  # why\n d", "'abcd'"),
    ("(?x: a b c) d", "'abc d'"),
    (r"(?-u)abc\xE9def", "'abc' AND 'def'"),
    ("(?i)\u212aey", "'key'"),
    ("(?i)\u00e9t\u00e9", "'ÉtÉ' OR 'Été' OR 'étÉ' OR 'été'"),
    ("abc(?=def)", "every file"),
    ("abc(", "every file"),
    ("(" * 500 + "abc" + ")" * 500, "every file"),
]


@pytest.mark.parametrize(("pattern", "expected"), PLANS, ids=range(len(PLANS)))
def test_a_pattern_gives_its_query(pattern, expected):
    assert describe(plan((pattern,))) == expected


def test_a_fixed_string_has_no_operators():
    assert plan(("a.*b|c",), fixed=True) == b"a.*b|c"


def test_any_of_several_patterns_may_match():
    assert describe(plan(("alpha", "beta"))) == "'alpha' OR 'beta'"
    assert plan(("alpha", ".")) == ANY


def test_nested_repeats_do_not_blow_the_query_up():
    assert len(describe(plan(("(" * 40 + "abcd" + "){4}" * 40,)))) < 2000


@given(st.text("ab()[]{}|*+?\\^$.-&~:,#<>xuiP019 \n\u00e9\ud800", max_size=30), st.booleans())
def test_any_text_gets_a_query(pattern, ignore_case):
    assert describe(plan((pattern,), ignore_case=ignore_case))
