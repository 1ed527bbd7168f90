"""Definitions that nothing refers to. The list is meant to be true rather than long.

A definition in a source file is listed only if all of this holds:

1. Nothing outside it refers to it or to one of its members, certainly or possibly.
2. Nothing can call it unnamed: it is no entry point, has no decorator that may register it, and
   neither overrides a method nor extends a type by which a framework might find it.
3. It is not what a library offers to its users. A package that is built to be run offers nothing.
4. Its name occurs only in its own lines and in the comment above them. That covers templates,
   settings, languages that are not parsed and uses that were not resolved.
5. No text puts such a name together, as `"copy_#{part}"` does. Nor is it one of a series of such
   names. If it is a method, its class neither calls its own methods by name nor is handed to a
   framework in a setting.

Without the source the last two cannot be checked, and the row is not `confirmed`.
"""

import json
import re
from collections import Counter
from functools import cached_property
from sqlite3 import Connection
from string import digits
from typing import NamedTuple

from sourcette.core.kinds.entry_points import PROGRAM, entry_kind, may_register
from sourcette.core.strings.words import words
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.coverage import has_all_references
from sourcette.queries.findings.borrowed import borrowed_folders, borrowed_notices
from sourcette.queries.findings.mentions import CALLS_BY_STRING, Definition, Mentions
from sourcette.queries.findings.published import Published
from sourcette.queries.graph.definitions import with_members
from sourcette.store.projects import Project, outline_notice, partial_notice
from sourcette.store.source_code import IS_SOURCE
from sourcette.store.sources import Sources
from sourcette.store.value_lists import AMONG, listed

_COLUMNS = {
    "path": str, "line": int, "kind": str, "name": str, "qualified_name": str, "lines": int,
    "confirmed": bool,
}  # fmt: skip
_TYPES = ("class", "interface", "struct", "enum", "trait", "type")
_SHORTEST_SERIES = 4
_CHOSEN_BY_TYPE = re.compile(r"\b(implicit|given)\b")
_IMPLICIT_INTERFACES = ("go", "rust")
"""A method's own text does not say whether an interface from elsewhere asks for it."""
_EXPORTS_BY_FILE = ("javascript", "typescript")
_ASSIGNS_METHODS = (*_EXPORTS_BY_FILE, "vue", "svelte", "astro")
_CALLED_BY_HOSTS = ("lua", "elixir")
"""A host program or a behaviour calls public functions that nothing marks as its callbacks."""
_EXPORTS_BY_CUSTOM = ("python", "ruby", "php")
"""Nearly everything is public, so only the documents say what is meant for users."""


class _Candidate(NamedTuple):
    id: int
    file: int
    path: str
    language: str
    line: int | None
    lines: int | None
    kind: str
    name: str
    qualified_name: str
    modifiers: str
    decorators: str
    bases: str
    exported: bool | None
    name_col: int | None

    @property
    def place(self) -> Definition:
        return Definition(self.name, self.path, self.line, self.lines)

    @property
    def is_private(self) -> bool:
        """A leading underscore, or Ruby's `private`, does not stop a method from overriding."""
        is_marked = "private" in self.modifiers and self.language != "ruby"
        return is_marked or self.name.startswith("#")


@needs("graph")
def unreferenced(db: Connection, projects: list[Project], location: str) -> Table:
    """Return the definitions that nothing refers to, in order of path and line."""
    sources = Sources(db, location)
    notices = borrowed_notices(db, projects)

    def rows(project: Project) -> list[tuple[object, ...]]:
        judge = _Judge(db, project)
        borrowed = borrowed_folders(db, project)
        own = (each for each in _candidates(db, project) if not each.path.startswith(borrowed))
        found = [each for each in own if judge.is_unused(each)]
        if outlined := outline_notice(db, project):  # An enum may be used through its members.
            found = [each for each in found if (each.language, each.kind) != ("c", "enum")]
            notices.append(outlined)
        mentions = Mentions(db, project, sources, [each.place for each in found])
        if mentions.has_source:
            found = [each for each in found if not judge.is_mentioned(each, mentions)]
            found = _without_series(found)
        elif found:
            found = [each for each in found if judge.is_sure_without_source(each)]
            notices.append(f"{project.name} has no source here, so its rows are not confirmed")
        if project.partial:
            notices.append(partial_notice(db, project))
        types = {(each.file, each.qualified_name) for each in found}
        return [
            (c.path, c.line, c.kind, c.name, c.qualified_name, c.lines, mentions.has_source)
            for c in found
            if (c.file, c.qualified_name.rpartition(".")[0]) not in types  # Its type says it all.
        ]

    return per_project(projects, _COLUMNS, rows, notices)


