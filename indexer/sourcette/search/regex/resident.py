"""Segments kept in memory by a process that searches again and again, such as a server."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MOST_BYTES = 400_000_000
_SEARCHES_BEFORE_LOADING = 3
_SEARCHES_BEFORE_DROPPING = 100


class Resident:
    """Keyed by each segment's digest, so nothing here can be out of date."""

    def __init__(self) -> None:
        self._searches = 0
        self._uses: dict[bytes, tuple[int, int]] = {}
        """How many searches have used a segment, and which one last did."""
        self._data: dict[bytes, bytes] = {}

    def begin_search(self) -> None:
        self._searches += 1
        if self._searches % _SEARCHES_BEFORE_DROPPING == 0:
            for digest, (_, last) in list(self._uses.items()):
                if self._searches - last > _SEARCHES_BEFORE_DROPPING:
                    self._uses.pop(digest, None)
                    self._data.pop(digest, None)

    def data(self, digest: bytes, length: int, load: Callable[[], bytes]) -> bytes | None:
        """Return all of a segment, if it has been used enough to be worth loading and fits."""
        uses = self._uses.get(digest, (0, 0))[0] + 1
        self._uses[digest] = uses, self._searches
        if digest not in self._data and uses >= _SEARCHES_BEFORE_LOADING:
            from xxhash import xxh3_128_digest

            fits = sum(map(len, list(self._data.values()))) + length <= MOST_BYTES
            if fits and xxh3_128_digest(data := load()) == digest:
                self._data[digest] = data
        return self._data.get(digest)


RESIDENT = Resident()
