"""Ruby's definitions and expressions. A name without a receiver is a call on `self`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, UNKNOWN, VALUE, Expr, Op
from sourcette.stages.graph.facts import DEFERRED, FILE, STATIC, TYPES
from sourcette.stages.graph.languages.ruby import conventions
from sourcette.stages.graph.languages.ruby.control import (
    CLASS_TEST,
    Control,
)
from sourcette.stages.graph.languages.ruby.macros import CONSTANTS
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import all_ruled, parts
from sourcette.stages.graph.paths import join

CONTROLLER = "the controller"
"""The special expression for the controller of a Rails view or helper."""

_LITERAL = re.compile(r"""["']((?:#\{__dir__\})?[^"'#]+)["']""")
_EXPANDED = re.compile(r"""File\.expand_path\(["']([^"'#]+)["'], *(__dir__|__FILE__)\)""")
_MIXINS = ("include", "prepend", "extend")
_VISIBILITIES = ("public", "protected", "private")
_EVALUATORS = ("instance_eval", "instance_exec", "class_eval", "class_exec", "module_eval")
_CLASS_MAKERS = (("Class", "new"), ("Module", "new"), ("Struct", "new"), ("Data", "define"))
_LOADERS = ("require", "require_relative", "load", "autoload")


class Extraction(Control):
    grammar = "tree_sitter_ruby.language"
    comment_marker = b"#"
    defers = True
    infers_parameters = True
    tuple_patterns = ("left_assignment_list", "destructured_parameter")
    branches = ("if", "unless", "while", "until", "for", "rescue")
    decisions = (
        *("elsif", "when", "in_clause", "conditional", "if_modifier", "unless_modifier"),
        *("while_modifier", "until_modifier", "rescue_modifier"),
    )
    nests = ("case", "case_match")
    loops = ("while", "until", "for", "block", "do_block")
    rules: ClassVar = {
        **all_ruled(rules.lambda_(), "block do_block lambda"),
        "do": rules.branch,
        "unary": rules.unary("operand"),
        **all_ruled(
            rules.parameter("name", default="value"), "optional_parameter keyword_parameter"
        ),
        **all_ruled(rules.parameter("name", collected="Array"), "splat_parameter"),
        **all_ruled(rules.parameter("name"), "block_parameter hash_splat_parameter"),
        "constant": rules.name,
        **all_ruled(rules.template("Hash"), "hash"),
        **all_ruled(rules.template("Symbol"), "simple_symbol delimited_symbol"),
        "regex": rules.template("Regexp"),
        "nil": rules.nothing,
        "string": rules.template("String"),
        "integer": rules.literal("Integer"),
        "array": rules.collection(conventions.ARRAY),
        "parenthesized_statements": rules.through(-1),
        "element_reference": rules.subscript("object"),
        **all_ruled(
            rules.conditional("condition", "consequence", "alternative"), "conditional if elsif"
        ),
        "rescue_modifier": rules.conditional(None, "body", "handler"),
        "for": rules.for_each("pattern", "value", scoped=False),
    }

    _on_class = False
    """`self` is the class itself, as in its body or in a class method."""
    _visibility = ""
    """What a bare `private`, `protected` or `module_function` has said of the methods to come."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._derived: list[int] = []
        """The classes that name a superclass, which a mere reopening seldom does."""
        self.notes["derived"] = self._derived

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        name = self.rows[position].name
        return not name.startswith("@") and (name[:1].isupper() or self._visibility != "private")

    @contextmanager
    def _body(self, *, singleton: bool) -> Iterator[None]:
        before = self._on_class, self.in_singleton, self._visibility
        self._on_class, self.in_singleton, self._visibility = True, singleton, ""
        yield
        self._on_class, self.in_singleton, self._visibility = before

    def on_self(self, node: Node, use: int) -> Expr:
        this = self.scope.this
        if not self._on_class:
            return self.instance(this)
        # A block in a class's body may be run for the class, or for one of its instances.
        function = self.scope.function
        is_block = function is not None and self.kind_at(self.scope.position) in TYPES
        return self.all_of((self.instance(this), this)) if this and is_block else this

    def on_class(self, node: Node, use: int) -> Expr:
        outer, named = self.scope, self.child(node, "name")
        if named is None:
            return self.descend(node)
        *owner, name = self.text(named).lstrip(":").split("::")
        self.visit(self.child(named, "scope"))
        last = self.child(named, "name") or named
        position = self.define(node, node.type, last, name=name, owner=".".join(owner))
        if self.child(node, "superclass"):
            self._derived.append(position)
        self.scope.parent = None  # No local is seen inside.
        with self._body(singleton=False):
            self.visit_rest(node, named)
        self.scope = outer
        return NOTHING

    on_module = on_class

    def on_superclass(self, node: Node, use: int) -> Expr:
        """In `class Base < Base`, the second is one from further out."""
        if self.kind_at(self.scope.position) != "class":  # A syntax error has cut it loose.
            return self.descend(node)
        scope, own = self.scope, self.definitions[self.scope.position]
        if self.text(self.child(node, 0)) == own.name and not own.owner and own.parent != FILE:
            scope.lookup = self.definitions[own.parent].parent
        rules.bases(self, node, use)
        scope.lookup = scope.position
        return NOTHING

    def on_singleton_class(self, node: Node, use: int) -> Expr:
        outer, owner = self.scope, self.child(node, "value")
        if owner is None or owner.type != "self":  # Its methods belong to some other object.
            self.enter_block()
            self.scope.this = UNKNOWN
        with self._body(singleton=True):
            self.descend(node)
        self.scope = outer
        return NOTHING

    def on_method(self, node: Node, use: int) -> Expr:
        outer, name, owner = self.scope, self.child(node, "name"), self.child(node, "object")
        if name is None:
            return self.descend(node)
        holder = self.visit(owner)
        if owner is not None and owner.type == "constant" and not self._is_around(owner):
            position = self.define(node, "function", name, owner=self.text(owner), receiver=holder)
        else:
            position = self.define(node, "function", name)
        was_on_class = self._on_class
        self._on_class = self.in_singleton or owner is not None
        if self._on_class:
            self.definitions[position].flags |= STATIC
        if self._visibility in ("private", "protected") and owner is None:
            self.rows[position].modifiers = self._visibility
        self.scope.parent = None
        self.function(position, self.child(node, "parameters"), None, self.child(node, "body"))
        self.scope, self._on_class = outer, was_on_class
        return NOTHING

    on_singleton_method = on_method

    def _is_around(self, constant: Node) -> bool:
        position = self.this_position()
        return position is not None and self.definitions[position].name == self.text(constant)

    def on_alias(self, node: Node, use: int) -> Expr:
        new, old = self.child(node, "name"), self.child(node, "alias")
        if new and old and self.scope.shared and self.scope.this:
            self.add_alias(node, new, self.text(new).lstrip(":"), old, self.text(old).lstrip(":"))
        return NOTHING

    def on_destructured_parameter(self, node: Node, use: int) -> Expr:
        return self.parameter(node)

    def declare(self, name: Node, value: Expr, typed: bool = False) -> None:
        self.set_local(self.text(name), value)

    def on_assignment(self, node: Node, use: int) -> Expr:
        left, right = self.child(node, "left"), self.child(node, "right")
        if left is None:
            return self.descend(node)
        outer, name = self.scope, self.text(left)
        if left.type == "constant" and outer.shared:
            kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
            position = self.define(node, kind, left, right)
            self.definitions[position].type = self.visit(right)
            self.scope = outer
            return self.definition(position)
        value = self.visit(right)
        if left.type == "identifier" and (scope := self.scope_of(name)):
            is_plain = node.type == "assignment"
            self.assign(scope, name, value if is_plain else self.either((scope.names[name], value)))
        elif left.type in ("identifier", "left_assignment_list"):
            self.bind_pattern(left, value)
        elif left.type == "call" and (method := self.child(left, "method")):
            holder, written = self.visit(self.child(left, "receiver")), self.text(method)
            self.note(method, self.member(holder, f"{written}=", CALL), written, CALL)
        elif (
            left.type not in ("instance_variable", "class_variable")
            or (own := self.this_position()) is None
            or not self.assign_member(own, node, left, value)
        ):
            self.visit(left)
        # `a.b ||= c` gives what `a.b` held before, if anything, and that is not known.
        may_be_older = node.type != "assignment" and left.type in ("call", "element_reference")
        return self.either((UNKNOWN, value)) if may_be_older else value

    on_operator_assignment = on_assignment

    def on_instance_variable(self, node: Node, use: int) -> Expr:
        own = self.use_member(self.instance(self.scope.this), node, VALUE)
        is_assigned_here = (self.this_position(), self.text(node)) in self.positions
        if conventions.helper_name(self.path) is None or is_assigned_here:
            return own
        return self.part(self.special(CONTROLLER), self.text(node))

    on_class_variable = on_instance_variable

    def on_scope_resolution(self, node: Node, use: int) -> Expr:
        left = self.child(node, "scope")
        holder = self.visit(left) if left else self.global_name(conventions.ROOT, FILE)
        return self.use_member(holder, self.child(node, "name"), use)

    def on_identifier(self, node: Node, use: int) -> Expr:
        """A name alone is a call unless it is a variable."""
        name = self.text(node)
        if scope := self.scope_of(name):
            return scope.names[name]
        if self.scope.shared and name in (*_VISIBILITIES, "module_function"):
            self._visibility = name
            if name == "module_function":  # The module can then call its own methods.
                self.extend(self.scope.this)
            return NOTHING
        if name == "new" and self._on_class:
            return self.constructed(self._own_class(node))
        return self.result(self._without_receiver(node, name))

    def _without_receiver(self, node: Node, name: str) -> Expr:
        if self.scope.shared and self.scope.this:
            self.note_macro(name)
        if self.scope.this and not (self.scope.shared and self.in_singleton):
            return self.use_member(self.on_self(node, VALUE), node, CALL, name)
        callee = self.global_name(name, FILE, CALL)
        self.note(node, callee, name, CALL)
        return callee

    def _own_class(self, new: Node) -> Expr:
        if self.table[self.scope.this][0] == Op.DEFINITION:
            self.note(new, self.scope.this, "new", CALL)
        return self.scope.this

    def on_super(self, node: Node, use: int) -> Expr:
        if self.kind_at(self.scope.position) != "method":
            return UNKNOWN
        name = self.definitions[self.scope.position].name
        wanted = conventions.OF_CLASS + name if self._on_class else name
        method = self.member(self.super_of(self.scope.this), wanted, CALL)
        self.note(node, method, "super", CALL)
        return self.result(method)

    def on_call(self, node: Node, use: int) -> Expr:
        receiver, method = self.child(node, "receiver"), self.child(node, "method")
        name, arguments = self.text(method), parts(self.child(node, "arguments"))
        if receiver is None and self.kind_at(self.scope.position) in TYPES:
            if name in _MIXINS:
                self.mix_in(name, arguments)
                return NOTHING
            self.read_macro(node, name, arguments)
        if self.mix_in_elsewhere(receiver, name, arguments):
            return NOTHING
        if receiver is None and name in _LOADERS and arguments:
            self._load(node, name, self.text(arguments[-1]))
        if method is None or method.type == "super":
            holder, value = self.visit(receiver), self.visit(method)
            self.arguments(UNKNOWN, arguments)
        elif name == "new" and (made := self._made_by(receiver, method)):
            holder, value = made, self.constructed(made, *self.arguments(made, arguments))
        else:
            holder, value = self._call(receiver, method, arguments)
        self._pass_block(node, name, holder, arguments, value)
        if name in conventions.TYPE_TESTS and self.table[value][0] == Op.CALL and arguments:
            test = self.special(CLASS_TEST, self.table[value][3])
            self.proofs[node.id] = [(self.text(receiver), test)], ()
        return NOTHING if name == "raise" and not receiver else value

    def _made_by(self, receiver: Node | None, new: Node) -> Expr:
        """Return the class that `new` is called on, if it is written out or is `self`."""
        if receiver is None or receiver.type == "self":
            return self._own_class(new) if self._on_class else UNKNOWN
        return self.visit_as(receiver, VALUE, CALL) if receiver.type in CONSTANTS else UNKNOWN

    def _call(
        self, receiver: Node | None, method: Node, arguments: list[Node]
    ) -> tuple[Expr, Expr]:
        """Return the receiver and the result. `send(:name)` is a call of `name`."""
        name, since = self.text(method), len(self.sites)
        sent = self.literal_name(arguments[0]) if arguments and name in conventions.SENDS else ""
        if sent:
            method, name, arguments = arguments[0], sent, arguments[1:]
        if receiver is None:
            holder, callee = self.on_self(method, VALUE), self._without_receiver(method, name)
        else:
            holder = self.visit(receiver)
            callee = self.use_member(holder, method, CALL, name)
        return holder, self.call(callee, arguments, since)

    def argument(self, node: Node) -> tuple[str, Node | None]:
        key = self.child(node, "key") if node.type == "pair" else None
        if key is None or key.type not in ("hash_key_symbol", "simple_symbol"):
            return "", node
        return self.text(key).lstrip(":"), self.child(node, "value") or node

    def on_pair(self, node: Node, use: int) -> Expr:
        """`user:` alone is short for `user: user`."""
        key = self.child(node, "key")
        if key is None or self.child(node, "value"):
            return self.descend(node)
        return self.on_identifier(key, use)

    def _pass_block(
        self, call: Node, name: str, holder: Expr, arguments: list[Node], value: Expr
    ) -> None:
        """Visit the block of a call, which may also be written as `&:name`."""
        taken = UNKNOWN
        if name in conventions.ITERATES:
            taken = self.element_of(holder)
        elif name == "tap":
            taken = holder
        if block := self.child(call, "block"):
            outer = self.scope
            if self._has_another_self(call, name):
                self.enter_block()
                self.scope.this = UNKNOWN
            wanted = taken and self.function_type(UNKNOWN, [taken])
            if self.table[value][0] == Op.CALL:
                wanted = self.special(conventions.YIELDED, self.table[value][2], wanted)
            self.visit_expecting(block, wanted)
            self.scope = outer
        elif arguments and arguments[-1].type == "block_argument":
            symbol = self.child(arguments[-1], 0)
            if called := self.literal_name(symbol):
                self.use_member(taken, symbol, CALL, called)

    def _has_another_self(self, call: Node, name: str) -> bool:
        """Tell whether a call's block runs as part of some other object or class."""
        receiver = self.child(call, "receiver")
        if receiver is None or receiver.type == "self":
            return False
        if name in _EVALUATORS:  # In a module's `included`, it is the class that includes it.
            own = self.this_position()
            return name.startswith("instance") or own is None or self.kind_at(own) == "class"
        return receiver.type == "constant" and (self.text(receiver), name) in _CLASS_MAKERS

    def _load(self, node: Node, loader: str, written: str) -> None:
        flags = DEFERRED if loader == "autoload" else 0
        if found := _EXPANDED.fullmatch(written):
            path = ("./" if found[2] == "__dir__" else "_/") + found[1]
            self.add_import(node, join("", path), form="relative", flags=flags)
        elif found := _LITERAL.fullmatch(written):
            path = found[1].replace("#{__dir__}", ".")
            relative = loader == "require_relative" or path != found[1]
            self.add_import(node, path, form="relative" if relative else "", flags=flags)
