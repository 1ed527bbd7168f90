"""Who is who: from the names and addresses on commits to people.

A `Signature` is one pair of name and address, after `.mailmap`. It keeps hashes in place of the
address, and of the name too if the project keeps pseudonyms. Signatures that share an address,
a name or a GitHub login are one `Person`. Joining two people by mistake is worse than missing a
join, because it spreads. So names and addresses that many use, such as `root` or
`nobody@localhost`, join nothing; nor does a first name where its address has a more usual one.
"""

import hashlib
import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sourcette.stages.history.linked import leaders

_ADDRESS = re.compile(r"<?([\w.+%-]+(?:\[bot\])?)@(?!\dx\.)(?:[\w-]+\.)+[^\W\d_]{2,}\b>?")
"""Its domain may be in any script. An image such as `logo@2x.png` is none."""
_GITHUB_ADDRESS = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.github\.com")
_SHARED_ADDRESS = re.compile(
    r"[^@]*|(?:no-?reply|no|none|nobody|unknown|anonymous|devnull|you|your|email|user)?@.*"
    r"|(?:root|admin|ubuntu|git)@(?:localhost.*|[^.]*|.*\(none\))"
)
_SHARED_NAMES = {
    *("", "admin", "administrator", "anonymous", "dev", "developer", "git", "guest", "noauthor"),
    *("nobody", "none", "root", "test", "ubuntu", "unknown", "user", "yourname", "deleteduser"),
}
_BOT_NAME = re.compile(
    r"(?i:\[bot\]|[\s._-](?:ro)?bot$|^(?:ro)?bot(?:$|[\s._-])|^(?:dependabot|renovate|greenkeeper"
    r"|github[ -]actions?|(?:hosted )?weblate$|crowdin|transifex|jenkins$|travis[ -]?ci|imgbot"
    r"|semantic-release|pre-commit-ci|copilot$|cursor agent$))|[a-z]Bot$"
)
_BOT_ADDRESS = re.compile(
    r"\[bot\]@|(?:^|[._+-])bot@|^(?:renovate|dependa)bot@|^actions?@github\.com$"
    r"|^noreply@anthropic\.com$"
)
_WORD = re.compile(r"\w+")
_MOST_WORDS_IN_A_NAME = 4
_MOST_NAMES_FOR_AN_ADDRESS = 5
"""An address with more is a service's, which commits for many people."""


class Signature(NamedTuple):
    key: int
    name_key: int | None
    address_key: int | None
    login_key: int | None
    name: str | None
    is_bot: bool
    name_is_short: bool
    """Several people may have it, as with a lone first name."""


class Activity(NamedTuple):
    commits: int
    first: str
    last: str


@dataclass(frozen=True)
class Person:
    name: str
    is_bot: bool
    activity: Activity
    signatures: list[Signature]


def signature_of(name: str, address: str, *, pseudonyms: bool) -> Signature:
    address = (address.lower().split() or [""])[-1]  # Old importers put the name in front.
    name = unicodedata.normalize("NFC", " ".join(_ADDRESS.sub(r"\1", name).split()))
    login = _GITHUB_ADDRESS.fullmatch(address)
    letters = _letters(name)
    return Signature(
        key=_hashed(f"{name}\0{address}"),
        name_key=None if letters in _SHARED_NAMES else _hashed(letters),
        address_key=None if _SHARED_ADDRESS.fullmatch(address) else _hashed(address),
        login_key=_hashed(_letters(login[1])) if login else None,
        name=None if pseudonyms else name or "unknown",
        is_bot=bool(_BOT_NAME.search(name) or _BOT_ADDRESS.search(address)),
        name_is_short=(name.isalpha() and name.istitle()) or (name.isascii() and len(letters) < 5),
    )


def without_addresses(text: str) -> str:
    """Return a commit's subject with the email addresses taken out."""
    return _ADDRESS.sub("[address]", text) if "@" in text else text


def without_full_names(text: str, name_keys: Container[int]) -> str:
    """Return a subject with `[author]` for each run of capitalised words that is one of the names.

    Names are known only by their hashes, as that is all that a project with pseudonyms keeps.
    """
    words = list(_WORD.finditer(text))
    for first, word in enumerate(words):
        if not word[0][0].isupper():
            continue
        for last in reversed(words[first + 1 : first + _MOST_WORDS_IN_A_NAME]):
            name = text[word.start() : last.end()]
            if last[0][0].isupper() and _hashed(_letters(name)) in name_keys:
                rest = without_full_names(text[last.end() :], name_keys)
                return f"{text[: word.start()]}[author]{rest}"
    return text


def _letters(name: str) -> str:
    """Return a name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6])


def group_people(activity: dict[Signature, Activity]) -> list[Person]:
    """Return the people behind these signatures, each under a name that no other has."""
    in_order = sorted(activity, key=lambda each: (activity[each].first, each.key))
    people, taken = [], set()
    for group in _groups({each: activity[each] for each in in_order}):
        commits = Counter[str]()
        for each in group:
            commits[each.name or ""] += activity[each].commits
        is_bot = group[0].is_bot
        # A full name before a handle, then the most used.
        name = max(commits, key=lambda each: (" " in each, commits[each], each))
        name = name or f"{'bot' if is_bot else 'author'}-{group[0].key % 16**6:06x}"
        unique = next(each for each in _numbered(name) if each not in taken)
        taken.add(unique)
        last = max(activity[each].last for each in group)
        total = Activity(commits.total(), activity[group[0]].first, last)
        people.append(Person(unique, is_bot, total, group))
    return people


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def _groups(activity: Mapping[Signature, Activity]) -> list[list[Signature]]:
    """Join the signatures that share something, keeping their order. A bot never joins a person."""
    names_at: dict[int | None, Counter[int | None]] = defaultdict(Counter)
    for each in activity:
        names_at[each.address_key][each.name_key] += activity[each].commits
    usual_name: dict[int | None, int | None] = {
        address: names.most_common(1)[0][0]
        for address, names in names_at.items()
        if address is not None and len(names) <= _MOST_NAMES_FOR_AN_ADDRESS
    }
    borrowers = _names_that_borrow_addresses(activity, usual_name)
    links = []
    for each in activity:
        keys = [each.login_key, each.address_key if each.address_key in usual_name else None]
        is_usual = usual_name.get(each.address_key, each.name_key) == each.name_key
        if each.name_key not in borrowers and (is_usual or not each.name_is_short):
            keys.append(each.name_key)
        links += [(each.key, -key if each.is_bot else key) for key in keys if key is not None]
    leader = leaders(links)
    groups = defaultdict(list)
    for each in activity:
        groups[leader.get(each.key, each.key)].append(each)
    return list(groups.values())


def _names_that_borrow_addresses(
    activity: Mapping[Signature, Activity], usual_name: Mapping[int | None, int | None]
) -> set[int | None]:
    """Return the names that mostly commit under others' addresses, as a build server may."""
    lenders, balance = defaultdict(set), Counter[int | None]()
    for each, (commits, _, _) in activity.items():
        lender = usual_name.get(each.address_key, each.name_key)
        if lender == each.name_key:
            balance[each.name_key] -= commits
        else:
            balance[each.name_key] += commits
            lenders[each.name_key].add(lender)
    return {name for name in lenders if len(lenders[name]) > 1 and balance[name] > 0}
