"""What Swift's names mean: members from a type and its extensions, and then the modules.

A function that was found by its full name keeps that in `Value.name`, so that the types of the
call's arguments can then choose among all that have those labels.
"""

from collections.abc import Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, INDEXED, SELF, TYPE
from sourcette.stages.graph.facts import FILE, FUNCTIONS, NAMESPACE, STATIC, TYPES, VARIABLES
from sourcette.stages.graph.languages.swift.declarations import alias_key
from sourcette.stages.graph.languages.swift.expressions import CONSTRAINED, GIVING, METATYPE
from sourcette.stages.graph.languages.swift.labels import split_name
from sourcette.stages.graph.languages.swift.overloads import Overloads
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.closure import reachable
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    CHOICE,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    PARAMETER,
    SUPER,
    UNION,
    UNKNOWN,
    Value,
    doubted,
    external,
    held,
    one_of,
    union,
)

_NOMINAL = TYPES | {EXTERNAL}


class Resolution(Overloads):
    ecosystem = "swift"
    libraries = ("swift.swift",)
    has_overloads = True
    has_variants = True
    constructor_names = ("init", "deinit")

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name == CONSTRAINED:
            return self._constrained(self.expanded(operands[0]), operands[1:])
        if name == GIVING:
            return self._giving(*operands)
        if name != METATYPE:
            return next((each for each in operands if each.kind != "unknown"), UNKNOWN)
        type = self.expanded(operands[0])
        if type.kind == PARAMETER:
            type = self.expanded(type.arguments[0])
        return type.with_role("") if type.kind in _NOMINAL else type

    def _constrained(self, type: Value, bounded: Sequence[Value]) -> Value:
        names = self.definition(type).type_parameters if type.kind in TYPES else ()
        by_name = {each.name: each for each in bounded}
        return type.with_arguments(tuple(by_name.get(name, UNKNOWN) for name in names))

    def _giving(self, function: Value, result: Value) -> Value:
        given, *parameters = self.signature(function) or (UNKNOWN,)
        if given.kind != "unknown":
            return function
        return Value(CALLABLE, arguments=(result, *parameters))

    # Conditional compilation

    def variants(self, definition: Value) -> Sequence[Value]:
        """Return the definitions in the branches of an `#if` that stand for one another."""
        if not self.condition(definition.file, definition.position):
            return ()
        unit, own = self.tree.unit(definition.file), self.definition(definition)
        by_condition = {self.condition(unit.file, definition.position): definition.bare()}
        for each in map(unit.value, unit.members[own.parent, own.name]):
            if each.kind == definition.kind and self.shape(each) == self.shape(definition.bare()):
                by_condition.setdefault(self.condition(unit.file, each.position), each)
        return [each for condition, each in by_condition.items() if condition]

    def _one_build(self, found: Sequence[Value]) -> list[Value]:
        """Leave out each definition that has a variant in a more ordinary build."""
        return [each for each in found if self._most_ordinary(each.bare()) == each.bare()]

    @remembered()
    def _most_ordinary(self, definition: Value) -> Value:
        variants = sorted(self.variants(definition), key=lambda each: each.position)
        return self.ordinary(variants) or definition

    # Plain names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        found = self.lookup(file, scope, name, use)
        return found or self.library(split_name(name)[0], use)

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        unit, is_static = self.tree.unit(file), True
        while scope != FILE:
            each = unit.definitions[scope]
            if each.kind in ("method", "field"):
                is_static = bool(each.flags & STATIC)
            elif each.kind in TYPES or each.kind == NAMESPACE:
                type = self.evaluate(file, each.receiver) if each.receiver else unit.value(scope)
                holder = type.with_role("" if is_static else INSTANCE)
                if found := self._find(file, holder, name, use):
                    return found
                is_static = True
            scope = each.parent
        return self._one(self._globals(file, name, use), name)

    @remembered(())
    def _globals(self, file: int, name: str, use: int) -> Sequence[Value]:
        plain = split_name(name)[0]
        if file < 0:
            return ()
        found = [
            each
            for each in self.exported(keys.top_name(plain))
            if self.definition(each).parent == FILE and self.can_reach(file, each)
        ]
        found = self._usable(found, name, use)
        found = [each for each in found if self.module(each.file) == self.module(file)] or found
        if len(found) > 1 and found[0].kind not in FUNCTIONS:
            nearest = self.closest(file, found)
            return [nearest] if nearest and nearest.node else found
        return found

    def _usable(self, found: Sequence[Value], name: str, use: int) -> list[Value]:
        """Of definitions with one plain name, return those that this use can mean."""
        labels, found = split_name(name)[1], self._one_build(found)
        types = [each for each in found if each.kind in TYPES]
        if use == TYPE:
            return types
        variables = [each for each in found if each.kind in VARIABLES]
        functions = [each for each in found if each.kind in FUNCTIONS]
        if labels is None:
            return functions if use == CALL else variables or types or functions
        fitting = [each for each in functions if self.parameters_for(each, labels) is not None]
        return fitting or types or [e for e in variables if self.may_be_function(self.content(e))]

    def _one(self, found: Sequence[Value], name: str) -> Value | None:
        if found and found[0].kind in FUNCTIONS and "(" in name:
            return found[0]._replace(name=name)
        return one_of(found) if found else None

    # Members

    def access(self, file: int, holder: Value, name: str, use: int) -> Value:
        if holder.kind in FUNCTIONS and name.startswith("init("):
            return holder  # Its capital letter has made it look like a type.
        if found := self._find(file, holder, name, use):
            return found
        plain = split_name(name)[0]
        if holder.kind == EXTERNAL and not holder.role:
            if any(entry.specifier == holder.name for entry in self.tree.unit(file).imports):
                return self._one(self._of_module(holder.name, name, use), "") or external(plain)
            if plain[:1].isupper():
                return external(f"{holder.name}.{plain}")
        missing = self.missing(holder, plain)
        if missing.kind == "unknown":
            return missing
        # An outside type has supertypes that are not known, and the project may extend them.
        is_inherited = use != TYPE and plain != "init"
        members = self.exported(keys.member_name(plain)) if is_inherited else ()
        added = [e for e in members if not self.owner(e).node and self.can_reach(file, e)]
        if added := self._usable(added, name, use):
            return doubted(added)
        return held(external("", INSTANCE) if missing.kind == EXTERNAL else UNKNOWN)

    def _of_module(self, module: str, name: str, use: int) -> Sequence[Value]:
        found = self.exported(keys.top_name(split_name(name)[0]))
        found = [each for each in found if self.definition(each).parent == FILE]
        inside = [each for each in found if module in (self.module(each.file) or ())[:1]]
        return self._usable(inside, name, use)

    def member(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind not in _NOMINAL:
            return super().member(value, name, use)
        if name == INDEXED and value.file > 0:
            subscripts = self._members(0, value, "subscript", CALL)
            return held(union([self.signature(each)[0] for each in subscripts] or [UNKNOWN]))
        found = self._members(0, value, name, use)
        return found[0] if found and use == CALL and "(" not in name else self._one(found, name)

    def _find(self, file: int, holder: Value, name: str, use: int) -> Value | None:
        if holder.kind in (*_NOMINAL, PARAMETER, INTERSECTION):
            return self._one(self._members(file, holder, name, use), name)
        found = self.member(holder, name, use)
        if found and found.kind == CHOICE and len({each[:3] for each in found.arguments}) == 1:
            return found.arguments[0]
        return found

    def _holders(self, value: Value) -> list[Value]:
        """Return the types in which a value's members are looked for, the nearest first."""
        value = self.expanded(value)
        if value.kind in (PARAMETER, INTERSECTION):
            return [holder for each in value.arguments for holder in self._holders(each)]
        found = [each for each in self.supertypes(value) if each.kind in _NOMINAL]
        found = found[1:] if value.role == SUPER else found
        return sorted(found, key=lambda each: each is not value and each.kind == "interface")

    @remembered(())
    def _members(self, file: int, value: Value, name: str, use: int) -> Sequence[Value]:
        """Return the members that a name may mean, without those that a nearer one hides."""
        plain, holders = split_name(name)[0], self._holders(value)
        groups = []
        for holder in holders:
            if holder.kind in TYPES and plain in self.definition(holder).type_parameters:
                return [Value(PARAMETER, name=plain, arguments=(UNKNOWN,))]
            own, added = self._declared(holder, plain), self._added(holder, plain)
            if holder.kind != "interface":  # The file's own module hides what others add.
                near = [each for each in added if self.module(each.file) == self.module(file)]
                groups += [own + near, added]
            elif holders[0].kind == "interface":
                groups += [own, added]
            else:  # A type that does not meet a requirement itself has the protocol's default.
                groups += [added, own]
        seen = [each for group in groups for each in group if self.can_reach(file, each)]
        is_static = value.kind in _NOMINAL and not value.role and plain != "init"
        seen = self._usable([e for e in seen if self._is_static(e) == is_static], name, use) or (
            self._usable(seen, name, use)
        )
        seen = self._within_bounds(seen)
        found: list[Value] = []
        for group in groups:
            hidden = {self.shape(each) for each in found}
            found += [e for e in group if e in seen and not (hidden and self.shape(e) in hidden)]
        this = ((SELF, self.instance(value)),) if value.kind in _NOMINAL else ()
        return [
            each.with_bindings(each.bindings + this) if each.kind == "field" else each
            for each in dict.fromkeys(found)
        ]

    def _within_bounds(self, members: list[Value]) -> list[Value]:
        """If a type is known to meet some extension's `where`, leave out those of the others."""
        meets = {each: self._meets_bounds(each) for each in members} if members[1:] else {}
        if True not in meets.values():
            return members
        return [each for each in members if meets[each] is not False]

    def _meets_bounds(self, member: Value) -> bool | None:
        """Returns None for a member that all of its type's instances have."""
        parent = self.definition(member).parent
        receiver = self.tree.unit(member.file).definitions[parent].receiver
        bounded = self.evaluate(member.file, receiver).arguments
        given = dict(member.bindings)
        results = [
            any(
                self.is_subtype(holder, self.expanded(each.arguments[0]))
                for holder in self._holders(given.get(each.name, UNKNOWN))
            )
            for each in bounded
            if each.kind == PARAMETER
        ]
        return all(results) if results else None

    def _is_static(self, member: Value) -> bool:
        return member.kind in TYPES or bool(self.definition(member).flags & STATIC)

    def _declared(self, holder: Value, name: str) -> list[Value]:
        if holder.kind == EXTERNAL:
            return []
        unit = self.tree.unit(holder.file)
        positions = unit.members.get((holder.position, name), ())
        return self._bound_in(holder, [unit.value(position) for position in positions])

    def _added(self, holder: Value, name: str) -> list[Value]:
        """Return the members of this name that extensions give a type."""
        names = self._spellings(holder.bare())
        found = [e for each in names for e in self.exported(keys.outside_method(each, name))]
        return self._bound_in(holder, [e for e in found if self.owner(e) == holder.bare()])

    def _bound_in(self, holder: Value, members: list[Value]) -> list[Value]:
        bindings = self.type_arguments(holder) if holder.kind in TYPES else ()
        return [each if each.kind in TYPES else each.with_bindings(bindings) for each in members]

    @remembered(())
    def _spellings(self, type: Value) -> Sequence[str]:
        """Return the names under which a type may be extended: its own, and its aliases'."""
        name = type.name.rpartition(".")[2] if type.kind == EXTERNAL else self.definition(type).name
        return reachable([name], self._aliases_of)

    def _aliases_of(self, type_name: str) -> list[str]:
        return [self.definition(each).name for each in self.exported(alias_key(type_name))]

    @remembered(UNKNOWN)
    def owner(self, member: Value) -> Value:
        unit = self.tree.unit(member.file)
        at = member.position if member.kind == NAMESPACE else self.definition(member).parent
        if at != FILE and unit.definitions[at].kind == NAMESPACE:
            return self.expanded(self.evaluate(member.file, unit.definitions[at].receiver)).bare()
        return unit.value(at)

    # Supertypes

    def bases(self, type: Value) -> list[Value]:
        declared = super().bases(type) if type.kind in TYPES else []
        if type.kind == "enum":  # The type of its raw values is no supertype.
            declared = [each for each in declared if not self.is_value_type(each)]
        for name in self._spellings(type.bare()):
            for extension in self.exported(keys.outside_methods(name)):
                if self.owner(extension) == type.bare():
                    declared += super().bases(extension)
        return declared

    @remembered(())
    def lineage(self, type: Value) -> Sequence[Value]:
        order = [each for base in self.bases(type) for each in self.supertypes(base)]
        last = {(each[:3], each.name): each for each in reversed(order)}
        last.pop((type[:3], type.name), None)
        return list(last.values())[::-1]

    def supertypes(self, value: Value) -> list[Value]:
        if value.kind == EXTERNAL:
            return [value, *self.lineage(value.bare())]
        return super().supertypes(value)

    def fields_override(self, file: int) -> bool:
        return True

    # Calls

    def overloads(self, function: Value, receiver: Value | None) -> Sequence[Value]:
        """For `overrides`, the methods of a supertype with this one's name."""
        return self._members(0, receiver or UNKNOWN, self.definition(function).name, CALL)

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        name, plain = function.name, function._replace(name="")
        if not name:
            return [plain]
        if function.kind != "method":
            found = self._globals(call.file, name, CALL)
        elif call.receiver is None or call.receiver.kind == UNION:
            role = "" if self._is_static(function) else INSTANCE
            owner = self.owner(plain.bare()).with_arguments(tuple(dict(plain.bindings).values()))
            found = self._members(call.file, owner.with_role(role), name, CALL)
        else:
            found = self._members(call.file, call.receiver, name, CALL)
        found = [each for each in found if each.kind in FUNCTIONS] or [plain]
        return self.most_fitting(found, name, call)

    def result(self, callee: Value, call: Call) -> Value:
        if callee.kind not in FUNCTIONS or not callee.name:
            return super().result(callee, call)
        results = []
        for each in self.best_overloads(callee, call):
            results.append(super().result(each, call))
        return union(results) if results else UNKNOWN

    def external_result(self, callee: Value, call: Call) -> Value:
        is_type = not callee.role and callee.name[:1].isupper()
        return self.instance(callee) if is_type else UNKNOWN
