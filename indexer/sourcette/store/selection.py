"""The filters that `files`, `find` and `grep` share."""

from __future__ import annotations

from sourcette.core.record import Record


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

    def stages(self) -> list[str]:
        """Return the stages, beyond `files`, whose tables this filter reads."""
        needs = {"analysis": self.community, "graph": self.dependents_of}
        return [stage for stage, value in needs.items() if value]

    def where(self, files: str = "files") -> tuple[str, list[str]]:
        """Return an SQL condition on the table called `files`, and its parameters."""
        terms: list[tuple[str, list[str]]] = [("1", [])]
        if self.project is not None:
            terms.append(("{f}.project = ?", [self.project]))
        if self.directory is not None and (folder := clean_path(self.directory)) != ".":
            terms.append(("{f}.path > ? AND {f}.path < ?", [folder + "/", folder + "0"]))
        if self.extension is not None:
            dotted = self.extension and "." + self.extension.removeprefix(".")
            terms.append(("{f}.extension = ? COLLATE NOCASE", [dotted]))
        if self.language is not None:
            from sourcette.core.languages import language_name

            terms.append(("{f}.language = ?", [language_name(self.language)]))
        if self.contains is not None:
            terms.append(("instr(lower({f}.path), lower(?))", [self.contains]))
        if self.community is not None:
            members = (
                "SELECT p.file FROM communities c JOIN _placements p"
                " ON p.community = coalesce(c.parent, c.id)"
                " AND (c.parent IS NULL OR p.subcommunity = c.id) WHERE c.name = ?"
            )
            terms.append((f"{{f}}.id IN ({members})", [self.community]))
        if self.dependents_of is not None:
            users = (
                "SELECT source_id FROM _uses WHERE target_id IN (SELECT id FROM files"
                " WHERE project IN (SELECT name FROM projects) AND path = ?)"
                " UNION ALL SELECT source_id FROM imports"
                " WHERE target_id IN (SELECT id FROM packages WHERE name = ?)"
            )
            target = self.dependents_of
            terms.append((f"{{f}}.id IN ({users})", [clean_path(target), target]))
        sql = " AND ".join(term.format(f=files) for term, _ in terms)
        return sql, [value for _, values in terms for value in values]
