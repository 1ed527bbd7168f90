"""Calls in a class's body that define members or name other code, such as `belongs_to :user`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import FILE, INHERIT, STATIC
from sourcette.stages.graph.languages.ruby import conventions
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor

_NAME = re.compile(r"""(?::|["']):?((?:::)?[A-Za-z_][\w:/]*[?!=]?)["']?""")
CONSTANTS = ("constant", "scope_resolution")
_CONDITIONS = ("if", "unless", "with")


def macro_key(name: str) -> str:
    """Each method of this name that includes modules in its caller, as `acts_as_list` does."""
    return f"macro {name}"


class Macros(NamespaceExtractor):
    in_singleton = False
    """The walk is inside `class << self`."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._exports: set[Export] = set()
        self._macros: dict[str, list[str]] = {}
        """By the position of a class, what its body calls."""
        self._helper_methods: list[str] = []
        self.notes |= {"macros": self._macros, "helper_methods": self._helper_methods}

    def literal_name(self, node: Node | None) -> str:
        """Return the name in a symbol or a plain string, or "" for anything else."""
        if node is None or node.type not in ("simple_symbol", "string"):
            return ""
        found = _NAME.fullmatch(self.text(node))
        return found[1] if found else ""

    def read_macro(self, node: Node, macro: str, arguments: Sequence[Node]) -> None:
        named = [(each, name) for each in arguments if (name := self.literal_name(each))]
        options = {
            self.text(self.child(each, "key")).strip(":"): self.child(each, "value")
            for each in arguments
            if each.type == "pair"
        }
        own = self.instance(self.scope.this)
        if macro in conventions.ATTRIBUTES or macro in conventions.CLASS_ATTRIBUTES:
            is_static = self.in_singleton or macro in conventions.CLASS_ATTRIBUTES
            for symbol, name in named:
                self._add(node, symbol, name, self.member(own, f"@{name}"), is_static)
        elif named and (macro in conventions.HAS_ONE or macro in conventions.HAS_MANY):
            self._associate(node, *named[0], options, macro in conventions.HAS_MANY)
        elif named and macro == "scope":
            self._add(node, *named[0], self.library(conventions.RELATION, own), True)
        elif len(named) == 2 and macro == "alias_method":
            self.add_alias(node, *named[0], *named[1])
        elif macro == "delegate":
            self._delegate(node, named, options)
        elif macro == "helper":
            for symbol, name in named:
                self._use_constant(symbol, name, conventions.class_name(name) + "Helper")
        elif conventions.is_callback(macro):
            for symbol, name in named:
                self._use_method(symbol, name)
        if macro == "helper_method":
            self._helper_methods += [name for _, name in named]
        if conventions.is_callback(macro) or macro.startswith(("validates", "rescue_from")):
            self._use_conditions(options)

    def _use_conditions(self, options: Mapping[str, Node | None]) -> None:
        """An option such as `if: :paid?` names a method."""
        for condition in map(options.get, _CONDITIONS):
            if condition is not None and condition.type == "simple_symbol":
                self._use_method(condition, self.literal_name(condition))

    def note_macro(self, name: str) -> None:
        called = self._macros.setdefault(str(self.scope.position), [])
        if name not in called:
            called.append(name)

    def add_alias(self, node: Node, new: Node, name: str, old: Node, old_name: str) -> None:
        meant = self.result(self._use_method(old, old_name))
        self._add(node, new, name, meant, self.in_singleton)

    def mix_in(self, macro: str, modules: Sequence[Node]) -> None:
        """An included module comes before the superclass, and may be defined inside the class."""
        position = self.scope.position
        if macro == "extend" or self.in_singleton:
            for each in modules:
                is_itself = each.type == "self"
                module = self.scope.this if is_itself else self.visit_as(each, VALUE, INHERIT)
                self.extend(module)
            return
        definition = self.definitions[position]
        earlier, definition.bases = definition.bases, ()
        for each in reversed(modules):
            module = self.base(each, position)
            if macro == "prepend":
                self._list(conventions.PREPENDED, module, position)
        definition.bases = [*definition.bases, *earlier]

    def mix_in_elsewhere(self, holder: Node | None, method: str, given: Sequence[Node]) -> bool:
        """Read an `include` outside a class's body, and tell whether the call is one.

        It is for the class before it, or else for those that call the method around it.
        """
        if method in conventions.SENDS and given:
            method, given = self.literal_name(given[0]), given[1:]
        if method not in ("include", "prepend") or not given:
            return False
        position = self.scope.position
        if holder is None and self.kind_at(position) == "method":
            for each in given:
                self._list(conventions.INCLUDED, self.visit(each), position)
            self._exports.add((macro_key(self.definitions[position].name), position, "method"))
        elif holder is not None and holder.type in CONSTANTS:
            key_format = conventions.MIXED_IN.format(self.text(holder).rpartition(":")[2])
            self._list(key_format, self.tuple_of(map(self.visit, (holder, *given))), FILE)
            self._exports.add((key_format, FILE, "file"))
        else:
            return False
        return True

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        yield from sorted(self._exports)

    def extend(self, module: Expr) -> None:
        """Make a module's instance methods those of the class whose body this is."""
        self._list(conventions.EXTENDED, module, self.scope.position)

    def _list(self, key_format: str, value: Expr, scope: int) -> None:
        keys = ((scope, key_format.format(number)) for number in count())
        self.aliases[next(key for key in keys if key not in self.aliases)] = value

    def _add(self, node: Node, symbol: Node, name: str, value: Expr, is_static: bool) -> None:
        """Such methods have no body of their own, so they are fields."""
        position = self.add_variable(node, "field", symbol, value, name=name)
        self.definitions[position].flags |= STATIC if is_static else 0

    def _associate(
        self, node: Node, symbol: Node, name: str, options: dict[str, Node | None], many: bool
    ) -> None:
        given = options.get("class_name")
        if given is not None and (written := self.literal_name(given)):
            model = self._use_constant(given, written, written)
        elif given is not None or options.keys() & {"polymorphic", "source"}:
            model = UNKNOWN
        else:
            model = self._use_constant(symbol, name, conventions.class_name(name, plural=many))
        record = self.instance(model)
        value = self.library(conventions.RELATION, record) if many else record
        self._add(node, symbol, name, value, False)

    def _delegate(
        self, node: Node, named: Sequence[tuple[Node, str]], options: dict[str, Node | None]
    ) -> None:
        to = options.get("to")
        if to is None or not (holder := self.literal_name(to)) or "prefix" in options:
            return
        receiver = self.result(self._use_method(to, holder))
        for symbol, name in named:
            meant = self.use_member(receiver, symbol, CALL, name)
            self._add(node, symbol, name, self.result(meant), self.in_singleton)

    def _use_method(self, symbol: Node, name: str) -> Expr:
        this = self.scope.this
        return self.use_member(
            this if self.in_singleton else self.instance(this), symbol, CALL, name
        )

    def _use_constant(self, node: Node, written: str, constant: str) -> Expr:
        first, *rest = constant.split("::")
        value = self.global_name(first or conventions.ROOT, self.scope.lookup if first else FILE)
        for name in rest:
            value = self.member(value, name)
        self.note(node, value, written, VALUE)
        return value
