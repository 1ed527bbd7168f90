"""A page of matches in few words: each path once, and long lines cut around the match."""

from itertools import groupby

from sourcette.core.decoding import printable
from sourcette.search.regex.paging import Match, Page

COLUMNS = 200


def compact_text(page: Page) -> str:
    lines = [_header(page)]
    if page.changed:
        lines.append("note: the results have changed since the previous page")
    if page.timed_out:
        lines.append("note: time ran out; the cursor goes on from here")
    for (project, path), group in groupby(page.matches, lambda m: (m.project, m.path)):
        lines.append(printable(f"{project}:{path}" if page.several_projects else path))
        shown: dict[int, str] = {}
        for match in group:
            for number, text in (*match.before, *match.after):
                shown.setdefault(number, f"  {number}- {cut(text, 0)}")
            shown[match.line] = f"  {match.line}: {cut(match.text, _focus(match))}"
        lines += [shown[number] for number in sorted(shown)]
    if page.next:
        lines.append(f"next: --cursor {page.next}")
    return "\n".join(lines)


def _header(page: Page) -> str:
    if not page.matches:
        return "[no more matches]" if page.offset else "[no matches]"
    of_total = "" if page.total is None else f" of {page.total}"
    return f"[matches {page.offset + 1}-{page.offset + len(page.matches)}{of_total}]"


def _focus(match: Match) -> int:
    """Return the column to keep in the middle: the match's own, or near its start if long."""
    start, end = match.spans[0] if match.spans else (0, 0)
    return start + min(end - start, COLUMNS - 2) // 2


def cut(text: str, focus: int) -> str:
    text = text.removesuffix("\r")
    if len(text) > COLUMNS:
        start = min(max(0, focus - COLUMNS // 2), len(text) - COLUMNS)
        end = start + COLUMNS
        opening = "…" if start > 0 else ""
        closing = "…" if end < len(text) else ""
        text = opening + text[start + len(opening) : end - len(closing)] + closing
    return printable(text, prose=True)
