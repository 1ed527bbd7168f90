"""What is kept of a parsed file: enough to resolve it, and others against it.

The `Interface` is all that other files can depend on. It holds no line numbers, so most edits
leave it as it is, and no other file has to be resolved again. The `Body` has the file's
`Sites`: each place where it uses a name. Both are stored as compressed MessagePack.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import starmap
from operator import attrgetter
from typing import Any, Final, NamedTuple

import msgpack

from sourcette.stages.graph.expressions import UNKNOWN, Expr, Expressions, Row

FILE: Final = -1
"""The scope around all of a file's definitions. Any other scope is a definition's position."""

TYPES: Final = frozenset({"class", "interface", "struct", "enum", "trait", "module", "type"})
FUNCTIONS: Final = frozenset({"function", "method", "macro"})
VARIABLES: Final = frozenset({"variable", "field"})
NAMESPACE: Final = "namespace"
"""A kind of definition that gives scope to others and has no node of its own."""

NO_GRAMMAR: Final = "no grammar"
"""Why a file is skipped if its language's tree-sitter package is not installed."""

INHERIT: Final = 3
IMPORT: Final = 4
"""The kinds of reference after `VALUE`, `CALL` and `TYPE`, as the view `refs` numbers them."""

PROPERTY: Final = 1
"""A method that is used like a field."""
VARIADIC: Final = 2
"""The last parameter takes any number of arguments, and has the type of one of them."""
EXTENSION: Final = 4
"""A function that is called like a method of its `receiver`, wherever it can be seen."""
STATIC: Final = 8
PRIVATE: Final = 16
"""Only its own file can reach it, so it is never a possible target elsewhere."""
LOCAL: Final = 32
"""It lies inside a function."""

TYPE_ONLY: Final = 1
DEFERRED: Final = 2
ERASED: Final = 4
"""An import that the compiler drops, as its name is never used for a value."""
EVERYTHING: Final = "*"


@dataclass(slots=True)
class Definition:
    name: str
    kind: str
    qualified_name: str
    parent: int
    flags: int = 0
    owner: str = ""
    """For a method that is written outside its type: the type's name, dotted if it has parts."""
    receiver: Expr = UNKNOWN
    """For such a method, or an extension: an instance of what it is called on."""
    type: Expr = UNKNOWN
    """What a function returns, a variable holds, or an alias of a type stands for."""
    bases: Sequence[Expr] = ()
    """The supertypes of a type; for a method, those that it is said to implement."""
    type_parameters: Sequence[str] = ()
    parameters: Sequence[str] = ()
    """Their names, without the receiver."""
    parameter_types: Sequence[Expr] = ()
    required: int = 0
    """How many parameters have no default."""


class Import(NamedTuple):
    specifier: str
    name: str
    """What is taken from it: a name, `EVERYTHING`, or "" for the thing itself."""
    form: str
    """Which of the language's statements it is, where they resolve differently."""
    flags: int
    scope: int


_definition_row = attrgetter(*Definition.__dataclass_fields__)


@dataclass
class Interface:
    definitions: list[Definition] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    aliases: dict[tuple[int, str], Expr] = field(default_factory=dict)
    """By scope and name: names that stand for something defined elsewhere, as imports do."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Whatever else one language needs. It cannot hold expressions."""
    expressions: Sequence[Row] = field(default_factory=lambda: Expressions().table)

    def pack(self) -> bytes:
        definitions = list(map(_definition_row, self.definitions))
        aliases = list(self.aliases.items())
        rest = _pack([definitions, aliases, self.notes, self.expressions])
        return bytes(msgpack.packb([self.imports, rest]))

    @classmethod
    def unpack(cls, blob: bytes) -> "Interface":
        imports, rest = msgpack.unpackb(blob)
        definitions, aliases, notes, expressions = _unpack(rest)
        return cls(
            list(starmap(Definition, definitions)),
            list(map(Import._make, imports)),
            dict(aliases),
            notes,
            expressions,
        )

    @staticmethod
    def imports_in(blob: bytes) -> list[Import]:
        """Read this much alone, without unpacking the rest."""
        imports, _ = msgpack.unpackb(blob)
        return list(map(Import._make, imports))


Occurrence = tuple[int, int]
"""A place, and the position of the definition around it."""
Sites = tuple[Expr, str, int, Sequence[Occurrence]]
"""All the uses of one expression under one name, as one kind of reference."""


class Body(NamedTuple):
    width: int
    """A place is `line * width + column`, both counted from 1."""
    import_places: Sequence[int]
    expressions: Sequence[Row]
    sites: Sequence[Sites]

    def pack(self) -> bytes:
        rest = _pack([self.expressions, self.sites])
        return bytes(msgpack.packb([self.width, self.import_places, rest]))

    @classmethod
    def unpack(cls, blob: bytes) -> "Body":
        width, import_places, rest = msgpack.unpackb(blob)
        return cls(width, import_places, *_unpack(rest))

    @staticmethod
    def import_lines(blob: bytes) -> list[int]:
        """Read this much alone, without unpacking the rest."""
        width, import_places, _ = msgpack.unpackb(blob)
        return [place // width for place in import_places]


@dataclass(slots=True)
class NodeRow:
    """A definition's row in `nodes`, whose columns have the same names."""

    kind: str
    name: str
    qualified_name: str
    line: int
    end_line: int
    name_line: int
    name_col: int
    signature: str
    doc: str | None
    digest: int
    exported: bool = False
    modifiers: str | None = None
    decorators: str | None = None
    bases: str | None = None
    complexity: int | None = None
    nesting: int | None = None
    parameters: int | None = None


NODE_COLUMNS: Final = tuple(NodeRow.__dataclass_fields__)
node_values = attrgetter(*NODE_COLUMNS)


class Parsed(NamedTuple):
    """All that reading one file gives."""

    ecosystem: str | None = None
    manifest: str | None = None
    interface: bytes | None = None
    body: bytes | None = None
    nodes: Sequence[tuple[Any, ...]] = ()
    """For each definition, the values of `NODE_COLUMNS`."""
    containers: Sequence[int] = ()
    """For each of `nodes`, the position of the one that contains it, or `FILE`."""
    exports: Sequence[tuple[int, int, str]] = ()
    """Key, position and kind."""
    doc: str | None = None
    signature: str | None = None
    complexity: int | None = None
    """That of all its functions, and the branches outside them."""
    skip: tuple[str, str | None] | None = None
    """The reason and detail, if the file or a part of it was left out."""
    digest: bytes | None = None
    """Of the content that was read, if the file was opened."""
    routes: str | None = None
    """What it says about HTTP routes, if anything: see routes/facts.py."""
    error_lines: int = 0
    """How many lines have some part in a syntax error."""


def dotted(*parts: str) -> str:
    return ".".join(filter(None, parts))


def _pack(value: object) -> bytes:
    return zlib.compress(msgpack.packb(value), 1)


def _unpack(blob: bytes) -> Any:
    return msgpack.unpackb(zlib.decompress(blob), use_list=False)
