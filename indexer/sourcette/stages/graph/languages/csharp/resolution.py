"""Names in C#: namespaces, usings, projects, partial types and extension methods."""

from collections.abc import Iterator, Sequence

from sourcette.stages.graph.expressions import CALL, CALLED, TYPE, VALUE
from sourcette.stages.graph.facts import (
    EVERYTHING,
    EXTENSION,
    FILE,
    NAMESPACE,
    STATIC,
    TYPES,
    Import,
    dotted,
)
from sourcette.stages.graph.languages.csharp.declarations import (
    ATTRIBUTE,
    CONVERTS,
    GLOBAL_USINGS,
    OVERRIDE,
    PLAIN_FIELD,
    PROTECTED,
)
from sourcette.stages.graph.languages.csharp.expressions import TYPE_OF
from sourcette.stages.graph.manifests.dotnet import is_standard
from sourcette.stages.graph.parsing.namespaces import enclosing
from sourcette.stages.graph.paths import join, name_of, upwards
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.conversions import MISFIT, UNSURE, WIDENED, BasicTypes
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.nominal import NominalResolver
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    CHOICE,
    EXTERNAL,
    UNBOUND,
    UNKNOWN,
    Value,
    external,
    held,
    one_of,
    space,
)

_NUMBERS = ("byte", "char", "short", "ushort", "int", "uint", "long", "ulong", "float", "double")
_OF_ANY_VALUE = ("ToString", "GetType", "GetHashCode", "Equals", "HasValue", "Value", "HasFlag")
_SPANS = ("Span`1", "ReadOnlySpan`1")
_CONTIGUOUS = ("string", "_array_`1")
_KEYWORDS = {"String": "string", "Object": "object", "Int32": "int", "Int64": "long"}


