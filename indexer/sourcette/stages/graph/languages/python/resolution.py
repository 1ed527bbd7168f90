"""What Python's imports bind. A module is a namespace, named by its path."""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import CALL, VALUE
from sourcette.stages.graph.facts import EVERYTHING, FILE, PROPERTY, TYPES, Import
from sourcette.stages.graph.languages.python.fixtures import FIXTURE
from sourcette.stages.graph.languages.python.modules import Modules
from sourcette.stages.graph.paths import join, upwards
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import Value, space


class Resolution(Modules):
    libraries = ("python.pyi",)
    loads_modules = True
    values_are_types = True
    constructor_names = ("__init__", "__new__")
    tuple_type = "tuple"

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        if entry.form:
            entry = entry._replace(specifier=entry.specifier.partition(".")[0])
        module, complete = self.place(file, entry)
        if module is None or not complete:
            return None
        if entry.name in ("", EVERYTHING):
            return space(module)
        if self.source(module) == file and self.exists(join(module, entry.name)):
            return space(join(module, entry.name))
        return self.member(space(module), entry.name, VALUE)

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        source, submodule = self.source(namespace.name), join(namespace.name, name)
        found = self.in_file(source, name, use) if source else None
        if (found is None or found.kind == "unknown") and self.exists(submodule):
            return space(submodule)
        return found

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if name.startswith(FIXTURE):
            return self._fixture(file, scope, name)
        return super().lookup(file, scope, name, use)

    @remembered()
    def _fixture(self, file: int, scope: int, name: str) -> Value | None:
        """Look in the test's class, in its module, and then in each conftest.py above it."""
        if scope != FILE and (found := self.own(file, scope, name, CALL)):
            return found
        above = (join(folder, "conftest.py") for folder in upwards(self.tree.folder(file)))
        for module in (file, *filter(None, map(self.tree.file, above))):
            if found := self.own(module, FILE, name, CALL):
                return found
            imported = self.in_file(module, name.removeprefix(FIXTURE), CALL)
            is_function = imported and imported.kind == "function"
            if imported and is_function and imported == self.own(imported.file, FILE, name, CALL):
                return imported
        return None

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        for module in reversed(self.wildcards(file, FILE)):  # A later one replaces an earlier.
            source = self._starred(module.name).get(name)
            if source is not None:
                holder = self.source(source)
                found = self.own(holder, FILE, name, use) if holder and holder != file else None
                if found or self.exists(join(source, name)):
                    return found or space(join(source, name))
        return None

    @remembered({})
    def _starred(self, module: str) -> dict[str, str]:
        """Return the names that `import *` takes from a module, and the module that has each."""
        source = self.source(module)
        if source is None:
            return {}
        unit, names = self.tree.unit(source), dict[str, str]()
        for other in self.wildcards(source, FILE):
            names |= self._starred(other.name)
        names |= {name: module for scope, name in (*unit.members, *unit.aliases) if scope == FILE}
        if (listed := unit.notes.get("all")) is not None:
            return {name: names.get(name, module) for name in listed}
        return {name: holder for name, holder in names.items() if not name.startswith("_")}

    def suited(self, values: list[Value], use: int) -> list[Value]:
        return values

    def preferred(self, definitions: list[Value]) -> Value:
        """The last replaces the earlier ones, as after `@overload`; but a setter adds to one."""
        first = definitions[0]
        is_property = len(definitions) > 1 and self.definition(first).flags & PROPERTY
        return first if is_property else definitions[-1]

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """After `with` a value gives itself, unless its `__enter__` returns some other class."""
        [manager] = operands
        for method in ("__enter__", "__aenter__") if manager.kind in TYPES else ():
            found = self.member(manager, method, CALL)
            if found and found.kind == "method":
                entered = self.type_of(found.file, found.position)
                if entered.kind in TYPES and not self.is_subtype(manager, entered):
                    return entered
        return manager

    def call_operator(self, value: Value) -> Value | None:
        found = self.member(value, "__call__", CALL)
        return found if found and found.kind == "method" else None
