"""One walk over a syntax tree, which follows local names and notes each use of any other.

A *rule* is a function `(walker, node, use) -> Expr` for one kind of node. It visits the node's
children, and returns what the node evaluates to. `use` says whether the node stands where a
`VALUE`, a `TYPE` or the callee of a `CALL` does. A language lists its rules in `rules`, mostly
made by the functions in rules.py, or writes a method `on_KIND`. A node without a rule has its
children visited and is `UNKNOWN`.

The walk costs less than the tree-sitter query that would find the same nodes.
"""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    DECLARED,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Expressions,
    Op,
)
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.parsing.grammars import load_grammar
from sourcette.stages.graph.parsing.places import Point
from sourcette.stages.graph.parsing.scopes import Measures, Scope

Rule = Callable[[Any, Node, int], Expr]
Key = str | int | None
"""Picks a child: by its field, by its kind if no field has that name, or by its index among
the named children. None picks nothing."""
Site = tuple[Point, Expr, str, int, int]
"""One use of a name: where, its expression, the name, the kind of reference, and the position
of the definition around it."""
Proof = Sequence[tuple[str, Expr]]
"""What a condition shows: names of variables, each with a test to narrow it by."""

QUALIFIER = 3
"""A further use: the `a` of a type `a.B`. It is looked up as a value, and counts as a type."""
_NO_PROOF: tuple[Proof, Proof] = ((), ())
_ERROR_KIND = 0xFFFF
_ASSIGNED = re.compile(r"(?<![\w$.])[\w$]++(?=(?:, *[\w$]++){0,5} *[:|&?]{0,2}=(?!=))")
"""The variables that some code may assign to. Finding too many does no harm."""


class Kind(str):
    """A `Key` that picks a child by its kind, though the grammar has a field of that name too."""


