"""Vue's single-file components, with `<script setup>` or with options.

Props, data and methods in options are members of the component. A tag without an import means what
`app.component` registers, or what Nuxt or unplugin-vue-components finds in `components/`.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, UNKNOWN, VALUE, Expr, Op
from sourcette.stages.graph.facts import FILE, PROPERTY
from sourcette.stages.graph.languages.javascript.extraction import pascal_case
from sourcette.stages.graph.languages.web.component import Component, camel_case
from sourcette.stages.graph.languages.web.markup import Attribute, Markup, Span, Tag
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.scopes import Scope
from sourcette.stages.graph.parsing.walker import parts

_LOOP = re.compile(rb"(?:\s*\((.*)\)\s*|(.*?\s))(?:in|of)(?=\s)", re.S)
_DIRECTIVE = re.compile(r"(?:v-(?P<name>[\w-]+):?|(?P<sign>[:.@#]))(?P<argument>\[.*\]|[^.]*)")
_SIGNS = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_OWN_DIRECTIVES = "bind on slot if else else-if for show model text html once memo pre cloak"
_REFS = ("ref", "shallowRef", "computed", "defineModel", "useTemplateRef")
_DEFINERS = ("defineComponent", "defineNuxtComponent", "Vue.extend")
_NATIVE_LIST = """a abbr address area article aside audio b base blockquote body br button canvas
caption circle code col colgroup component data datalist dd defs del desc details dfn dialog div dl
dt ellipse em embed fieldset figcaption figure filter footer form g h1 h2 h3 h4 h5 h6 head header
hr html i iframe image img input ins kbd label legend li line link main map mark marker mask menu
meta meter nav object ol optgroup option output p path pattern picture polygon polyline pre
progress q rect s search section select slot small source span stop strong sub summary sup svg
switch symbol table tbody td template text textarea tfoot th thead time title tr track u ul use var
video view"""
_NATIVE = frozenset(_NATIVE_LIST.split())
"""The tags of HTML and SVG, which never mean a component."""
_VERBATIM = "v-pre"
"""Vue compiles nothing in a tag that has it. It is kept as a name in the tag's scope."""


def _nuxt_name(path: str) -> str:
    """Join the folders and the file's name, without the folders that the name repeats.

    >>> [_nuxt_name(each) for each in ("base/Button.vue", "base/BaseLink.vue", "map/index.vue")]
    ['BaseButton', 'BaseLink', 'Map']
    """
    *folders, name = map(pascal_case, path.partition(".")[0].split("/"))
    for at in range(len(folders)):
        if re.match(re.escape("".join(folders[at:])) + "(?![a-z])", name):
            return "".join(folders[:at]) + name
    return "".join(folders) + ("" if name == "Index" else name)


