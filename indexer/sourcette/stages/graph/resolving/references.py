"""All that one file refers to: its references, its edges, and the files that it uses."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE, Expr, Op, Row
from sourcette.stages.graph.facts import (
    DEFERRED,
    ERASED,
    IMPORT,
    NAMESPACE,
    TYPE_ONLY,
    TYPES,
    Occurrence,
    Sites,
)
from sourcette.stages.graph.resolving import builds
from sourcette.stages.graph.resolving.evaluation import Frame
from sourcette.stages.graph.resolving.hierarchy import Edge, hierarchy_edges, overriding_kinds
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import (
    CALLED_BY_NAME,
    CHOICE,
    DOUBTED,
    UNBOUND,
    UNKNOWN,
    Value,
)

MAX_POSSIBLE = 5
"""A use that could mean more definitions than this says too little to be worth recording."""

HARD, WHEN_RUN, FOR_TYPES, IMPLIED = range(4)
"""How firmly a reference binds its file to another. The last is for a use of a module that one
of the file's imports may speak for."""


Reference = tuple[int, str, int, bool, Sequence[Occurrence]]
"""Several uses of one name that all mean one target: its node, the name as written or "" for the
target's own, the kind of reference, whether it is certain, and where they are. It is a plain
tuple because a large project makes millions."""


@dataclass(slots=True)
class Use:
    strength: int
    place: int
    """Of the first reference that is as strong."""
    refs: int


@dataclass
class Links:
    width: int
    """A place is `line * width + column`."""
    sources: Sequence[int]
    """By the position of a scope, its node. The last is the file's, so `FILE` finds it."""
    references: list[Reference] = field(default_factory=list)
    edges: dict[Edge, int | None] = field(default_factory=dict)
    uses: dict[int, Use] = field(default_factory=dict)
    unresolved: dict[str, tuple[int, int]] = field(default_factory=dict)
    """By name: how often, and how often with possible references."""
    certain: int = 0


def link(resolver: Resolver, file: int) -> Links:
    return _Linker(resolver, file).link()


