"""What is kept of a parsed file: enough to resolve it, and others against it.

An expression is kept as a *chain*: steps with a space between them. The first step is a name
that no local variable binds, `#N` for the file's Nth definition or `@N` for its Nth import.
Each later one is a member's name, `()` for the result of a call, `:` for an instance of a type
or `^` for its supertypes. After `a = Shop(); a.cart.add()` the callee is `Shop () cart add`.
The empty chain is a value about which nothing is known.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

CALL, INSTANCE, SUPER = "()", ":", "^"
FILE = -1
"""The scope around all of a file's definitions. Any other scope is a definition's position."""

TYPES = frozenset({"class", "interface", "struct", "enum", "trait", "module", "type"})
NAMESPACE = "namespace"
"""A kind of definition that gives scope to others and has no node of its own."""

TYPE_ONLY, DEFERRED = 1, 2
EVERYTHING = "*"
CONSTRUCTS = -2
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class Definition(NamedTuple):
    name: str
    kind: str
    qualified_name: str
    parent: int
    owner: str = ""
    """The type of a method that is written outside it."""
    returns: str = ""
    """What calling a function gives, or what an alias of a type stands for."""
    bases: Sequence[str] = ()
    arity: int = -1


class Import(NamedTuple):
    specifier: str
    name: str
    """What is taken from it: a name, `EVERYTHING`, or "" for the thing itself."""
    form: str
    """Which of the language's statements it is, where they resolve differently."""
    flags: int
    scope: int


class Call(NamedTuple):
    scope: int
    callee: str
    arity: int
    """The number of arguments, -1 if it does not matter, or `CONSTRUCTS`."""
    line: int


@dataclass
class Interface:
    """What other files can depend on. It holds no line numbers, so most edits leave it as is."""

    definitions: list[Definition] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """The chain of each name in a file, namespace or type, under `member_key`."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Whatever else one language needs."""

    def pack(self) -> bytes:
        return pack([self.definitions, self.imports, self.variables, self.notes])

    @classmethod
    def unpack(cls, blob: bytes) -> "Interface":
        definitions, imports, variables, notes = unpack(blob)
        return cls(
            list(map(Definition._make, definitions)),
            list(map(Import._make, imports)),
            variables,
            notes,
        )


class NodeRow(NamedTuple):
    kind: str
    name: str
    qualified_name: str
    line: int
    end_line: int
    signature: str
    doc: str | None
    digest: int


class Parsed(NamedTuple):
    """All that reading one file gives."""

    ecosystem: str | None = None
    manifest: str | None = None
    interface: bytes | None = None
    body: bytes | None = None
    """The line of each import, and the calls."""
    nodes: Sequence[NodeRow] = ()
    containers: Sequence[int] = ()
    """For each of `nodes`, the position of the one that contains it, or `FILE`."""
    exports: Sequence[tuple[int, int, str]] = ()
    """Key, position and kind."""
    doc: str | None = None
    skip: tuple[str, str | None] | None = None
    """The reason and detail, if the file or a part of it was left out."""


def member_key(scope: int, name: str) -> str:
    return f"{scope} {name}"


def dotted(*parts: str) -> str:
    return ".".join(filter(None, parts))


def pack(value: object) -> bytes:
    return zlib.compress(_ENCODER.encode(value).encode(), 1)


def unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
