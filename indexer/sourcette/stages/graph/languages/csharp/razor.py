"""Razor's pages, views and components.

As Razor's own compiler does, this writes a class around a file's code. That is read as C#, and
each place in it is then moved back to where its code stands in the file. The class's namespace
depends on the project file, so only the resolver knows it.

A component's parameter counts as code only after `@`, or if it is a callback or a lambda. Of tag
helpers only `asp-for` is followed, and partial views are not.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, VALUE, Expr
from sourcette.stages.graph.facts import FILE, Import, dotted
from sourcette.stages.graph.languages.csharp.declarations import Extraction as CSharp
from sourcette.stages.graph.languages.csharp.expressions import with_arity
from sourcette.stages.graph.languages.csharp.razor_syntax import Scanner, Span
from sourcette.stages.graph.languages.csharp.resolution import Resolution as CSharpResolution
from sourcette.stages.graph.manifests.dotnet import is_standard
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.namespaces import enclosing
from sourcette.stages.graph.parsing.places import Lines, Point
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.values import Value

_COMPONENT, _COMPONENTS = "component ", "all components"
_IMPORTS = {"razor": "_Imports.razor", "cshtml": "_ViewImports.cshtml"}
"""By a file's ending: what lends its directives to all such files in and below its folder."""
_CLASS = 0
"""The position of the class."""


