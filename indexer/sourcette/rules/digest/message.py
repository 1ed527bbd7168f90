"""Digests as one short Markdown message."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote, urlencode

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.markdown import code, plain
from sourcette.core.strings.units import counted
from sourcette.rules.digest.changes import BETTER, KINDS, NEWS, REVIEW, WORSE, Change
from sourcette.rules.digest.gathering import Digest, importance, notices_of

_HEADINGS = {WORSE: "Worse", NEWS: "Dependencies", BETTER: "Better", REVIEW: "For the review"}
_IN_ONE_LINE = {"test to run": "Tests to run, the likeliest first", "reviewer": "Ask"}
_MOST_OF_A_KIND = 5
_MOST_IN_ONE_LINE = 8
_MOST_NOTICES = 5


def checked_address(url: str | None) -> str | None:
    """Return the address of an index's pages in a form that is safe inside a Markdown link."""
    if url is None:
        return None
    if not url.lower().startswith(("http://", "https://")):
        raise SourcetteError(f"{url!r} is not an address; write it like https://example.org/index")
    return quote(url.partition("/-/")[0].rstrip("/"), safe=":/%@[]")


def as_markdown(digests: Sequence[Digest], url: str | None = None) -> str:
    """Return the message: one line if nothing of note has changed. `url` is where the pages are."""
    done = [each for each in digests if not each.error]
    subject = plain(done[0].project) if len(digests) == 1 else counted(len(done), "project")
    starts = sorted({each.since for each in done})
    since = starts[0] if len(starts) == 1 else f"between {starts[0]} and {starts[-1]}"
    commits = counted(sum(each.commits for each in done), "commit")
    ranked = sorted(
        ((change, each.project) for each in done for change in each.changes),
        key=lambda pair: importance(pair[0]),
    )
    opening = f"**{subject}** since {plain(since)}: {commits}"
    lines = [f"{opening}." if ranked else f"{opening}, and nothing of note."]
    for section, pairs in groupby(ranked, key=lambda pair: KINDS[pair[0].kind]):
        lines += ["", f"**{_HEADINGS[section]}**", ""]
        for kind, same in groupby(pairs, key=lambda pair: pair[0].kind):
            lines += _bullets(kind, list(same), url, with_project=len(digests) > 1)
    notices = notices_of(digests)
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"and {len(notices) - _MOST_NOTICES:,} more such notices"]
    if notices and ranked:
        lines += ["", *(f"> - {plain(notice)}" for notice in notices)]
    elif notices:
        lines[0] += f" Note: {plain('; '.join(notices))}."
    return "\n".join(lines) + "\n"


def _bullets(
    kind: str, pairs: list[tuple[Change, str]], url: str | None, *, with_project: bool
) -> Iterator[str]:
    most = _MOST_IN_ONE_LINE if kind in _IN_ONE_LINE else _MOST_OF_A_KIND
    items = []
    for change, project in pairs[:most]:
        owner = f"{plain(project)}: " if with_project else ""
        items.append(owner + change.sentence(code, plain) + _pointer(change, project, url))
    if len(pairs) > most:
        items.append(f"and {len(pairs) - most:,} more, which {code('--json')} lists")
    if kind in _IN_ONE_LINE:
        yield f"- {_IN_ONE_LINE[kind]}: {', '.join(items)}"
    else:
        yield from (f"- {item}" for item in items)


def _pointer(change: Change, project: str, url: str | None) -> str:
    """Return where to look: a link to the file's page, or else the line."""
    if change.path is None or change.kind in _IN_ONE_LINE:
        return ""
    if url is None:
        return f" ({code(f'{change.path}:{change.line}')})" if change.line else ""
    query = urlencode({"project": project, "path": change.path})
    anchor = f"#L{change.line}" if change.line else ""
    return f" ([open]({url}/-/file?{query}{anchor}))"
