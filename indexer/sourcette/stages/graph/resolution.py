"""Following chains to definitions. Each language adds how its imports and outer names work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, ClassVar, TypeVar, cast

from sourcette.stages.graph.facts import (
    CALL,
    CONSTRUCTS,
    EVERYTHING,
    FILE,
    INSTANCE,
    NAMESPACE,
    SUPER,
    TYPES,
    Import,
    member_key,
)
from sourcette.stages.graph.paths import shared_depth
from sourcette.stages.graph.tree import UNKNOWN, Tree, Value

Target = Sequence[int] | str
"""The files that an import leads to, or the name of an external package."""
CALLABLE = TYPES | {"function", "method", "macro"}
_Method = TypeVar("_Method", bound=Callable[..., Any])


def remembered(in_cycle: object = None) -> Callable[[_Method], _Method]:
    """Cache a resolver's method. A call that needs its own result gets `in_cycle`."""

    def decorate(method: _Method) -> _Method:
        @wraps(method)
        def cached(self: "Resolver", *arguments: Any) -> Any:
            key = (method, self.ecosystem, arguments)
            return self.tree.remembered(key, lambda: method(self, *arguments), in_cycle)

        return cast(_Method, cached)

    return decorate


def space(name: str) -> Value:
    return Value(NAMESPACE, name=name)


