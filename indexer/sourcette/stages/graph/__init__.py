"""The graph stage: definitions, imports, calls and inheritance."""

VERSION = 1
INPUTS = ("files",)