class Extraction(CSharp):
    def pieces(self) -> Iterator[tuple[str, bytes]]:
        self._code = Scanner(self.original).code
        self._lines = Lines(self.original)
        self._origins: list[tuple[int, int | None]] = []
        """For each piece of the class: its first row, and its offset in the file if it has one."""
        written, row = [], 0
        for piece in self._class_text():
            is_own = not isinstance(piece, bytes)
            written.append(piece if isinstance(piece, bytes) else self.original[slice(*piece)])
            self._origins.append((row, int(piece[0]) if is_own else None))
            row += written[-1].count(b"\n") + 1
        yield self.grammar, b"\n".join(written)

    def _given(self, *directives: bytes) -> list[Span]:
        return [span for name, span in self._code.directives if name in directives]

    def _class_text(self) -> Iterator[Span | bytes]:
        for span in self._given(b"using"):
            yield from (b"using", span, b";")
        yield b"class " + re.sub(r"\W|^(?=\d)", "_", name_of(self.path).partition(".")[0]).encode()
        for at, span in enumerate(self._given(b"inherits") + self._given(b"implements")):
            yield from (b"," if at else b":", span)
        yield b"{"
        yield from self._code.members
        for span in self._given(b"inject"):
            yield from (b"protected", span, b";")
        yield b"~Markup() {"  # A destructor has code, and is no definition.
        for span in self._given(b"model"):
            yield from (span, b"Model;")
        for span in self._given(b"layout"):
            yield from (b"_ = typeof(", span, b");")
        yield from self._code.statements
        yield b"}}"

    def on_destructor_declaration(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.function(FILE, None, None, self.child(node, "body"))
        self.scope = outer
        return NOTHING

    def leading_doc(self, root: Node) -> str | None:
        return None

    def _moved(self, point: Point) -> Point:
        """What is not from the file is put where the next piece that is from there starts."""
        at = bisect_right(self._origins, point[0], key=lambda origin: origin[0]) - 1
        first_row, offset = self._origins[at]
        if offset is None:
            later = (each for _, each in self._origins[at : at + 3] if each is not None)
            return self._lines.point(next(later, 0))
        row, byte = self._lines.point(offset)
        return (
            (row, byte + point[1])
            if point[0] == first_row
            else (row + point[0] - first_row, point[1])
        )

    def finish(self) -> None:
        super().finish()
        self.sites = [(self._moved(site[0]), *site[1:]) for site in self.sites]
        self.import_points = list(map(self._moved, self.import_points))
        for row in self.rows:
            name_row, row.name_col = self._moved((row.name_line - 1, row.name_col))
            row.name_line, row.line = name_row + 1, self._moved((row.line - 1, 0))[0] + 1
            row.end_line = max(row.name_line, self._moved((row.end_line - 1, 0))[0] + 1)
        for span in self._given(b"namespace"):
            self.notes["namespace"] = self.original[slice(*span)].decode("utf-8", "replace").strip()
        if self.kind_at(_CLASS if self.rows else FILE) == "class":
            row = self.rows[_CLASS]
            row.line, row.name_line, row.name_col, row.modifiers = 1, 1, 0, "component"
            row.end_line = self.original.rstrip().count(b"\n") + 1
            for start, end in self._code.tags if self.path.endswith(".razor") else ():
                self._use_tag(start, self.original[start:end].decode())

    def _use_tag(self, start: int, name: str) -> None:
        first, *rest = name.split(".")
        meaning = self.global_name(first, FILE, VALUE if rest else TYPE)
        for each in rest:
            meaning = self.member(meaning, each, VALUE)
        self.sites.append((self._lines.point(start), meaning, name, CALL, _CLASS))

    def exports(self) -> Iterator[Export]:
        """The class must not be taken for one of the global namespace."""
        own = self.definitions[_CLASS].name if self.definitions else ""
        yield from (each for each in super().exports() if each[:2] != (own, _CLASS))
        if own and self.path.endswith(".razor"):
            yield _COMPONENT + own, _CLASS, "class"
            yield _COMPONENTS, FILE, "file"


class Resolution(CSharpResolution):
    def find(self, file: int, name: str, use: int) -> Value | None:
        """A component without code behind is found by the namespace of its folder."""
        found = super().find(file, name, use)
        if found or not self.exported(_COMPONENTS):
            return found
        namespace, _, last = name.rpartition(".")
        components = self.exported(_COMPONENT + last)
        return next((each for each in components if self._namespace(each.file) == namespace), None)

    @remembered(frozenset())
    def namespaces_with(self, name: str) -> frozenset[str]:
        of_components = [self._namespace(each.file) for each in self.exported(_COMPONENT + name)]
        return super().namespaces_with(name).union(of_components)

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        """A tag leaves out the type argument of a generic component."""
        found = super().meaning(file, scope, name, use)
        if not found.node and use == TYPE and scope == FILE and self._is_razor(file):
            return self.lookup(file, scope, with_arity(name, 1), use) or found
        return found

    def target(self, file: int, entry: Import) -> Target:
        """A namespace with nothing but components in it is the project's too."""
        found = super().target(file, entry)
        is_own = isinstance(found, str) and not is_standard(found) and found in self._namespaces()
        return [] if is_own else found

    @remembered(frozenset())
    def _namespaces(self) -> frozenset[str]:
        return frozenset(self._namespace(each.file) for each in self.exported(_COMPONENTS))

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if scope != FILE or not self._is_razor(file):
            return super().outer(file, scope, name, use)
        for injected in (each for lender in self._lenders(file) for each in self._class_of(lender)):
            if found := self.member(injected, name, use):
                return found
        for namespace in enclosing(self._namespace(file)):
            if found := self.find(file, dotted(namespace, name), use):
                return found
        for each in (file, *self._lenders(file)):
            if found := self.own(each, FILE, name, use) if each != file else None:
                return found
            for using in self.tree.unit(each).imports:
                if found := self.types_only(self.find(file, dotted(using.specifier, name), use)):
                    return found
        return super().outer(file, scope, name, use)

    @remembered(())
    def _sources(self, file: int, scope: int) -> Sequence[Value]:
        lenders = self._lenders(file) if scope == FILE and self._is_razor(file) else ()
        lent = [found for each in lenders for found in self.wildcards(each, FILE)]
        return [*super()._sources(file, scope), *lent]

    def _is_razor(self, file: int) -> bool:
        return self.tree.path(file).rpartition(".")[2] in _IMPORTS

    @remembered(())
    def _lenders(self, file: int) -> Sequence[int]:
        name = _IMPORTS[self.tree.path(file).rpartition(".")[2]]
        found = [self.tree.file(join(each, name)) for each in upwards(self.tree.folder(file))]
        return [each for each in found if each and each != file]

    def parts(self, type: Value) -> Sequence[Value]:
        """`A.razor` and `A.razor.cs` are two parts of one class."""
        path = self.tree.path(type.file)
        if not path.endswith((".razor", ".razor.cs")):
            return super().parts(type)
        other = self.tree.file(
            f"{path}.cs" if path.endswith(".razor") else path.removesuffix(".cs")
        )
        is_component = type[:3] in [each[:3] for each in self._class_of(type.file)]
        return [*super().parts(type), *(self._class_of(other) if other and is_component else ())]

    def _class_of(self, file: int) -> list[Value]:
        """Return the class that is named after a file, if there is one."""
        unit, name = self.tree.unit(file), name_of(self.tree.path(file)).partition(".")[0]
        return [
            unit.value(position)
            for position, each in enumerate(unit.definitions)
            if each.kind == "class" and each.name.partition("`")[0] == name
        ]

    @remembered("")
    def _namespace(self, file: int) -> str:
        """It follows the folders from the nearest `@namespace`, or else from the project's name."""
        project = self._project_of(file)
        root, home = name_of(project).removesuffix(".csproj"), folder_of(project)
        root = (self.tree.manifest(project) or {}).get("namespace") or root
        for each in (file, *self._lenders(file)):
            if declared := self.tree.unit(each).notes.get("namespace"):
                root, home = declared, self.tree.folder(each)
                break
        folders = self.tree.folder(file).removeprefix(home).split("/")
        return dotted(root, *folders).replace("-", "_")
