"""Telling source code from data and prose."""

from sourcette.core.languages import LANGUAGES

_DATA_AND_PROSE = {
    *("asciidoc", "bibtex", "csv", "diff", "dot", "gettext", "gomod", "ignore", "ini", "json"),
    *("latex", "markdown", "org", "properties", "restructuredtext", "svg", "text", "toml"),
    *("tsv", "xml", "yaml"),
}

CODE = frozenset(LANGUAGES) - _DATA_AND_PROSE
"""The languages that programs, their templates and their builds are written in."""

IS_CODE = f"language IN ({', '.join(map(repr, sorted(CODE)))})"
"""An SQL condition on `files`."""

IS_OWN_CODE = f"{IS_CODE} AND NOT is_generated AND NOT is_vendored"