def _candidates(db: Connection, project: Project) -> list[_Candidate]:
    """Return the definitions to which no other file refers, and that override nothing."""
    rows = db.execute(
        "SELECT n.id, f.id, f.path, language, line, end_line - line + 1, n.kind, n.name,"
        " qualified_name, coalesce(modifiers, ''), coalesce(decorators, '[]'),"
        " coalesce(bases, '[]'), exported, name_col"
        f" FROM files f CROSS JOIN nodes n ON n.file = f.id WHERE f.project = ? AND {IS_SOURCE}"
        " AND n.kind NOT IN ('macro', 'module', 'field')"
        " AND modifiers IS NOT 'component'"  # It is a whole file, which a path can load.
        # Any program may read a script's variables, and `cmd_$1` may call its functions.
        " AND language <> 'shell'"
        " AND language <> 'sql'"  # Programs name its tables in strings.
        # A style sheet's variable may be there to set one of a library's.
        " AND NOT (n.kind = 'variable' AND language IN ('scss', 'less', 'vue', 'svelte', 'astro')"
        "  AND substr(n.name, 1, 1) IN ('$', '@'))"
        " AND NOT EXISTS (SELECT 1 FROM _edges WHERE target = n.id AND kind <> 'contains'"
        "  AND source <> n.id)"
        " AND NOT EXISTS (SELECT 1 FROM _edges WHERE source = n.id"
        "  AND kind IN ('inherits', 'overrides'))"
        " AND NOT EXISTS (SELECT 1 FROM _refs r WHERE target = n.id AND r.file <> f.id)"
        " ORDER BY f.path, line, qualified_name",
        (project.name,),
    )
    return list(map(_Candidate._make, rows))


