from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette.core.strings.folded_words import count_words, fold, split, squeeze
from sourcette.core.strings.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HTTPAdapter", "http adapter"),
        ("get_object_or_404", "get object or 404"),
        ("parseURLs IPv6 I2C_BUS", "parse urls ipv6 i2c bus"),
        ("sha256Sum ext4", "sha256 sum ext4"),
        ("Größe, “café” naïveÉtude", "grosse cafe naive etude"),
        ("internationalisation", "internationalisa"),
        ("-*- \0", ""),
    ],
)
def test_words_split_at_case_and_punctuation(text, expected):
    assert split(fold(text.encode())) == expected.encode().split()


@given(st.text("abAB19_ .", max_size=40))
def test_readable_words_follow_the_same_rule(text):
    assert [word[:16].encode() for word in words(text)] == split(text.encode())


def test_readable_words_keep_their_letters():
    assert words("Größe_café/हिन्दी ПОИСК") == ["größe", "café", "हिन्दी", "поиск"]


def test_other_scripts_ignore_case():
    assert squeeze("ПОИСК") == squeeze("поиск") != squeeze("поезд")


@given(st.lists(st.text("abAB19_ é\nЖ搜", max_size=60) | st.text(max_size=20), max_size=6))
def test_counting_agrees_with_splitting(texts):
    folded = [fold(text.encode()) for text in texts]
    found = count_words(folded)
    counted = {(found.words[w], t): n for w, t, n in zip(*found[1:], strict=True)}
    assert counted == Counter((word, n) for n, text in enumerate(folded) for word in split(text))
    assert [text.count(b"\n") for text in folded] == [text.count("\n") for text in texts]


def test_a_long_text_is_folded_as_its_lines_are():
    lines = [b"plain line\n"] * 700
    lines[3], lines[372], lines[-1] = "Größe\n".encode(), "사용자를\n".encode(), "é".encode()
    assert fold(b"".join(lines)) == b"".join(map(fold, lines))
