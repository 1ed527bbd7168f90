"""Rules on what may use what: `forbid`, `layers`, `independent` and `undeclared`."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from sourcette.core.kinds.languages import language_of
from sourcette.queries.findings.packages import undeclared_notices, unsupplied_imports
from sourcette.rules.kinds.base import Globs, Rule, Violation, nearest_folder
from sourcette.rules.version import Use, Version

_SEPARATORS = (".", "/", "::", "\\")
"""Between the name of a package and the name of a part of it, in one language or another."""


class _OnUses(Rule):
    """A rule whose violations are uses. Their messages are finished only if they are shown."""

    def explain(
        self, version: Version, new: list[Violation], before: Version | None
    ) -> list[Violation]:
        uses = {(use.source, use.target): use for use in self._uses(version)} if new else {}
        explained = []
        for violation in new:
            if use := uses.get((violation.path, violation.subject)):
                line, words = self._describe(version, use)
                explained.append(replace(violation, line=line, message=words + violation.message))
            else:
                explained.append(violation)
        return explained


class Forbid(_OnUses):
    def _read(self, value: Any) -> None:
        if not isinstance(value, dict) or set(value) != {"from", "to"}:
            given = f"; it has {', '.join(value)}" if isinstance(value, dict) and value else ""
            raise self.error(f'write forbid = {{ from = "core/**", to = "web/**" }}{given}')
        self._from, self._to = self._globs("from", value["from"]), self._globs("to", value["to"])

    def scope(self, version: Version) -> set[str]:
        return version.matching(self._from) - self._excepted(version)

    def validate(self, version: Version) -> list[str]:
        self._must_match(version, "from", self._from)
        notices = super().validate(version)
        for name in self._to:
            if not version.named_by(name.removeprefix("!")):
                notices += self._validate_package(version, name)
        names_only_files = all(version.named_by(name.removeprefix("!")) for name in self._to)
        if names_only_files and not version.matching(self._to) - self._excepted(version):
            raise self.error("its exceptions leave no file to check for in `to`")
        return notices

    def _validate_package(self, version: Version, name: str) -> list[str]:
        """A package that nobody imports may well be forbidden, but a slip must not pass for one."""
        known = version.packages()
        if name in version.packages("published"):
            raise self.error(f"to {name!r} is this project's own package; name its folder")
        if any(_is_part_of(package, name) for package in known):
            return []
        if whole := next((package for package in sorted(known) if _is_part_of(name, package)), ""):
            raise self.error(f"to {name!r} is only a part of a package; name all of it, {whole!r}")
        if not _may_be_package(name) or nearest_folder(version, name):
            self._must_match(version, "to", [name])
        if close := get_close_matches(name, sorted(known), n=1, cutoff=0.8):
            raise self.error(f"to {name!r} matches no file or package; did you mean {close[0]!r}?")
        return [f"rule {self.name!r} takes {name!r} for a package, which nothing imports yet"]

    def violations(self, version: Version) -> Iterator[Violation]:
        sources, targets = version.matching(self._from), version.matching(self._to)
        # With `from = "**"`, the files of `to` may still use one another.
        outside = sources - targets if targets < sources else sources
        for use in self._uses(version):
            if use.source in outside and use.target in targets:
                yield self._violation(version, use, "")
        for use in self._counted(version, version.package_uses):
            if use.source in sources and any(_is_part_of(use.target, name) for name in self._to):
                yield self._violation(version, use, f"imports the package {use.target}")


def _is_part_of(name: str, package: str) -> bool:
    return name == package or name.startswith(tuple(package + mark for mark in _SEPARATORS))


def _may_be_package(name: str) -> bool:
    """Tell `requests`, `@scope/ui` and `example.org/lib` from globs and paths of files."""
    first, slash, _ = name.partition("/")
    if any(mark in name for mark in "*?[!") or language_of(name.rpartition("/")[2]):
        return False
    return not slash or first.startswith("@") or "." in first.lstrip(".")


class _OnGroups(_OnUses):
    """A rule on a list of groups of files. A file in several belongs to the smallest."""

    KEY = ""

    def _read(self, value: Any) -> None:
        if not isinstance(value, list) or len(value) < 2:
            raise self.error(f'{self.KEY} must list two or more globs, as in ["cli/**", "core/**"]')
        self._groups: list[Globs] = [self._globs(self.KEY, group) for group in value]

    def _positions(self, version: Version) -> dict[str, int]:
        members = [version.matching(group) for group in self._groups]
        largest_first = sorted(enumerate(members), key=lambda group: -len(group[1]))
        return {path: position for position, paths in largest_first for path in paths}

    def scope(self, version: Version) -> set[str]:
        return self._positions(version).keys() - self._excepted(version)

    def validate(self, version: Version) -> list[str]:
        for group in self._groups:
            self._must_match(version, self.KEY, group)
        positions = self._positions(version)
        taken = set(positions.values())
        if empty := set(range(len(self._groups))) - taken:
            raise self.error(f"every file of {self._title(min(empty))} is also in another entry")
        if len({positions[path] for path in self.scope(version)}) == 1:
            raise self.error("its exceptions leave only one entry, so it cannot fail")
        return super().validate(version)

    def _crossings(self, version: Version) -> Iterator[tuple[Use, int, int]]:
        positions = self._positions(version)
        for use in self._uses(version):
            source, target = positions.get(use.source), positions.get(use.target)
            if source is not None and target is not None and source != target:
                yield use, source, target

    def _title(self, position: int) -> str:
        return ", ".join(self._groups[position])


class Layers(_OnGroups):
    KEY = "layers"

    def violations(self, version: Version) -> Iterator[Violation]:
        for use, source, target in self._crossings(version):
            if target < source:
                why = f", but {self._title(source)} lies below {self._title(target)}"
                yield self._violation(version, use, why)


class Independent(_OnGroups):
    KEY = "independent"

    def violations(self, version: Version) -> Iterator[Violation]:
        for use, source, target in self._crossings(version):
            why = f", but {self._title(source)} must not use {self._title(target)}"
            yield self._violation(version, use, why)


class Undeclared(Rule):
    OPTIONS = ("files",)

    def _read(self, value: Any) -> None:
        if value is not False:
            raise self.error("write undeclared = false; to allow such packages, remove the rule")

    def validate(self, version: Version) -> list[str]:
        db, project = version.db, version.project
        unjudged = undeclared_notices(db, project, unsupplied_imports(db, project))
        return [*super().validate(version), *(f"rule {self.name!r}: {each}" for each in unjudged)]

    def violations(self, version: Version) -> Iterator[Violation]:
        imports = unsupplied_imports(version.db, version.project)
        lacking = {(each.path, each.package): each.manifest for each in imports if not each.doubt}
        scope = self.scope(version)
        for use in self._counted(version, version.package_uses):
            if use.source in scope and (manifest := lacking.get((use.source, use.target))):
                message = f"imports {use.target}, which {manifest} does not declare"
                yield self._violation(version, use, message)