class _Judge:
    """Decides whether a candidate of one project is unused."""

    def __init__(self, db: Connection, project: Project) -> None:
        self._db, self._project = db, project
        self._published = Published(db, project)

    def is_unused(self, candidate: _Candidate) -> bool:
        return not (
            self._is_called_unnamed(candidate)
            or self._is_offered(candidate)
            or self._is_used_from_outside(candidate)
        )

    def is_sure_without_source(self, candidate: _Candidate) -> bool:
        if not has_all_references(self._db, self._project):
            return candidate.kind != "method"  # Most calls of methods are missing.
        sql = "SELECT 1 FROM _unresolved WHERE name = ? AND file BETWEEN ? AND ?"
        return not self._db.execute(sql, (candidate.name, *self._project.ids)).fetchone()

    def is_mentioned(self, candidate: _Candidate, mentions: Mentions) -> bool:
        """Tell whether the project's text shows a use that the graph does not."""
        name = candidate.name
        if (
            not mentions.is_only_defined(name)
            or mentions.may_be_put_together(name, candidate.language)
            or (candidate.exported and mentions.is_documented(name))
            or mentions.acts_unnamed(candidate.place)
        ):
            return True
        if candidate.kind != "method":
            return False
        heirs = () if candidate.is_private else self._heirs(candidate.id)
        return mentions.calls_methods_by_name(candidate.path) or any(
            map(mentions.is_configured, heirs)
        )

    def _heirs(self, method: int) -> list[str]:
        """Return the names of a method's type and of all that extend it."""
        rows = self._db.execute(
            "WITH RECURSIVE below (id) AS"
            " (SELECT source FROM _edges WHERE target = ? AND kind = 'contains' UNION"
            "  SELECT source FROM below CROSS JOIN _edges ON target = id AND kind = 'inherits')"
            " SELECT name FROM below CROSS JOIN nodes USING (id)",
            (method,),
        )
        return [name for (name,) in rows]

    def _is_used_from_outside(self, candidate: _Candidate) -> bool:
        """A member's use counts, as does one with a decorator: both keep their type alive."""
        inside = with_members(self._db, [candidate.id])
        members = inside if candidate.kind in _TYPES else [candidate.id]
        sql = f"SELECT 1 FROM refs WHERE target {AMONG} AND +source NOT {AMONG}"
        if self._db.execute(sql, (listed(members), listed(inside))).fetchone():
            return True
        sql = f"SELECT qualified_name, coalesce(decorators, '[]') FROM nodes WHERE id {AMONG}"
        return any(
            entry_kind(candidate.path, name) == PROGRAM or _may_register(decorators)
            for name, decorators in self._db.execute(sql, (listed(members),))
        )

    def _is_called_unnamed(self, candidate: _Candidate) -> bool:
        decorators = json.loads(candidate.decorators)
        if entry_kind(candidate.path, candidate.qualified_name, decorators, candidate.modifiers):
            return True
        if _may_register(candidate.decorators) or _CHOSEN_BY_TYPE.search(candidate.modifiers):
            return True
        if candidate.kind in ("class", "struct"):
            # Python's frameworks read a class's options from an inner one, such as `Meta`.
            is_inner = candidate.language == "python" and "." in candidate.qualified_name
            return is_inner or bool(json.loads(candidate.bases))
        if candidate.kind == "variable" and self._may_be_a_setting(candidate):
            return True
        if candidate.kind == "variable":  # As in `action = register(...)`.
            sql = "SELECT 1 FROM _edges WHERE source = ? AND kind = 'calls'"
            return bool(self._db.execute(sql, (candidate.id,)).fetchone())
        if candidate.kind == "function" and candidate.language == "ruby":
            # Indented, it is in a block that adds it to some class, as `Module.new do` does.
            return (candidate.name_col or 0) > len("def ") + 1
        if candidate.kind != "method":
            return False
        if candidate.language in _IMPLICIT_INTERFACES:
            return candidate.language == "rust" or candidate.exported is not False
        if candidate.qualified_name.endswith(f"{candidate.name}.{candidate.name}"):
            return True  # A constructor.
        if candidate.language in _ASSIGNS_METHODS and candidate.qualified_name.count(".") > 1:
            return True  # As in `button.onclick = ...`, inside a class or a component.
        if candidate.language == "ruby" and self._patches_a_library(candidate):
            return True
        if candidate.is_private:
            return False
        return self._has_unknown_supertype(candidate.id) or self._may_be_handed_over(candidate)

    def _may_be_handed_over(self, method: _Candidate) -> bool:
        """Tell whether the project calls no method of an object that needs no declared interface.

        It is then made for a library to call.
        """
        if method.language not in _EXPORTS_BY_CUSTOM or method.name.startswith("_"):
            return False
        sql = (
            "SELECT member.id, member.qualified_name FROM _edges up"
            " CROSS JOIN _edges down ON down.source = up.source AND down.kind = 'contains'"
            " CROSS JOIN nodes member ON member.id = down.target AND member.kind = 'method'"
            " WHERE up.target = ? AND up.kind = 'contains'"
        )
        members = dict(self._db.execute(sql, (method.id,)))
        plain = [id for id, name in members.items() if not entry_kind(method.path, name)]
        sql = f"SELECT 1 FROM refs WHERE target {AMONG} AND +source NOT {AMONG}"
        return not self._db.execute(sql, (listed(plain), listed(list(members)))).fetchone()

    def _may_be_a_setting(self, variable: _Candidate) -> bool:
        """Frameworks read PHP's constants, and the variables of Python modules they load."""
        if variable.language != "python" or not variable.exported:
            return variable.language == "php"
        sql = "SELECT 1 FROM _uses WHERE target_id = ?"
        is_imported = self._db.execute(sql, (variable.file,)).fetchone()
        return not (is_imported and variable.name.isupper())

    def _patches_a_library(self, method: _Candidate) -> bool:
        """Tell whether a method is in a module that is named as a library is, like `Net::HTTP`."""
        return method.qualified_name.partition(".")[0].lower() in self._libraries

    @cached_property
    def _libraries(self) -> set[str]:
        sql = (
            "SELECT name FROM packages"
            " WHERE id BETWEEN ? AND ? AND ecosystem = 'ruby' AND status <> 'published'"
        )
        names = self._db.execute(sql, self._project.ids)
        return {re.split("[/-]", name)[0].replace("_", "") for (name,) in names}

    def _has_unknown_supertype(self, method: int) -> bool:
        """Tell whether a method's type, or one above it, extends one that is not in the project."""
        family = self._db.execute(
            "WITH RECURSIVE above (id) AS"
            " (SELECT source FROM _edges WHERE target = ? AND kind = 'contains' UNION"
            "  SELECT target FROM above CROSS JOIN _edges ON source = id AND kind = 'inherits')"
            " SELECT kind, coalesce(json_array_length(bases), 0),"
            " (SELECT count(*) FROM _edges e WHERE source = id AND e.kind = 'inherits')"
            " FROM above CROSS JOIN nodes USING (id)",
            (method,),
        ).fetchall()
        # A method of an object literal, or of an anonymous class, is made for another to call.
        # That of a trait may override one in whichever class takes the trait in.
        return any(
            kind == "trait" or kind not in (*_TYPES, "module") or written > known
            for kind, written, known in family
        )

    def _is_offered(self, candidate: _Candidate) -> bool:
        """Tell whether the project's users may call it."""
        if not candidate.exported:
            return False
        if candidate.language in _CALLED_BY_HOSTS:
            return True
        if candidate.language in _EXPORTS_BY_FILE:
            return self._is_entry_or_passed_on(candidate.file)
        if candidate.language in _EXPORTS_BY_CUSTOM or "/internal/" in f"/{candidate.path}":
            return False
        return self._published.is_in_library(candidate.path)

    def _is_entry_or_passed_on(self, file: int) -> bool:
        """Tell whether nothing in the project loads a file, or one takes all that it exports."""
        sql = "SELECT count(*), coalesce(min(refs), 0) FROM _uses WHERE target_id = ?"
        users, fewest_references = self._db.execute(sql, (file,)).fetchone()
        return not users or fewest_references <= 1


def _without_series(found: list[_Candidate]) -> list[_Candidate]:
    """Leave out the many unused functions of one file whose names start or end with one word.

    In a language that can call by strings, something probably finds such a series by its rule.
    """

    def ends(each: _Candidate) -> list[tuple[int, int, str]]:
        parts = words(each.name)
        if each.language not in CALLS_BY_STRING or each.kind == "variable" or not parts:
            return []
        return [(each.file, end, parts[end].rstrip(digits)) for end in (0, -1)]

    counts = Counter(end for each in found for end in ends(each))
    return [each for each in found if all(counts[end] < _SHORTEST_SERIES for end in ends(each))]


def _may_register(decorators: str) -> bool:
    return any(map(may_register, json.loads(decorators)))
