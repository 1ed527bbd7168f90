"""What depends on a definition: the *steps* that a change can take from it, each with a weight.

- Whatever refers to a definition depends on it. A possible reference weighs least.
- A call of a method also reaches the methods that override it, so the callers of an interface
  are affected by a change to an implementation.
- What runs without being named, such as a constructor or a method that a framework calls,
  affects its class, and so those who create one.
- A file's own node stands for its top-level code. If that is affected, so are its definitions,
  and so are the files that load it only for what it does when it is loaded.
- A file that only imports what is affected, as an index of re-exports does, passes the change
  on to those that load it for its own sake, and not to those that take other names from it.

Where only imports and calls are known, as in an imported project, steps go from file to file.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.queries.coverage import has_all_references
from sourcette.queries.graph.inheritance import overridden, overriding
from sourcette.queries.graph.publishing import Publishing
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.loading import dangling_importers, loaders
from sourcette.store.projects import list_projects
from sourcette.store.value_lists import AMONG, listed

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


class File(NamedTuple):
    project: str
    path: str
    is_test: bool


class Step(NamedTuple):
    """From an affected node to one that depends on it."""

    node: int
    file: int
    weight: float
    kind: str = "value"
    """That of the reference, or one of these:

    - `field`: to the type that holds a field.
    - `member`: from a file's top level to a definition in it.
    - `load`: to a file whose loading is affected, but none of its other code. It imports a name
      that it does not use, or computes a variable's value.
    """
    reason: str = ""
    """For a reference only its verb: `Steps.reason` adds the names to the few that are shown."""
    named: int | None = None
    """What a reference names: the affected node, or a method that this overrides."""

    @property
    def is_sure(self) -> bool:
        """Tell a real use from one that is only possible, or only an import."""
        return self.weight > _POSSIBLE


class _Node(NamedTuple):
    id: int
    file: int
    kind: str
    name: str
    qualified_name: str
    container: int | None
    is_decorated: bool


class Steps:
    def __init__(self, db: Connection, change: Change) -> None:
        self._db, self._change = db, change
        self._publishing = Publishing(db)
        self._coarse = {p.name for p in list_projects(db) if not has_all_references(db, p)}
        self._references_read = 0
        self._names: dict[int, str] = {}
        self._deleted: dict[int, File] = {}
        self.file = cache(self._load_file)
        self.leaving: dict[int, list[Step]] = {}
        """The steps from each node that has been loaded."""
        self.file_of: dict[int, int] = {}
        self.is_exhausted = False

    def add_deleted(self) -> list[int]:
        """Make up a node, with a negative id, for each use of what is deleted. Return them."""
        uses = [
            (user, path, f"imports {path}, which is deleted")
            for user, path in dangling_importers(self._db, self._change.deleted)
        ]
        uses += [
            (user, path, f"names {name}, which is deleted")
            for user, (name, path) in self._change.users_of_deleted.items()
        ]
        for number, (user, path, reason) in enumerate(uses, 1):
            self._deleted[-number] = File(self.file(user).project, path, False)
            self.file_of[-number] = -number
            self.leaving[-number] = [Step(user, user, _VERBS["call"][1], reason=reason)]
        return list(self._deleted)

    def load(self, ids: Iterable[int]) -> None:
        """Look up the steps from each of these nodes."""
        rows = self._db.execute(
            "SELECT id, coalesce(file, id), kind, name, qualified_name,"
            " (SELECT source FROM _edges e WHERE target = n.id AND e.kind = 'contains'),"
            f" coalesce(decorators, '[]') <> '[]' FROM nodes n WHERE id {AMONG}",
            (listed(id for id in ids if id not in self.leaving),),
        ).fetchall()
        self.is_exhausted |= bool(rows) and self._references_read > _MOST_REFERENCES
        definitions = []
        for node in map(_Node._make, rows):
            is_coarse = self.is_exhausted or self.file(node.file).project in self._coarse
            self.file_of[node.id] = node.file
            self.leaving[node.id] = steps = self._other_projects(node.file)
            self._names[node.id] = node.qualified_name
            if node.id == node.file:
                steps += self._users(node.id) if is_coarse else self._members(node.id)
                steps += self._loaders(node.id)
            elif is_coarse:
                steps.append(Step(node.file, node.file, 1.0))
            else:
                definitions.append(node)
        self._add_references(definitions)

    def reason(self, origin: int, step: Step) -> str:
        """Return a few words on why a step leads on from the node `origin`."""
        if step.named is None:
            return step.reason
        user = "" if step.node == step.file else self._name(step.node)
        text = f"{user} {step.reason} {self._name(step.named)}".lstrip()
        return text if step.named == origin else f"{text}, which {self._name(origin)} overrides"

    def _name(self, node: int) -> str:
        """Return the last two parts of a qualified name: a whole package would hide the rest."""
        if node not in self._names:
            sql = "SELECT qualified_name FROM nodes WHERE id = ?"
            (self._names[node],) = self._db.execute(sql, (node,)).fetchone()
        return ".".join(self._names[node].split(".")[-2:])

    def _load_file(self, id: int) -> File:
        sql = "SELECT project, path, is_test FROM files WHERE id = ?"
        return self._deleted.get(id) or File(*self._db.execute(sql, (id,)).fetchone())

    def _add_references(self, nodes: list[_Node]) -> None:
        methods = listed(node.id for node in nodes if node.kind == "method")
        sql = f"SELECT DISTINCT source FROM _edges WHERE source {AMONG} AND kind = 'overrides'"
        bases = {id: overridden(self._db, [id]) for (id,) in self._db.execute(sql, (methods,))}
        every_base = {base for each in bases.values() for base in each}
        # The more methods a call can mean, the less likely it is to mean any one of them.
        shares = {base: len(overriding(self._db, [base])) ** -0.5 for base in every_base}
        references = self._references(every_base.union(node.id for node in nodes))
        for node in nodes:
            steps = list(references.get(node.id, ()))
            for base in bases.get(node.id, ()):
                steps += [
                    step._replace(weight=step.weight * shares[base])
                    for step in references.get(base, ())
                ]
            self.leaving[node.id] += steps
            self.leaving[node.id] += _to_container(node, steps)

    def _references(self, targets: Iterable[int]) -> dict[int, list[Step]]:
        rows = self._db.execute(
            "SELECT target, source, file, kind, max(certain), count(*) FROM refs"
            f" WHERE target {AMONG} GROUP BY target, source, kind",
            (listed(targets),),
        ).fetchall()
        used = {(target, file) for target, _, file, kind, _, _ in rows if kind != "import"}
        steps = defaultdict(list)
        for target, source, file, kind, certain, count in rows:
            verb, weight = _VERBS[kind]
            if not certain:
                verb, weight = f"possibly {verb}", weight * _POSSIBLE
            is_idle = kind == "import" and (target, file) not in used
            steps[target].append(
                Step(source, file, weight, "load" if is_idle else kind, verb, target)
            )
            self._references_read += count
        return steps

    def _members(self, file: int) -> Iterator[Step]:
        for (id,) in self._db.execute("SELECT id FROM nodes WHERE file = ?", (file,)):
            yield Step(id, file, _FROM_TOP_LEVEL, "member")

    def _loaders(self, file: int) -> Iterator[Step]:
        path, is_changed = self.file(file).path, file in self._change.nodes
        for loader, takes_nothing in loaders(self._db, file):
            if takes_nothing:
                yield Step(loader, loader, _BY_LOADING, reason=f"loads {path}")
            elif is_changed:
                yield Step(loader, loader, _VERBS["import"][1], "import", f"imports {path}")

    def _users(self, file: int) -> Iterator[Step]:
        sql = "SELECT source_id FROM _uses WHERE target_id = ?1"
        if self.file(file).project in self._coarse:
            sql += (
                " UNION SELECT coalesce(a.file, a.id) FROM nodes b"
                " CROSS JOIN _edges e ON target = b.id AND e.kind IN ('calls', 'inherits')"
                " CROSS JOIN nodes a ON a.id = source WHERE b.file = ?1"
            )
        else:  # Possible references, and calls of a method that one here overrides, are no uses.
            sql += (
                " UNION SELECT r.file FROM nodes n CROSS JOIN _refs r ON r.target = n.id"
                " WHERE n.file = ?1 AND r.file <> ?1"
                " UNION SELECT base.file FROM nodes n"
                " CROSS JOIN _edges e ON e.source = n.id AND e.kind = 'overrides'"
                " CROSS JOIN nodes base ON base.id = e.target WHERE n.file = ?1"
            )
        reason = f"uses {self.file(file).path}"
        for (user,) in self._db.execute(sql, (file,)):
            yield Step(user, user, _FILE_TO_FILE, reason=reason)

    def _other_projects(self, file: int) -> list[Step]:
        return [
            Step(importer, importer, _BY_LOADING, reason=f"imports {package}")
            for importer, package in self._publishing.importers_of(file)
        ]


def _to_container(node: _Node, references: list[Step]) -> list[Step]:
    """Return the step to what holds a definition, if that runs it without naming it."""
    if node.container is None:
        return []
    step = Step(node.container, node.file, _TO_CONTAINER)
    is_named = any(each.node != node.id and each.is_sure for each in references)
    if node.container == node.file:
        if node.name == "init" and not is_named:  # Go runs it when the package is loaded.
            return [step]
        return [step._replace(kind="load")] if node.kind == "variable" else []
    if node.kind == "field":
        return [step._replace(kind="field")]
    owner = node.qualified_name.rpartition(".")[0].rpartition(".")[2]
    is_special = node.name in (*_CONSTRUCTORS, owner) or node.name.endswith("__")
    return [step] if is_special or node.is_decorated or not is_named else []
