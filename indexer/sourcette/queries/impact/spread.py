"""Following a change backwards through the code, from definition to definition.

A definition is *affected* if it changes, or refers to one that is affected. Each step weakens
the score, a possible reference most, and a definition keeps the best score that reaches it.

- A call of a method also reaches the methods that override it, so the callers of an interface
  are affected by a change to an implementation.
- What runs without being named, such as a constructor or a method that a framework calls,
  affects its class, and so those who create one.
- A file's own node stands for its top-level code. If that is affected, so are its definitions,
  and so are the files that load it only for what it does when it is loaded.
- A file that only imports what is affected, as an index of re-exports does, passes the change
  on to those that load it for its own sake, and not to those that take other names from it.
- A use as a type passes on a change of shape, but not one of behaviour.

Where only imports and calls are known, as in an imported project, it goes from file to file.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.queries.coverage import has_all_references
from sourcette.queries.graph.inheritance import overridden, overriding
from sourcette.queries.graph.publishing import Publishing
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.loading import dangling_importers, loaders
from sourcette.queries.lookup import AMONG, listed
from sourcette.store.projects import list_projects

_VERBS = {
    "call": ("calls", 0.7),
    "inherit": ("extends", 0.7),
    "value": ("uses", 0.6),
    "type": ("names the type", 0.45),
    "import": ("imports", 0.25),
}
"""For each kind of reference, its word in a reason and how much of a score it passes on."""
_POSSIBLE = 0.25
_TO_CONTAINER = 0.7
_FROM_TOP_LEVEL = 0.1
_BY_LOADING = 0.4
_FILE_TO_FILE = 0.5

_CONSTRUCTORS = {"constructor", "initialize", "init", "__construct"}
_MOST_REFERENCES = 300_000
"""Once so many have been read, the rest goes from file to file, which is much quicker."""


class _Node(NamedTuple):
    file: int
    kind: str
    name: str
    qualified_name: str
    container: int | None
    is_decorated: bool


class _File(NamedTuple):
    project: str
    path: str
    is_test: bool


class _Step(NamedTuple):
    """From an affected node to one that depends on it."""

    node: int
    file: int
    weight: float
    reason: str
    kind: str = "value"
    """That of the reference, or one of these:

    - `field`: to the type that holds a field.
    - `member`: from a file's top level to a definition in it.
    - `load`: to a file whose loading is affected, but none of its other code. It imports a name
      that it does not use, or computes a variable's value.
    """


@dataclass(frozen=True)
class _Effect:
    score: float
    distance: int
    """The fewest steps from one file to another."""
    changes_shape: bool
    is_only_loaded: bool = False
    """For a file: loading it is affected, but its definitions need not be."""

    def merged(self, other: "_Effect") -> "_Effect":
        return _Effect(
            max(self.score, other.score),
            min(self.distance, other.distance),
            self.changes_shape or other.changes_shape,
            self.is_only_loaded and other.is_only_loaded,
        )


@dataclass(frozen=True)
class Reached:
    """A file that the change can reach."""

    project: str
    path: str
    score: float
    distance: int
    via: str | None
    """The affected file on which it depends most."""
    reason: str
    focus: float = 0.0
    """The scores of all the affected things that it names, each shared among those who do."""


class Spread:
    def __init__(self, db: Connection, change: Change, depth: int | None) -> None:
        self._db, self._change, self._depth = db, change, depth
        self._publishing = Publishing(db)
        self._coarse = {p.name for p in list_projects(db) if not has_all_references(db, p)}
        self._references_read = 0
        self._nodes: dict[int, _Node] = {}
        self._steps: dict[int, list[_Step]] = {}
        self._effects: dict[int, _Effect] = {}
        self._reached: dict[int, Reached] = {}
        self._file = cache(self._load_file)
        self.notices: list[str] = []

    def run(self) -> dict[int, Reached]:
        """Return the files that are reached, by id, the changed ones included.

        All the nodes of one round move together, so the result does not depend on their order.
        """
        changed = _Effect(1.0, 0, changes_shape=True)
        for file, what in self._change.files.items():
            self._reached[file] = Reached(*self._file(file)[:2], 1.0, 0, None, what)
        improved = dict.fromkeys(self._change.nodes, changed)
        self._effects.update(improved)
        for file, deleted in dangling_importers(self._db, self._change.deleted):
            step = _Step(file, file, _VERBS["call"][1], f"imports {deleted}, which is deleted")
            self._take(step, changed, None, deleted, improved)
        for file, (name, path) in self._change.users_of_deleted.items():
            step = _Step(file, file, _VERBS["call"][1], f"names {name}, which is deleted")
            self._take(step, changed, None, path, improved)
        while improved:
            current, improved = improved, {}
            self._find_steps([node for node in current if node not in self._steps])
            for node, effect in current.items():
                file = self._nodes[node].file
                for step in self._steps[node]:
                    self._take(step, effect, file, self._via(file, step.file), improved)
        return self._with_focus()

    def _take(
        self, step: _Step, effect: _Effect, file: int | None, via: str, improved: dict[int, _Effect]
    ) -> None:
        """Pass an effect on from a node in `file`, and note in `improved` if that is news."""
        if step.kind == "type" and not effect.changes_shape and not self._file(step.file).is_test:
            return
        if step.kind == "member" and effect.is_only_loaded:
            return
        crosses = step.file != file
        # A step within a file weakens less.
        score = effect.score * (step.weight if crosses else step.weight**0.5)
        distance = effect.distance + crosses
        if self._depth is not None and distance > self._depth:
            return
        if crosses:
            self._arrive(step, score, distance, via)
        if step.kind == "import":
            return
        changes_shape = effect.changes_shape and step.kind in ("type", "inherit", "field")
        new = _Effect(score, distance, changes_shape, step.kind == "load")
        if old := self._effects.get(step.node):
            new = old.merged(new)
        if new != old:
            self._effects[step.node] = improved[step.node] = new

    def _arrive(self, step: _Step, score: float, distance: int, via: str) -> None:
        """Keep a file's strongest reason, and its shortest distance."""
        old = self._reached.get(step.file)
        if old is None or (-score, via, step.reason) < (-old.score, old.via or "", old.reason):
            nearest = min(distance, old.distance) if old else distance
            place = self._file(step.file)[:2]
            self._reached[step.file] = Reached(*place, score, nearest, via, step.reason)
        elif distance < old.distance:
            self._reached[step.file] = replace(old, distance=distance)

    def _via(self, file: int, user: int) -> str:
        project, path, _ = self._file(file)
        return path if project == self._file(user).project else f"{project}:{path}"

    def _with_focus(self) -> dict[int, Reached]:
        shares: dict[int, list[float]] = defaultdict(list)
        for node, effect in self._effects.items():
            strongest: dict[int, float] = {}
            for step in self._steps[node]:
                if step.file != self._nodes[node].file:
                    strongest[step.file] = max(step.weight, strongest.get(step.file, 0))
            alike = Counter(self._file(user).is_test for user in strongest)
            for user, weight in strongest.items():
                shares[user].append(effect.score * weight / alike[self._file(user).is_test])
        return {
            id: replace(file, focus=sum(sorted(shares[id]))) for id, file in self._reached.items()
        }

    def _load_file(self, id: int) -> _File:
        sql = "SELECT project, path, is_test FROM files WHERE id = ?"
        return _File(*self._db.execute(sql, (id,)).fetchone())

    def _find_steps(self, ids: list[int]) -> None:
        """Look up what depends on each of these nodes."""
        rows = self._db.execute(
            "SELECT id, coalesce(file, id), kind, name, qualified_name,"
            " (SELECT source FROM edges e WHERE target = n.id AND e.kind = 'contains'),"
            f" coalesce(decorators, '[]') <> '[]' FROM nodes n WHERE id {AMONG}",
            (listed(ids),),
        )
        self._nodes.update((id, _Node(*about)) for id, *about in rows)
        exhausted = self._references_read > _MOST_REFERENCES
        if exhausted and not self.notices:
            self.notices.append("the change reaches so far that the rest was followed file by file")
        exact = set()
        for id in ids:
            node = self._nodes[id]
            is_coarse = exhausted or self._file(node.file).project in self._coarse
            if not is_coarse:
                exact.add(id)
            if id == node.file:
                self._steps[id] = [*self._users(id)] if is_coarse else [*self._members(id)]
                self._steps[id] += self._loaders(id)
            else:
                self._steps[id] = [_Step(node.file, node.file, 1.0, "")] if is_coarse else []
        self._add_references([id for id in exact if id != self._nodes[id].file])
        for id in ids:
            self._steps[id] += self._other_projects(self._nodes[id].file)

    def _add_references(self, ids: list[int]) -> None:
        methods = [id for id in ids if self._nodes[id].kind == "method"]
        sql = f"SELECT DISTINCT source FROM edges WHERE source {AMONG} AND kind = 'overrides'"
        bases = {
            id: overridden(self._db, [id]) for (id,) in self._db.execute(sql, (listed(methods),))
        }
        references = self._references({*ids, *(base for each in bases.values() for base in each)})
        for id in ids:
            node = self._nodes[id]
            steps = list(references.get(id, ()))
            for base in bases.get(id, ()):
                # The more methods a call can mean, the less likely it is to mean this one.
                share = len(overriding(self._db, [base])) ** -0.5
                steps += [
                    step._replace(
                        weight=step.weight * share,
                        reason=f"{step.reason}, which {node.qualified_name} overrides",
                    )
                    for step in references.get(base, ())
                ]
            is_named = any(step.node != id and step.weight > _POSSIBLE for step in steps)
            self._steps[id] += [*steps, *self._container(node, is_named)]

    def _references(self, targets: Iterable[int]) -> dict[int, list[_Step]]:
        rows = self._db.execute(
            "SELECT r.target, r.source, r.file, r.kind, max(certain), t.qualified_name,"
            " CASE WHEN s.file IS NOT NULL THEN s.qualified_name END, count(*) FROM refs r"
            " CROSS JOIN nodes t ON t.id = r.target CROSS JOIN nodes s ON s.id = r.source"
            f" WHERE r.target {AMONG} GROUP BY r.target, r.source, r.kind",
            (listed(targets),),
        ).fetchall()
        used = {(target, file) for target, _, file, kind, *_ in rows if kind != "import"}
        steps = defaultdict(list)
        for target, source, file, kind, certain, name, user, count in rows:
            verb, weight = _VERBS[kind]
            reason = " ".join(filter(None, [user, None if certain else "possibly", verb, name]))
            weight *= 1 if certain else _POSSIBLE
            is_idle = (target, file) not in used
            steps[target].append(_Step(source, file, weight, reason, "load" if is_idle else kind))
            self._references_read += count
        return steps

    def _container(self, node: _Node, is_named: bool) -> Iterator[_Step]:
        """Yield the step to what holds a definition, if that runs it without naming it."""
        if node.container is None:
            return
        if node.container == node.file:
            if node.name == "init" and not is_named:  # Go runs it when the package is loaded.
                yield _Step(node.file, node.file, _TO_CONTAINER, "")
            elif node.kind == "variable":
                yield _Step(node.file, node.file, _TO_CONTAINER, "", "load")
            return
        owner = node.qualified_name.rpartition(".")[0].rpartition(".")[2]
        is_special = node.name in (*_CONSTRUCTORS, owner) or node.name.endswith("__")
        if node.kind == "field":
            yield _Step(node.container, node.file, _TO_CONTAINER, "", "field")
        elif is_special or node.is_decorated or not is_named:
            yield _Step(node.container, node.file, _TO_CONTAINER, "")

    def _members(self, file: int) -> Iterator[_Step]:
        for (id,) in self._db.execute("SELECT id FROM nodes WHERE file = ?", (file,)):
            yield _Step(id, file, _FROM_TOP_LEVEL, "", "member")

    def _loaders(self, file: int) -> Iterator[_Step]:
        path, is_changed = self._file(file).path, file in self._change.nodes
        for loader, takes_nothing in loaders(self._db, file):
            if takes_nothing:
                yield _Step(loader, loader, _BY_LOADING, f"loads {path}")
            elif is_changed:
                yield _Step(loader, loader, _VERBS["import"][1], f"imports {path}", "import")

    def _users(self, file: int) -> Iterator[_Step]:
        sql = "SELECT source_id FROM _uses WHERE target_id = ?1"
        if self._file(file).project in self._coarse:
            sql += (
                " UNION SELECT coalesce(a.file, a.id) FROM nodes b"
                " CROSS JOIN edges ON target = b.id AND edges.kind IN ('calls', 'inherits')"
                " CROSS JOIN nodes a ON a.id = source WHERE b.file = ?1"
            )
        else:  # Possible references, and calls of a method that one here overrides, are no uses.
            sql += (
                " UNION SELECT r.file FROM nodes n CROSS JOIN _refs r ON r.target = n.id"
                " WHERE n.file = ?1 AND r.file <> ?1"
                " UNION SELECT base.file FROM nodes n"
                " CROSS JOIN edges e ON e.source = n.id AND e.kind = 'overrides'"
                " CROSS JOIN nodes base ON base.id = e.target WHERE n.file = ?1"
            )
        reason = f"uses {self._file(file).path}"
        for (user,) in self._db.execute(sql, (file,)):
            yield _Step(user, user, _FILE_TO_FILE, reason)

    def _other_projects(self, file: int) -> Iterator[_Step]:
        for importer, package in self._publishing.importers_of(file):
            yield _Step(importer, importer, _BY_LOADING, f"imports {package}")