class Resolution(NominalResolver):
    ecosystem = "dotnet"
    libraries = ("csharp.cs",)
    open_types = True
    basic = BasicTypes(
        top="object",
        string="string",
        array="_array_`1",
        enum="Enum`1",
        numbers=(*_NUMBERS, "decimal"),
        final={*_NUMBERS, "decimal", "bool", "string", "Guid", "DateTime", "TimeSpan"},
        boxes={},
        generics_fit_exactly=True,
    )

    def fields_override(self, file: int) -> bool:
        return True

    def can_override(self, method: Value, inherited: Value) -> bool:
        """Without the word `override`, a member only hides that of a class."""
        flags = self.definition(method).flags
        if inherited.file > 0 and self.owner(inherited).kind != "interface":
            return bool(flags & OVERRIDE)
        return not flags & PLAIN_FIELD

    # Usings

    def target(self, file: int, entry: Import) -> Target:
        name = self._full_name(file, entry)
        found = self.files_in(name) or [each.file for each in self.exported(name)]
        if found or (self.is_namespace(name) and not is_standard(name)):
            return found
        names_type = "static" in entry.form or entry.name != EVERYTHING
        return (name.rpartition(".")[0] or name) if names_type else name

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self.find(file, self._full_name(file, entry), VALUE)

    def _full_name(self, file: int, entry: Import) -> str:
        """A `using` inside a namespace may be relative to it."""
        names = [
            dotted(each, entry.specifier) for each in enclosing(self.prefix(file, entry.scope))
        ]
        return next((name for name in names if self.find(file, name, VALUE)), entry.specifier)

    @remembered(())
    def _global_usings(self, project: str) -> Sequence[tuple[str, Value]]:
        """Return what all of a project's files import, each with its alias or `EVERYTHING`."""
        found: list[tuple[str, Value | None]] = []
        for each in self.exported(GLOBAL_USINGS):
            if self._project_of(each.file) == project:
                entries = [one for one in self.tree.unit(each.file).imports if "global" in one.form]
                for entry in entries:
                    if entry.name == EVERYTHING:
                        found.append((EVERYTHING, self.imported(each.file, entry, VALUE)))
                    else:
                        found.append((entry.name, self.own(each.file, FILE, entry.name, VALUE)))
        folder = project.rpartition("/")[0]
        shared = self.tree.nearest(folder, "Directory.Build.props")
        for manifest in (self.tree.manifest(project) if project else None, shared and shared[1]):
            for name, alias, _ in (manifest or {}).get("usings", ()):
                found.append(
                    (alias or EVERYTHING, self.find(self.tree.file(project) or 0, name, VALUE))
                )
        return [(name, value) for name, value in found if value]

    def _project_of(self, file: int) -> str:
        return self._project_above(self.tree.folder(file))

    @remembered("")
    def _project_above(self, folder: str) -> str:
        for above in upwards(folder):
            for name, _ in self.tree.listing(above):
                if name.endswith(".csproj"):
                    return join(above, name)
        return ""

    @remembered(())
    def _sources(self, file: int, scope: int) -> Sequence[Value]:
        """Return the namespaces and types whose members a scope's usings bring in."""
        found = list(self.wildcards(file, scope))
        if scope == FILE:
            usings = self._global_usings(self._project_of(file))
            found += [value for name, value in usings if name == EVERYTHING]
        return [space(each.name, file) if each.kind == NAMESPACE else each for each in found]

    # Plain names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        if name == "::":
            return space("", file)
        if "." in name:
            return self._qualifier(file, scope, *name.split(".", 1))
        found = super().meaning(file, scope, name, use)
        if found.kind in ("unknown", EXTERNAL) and name in _KEYWORDS:
            return self.library(_KEYWORDS[name], TYPE)
        if found.kind == EXTERNAL and use == TYPE and name.endswith(ATTRIBUTE):
            plain = super().meaning(file, scope, name.removesuffix(ATTRIBUTE), use)
            bases = self.supertypes(plain)[1:]
            return plain if any(each.name.endswith(ATTRIBUTE) for each in bases) else found
        return self._as_group(found, None) if use == VALUE else found

    def _qualifier(self, file: int, scope: int, name: str, member: str) -> Value:
        """Return what `name` means before `.member`: a value, or else the type of that name.

        Without a member it stands in a pattern, where a type comes first.
        """
        found = self.meaning(file, scope, name, VALUE)
        if found.kind in ("field", "method", CHOICE):
            type, value = self.meaning(file, scope, name, TYPE), self.content(found)
            if type.kind in TYPES and (not member or found.kind != "field"):
                return type
            if (value[:3], value.name) != (type[:3], type.name) or member in _OF_ANY_VALUE:
                return found
            if type.file > 0:
                return type if self._is_static(type, member) else found
            return one_of([found, held(value)])  # Its type's members are not known.
        if (
            member
            and found.kind in TYPES
            and found.file > 0
            and not self.member(found, member, VALUE)
        ):
            this = self.tree.unit(file).value(scope)
            if any(each.kind == EXTERNAL for each in self.supertypes(this)):
                return external(name)  # It is a property of an outside base class.
        return found

    def _is_static(self, type: Value, name: str) -> bool:
        found = self.member(type, name, VALUE)
        if found is None or found.file <= 0:
            return False
        overloads = self.overloads(found, type) if found.kind == "method" else [found]
        return found.kind in TYPES or all(self.definition(f).flags & STATIC for f in overloads)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        innermost, *around = [*enclosing(self.prefix(file, scope))] or [""]
        if found := self.find(file, dotted(innermost, name), use):
            return found
        if scope == FILE:
            usings = self._global_usings(self._project_of(file))
            if found := next((value for alias, value in usings if alias == name), None):
                return found
        homes = self.namespaces_with(name)
        for source in self._sources(file, scope):
            if source.kind == NAMESPACE and source.name not in homes:
                continue
            if found := self.types_only(self.member(source, name, use)):
                return found
        found_around = (self.find(file, dotted(each, name), use) for each in around)
        return next(filter(None, found_around), None)

    def suited(self, values: list[Value], use: int) -> list[Value]:
        """An explicit implementation has no name of its own, and a call never means a type."""
        if values and values[0].kind not in TYPES:
            values = [each for each in values if not self.definition(each).bases]
        if use == CALL:
            values = [each for each in values if self._is_callable(each)]
        return super().suited(values, use)

    def may_mean(self, member: Value, use: int) -> bool:
        return self._is_callable(member) if use == CALL else super().may_mean(member, use)

    def _is_callable(self, value: Value) -> bool:
        if value.kind != "field":
            return value.kind not in TYPES
        return self.expanded(self.content(value)).kind not in TYPES

    def closest(self, file: int, values: Sequence[Value]) -> Value | None:
        """Projects may each have a type of one name. The parts of a partial type tie."""
        if len(values) > 1 and file > 0:
            project = self._project_of(file)
            own = [each for each in values if self._project_of(each.file) == project]
            values = own or self._referenced(project, values) or values
        found = super().closest(file, values)
        return values[0] if found == UNBOUND else found

    def _referenced(self, project: str, values: Sequence[Value]) -> list[Value]:
        siblings = (self.tree.manifest(project) or {}).get("siblings", ()) if project else ()
        names = {f"{each}.csproj" for each in siblings}
        return [each for each in values if name_of(self._project_of(each.file)) in names]

    def parts(self, type: Value) -> Sequence[Value]:
        found = super().parts(type) if type.file > 0 else [type]
        if len(found) == 1:
            return found
        project = self._project_of(type.file)
        return [each for each in found if self._project_of(each.file) == project]

    # Members

    def access(self, file: int, holder: Value, name: str, use: int) -> Value:
        if name == "Invoke" and self.expanded(holder).kind == CALLABLE:
            return held(holder)
        if name == "Value" and holder.kind in ("struct", "enum") and holder.role:
            return self.member(holder, name, use) or held(holder)  # As if it were nullable.
        found = super().access(file, holder, name, use)
        return self._as_group(found, holder) if use == VALUE else found

    def _as_group(self, found: Value, holder: Value | None) -> Value:
        """A method that is named without a call may be any of its overloads."""
        if found.kind != "method" or found.file < 0:
            return found
        group = self.distinct(self.overloads(found, holder))
        return one_of(group) if len(group) > 1 else found

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name != TYPE_OF:
            return super().special(file, name, operands)
        return operands[0].with_role("") if operands[0].kind in TYPES else UNKNOWN

    # Calls

    def suitability(self, given: Value, wanted: Value) -> int:
        """Text and arrays convert to spans, and any type may declare conversions."""
        rank = super().suitability(given, wanted)
        if rank != MISFIT:
            return rank
        if self.outlined_name(wanted) in _SPANS and self.outlined_name(given) in _CONTIGUOUS:
            return WIDENED
        converts = any(
            each.file > 0 and (each.position, CONVERTS) in self.tree.unit(each.file).aliases
            for each in (given, wanted)
        )
        return UNSURE if converts or wanted.kind == EXTERNAL else MISFIT

    def call_operator(self, value: Value) -> Value | None:
        """A lambda can stand for an `Expression<T>`."""
        found = self.member(value, CALLED, VALUE)
        function = found and self.expanded(self.content(found))
        return function if function and function.kind == CALLABLE else None

    def sees_extension(self, file: int, extension: Value) -> bool:
        unit = self.tree.unit(extension.file)
        holder = self.definition(extension).parent
        namespace = (
            self.prefix(extension.file, unit.definitions[holder].parent) if holder >= 0 else ""
        )
        visible = self._visible_in(file)
        return namespace in visible or self.prefix(extension.file, holder) in visible

    @remembered(frozenset())
    def _visible_in(self, file: int) -> frozenset[str]:
        """Return the namespaces and static classes whose extensions a file sees."""
        definitions = self.tree.unit(file).definitions
        scopes = [at for at, each in enumerate(definitions) if each.kind == NAMESPACE]
        names = {"", *(name for at in scopes for name in enclosing(self.prefix(file, at)))}
        for scope in (FILE, *scopes):
            for each in self._sources(file, scope):
                names.add(
                    each.name if each.kind == NAMESPACE else self.prefix(each.file, each.position)
                )
        return frozenset(names)

    def candidates(self, function: Value, call: Call) -> Iterator[Sequence[Value]]:
        if self._is_called_as_static(function, call):
            yield self.overloads(function.with_arguments(()), call.receiver)
        else:
            for group in super().candidates(function, call):
                yield [each for each in group if self._may_call(each, call)]

    def _may_call(self, method: Value, call: Call) -> bool:
        """From outside, a protected overload gives way to a public one."""
        unit = self.tree.unit(method.file)
        if method.position not in unit.notes.get(PROTECTED, ()) or call.receiver is None:
            return True
        owner = self.owner(method.bare())
        caller = self.tree.unit(call.file)
        types = (
            caller.value(at) for at, each in enumerate(caller.definitions) if each.kind in TYPES
        )
        return any(self.is_subtype(each, part) for each in types for part in self.parts(owner))

    def as_called(self, function: Value, call: Call) -> Call:
        is_static = self._is_called_as_static(function, call)
        return self.with_first_as_receiver(call) if is_static else call

    def _is_called_as_static(self, function: Value, call: Call) -> bool:
        if not self.definition(function).flags & EXTENSION:
            return False
        receiver = call.receiver
        return receiver is None or (receiver.kind in TYPES and not receiver.role)
