"""What Objective-C's classes and selectors mean. All else is left to C's resolver.

A class is known by its name throughout a program, so it needs no import or `@class` here. A message
goes to the nearest class that has the selector, counting its categories, and else to a protocol
that asks for it.
"""

import re
from collections.abc import Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE, VALUE
from sourcette.stages.graph.facts import FILE, STATIC, TYPES
from sourcette.stages.graph.languages.objc.declarations import category_key, class_key
from sourcette.stages.graph.languages.objc.headers import Headers
from sourcette.stages.graph.languages.objc.messages import (
    ACCESSOR,
    CLASS_OF,
    INSTANCE_OF,
    ITEM,
    PROTOCOL,
    SUPER_OF,
)
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    CALLED_BY_NAME,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    PARAMETER,
    UNBOUND,
    UNKNOWN,
    Value,
    doubted,
    external,
    held,
)

_CLASSES = ("class", "interface")
_PREFIXED = re.compile(r"(?:set)?[A-Za-z]{2,4}_")
"""Categories start their selectors so, in order that no class of Apple's has them too."""


class Resolution(Headers):
    # Plain names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        if not self.is_objc(file):
            return super().meaning(file, scope, name, use)
        if use == PROTOCOL:
            protocol = self.closest(file, self.exported(class_key(name, True)))
            alias = None if protocol else self._global(file, name, TYPE)  # As in `NSArray<Key>`.
            return protocol or (alias if alias and alias.kind == "type" else external(name))
        if "::" in name:  # One of C++'s, in a method.
            return self._global(file, name.replace("::", "."), use) or UNKNOWN
        found = self._instance_variable(file, scope, name) if use in (VALUE, CALL) else None
        if found or (found := self._class_named(file, name)):
            return found
        found = super().meaning(file, scope, name, use)
        if found == UNBOUND and (unseen := [each for each in self.exported(name) if each.node]):
            return doubted(unseen)  # A prefix header may have imported it.
        return external(name) if found.kind == "interface" else found

    def _class_named(self, file: int, name: str) -> Value | None:
        found = self.exported(class_key(name))
        seen = [each for each in found if each.file in self.visible(file)] if found[1:] else ()
        return self.closest(file, seen or found)

    def _instance_variable(self, file: int, scope: int, name: str) -> Value | None:
        method = self.tree.unit(file).definitions[scope] if scope != FILE else None
        if not method or not method.receiver or not self.exported(keys.member_name(name)):
            return None
        found = self._sent(file, self.evaluate(file, method.receiver), name, VALUE)
        if not found or found.kind != "field":
            return None
        is_property = self.definition(found).name == name and self._is_property(found)
        return None if is_property else found

    def _is_property(self, field: Value) -> bool:
        others = self.exported(keys.member_name(f"_{self.definition(field).name}"))
        return field.bare() in others

    def instance(self, type: Value) -> Value:
        """A macro may stand for a class, as in `#define Color UIColor`."""
        if type.kind == "macro" and self.is_objc(type.file):
            return external(self.definition(type).name, INSTANCE)
        return super().instance(type)

    # Members

    def _is_class(self, value: Value) -> bool:
        return value.kind in _CLASSES and self.is_objc(value.file) and not self._is_cpp_class(value)

    def _is_cpp_class(self, value: Value) -> bool:
        key = class_key(self.definition(value).name, value.kind == "interface")
        return "cpp" in self.tree.unit(value.file).notes and value.bare() not in self.exported(key)

    def access(self, file: int, holder: Value, name: str, use: int) -> Value:
        if not self.is_objc(file):
            return super().access(file, holder, name, use)
        if holder.kind == "macro":
            holder = self.instance(holder).with_role("")
        holder = self.expanded(holder) if holder.kind == "type" and holder.role else holder
        holders = self._holders(holder)
        if found := self._sent(file, holder, name, use):
            return _as_used(found, use)
        if use == ACCESSOR:
            return held(UNKNOWN)
        if not holders:
            return super().access(file, holder, name, use)
        if any(each.kind == EXTERNAL for each in holders) and (added := self._added(name, use)):
            if _PREFIXED.match(name) and len(added) == 1:
                return _as_used(added[0], use)
            return doubted(added)
        return held(UNKNOWN)

    def _added(self, name: str, use: int) -> list[Value]:
        """Return what categories add under a name to outside classes, whose kin are not known."""
        members = [e for e in self.exported(keys.member_name(name)) if self.definition(e).owner]
        return _meant([each for each in members if self.owner(each).kind == EXTERNAL], use)

    def _holders(self, value: Value) -> list[Value]:
        """Return the classes in which a selector is looked for, and then the protocols."""
        if value.kind in (INTERSECTION, PARAMETER):
            found = [holder for each in value.arguments for holder in self._holders(each)]
        elif value.kind == EXTERNAL and value.name:
            found = [value, external(value.name.replace("Mutable", "")), external("NSObject")]
        elif self._is_class(value):
            found = [each for each in self.supertypes(value) if each.kind in (*_CLASSES, EXTERNAL)]
            found.append(external("NSObject"))
        else:
            return []
        return sorted(found, key=lambda each: each.kind == "interface")

    @remembered()
    def _sent(self, file: int, receiver: Value, name: str, use: int) -> Value | None:
        if not self.exported(keys.member_name(name)):
            return None
        first = receiver.arguments[0] if receiver.kind in (INTERSECTION, PARAMETER) else receiver
        for holder in self._holders(receiver):
            own_name = holder.name if holder.kind == EXTERNAL else self.definition(holder).name
            found = [
                each
                for each in self.exported(keys.outside_method(own_name, name))
                if bool(self.definition(each).flags & STATIC) != bool(first.role)
                and self.owner(each) == holder.bare()
            ]
            found = _meant([e for e in found if self.definition(e).name == name] or found, use)
            found = [
                e for e in found if e.kind == "field" and not self.definition(e).owner
            ] or found
            if nearest := self.closest(file, found):
                return nearest.with_bindings(self.type_arguments(holder) if holder.node else ())
        return None

    def member(self, value: Value, name: str, use: int) -> Value | None:
        if self._is_class(value):
            return self._sent(value.file, value, name, use)
        return super().member(value, name, use)

    def content(self, value: Value) -> Value:
        if value.kind == "method" and value.name == CALLED_BY_NAME:
            return self.signature(value)[0]
        return super().content(value)

    def bases(self, type: Value) -> list[Value]:
        """A category or an extension may adopt further protocols."""
        found = super().bases(type)
        if type.kind == "class" and self.is_objc(type.file):
            for each in self.exported(category_key(self.definition(type).name)):
                found += super().bases(each) if self.owner(each) == type.bare() else []
        return found

    # Calls

    def overloads(self, function: Value, receiver: Value | None) -> Sequence[Value]:
        is_selector = self._is_class(self.owner(function.bare()))
        return [function] if is_selector else super().overloads(function, receiver)

    def result(self, callee: Value, call: Call) -> Value:
        """A message may name a property, and then gives what that holds."""
        if callee.kind == "field" and self.is_objc(callee.file):
            return self.content(callee)
        return super().result(callee, call)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name not in (CLASS_OF, INSTANCE_OF, SUPER_OF, ITEM):
            return super().special(file, name, operands)
        value = self.expanded(operands[0])
        if name == ITEM:  # A C array is read as what it holds.
            if value.kind == EXTERNAL:
                return value.arguments[-1] if value.arguments else UNKNOWN
            return UNKNOWN if self._is_class(value) else operands[0]
        if value.kind == INTERSECTION and name != SUPER_OF:
            return value.with_arguments(
                tuple(self.special(file, name, [e]) for e in value.arguments)
            )
        value = value.arguments[0] if value.kind == PARAMETER else value
        if name == SUPER_OF:
            bases = self.bases(value) if value.kind in TYPES else []
            return bases[0].with_role(value.role) if bases else UNKNOWN
        value = self.instance(value)
        return value.with_role("") if name == CLASS_OF else value


def _as_used(member: Value, use: int) -> Value:
    """A dot before a method's name calls it."""
    is_called = use == VALUE and member.kind == "method"
    return member._replace(name=CALLED_BY_NAME) if is_called else member


def _meant(members: Sequence[Value], use: int) -> list[Value]:
    """A message means a method before a property, and a dot a property before a method."""
    methods = [each for each in members if each.kind == "method"]
    fields = [each for each in members if each.kind == "field"]
    if use in (ACCESSOR, TYPE):
        return methods if use == ACCESSOR else []
    return (methods or fields) if use == CALL else (fields or methods)
