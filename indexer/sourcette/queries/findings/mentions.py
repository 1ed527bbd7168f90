"""Where names occur in a project's text, whether or not the graph understood them there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.decoding import decode
from sourcette.core.kinds.languages import PROSE
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE
from sourcette.store.sources import Sources

_WORDS_ONLY = bytes(b if b >= 0x80 or b == 0x5F or chr(b).isalnum() else 0x20 for b in range(256))
"""A table for `bytes.translate` that puts a space for all that cannot be in a name."""
_NAME_START = re.compile(
    rb"""["'`:\\.](?:(\w+_|(?<![\\.])[a-z]+(?:[A-Z][a-z]+)+)["']"""
    rb"""|(\w{3,})(?:[#$]?\{|%[sd]|["']\s*(?:\+|\.\s|\.\$)))"""
)
"""A string of several words, as in `startswith("bench_")`, or one that more is added to."""
_NAME_END = re.compile(rb"""(?:\}|%s|[+.]\s*["'])(_\w+[?!=]?)["'`]""")
_CLASS_PATH = rb"(?:\w[.:]|::|\\)([A-Z]\w+)"
_ACTS_UNNAMED = re.compile(rb"\bsuper\b|\bparent::|\bclass ::|\A\s*(?:var|let|const) \w+ = new ")
"""A method that calls the one it overrides, a class of Ruby's that is opened again, or an object
that may have been made for what its constructor does."""
_CALL_BY_NAME = re.compile(
    rb"\$this->\{?\$|(?:self|static)::\$\w+\(|getattr\(\s*(?:self|cls)\s*,\s*[^\s\"']"
    rb"|\bthis\[[^\]\n]+\]\(|(?<![\w.])(?:self\.)?(?:public_)?send[( ][a-z@]"
)
"""An object calls that one of its own methods whose name is in a variable."""
_MODULE_TEMPLATE = re.compile(
    r"""\bimport_module\(\s*f(["'])(\.*)(.+?)\1(?:\s*,\s*(?:package\s*=\s*)?([^,)\s]+))?"""
)
_FIXED_WORD = re.compile(r"(?:^|[/_])[^\W_]+(?:$|[/_])")
_PLACEHOLDER = re.compile(r"\{[^}]*\}")
_BETWEEN_WORDS = re.compile(rb"(?<=_)|(?<=[a-z])(?=[A-Z0-9])")
_COMMENT = re.compile(rb"\s*(?://+|#|/?\*+|--)(?:\s|/|$)")
"""A line of prose, and no directive such as cgo's `//export`."""
CALLS_BY_STRING = ("ruby", "erb", "python", "php", "javascript", "typescript", "lua", "shell")


class Definition(NamedTuple):
    name: str
    path: str
    line: int | None
    lines: int | None


class Mentions:
    """How often some definitions' names occur in a project's files. It reads all of them."""

    def __init__(
        self, db: Connection, project: Project, sources: Sources, definitions: list[Definition]
    ) -> None:
        wanted = {_word(each.name) for each in definitions}
        by_path = defaultdict(list)
        for each in definitions:
            by_path[each.path].append(each)
        self._in_definitions: Counter[bytes] = Counter()
        self._in_code: Counter[bytes] = Counter()
        self._in_prose: Counter[bytes] = Counter()
        self._class_paths = set[str]()
        self._calling_by_name = set[str]()
        self._acting_unnamed = set[Definition]()
        starts, ends = set[bytes](), set[bytes]()
        sql = (
            f"SELECT path, language, {IS_SOURCE}, role = 'config' FROM files"
            " WHERE project = ? AND +kind = 'file' AND lines > 0"
        )
        files = db.execute(sql, (project.name,)) if wanted else ()
        for path, language, is_source, is_config in files:
            if content := sources.read(project, path).content:
                counts = self._in_prose if language in PROSE else self._in_code
                counts.update(filter(wanted.__contains__, _words(content)))
                self._in_definitions.update(_own_mentions(content, by_path[path]))
                self._acting_unnamed.update(_acting_unnamed(content, by_path[path]))
                if by_path[path] and _CALL_BY_NAME.search(content):
                    self._calling_by_name.add(path)
                if is_config or (is_source and language == "python"):
                    self._class_paths.update(configured_classes(content, language))
                if is_source and language in CALLS_BY_STRING:
                    starts.update(whole or part for whole, part in _NAME_START.findall(content))
                    ends.update(_NAME_END.findall(content))
        self._starts, self._ends = set(map(_in_any_style, starts)), tuple(ends)
        self.has_source = bool(self._in_code)

    def is_only_defined(self, name: str) -> bool:
        """Tell whether code and settings have a name only where it is defined."""
        word = _word(name)
        return 0 < self._in_code[word] <= self._in_definitions[word]

    def is_documented(self, name: str) -> bool:
        return bool(self._in_prose[_word(name)])

    def is_configured(self, class_name: str) -> bool:
        """Tell whether a setting has a class's full name, so that a framework may create it."""
        return class_name in self._class_paths

    def acts_unnamed(self, definition: Definition) -> bool:
        return definition in self._acting_unnamed

    def calls_methods_by_name(self, path: str) -> bool:
        return path in self._calling_by_name

    def may_be_put_together(self, name: str, language: str) -> bool:
        """Tell whether a string has a part of a name, in a language that can call by strings."""
        written = name.encode()
        starts = {_in_any_style(written[: gap.start()]) for gap in _BETWEEN_WORDS.finditer(written)}
        has_part = not starts.isdisjoint(self._starts) or written.endswith(self._ends)
        return has_part and language in CALLS_BY_STRING