class Walker(Expressions):
    rules: ClassVar[dict[str, Rule]] = {}

    branches: ClassVar[Collection[str]] = ()
    """Kinds of node that add one to a function's complexity and nest: `if`, loops, `catch`."""
    decisions: ClassVar[Collection[str]] = ()
    """Kinds that add one without nesting: `case`, `elif`, `a ? b : c`."""
    nests: ClassVar[Collection[str]] = ()
    """Kinds that only nest: `switch`."""
    loops: ClassVar[Collection[str]] = ()
    """Kinds of node that repeat, in a language whose variables can change their types."""
    lambdas_apart: ClassVar[bool] = False
    """A lambda is measured as a function of its own, as is usual where they run to many lines."""

    late_binding: ClassVar[bool] = False
    """A function sees names that are bound after it, so its body is read last."""
    methods_apart: ClassVar[bool] = False
    """A variable does not hide a function of the same name."""
    overloads: ClassVar[bool] = False
    """The arguments of a call decide which of several functions of one name it means."""
    contextual: ClassVar[Collection[str]] = ()
    """Kinds of node, such as lambdas, whose rules ask which type is `expected` of them."""

    def __init__(self, source: bytes) -> None:
        super().__init__()
        self.source = source
        """The text of the tree that is being walked."""
        self.sites: list[Site] = []
        self.scope = self.top = Scope(None, FILE, FILE, True, UNKNOWN, None, Measures())
        self.proofs: dict[int, tuple[Proof, Proof]] = {}
        """By a condition's node id: what it shows if it is true, and if it is false."""
        self.error_rows: set[int] = set()
        """The rows of which some part lies in a syntax error."""
        self._expectations: dict[int, Expr] = {}
        self._assignments: list[tuple[dict[str, Expr], str, Expr]] = []
        self._postponed: deque[tuple[Scope, int, Callable[[], None]]] = deque()
        self._rules: Sequence[Rule] = ()
        self._fields: Collection[str] = ()

    def walk(self, grammar: str, root: Node) -> None:
        self._rules, self._fields = self._rules_by_kind(grammar), _field_names(grammar)
        self.error_rows.update(_rows_in_errors(root))
        self.visit(root)
        while self._postponed:
            self.scope, self.scope.measures.depth, work = self._postponed.popleft()
            work()
        self.scope = self.top
        self.proofs.clear()
        self._expectations.clear()

    @classmethod
    @cache
    def _rules_by_kind(cls, grammar: str) -> list[Rule]:
        language = load_grammar(grammar)
        rules: list[Rule] = [cls.descend] * (_ERROR_KIND + 1)
        for id in range(language.node_kind_count):
            kind = language.node_kind_for_id(id) or ""
            default = skip if kind.endswith("comment") else cls.descend
            rule: Rule = getattr(cls, f"on_{kind}", None) or cls.rules.get(kind, default)
            rule = _repeating(rule) if kind in cls.loops else rule
            decides = kind in cls.branches or kind in cls.decisions
            nests = kind in cls.branches or kind in cls.nests
            rules[id] = _measuring(rule, decides, nests) if decides or nests else rule
        return rules

    def later(self, work: Callable[[], None]) -> None:
        """Do `work` in the present scope, once the rest of the file has been read."""
        self._postponed.append((self.scope, self.scope.measures.depth, work))

    # Nodes

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def child(self, node: Node | None, key: Key) -> Node | None:
        if node is None or key is None:
            return None
        if type(key) is str and key in self._fields:  # A `Kind` is no plain string.
            return node.child_by_field_name(key)
        if isinstance(key, int):
            children = parts(node)
            return children[key] if -len(children) <= key < len(children) else None
        for each in node.named_children:
            if each.type == key:
                return each
        return None

    def visit(self, node: Node | None, use: int = VALUE) -> Expr:
        return UNKNOWN if node is None else self._rules[node.kind_id](self, node, use)

    def descend(self, node: Node, use: int = VALUE) -> Expr:
        """Visit all children. This is the rule for the kinds of node that have no other."""
        rules, use = self._rules, TYPE if use >= TYPE else VALUE
        for each in node.named_children:
            rules[each.kind_id](self, each, use)
        return UNKNOWN

    def visit_rest(self, node: Node, *done: Node | None, use: int = VALUE) -> None:
        """Visit the children that a rule has no particular use for."""
        for each in node.named_children:
            if each not in done:
                self._rules[each.kind_id](self, each, use)

    def type(self, node: Node | None) -> Expr:
        """Visit a type, and return a value of it."""
        return UNKNOWN if node is None else self.instance(self.visit(node, TYPE))

    def visit_expecting(self, node: Node | None, type: Expr) -> Expr:
        if node is not None and type:
            self._expectations[node.id] = type
        return self.visit(node)

    def expect(self, node: Node | None, type: Expr) -> None:
        """Say which type is wanted of a node that is about to be visited."""
        if node is not None:
            self._expectations[node.id] = type

    def expected(self, node: Node) -> Expr:
        return self._expectations.get(node.id, UNKNOWN)

    # Uses of names

    def note(self, node: Node, expr: Expr, name: str, kind: int) -> None:
        """Record that `node` is a use of `name`, which means whatever `expr` does.

        A call without a name gives an edge and no reference, as when a variable holds the class.
        """
        self.sites.append((node.start_point, expr, name, kind, self.scope.position))

    def note_at(self, point: Point, expr: Expr, name: str, kind: int) -> None:
        """Like `note`, for a name that is no node of its own."""
        self.sites.append((point, expr, name, kind, self.scope.position))

    def use_name(self, node: Node, use: int, name: str = "") -> Expr:
        """The rule for a plain name. A local variable gives its value, and is no reference."""
        name = name or self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        scope: Scope | None = self.scope
        while scope is not None:
            if name in scope.names:
                expr = scope.names[name]
                op = self.table[expr][0]
                if op == Op.TYPE_PARAMETER:
                    return expr
                if op in DECLARED:
                    break
                if use != TYPE and not (use == CALL and self.methods_apart):
                    return expr
            scope = scope.parent
        else:
            lookup = VALUE if use == QUALIFIER else use
            expr = self.add((Op.NAME, (name, self.scope.lookup, lookup)))
        kind = TYPE if use == QUALIFIER else use
        self.sites.append((node.start_point, expr, name, kind, self.scope.position))
        return expr

    def use_member(self, receiver: Expr, node: Node | None, use: int, name: str = "") -> Expr:
        """Record a use of the member that `node` names."""
        if node is None:
            return UNKNOWN
        name = name or self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        lookup, kind = (VALUE, TYPE) if use == QUALIFIER else (use, use)
        expr = self.add((Op.MEMBER, (name, lookup), receiver))
        self.sites.append((node.start_point, expr, name, kind, self.scope.position))
        return expr

    def visit_as(self, node: Node | None, use: int, kind: int) -> Expr:
        """Visit a node whose main name is another kind of reference, as after `new`."""
        since = len(self.sites)
        expr = self.visit(node, use)
        if (at := self._site_of(expr, since)) is not None:
            point, named, name, _, source = self.sites[at]
            self.sites[at] = point, named, name, kind, source
        return expr

    def _site_of(self, expr: Expr, since: int) -> int | None:
        """Return the index of the last use with this meaning, among those from `since` on."""
        while self.table[expr][0] in (Op.APPLIED, Op.INSTANCE):
            expr = self.table[expr][2]
        for at in range(len(self.sites) - 1, since - 1, -1):
            if self.sites[at][1] == expr:
                return at
        return None

    # Calls

    def call(self, callee: Expr, arguments: Sequence[Node], since: int) -> Expr:
        """Visit a call's arguments. `since` is `len(self.sites)` from before its callee."""
        at = self._site_of(callee, since) if self.overloads else None
        result = self.result(callee, *self.arguments(callee, arguments))
        self.redirect(at, result)
        return result

    def redirect(self, site: int | None, expr: Expr) -> None:
        """Make a use that `_site_of` has found mean something else, such as the call around it."""
        if site is not None:
            point, _, name, kind, source = self.sites[site]
            self.sites[site] = point, expr, name, kind, source

    def arguments(self, callee: Expr, nodes: Sequence[Node]) -> tuple[list[Expr], tuple[str, ...]]:
        """Visit arguments, and return their values and keywords."""
        values: list[Expr] = []
        keywords: dict[int, str] = {}
        for each in nodes:
            keyword, node = self.argument(each)
            if keyword:
                keywords[len(values)] = keyword
            if node is not None and node.type in self.contextual:
                wanted = self.expected_argument(callee, values, len(nodes), keyword)
                self._expectations[node.id] = wanted
            values.append(self.visit(node))
        return values, tuple(keywords.get(at, "") for at in range(len(values))) if keywords else ()

    def argument(self, node: Node) -> tuple[str, Node | None]:
        """Return an argument's keyword, if it has one, and its value."""
        return "", node

    # Local variables

    def set_local(self, name: str, value: Expr, typed: bool = False) -> None:
        """Declare a variable in the present scope."""
        scope = self.scope
        scope.names[name] = self.content(value) if self.table[value][0] in DECLARED else value
        if typed:
            scope.typed = scope.typed or set()
            scope.typed.add(name)

    def scope_of(self, name: str) -> Scope | None:
        """Return the scope that binds a local name."""
        scope: Scope | None = self.scope
        while scope is not None and name not in scope.names:
            scope = scope.parent
        return scope

    def assign(self, scope: Scope, name: str, value: Expr) -> None:
        """Give one of a scope's variables a new value, until the present branch ends."""
        if not scope.typed or name not in scope.typed:
            self._assignments.append((scope.names, name, scope.names[name]))
            scope.names[name] = self.content(value) if self.table[value][0] in DECLARED else value

    def narrow(self, proof: Proof) -> None:
        """Take what a condition has shown as true, until the present branch ends."""
        for name, test in proof:
            scope = self.scope_of(name)
            if scope and self.table[before := scope.names[name]][0] not in DECLARED:
                self._assignments.append((scope.names, name, before))
                scope.names[name] = self.narrowed(before, test)

    def begin_branch(self, proof: Proof = ()) -> int:
        """Start code that may not run. Give the result to `end_branch`."""
        mark = len(self._assignments)
        if proof:
            self.narrow(proof)
        return mark

    def end_branch(self, mark: int) -> None:
        """Each variable that the branch has assigned now has either its old or its new value."""
        if len(self._assignments) == mark:
            return
        firsts = {(id(each[0]), each[1]): each for each in reversed(self._assignments[mark:])}
        del self._assignments[mark:]
        for names, name, before in firsts.values():
            if (now := names.get(name)) is None:
                continue  # It has been moved to an outer scope.
            while now != before and self.table[now][0] == Op.NARROWED:
                now = self.table[now][2]
            names[name] = before if now == before else self.either((before, now))
            if now != before:
                self._assignments.append((names, name, before))

    def visit_branch(self, node: Node | None, proof: Proof = ()) -> Expr:
        mark = self.begin_branch(proof)
        value = self.visit(node)
        self.end_branch(mark)
        return value

    def condition(self, node: Node | None) -> tuple[Expr, Proof, Proof]:
        """Visit a condition. Return its value, and what it shows if true and if false."""
        value = self.visit(node)
        while node is not None and node.type == "parenthesized_expression":
            node = node.named_child(0) if node.named_child_count else None
        proof = self.shown_by(node, value) if node else _NO_PROOF
        return value, *proof

    def shown_by(self, condition: Node, value: Expr) -> tuple[Proof, Proof]:
        return self.proofs.get(condition.id, _NO_PROOF)


