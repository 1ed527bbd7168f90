"""The filters that `files`, `find` and `grep` share."""

from __future__ import annotations

from sourcette.core.record import Record

_MEMBERS = """
SELECT p.file FROM communities c JOIN _placements p
ON p.community = coalesce(c.parent, c.id) AND (c.parent IS NULL OR p.subcommunity = c.id)
WHERE c.name = ?
"""
_USERS = """
SELECT source_id FROM _uses WHERE target_id IN
    (SELECT id FROM files WHERE project IN (SELECT name FROM projects) AND path = ?)
UNION ALL
SELECT source_id FROM _imports WHERE target_id IN (SELECT id FROM packages WHERE name = ?)
"""


def clean_path(path: str) -> str:
    """Return a project-relative path as the tables spell it: `./a/b/` is `a/b`."""
    return "/".join(part for part in path.split("/") if part not in ("", ".")) or "."


class FileFilter(Record):
    project: str | None = None
    directory: str | None = None
    """This folder and all below it."""
    extension: str | None = None
    language: str | None = None
    contains: str | None = None
    """Part of the path, in any letter case."""
    community: str | None = None
    """The name of a community of either level."""
    dependents_of: str | None = None
    """A path or package name: only the files that use it."""
    terms: str | None = None
    """As typed in a search box, such as `path:src -lang:go`: see `core/strings/search_terms.py`."""

    def stages(self) -> list[str]:
        """Return the stages, beyond `files`, whose tables this filter reads."""
        needs = {"analysis": self.community, "graph": self.dependents_of}
        return [stage for stage, value in needs.items() if value]

    def where(self, files: str = "files") -> tuple[str, list[str]]:
        """Return an SQL condition on the table called `files`, and its parameters."""
        terms = ["1"]
        values: list[str] = []

        def require(term: str, *parameters: str) -> None:
            terms.append(term)
            values.extend(parameters)

        if self.project is not None:
            require(f"{files}.project = ?", self.project)
        if self.directory is not None and (folder := clean_path(self.directory)) != ".":
            # `0` is the character after `/`, so this range is all that starts with `folder/`.
            require(f"{files}.path > ? AND {files}.path < ?", folder + "/", folder + "0")
        if self.extension is not None:
            dotted = "." + self.extension.removeprefix(".") if self.extension else ""
            require(f"{files}.extension = ? COLLATE NOCASE", dotted)
        if self.language is not None:
            from sourcette.core.kinds.languages import language_name

            require(f"{files}.language = ?", language_name(self.language))
        if self.contains is not None:
            require(f"instr(lower({files}.path), lower(?))", self.contains)
        if self.community is not None:
            require(f"{files}.id IN ({_MEMBERS})", self.community)
        if self.dependents_of is not None:
            require(f"{files}.id IN ({_USERS})", clean_path(self.dependents_of), self.dependents_of)
        if self.terms:
            for term, parameters in _typed_conditions(self.terms, files):
                require(term, *parameters)
        return " AND ".join(terms), values


def _typed_conditions(text: str, files: str) -> list[tuple[str, list[str]]]:
    """A file must pass every `path:`, but only one of several `lang:` or `project:`."""
    from sourcette.core.kinds.languages import language_name
    from sourcette.core.strings.search_terms import parse_terms

    conditions: list[tuple[str, list[str]]] = []
    choices: dict[tuple[str, str], list[str]] = {}
    for key, value, negated in parse_terms(text):
        negation = "NOT" if negated else ""
        if key == "path":
            condition = f"lower('/' || {files}.path) {negation} GLOB lower(?)"
            conditions.append((condition, [_path_glob(value)]))
        elif key == "lang":
            choices.setdefault(("language", negation), []).append(language_name(value))
        else:
            choices.setdefault(("project", negation), []).append(value)
    for (column, negation), values in choices.items():
        marks = ", ".join("?" * len(values))
        conditions.append((f"coalesce({files}.{column}, '') {negation} IN ({marks})", values))
    return conditions


def _path_glob(typed: str) -> str:
    """Return a pattern for a path with a slash in front.

    What was typed is any part of the path, or with a `*` its last names. `^` and `$` tie it to the
    start and the end.
    """
    middle = typed.removeprefix("^").removesuffix("$").replace("\\.", ".").replace("**/", "*")
    is_glob = "*" in middle
    start = "/" if typed.startswith("^") else "*/" if is_glob else "*"
    end = "" if is_glob or typed.endswith("$") else "*"
    return start + middle.replace("[", "[[]") + end
