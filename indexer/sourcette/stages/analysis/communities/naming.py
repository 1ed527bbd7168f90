"""Names for groups of files, from their folders and distinctive terms.

`db/models` is a folder, `template + templatetags` is two, and `utils (text, html)` is the part
of one in which those files, folders or words stand out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, pairwise

from sourcette.stages.analysis.communities.terms import telling_words
from sourcette.stages.analysis.folders import ROOT, lineage, stem, sum_below
from sourcette.stages.analysis.network import Network

_PACKAGE_ROOTS = {"main", "java", "kotlin", "com", "org"}
_SOURCE_FOLDERS = {"src", "source"}
_WRAPPERS = {*_SOURCE_FOLDERS, *_PACKAGE_ROOTS}
"""Folders that say nothing of what is in them."""
_ENTRY_STEMS = {"__init__", "index", "mod", "Makefile", "Kconfig"}
_NEARLY_ALL = 0.9
_ROOT_NAME = "top level"
_UNLINKED_WEIGHT = 0.05
"""Code that is wired in says what a group is. A template or a file with no edge says little."""


class Namer:
    """Gives each group a name that no other in the project has."""

    def __init__(self, network: Network) -> None:
        self._files = network.files
        self._degrees: list[int] = network.degrees.tolist()
        self._weights = [
            1.0 if degree and not file.is_markup else _UNLINKED_WEIGHT
            for file, degree in zip(self._files, self._degrees, strict=True)
        ]
        self._everything = self._weigh(list(range(len(self._files))))
        self._direct = Counter(file.directory for file in self._files)
        self._taken: set[str] = set()

    def _weigh(self, members: list[int]) -> dict[str, float]:
        return sum_below((self._files[file].directory, self._weights[file]) for file in members)

    def keep(self, name: str) -> None:
        self._taken.add(name)

    def name(self, members: list[int], terms: list[str]) -> str:
        name = next(name for name in self._candidates(members, terms) if name not in self._taken)
        self.keep(name)
        return name

    def _candidates(self, members: list[int], terms: list[str]) -> Iterator[str]:
        below = self._weigh(members)
        homes = self._homes(members, below)
        home = homes[0]
        whole = home != ROOT and (self._holds(below, home) or self._is_core(members, home))
        parts = self._parts(members, home, terms, below)
        for depth in (2, 3, None):
            first, *others = (_shortened(self._module(folder), depth) for folder in homes)
            if whole:
                yield " + ".join([first, *others])
            for shown in (2, 3):
                listed = ", ".join(parts[:shown])
                if home == ROOT and not any(self._degrees[file] for file in members):
                    yield _ROOT_NAME
                yield " + ".join([f"{first} ({listed})", *others])
        yield from (f"{first} ({listed}) {number}" for number in count(2))

    def _holds(self, below: dict[str, float], folder: str) -> bool:
        return below[folder] > 0.5 * self._everything[folder]

    def _is_core(self, members: list[int], folder: str) -> bool:
        """Tell whether a group is mostly the files directly in a folder, and has most of those."""
        direct = sum(self._files[file].directory == folder for file in members)
        return 2 * direct > max(len(members), self._direct[folder])

    def _module(self, folder: str) -> str:
        """Return `tls` for `tls/src/main/java/org/shop`, if that has all the code of the module."""
        chain = lineage(folder)[:-1]
        for inner, outer in pairwise(chain):
            if self._everything[folder] < _NEARLY_ALL * self._everything[outer]:
                break
            if inner.rpartition("/")[2] in _SOURCE_FOLDERS:
                return outer
        return folder

    def _homes(self, members: list[int], below: dict[str, float]) -> list[str]:
        """Return the folder that fits the group best, and a second if that leaves much out."""
        total = below[ROOT]
        first = self._best_fit(below, 0.25)
        rest = [file for file in members if first not in lineage(self._files[file].directory)]
        if below[first] < 0.75 * total:
            others = self._weigh(rest)
            second = self._best_fit(others, 0.6)
            notable = others[second] >= max(0.12 * total, 0.4 * self._everything[second])
            if notable and second not in lineage(first):
                return [first, second]
        return [first]

    def _best_fit(self, below: dict[str, float], strictness: float) -> str:
        """Holding much of the group counts for more than being filled by it."""

        def fit(folder: str) -> tuple[float, int]:
            held, filled = below[folder] / below[ROOT], below[folder] / self._everything[folder]
            return round(held * filled**strictness, 9), len(lineage(folder))

        inner = [folder for folder in below if folder != ROOT and below[folder] >= below[ROOT] / 6]
        named = [folder for folder in inner if folder.rpartition("/")[2] not in _PACKAGE_ROOTS]
        return max(named or inner, key=fit, default=ROOT)

    def _parts(
        self, members: list[int], home: str, terms: list[str], below: dict[str, float]
    ) -> list[str]:
        """Return what stands out in `home`: a shared word, or the largest folders and files."""
        weights: dict[str, float] = defaultdict(float)
        stems = []
        for number in members:
            file = self._files[number]
            chain = lineage(file.directory)
            if file.directory == home:
                part = stem(file.name)
                stems.append(part)
                prominence = 0.01 if part in _ENTRY_STEMS else 1 + self._degrees[number] / 100
                weights[part] += self._weights[number] * prominence
            elif home in chain:
                held = [each for each in chain[: chain.index(home)] if self._holds(below, each)]
                inner = [folder.rpartition("/")[2] for folder in held]
                telling = (name for name in reversed(inner) if name not in _WRAPPERS)
                part = next(telling, stem(file.name))
                weights[part] += self._weights[number]
        shared = [
            term
            for term in terms
            if sum(term in telling_words(name) for name in stems) >= max(3, 0.3 * len(members))
        ]
        ranked = sorted(weights, key=lambda part: (-weights[part], part))
        large = [part for part in ranked if weights[part] >= 0.15 * weights[ranked[0]]]
        others = [part for part in large if set(shared[:1]).isdisjoint(telling_words(part))]
        return [*shared[:1], *others]


def _shortened(folder: str, depth: int | None) -> str:
    if folder == ROOT:
        return _ROOT_NAME
    if depth is None:
        return folder
    *above, last = folder.split("/")
    return "/".join([*(part for part in above if part not in _WRAPPERS), last][-depth:])
