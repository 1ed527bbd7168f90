"""Where addresses lead, and which component a tag means that its file does not import."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from sourcette.stages.graph.expressions import VALUE
from sourcette.stages.graph.facts import FILE, Import
from sourcette.stages.graph.languages.javascript import Resolution as JavaScript
from sourcette.stages.graph.languages.web.html import ADDRESS
from sourcette.stages.graph.paths import join, upwards
from sourcette.stages.graph.resolving.names import Target
from sourcette.stages.graph.resolving.values import Value, external


class Resolution(JavaScript):
    def target(self, file: int, entry: Import) -> Target:
        if entry.form == ADDRESS:
            return self._addressed(file, entry.specifier)
        return super().target(file, entry)

    def _addressed(self, file: int, address: str) -> Target:
        path, folder = unquote(re.split("[?#]", address)[0]), self.tree.folder(file)
        places = [join(folder, path)]
        if path.startswith("/"):  # The site's root is some folder above the file.
            places = [join(up, top, path[1:]) for up in upwards(folder) for top in ("", "public")]
        found = self.tree.first_file(*places)
        return [found] if found else []

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """`<Name>` is the component that some file registers for a whole application."""
        if not name.startswith("<"):
            return super().special(file, name, operands)
        meant = [self.own(each.file, FILE, name, VALUE) for each in self.exported(name)]
        distinct = list(dict.fromkeys(each for each in meant if each and each.node))
        return self.closest(file, distinct) or external(name)
