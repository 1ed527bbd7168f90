"""What all rules share: their options, their scope, and the `Violation`s that they find."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, ClassVar

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.globs import folder_glob
from sourcette.core.strings.units import counted
from sourcette.rules.version import Earlier, Use, Version

Globs = tuple[str, ...]
_OTHER_PEOPLES = ("vendored", "generated")


@dataclass(frozen=True)
class Violation:
    rule: str
    project: str
    path: str
    line: int | None
    message: str
    subject: str
    """What is wrong in `path`, in words that do not change when lines move: the file or package
    that is used, the function that is too complex, the text that matches."""
    amount: int = 1
    """A violation that was accepted is new again once this has grown."""
    quote: str = field(default="", repr=False)
    """The text that a pattern matched. It may be a secret, so it is compared and never shown."""


class Rule(ABC):
    """One `[[rule]]`. The constructor checks what can be checked without the index."""

    STAGES: ClassVar[tuple[str, ...]] = ("graph",)
    OPTIONS: ClassVar[tuple[str, ...]] = ()
    """The keys that it takes besides its own and `COMMON_OPTIONS`."""
    COMMON_OPTIONS = ("name", "except", "type_only", "deferred", "imports_only")

    def __init__(self, name: str, place: str, options: Mapping[str, Any], value: Any) -> None:
        self.name, self._place = name, place
        self._exceptions = self._globs("except", options["except"]) if "except" in options else ()
        self._files = self._globs("files", options["files"]) if "files" in options else ()
        self._type_only = self._switch("type_only", options, default=True)
        self._deferred = self._switch("deferred", options, default=True)
        self._imports_only = self._switch("imports_only", options, default=False)
        self._read(value)

    @abstractmethod
    def _read(self, value: Any) -> None:
        """Take the value of the rule's own key."""

    @abstractmethod
    def violations(self, version: Version) -> Iterable[Violation]:
        """Find all that breaks the rule. This is what a baseline records."""

    def earlier_violations(self, earlier: Earlier, today: list[Violation]) -> Iterable[Violation]:
        """Find what broke the rule at an earlier commit; at least, those of `today` that did."""
        return self.violations(earlier.version)

    def explain(
        self, version: Version, new: list[Violation], before: Version | None
    ) -> list[Violation]:
        """Return the violations that are not accepted, as the user is to see them."""
        return new

    def scope(self, version: Version) -> set[str]:
        """Return the files whose content the rule is about."""
        if self._files:
            chosen = version.matching(self._files)
        else:
            chosen = {path for path, f in version.files.items() if f.role not in _OTHER_PEOPLES}
        return chosen - self._excepted(version)

    def validate(self, version: Version) -> list[str]:
        """Refuse a rule that would pass because it names nothing. Return any notices."""
        self._must_match(version, "files", self._files)
        packages = version.packages()
        self._must_match(version, "except", [e for e in self._exceptions if e not in packages])
        return []

    def error(self, problem: str) -> SourcetteError:
        return SourcetteError(f"{self._place}: rule {self.name!r}: {problem}")

    def _excepted(self, version: Version) -> set[str]:
        return version.matching(self._exceptions)

    def _uses(self, version: Version) -> Iterator[Use]:
        """Yield the uses between files that count for this rule."""
        return self._counted(version, version.imports if self._imports_only else version.uses)

    def _describe(self, version: Version, use: Use) -> tuple[int | None, str]:
        """Return the line of a use, and words such as "uses render from web/view.py"."""
        line, name = (use.line, None) if self._imports_only else version.reference(use)
        words = f"uses {name} from {use.target}" if name else f"imports {use.target}"
        if use.type_only:
            words += " as a type"
        if name and use.refs > 1:
            words += f" ({counted(use.refs, 'reference')})"
        return line, words

    def _counted(self, version: Version, uses: Iterable[Use]) -> Iterator[Use]:
        """Leave out the uses that the options except, at either end."""
        excepted = self._excepted(version).union(self._exceptions)
        for use in uses:
            left_out = (use.type_only and not self._type_only) or (
                use.deferred and not self._deferred
            )
            if not left_out and use.source not in excepted and use.target not in excepted:
                yield use

    def _violation(self, version: Version, use: Use, message: str) -> Violation:
        project = version.project.name
        return Violation(self.name, project, use.source, use.line, message, use.target)

    def _must_match(self, version: Version, key: str, globs: Sequence[str]) -> None:
        for glob in globs:
            if not version.named_by(glob.removeprefix("!")):
                hint = nearest_folder(version, glob)
                remedy = f"did you mean '{hint}'?" if hint else "globs start at the project's root"
                raise self.error(f"{key} '{glob}' matches no indexed file; {remedy}")

    def _globs(self, key: str, value: Any) -> Globs:
        globs = [value] if isinstance(value, str) else value
        is_list = isinstance(globs, list) and globs
        if not is_list or not all(isinstance(glob, str) and glob.strip("!/ ") for glob in globs):
            raise self.error(f'{key} must be a glob such as "src/**", or a list of them')
        return tuple(map(_from_root, globs))

    def _switch(self, key: str, options: Mapping[str, Any], *, default: bool) -> bool:
        value = options.get(key, default)
        if not isinstance(value, bool):
            raise self.error(f"{key} must be true or false")
        return value


def _from_root(glob: str) -> str:
    """Read `./src` as `/src`, which is how a `.gitignore` says it."""
    negation = "!" if glob.startswith("!") else ""
    rest = glob.removeprefix("!")
    return negation + (rest[1:] if rest.startswith("./") else rest)


def nearest_folder(version: Version, glob: str) -> str | None:
    """Return a glob for the folder that a mistyped one may mean."""
    typed = glob.strip("!/*")
    folders = {path[:at] for path in version.files for at, c in enumerate(path) if c == "/"}
    deeper = sorted((folder for folder in folders if folder.endswith(f"/{typed}")), key=len)
    close = deeper or get_close_matches(typed, sorted(folders), n=1, cutoff=0.66)
    return folder_glob(close[0]) if close else None
