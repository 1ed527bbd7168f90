"""Reading `git log`, oldest commit first."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from sourcette.core.decoding import path_text
from sourcette.stages.history.git import stream

_LAST_SECOND = 253_402_300_799
"""Of the year 9999: a commit may claim any date."""


@dataclass
class Commit:
    time: int
    author: int
    changes: list[tuple[str, str, str]] = field(default_factory=list)
    """git's letter for what happened to a file, its path before and its path after."""


def read_log(root: str, head: str, known: str | None, exact_renames: bool) -> Iterator[Commit]:
    """Yield the commits up to `head` but after `known` that changed something in `root`."""
    fields = stream(
        root,
        *("log", "-z", "--reverse", "--topo-order", "--no-merges", "--full-history", "--root"),
        *("--name-status", "--relative", "-M100%" if exact_renames else "-M", "-l2000"),
        *("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes", "--no-color"),
        *("--ignore-submodules", f"-O{os.devnull}", "--encoding=UTF-8", "--format=@%at %aE"),
        *(head if known is None else f"{known}..{head}", "--", "."),
    )
    commit = None
    for item in fields:
        item = item.lstrip(b"\n")
        if item.startswith(b"@"):
            if commit:
                yield commit
            time, _, address = item[1:].partition(b" ")
            author = int.from_bytes(hashlib.sha256(address.lower()).digest()[:6])
            commit = Commit(min(int(time), _LAST_SECOND) if time.isdigit() else 0, author)
        elif item and commit:
            letter, before = chr(item[0]), path_text(next(fields))
            after = path_text(next(fields)) if letter in "RC" else before
            commit.changes.append((letter, before, after))
    if commit:
        yield commit