class _Linker:
    def __init__(self, resolver: Resolver, file: int) -> None:
        self.resolver, self.file = resolver, file
        self.unit, self.body = resolver.tree.unit(file), resolver.tree.body(file)
        self.frame = Frame(resolver, self.unit, self.body.expressions)
        self.links = Links(self.body.width, [*self.unit.nodes, file])
        self._implied: dict[int, int] = {}
        """For the files whose use is `IMPLIED`, the strength that this comes to."""

    def link(self) -> Links:
        self._link_loaded_files()
        doubtful = []
        for sites in self.body.sites:
            try:
                value = self.frame.target(sites[0])
            except RecursionError:  # Hundreds of aliases in a row.
                value = UNKNOWN
            is_choice = value.kind == CHOICE and value.role != DOUBTED
            if is_choice and len({each.node for each in value.arguments}) == 1:
                value = value.arguments[0]
            if value.node and not value.role and value.kind != NAMESPACE:
                variants = self.resolver.variants(value) if self.resolver.has_variants else ()
                if len(variants) > 1:
                    self._add_variants(sites, variants)
                else:
                    self._add_certain(sites, value)
            elif value.kind in ("unknown", "nothing", CHOICE):
                doubtful.append((sites, value))
        for sites, value in doubtful:  # Last, as it matters which files are certainly used.
            self._add_doubtful(sites, value)
        for file, strength in self._implied.items():
            use = self.links.uses[file]
            use.strength = strength if use.strength == IMPLIED else use.strength
        overriding = overriding_kinds(self.resolver, self.file)
        for position, each in enumerate(self.unit.definitions):
            if each.kind in overriding or each.kind in TYPES:
                with suppress(RecursionError):
                    edges = hierarchy_edges(self.resolver, self.file, position)
                    self.links.edges.update(dict.fromkeys(edges))
        return self.links

    def _link_loaded_files(self) -> None:
        """An import that loads one file is a reference to that file."""
        seen = set()
        for position, entry in enumerate(self.unit.imports):
            place = self.body.import_places[position]
            target = self.resolver.target(self.file, entry) if self.resolver.loads(entry) else ()
            if isinstance(target, str) or len(target) != 1 or target[0] == self.file:
                continue
            is_new = (place, target[0]) not in seen
            self._use(target[0], self._import_strength(position), place, is_new)
            if is_new:
                seen.add((place, target[0]))
                reference = target[0], entry.specifier, IMPORT, True, [(place, entry.scope)]
                self.links.references.append(reference)
                self.links.certain += 1

    def _add_certain(self, sites: Sites, target: Value) -> None:
        expr, name, kind, occurrences = sites
        links, node = self.links, target.node
        if target.name == CALLED_BY_NAME:
            kind = CALL
        if name:
            links.references.append((node, name, kind, True, occurrences))
            links.certain += len(occurrences)
        if kind == CALL:
            edges = links.edges
            for place, scope in occurrences:
                edge, line = (links.sources[scope], "calls", node), place // links.width
                if line < (edges.get(edge) or line + 1):
                    edges[edge] = line
        if name and target.file != self.file:
            first_place = min(occurrences)[0]
            self._use(
                target.file, self._strength(expr, kind, target), first_place, len(occurrences)
            )

    def _add_variants(self, sites: Sites, variants: Sequence[Value]) -> None:
        """What the most ordinary build has is certain, and what others have is possible."""
        expr, name, kind, occurrences = sites
        resolver = self.resolver
        conditions = [(each, resolver.condition(each.file, each.position)) for each in variants]
        for place, scope in occurrences:
            ranked = builds.ranked(resolver.condition(self.file, scope), conditions)
            first, *others = ranked or variants
            self._add_certain((expr, name, kind, [(place, scope)]), first)
            for each in others[:MAX_POSSIBLE]:
                self.links.references.append((each.node, "", kind, False, [(place, scope)]))

    def _strength(self, expr: Expr, kind: int, target: Value) -> int:
        if not self.resolver.loads_modules:
            return FOR_TYPES if kind in (TYPE, IMPORT) else HARD
        row = self.frame.naming_row(expr)
        if kind == IMPORT and row[0] == Op.IMPORT:
            return self._import_strength(row[1])
        strength = FOR_TYPES if kind == TYPE else HARD
        if row[0] == Op.MEMBER and self.frame.content(row[2]).kind not in ("file", NAMESPACE):
            strength = FOR_TYPES
        while row[0] == Op.MEMBER:
            row = self.frame.table[row[2]]
        if row[0] == Op.IMPORT:
            strength = max(strength, self._import_strength(row[1]))
        self._implied[target.file] = min(strength, self._implied.get(target.file, strength))
        return IMPLIED

    def _import_strength(self, position: int) -> int:
        flags = self.resolver.import_flags(self.file, position)
        if flags & (TYPE_ONLY | ERASED):
            return FOR_TYPES
        return WHEN_RUN if flags & DEFERRED else HARD

    def _use(self, file: int, strength: int, place: int, count: int) -> None:
        use = self.links.uses.get(file)
        if use is None:
            self.links.uses[file] = Use(strength, place, count)
            return
        use.refs += count
        if strength < use.strength or (strength == use.strength and place < use.place):
            use.strength, use.place = strength, place

    def _add_doubtful(self, sites: Sites, value: Value) -> None:
        expr, name, kind, occurrences = sites
        candidates: Sequence[Value] = ()
        if value.kind == CHOICE:
            candidates = list({each.node: each for each in value.arguments if each.node}.values())
            if not candidates:
                return
        elif value == UNBOUND or not _has_receiver(self.frame.naming_row(expr)):
            if not self.resolver.is_defined(name):
                return
        elif self.resolver.exported(keys.member_name(name)):
            near = self._within_reach(name, kind == CALL)
            candidates = [each for each in near if self.resolver.can_reach(self.file, each)]
        else:
            return  # No member in the project has this name.
        if len(candidates) > MAX_POSSIBLE:
            candidates = ()
        for each in candidates:
            self.links.references.append((each.node, "", kind, False, occurrences))
        uses, possible = self.links.unresolved.get(name, (0, 0))
        possible += len(occurrences) if candidates else 0
        self.links.unresolved[name] = uses + len(occurrences), possible

    def _within_reach(self, name: str, called: bool) -> Sequence[Value]:
        """Return the members of this name; if there are many, those in the files at hand.

        The members of tests are within reach only of other tests.
        """
        in_tests = self.resolver.is_test(self.file)
        everywhere, by_file = _members_named(self.resolver, name, called, in_tests)
        if len(everywhere) <= MAX_POSSIBLE:
            return everywhere
        near = by_file.keys() & {self.file, *self.links.uses}
        return [each for file in near for each in by_file[file]]


def _has_receiver(row: Row) -> bool:
    return bool(row[0] == Op.MEMBER or (row[0] == Op.NAME and len(row) > 2))


@remembered()
def _members_named(
    resolver: Resolver, name: str, called: bool, with_tests: bool
) -> tuple[list[Value], dict[int, list[Value]]]:
    members = resolver.exported(keys.member_name(name))
    if not with_tests:
        members = [each for each in members if not resolver.is_test(each.file)]
    if called:
        members = [each for each in members if each.kind != "field"] or members
    by_file: dict[int, list[Value]] = {}
    for each in members:
        by_file.setdefault(each.file, []).append(each)
    return members, by_file
