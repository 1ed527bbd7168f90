"""What one file says about routes. It is kept as JSON, so that linking parses nothing again."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, TypeVar, get_args

UNSETTLED: Final = "…"
"""Stands in a route for a part that the code does not settle."""
ANY: Final = "ANY"
UNREAD: Final = "unread"
"""The framework of a router whose routes are left out, lest they pass for a neighbour's."""
VERBS: Final = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT")

LOCAL: Final = "local"
PLACE: Final = "place"
IMPORTED: Final = "imported"
FILE: Final = "file"
TYPE: Final = "type"
SHARED: Final = "shared"


@dataclass(frozen=True)
class Symbol:
    """Something that may be a router, a function or a constant. Linking finds out which.

    | `kind` | It is |
    | --- | --- |
    | `LOCAL` | a value that has no name outside its file; `line` numbers it |
    | `PLACE` | what the name at `line` and `col` defines or refers to |
    | `IMPORTED` | the file that the import of `name` leads to |
    | `FILE` | the file whose path ends in `name`; with no name, this one |
    | `TYPE` | the type or module whose qualified name ends in `name` |
    | `SHARED` | the one router called `name` of the application, such as all its controllers |

    A function also stands for what it returns, and a file for what it exports.
    """

    kind: str
    line: int = 0
    col: int = 0
    name: str = ""
    member: str = ""
    """If given, the symbol is this member of what the rest describes. For a `SHARED` router it
    is the folder to whose controllers that applies."""

    def dot(self, member: str) -> "Symbol":
        return replace(self, member=member)


Text = Sequence[str | Symbol]
"""A string, some of whose parts may be constants from elsewhere."""

APPLICATION: Final = "application"
"""A router that serves from `/`, unless it is mounted."""
PART: Final = "part"
"""One that is meant to be mounted. If nothing is seen to mount it, its prefix is unsettled."""
PARAMETER: Final = "parameter"
"""A part, unless the application has no prefix anywhere that it could have been given."""
CONTROLLER: Final = "controller"
"""A class with annotations. If none gives it a prefix, it has that of its supertype."""
FRAGMENT: Final = "fragment"
"""One that may as well be something else. Its routes count only if it is mounted."""


@dataclass
class Router:
    symbol: Symbol
    framework: str = ""
    """Empty if it is that of the router that it is mounted on."""
    standing: str = PART
    prefix: Text = ()
    methods: Sequence[str] = ()
    """Those of its routes that name none."""
    controller: Symbol | None = None
    """The class of those of its handlers that are only a method's name."""
    exceptions: Sequence[str] = ()
    """The paths that do not get the prefix. One may end in a wildcard."""
    drops_slash: bool = False
    """Its routes lose the slash that they end in."""


@dataclass
class Mount:
    child: Symbol
    parent: Symbol
    prefix: Text = ()
    replaces: bool = False
    """The prefix takes the place of the child's own."""


@dataclass
class Alias:
    """Two symbols are one thing."""

    first: Symbol
    second: Symbol


@dataclass
class Result:
    """What a call gives: the router that `function` returns, if any, or else `otherwise`."""

    symbol: Symbol
    function: Symbol
    otherwise: Symbol


@dataclass
class Pattern:
    """The route of every action that has none of its own, such as `{controller}/{action}`."""

    text: Text


RECEIVER: Final = -1
"""The position of what an extension function is called on."""


@dataclass
class Parameter:
    function: Symbol
    position: int
    symbol: Symbol


@dataclass
class Argument:
    function: Symbol
    position: int
    symbol: Symbol


@dataclass
class Handler:
    written: str = ""
    candidates: Sequence[Symbol] = ()
    """The first of these that is a function or a class is the handler."""


@dataclass
class Route:
    router: Symbol
    methods: Sequence[str]
    path: Text
    line: int
    handler: Handler = field(default_factory=Handler)
    is_likely: bool = False
    """It counts even if the router cannot be traced to a framework."""
    provided_by: str = ""
    """If given, the route exists only if its handler does, or a supertype that matches this."""
    action: str = ""
    area: str = ""
    """If given, these two fill ASP.NET's `[action]` and `[area]`."""
    outer_prefix: Text = ()
    """It stands before even the prefixes of the route's routers."""


@dataclass
class Export:
    """A module offers something that routing by files takes for the handler of a method."""

    method: str
    line: int
    handler: Handler


Fact = Router | Mount | Alias | Result | Parameter | Argument | Route | Pattern | Export
_F = TypeVar("_F")
_KINDS = {kind.__name__: kind for kind in (Symbol, Handler, *get_args(Fact))}


def of_kind(facts: Mapping[int, Sequence[Fact]], kind: type[_F]) -> Iterator[tuple[int, _F]]:
    """Yield the facts of one kind, each with its file."""
    return ((file, each) for file, own in facts.items() for each in own if isinstance(each, kind))


def pack(facts: Sequence[Fact]) -> str:
    def as_object(value: object) -> dict[str, list[object]]:
        return {type(value).__name__: list(vars(value).values())}

    return json.dumps(facts, default=as_object, separators=(",", ":"))


def store_route_facts(db: sqlite3.Connection, file: int, packed: str | None) -> None:
    if packed:
        db.execute("REPLACE INTO _route_facts VALUES (?, ?)", (file, packed))
    else:
        db.execute("DELETE FROM _route_facts WHERE file = ?", (file,))


def unpack(text: str) -> list[Fact]:
    def from_object(stored: dict[str, list[Any]]) -> Any:
        ((kind, values),) = stored.items()
        return _KINDS[kind](*values)

    facts: list[Fact] = json.loads(text, object_hook=from_object)
    return facts
