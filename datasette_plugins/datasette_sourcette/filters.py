"""The filters that templates put values through, such as `{{ row.size|size }}`."""

import posixpath
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup, escape

from datasette_sourcette.reading.patches import patch_lines
from sourcette.core.kinds.languages import language_title
from sourcette.core.strings.units import counted, readable_age, readable_size
from sourcette.drawing.palette import safe_color


def _age(moment: str | float | None) -> str:
    """Return how long ago an ISO 8601 time was, or one in milliseconds."""
    try:
        seconds = (
            datetime.fromisoformat(moment).timestamp()
            if isinstance(moment, str)
            else (moment or 0) / 1000
        )
    except ValueError:
        return str(moment)
    return readable_age(datetime.now(UTC).timestamp() - seconds) if seconds else ""


def _duration(ms: float) -> str:
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:,.1f} s"


def _short_name(qualified_name: str) -> str:
    """Return `Cart.add` for `com.shop.Cart.add`. A list has the path beside it to tell the rest."""
    return ".".join(qualified_name.split(".")[-2:])


def _breakable(text: str) -> Markup:
    """Let a long path or name go on in the next line after any of its slashes or dots."""
    return Markup(re.sub(r"[/.](?=\w{3})", r"\g<0><wbr>", str(escape(text))))


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def notice_html(notice: str) -> Markup:
    """Show what a notice has between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(notice))))


FILTERS: dict[str, Callable[..., Any]] = {
    "age": _age,
    "breakable": _breakable,
    "color": safe_color,
    "counted": counted,
    "duration": _duration,
    "folder": lambda path: posixpath.dirname(path) or ".",
    "language": lambda name: language_title(name) if name else "",
    "notice": notice_html,
    "percent": _percent,
    "patch_lines": patch_lines,
    "number": lambda value: "" if value is None else f"{value:,}",
    "score": lambda value: f"{value:.3g}" if value else "0",
    "short_name": _short_name,
    "size": lambda value: readable_size(value or 0),
}
