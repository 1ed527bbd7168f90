"""Python's statements and expressions. A variable is defined by its first assignment."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import EVERYTHING, FILE, PROPERTY, STATIC, TYPE_ONLY
from sourcette.stages.graph.languages.python import fixtures
from sourcette.stages.graph.languages.python.notebooks import notebook_code
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.comments import MAX_DOC
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.scopes import Function, Scope
from sourcette.stages.graph.parsing.walker import QUALIFIER, all_ruled, parts, skip

ENTERED = "entered"
"""What `with` gives for a value."""

_ALL = re.compile(rb"^__all__\s*(?::[^=\n]+)?(\+?=|\.)\s*(?:[\[(]([^\])]*)[\])]\s*$)?", re.M)
_QUOTED_TYPE = re.compile(rb"\s*(?:Optional\[)?([A-Za-z_][\w.]*)(?:\]|\s*\|\s*None)?\s*")
_NONLOCAL = re.compile(rb"nonlocal ([^\n#;]*)")
_EXITS = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_SPLATS = {"list_splat_pattern": "list", "dictionary_splat_pattern": "_keywords_"}
_SAME_TYPE = ("Optional", "Union", "Final", "ClassVar", "Required", "NotRequired")
_IMPORTERS = ("import_module", "importlib.import_module", "__import__")
_MODULE_NAME = re.compile(r"""["'](\.*[A-Za-z_][\w.]*)["']""")
_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class Extraction(Extractor):
    grammar = "tree_sitter_python.language"
    late_binding = True
    defers = True
    infers_parameters = True
    tuple_patterns = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
    contextual = ("lambda",)
    branches = ("if_statement", "for_statement", "while_statement", "except_clause")
    decisions = (
        *("elif_clause", "conditional_expression", "case_clause"),
        *("for_in_clause", "if_clause"),
    )
    nests = ("match_statement",)
    loops = ("for_statement", "while_statement")
    rules: ClassVar = {
        **all_ruled(rules.literal("bool"), "true false"),
        **all_ruled(rules.literal("int"), "integer float"),
        **all_ruled(rules.tuple_of, "tuple expression_list"),
        "pass_statement": skip,
        "identifier": rules.name,
        "attribute": rules.member("object", "attribute"),
        "member_type": rules.member(0, 1),
        "none": rules.nothing,
        "concatenated_string": rules.template("str"),
        "list": rules.collection("list"),
        "set": rules.collection("set"),
        "parenthesized_expression": rules.through(),
        "type": rules.as_type(),
        "union_type": rules.union_type,
        "await": rules.awaited,
        "boolean_operator": rules.binary,
        "not_operator": rules.unary("argument"),
        "keyword_argument": rules.only("value"),
        "keyword_pattern": rules.only(1),
        "conditional_expression": rules.conditional(1, 0, 2),
        "block": rules.branch,
        "return_statement": rules.returned,
        "for_statement": rules.for_each("left", "right", scoped=False),
        "lambda": rules.lambda_(),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, notebook_code(source) if path.lower().endswith(".ipynb") else source)
        self._type_checking_until = 0
        self._receiver: Expr | None = None
        """What the next parameter holds, if it is a method's first."""
        self._decorators: dict[int, list[str]] = {}
        """By the position of a function, as written."""
        self._class_body: Scope | None = None
        """That of the method whose parameters come next. Their defaults see its names."""
        self._inner_classes: dict[int, dict[str, Expr]] = {}
        """By the position of a class. The annotations of its methods see them."""
        self._comprehensions: set[Scope] = set()
        self._globals: set[tuple[int, str]] = set()
        self._nonlocals: set[tuple[int, str]] = set()
        """Like `_globals`: the position of a function, and a name that it declares to be so."""
        listed = b" ".join(_NONLOCAL.findall(self.source)).decode("utf-8", "replace")
        self._rebound = set(re.findall(r"\w+", listed))
        """The names that some function of the file declares `nonlocal`."""
        self._from_inside: dict[tuple[int, str], Expr] = {}
        """By function and variable, a reserved row for what inner functions give it."""
        lists = [found[2] for found in _ALL.finditer(self.source)] if b"__all__" in source else []
        self._all: list[str] | None = None
        if lists and None not in lists:
            listed = b"".join(lists).decode("utf-8", "replace")
            self.notes["all"] = self._all = re.findall(r"""["'](\w+)["']""", listed)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        each = self.definitions[position]
        if each.parent == FILE and self._all is not None:
            return each.name in self._all
        is_public = not each.name.startswith("_") or each.name.endswith("__")
        return is_public and (each.parent == FILE or self.rows[each.parent].exported)

    def doc(self, node: Node, body: Node | None) -> str | None:
        is_suite = body is not None and body.type in ("block", "module")
        first = body.named_child(0) if body and is_suite and body.named_child_count else None
        while first and first.type == "comment":
            first = first.next_named_sibling
        string = first.child(0) if first and first.type == "expression_statement" else None
        if not string or string.type != "string" or string.child_count < 3:
            return None
        return inspect.cleandoc(self.text(string.child(1)))[:MAX_DOC].strip() or None

    def leading_doc(self, root: Node) -> str | None:
        return self.doc(root, root)

    # Definitions

    def on_decorated_definition(self, node: Node, use: int) -> Expr:
        *decorators, inner = parts(node)
        position = len(self.definitions)
        outer = self.enter_block()
        self.scope.position = position if self.child(inner, "name") else outer.position
        for each in decorators:
            self.visit(self.child(each, 0), CALL)
        self.scope = outer
        if inner.type == "function_definition":
            self._read_function(inner, [self.text(each) for each in decorators])
        else:
            self.visit(inner)
        if len(self.definitions) > position:
            self.decorate(position, decorators)
        return NOTHING

    def on_function_definition(self, node: Node, use: int) -> Expr:
        return self._read_function(node, [])

    def _read_function(self, node: Node, decorators: list[str]) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(node, "function", name, body)
        definition = self.definitions[position]
        self._decorators[position] = decorators
        if fixture := fixtures.fixture_name(definition.name, decorators):
            self.aliases[outer.position, fixtures.FIXTURE + fixture] = self.definition(position)
        if definition.kind == "method":
            self._class_body = outer
            self.scope.parent = replace(outer, names=self._inner_classes.get(outer.position, {}))
            if "@classmethod" in decorators or definition.name in _CLASS_METHODS:
                self._receiver = outer.this
            elif "@staticmethod" in decorators:
                definition.flags |= STATIC
            else:
                self._receiver = self.instance(outer.this)
            if any(each.endswith("property") for each in decorators):
                definition.flags |= PROPERTY
        parameters, returns = self.child(node, "parameters"), self.child(node, "return_type")
        self.function(position, parameters, returns, body, self.child(node, "type_parameters"))
        if definition.kind == "method":  # Its body, which is read later, sees none of the class.
            self.scope.parent = outer.parent
            outer.names[definition.name] = self.definition(position)
        self.scope = outer
        return NOTHING

    def parameters(self, node: Node) -> None:
        receiver, self._receiver = self._receiver, None
        scope, around = self.scope, self.scope.parent
        around_defaults, self._class_body = self._class_body or around, None
        for each in parts(node):
            name = self.child(each, 0) if "parameter" in each.type else each
            if name is None or each.type.endswith("separator"):
                continue
            type = self.type(self.child(each, "type"))
            if name.type in _SPLATS:
                self.parameter(self.child(name, 0), type, collected=_SPLATS[name.type])
            elif receiver is not None:
                self.set_local(self.text(name), receiver, typed=True)
                self.rows[self.scope.position].parameters = 1
            else:
                scope.parent = around_defaults
                self.parameter(name, type, self.child(each, "value"))
                scope.parent = around
            receiver = None

    def untyped_parameter(self, function: Function, index: int, default: Expr) -> Expr:
        if function.position != FILE and default == NOTHING:
            name, parameter = self.definitions[function.position].name, function.parameters[index]
            decorators = self._decorators.get(function.position, [])
            if fixtures.takes_fixtures(self.path, name, decorators):
                if fixtures.is_given_otherwise(parameter, name, decorators):
                    return UNKNOWN
                around = self.definitions[function.position].parent
                return self.result(self.global_name(fixtures.FIXTURE + parameter, around, CALL))
        return super().untyped_parameter(function, index, default)

    def on_yield(self, node: Node, use: int) -> Expr:
        """What a fixture or a context manager yields is what its user gets."""
        value, function = self.visit(self.child(node, 0)), self.scope.function
        decorators = self._decorators.get(function.position, []) if function else []
        is_manager = any(each.endswith("contextmanager") for each in decorators)
        if function and (is_manager or fixtures.fixture_name("any", decorators)):
            function.results.append(value)
        return UNKNOWN

    def on_class_definition(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(node, "class", name, body)
        if self.kind_at(outer.position) == "class":
            siblings = self._inner_classes.setdefault(outer.position, {})
            siblings[self.text(name)] = outer.names[self.text(name)] = self.definition(position)
        inner, self.scope = self.scope, self.scope.inner()
        inner.lookup = self.scope.lookup = FILE
        generics = self.type_parameters(self.child(node, "type_parameters"))
        self.definitions[position].type_parameters = generics
        if outer is self.top and (replaced := self.aliases.get((FILE, self.text(name)))):
            self.scope.names[self.text(name)] = replaced  # As in `class Command(Command)`.
        for each in parts(self.child(node, "superclasses")):
            if each.type == "keyword_argument":
                self.visit(each)
            else:
                self.base(each, position, TYPE if each.type == "subscript" else VALUE)
        self.scope.names.pop(self.text(name), None)
        # Between the class and what is around it lie its type parameters, and no other class.
        self.scope.parent = outer.parent if self.kind_at(outer.position) == "class" else outer
        inner.parent, self.scope = self.scope, inner
        self.visit(body)
        self.scope = outer
        return NOTHING

    def on_type_alias_statement(self, node: Node, use: int) -> Expr:
        outer, left = self.scope, self.child(self.child(node, "left"), 0)
        is_generic = left is not None and left.type == "generic_type"
        if name := self.child(left, 0) if is_generic else left:
            definition = self.definitions[self.define(node, "type", name)]
            generics = self.child(left, 1) if is_generic else None
            definition.type_parameters = self.type_parameters(generics)
            definition.type = self.type(self.child(node, "right"))
        self.scope = outer
        return NOTHING

    # Variables

    def on_assignment(self, node: Node, use: int) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if left is None:
            return self.descend(node)
        outer = self.scope
        if outer.shared and left.type == "identifier":
            name = self.text(left)
            if (outer.position, name) not in self.positions:
                value = self.variable(node, left, annotation, right)
                if outer is not self.top:
                    outer.names[name] = self.definition(self.positions[outer.position, name])
                return value
        declared = self.type(annotation)
        value = self.visit_expecting(right, declared) if right else NOTHING
        self._assign(node, left, declared or value, bool(declared))
        return value

    def _assign(self, statement: Node, target: Node, value: Expr, typed: bool) -> None:
        kind = target.type
        if kind == "identifier":
            self._assign_name(statement, target, value, typed)
        elif kind == "attribute":
            holder, name = self.visit(self.child(target, "object")), self.child(target, "attribute")
            position = self.this_position()
            is_own = position is not None and holder == self.instance(self.scope.this)
            if (
                position is None
                or not (name and is_own)
                or not self.assign_member(position, statement, name, value)
            ):
                self.use_member(holder, name, VALUE)
        elif kind in self.tuple_patterns:
            is_counted = True  # Until a starred name takes some number of items.
            for index, each in enumerate(parts(target)):
                if each.type.startswith("list_splat"):
                    is_counted, part = False, self.library("list", self.element_of(value))
                else:
                    part = self.part(value, str(index)) if is_counted else self.element_of(value)
                self._assign(each, each, part, False)
        elif kind in ("list_splat_pattern", "as_pattern_target", "parenthesized_expression"):
            for each in parts(target):
                self._assign(each, each, value, False)
        else:
            self.visit(target)

    def _assign_name(self, statement: Node, node: Node, value: Expr, typed: bool) -> None:
        scope, name = self.scope, self.text(node)
        if scope.shared or (scope.position, name) in self._globals:
            holder = scope.position if scope.shared else FILE
            if not self.assign_member(holder, statement, node, value):
                self.use_name(node, VALUE)
            elif holder != FILE:
                scope.names[name] = self.definition(self.positions[holder, name])
            return
        if name in self._rebound and not typed:
            value = self._with_inner_values(name, value)
        if name in scope.names and not typed:
            self.assign(scope, name, value)
        else:
            self.set_local(name, value, typed)

    def _with_inner_values(self, name: str, value: Expr) -> Expr:
        """A variable that is `nonlocal` to an inner function may hold what that gives it."""
        owner = self.scope.position
        while (owner, name) in self._nonlocals:
            owner = self.definitions[owner].parent
        if (owner, name) not in self._from_inside:
            self._from_inside[owner, name] = reserved = self.reserve()
            self.fill(reserved, NOTHING)
        given = self._from_inside[owner, name]
        if owner != self.scope.position:
            new = self.replaced(value, given, NOTHING)
            self.fill(given, self.either((self.table[given][2], new)))
        return self.either((value, given))

    def on_nonlocal_statement(self, node: Node, use: int) -> Expr:
        if self.scope.position != FILE:
            self._nonlocals.update((self.scope.position, self.text(each)) for each in parts(node))
        return NOTHING

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        self._assign(pattern, pattern, value, typed)

    def on_global_statement(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            self._globals.add((self.scope.position, self.text(each)))
            self.note(each, self.global_name(self.text(each), FILE), self.text(each), VALUE)
        return NOTHING

    def on_named_expression(self, node: Node, use: int) -> Expr:
        value = self.visit(self.child(node, "value"))
        inner = self.scope
        while self.scope in self._comprehensions and self.scope.parent:  # It outlives them.
            self.scope = self.scope.parent
        if name := self.child(node, "name"):
            self._assign(node, name, value, False)
        self.scope = inner
        return value

    def on_splat_pattern(self, node: Node, use: int) -> Expr:
        for name in parts(node):
            self.bind_pattern(name, UNKNOWN)
        return UNKNOWN

    def on_as_pattern(self, node: Node, use: int) -> Expr:
        value = self.visit(self.child(node, 0))
        if node.parent and node.parent.type.startswith("except"):
            value = self._instance_of_any(value)
        elif value and node.parent and node.parent.type == "with_item":
            value = self.content(self.special(ENTERED, value))
        if target := self.child(node, -1):
            self._assign(target, target, value, False)
        return value

    def _instance_of_any(self, classes: Expr) -> Expr:
        """Return an instance of a class, or of any in a tuple of them."""
        op, _, *items = self.table[classes]
        if op == Op.TUPLE:
            return self.either([self._instance_of_any(each) for each in items])
        return self.instance(classes)

    def on_dotted_name(self, node: Node, use: int) -> Expr:
        """In a `case`, a lone name takes a value. A longer one, or a class's, is looked up."""
        first, *rest = parts(node)
        if not rest and node.parent and node.parent.type != "class_pattern":
            self.bind_pattern(first, UNKNOWN)
            return UNKNOWN
        value = self.visit(first)
        for each in rest:
            value = self.use_member(value, each, VALUE)
        return value

    def on_list_comprehension(self, node: Node, use: int) -> Expr:
        outer, body = self.enter_block(), self.child(node, "body")
        self._comprehensions.add(self.scope)
        for each in parts(node)[1:]:
            if each.type != "for_in_clause":
                self.visit(each)
            elif left := self.child(each, "left"):
                self.scope.measures.complexity += 1
                items = [self.visit(one) for one in each.children_by_field_name("right")]
                self.bind_pattern(left, self.element_of(items[0] if items else UNKNOWN))
        item = self.visit(body)
        self.scope = outer
        return self.library("dict" if body and body.type == "pair" else "list", item)

    on_set_comprehension = on_dictionary_comprehension = on_list_comprehension
    on_generator_expression = on_list_comprehension

    # Expressions

    def on_call(self, node: Node, use: int) -> Expr:
        function = node.child_by_field_name("function")
        arguments = node.child_by_field_name("arguments")
        if self.source.startswith(b"super(", node.start_byte) and self.text(function) == "super":
            self.visit(arguments)
            return self.super_of(self.scope.this)
        since = len(self.sites)
        callee = self.visit(function, CALL)
        if function and since == len(self.sites) and callee == self.content(self.scope.this):
            self.note(function, self.scope.this, "", CALL)  # `cls()`
        given = [arguments] if arguments and arguments.type != "argument_list" else parts(arguments)
        value = self.call(callee, given, since)
        if given and given[0].type == "string" and self.text(function) in _IMPORTERS:
            return self._import_by_name(self.text(function), given) or value
        if len(given) == 2 and self.source.startswith(b"isinstance(", node.start_byte):
            tested = self.table[value][4] if self.table[value][0] == Op.CALL else UNKNOWN
            guard = self.guard(self._instance_of_any(tested))
            self.proofs[node.id] = [(self.text(given[0]), guard)], ()
        return value

    def _import_by_name(self, importer: str, arguments: list[Node]) -> Expr:
        """A relative name is understood only if it is relative to the file's own package."""
        found = _MODULE_NAME.fullmatch(self.text(arguments[0]))
        is_relative_to_here = any("__package__" in self.text(each) for each in arguments[1:])
        if not found or (found[1].startswith(".") and not is_relative_to_here):
            return UNKNOWN
        form = "top" if importer == "__import__" else ""
        return self.add_import(arguments[0], found[1], form=form)

    def argument(self, node: Node) -> tuple[str, Node | None]:
        if node.type != "keyword_argument":
            return "", node
        return self.text(node.child_by_field_name("name")), node.child_by_field_name("value")

    def on_dictionary(self, node: Node, use: int) -> Expr:
        self.descend(node)
        return self.library("dict", UNKNOWN, UNKNOWN)

    def on_string(self, node: Node, use: int) -> Expr:
        if use >= TYPE:
            return self._quoted_type(node)
        if node.named_child_count > 3 or self.source[node.start_byte] not in b"\"'":
            self.descend(node)
        return self.library("str")

    def _quoted_type(self, node: Node) -> Expr:
        content = self.child(node, "string_content")
        found = content and _QUOTED_TYPE.fullmatch(self.source, *content.byte_range)
        if not content or not found:
            return UNKNOWN
        names, type = found[1].decode().split("."), UNKNOWN
        row, byte = content.start_point
        byte += found.start(1) - content.start_byte
        for count, name in enumerate(names, 1):
            use = TYPE if count == len(names) else VALUE
            type = self.member(type, name, use) if type else self.name_here(name, use)
            self.sites.append(((row, byte), type, name, TYPE, self.scope.position))
            byte += len(name) + 1
        return type

    def on_binary_operator(self, node: Node, use: int) -> Expr:
        return rules.union_type(self, node, use) if use >= TYPE else self.descend(node)

    def on_subscript(self, node: Node, use: int) -> Expr:
        whole, *items = parts(node)
        if use >= TYPE:
            return self._generic(whole, items)
        value = self.visit(whole)
        for each in items:
            self.visit(each)
        if len(items) == 1 and items[0].type in ("slice", "integer"):
            return value if items[0].type == "slice" else self.part(value, self.text(items[0]))
        return self.part(value, INDEXED)

    def on_generic_type(self, node: Node, use: int) -> Expr:
        return self._generic(node.named_children[0], parts(self.child(node, 1)))

    def _generic(self, base: Node, arguments: list[Node]) -> Expr:
        name, generic = self.text(base).rpartition(".")[2], self.visit(base, TYPE)
        if name in ("Literal", "Annotated"):
            kept = arguments[:1] if name == "Annotated" else []
            for each in arguments[len(kept) :]:
                self.visit(self.child(each, 0) if each.type == "type" else each)
            return self.type(kept[0]) if kept else UNKNOWN
        if name in ("type", "Type") and arguments:
            return self.content(self.visit(arguments[0], QUALIFIER))
        types = [self.type(each) for each in arguments]
        if name in _SAME_TYPE:
            return self.either(types)
        if name == "Callable" and len(types) == 2:
            return self.function_type(types[1])
        if name in ("tuple", "Tuple") and arguments and self.text(arguments[-1]) != "...":
            return self.tuple_of(types)
        return self.applied(generic, types)

    def on_if_statement(self, node: Node, use: int) -> Expr:
        test, body = self.child(node, "condition"), self.child(node, "consequence")
        if test and body and self.source.endswith(b"TYPE_CHECKING", 0, test.end_byte):
            self._type_checking_until = max(self._type_checking_until, body.end_byte)
        _, if_true, if_false = self.condition(test)
        self.visit_branch(body, if_true)
        alternatives = node.children_by_field_name("alternative")
        for each in alternatives:
            self.visit_branch(each, if_false)
        if if_false and not alternatives and (last := self.child(body, -1)) and last.type in _EXITS:
            self.narrow(if_false)
        return NOTHING

    on_elif_clause = on_if_statement

    # Imports

    def on_import_statement(self, node: Node, use: int) -> Expr:
        flags = TYPE_ONLY if node.start_byte < self._type_checking_until else 0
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
