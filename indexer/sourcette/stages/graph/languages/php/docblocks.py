"""The types in `@param`, `@return` and `@var`, which alone say what an array holds.

`@property` above a class defines a field that `__get` provides.
"""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, SELF, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.keys import digest_of
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor
from sourcette.stages.graph.parsing.places import advanced

ROOT = "\\"
ARRAY = "array"
DOCUMENTED = "documented"
"""A class that a comment names. It counts only if the project has it, as it may be a template."""

_TAG = re.compile(
    r"@(?P<tag>param|return|var|property)(?:-read|-write)?"
    r"[ \t]+(?P<type>(?:[^\s<*]|<[^<>\n]{0,200}>){1,200})"
    r"(?:[ \t]+(?P<variable>\$\w+))?"
)
_ALTERNATIVE = re.compile(r"(?:[^|<]|<[^<>]*>)+")
_LIST = re.compile(r"(.+)\[\]|(?:non-empty-)?(?:array|list|iterable)<(?:[^,]*,)?\s*(.+)>")
_CLASS = re.compile(r"(\\?[^\W\d]\w*(?:\\\w+)*)(?:<.*>)?")


class Docblocks(NamespaceExtractor):
    def tags(self, comment: Node | None, tag: str) -> dict[str, str]:
        """Return the types that a comment gives under a tag, by their variable or else by ""."""
        if comment is None or comment.type != "comment":
            return {}
        found = _TAG.finditer(self.text(comment))
        return {each["variable"] or "": each["type"] for each in found if each["tag"] == tag}

    def documented(self, declaration: Node, tag: str, variable: str = "") -> Expr:
        """Return a value of the type that the comment above a declaration gives."""
        types = self.tags(declaration.prev_named_sibling, tag)
        return self.written_type(types.get(variable) or types.get("", ""))

    def define_documented_properties(self, comment: Node | None) -> None:
        """Define the properties in the comment of the class whose body has just been read."""
        if comment is None or comment.type != "comment":
            return
        text, holder = self.text(comment), self.scope.position
        for found in _TAG.finditer(text):
            name = (found["variable"] or "")[1:]
            if found["tag"] != "property" or not name or self._has_field(holder, name):
                continue
            type = self.written_type(found["type"])
            row = self.rows[self.add_variable(comment, "field", comment, type, name=name)]
            before = text[: found.start("variable") + 1].encode()
            line, row.name_col = advanced(comment.start_point, before)
            row.line = row.end_line = row.name_line = line + 1
            row.signature, row.doc, row.digest = found[0], None, digest_of(found[0].encode())
            row.modifiers = "magic"

    def _has_field(self, holder: int, name: str) -> bool:
        position = self.positions.get((holder, name))
        return position is not None and self.kind_at(position) == "field"

    def written_type(self, written: str) -> Expr:
        alternatives = _ALTERNATIVE.findall(written.removeprefix("?"))
        return self.either(map(self._alternative, alternatives)) if alternatives else UNKNOWN

    def _alternative(self, written: str) -> Expr:
        if written in ("null", "false"):
            return NOTHING
        if written in ("self", "static", "$this"):
            return self.type_parameter(SELF, self.instance(self.scope.this))
        if found := _LIST.fullmatch(written):
            return self.library(ARRAY, self.written_type(found[1] or found[2]))
        if not (found := _CLASS.fullmatch(written)):
            return UNKNOWN
        first, *rest = found[1].split("\\")
        named = self.global_name(first or ROOT, self.scope.lookup)
        for name in rest:
            named = self.member(named, name, TYPE)
        return self.instance(self.special(DOCUMENTED, named))