def configured_classes(content: bytes, language: str | None) -> set[str]:
    """Return the classes that settings give a framework by full names, as `shop.auth.Backend`."""
    end = rb"""["']""" if language == "python" else b""  # Outside a string it is a reference.
    return {name.decode() for name in re.findall(_CLASS_PATH + end, content)}


def computed_modules(content: bytes, path: str) -> Iterator[re.Pattern[str]]:
    """Yield a pattern of paths for each f-string that a Python file gives to `import_module`.

    One with no whole word fixed says nothing.
    """
    own = {
        "__name__": path.removesuffix(".py").removesuffix("/__init__"),
        "__package__": path.rpartition("/")[0],
    }
    code = re.sub(r"(?m)^[ \t]*#.*", "", decode(content))
    for _, dots, name, anchor in _MODULE_TEMPLATE.findall(code):
        template = name.replace(".", "/")
        if dots:
            is_literal = anchor.startswith(("'", '"'))
            start = anchor[1:-1].replace(".", "/") if is_literal else own.get(anchor, "")
            template = f"{start.rsplit('/', len(dots) - 1)[0]}/{template}"
        template = _PLACEHOLDER.sub(lambda found: own.get(found[0][1:-1], "*"), template).strip("/")
        if _FIXED_WORD.search(template):
            pattern = ".+".join(map(re.escape, template.split("*")))
            yield re.compile(rf"(?:^|/){pattern}(?:/__init__)?\.py$")


def _acting_unnamed(content: bytes, definitions: list[Definition]) -> Iterator[Definition]:
    lines = content.split(b"\n") if definitions else []
    for each in definitions:
        first = (each.line or 1) - 1
        if _ACTS_UNNAMED.search(b"\n".join(lines[first : first + (each.lines or 1)])):
            yield each


def _own_mentions(content: bytes, definitions: list[Definition]) -> Iterator[bytes]:
    """Yield each definition's name as often as its own lines and the comment above have it."""
    lines = content.split(b"\n") if definitions else []
    numbers: dict[bytes, set[int]] = defaultdict(set)
    for name, _, line, length in definitions:
        first = (line or 1) - 1
        end = first + (length or 1)
        while 0 < first <= len(lines) and _COMMENT.match(lines[first - 1]):
            first -= 1
        numbers[_word(name)].update(range(first, min(end, len(lines))))
    for word, own in numbers.items():
        yield from (each for number in own for each in _words(lines[number]) if each == word)


def _in_any_style(name: bytes) -> bytes:
    """Return the same for `sort_by_` and `sortBy`, as code may turn one into the other."""
    return re.sub(rb"(?<=[^_])_", b"", name).lower()


def _words(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_ONLY).split()


def _word(name: str) -> bytes:
    return b" ".join(_words(name.encode()))
