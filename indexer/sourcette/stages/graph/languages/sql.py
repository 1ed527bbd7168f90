"""SQL scripts: the tables, views, types and routines that they create, and where they name them.

Dialects differ too much for one grammar, but all put such a name after a few keywords, so a scan
finds them. Case does not matter. Columns are not read, and nor is a search path: a name without a
schema may mean that of any schema.
"""

import re
from collections.abc import Iterator, Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE, VALUE
from sourcette.stages.graph.facts import FILE, Import, dotted
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.places import blanked
from sourcette.stages.graph.parsing.scanned import ScannedDefinitions
from sourcette.stages.graph.resolving.names import Target
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value, doubted, external, one_of

_KINDS = {b"table": "struct", b"view": "struct", b"type": "type", b"domain": "type"}
"""Anything else that is created is a function."""
_MEANT = {VALUE: "struct", TYPE: "type", CALL: "function"}
"""The kind that a name means, by its use. A table is looked up as a value."""
_DEFAULT_SCHEMAS = ("", "public", "dbo", "main")


def _pattern(text: bytes) -> re.Pattern[bytes]:
    return re.compile(text, re.IGNORECASE | re.DOTALL | re.VERBOSE)


_QUOTED = rb""" "[^"\n]++" | `[^`\n]++` | \[[\w\x80-\xff ]++\] """
_WORD = rb"(?: [A-Za-z_\x80-\xff][\w$\x80-\xff]*+ | %b )" % _QUOTED
_NAME = rb"(?: (?P<schema>%b)\. ){0,2} (?P<name>%b)" % (_WORD, _WORD)
_IF_EXISTS = rb"(?: if\s+(?:not\s+)?exists\s+ | only\s+ )*+"

# A backslash escapes a quote in some dialects only, so it counts if more text follows.
_NOT_CODE = _pattern(
    rb"""(?P<name>%b) | --[^\n]* | (?<!\S)\#[\s\#](?<!\n)[^\n]* | /\*.*?(?:\*/|\Z)
    | '(?: \\'(?![\s,);]) | [^'] )*+'"""
    % _QUOTED
)
_CREATE = _pattern(
    rb"""\bcreate\s+
    (?: (?:or|replace|alter|temp|temporary|global|unlogged|virtual|foreign|materialized)\s+
      | recursive\s+ | (?:definer|algorithm)\s*=\s*\S+\s+ | sql\s+security\s+\w+\s+ )*+
    (?P<what>table|view|type|domain|function|procedure|proc)\s+ %b %b"""
    % (_IF_EXISTS, _NAME)
)
_BATCH_END = rb"\n[ \t]*+go[ \t]*+(?:\n|\Z) | \ndelimiter\b"
_END = rb"(?P<end> ; | \Z | %b | \ncreate\s )" % _BATCH_END
_STATEMENT_END = _pattern(_END)
_ROUTINE_END = _pattern(
    rb"""(\$\w*\$).*?\1
    | \sbegin\s (?: (?!%b | \bcreate\s+(?:or|function|proc|definer)) . )*? \nend\b | %b"""
    % (_BATCH_END, _END)
)
"""A routine's body hides semicolons."""

_STATEMENT = _pattern(rb"[^;]++")
_TABLE = _pattern(
    rb"""\b(?: extract|substring|trim|overlay )\s*\([^()]*?\bfrom\b
    | \b(?: distinct\s+from | (?:key|for|do|on)\s+update )\b | %b
    | \b(?: (?P<source>from|join) | into|update|references|table|view|truncate|setof
          | (?:index|before|after)\s[^;()]{0,200}?\bon )\s+ (?!table\b) %b %b (?P<call>\()?"""
    % (_QUOTED, _IF_EXISTS, _NAME)
)
"""Its first two lines pass over what has these keywords, but no table after them."""
_FURTHER_TABLE = _pattern(rb"(?:\s+as)? (?:\s+%b)? \s*,\s* %b (?!\()" % (_WORD, _NAME))
_ROUTINE = _pattern(
    rb"(?P<command>\b(?:call|exec|execute)\s+ (?!function\b|procedure\b))?"
    rb"(?<![\w$.\x80-\xff]) %b (?(command)|\()" % _NAME
)
_TYPE = _pattern(
    rb"(?: :: | \b(?:returns|type)\s+ | (?:[(,]|\bcolumn\s)\s*%b\s+ ) %b" % (_WORD, _NAME)
)
_COMMON_TABLE = _pattern(
    rb"(?:\bwith\s+(?:recursive\s+)?|,\s*) (%b) \s*(?:\([^()]*\)\s*)? \bas\s+(?:not\s+)?"
    rb"(?:materialized\s+)?\(" % _WORD
)


