"""SQL conditions on `files` that tell a project's own code from all else that it holds."""

from sourcette.core.kinds.languages import CODE

__all__ = ["CODE", "IS_CODE", "IS_OWN_CODE", "IS_SOURCE", "IS_TEST_CODE"]

IS_CODE = f"language IN ({', '.join(map(repr, sorted(CODE)))})"
"""In a programming language, whoever wrote it and whatever for."""

IS_SOURCE = "role = 'source'"
"""The program itself. Figures, maps, subsystems and findings are about this."""

IS_TEST_CODE = f"(role = 'test' AND {IS_CODE})"
"""Tests and their helpers, without their fixtures."""

IS_OWN_CODE = f"(role IN ('source', 'test') AND {IS_CODE})"
"""The program and its tests: not examples, build scripts, or what is generated or vendored."""
