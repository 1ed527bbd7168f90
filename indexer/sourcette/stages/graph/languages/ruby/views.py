"""What a Rails view can reach: helpers, its controller's variables, and other views.

A plain call means a method of the folder's helper, of `ApplicationHelper`, of `helper_method`, or
of the only other helper that has it. `render` with a literal name is a deferred import. A
partial's locals and `render @record` are not followed.
"""

from collections.abc import Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, VALUE
from sourcette.stages.graph.facts import TYPES, Import
from sourcette.stages.graph.languages.ruby import conventions
from sourcette.stages.graph.languages.ruby.extraction import CONTROLLER
from sourcette.stages.graph.languages.ruby.resolution import Resolution as Ruby
from sourcette.stages.graph.paths import join
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    UNKNOWN,
    Value,
    doubted,
    external,
    held,
    one_of,
)

PARTIAL, TEMPLATE = "partial", "template"
"""The forms of import that `render` makes."""
HELPER = "helper "
"""Before a method's name: the special expression for a plain call in a view."""


def view_folder(path: str) -> tuple[str, str] | None:
    """Split a view's folder into the root of all views, and the controller's path."""
    before, views, after = f"/{path}".rpartition("/views/")
    return ((before + views).strip("/"), after.rpartition("/")[0]) if views else None


class Resolution(Ruby):
    def target(self, file: int, entry: Import) -> Target:
        if entry.form not in (PARTIAL, TEMPLATE):
            return super().target(file, entry)
        path = self.tree.path(file)
        root, own = view_folder(path) or ("", "")
        given, _, name = entry.specifier.rpartition("/")
        start = f"_{name}." if entry.form == PARTIAL else f"{name}."
        own_format = path.rpartition("/")[2].partition(".")[2]
        for folder in [given] if given else [own, "application"]:
            listing = dict(self.tree.listing(join(root, folder)))
            preferred = [start + own_format, start + "html.erb"]
            for each in [*preferred, *listing]:
                if each in listing and each.startswith(start):
                    return [listing[each]]
        return []

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name == CONTROLLER:
            return next(iter(self._of_view(file, "Controller")), UNKNOWN)
        if name.startswith(HELPER):
            return self._helper(file, name.removeprefix(HELPER))
        return super().special(file, name, operands)

    def extension(self, file: int, receiver: Value, name: str) -> Value | None:
        """A helper runs as part of a view. A test has a method for each table of fixtures."""
        if found := super().extension(file, receiver, name):
            return found
        if receiver.kind not in TYPES or not receiver.role or not name[:1].islower():
            return None
        if conventions.helper_name(self.tree.path(receiver.file)) is not None:
            found = self._helper(file, name) if receiver.kind == "module" else UNKNOWN
            return found if found.node or found.kind == CHOICE else None
        return self._fixture(file, name) if receiver.file == file else None

    def _fixture(self, file: int, table: str) -> Value | None:
        root, tests, _ = f"/{self.tree.path(file)}".partition("/test/")
        if not tests or not self.tree.file(join(root.lstrip("/"), f"test/fixtures/{table}.yml")):
            return None
        model = self.find(file, conventions.class_name(table, plural=True), VALUE)
        return held(self.instance(model)) if model and model.kind == "class" else None

    @remembered(())
    def _of_view(self, file: int, suffix: str) -> Sequence[Value]:
        """Return the helper or controller of a view's folder, and then the application's."""
        path = self.tree.path(file)
        _, folder = view_folder(path) or ("", conventions.helper_name(path) or "")
        own = conventions.class_name(folder).replace("::", ".")
        is_mailer = suffix == "Controller" and own.endswith("Mailer")
        names = [own if is_mailer else own + suffix, f"Application{suffix}"]
        found = [self.find(file, name, VALUE) for name in names]
        return [self.instance(each) for each in found if each and each.kind in TYPES]

    def _helper(self, file: int, name: str) -> Value:
        """A view has the methods of all helpers. Of several, those of its own are taken."""
        for helper in self._of_view(file, "Helper"):
            if found := self._of_instance(helper, name):
                return found
        for controller in self._of_view(file, "Controller"):
            if (found := self.member(controller, name, CALL)) and self._is_lent(found):
                return found
        certain, possible = self._in_any_helper(name)
        if certain:
            return one_of(certain)
        return doubted(possible) if possible else external(name)

    @remembered(((), ()))
    def _in_any_helper(self, name: str) -> tuple[Sequence[Value], Sequence[Value]]:
        """Return the methods of a name in `app/helpers`, and those that may be lent to views."""
        certain, possible = [], []
        for each in self.exported(keys.member_name(name)):
            owner = self.owner(each)
            is_mixin = owner.kind == "module"
            if is_mixin and "/app/helpers/" in f"/{self.tree.path(each.file)}":
                certain.append(each)
            elif self._is_lent(each) or (is_mixin and "Helper" in self.definition(owner).name):
                possible.append(each)
        return certain, possible

    def _is_lent(self, method: Value) -> bool:
        """Tell whether `helper_method` names a controller's method."""
        lent = self.tree.unit(method.file).notes.get("helper_methods", ()) if method.node else ()
        return bool(lent) and self.definition(method).name in lent
