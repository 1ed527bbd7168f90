"""Python: a distribution is usually imported by its name, and all of an environment's are seen."""

import re
from collections.abc import Iterable, Mapping, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Manifest
from sourcette.stages.graph.manifests.common.requirements import is_for_development
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards

_AFFIXES = re.compile(r"^(?:python3?_|py_?|django_)|(?:_(?:python|py|binary|headless|cffi)|py)$")
_STUBS = re.compile(r"^types_|_stubs$")
_VAGUE_WORDS = frozenset(("python", "py", "django", "client", "sdk", "api", "lib", "core", "utils"))
_FIRST_CHOICES = ("pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "requirements.txt")


class Rules(Ecosystem):
    has_findings = True
    passes_on = True
    extensions = (".py", ".pyx", ".pyi")
    guard = (
        r"^(?:try\s*:|with .*suppress\(|(?:el)?if .*(?:sys\.|platform|os\.name|[vV]ersion"
        r"|TYPE_CHECKING|find_spec|\bPY\d|\b(?:HAS|HAVE|has|have)_|(?:_available|_installed)\b))"
    )

    def completed(self, manifests: dict[str, Manifest]) -> dict[str, Manifest]:
        """What a setup.py computes, it nearly always reads from the requirements files."""
        listed = {
            self.home(path, each) for path, each in manifests.items() if "requirements" in path
        }
        return {
            path: each | {"incomplete": None}
            if folder_of(path) in listed and "roots" in each
            else each
            for path, each in manifests.items()
        }

    def home(self, path: str, manifest: Manifest) -> str:
        """A file such as `deploy/requirements.txt` is for the code around its folder."""
        home = super().home(path, manifest)
        if not path.endswith((".txt", ".in", ".yml", ".yaml")):
            return home
        return next((each for each in upwards(home) if self.layout.holds(each, ".py")), "")

    def main_manifest(self, governing: Sequence[str], homes: Mapping[str, str]) -> str | None:
        """The packages that build the documents are no list of what other code needs."""
        own = [
            path
            for path in governing
            if not re.match(r"docs?/", path.removeprefix(homes[path]).lstrip("/"))
        ]
        return super().main_manifest(own, homes)

    def precedence(self, path: str) -> tuple[int, ...]:
        name = name_of(path)
        rank = _FIRST_CHOICES.index(name) if name in _FIRST_CHOICES else len(_FIRST_CHOICES)
        return (path.count("/"), rank, is_for_development(name), len(path))

    def normal(self, name: str) -> str:
        return name.lower().replace("-", "_")

    def derived_names(self, package: str) -> Iterable[str]:
        name = re.sub(r"[-_.]+", "_", package.lower())
        # `ruamel.yaml` is a part of the namespace `ruamel`.
        names = {name, _AFFIXES.sub("", name), package.partition(".")[0]}
        return [each for each in names if each == name or not self.is_standard(each)]

    def choose(self, name: str, packages: list[str]) -> list[str]:
        exact = [package for package in packages if self.normal(package) == self.normal(name)]
        if self.is_standard(name):
            return exact
        return exact + [package for package in packages if package not in exact]

    def resembles(self, name: str, package: str) -> bool:
        wanted, whole = name.lower().replace("_", ""), re.sub(r"[-_.]+", "_", package.lower())
        if _STUBS.search(whole):
            return False
        words = set(whole.split("_")) - _VAGUE_WORDS
        joined = _AFFIXES.sub("", whole).replace("_", "")
        shorter, longer = sorted((wanted, joined), key=len)
        return wanted in words or (len(shorter) >= 4 and shorter in longer)

    def may_be_local(self, name: str, home: str, manifests: Mapping[str, Manifest]) -> bool:
        """A script may add any folder to `sys.path`, but seldom the inside of a package."""
        if name.endswith(("_pb2", "_pb2_grpc")) or name.startswith("_"):
            return True
        paths = self.namesakes(name)
        packages = self.layout.paths_named(["__init__.py"]) if paths else []
        return any(
            path.endswith(self.extensions) or self.layout.holds(path, ".py")
            for path in paths
            if join(folder_of(path), "__init__.py") not in packages
        )

    def exempts(self, path: str) -> str | None:
        return doubts.SELF_CONTAINED if path.endswith(".ipynb") else None

    def excuses(self, name: str, lines: Sequence[str], line: int) -> str | None:
        if any(each.startswith("# /// script") for each in lines[:line]):
            return doubts.SELF_CONTAINED
        probe = re.compile(
            rf"""(?:importorskip|find_spec|import_module)\(\s*["']{re.escape(name)}\b"""
        )
        is_probed = any(probe.search(each) for each in lines)
        return doubts.GUARDED if is_probed else super().excuses(name, lines, line)