class Extraction(Component):
    def split(self) -> None:
        self.markup = Markup(self.original, b"{{")
        self._props: Expr = UNKNOWN
        self._refs: set[Expr] = set()
        """The values that a template unwraps."""
        self._registered: dict[str, Expr] = {}
        """What the options `components` and `directives` list, by the name of a tag."""
        self._in_template = self._is_all_read = False
        depth = 0
        for part in self.markup.scan():
            if isinstance(part, Tag) and part.name == "template" and not part.is_empty:
                if not depth:
                    self._is_all_read = self.markup.value(part, "lang") in ("", "html")
                depth = max(0, depth + (-1 if part.closes else 1))
            if depth or (isinstance(part, Tag) and part.name in ("script", "style")):
                self.add_part(part)

    def mark_erased_imports(self) -> None:
        if self._is_all_read:  # A template in Pug may use any import.
            super().mark_erased_imports()

    def exports(self) -> Iterator[Export]:
        """Export the tags under which a build tool may import the component unasked."""
        yield from super().exports()
        _, found, inside = f"/{self.path}".partition("/components/")
        if found and self.position != FILE:
            yield f"nuxt <{_nuxt_name(inside)}>", self.position, "class"
            yield (
                f"unplugin-vue-components <{self.rows[self.position].name}>",
                self.position,
                "class",
            )

    # The script

    def on_call_expression(self, node: Node, use: int) -> Expr:
        """Give the results of Vue's own functions, which its compiler knows too."""
        name, first = self.text(self.child(node, "function")), self.child(node, "arguments")
        if name not in (*_REFS, "defineProps", "withDefaults", "reactive"):
            return super().on_call_expression(node, use)
        self.visit(self.child(node, "function"), CALL)
        declared = [self.type(each) for each in parts(self.child(node, "type_arguments"))]
        given = [self.visit(each) for each in parts(first)] or [UNKNOWN]
        if name == "computed":
            given = [self.result(given[0])]
        elif name in ("defineModel", "useTemplateRef"):
            given = [UNKNOWN]
        elif name == "defineProps":
            given = [self.record(dict.fromkeys(self._keys(self.child(first, 0)), UNKNOWN))]
        value = (declared or given)[0]
        if name == "defineProps":
            self._props = value
        elif name in _REFS:
            value = self.record({"value": value})
            self._refs.add(value)
        return value

    def _keys(self, listing: Node | None) -> dict[str, Node]:
        """Return the keys of an object, or the strings of an array."""
        items = [each for each in parts(listing) if each.type != "spread_element"]
        keys = [self.child(each, "key") or self.child(each, "name") or each for each in items]
        return {self.unquoted(key): key for key in keys}

    def exported_value(
        self, statement: Node, value: Node, name: str, name_node: Node | None = None
    ) -> Expr:
        callee, options = self.child(value, "function"), value
        if self.text(callee) in _DEFINERS:
            options = self.child(self.child(value, "arguments"), 0) or value
        if name != "default" or options.type != "object" or self.scope is not self.top:
            return super().exported_value(statement, value, name, name_node)
        self.visit(callee, CALL)
        self.define_component(options)
        for each in parts(options):
            self._read_option(each)
        self.scope = self.top
        return self.definition(self.position)

    def _read_option(self, node: Node) -> None:
        key = self.text(self.child(node, "key") or self.child(node, "name"))
        value = self.child(node, "value")
        if key in ("methods", "computed") and value and value.type == "object":
            for each in parts(value):
                self._read_method(each, PROPERTY if key == "computed" else 0)
            return
        if key == "props":
            self._add_fields(value)
        elif key == "data":
            result = self.child(value or node, "body")
            if result and result.type == "statement_block":
                result = self.child(result, "return_statement")
            self._add_fields(self.child(result, 0))
        elif key in ("components", "directives"):
            for name, each in self._keys(value).items():
                meant = self.text(self.child(each.parent, "value") or each)
                tag = pascal_case(name if key == "components" else f"v-{name}")
                self._registered[tag] = self.name_here(meant) if meant.isidentifier() else UNKNOWN
        self._read_option_code(node)

    def _read_option_code(self, node: Node) -> None:
        """Vue calls hooks and watchers itself, so they are a part of the component's own code."""
        outer = self.enter_block()
        function = node if node.type == "method_definition" else self.child(node, "value")
        if function and function.type in ("method_definition", "function_expression"):
            self.read_function(function, FILE)
        elif function and function.type == "object":
            for each in parts(function):
                self._read_option_code(each)
        else:
            self.visit(node)
        self.scope = outer

    def _add_fields(self, listing: Node | None) -> None:
        is_literal = listing is not None and listing.type in ("object", "array")
        for name, key in self._keys(listing if is_literal else None).items():
            self.add_variable(key, "field", key, UNKNOWN, name=camel_case(name))

    def _read_method(self, node: Node, flags: int) -> None:
        name = self.child(node, "key") or self.child(node, "name")
        function, outer = self.child(node, "value") or node, self.scope
        if name and flags & PROPERTY and function.type == "object":  # It has `get` and `set`.
            self.add_variable(node, "field", name, UNKNOWN, name=self.unquoted(name))
        if name is None or not (body := self.child(function, "body")):
            self._read_option_code(node)
            return
        position = self.define(node, "function", name, body, name=self.unquoted(name))
        self.definitions[position].flags |= flags
        self.read_function(function, position)
        self.scope = outer

    # The template

    def begin_template(self) -> None:
        self._in_template = True
        for (holder, name), position in self.positions.items():
            if holder == self.position != FILE:
                self.scope.names[name] = self.definition(position)

    def on_identifier(self, node: Node, use: int) -> Expr:
        """In a template a prop needs no `props.`, and a ref no `.value`."""
        name = self.text(node)
        if not self._in_template or self.scope_of(name) or self._is_in_script(node):
            return self.use_name(node, use, name)
        if self._props and not self.is_bound(name):
            meaning = self.global_name(name, FILE, use, [self._props])
            self.note(node, meaning, name, use)
            return meaning
        meaning, position = self.use_name(node, use, name), self.positions.get((FILE, name))
        is_ref = position is not None and self.definitions[position].type in self._refs
        return self.part(meaning, "value") if is_ref else meaning

    on_shorthand_property_identifier = on_identifier

    def assign(self, scope: Scope, name: str, value: Expr) -> None:
        """A member that a handler sets is still that member afterwards."""
        if not self._in_template or self.table[scope.names[name]][0] != Op.DEFINITION:
            super().assign(scope, name, value)

    def _is_in_script(self, node: Node) -> bool:
        return any(start <= node.start_byte < end for start, end in self.scripts)

    def read_code(self, span: Span) -> None:
        if not self.scope_of(_VERBATIM):
            super().read_code(span)

    def read_tag(self, tag: Tag) -> None:
        if _VERBATIM in tag.attributes:
            self.scope.names[_VERBATIM] = UNKNOWN
        if self.scope_of(_VERBATIM):
            return
        if "v-for" in tag.attributes and (loop := tag.attributes["v-for"].value):
            self._read_loop(loop)
        if "." in tag.name:
            self.use_path(tag.start, tag.name, CALL)
        elif tag.name not in _NATIVE:
            self._use_registered(tag.start, tag.name, CALL)
        slots = []
        for each in tag.attributes.values():
            if each.name.startswith(("#", "v-slot")) or each.name == "slot-scope":
                slots += [each.value] if each.value else []
            elif each.name == "ref" and (name := self.markup.value(tag, "ref")):
                if each.value and (FILE, name) in self.positions:
                    self.use_path(each.value.start, name)
            elif each.name != "v-for":
                self._read_attribute(each)
        for span in slots:  # Last, as only the tag's children see these names.
            self.bind_all(span)

    def _use_registered(self, start: int, written: str, kind: int) -> None:
        """Record a use of a component or a directive."""
        name = pascal_case(written)
        local = next(filter(self.is_bound, (name, camel_case(written))), None)
        if name in self._registered:
            meaning = self._registered[name]
            op, detail = self.table[meaning][:2]
            name = detail[0] if op == Op.NAME else name
        elif local and (local == name or not local.islower()):
            name, meaning = local, self.global_name(local, FILE, kind)
        elif self.position != FILE and name == self.rows[self.position].name:
            meaning = self.definition(self.position)
        else:
            meaning = self.special(f"<{name}>")
        self.note_at(self.point(start), meaning, name, kind)

    def _read_loop(self, span: Span) -> None:
        if found := _LOOP.match(self.original, *span):
            items = self.expression(Span(found.end(), span.end))
            self.bind_all(Span(*found.span(found.lastindex or 0)), self.element_of(items))

    def _read_attribute(self, attribute: Attribute) -> None:
        if not (found := _DIRECTIVE.match(attribute.name)):
            return
        name, argument = found["name"] or _SIGNS[found["sign"]], found["argument"]
        start = attribute.start + found.start("argument")
        if name not in _OWN_DIRECTIVES.split():
            self._use_registered(attribute.start, f"v-{name}", VALUE)
        if argument.startswith("["):
            self.use_path(start + 1, argument[1:-1])
        if attribute.value:
            code = self.fragment(attribute.value)
            is_handler = code is not None and code.type in ("identifier", "member_expression")
            self.visit(code, CALL if name == "on" and is_handler else VALUE)
        elif name == "bind" and "-" in argument:  # `:page-size` stands for `:page-size="pageSize"`.
            name = camel_case(argument)
            meaning = self.name_here(name) if self.is_bound(name) else UNKNOWN
            self.note_at(self.point(start), meaning, name, VALUE)
        elif name == "bind":
            self.use_path(start, argument)
