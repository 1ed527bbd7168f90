"""Imports, which Java and Kotlin write alike."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALLED, NOTHING, Expr
from sourcette.stages.graph.facts import EVERYTHING, IMPORT
from sourcette.stages.graph.parsing.nominal import NominalExtractor
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import parts

EXPECTS = "expects"
"""A note: the file has declarations that each platform fills in with its own."""
RENAMED = "renamed"
"""A note: the positions of the Kotlin functions that Java cannot call by their own names."""


def accessor_names(field: str) -> tuple[str, str]:
    """Return the getter and the setter that the JVM's conventions give a field.

    >>> accessor_names("owner"), accessor_names("isOpen")
    (('getOwner', 'setOwner'), ('isOpen', 'setOpen'))
    """
    if re.match("is[A-Z]", field):
        return field, f"set{field[2:]}"
    capitalised = field[:1].upper() + field[1:]
    return f"get{capitalised}", f"set{capitalised}"


def accessor_key(method: str) -> str:
    """The alias under which a type or file keeps what the compiler generates a method for."""
    return f"{method}()"


class JvmExtractor(NominalExtractor):
    def import_name(self, node: Node, written: Node | None, alias: Node | None = None) -> Expr:
        if written is None:
            return NOTHING
        name = re.sub(r"[\s`]", "", self.text(written))
        words = _words(written)
        if b"*" in self.source[written.end_byte : node.end_byte]:
            self.add_import(written, name, EVERYTHING)
        else:
            taken = self.add_import(written, name)
            self.bind(self.text(alias) or name.rpartition(".")[2], taken)
            self.note_import(words.pop(), taken)
        for count, word in enumerate(words, 1):  # The types that it is a member of.
            if self.text(word)[:1].isupper():
                holder = self.global_name(".".join(name.split(".")[:count]), self.scope.lookup)
                self.note(word, holder, self.text(word), IMPORT)
        return NOTHING

    def make_functional(self, method: int) -> None:
        """Let a lambda stand for an interface's one abstract method, also in `Name { ... }`."""
        interface = self.definitions[method].parent
        self.aliases[interface, CALLED] = self.definition(method)
        lambda_type = self.instance(self.definition(interface))
        self.primary_constructor(
            interface, Function(parameters=[""], parameter_types=[lambda_type])
        )

    def add_accessor(self, method: str, position: int) -> None:
        """Let Java call a definition by the name of a method that is written nowhere."""
        key = self.definitions[position].parent, accessor_key(method)
        self.aliases.setdefault(key, self.definition(position))


def _words(name: Node) -> list[Node]:
    return [word for each in parts(name) for word in _words(each)] or [name]
