"""Where Elixir's modules and functions are. A function is asked for as `name/arity`."""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import CALL, TYPE
from sourcette.stages.graph.facts import FUNCTIONS, PRIVATE, Import, dotted
from sourcette.stages.graph.languages.elixir.extraction import module_key, prefix_key
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import CHOICE, EXTERNAL, Value, external

Directive = tuple[int, int]
"""A file, and the position of one of its imports."""


class Resolution(Resolver):
    ecosystem = "elixir"

    def loads(self, entry: Import) -> bool:
        return False

    def target(self, file: int, entry: Import) -> Target:
        module = self._module(file, entry.specifier)
        if module.kind != EXTERNAL:
            return [each.file for each in module.arguments or (module,)]
        return [] if self.exported(prefix_key(entry.specifier)) else entry.specifier

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self._module(file, entry.specifier)

    def _module(self, file: int, name: str) -> Value:
        found = self.exported(module_key(name))
        if not found:
            return external(name)
        nearest = self.closest(file, found)
        return nearest if nearest and nearest.node else Value(CHOICE, arguments=tuple(found))

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """Return a module, or with an operand the function that a plain call in it means."""
        name, *positions = name.split(" ")
        directives = self._expanded_directives(file, tuple(map(int, positions)))
        if not operands:
            return self._module(file, self._unaliased(name, directives))
        own = self._defined_in(operands[0], name, CALL)
        return own or self._imported_function(name, directives) or external(name)

    def member(self, value: Value, name: str, use: int) -> Value | None:
        found = self._defined_in(value, name, use)
        return None if found and use != TYPE and self.definition(found).flags & PRIVATE else found

    def missing(self, holder: Value, name: str) -> Value:
        """A macro has made it, as `use Ecto.Repo` makes `all`, or it is not the project's."""
        return external(name) if holder.kind != CHOICE else super().missing(holder, name)

    def _defined_in(self, module: Value, key: str, use: int) -> Value | None:
        name, _, arity = key.rpartition("/")
        if not module.node or not arity.isdecimal():
            return None
        unit = self.tree.unit(module.file)
        for position in unit.members.get((module.position, name), ()):
            each = unit.definitions[position]
            fits = each.kind == "type" if use == TYPE else each.kind in FUNCTIONS
            if fits and each.required <= int(arity) <= len(each.parameters):
                return unit.value(position)
        return None

    def _entry(self, directive: Directive) -> Import:
        return self.tree.unit(directive[0]).imports[directive[1]]

    @remembered(())
    def _expanded_directives(self, file: int, positions: tuple[int, ...]) -> Sequence[Directive]:
        """Return directives with those that each `use` among them brings, the latest first."""
        waiting = [(file, position) for position in positions]
        found: dict[Directive, None] = {}
        while waiting:
            if (each := waiting.pop()) not in found:
                found[each] = None
                waiting += self._brought_by(each)
        return list(found)

    def _brought_by(self, directive: Directive) -> list[Directive]:
        """By custom, `use Web, :controller` expands what `Web.controller` quotes."""
        entry = self._entry(directive)
        if entry.form != "use" or not (module := self._module(directive[0], entry.specifier)).node:
            return []
        quoted = self.tree.unit(module.file).notes["quoted"]
        # A test's case template quotes outside any function, in a `using` block.
        names = dict.fromkeys(("", "__using__", entry.name))
        functions = [dotted(entry.specifier, name) for name in names]
        return [(module.file, position) for each in functions for position in quoted.get(each, ())]

    def _unaliased(self, name: str, directives: Sequence[Directive]) -> str:
        first, _, rest = name.partition(".")
        for entry in map(self._entry, directives):
            if entry.form == "alias" and entry.name == first:
                return dotted(entry.specifier, rest)
        return name

    def _imported_function(self, key: str, directives: Sequence[Directive]) -> Value | None:
        for file, position in directives:
            entry = self._entry((file, position))
            if entry.form != "import":
                continue
            rule, listed = self.tree.unit(file).notes["filters"].get(str(position), ("except", ()))
            is_taken = (key in listed) == (rule == "only")
            if is_taken and (found := self.member(self._module(file, entry.specifier), key, CALL)):
                return found
        return None
