"""Who knows a file, and how few people a project's knowledge rests on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

ACTIVE_DAYS = 365
"""Someone with no commit in this many days before the newest one counts as having left."""
KNOWING_SHARE = 0.2


def who_knows(lines: Mapping[str, float]) -> frozenset[str]:
    """Return a file's main owner, and all who wrote a fifth of it, given each one's lines."""
    enough = min(max(lines.values(), default=0), KNOWING_SHARE * sum(lines.values()))
    return frozenset(author for author, held in lines.items() if held >= enough)


def key_people(knowers: Iterable[frozenset[str]]) -> list[str]:
    """Return the people without whom nobody would know most of the files.

    Their number is the truck factor. Each item of `knowers` is who knows one file. Whoever knows
    most files is taken away, and so on, until more than half have nobody left.
    """
    remaining = [set(people) for people in knowers if people]
    known_by = defaultdict(list)
    for people in remaining:
        for person in people:
            known_by[person].append(people)
    gone, unknown = [], 0
    for person in sorted(known_by, key=lambda each: (-len(known_by[each]), each)):
        if 2 * unknown > len(remaining):
            break
        gone.append(person)
        for people in known_by[person]:
            people.remove(person)
            unknown += not people
    return gone
