"""SQL conditions on `files` that tell a project's own code from all else that it holds."""

from sourcette.core.kinds.languages import CODE

__all__ = ["CODE", "IS_CODE", "IS_OWN_CODE", "IS_SOURCE", "IS_TEST_CODE"]

IS_CODE = f"language IN ({', '.join(map(repr, sorted(CODE)))})"
"""In a programming language, whoever wrote it and whatever for."""

IS_SOURCE = "role = 'source'"
"""The program itself. Figures, maps, subsystems and findings are about this."""


def _is_below(*folders: str) -> str:
    return " OR ".join(f"'/' || lower(path) GLOB '*/{folder}/*'" for folder in folders)


# A plain `fixtures` folder often holds helpers that tests run, as with pytest and Playwright, so
# only its pages and style sheets are taken for input.
_IS_FIXTURE = (
    f"({_is_below('testdata', 'test[-_]data', '__fixtures__')}"
    f" OR language IN ('html', 'css') AND ({_is_below('fixtures')}))"
)

IS_TEST_CODE = f"(role = 'test' AND {IS_CODE} AND NOT {_IS_FIXTURE})"
"""Tests and their helpers, without their fixtures: the files that they only take as input."""

IS_OWN_CODE = f"({IS_SOURCE} AND {IS_CODE} OR {IS_TEST_CODE})"
"""The program and its tests: not examples, build scripts, or what is generated or vendored."""
