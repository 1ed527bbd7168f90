"""Regex search: an index narrows the files down, and ripgrep has the last word on them.

A front end states a `request`. The `planner` turns its pattern into literals that every match
must contain, and the index in `trigrams` gives the `candidates` that have them. `search` hands
those to ripgrep through `confirm`, or to RE2 in `fallback` where ripgrep is not installed.
`paging`, `frames` and `counting` shape what comes back.

This package is also the text stage, which keeps the index up to date (`stage`).
"""

VERSION = 1
INPUTS = ("files",)
