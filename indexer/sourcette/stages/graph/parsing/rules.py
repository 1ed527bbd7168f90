"""Rules for the constructs that most languages have. See walker.py for what a rule is.

Functions that take `(walker, node, use)` are rules. The others make one, given the `Key` of
each part of the construct:

    rules = {"field_access": member("object", "field"), "this": this}
"""

from collections.abc import Collection

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    NOTHING,
    SELF,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
)
from sourcette.stages.graph.facts import FILE, NAMESPACE
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.walker import QUALIFIER, Key, Rule, Walker, parts

_AND, _OR = ("&&", "and"), ("||", "or", "??", "?:")

# Names

name: Rule = Walker.use_name


def type_name(walker: Extractor, node: Node, use: int) -> Expr:
    """A name that the grammar knows to be a type's."""
    return walker.use_name(node, max(use, TYPE))


def this(walker: Extractor, node: Node, use: int) -> Expr:
    return walker.instance(walker.scope.this)


def self_type(walker: Extractor, node: Node, use: int) -> Expr:
    """The type of whatever the present method is called on."""
    return walker.type_parameter(SELF, walker.instance(walker.scope.this))


def super_(walker: Extractor, node: Node, use: int) -> Expr:
    return walker.super_of(walker.scope.this)


def member(receiver: Key, name: Key) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        holder = walker.visit(walker.child(node, receiver), QUALIFIER if use >= TYPE else VALUE)
        return walker.use_member(holder, walker.child(node, name), use)

    return rule


# Values


def nothing(walker: Extractor, node: Node, use: int) -> Expr:
    return NOTHING


def literal(type: str) -> Rule:
    """A value of a library type, with no names in it."""
    return lambda walker, node, use: walker.library(type)


def template(type: str) -> Rule:
    """A value of a library type that may have code in it, as an interpolated string does."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        walker.descend(node)
        return walker.library(type)

    return rule


def through(key: Key = 0) -> Rule:
    """A node that means what one child does, as brackets do. No other child is visited."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        inner = walker.child(node, key)
        if use == VALUE:
            return walker.visit_expecting(inner, walker.expected(node))
        return walker.visit(inner, use)

    return rule


def only(*keys: Key) -> Rule:
    """A node in which only these children can hold references."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        for key in keys:
            walker.visit(walker.child(node, key))
        return UNKNOWN

    return rule


def call(callee: Key, arguments: Key, type_arguments: Key = None) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        since = len(walker.sites)
        function = walker.visit(walker.child(node, callee), CALL)
        if types := walker.child(node, type_arguments):
            function = walker.applied(function, [walker.type(each) for each in parts(types)])
        return walker.call(function, parts(walker.child(node, arguments)), since)

    return rule


def method_call(receiver: Key, name: Key, arguments: Key, type_arguments: Key = None) -> Rule:
    """A call that has the method's name as a child of its own. The receiver may be absent."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        since, holder = len(walker.sites), walker.child(node, receiver)
        if holder:
            method = walker.use_member(walker.visit(holder), walker.child(node, name), CALL)
        else:
            method = walker.visit(walker.child(node, name), CALL)
        if types := walker.child(node, type_arguments):
            method = walker.applied(method, [walker.type(each) for each in parts(types)])
        return walker.call(method, parts(walker.child(node, arguments)), since)

    return rule


def construct(type: Key, arguments: Key) -> Rule:
    """`new T(...)`, which is a call to the type."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        named, given = walker.child(node, type), walker.child(node, arguments)
        made = walker.visit_as(named, TYPE, CALL)
        value = walker.constructed(made, *walker.arguments(made, parts(given)))
        walker.visit_rest(node, named, given)
        return value

    return rule


def cast(type: Key, value: Key) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        declared = walker.type(walker.child(node, type))
        given = walker.visit_expecting(walker.child(node, value), declared)
        return declared if walker.child(node, type) else given

    return rule


def subscript(container: Key) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        whole = walker.child(node, container)
        value = walker.visit(whole)
        walker.visit_rest(node, whole)
        return walker.part(value, INDEXED)

    return rule


def awaited(walker: Extractor, node: Node, use: int) -> Expr:
    return walker.awaited(walker.visit(walker.child(node, 0)))


def tuple_of(walker: Extractor, node: Node, use: int) -> Expr:
    if use >= TYPE:
        return walker.tuple_of([walker.type(each) for each in parts(node)])
    return walker.tuple_of([walker.visit(each) for each in parts(node)])


def collection(type: str) -> Rule:
    """A literal list or set, whose library type takes one type argument."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        wanted = walker.element_of(walker.expected(node))
        items = [walker.visit_expecting(each, wanted) for each in parts(node)]
        return walker.library(type, walker.either(items) if items else UNKNOWN)

    return rule


