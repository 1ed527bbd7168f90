"""The types in `@param`, `@return` and `@var`, which alone say what an array holds.

`@property` above a class defines a field that `__get` provides.
"""

import re
from functools import cached_property

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, SELF, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor
from sourcette.stages.graph.parsing.scanned import ScannedDefinitions

ROOT = "\\"
ARRAY = "array"
DOCUMENTED = "documented"
"""A class that a comment names. It counts only if the project has it, as it may be a template."""

_TYPE = r"(?:[^\s<*]|<[^<>\n]{0,200}>){1,200}"
_TAG = re.compile(
    rf"@(?P<tag>param|return|var)[ \t]+(?P<type>{_TYPE})(?:[ \t]+(?P<variable>\$\w+))?"
)
_PROPERTY = re.compile(rf"@property(?:-read|-write)?[ \t]+({_TYPE})[ \t]+\$(\w+)".encode())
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
        holder = self.scope.position
        for found in _PROPERTY.finditer(self.source, *comment.byte_range):
            if not self._has_field(holder, found[2].decode()):
                position = self._scanned.begin("field", found.span(), found.span(2), within=holder)
                self._scanned.end(position, found.end())
                written = found[1].decode("utf-8", "replace")
                self.definitions[position].type = self.written_type(written)

    @cached_property
    def _scanned(self) -> ScannedDefinitions:
        return ScannedDefinitions(self, self.source)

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
