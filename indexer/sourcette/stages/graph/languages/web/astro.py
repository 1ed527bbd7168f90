"""Astro's components: TypeScript between two `---`, then markup with JSX in braces."""

import re

from sourcette.stages.graph.languages.web.component import Component
from sourcette.stages.graph.languages.web.markup import Markup, Span

_FRONT_MATTER = re.compile(rb"(?:\s|<!--.*?-->)*+---(.*?\n)[ \t]*---", re.S)


class Extraction(Component):
    def split(self) -> None:
        self.markup, self.dialect = Markup(self.original, b"{"), "tsx"
        if found := _FRONT_MATTER.match(self.original):
            self.scripts.append(Span(*found.span(1)))
        for part in self.markup.scan(found.end() if found else 0):
            self.add_part(part)
