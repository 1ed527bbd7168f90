"""Putting users' text into Markdown so that it stays text."""

import re

from sourcette.core.decoding import printable

# Besides markup, GitHub and chat programs act on @name, #123, :emoji: and bare addresses.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~$]")
_AUTOMATIC = re.compile(r"\S*(?:[@#]|://|www\.|:\w+:)\S*")


def code(text: str) -> str:
    """Return `text` as a code span, whatever backticks it holds."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if not text or "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def plain(text: str) -> str:
    """Return `text` as prose that makes no markup, link or mention."""
    words = printable(text).split(" ")
    return " ".join(
        code(word) if _AUTOMATIC.fullmatch(word) else _ACTIVE.sub(r"\\\g<0>", word)
        for word in words
    )