# Types


def types(walker: Extractor, node: Node, use: int) -> Expr:
    """A node whose children are all types."""
    return walker.descend(node, TYPE)


def as_type(key: Key = 0) -> Rule:
    """A node that means the type in one child, as an annotation does."""
    return lambda walker, node, use: walker.visit(walker.child(node, key), TYPE)


def generic(base: Key, arguments: Key) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        named = walker.visit(walker.child(node, base), use)
        given = parts(walker.child(node, arguments))
        return walker.applied(named, [walker.type(each) for each in given])

    return rule


def container_type(type: str, *arguments: Key) -> Rule:
    """Syntax that stands for a library type, as `T[]` does."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        given = [walker.child(node, key) for key in arguments]
        walker.visit_rest(node, *given)
        return walker.library(type, *[walker.type(each) for each in given])

    return rule


def union_type(walker: Extractor, node: Node, use: int) -> Expr:
    return walker.either([walker.type(each) for each in parts(node)])


def intersection_type(walker: Extractor, node: Node, use: int) -> Expr:
    return walker.all_of([walker.type(each) for each in parts(node)])


def bases(walker: Extractor, node: Node, use: int) -> Expr:
    """A list of the supertypes of the definition around it."""
    for each in parts(node):
        walker.base(each)
    return UNKNOWN


# Statements


def block(walker: Extractor, node: Node, use: int) -> Expr:
    """A scope for local names."""
    outer, mark = walker.enter_block(), walker.begin_branch()
    walker.descend(node)
    walker.end_branch(mark)
    walker.scope = outer
    return NOTHING


def branch(walker: Extractor, node: Node, use: int) -> Expr:
    """A block that is no scope."""
    mark = walker.begin_branch()
    walker.descend(node)
    walker.end_branch(mark)
    return NOTHING


def valued_block(walker: Extractor, node: Node, use: int) -> Expr:
    """A scope that has the value of its last child."""
    outer, mark, value = walker.enter_block(), walker.begin_branch(), NOTHING
    for each in parts(node):
        value = walker.visit(each)
    walker.end_branch(mark)
    walker.scope = outer
    return value


def conditional(condition: Key, then: Key, otherwise: Key, exits: Collection[str] = ()) -> Rule:
    """`if`, as a statement or a value. `exits` are the kinds of statement that leave a block."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        test, first = walker.child(node, condition), walker.child(node, then)
        second = walker.child(node, otherwise)
        _, if_true, if_false = walker.condition(test)
        if wanted := walker.expected(node):
            walker.expect(first, wanted)
            walker.expect(second, wanted)
        values = [walker.visit_branch(first, if_true)]
        if second:
            values.append(walker.visit_branch(second, if_false))
        if node.named_child_count > 1 + len(values):
            walker.visit_rest(node, test, first, second)
        if if_false and first and not second:
            last = walker.child(first, -1)
            if first.type in exits or (last and last.type in exits):
                walker.narrow(if_false)
        return walker.either(values)

    return rule


def binary(walker: Extractor, node: Node, use: int) -> Expr:
    """An operator with `left`, `operator` and `right`. The logical ones branch and narrow."""
    operator = node.child_by_field_name("operator")
    if operator is None or (operator.type not in _AND and operator.type not in _OR):
        return walker.descend(node, use)
    walker.scope.measures.complexity += 1
    is_and = operator.type in _AND
    left, left_true, left_false = walker.condition(node.child_by_field_name("left"))
    mark = walker.begin_branch(left_true if is_and else left_false)
    right, right_true, right_false = walker.condition(node.child_by_field_name("right"))
    walker.end_branch(mark)
    if is_and:
        walker.proofs[node.id] = [*left_true, *right_true], ()
        return right
    walker.proofs[node.id] = (), [*left_false, *right_false]
    return walker.either((left, right))


def unary(operand: Key) -> Rule:
    """An operator with one operand. `!` and `not` turn round what a condition shows."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        value, if_true, if_false = walker.condition(walker.child(node, operand))
        if not walker.source.startswith((b"!", b"not"), node.start_byte):
            return value
        walker.proofs[node.id] = if_false, if_true
        return UNKNOWN

    return rule


def type_test(value: Key, type: Key) -> Rule:
    """`x is T`, which narrows `x` where it holds."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        tested = walker.child(node, value)
        walker.visit(tested)
        guard = walker.guard(walker.type(walker.child(node, type)))
        walker.proofs[node.id] = [(walker.text(tested), guard)], ()
        return UNKNOWN

    return rule


