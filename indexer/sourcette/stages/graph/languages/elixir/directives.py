"""Elixir's names of modules, and `alias`, `import`, `require` and `use`.

Directives hold from where they stand to the end of their block. Aliases are expanded here, so the
resolver gets full names. It also gets the positions of the `import`s and `use`s that are in force.
"""

from typing import NamedTuple

from tree_sitter import Node

from sourcette.stages.graph.expressions import TYPE, UNKNOWN, Expr
from sourcette.stages.graph.facts import FILE, IMPORT, dotted
from sourcette.stages.graph.languages.elixir.syntax import arguments_of, pairs_in
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.places import advanced
from sourcette.stages.graph.parsing.walker import parts

DIRECTIVES = ("alias", "import", "require", "use")


class Surroundings(NamedTuple):
    aliases: dict[str, str]
    imports: tuple[int, ...] = ()
    module: int = FILE
    function: str = ""
    is_quoted: bool = False
    """The code is a macro's template, and will stand in some other module."""


class Directives(Extractor):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.around = Surroundings({})
        self._quoted: dict[str, list[int]] = {}
        self._filters: dict[str, tuple[str, list[str]]] = {}

    def finish(self) -> None:
        self.notes["quoted"] = self._quoted  # By `Module.function`: the directives that it quotes.
        self.notes["filters"] = self._filters  # By an import's position: `only` or `except`.

    def module_name(self) -> str:
        module = self.around.module
        return "" if module == FILE else self.definitions[module].qualified_name

    def full_name(self, node: Node | None) -> str:
        """Return the name of the module that a node spells, or "" if it is something else."""
        if node is None:
            return ""
        if node.type == "dot":
            left, right = self.full_name(self.child(node, "left")), self.child(node, "right")
            is_name = left and right and right.type == "alias"
            return dotted(left, self.text(right)) if is_name else ""
        written = "".join(self.text(node).split()) if node.type in ("alias", "identifier") else ""
        if node.type != "alias":
            is_own = written == "__MODULE__" and not self.around.is_quoted
            return self.module_name() if is_own else ""
        first, _, rest = written.partition(".")
        if first == "Elixir" and rest:
            return rest
        return dotted(self.around.aliases.get(first, first), rest)

    def in_force(self, name: str, *module: Expr) -> Expr:
        """Return what a module's name, or the `name/arity` of a call in `module`, means here."""
        return self.special(" ".join([name, *map(str, self.around.imports)]), *module)

    def use_module(self, node: Node | None, kind: int = TYPE) -> Expr:
        if node is None or not (name := self.full_name(node)):
            return UNKNOWN
        module = self.in_force(name)
        if node.type != "identifier":
            self._note_module(node, module, kind)
        return module

    def _note_module(self, node: Node, module: Expr, kind: int) -> None:
        """Of `Shop.Cart`, the last part is the reference."""
        before, dot, last = self.text(node).rpartition(".")
        self.note_at(advanced(node.start_point, (before + dot).encode()), module, last, kind)

    def add_alias(self, short: str, full: str) -> None:
        self.around = self.around._replace(aliases=self.around.aliases | {short: full})

    def options(self, call: Node) -> dict[str, Node]:
        pairs = pairs_in(arguments_of(call))
        return {self.text(key).rstrip(": \n"): value for key, value in pairs}

    def directive(self, form: str, call: Node) -> None:
        first, *rest = arguments_of(call)
        options = self.options(call)
        for node, name in self._modules_in(first):
            position, taken = len(self.imports), ""
            if form == "alias" or (form == "require" and "as" in options):
                taken = self.text(options.get("as")) or name.rpartition(".")[2]
                self.add_alias(taken, name)
            elif form == "use" and rest and rest[0].type == "atom":
                taken = self.text(rest[0])[1:]
            imported = self.add_import(node, name, taken, form)
            self._note_module(node, imported, IMPORT)
            if form in ("import", "use"):
                self._take_names(position, options if form == "import" else {})
            if self.around.is_quoted:
                key = dotted(self.module_name(), self.around.function)
                self._quoted.setdefault(key, []).append(position)
        if form == "use":
            for each in rest:
                self.visit(each)

    def _modules_in(self, node: Node) -> list[tuple[Node, str]]:
        """Return each module of `Shop.Cart` or `Shop.{Cart, Item}`, with its node."""
        group = self.child(node, "right") if node.type == "dot" else None
        if group is not None and group.type == "tuple":
            prefix = self.full_name(self.child(node, "left"))
            return [(each, dotted(prefix, self.text(each))) for each in parts(group) if prefix]
        name = self.text(node) if node.type == "atom" else self.full_name(node)
        return [(node, name)] if name else []

    def _take_names(self, position: int, options: dict[str, Node]) -> None:
        self.around = self.around._replace(imports=(*self.around.imports, position))
        for key in ("except", "only"):
            if (listed := options.get(key)) and listed.type != "atom":
                pairs = pairs_in(parts(listed))
                names = [f"{self.text(name).rstrip(': ')}/{self.text(n)}" for name, n in pairs]
                self._filters[str(position)] = key, names