def _unquoted(word: bytes | None) -> str:
    return (word or b"").strip(b'"`[]').decode("utf-8", "replace")


def _name_span(found: re.Match[bytes]) -> tuple[int, int]:
    start, end = found.span("name")
    return (start + 1, end - 1) if found["name"].startswith((b'"', b"`", b"[")) else (start, end)


class Extraction(Extractor):
    def read(self, watched: bool = False) -> None:
        code = _NOT_CODE.sub(lambda found: found["name"] or blanked(found[0]), self.source)
        self._code = code.rstrip()
        self._scanned = ScannedDefinitions(self, self._code)
        at = 0
        while created := _CREATE.search(self._code, at):
            self._read_uses(at, created.start(), FILE)
            at = self._read_definition(created)
        self._read_uses(at, len(self._code), FILE)

    def _read_definition(self, created: re.Match[bytes]) -> int:
        """Read a `CREATE` statement, and return where it ends."""
        kind, name = _KINDS.get(created["what"].lower(), "function"), _unquoted(created["name"])
        position = self._scanned.begin(kind, created.span(), _name_span(created), key=name.lower())
        qualified = dotted(_unquoted(created["schema"]), name)
        self.definitions[position].qualified_name = self.rows[position].qualified_name = qualified
        ending = _ROUTINE_END if kind == "function" else _STATEMENT_END
        end = next(e.start() for e in ending.finditer(self._code, created.end()) if e.lastgroup)
        self._scanned.end(position, end)
        self._read_uses(created.end(), end, position)
        return end

    def _read_uses(self, start: int, end: int, position: int) -> None:
        self.scope.position = position
        for statement in _STATEMENT.finditer(self._code, start, end):
            local = {_unquoted(each).lower() for each in _COMMON_TABLE.findall(statement[0])}
            uses = {_name_span(e)[0]: (e, use) for e, use in self._names(*statement.span())}
            for offset, (found, use) in uses.items():
                schema, name = _unquoted(found["schema"]), _unquoted(found["name"])
                if schema or name.lower() not in local:
                    meaning = self.global_name(dotted(schema, name).lower(), FILE, use)
                    kind = CALL if use == CALL else TYPE
                    self.note_at(self._scanned.point(offset), meaning, name, kind)

    def _names(self, start: int, end: int) -> Iterator[tuple[re.Match[bytes], int]]:
        """Yield names with their uses. A later use overrules: `into pets(id)` is no call."""
        yield from ((each, TYPE) for each in _TYPE.finditer(self._code, start, end))
        yield from ((each, CALL) for each in _ROUTINE.finditer(self._code, start, end))
        for found in _TABLE.finditer(self._code, start, end):
            if found["name"] and not (found["source"] and found["call"]):
                yield found, VALUE
                at = found.end()
                while found["source"] and (further := _FURTHER_TABLE.match(self._code, at, end)):
                    yield further, VALUE
                    at = further.end()


class Resolution(Resolver):
    ecosystem = "sql"

    def target(self, file: int, entry: Import) -> Target:
        return []

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        schema, _, name = name.rpartition(".")
        created = [each for each in self.exported(keys.top_name(name)) if each.kind == _MEANT[use]]
        wanted = _DEFAULT_SCHEMAS if schema in _DEFAULT_SCHEMAS else (schema,)
        if found := [each for each in created if self._schema(each) in wanted]:
            return self._nearest(file, found)
        if schema:  # What is created without a schema may have gone into this one.
            created = [each for each in created if not self._schema(each)]
        if not created:
            return external(name)
        is_sure = not schema and len(set(map(self._schema, created))) == 1
        return self._nearest(file, created) if is_sure else doubted(created)

    def _schema(self, created: Value) -> str:
        return self.definition(created).qualified_name.rpartition(".")[0].lower()

    def _nearest(self, file: int, created: Sequence[Value]) -> Value:
        """Each dialect's folder may have a table of one name."""
        nearest = self.closest(file, created)
        return nearest if nearest and nearest.node else one_of(created)
