"""The languages and manifests that the graph stage reads. Their modules load on first use."""

from __future__ import annotations

import importlib
import re
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    from sourcette.stages.graph.parsing.extractor import Extractor
    from sourcette.stages.graph.resolving.resolver import Resolver

    class LanguageModule(Protocol):
        """A module in `languages`. An ecosystem's first language has its `Resolution`."""

        Extraction: type[Extractor]
        Resolution: type[Resolver]

    class ManifestModule(Protocol):
        """A module in `manifests`, whose docstring says what these do."""

        def read(self, path: str, text: str) -> dict[str, Any] | None: ...
        def is_standard(self, name: str) -> bool: ...


LANGUAGES = {
    # Name in core/kinds/languages.py: module in languages/, ecosystem
    "python": ("python", "python"),
    "jupyter": ("python", "python"),
    "c": ("c", "c"),
    "cpp": ("c", "c"),
    "objective-c": ("objc", "c"),
    "html": ("web", "npm"),  # First, as its resolver extends JavaScript's.
    "css": ("web.styles", "npm"),
    "scss": ("web.styles", "npm"),
    "less": ("web.styles", "npm"),
    "vue": ("web.vue", "npm"),
    "svelte": ("web.svelte", "npm"),
    "astro": ("web.astro", "npm"),
    "javascript": ("javascript", "npm"),
    "typescript": ("javascript", "npm"),
    "go": ("go", "go"),
    "rust": ("rust", "cargo"),
    "java": ("java", "jvm"),
    "kotlin": ("kotlin", "jvm"),
    "scala": ("scala", "jvm"),
    "csharp": ("csharp", "dotnet"),
    "razor": ("csharp.razor", "dotnet"),
    "ruby": ("ruby", "ruby"),
    "erb": ("ruby.erb", "ruby"),
    "php": ("php", "php"),
    "elixir": ("elixir", "elixir"),
    "lua": ("lua", "lua"),
    "shell": ("shell", "shell"),
    "swift": ("swift", "swift"),
    "sql": ("sql", "sql"),
    "dart": ("dart", "dart"),
}
"""The languages of one ecosystem can refer to each other's definitions."""

_EXTENDING = {"c": "objective-c", "jvm": "scala"}
"""By ecosystem, a language whose resolver extends the first one's and leaves its answers as they
are. Only a project that has the language pays for that."""

OUTLINED = "c"
"""The language of which only an outline is read in a project that has over `max_c_bytes` of it.

Linux has nearly five million `#define` constants, four for each definition that an outline
keeps, and a definition costs much the same whatever it defines."""

_MANIFESTS = {
    "python": r"pyproject\.toml|setup\.cfg|setup\.py|pipfile|environment\.ya?ml"
    r"|[^/]*requirements[^/]*\.(?:txt|in)|requirements/[^/]+\.(?:txt|in)",
    "c": r"compile_commands\.json|compile_flags\.txt|cmakelists\.txt|(?:gnu)?makefile(?:\.am)?"
    r"|kbuild|meson\.build",
    "go": r"go\.mod|go\.work",
    "cargo": r"cargo\.toml",
    "jvm": r"pom\.xml|[^/]*\.(?:gradle|gradle\.kts|versions\.toml|sbt)|project/[^/]*\.scala",
    "dotnet": r"[^/]*\.(?:cs|fs|vb)proj|directory\.\w+\.(?:props|targets)|packages\.config",
    "ruby": r"gemfile|gems\.rb|[^/]*\.gemspec",
    "php": r"composer\.json",
    "swift": r"package(?:@swift-[\d.]+)?\.swift|podfile|[^/]*\.podspec",
    "dart": r"pubspec\.yaml",
    "elixir": r"mix\.exs",
    "lua": r"[^/]*\.rockspec",
    # A tsconfig can extend a file of any name. This comes last, so that the others win.
    "npm": r"[^/]*\.json|deno\.jsonc|pnpm-(?:workspace|lock)\.yaml|(?:yarn|bun)\.lock"
    r"|config/importmap\.rb",
}
ECOSYSTEMS = tuple(sorted({*_MANIFESTS, *(row[1] for row in LANGUAGES.values())}))


def language_module(language: str) -> LanguageModule:
    return importlib.import_module(f"{__package__}.languages.{LANGUAGES[language][0]}")


def resolver_class(ecosystem: str, has_language: Callable[[str], bool]) -> type[Resolver]:
    if (extending := _EXTENDING.get(ecosystem)) and has_language(extending):
        return language_module(extending).Resolution
    first = next(name for name, row in LANGUAGES.items() if row[1] == ecosystem)
    return language_module(first).Resolution


def manifest_module(ecosystem: str) -> ManifestModule:
    return importlib.import_module(f"{__package__}.manifests.{ecosystem}")


def manifest_ecosystem(path: str) -> str | None:
    """Return the ecosystem that a file of this name may be a manifest of."""
    folder_and_name = "/".join(path.rsplit("/", 2)[-2:])
    found = _manifest_pattern().search(folder_and_name)
    return found.lastgroup if found else None


@cache
def _manifest_pattern() -> re.Pattern[str]:
    groups = "|".join(f"(?P<{ecosystem}>{names})" for ecosystem, names in _MANIFESTS.items())
    return re.compile(f"(?:^|/)(?:{groups})$", re.I)