def parts(node: Node | None) -> list[Node]:
    """Return the named children, without comments."""
    return [each for each in node.named_children if not each.is_extra] if node else []


def has_token(node: Node, *tokens: str) -> bool:
    return any(each.type in tokens for each in node.children)


def skip(walker: Walker, node: Node, use: int) -> Expr:
    """The rule for a node that holds no reference."""
    return UNKNOWN


def _rows_in_errors(root: Node) -> Iterator[int]:
    waiting = [root] if root.has_error else []
    for node in waiting:
        if node.is_error or node.is_missing:
            yield from range(node.start_point[0], node.end_point[0] + 1)
        else:
            waiting += [each for each in node.children if each.has_error]


@cache
def _field_names(grammar: str) -> frozenset[str]:
    language = load_grammar(grammar)
    names = (language.field_name_for_id(id) for id in range(1, language.field_count + 1))
    return frozenset(filter(None, names))


def _repeating(rule: Rule) -> Rule:
    """In a loop, a variable may also hold what the round before has given it."""

    def repeat(walker: Walker, node: Node, use: int) -> Expr:
        carried = []
        for name in dict.fromkeys(_ASSIGNED.findall(walker.text(node))):
            scope = walker.scope_of(name)
            if scope and name not in (scope.typed or ()):
                before = scope.names[name]
                if walker.table[before][0] not in DECLARED:
                    scope.names[name] = start = walker.reserve()
                    carried.append((scope.names, name, before, start))
        value = rule(walker, node, use)
        for names, name, before, start in carried:
            after = walker.replaced(names.get(name, start), start, before)
            walker.fill(start, walker.either((before, after)))
        return value

    return repeat


def _measuring(rule: Rule, decides: bool, nests: bool) -> Rule:
    def measure(walker: Walker, node: Node, use: int) -> Expr:
        measures, start = walker.scope.measures, node.start_byte
        if decides and not walker.source.startswith((b"default", b"else ->", b"_ =>"), start):
            measures.complexity += 1
        if not nests or walker.source.endswith(b"else ", 0, start):
            return rule(walker, node, use)
        measures.depth += 1
        measures.nesting = max(measures.nesting, measures.depth)
        value = rule(walker, node, use)
        measures.depth -= 1
        return value

    return measure


def all_ruled(rule: Rule, kinds: str | Iterable[str]) -> dict[str, Rule]:
    """Give one rule to several kinds of node, which may be listed with spaces between."""
    return dict.fromkeys(kinds.split() if isinstance(kinds, str) else kinds, rule)