def returned(walker: Extractor, node: Node, use: int) -> Expr:
    values = [walker.returned(each) for each in parts(node)]
    if values and walker.scope.function:
        walker.scope.function.results.append(values[-1])
    return NOTHING


def for_each(pattern: Key, iterable: Key, type: Key = None, scoped: bool = True) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        names, items = walker.child(node, pattern), walker.child(node, iterable)
        element, declared = walker.element_of(walker.visit(items)), walker.child(node, type)
        outer = walker.enter_block() if scoped else walker.scope
        value = walker.type(declared) or element
        if names:
            walker.bind_pattern(names, value)
        walker.visit_rest(node, names, items, declared)
        walker.scope = outer
        return NOTHING

    return rule


# Declarations


def variable(pattern: Key, type: Key = None, value: Key = None) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        found = walker.child(node, pattern), walker.child(node, type), walker.child(node, value)
        walker.variable(node, *found)
        walker.visit_rest(node, *found)
        return NOTHING

    return rule


def enum_member(name: Key = "name") -> Rule:
    """A field that is an instance of the type around it."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        outer, named = walker.scope, walker.child(node, name)
        if named:
            position = walker.define(node, "field", named, named.next_sibling)
            walker.definitions[position].type = walker.instance(outer.this)
            walker.rows[position].exported = walker.rows[outer.position].exported
        walker.visit_rest(node, named)
        walker.scope = outer
        return NOTHING

    return rule


def parameter(pattern: Key, type: Key = None, default: Key = None, collected: str = "") -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        names, declared = walker.child(node, pattern), walker.child(node, type)
        given = walker.child(node, default)
        walker.visit_rest(node, names, declared, given)
        return walker.parameter(names, walker.type(declared), given, collected=collected)

    return rule


def function(
    name: Key = "name",
    parameters: Key = "parameters",
    returns: Key = None,
    body: Key = "body",
    type_parameters: Key = None,
) -> Rule:
    """A function or method with a name."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        outer, named = walker.scope, walker.child(node, name)
        if named is None:
            return walker.descend(node)
        found = [walker.child(node, key) for key in (parameters, returns, body, type_parameters)]
        position = walker.define(node, "function", named, found[2])
        walker.function(position, found[0], found[1], found[2], found[3])
        walker.visit_rest(node, named, *found)
        walker.scope = outer
        return NOTHING

    return rule


def lambda_(
    parameters: Key = "parameters",
    returns: Key = None,
    body: Key = "body",
    type_parameters: Key = None,
) -> Rule:
    """A function without a name. Without a body, it is a function type."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        outer = walker.enter_block()
        found = [walker.child(node, key) for key in (parameters, returns, body, type_parameters)]
        value = walker.function(FILE, found[0], found[1], found[2], found[3], walker.expected(node))
        walker.scope = outer
        return value

    return rule


def type_definition(
    kind: str, name: Key = "name", body: Key = "body", type_parameters: Key = None
) -> Rule:
    """A class or the like. The rule of some child has to visit its `bases`."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        outer, named = walker.scope, walker.child(node, name)
        if named is None:
            return walker.descend(node)
        generics = walker.child(node, type_parameters)
        position = walker.define(node, kind, named, walker.child(node, body))
        walker.definitions[position].type_parameters = walker.type_parameters(generics)
        walker.visit_rest(node, named, generics)
        walker.scope = outer
        return NOTHING

    return rule


def type_alias(name: Key, value: Key, type_parameters: Key = None) -> Rule:
    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        outer, named = walker.scope, walker.child(node, name)
        if named is None:
            return walker.descend(node)
        definition = walker.definitions[walker.define(node, "type", named)]
        walker.scope.lookup, walker.scope.this = outer.lookup, outer.this
        definition.type_parameters = walker.type_parameters(walker.child(node, type_parameters))
        definition.type = walker.type(walker.child(node, value))
        walker.scope = outer
        return NOTHING

    return rule


def namespace(name: Key, body: Key = None) -> Rule:
    """A namespace. Without a body it reaches to the end of the file, or to the next one."""

    def rule(walker: Extractor, node: Node, use: int) -> Expr:
        named, inside = walker.child(node, name), walker.child(node, body)
        outer = walker.scope = walker.scope if inside else walker.top
        if named:
            spelled = "".join(walker.text(named).split()).replace("::", ".").replace("\\", ".")
            walker.define(node, NAMESPACE, named, inside, name=spelled)
        if inside:
            walker.descend(inside)
            walker.scope = outer
        else:
            walker.visit_rest(node, named)
        return NOTHING

    return rule
