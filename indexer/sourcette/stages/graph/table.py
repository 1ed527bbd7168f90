"""The languages and manifests that the graph stage reads. Their modules load on first use."""

import importlib
import re
from types import ModuleType

LANGUAGES = {
    # Name in core/languages.py: module in languages/, ecosystem
    "python": ("python", "python"),
    "jupyter": ("python", "python"),
    "c": ("c", "c"),
    "cpp": ("c", "c"),
    "javascript": ("javascript", "npm"),
    "typescript": ("javascript", "npm"),
    "go": ("go", "go"),
    "rust": ("rust", "cargo"),
    "java": ("java", "jvm"),
    "kotlin": ("kotlin", "jvm"),
    "csharp": ("csharp", "dotnet"),
    "ruby": ("ruby", "ruby"),
    "php": ("php", "php"),
    "html": ("web", "web"),
    "css": ("web", "web"),
}
"""A module has an `Extraction` class. The first one of an ecosystem has its `Resolution`."""

_MANIFESTS = {
    "python": r"pyproject\.toml|setup\.cfg|setup\.py|pipfile"
    r"|[^/]*requirements[^/]*\.(?:txt|in)|requirements/[^/]+\.(?:txt|in)",
    "c": r"compile_commands\.json|compile_flags\.txt|cmakelists\.txt|(?:gnu)?makefile(?:\.am)?"
    r"|kbuild|meson\.build",
    "go": r"go\.mod|go\.work",
    "cargo": r"cargo\.toml",
    "jvm": r"pom\.xml|build\.gradle(?:\.kts)?|[^/]*\.versions\.toml",
    "dotnet": r"[^/]*\.csproj|directory\.\w+\.props|packages\.config",
    "ruby": r"gemfile|gems\.rb|[^/]*\.gemspec",
    "php": r"composer\.json",
    # A tsconfig can extend a file of any name. This comes last, so that the others win.
    "npm": r"[^/]*\.json|pnpm-workspace\.yaml",
}
_MANIFEST = re.compile(
    "(?:^|/)(?:" + "|".join(f"(?P<{name}>{names})" for name, names in _MANIFESTS.items()) + ")$",
    re.I,
)


def language_module(language: str) -> ModuleType:
    return importlib.import_module(f"sourcette.stages.graph.languages.{LANGUAGES[language][0]}")


def resolution_module(ecosystem: str) -> ModuleType:
    return language_module(next(name for name, row in LANGUAGES.items() if row[1] == ecosystem))


def manifest_ecosystem(path: str) -> str | None:
    """Return the ecosystem that a file of this name may be a manifest of."""
    found = _MANIFEST.search(path, max(0, path.rfind("/", 0, max(0, path.rfind("/")))))
    return found and found.lastgroup


def manifest_module(ecosystem: str) -> ModuleType:
    """Return the module with the ecosystem's `read`, `is_standard` and `providers`."""
    return importlib.import_module(f"sourcette.stages.graph.manifests.{ecosystem}")
