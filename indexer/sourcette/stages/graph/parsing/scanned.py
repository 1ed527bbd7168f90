"""Definitions that are found by scanning text, and so have offsets instead of nodes."""

from sourcette.stages.graph.facts import FILE, Definition, NodeRow, dotted
from sourcette.stages.graph.keys import digest_of
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.headings import MAX_SIGNATURE
from sourcette.stages.graph.parsing.places import Lines


class ScannedDefinitions:
    def __init__(self, extractor: Extractor, code: bytes) -> None:
        """`code` is the file's text, in which comments may be blanked out."""
        self._extractor, self._code = extractor, code
        self.point = Lines(extractor.original).point
        self._starts: dict[int, int] = {}

    def begin(
        self,
        kind: str,
        head: tuple[int, int],
        named: tuple[int, int],
        *,
        key: str = "",
        within: int = FILE,
    ) -> int:
        """Add a definition by the spans of its signature and its name, and return its position.

        It is looked up by `key`, if that is not its name.
        """
        extractor, name = self._extractor, self._text(*named)
        position, line = len(extractor.definitions), self.point(head[0])[0] + 1
        around = "" if within == FILE else extractor.definitions[within].qualified_name
        qualified, (name_row, name_byte) = dotted(around, name), self.point(named[0])
        signature = " ".join(self._text(*head).split())[:MAX_SIGNATURE]
        row = NodeRow(
            kind, name, qualified, line, line, name_row + 1, name_byte, signature, None, 0, True
        )
        extractor.definitions.append(Definition(key or name, kind, qualified, within))
        extractor.rows.append(row)
        extractor.positions.setdefault((within, key or name), position)
        self._starts[position] = head[0]
        return position

    def end(self, position: int, end: int) -> None:
        row = self._extractor.rows[position]
        row.end_line = self.point(end)[0] + 1
        row.digest = digest_of(self._code[self._starts[position] : end])

    def _text(self, start: int, end: int) -> str:
        return self._code[start:end].decode("utf-8", "replace")
