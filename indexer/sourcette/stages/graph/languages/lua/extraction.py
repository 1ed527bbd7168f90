"""What a Lua file defines and uses.

Every local, also one at the top of the file, is bound in the walker's scopes, so a name that is
left for the resolver is a global. A table that is given functions is a `module` or a `class`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, UNKNOWN, VALUE, Expr, Op
from sourcette.stages.graph.facts import FILE, FUNCTIONS, LOCAL, PRIVATE, TYPES
from sourcette.stages.graph.languages.lua.annotations import ANNOTATED, Annotations
from sourcette.stages.graph.languages.lua.syntax import sides, split, table_kinds
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.comments import leading_comment
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.walker import Rule, all_ruled, has_token, parts, skip

RETURNED = "return"
"""The alias for what a file returns. Being a keyword, it is no other name."""
INDEX = "__index"

_SUBCLASSING = ("extend", "subclass")
"""The methods with which the common class libraries derive a class."""
_MAX_RECORD = 500
_DASHES = re.compile(r"(?m)^[ \t]*--+ ?")


def global_key(name: str) -> str:
    return f"global {name}"


class Extraction(Annotations):
    grammar = "tree_sitter_lua.language"
    comment_marker = b"--"
    defers = True
    infers_parameters = True
    lambdas_apart = True
    branches = ("if_statement", "for_statement", "while_statement", "repeat_statement")
    decisions = ("elseif_statement",)
    loops = ("for_statement", "while_statement", "repeat_statement")
    rules: ClassVar[dict[str, Rule]] = {
        **all_ruled(skip, "goto_statement label_statement attribute"),
        **all_ruled(rules.nothing, "nil false"),
        "string": rules.literal("string"),
        "parenthesized_expression": rules.through(),
        "dot_index_expression": rules.member("table", "field"),
        "method_index_expression": rules.member("table", "method"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._kinds: dict[str, str] = {}
        self._globals: dict[str, int] = {}
        self._tables: dict[Expr, int] = {}
        """The position of the file's own table that an expression is, or is an instance of."""
        self._forward: set[Expr] = set()
        """The rows of locals that are declared ahead of the function which they will hold."""
        self._function_names: set[str] = set()
        self._classes: dict[str, int] = {}
        """By the name that `---@class` gives it, the position of a table."""

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        for name, position in self._globals.items():
            yield global_key(name), position, self.kind_at(position)
        for name, position in self._classes.items():
            yield ANNOTATED + name, position, self.kind_at(position)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        name = self.definitions[position].name
        return name.startswith("__") or not name.startswith("_")  # Lua itself calls `__add`.

    def doc(self, node: Node, body: Node | None) -> str | None:
        return _DASHES.sub("", super().doc(node, body) or "").strip() or None

    def leading_doc(self, root: Node) -> str | None:
        head = self.source[:4000].decode("utf-8", "replace")
        return None if "--[[" in head[:100] else leading_comment(_DASHES.sub("# ", head).encode())

    # Blocks

    def on_chunk(self, node: Node, use: int) -> Expr:
        self._kinds = table_kinds(node, self.text)
        for each in parts(node):
            if each.type == "function_declaration" and not has_token(each, "local"):
                self._function_names.add(self.text(self.child(each, "name")))
            elif each.type == "assignment_statement":
                pairs = zip(*sides(each), strict=False)
                self._function_names.update(self.text(t) for t, v in pairs if _is_function(v))
        return self.descend(node)

    def on_block(self, node: Node, use: int) -> Expr:
        outer, mark = self.enter_block(), self.begin_branch()
        self.descend(node)
        if node.parent and node.parent.type == "repeat_statement":  # `until` sees the locals.
            self.visit(self.child(node.parent, "condition"))
        self.end_branch(mark)
        self.scope = outer
        return NOTHING

    def on_repeat_statement(self, node: Node, use: int) -> Expr:
        return self.visit(self.child(node, "body") or self.child(node, "condition"))

    def on_for_statement(self, node: Node, use: int) -> Expr:
        clause = parts(self.child(node, "clause"))
        for each in clause[1:]:
            self.visit(each)
        outer = self.enter_block()
        for variables in clause[:1]:
            for each in parts(variables) or [variables]:
                self.set_local(self.text(each), UNKNOWN)
        self.visit(self.child(node, "body"))
        self.scope = outer
        return UNKNOWN

    def on_return_statement(self, node: Node, use: int) -> Expr:
        values = parts(self.child(node, "expression_list"))
        if self.scope.function:
            self.scope.function.results += [self.visit(each) for each in values][:1]
        elif values:
            is_table = values[0].type == "table_constructor"
            value = self._record(values[0], named=True) if is_table else self.visit(values[0])
            earlier = self.aliases.get((FILE, RETURNED), NOTHING)
            self.aliases[FILE, RETURNED] = self.either((earlier, value))
        return UNKNOWN

    # Expressions

    def on_identifier(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        value = self.use_name(node, use)
        is_shorthand = use == CALL and self.table[value][0] == Op.MEMBER  # `local f = M.f`
        if is_shorthand or value in self._forward:
            self.note(node, value, name, use)
        return value

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        left, right = self.visit(self.child(node, "left")), self.visit(self.child(node, "right"))
        if not has_token(node, "and", "or"):
            return UNKNOWN
        self.scope.measures.complexity += 1
        return self.either((left, right)) if has_token(node, "or") else right

    def on_bracket_index_expression(self, node: Node, use: int) -> Expr:
        table, key = self.visit(self.child(node, "table")), self.child(node, "field")
        if name := self._literal(key):
            return self.use_member(table, self.child(key, "content"), use, name)
        self.visit(key)
        return UNKNOWN

    def _literal(self, node: Node | None) -> str:
        return self.text(self.child(node, "content")) if node and node.type == "string" else ""

    def on_table_constructor(self, node: Node, use: int) -> Expr:
        return self._record(node)

    def _record(self, table: Node, named: bool = False) -> Expr:
        """Read a table that has no definition. With `named`, its functions get one each."""
        members: dict[str, Expr] = {}
        for field, key, value in self._keyed_fields(table):
            if named and _is_function(value):
                position = self._define_function(field, key, value, within=FILE)
                members[self.text(key)] = self.definition(position)
            else:
                members[self.text(key)] = self.visit(value)
        return self.record(members) if len(members) <= _MAX_RECORD else UNKNOWN

    def _keyed_fields(self, table: Node) -> Iterator[tuple[Node, Node, Node]]:
        """Yield each `name = value` with its two parts, and visit the other fields."""
        for field in parts(table):
            key, value = self.child(field, "name"), self.child(field, "value")
            if key and value and not has_token(field, "["):
                yield field, key, value
            else:
                self.descend(field)

    def on_function_call(self, node: Node, use: int) -> Expr:
        callee, arguments = self.child(node, "name"), parts(self.child(node, "arguments"))
        name = self.text(callee) if callee and callee.type == "identifier" else ""
        if name == "require" and arguments and self._literal(arguments[0]):
            return self.add_import(arguments[0], self._literal(arguments[0]))
        if name == "setmetatable" and len(arguments) == 2:
            return self._set_metatable(*arguments)
        function = self.visit(callee, CALL)
        is_method = callee is not None and callee.type == "method_index_expression"
        this = [self.table[function][2]] if is_method and function else []
        return self.result(function, [*this, *map(self.visit, arguments)])

    def _set_metatable(self, target: Node, metatable: Node) -> Expr:
        meta = self.visit(metatable)
        instance, made = self.special(INDEX, meta), self._table_at(meta)
        if made is not None and self.scope.function and target.type == "table_constructor":
            for field, key, value in self._keyed_fields(target):  # A constructor's new instance.
                self._set_member(made, field, key, self.visit(value), value)
            table = UNKNOWN
        else:
            table = self.visit(target)
        if (position := self._table_at(table)) is not None and self._is_definition(table):
            self.definitions[position].bases = [instance]
            return table
        if made is not None:
            self._tables[instance] = made
        if (scope := self.scope_of(self.text(target))) and not scope.shared:
            self.assign(scope, self.text(target), instance)
        return instance

    def _is_definition(self, value: Expr) -> bool:
        return self.table[value][0] in (Op.DEFINITION, Op.NAME, Op.MEMBER)

    def _table_at(self, value: Expr) -> int | None:
        """Return the position of the module or class that has a value's members."""
        row, position = self.table[value], self._tables.get(value)
        if row[0] == Op.DEFINITION:
            position = row[1]
        elif row[0] == Op.NAME:
            position = self._globals.get(row[1][0])
        elif row[0] == Op.MEMBER and (outer := self._table_at(row[2])) is not None:
            position = self.positions.get((outer, row[1][0]))
        return position if position is not None and self.kind_at(position) in TYPES else None

    # Functions

    def on_function_definition(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        value = self.function(FILE, self.child(node, "parameters"), None, self.child(node, "body"))
        self.scope = outer
        return value

    def on_function_declaration(self, node: Node, use: int) -> Expr:
        name = self.child(node, "name")
        if name is None:
            return UNKNOWN
        if has_token(node, "local"):
            self._define_function(node, name, node, is_local=True)
        else:
            self._assign_function(node, name, node)
        return UNKNOWN

    def _assign_function(self, node: Node, target: Node, function: Node) -> None:
        table, member = split(target)
        if table is not None and member is not None:
            holder = self.visit(table)
            is_method = target.type == "method_index_expression"
            position = self._table_at(holder)
            owner = "" if position is not None else "".join(self.text(table).split())
            self._define_function(node, member, function, position, owner, holder, is_method)
        elif scope := self.scope_of(name := self.text(target)):
            declared = scope.names[name]
            value = self.definition(self._define_function(node, target, function, is_local=True))
            if declared in self._forward:
                self.fill(declared, value)
            elif scope is not self.scope and self.table[declared][0] != Op.DEFINITION:
                self.assign(scope, name, value)
        else:
            self._globals.setdefault(name, len(self.definitions))
            self._define_function(node, target, function, within=FILE)

    def _define_function(
        self,
        node: Node,
        name: Node,
        function: Node,
        within: int | None = None,
        owner: str = "",
        holder: Expr = UNKNOWN,
        is_method: bool = False,
        is_local: bool = False,
    ) -> int:
        outer, parameters = self.scope, self.child(function, "parameters")
        body, receiver = self.child(function, "body"), holder if owner else UNKNOWN
        position = self.define(
            node, "function", name, body, within=within, owner=owner, receiver=receiver
        )
        if is_local:
            self._make_local(position, outer.names)
        this = self.instance(holder)
        if within is not None and this:
            self._tables[this] = within
        self.function(position, None, None, None)
        types = self.annotations(node)
        if is_method:  # `a:f(b)` is short for `a.f(a, b)`.
            self.parameter(None)
            self.set_local("self", this)
        for each in parts(parameters):
            if each.type == "identifier":
                own = this if self.text(each) == "self" else UNKNOWN
                self.parameter(each, own or self.annotated_type(types.get(self.text(each))))
        self.rows[position].parameters = len(self.definitions[position].parameters) - is_method
        self.visit(body)
        results = self.either(self.scope.function.results if self.scope.function else ())
        self.definitions[position].type = self.annotated_type(types.get("@return")) or results
        self.scope = outer
        return position

    def _make_local(self, position: int, names: dict[str, Expr]) -> None:
        self.definitions[position].flags |= PRIVATE
        self.rows[position].exported = False
        names[self.definitions[position].name] = self.definition(position)

    # Assignments

    def on_variable_declaration(self, node: Node, use: int) -> Expr:
        targets, values = sides(node)
        if len(targets) == len(values) == 1:
            self._declare_one(node, targets[0], values[0])
            return UNKNOWN
        for target, value in zip(targets, self._values(values, len(targets)), strict=False):
            if not values and self.scope.shared and self.text(target) in self._function_names:
                self.scope.names[self.text(target)] = reserved = self.reserve()
                self._forward.add(reserved)
            else:
                self._declare(node, target, value, values[0] if values else None)
        return UNKNOWN

    def _declare_one(self, node: Node, target: Node, value: Node) -> None:
        if _is_function(value):
            # Unlike `local function f`, the body of `local f = function` does not see `f`.
            position = self._define_function(node, target, value, self.scope.position)
            self.definitions[position].flags |= LOCAL if self.scope.function else 0
            self._make_local(position, self.scope.names)
        elif self._makes_table(target, value):
            self._make_local(self._define_table(node, target, value, FILE), self.scope.names)
        else:
            given, declared = self.visit(value), self.annotations(node).get("@type")
            self._declare(node, target, self.annotated_type(declared) or given, value)

    def _declare(self, node: Node, target: Node, value: Expr, written: Node | None) -> None:
        name, op = self.text(target), self.table[value][0]
        if op == Op.IMPORT:
            self.scope.names[name] = value
        elif self.scope.shared and op not in (Op.MEMBER, Op.NAME):
            position = self.add_variable(node, "variable", target, value, body=written)
            self._make_local(position, self.scope.names)
        else:
            self.set_local(name, value)

    def _values(self, nodes: Sequence[Node], count: int) -> list[Expr]:
        """Visit the right side of an assignment, and return a value for each target."""
        arguments = parts(self.child(nodes[0], "arguments")) if len(nodes) == 1 else []
        if len(arguments) == 2 and (name := self._literal(arguments[1])):
            called = self.text(self.child(nodes[0], "name")), self.text(arguments[0])
            if called == ("pcall", "require"):
                return [UNKNOWN, self.add_import(arguments[1], name), *[UNKNOWN] * count]
        return [self.visit(each) for each in nodes] + [UNKNOWN if nodes else NOTHING] * count

    def on_assignment_statement(self, node: Node, use: int) -> Expr:
        targets, values = sides(node)
        if len(targets) == len(values) == 1:
            target, value = targets[0], values[0]
            is_named = target.type in ("identifier", "dot_index_expression")
            if is_named and _is_function(value):
                self._assign_function(node, target, value)
                return UNKNOWN
            if is_named and self._makes_table(target, value):
                self._assign_table(node, target, value)
                return UNKNOWN
        for target, given in zip(targets, self._values(values, len(targets)), strict=False):
            self._assign(node, target, given, values[0] if values else None)
        return UNKNOWN

    def _assign(self, node: Node, target: Node, value: Expr, written: Node | None) -> None:
        table, member = split(target)
        if table is not None and member is not None:
            holder = self.visit(table)
            position = self._table_at(holder)
            if position is None or not self._set_member(position, node, member, value, written):
                self.use_member(holder, member, VALUE)
        elif target.type != "identifier":
            self.visit(target)
        elif scope := self.scope_of(name := self.text(target)):
            op, position = self.table[scope.names[name]][:2]
            if op == Op.DEFINITION:
                self.use_name(target, VALUE)
                self._may_also_hold(position, value)
            else:
                self.assign(scope, name, value)
        elif name in self._globals or self.scope.function:
            self.use_name(target, VALUE)
            if name in self._globals:
                self._may_also_hold(self._globals[name], value)
        else:
            self._globals[name] = self.add_variable(
                node, "variable", target, value, body=written, within=FILE
            )

    def _may_also_hold(self, position: int, value: Expr) -> None:
        definition = self.definitions[position]
        if definition.kind in ("variable", "field"):
            definition.type = self.either((definition.type, value))

    def _set_member(
        self, table: int, node: Node, key: Node, value: Expr, written: Node | None
    ) -> bool:
        """Give one of the file's tables a member, and tell whether it is a new one."""
        name, (op, detail) = self.text(key), self.table[value][:2]
        if (position := self.positions.get((table, name))) is not None:
            self._may_also_hold(position, value)
            return False
        is_alias = op == Op.DEFINITION and self.kind_at(detail) in FUNCTIONS | TYPES
        if name == INDEX or (self.scope.function is None and (is_alias or value in self._forward)):
            self.aliases.setdefault((table, name), value)
        elif (table, name) in self.aliases:
            return False
        else:
            self.add_variable(node, "field", key, value, body=written, within=table)
        return True

    # Modules and classes

    def _makes_table(self, target: Node, value: Node) -> bool:
        """Tell whether a module or class starts here, rather than coming from elsewhere."""
        if self.scope.function or self.text(target) not in self._kinds:
            return False
        if value.type == "function_call":  # In `M = wrap(M)`, it stays the one that it was.
            wraps = self.text(target) in map(self.text, parts(self.child(value, "arguments")))
            return not wraps and self.text(self.child(value, "name")) != "require"
        if value.type == "binary_expression":  # `Shop = Shop or {}`
            return self.text(self.child(value, "left")) == self.text(target)
        return value.type == "table_constructor"

    def _assign_table(self, node: Node, target: Node, value: Node) -> None:
        table, member = split(target)
        name = self.text(target)
        if member is None and (scope := self.scope_of(name)):
            self._make_local(self._define_table(node, target, value, FILE), scope.names)
        elif member is None:
            self._globals.setdefault(name, self._define_table(node, target, value, FILE))
        elif (within := self._table_at(self.visit(table))) is not None:
            self._define_table(node, target, value, within)
        else:
            self.visit(value)

    def _define_table(self, node: Node, target: Node, value: Node, within: int) -> int:
        outer, name = self.scope, split(target)[1] or target
        position = self.define(node, self._kinds[self.text(target)], name, value, within=within)
        self.scope = outer
        if annotated := self.annotations(node).get("@class"):
            self._classes.setdefault(annotated, position)
        callee, arguments = self.child(value, "name"), parts(self.child(value, "arguments"))
        parent, method = split(callee) if callee else (None, None)
        if self.text(callee) == "setmetatable" and len(arguments) == 2:
            self._fill_table(position, arguments[0])
            self.definitions[position].bases = [self.special(INDEX, self.visit(arguments[1]))]
        elif self.text(method) in _SUBCLASSING:
            self.use_member(self.base(parent, position, VALUE), method, CALL)
            self.visit(self.child(value, "arguments"))
        elif value.type == "table_constructor":
            self._fill_table(position, value)
        elif value.type == "function_call":  # It has what the call's result has, too.
            self.definitions[position].bases = [self.visit(value)]
        return position

    def _fill_table(self, position: int, table: Node) -> None:
        if table.type != "table_constructor":
            self.visit(table)
            return
        for field, key, value in self._keyed_fields(table):
            if _is_function(value):
                self._define_function(field, key, value, position, "", self.definition(position))
            else:
                self._set_member(position, field, key, self.visit(value), value)


def _is_function(node: Node) -> bool:
    return node.type == "function_definition"
