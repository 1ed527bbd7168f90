"""Summaries made of a subject's own words: doc comments, definitions and imports."""

import sqlite3
from collections.abc import Sequence

from sourcette.core.kinds.languages import language_title
from sourcette.core.strings.units import counted
from sourcette.summaries.comments import first_paragraph, opening_comment, sentence, shortened
from sourcette.summaries.subjects import Community, File, definitions

_DOC_LENGTH = 300
_NAMES = 6


def extract_file(db: sqlite3.Connection, file: File, text: str) -> str:
    """Return the file's opening comment and what it defines. `text` is empty with no source."""
    defined = definitions(db, file)
    doc = opening_comment(text, file.language) or first_paragraph(file.doc or "")
    doc = doc or _definition_doc(defined)
    parts = [sentence(shortened(doc, _DOC_LENGTH))] if doc else []
    if defined:
        parts.append(f"Defines {_listed([name for name, _ in defined])}.")
    return " ".join(parts) or _bare_facts(db, file)


def _definition_doc(defined: Sequence[tuple[str, str | None]]) -> str:
    """Return the doc comment of one of the longest definitions, led by its name."""
    for name, comment in defined[:3]:
        if doc := first_paragraph(comment or ""):
            return doc if doc.startswith(name) else f"{name}: {doc}"
    return ""


def _bare_facts(db: sqlite3.Connection, file: File) -> str:
    if file.lines == 0:
        return "An empty file."
    title = language_title(file.language) if file.language else "File"
    facts = title if title.lower().endswith("file") else f"{title} file"
    if file.lines is not None:
        facts += f" of {counted(file.lines, 'line')}"
    sql = "SELECT coalesce(specifier, target) FROM imports WHERE source_id = ? ORDER BY line, 1"
    imported = list(dict.fromkeys(name for (name,) in db.execute(sql, (file.id,))))
    return f"{facts} that imports {_listed(imported)}." if imported else f"{facts}."


def extract_community(community: Community) -> str:
    """Return its central files and its words. It has no figures, which would go out of date."""
    central = []
    for path, summary in community.central[:3]:
        lead = shortened((summary or "").partition(". ")[0], 120).removesuffix(".")
        central.append(f"{path} ({lead})" if lead else path)
    parts = [f"Centred on {_listed(central, 400)}."]
    if community.terms:
        parts.append(f"Distinctive words: {', '.join(community.terms.split()[:_NAMES])}.")
    return " ".join(parts)


def _listed(names: Sequence[str], length: int = 80) -> str:
    shown = [shortened(name, length) for name in names[:_NAMES]]
    if len(names) > _NAMES:
        shown.append(f"{len(names) - _NAMES:,} more")
    *others, last = shown
    return f"{', '.join(others)} and {last}" if others else last
