"""The `inherits` and `overrides` edges that start in one file."""

from collections.abc import Iterator, Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, VALUE
from sourcette.stages.graph.facts import EXTENSION, PRIVATE, STATIC, TYPES
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value

Edge = tuple[int, str, int]


def overriding_kinds(resolver: Resolver, file: int) -> Sequence[str]:
    return ("method", "field") if resolver.fields_override(file) else ("method",)


def hierarchy_edges(resolver: Resolver, file: int, position: int) -> Iterator[Edge]:
    """Yield those of a type, or of a member that is of the `overriding_kinds`."""
    unit = resolver.tree.unit(file)
    definition, value = unit.definitions[position], unit.value(position)
    if definition.kind in TYPES:
        for base in (*resolver.bases(value), *_satisfied(resolver, value)):
            if base.kind in TYPES and base.node:
                yield value.node, "inherits", base.node
    elif not definition.flags & (STATIC | PRIVATE | EXTENSION):
        for member in _overridden(resolver, value):
            is_other = member.node and member.node != value.node
            if is_other and member.kind in overriding_kinds(resolver, member.file):
                yield value.node, "overrides", member.node


def _overridden(resolver: Resolver, method: Value) -> Iterator[Value]:
    """Yield the nearest method of the same name along each of its type's supertypes."""
    definition, owner = resolver.definition(method), resolver.owner(method)
    if definition.bases:
        bases: Sequence[Value] = [resolver.evaluate(method.file, each) for each in definition.bases]
    elif (
        owner.kind not in TYPES
        or owner.file < 0
        or definition.name in (*resolver.constructor_names, resolver.definition(owner).name)
    ):
        return
    else:
        bases = _all_bases(resolver, owner)
    any_kind = resolver.fields_are_methods(method.file)
    use = VALUE if method.kind == "field" and not any_kind else CALL
    for base in bases:
        found = resolver.member(base, definition.name, use)
        if found and found.kind != method.kind and not any_kind:
            continue
        if found and found.kind == "method" and resolver.has_overloads:
            found = _with_same_parameters(resolver, method, resolver.overloads(found, base))
        if found and (found.kind != "field" or _is_inherited(resolver, method, found)):
            yield found


def _is_inherited(resolver: Resolver, member: Value, field: Value) -> bool:
    is_kept = resolver.definition(field).flags & (STATIC | PRIVATE)
    is_reached = not is_kept and resolver.can_reach(member.file, field)
    return is_reached and resolver.can_override(member, field)


@remembered(())
def _all_bases(resolver: Resolver, type: Value) -> Sequence[Value]:
    return [*resolver.inherited(type), *_satisfied(resolver, type)]


def _with_same_parameters(
    resolver: Resolver, method: Value, candidates: Sequence[Value]
) -> Value | None:
    own = resolver.parameter_types(method.file, method.position)
    best, best_score = None, -1
    for candidate in candidates:
        types = resolver.parameter_types(candidate.file, candidate.position)
        if len(types) == len(own) and resolver.can_override(method, candidate):
            score = sum(map(resolver.suitability, own, types))
            if score > best_score:
                best, best_score = candidate, score
    return best


def _satisfied(resolver: Resolver, type: Value) -> Sequence[Value]:
    """Return the project's interfaces that a type implements without saying so."""
    if not resolver.implicit_interfaces or type.kind == "interface":
        return ()
    return _satisfied_by(resolver, type)


@remembered(())
def _satisfied_by(resolver: Resolver, type: Value) -> Sequence[Value]:
    methods = _methods(resolver, type)
    requiring = [resolver.exported(keys.required_method(name)) for name in methods]
    found, candidates = [], list(dict.fromkeys(each for group in requiring for each in group))
    for interface in candidates:
        required = _methods(resolver, interface)
        if required.keys() <= methods.keys() and all(
            resolver.can_implement(methods[name], each) for name, each in required.items()
        ):
            found.append(interface)
            wider = resolver.exported(keys.embedded_interface(resolver.definition(interface).name))
            candidates += [each for each in wider if each not in candidates]
    return found


@remembered({})
def _methods(resolver: Resolver, type: Value) -> dict[str, Value]:
    """Return all the methods of a type by name, with those that it inherits."""
    methods: dict[str, Value] = {}
    for holder in resolver.supertypes(type):
        if holder.kind in TYPES:
            unit = resolver.tree.unit(holder.file)
            inside = map(unit.value, unit.children.get(holder.position, ()))
            outside = resolver.methods_outside(holder.bare()) if holder.file > 0 else ()
            for each in (*inside, *outside):
                if each.kind == "method":
                    methods.setdefault(resolver.definition(each).name, each)
    return methods
