"""What Rust's `use` and `mod` items bind, and how paths walk the tree of modules.

A module is a file, or a namespace in one. types.py explains the three kinds of name.
"""

from collections.abc import Iterator, Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE, VALUE, Op
from sourcette.stages.graph.facts import EVERYTHING, FILE, LOCAL, NAMESPACE, PRIVATE, TYPES, Import
from sourcette.stages.graph.languages.rust.crates import Crates
from sourcette.stages.graph.languages.rust.extraction import AS_MODULE
from sourcette.stages.graph.languages.rust.types import KINDS, MACRO, PATH_WORDS
from sourcette.stages.graph.manifests.cargo import is_standard
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.tree import Unit
from sourcette.stages.graph.resolving.values import EXTERNAL, MODULE, UNBOUND, Value, external

MODULES = ("file", NAMESPACE)
_FEW_GLOBS = 8


class Modules(Crates):
    has_variants = True

    # Imports

    def loads(self, entry: Import) -> bool:
        return entry.form == "mod"

    def target(self, file: int, entry: Import) -> Target:
        if entry.form == "mod":
            found = self.module_file(file, entry)
            return [found] if found else []
        first, *rest = entry.specifier.split("::")
        module = self._start(file, entry, first)
        if module is None:
            return first
        for count, name in enumerate(rest, 1):
            is_item = count == len(rest) and entry.name != EVERYTHING
            inner = self.member(module, name, VALUE if is_item else TYPE)
            if inner is None or inner.kind not in MODULES:
                break
            module = inner
        return [module.file] if module.kind in MODULES else []

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        if entry.form == "mod":
            found = self.module_file(file, entry)
            return Value("file", found) if found else None
        first, *rest = entry.specifier.split("::")
        is_lone = not rest and not entry.form and not entry.name  # As in `pub(crate) use name;`.
        macro = self._macro_in_sight(file, entry.scope, first) if is_lone else None
        if macro and use in (VALUE, MACRO):
            return macro
        value = self._start(file, entry, first)
        for count, name in enumerate(rest, 1):
            if value is None or value.kind == EXTERNAL:
                break
            is_item = count == len(rest) and entry.name != EVERYTHING
            wanted = (use if value.kind in MODULES else TYPE) if is_item else TYPE
            value = self.member(value, name, wanted)
        return self.imported_from_outside(entry) if value and value.kind == EXTERNAL else value

    def _start(self, file: int, entry: Import, name: str) -> Value | None:
        """Return what the first part of a `use` path names, or None for an outside crate."""
        unit, module = self.tree.unit(file), self.module_around(file, entry.scope)
        if name in PATH_WORDS:
            return self.member(module, name, TYPE) or UNBOUND
        op, detail = unit.expressions[unit.aliases.get((module.position, name), 0)][:2]
        # In `use log::log`, or after `extern crate log`, the name still means the crate.
        is_crate = op == Op.IMPORT and unit.imports[detail].specifier.split("::")[0] == name
        if entry.form != "crate":
            for scope in dict.fromkeys((entry.scope, module.position)):
                if found := self._declared(file, scope, name, TYPE):
                    return found
            if not is_crate and (found := self.own(file, module.position, name, TYPE)):
                return found
        crates = self.crates(self.tree.folder(file))
        if name in crates or is_standard(name) or entry.form == "crate":
            return crates.get(name)
        # The 2015 edition starts at the crate's root.
        found = self._from_globs(file, module.position, name, TYPE)
        found = found or self.own(self.root(file), FILE, name, TYPE)
        return found if found and found.kind not in ("unknown", EXTERNAL) else None

    # Names

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        unit, module = self.tree.unit(file), self.module_around(file, scope)
        if use == MACRO and (found := self._macro_in_sight(file, scope, name)):
            return found
        while scope != module.position:  # The items of the functions around it.
            if unit.definitions[scope].kind not in TYPES:
                if found := self.own(file, scope, name, use):
                    return found
                if found := self._from_globs(file, scope, name, use):
                    return found
            scope = unit.definitions[scope].parent
        if found := self.member(module, name, use):
            return found
        if use == MACRO:
            return self._macro_of_crate(file, name)
        if use == CALL:  # As a token of a macro, or before a variant's braces.
            return self.member(module, name, TYPE) if name[:1].isupper() else None
        crates = self.crates(self.tree.folder(file))
        if name in crates or is_standard(name):
            return crates.get(name) or external(name, MODULE)
        return None

    def is_defined(self, name: str) -> bool:
        """A name that is not in scope is the prelude's, or comes from an outside glob."""
        return False

    @remembered()
    def in_module(self, module: Value, name: str, use: int) -> Value | None:
        """`VALUE` takes a name of any kind, as an import does."""
        if name in PATH_WORDS:
            steps = {"self": module, "crate": Value("file", self.root(module.file))}
            return steps.get(name) or self._parent(module)
        if use == VALUE:
            found = (self.in_module(module, name, each) for each in (CALL, TYPE, MACRO))
            return next(filter(None, found), None)
        own = self.own(module.file, module.position, name, use)
        own = own or self._from_globs(module.file, module.position, name, use)
        if use == MACRO and not own and module.position == FILE:
            return self._exported_macro(module.file, name)
        return own

    def _parent(self, module: Value) -> Value | None:
        if module.position != FILE:
            parent = self.tree.unit(module.file).definitions[module.position].parent
            return self.module_around(module.file, parent)
        declared = self.declaration(module.file)
        return self.module_around(declared[0], declared[1].scope) if declared else None

    def own(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if found := self._declared(file, scope, name, use):
            return found
        unit = self.tree.unit(file)
        if (alias := unit.aliases.get((scope, name))) is None:
            return None
        position = unit.expressions[alias][1]
        found = self.bound(file, position, use)
        if found.kind == "unknown":  # It may be a name of another kind.
            others = (self.bound(file, position, each) for each in KINDS if each != use)
            return None if any(each.kind != "unknown" for each in others) else found
        return None if found.kind in MODULES and use != TYPE else found

    def _declared(self, file: int, scope: int, name: str, use: int) -> Value | None:
        unit = self.tree.unit(file)
        if use == TYPE and (module := unit.aliases.get((scope, name + AS_MODULE))):
            return self.evaluate(file, module)
        positions = unit.members.get((scope, name), [])
        if scope == FILE or unit.definitions[scope].kind == NAMESPACE:  # Not those in closures.
            positions = [each for each in positions if not unit.definitions[each].flags & LOCAL]
        values = map(unit.value, positions)
        return self.ordinary([each for each in values if each.kind in KINDS[use]])

    # Globs

    def _from_globs(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """A glob brings a module's public names, and all of them to the modules inside it."""
        if scope not in self.tree.unit(file).wildcards:
            return None
        around = set(self._ancestors(self.module_around(file, scope)))
        seen, waiting = {(file, scope)}, [(file, scope, True)]
        for place in waiting:
            by_file, with_globs = self._globbed(*place)
            files = self._files_binding(name) if len(by_file) > _FEW_GLOBS else by_file
            for source in (source for each in files for source in by_file.get(each, ())):
                if found := self._given_by(source, name, use, source[1:3] in around):
                    return found
            new = [each for each in with_globs if each not in seen]
            seen.update(new)
            waiting += [(*each, each in around) for each in new]
        return None

    def _files_binding(self, name: str) -> list[int]:
        binding = (keys.top_name(name), keys.member_name(name), f"alias {name}")
        return [each.file for key in binding for each in self.exported(key)]

    def _given_by(self, source: Value, name: str, use: int, with_private: bool) -> Value | None:
        if source.kind not in MODULES:  # An enum.
            unit = self.tree.unit(source.file)
            return self.defined(unit, source.position, name, VALUE) if use != MACRO else None
        is_given = with_private or self._is_public(source, name)
        return self.own(source.file, source.position, name, use) if is_given else None

    @remembered(({}, ()))
    def _globbed(
        self, file: int, scope: int, with_private: bool
    ) -> tuple[dict[int, list[Value]], Sequence[tuple[int, int]]]:
        """Return what a scope's globs name, by file, and which of those may pass on more."""
        unit = self.tree.unit(file)
        around = set(self._ancestors(self.module_around(file, scope)))
        by_file: dict[int, list[Value]] = {}
        with_globs = []
        for position in self._globs(unit, scope, with_private):
            source = self.bound(file, position, TYPE)
            if source.file > 0:
                by_file.setdefault(source.file, []).append(source)
                place = source.file, source.position
                if self._globs(self.tree.unit(source.file), source.position, place in around):
                    with_globs.append(place)
        return by_file, with_globs

    def _globs(self, unit: Unit, scope: int, with_private: bool) -> Sequence[int]:
        positions = unit.wildcards.get(scope, [])
        if with_private or not positions:
            return positions
        return sorted(set(unit.notes["public"]).intersection(positions))

    def _ancestors(self, module: Value | None) -> Iterator[tuple[int, int]]:
        seen = set()
        while module and (place := (module.file, module.position)) not in seen:
            seen.add(place)
            yield place
            module = self._parent(module)

    def _is_public(self, module: Value, name: str) -> bool:
        unit = self.tree.unit(module.file)
        if positions := unit.members.get((module.position, name)):
            return not all(unit.definitions[each].flags & PRIVATE for each in positions)
        alias = unit.aliases.get((module.position, name))
        return alias is None or unit.expressions[alias][1] in unit.notes["public"]

    # Macros

    def _macro_in_sight(self, file: int, scope: int, name: str) -> Value | None:
        """A `macro_rules!` is seen in all the scopes inside its own."""
        while not (found := self._declared(file, scope, name, MACRO)) and scope != FILE:
            scope = self.tree.unit(file).definitions[scope].parent
        return found

    def _macro_of_crate(self, file: int, name: str) -> Value | None:
        """Return a macro that came through `#[macro_use]`, or from a module further out."""
        if not (macros := self.exported(f"macro {name}")):
            return None
        root = self.root(file)
        own = [
            each for each in macros if self.root(each.file) == root and self._spreads(each, file)
        ]
        if own:
            return self.closest(file, own)
        crates = [
            self.bound(root, position, TYPE)
            for position, entry in enumerate(self.tree.unit(root).imports)
            if entry.form == "crate" and entry.name
        ]
        found = (self._exported_macro(each.file, name) for each in crates if each.kind == "file")
        return next(filter(None, found), None)

    def _spreads(self, macro: Value, user: int) -> bool:
        """Tell whether a macro's textual scope reaches another file of its crate."""
        module = self.module_around(macro.file, macro.position)
        around = set(self._ancestors(Value("file", user)))
        for file, position in self._ancestors(module):
            if (file, position) in around:
                return True
            if not self._has_macro_use(file, position):
                return False
        return False

    def _has_macro_use(self, file: int, position: int) -> bool:
        """The attribute can stand before a module or inside it."""
        if position in self.tree.unit(file).notes["macro_use"]:
            return True
        declared = self.declaration(file) if position == FILE else None
        return bool(
            declared and declared[1].specifier in self.tree.unit(declared[0]).notes["macro_use"]
        )

    def _exported_macro(self, root: int, name: str) -> Value | None:
        macros = [
            each
            for each in self.exported(f"macro {name}")
            if name in self.tree.unit(each.file).notes["macros"] and self.root(each.file) == root
        ]
        return self.ordinary(macros)

    # Conditional compilation

    def variants(self, definition: Value) -> Sequence[Value]:
        if not self.condition(definition.file, definition.position):
            return ()
        unit, own = self.tree.unit(definition.file), self.definition(definition)
        if own.owner:
            namesakes = self.methods_outside(self.owner(definition.bare()), own.name)
            return [each for each in namesakes if self._is_variant(each, definition)]
        namesakes = list(map(unit.value, unit.members[own.parent, own.name]))
        return [each for each in namesakes if _is_type(each) == _is_type(definition)]

    def _is_variant(self, one: Value, other: Value) -> bool:
        """Methods of one name may also belong to different traits."""
        conditions = {self.condition(each.file, each.position) for each in (one, other)}
        return one.node == other.node or len(conditions) == 2


def _is_type(value: Value) -> bool:
    return value.kind in TYPES
