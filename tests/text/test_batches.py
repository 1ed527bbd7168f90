"""Cutting the candidates into batches for ripgrep."""

import pytest

from sourcette.search.regex.confirm import _ARGUMENT_BYTES, _spans

MB = 1_000_000


def spans(sizes, *, hurry=False, name=b"a"):
    found = list(_spans([name] * len(sizes), sizes, 2, hurry))
    assert [n for first, end in found for n in range(first, end)] == list(range(len(sizes)))
    return [end - first for first, end in found]


@pytest.mark.parametrize(
    ("sizes", "batches"),
    [([], 1), ([MB] * 3, 1), ([3 * MB] * 3, 2), ([MB] * 100, 2), ([MB] * 300, 4), ([10**10], 1)],
)
def test_every_core_gets_a_share_if_there_is_enough_work(sizes, batches):
    assert len(spans(sizes)) == batches


def test_in_a_hurry_the_first_batches_are_small():
    assert spans([MB] * 20, hurry=True)[:4] == [1, 2, 3, 5]


def test_a_batch_fits_on_a_command_line():
    assert max(spans([0] * 3000, name=b"a" * 1000)) * 1000 < _ARGUMENT_BYTES
