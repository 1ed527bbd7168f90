"""What a project declares about its own files, in `.gitattributes` and in the `roles` setting.

The attributes are those that GitHub's Linguist and GitLab read: `linguist-generated`,
`linguist-vendored`, `linguist-documentation`, `linguist-language` and `gitlab-generated`.
"""

import os
import re
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from sourcette.core.decoding import decode
from sourcette.core.kinds.languages import LANGUAGES, language_name
from sourcette.core.settings import ROLES
from sourcette.core.strings.globs import covers_path, matches_path
from sourcette.store.run import Run
from sourcette.store.sources import read_text

_ROLE_ATTRIBUTES = {
    "linguist-generated": "generated",
    "gitlab-generated": "generated",
    "linguist-vendored": "vendored",
    "linguist-documentation": "docs",
}
_LANGUAGE_ATTRIBUTE = "linguist-language"
_LINE = re.compile(r'\s*(?:"([^"]*)"|([^\s#]\S*))\s+(.*)')
"""A glob, in quotes or not, and its attributes."""
_VALUES_BY_SIGN = {"-": "false", "!": None}
"""What `-attribute` and `!attribute` mean."""
_MAX_BYTES = 1_000_000


class _Attribute(NamedTuple):
    folder: str
    """Of the `.gitattributes` file, with a closing slash; empty at the top."""
    glob: str
    name: str
    value: str | None
    """`true`, `false` or a language. None takes back what an earlier line said."""


class Declarations(NamedTuple):
    attributes: tuple[_Attribute, ...] = ()
    settings: tuple[str, ...] = ()
    """Each is `ROLE:GLOB`. In both lists a later entry overrules an earlier one."""

    def roles(self, path: str) -> dict[str, bool]:
        """Return the roles that a file is declared to have (true) or not to have (false)."""
        for entry in reversed(self.settings):
            role, _, glob = entry.partition(":")
            if covers_path(glob, path):
                return {each: each == role for each in ROLES}
        return {
            _ROLE_ATTRIBUTES[name]: value != "false"
            for name, value in self._attributes_of(path).items()
            if name in _ROLE_ATTRIBUTES and value is not None
        }

    def language(self, path: str) -> str | None:
        """Return the language that a file is declared to be in, if it is one that we name."""
        declared = self._attributes_of(path).get(_LANGUAGE_ATTRIBUTE)
        name = language_name(declared) if declared else None
        return name if name in LANGUAGES else None

    def _attributes_of(self, path: str) -> dict[str, str | None]:
        return {
            name: value
            for folder, glob, name, value in self.attributes
            if path.startswith(folder) and matches_path(glob, path.removeprefix(folder))
        }


def read_declarations(run: Run) -> Declarations:
    return Declarations(_read_attributes(run), run.settings.roles)


def follow_declarations(run: Run) -> Declarations:
    """Return what the project declares now. If that is news, have every file read again."""
    declarations = read_declarations(run)
    digest = xxh3_64_hexdigest(ascii(declarations).encode())
    if run.recall("declarations") != digest:
        with run.transaction():
            run.db.execute(
                "UPDATE _entries SET state = 'unread'"
                " WHERE id BETWEEN ? AND ? AND state NOT IN ('directory', 'secret', 'unread')",
                run.project.ids,
            )
            run.remember("declarations", digest)
    return declarations


def _read_attributes(run: Run) -> tuple[_Attribute, ...]:
    rows = run.db.execute(
        "SELECT f.path, e.path FROM files f CROSS JOIN _entries e USING (id)"
        " WHERE extension = '' AND id BETWEEN ? AND ? AND name = '.gitattributes'"
        " ORDER BY length(f.path), f.path",  # A deeper file overrules those above it.
        run.project.ids,
    )
    attributes: list[_Attribute] = []
    for path, raw_path in rows.fetchall():
        try:
            text = read_text(os.fsencode(run.project.root or "") + b"/" + raw_path, _MAX_BYTES)
        except OSError:
            continue  # It is listed as unreadable when its turn comes to be read.
        attributes += _parse(path.removesuffix(".gitattributes"), decode(text))
    return tuple(attributes)


def _parse(folder: str, text: str) -> list[_Attribute]:
    attributes = []
    for line in filter(None, map(_LINE.match, text.splitlines())):
        glob = (line[1] or line[2] or "").replace("[[:space:]]", " ")
        for word in line[3].split():
            name, _, given = word.lstrip("-!").partition("=")
            if name in _ROLE_ATTRIBUTES or name == _LANGUAGE_ATTRIBUTE:
                value = _VALUES_BY_SIGN.get(word[0], given or "true")
                attributes.append(_Attribute(folder, glob, name, value))
    return attributes
