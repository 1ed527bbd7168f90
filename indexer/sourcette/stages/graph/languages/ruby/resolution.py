"""Which method a call means, on an instance or on a class, and what Rails's finders return."""

from collections.abc import Iterator, Sequence
from itertools import count

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, ELEMENT, INDEXED, VALUE
from sourcette.stages.graph.facts import FILE, FUNCTIONS, NAMESPACE, STATIC, TYPES, VARIABLES
from sourcette.stages.graph.languages.ruby import conventions
from sourcette.stages.graph.languages.ruby.constants import Constants
from sourcette.stages.graph.languages.ruby.control import CLASS_TEST
from sourcette.stages.graph.languages.ruby.macros import macro_key
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    EXTERNAL,
    GUARD,
    HELD,
    INSTANCE,
    SUPER,
    UNION,
    UNKNOWN,
    Value,
    alternatives,
    external,
    held,
    union,
)


class Resolution(Constants):
    constructor_names = ("initialize",)
    has_extensions = True
    caller_steps = 2

    @remembered()
    def member(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind == EXTERNAL and value.arguments:
            return self._scope_of(value, name) or self._of_list(value, name)
        if value.kind == UNION and any(each.kind == "unknown" for each in value.arguments):
            return self._of_partly_known(value, name, use)
        if name[:1].isupper() or name[:1] == "@":
            return super().member(value, name, use)
        if value.kind == NAMESPACE:
            openings = [each for each in self.exported(value.name) if each.kind in TYPES]
            return self._of_class(openings[0], name, 0) if openings else None
        if value.kind not in TYPES:
            return super().member(value, name, use)
        skipped = 1 if value.role == SUPER else 0
        if name.startswith(conventions.OF_CLASS):
            type, name = value.bare(), name.removeprefix(conventions.OF_CLASS)
            return self._of_class(type, name, skipped) or self._of_any_class(type, name)
        if value.role:
            found = self._of_instance(value, name, skipped)
            return found or self._of_any_instance(value.with_role(INSTANCE), name)
        return self._of_class(value, name, 0) or self._of_any_class(value, name)

    def _of_partly_known(self, value: Value, name: str, use: int) -> Value | None:
        """What is unknown is taken to be like the rest, but it may be of a class above theirs."""
        known = [each for each in value.arguments if each.kind != "unknown"]
        instances = [each for each in known if each.kind in TYPES and each.role]
        for each in instances:
            found = {self._of_instance(above, name) for above in self.supertypes(each)}
            if len(found - {None}) > 1:
                return None
        return self.member(union(known), name, use) if known else None

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        operand = operands[0]
        if name == CLASS_TEST:  # A constant that is no class is compared with the subject.
            is_class = all(each.kind in TYPES and not each.role for each in alternatives(operand))
            return Value(GUARD, arguments=(self.instance(operand),)) if is_class else UNKNOWN
        aliases = self.tree.unit(operand.file).aliases if operand.kind in FUNCTIONS else {}
        yielded = aliases.get((operand.position, name))
        return self.evaluate(operand.file, yielded) if yielded else operands[1]

    def inherited(self, type: Value) -> list[Value]:
        mixed_in = self._mixed_in(type, self.definition(type).name)
        return [*mixed_in, *self._included_by_macros(type), *super().inherited(type)]

    def _included_by_macros(self, type: Value) -> Iterator[Value]:
        """A macro is known by its name alone, as looking it up would need the class's ancestors."""
        for opening in self.parts(type):
            for name in self.tree.unit(opening.file).notes["macros"].get(str(opening.position), ()):
                if len(macros := self.exported(macro_key(name))) == 1:
                    modules = self._numbered(macros[0], conventions.INCLUDED)
                    yield from (self.instance(each) for each in modules if each.kind == "module")

    def _mixed_in(self, type: Value, name: str) -> Iterator[Value]:
        """Yield the modules that are included in a class from outside it."""
        key_format = conventions.MIXED_IN.format(name.rpartition(".")[2])
        for each in self.exported(key_format):
            for included in self._numbered(each, key_format):
                holder, *modules = included.arguments
                if holder.node == type.node if type.node else holder.name == name:
                    yield from (self.instance(one) for one in modules if one.kind == "module")

    def constructor(self, type: Value) -> Value | None:
        return super().constructor(self.instance(type))

    def _declared(self, type: Value, name: str, *, static: bool) -> Value | None:
        """Return a method of any opening of a type. `name=` may be an attribute's writer."""
        for opening in self.parts(type.bare()):
            unit = self.tree.unit(opening.file)
            for written in dict.fromkeys((name, name.removesuffix("="))):
                for position in reversed(unit.members.get((opening.position, written), ())):
                    each = unit.definitions[position]
                    is_meant = written == name or each.kind in VARIABLES
                    if is_meant and bool(each.flags & STATIC) == static:
                        return unit.value(position)
        # As in `def User.generate`, written in some other file.
        return next(iter(self.methods_outside(type.bare(), name)), None) if static else None

    def _of_instance(self, value: Value, name: str, skipped: int = 0) -> Value | None:
        for ancestor in self._ancestors(value, skipped):
            types = [ancestor] if ancestor.kind in TYPES else self._reopened(ancestor.name)
            for each in types:
                if each.kind in TYPES and (found := self._declared(each, name, static=False)):
                    return found
        return None

    def _ancestors(self, value: Value, skipped: int) -> Iterator[Value]:
        """A prepended module comes before its class, so the class's `super` is past it."""
        passed: set[Value] = set()
        for position, ancestor in enumerate(self.supertypes(value)):
            for each in (*self._prepended(ancestor.bare()), ancestor):
                if position >= skipped and each.bare() not in passed:
                    yield each
                passed.add(each.bare())

    @remembered(())
    def _prepended(self, type: Value) -> Sequence[Value]:
        return list(self._listed(type, conventions.PREPENDED))[::-1] if type.kind in TYPES else ()

    @remembered(())
    def _reopened(self, name: str) -> Sequence[Value]:
        """Return what the project adds to a class from outside: an opening, and its mixins."""
        openings = [each for each in self.exported(name) if each.kind in TYPES]
        found = self.supertypes(openings[0]) if openings else []
        found += [e for each in self._mixed_in(UNKNOWN, name) for e in self.supertypes(each)]
        if superclass := conventions.SUPERCLASSES.get(name):
            found += self._reopened(superclass)
        return found

    def _of_class(self, type: Value, name: str, skipped: int) -> Value | None:
        for position, ancestor in enumerate(self.supertypes(type)):
            if ancestor.kind not in TYPES:
                continue
            if position and ancestor.kind == "module":  # By custom, it extends what includes it.
                lent = self.in_type(ancestor.bare(), "ClassMethods", VALUE)
                modules = [lent] if lent and lent.kind in TYPES else []
            elif position >= skipped and (found := self._declared(ancestor, name, static=True)):
                return found
            else:
                modules = list(self._listed(ancestor, conventions.EXTENDED))
            for module in modules:
                if found := self._of_instance(module, name):
                    return found
        return None

    def _listed(self, type: Value, key_format: str) -> Iterator[Value]:
        for opening in self.parts(type.bare()):
            yield from (e for e in self._numbered(opening, key_format) if e.kind in TYPES)

    def _numbered(self, scope: Value, key_format: str) -> Iterator[Value]:
        aliases = self.tree.unit(scope.file).aliases
        for number in count():
            if (expr := aliases.get((scope.position, key_format.format(number)))) is None:
                return
            yield self.evaluate(scope.file, expr)

    def _of_any_instance(self, instance: Value, name: str) -> Value | None:
        if name == "class":
            return held(instance.bare())
        return held(instance) if name in conventions.GIVES_ITSELF else None

    def _of_any_class(self, type: Value, name: str) -> Value | None:
        record = self.instance(type)
        if name == "new":
            return held(record)
        if not any(each.name in conventions.MODEL_BASES for each in self.supertypes(type)):
            return None
        relation = external(conventions.RELATION, INSTANCE).with_arguments((record,))
        return self._of_list(relation, name)

    def _scope_of(self, items: Value, name: str) -> Value | None:
        """A relation has the class methods of its model."""
        [element] = items.arguments
        is_model = items.name == conventions.RELATION and element.kind in TYPES
        return self._of_class(element.bare(), name, 0) if is_model else None

    def _of_list(self, items: Value, name: str) -> Value | None:
        [element] = items.arguments
        if items.name == conventions.RELATION:
            if conventions.gives_record(name):
                return held(element)
            if name in conventions.GIVES_RELATION:
                return held(items)
        if name in (ELEMENT, INDEXED) or name in conventions.GIVES_ELEMENT:
            return held(element)
        if name in conventions.GIVES_LIST:
            return held(external(conventions.ARRAY, INSTANCE).with_arguments((element,)))
        return None

    def result(self, callee: Value, call: Call) -> Value:
        """Attributes and associations are called like methods, and give what they hold."""
        if callee.kind == CHOICE:
            return union([self.result(each, call) for each in callee.arguments])
        if callee.kind in VARIABLES or callee.kind == HELD:
            return self.content(callee)
        is_method = callee.kind == "method" and call.receiver and call.receiver.role
        if call.receiver and is_method and self.definition(callee).name in conventions.GIVES_ITSELF:
            return call.receiver.with_role(INSTANCE)
        return super().result(callee, call)

    def external_result(self, callee: Value, call: Call) -> Value:
        return UNKNOWN  # A block, or method_missing, can make it anything.

    @remembered()
    def extension(self, file: int, receiver: Value, name: str) -> Value | None:
        """Return a method that the project adds to one of Ruby's classes, or defines at the top."""
        if receiver.kind == EXTERNAL and receiver.role == INSTANCE:
            return self._of_instance(receiver, name)
        if receiver.kind in TYPES and name[:1].islower():
            return self.in_scope(file, FILE, name, CALL)
        return None

    def missing(self, holder: Value, name: str) -> Value:
        """A module's method may be mixed into any class while the program runs."""
        if holder.kind in TYPES and self._is_in_a_module(name):
            return UNKNOWN
        return super().missing(holder, name)

    @remembered(False)
    def _is_in_a_module(self, name: str) -> bool:
        methods = [each for each in self.exported(keys.member_name(name)) if each.kind == "method"]
        return any(self.owner(each).kind == "module" for each in methods)
