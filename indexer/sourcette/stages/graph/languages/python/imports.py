"""Python's `import` statements, and the functions that import by name."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    NOTHING,
    UNKNOWN,
    Expr,
)
from sourcette.stages.graph.facts import EVERYTHING, TYPE_ONLY
from sourcette.stages.graph.parsing.extractor import Extractor

IMPORTERS = ("import_module", "importlib.import_module", "__import__")
_MODULE_NAME = re.compile(r"""["'](\.*[A-Za-z_][\w.]*)["']""")


class Imports(Extractor):
    type_checking_until = 0
    """The offset at which the last `if TYPE_CHECKING` ends."""

    def import_by_name(self, importer: str, arguments: list[Node]) -> Expr:
        """A relative name is understood only if it is relative to the file's own package."""
        found = _MODULE_NAME.fullmatch(self.text(arguments[0]))
        is_relative_to_here = any("__package__" in self.text(each) for each in arguments[1:])
        if not found or (found[1].startswith(".") and not is_relative_to_here):
            return UNKNOWN
        form = "top" if importer == "__import__" else ""
        return self.add_import(arguments[0], found[1], form=form)

    def on_import_statement(self, node: Node, use: int) -> Expr:
        flags = TYPE_ONLY if node.start_byte < self.type_checking_until else 0
        source = self.child(node, "module_name")
        module = "".join(self.text(source).split())
        if node.type == "future_import_statement":
            source, module = node, "__future__"
        if source and node.children[-1].type == "wildcard_import":
            self.add_import(source, module, EVERYTHING, flags=flags)
        for each in node.children_by_field_name("name"):
            named, alias = self.child(each, "name") or each, self.text(self.child(each, "alias"))
            name = self.text(named)
            if source:
                taken = self.add_import(source, module, name, flags=flags)
                self.note_import(named, taken)
            else:
                taken = self.add_import(named, name, form="" if alias else "top", flags=flags)
            self.bind(alias or name.partition(".")[0], taken)
        return NOTHING

    on_import_from_statement = on_future_import_statement = on_import_statement