class Resolver:
    ecosystem: ClassVar[str]
    implicit_this: ClassVar[bool] = False
    """A plain name can be a member of the type around it."""
    outside_methods: ClassVar[bool] = False
    """Methods can be written outside their type."""
    unhidden: ClassVar[tuple[str, ...]] = (INSTANCE,)
    """The uses of a name in which a field does not count."""
    textual: ClassVar[bool] = False
    """A file sees all that its imports import."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def target(self, file: int, entry: Import) -> Target:
        raise NotImplementedError

    def imported(self, file: int, entry: Import) -> Value | None:
        """Return what an import binds; for one of `EVERYTHING`, what it takes the names from."""
        return None

    def published(self) -> Iterator[tuple[str, str | None]]:
        """Yield each name under which others import the project, and the manifest that says so."""
        for path, manifest in self.tree.manifests(self.ecosystem).items():
            for name in manifest.get("publishes", ()):
                yield name, path

    def callees(self, file: int, calls: Iterable[tuple[int, str, int]]) -> Iterator[Value | None]:
        """Yield what each of a file's calls reaches, given its scope, chain and arity."""
        for call in calls:
            try:
                yield self.callee(file, *call)
            except RecursionError:
                yield None  # Hundreds of aliases in a row.

    def callee(self, file: int, scope: int, chain: str, arity: int) -> Value | None:
        """Return the definition that a call reaches."""
        value = self.evaluate(file, scope, chain, INSTANCE if arity == CONSTRUCTS else CALL)
        if value.kind not in CALLABLE or value.role:
            return None
        if arity < 0 or value.kind in TYPES:
            return value
        unit = self.tree.unit(value.file)
        chosen = unit.definitions[value.position]
        overloads = unit.members.get(member_key(chosen.parent, chosen.name), ())
        fitting = [at for at in overloads if unit.definitions[at].arity == arity]
        return unit.value(fitting[0]) if fitting and chosen.arity != arity else value

    def evaluate(self, file: int, scope: int, chain: str, use: str) -> Value:
        """Return the value of a chain, to which the step `use` is about to be applied."""
        head, *steps = chain.split(" ")
        if not head or "" in steps:  # Unknown, or a name that a syntax error left out.
            return UNKNOWN
        uses = [step if step in (CALL, INSTANCE) else "" for step in (*steps, use)]
        if head[0] in "#@" and head[1:].isdigit():
            unit, position = self.tree.unit(file), int(head[1:])
            value = unit.value(position) if head[0] == "#" else self._bound(file, position)
        else:
            value = self.lookup(file, scope, head, uses[0])
        for step, following in zip(steps, uses[1:], strict=True):
            if value is UNKNOWN:
                break
            if step == CALL:
                value = self.result(value)
            elif step in (INSTANCE, SUPER):
                value = self.in_role(value, step)
            else:
                value = self.member(value, step, following) or UNKNOWN
        return value

    @remembered(UNKNOWN)
    def _bound(self, file: int, position: int) -> Value:
        return self.imported(file, self.tree.unit(file).imports[position]) or UNKNOWN

    def in_role(self, value: Value, role: str) -> Value:
        if value.kind == "type" and (meant := self._returned(value)).kind in TYPES:
            value = meant
        return value._replace(role=role) if value.kind in TYPES else UNKNOWN

    def result(self, value: Value) -> Value:
        if value.role or value.kind not in CALLABLE:
            return UNKNOWN
        return self.in_role(value, INSTANCE) if value.kind in TYPES else self._returned(value)

    @remembered(UNKNOWN)
    def _returned(self, value: Value) -> Value:
        chain = self.tree.unit(value.file).definitions[value.position].returns
        return self.evaluate(value.file, value.position, chain, "")

    def lookup(self, file: int, scope: int, name: str, use: str) -> Value:
        """Return what a plain name means in a scope."""
        unit = self.tree.unit(file)
        while scope != FILE:
            each = unit.definitions[scope]
            found = None
            if each.kind == NAMESPACE:
                found = self.in_scope(file, scope, name, use)
            elif self.implicit_this and each.kind in TYPES:
                found = self.member(unit.value(scope), name, use)
            elif self.implicit_this and each.owner:
                owner = self.evaluate(file, each.parent, each.owner, INSTANCE)
                found = self.member(owner, name, use)
            if found:
                return found
            scope = each.parent
        return self.in_scope(file, FILE, name, use) or UNKNOWN

    @remembered()
    def in_scope(self, file: int, scope: int, name: str, use: str) -> Value | None:
        """Return what a name means at the top of a file or of a namespace in it."""
        return self.own(file, scope, name, use) or self.outer(file, scope, name, use)

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        """Return what a name means there when the file does not bind it."""
        for source in self.wildcards(file, scope):
            if found := self.member(source, name, use):
                return found
        return None

    def own(self, file: int, scope: int, name: str, use: str) -> Value | None:
        """Return what a scope itself defines, imports or assigns under a name."""
        unit, key = self.tree.unit(file), member_key(scope, name)
        defined = [unit.value(at) for at in unit.members.get(key, ())]
        defined = [value for value in defined if value.kind != NAMESPACE]
        if use != CALL and scope != FILE and unit.definitions[scope].name == name:
            defined = [value for value in defined if value.kind != "method"]  # Constructors.
        chain = unit.variables.get(key)
        if use == INSTANCE:
            defined = [value for value in defined if value.kind in TYPES]
        if use in self.unhidden and scope != FILE and unit.definitions[scope].kind in TYPES:
            chain = None
        if defined and (use or not chain):
            return self.preferred(defined)
        return None if chain is None else self._variable(file, scope, chain, use)

    def preferred(self, definitions: list[Value]) -> Value:
        """Choose among the definitions of one name in one scope."""
        return definitions[0]

    @remembered(UNKNOWN)
    def _variable(self, file: int, scope: int, chain: str, use: str) -> Value:
        return self.evaluate(file, scope, chain, use)

    @remembered(())
    def wildcards(self, file: int, scope: int) -> Sequence[Value]:
        """Return what a scope imports all the names of."""
        imports = enumerate(self.tree.unit(file).imports)
        found = [
            self._bound(file, at) for at, i in imports if (i.name, i.scope) == (EVERYTHING, scope)
        ]
        return [value for value in found if value is not UNKNOWN]

    @remembered()
    def member(self, value: Value, name: str, use: str) -> Value | None:
        if value.kind == NAMESPACE:
            return self.in_namespace(value, name, use)
        if value.kind == "file":
            return self.in_file(value.file, name, use)
        if value.kind not in TYPES:
            return None
        for holder in self.lineage(value._replace(role=""))[value.role == SUPER :]:
            if found := self.in_type(holder, name, use):
                return found
        return None

    def in_namespace(self, namespace: Value, name: str, use: str) -> Value | None:
        return None

    def in_file(self, file: int, name: str, use: str) -> Value | None:
        return self.in_scope(file, FILE, name, use)

    def in_type(self, holder: Value, name: str, use: str) -> Value | None:
        found = self.own(holder.file, holder.position, name, use)
        if not self.outside_methods or use != CALL:
            return found
        type_name = self.tree.unit(holder.file).definitions[holder.position].name
        methods = []
        for method in self.tree.exports(self.ecosystem, f"{type_name} {name}"):
            each = self.tree.unit(method.file).definitions[method.position]
            if self.evaluate(method.file, each.parent, each.owner, INSTANCE) == holder:
                methods.append(method)
        return self.closest(holder.file, methods) or found

    def bases(self, value: Value) -> list[Value]:
        each = self.tree.unit(value.file).definitions[value.position]
        found = [self.evaluate(value.file, each.parent, chain, INSTANCE) for chain in each.bases]
        return [base for base in found if base.kind in TYPES and not base.role and base != value]

    def inherited(self, value: Value) -> list[Value]:
        """Return the direct supertypes, wherever they are named."""
        return self.bases(value)

    @remembered(())
    def lineage(self, value: Value) -> Sequence[Value]:
        """Return a type and its supertypes, each before all of its own."""
        order = [value, *(each for base in self.inherited(value) for each in self.lineage(base))]
        return list(dict.fromkeys(reversed(order)))[::-1]

    def closest(self, file: int, values: Sequence[Value]) -> Value | None:
        """Choose among equal names by nearness to `file`. A tie between files is `UNKNOWN`."""
        if len(values) <= 1:
            return values[0] if values else None
        path = self.tree.path(file)
        ranks = [(v.file == file, shared_depth(path, self.tree.path(v.file))) for v in values]
        top = max(ranks)
        best = [value for value, rank in zip(values, ranks, strict=True) if rank == top]
        return best[0] if best[0].file == best[-1].file else UNKNOWN
