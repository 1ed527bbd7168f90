"""A parser for ripgrep's regex syntax that keeps only what the planner can use.

It does not judge patterns; ripgrep does. It has to be right about those that ripgrep accepts,
and wherever it is unsure it raises `Unmodelled`, which means a scan.
"""

from __future__ import annotations

from sourcette.core.record import Record
from sourcette.search.regex.planner.casing import spellings

MAX_NESTING = 100
_MAX_CLASS = 10
_CONTROLS = {"a": "\a", "f": "\f", "t": "\t", "n": "\n", "r": "\r", "v": "\v"}
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_BOUNDARIES = ("{start}", "{end}", "{start-half}", "{end-half}")


class Unmodelled(Exception):
    pass


class Text(Record):
    """Exactly one of these folded strings."""

    choices: frozenset[bytes]


class Unknown(Record):
    """Some text about which nothing is known."""


class Sequence(Record):
    parts: tuple[Pattern, ...]


class Choice(Record):
    branches: tuple[Pattern, ...]


class Repeat(Record):
    body: Pattern
    min: int
    max: int | None


Pattern = Text | Unknown | Sequence | Choice | Repeat
UNKNOWN = Unknown()
_EMPTY = Text(frozenset([b""]))
_LINE_START, _LINE_END = _EMPTY.replace(), _EMPTY.replace()
"""Equal to `_EMPTY`, as anchors match no text, but told from it by identity."""
_NEWLINE = Text(frozenset([b"\n"]))


def parse(pattern: str, *, ignore_case: bool = False, fixed: bool = False) -> Pattern:
    parser = _Parser(pattern, ignore_case)
    if fixed:
        return Sequence(tuple(parser.one_of(character) for character in pattern))
    tree = parser.choice(0)
    if parser.peek():
        raise Unmodelled
    return tree


class _Parser:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        self._text, self._at = pattern, 0
        self._flags = {"u", "i"} if ignore_case else {"u"}

    def peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def _next(self) -> str:
        character = self.peek()
        if not character:
            raise Unmodelled
        self._at += 1
        return character

    def _take(self, text: str) -> bool:
        found = self._text.startswith(text, self._at)
        if found:
            self._at += len(text)
        return found

    def _until(self, stop: str) -> str:
        end = self._text.find(stop, self._at)
        if end < 0:
            raise Unmodelled
        text, self._at = self._text[self._at : end], end + len(stop)
        return text

    def _skip_blanks(self) -> None:
        while "x" in self._flags:
            if self._take("#"):
                self._at = self._text.find("\n", self._at) + 1 or len(self._text)
            elif self.peek().isspace() and self.peek() not in "\x1c\x1d\x1e\x1f":
                self._at += 1
            else:
                return

    def one_of(self, characters: str) -> Pattern:
        choices: set[bytes] = set()
        for character in characters:
            raw_byte = "u" not in self._flags and not character.isascii()
            found = None if raw_byte else spellings(character, "i" in self._flags)
            if found is None:
                return UNKNOWN
            choices |= found
        return Text(frozenset(choices)) if 0 < len(choices) <= _MAX_CLASS else UNKNOWN

    def choice(self, depth: int) -> Pattern:
        branches = [self._sequence(depth)]
        while self._take("|"):
            branches.append(self._sequence(depth))
        return branches[0] if len(branches) == 1 else Choice(tuple(branches))

    def _sequence(self, depth: int) -> Pattern:
        parts: list[Pattern] = []
        while True:
            self._skip_blanks()
            if self.peek() in ("", "|", ")"):
                break
            if (atom := self._atom(depth)) is not None:
                parts.append(self._repeated(atom, depth))
        if depth == 0 and parts:
            # The index has a newline on each side of every line. Only at the very ends of a
            # pattern is it certain that no other part matches that newline too.
            parts[0] = _NEWLINE if parts[0] is _LINE_START else parts[0]
            parts[-1] = _NEWLINE if parts[-1] is _LINE_END else parts[-1]
        return Sequence(tuple(parts))

    def _repeated(self, body: Pattern, depth: int) -> Pattern:
        for _ in range(depth, MAX_NESTING):
            self._skip_blanks()
            if self.peek() in ("*", "+", "?"):
                least, most = {"*": (0, None), "+": (1, None), "?": (0, 1)}[self._next()]
            elif self._take("{"):
                low, comma, high = self._until("}").partition(",")
                least = _number(low, 10)
                most = _number(high, 10) if high else None
                if not comma:
                    most = least
            else:
                return body
            self._take("?")
            body = Repeat(body, least, most)
        raise Unmodelled

    def _atom(self, depth: int) -> Pattern | None:
        match character := self._next():
            case "(":
                return self._group(depth + 1)
            case "[":
                members = self._class(depth + 1)
                return UNKNOWN if members is None else self.one_of(members)
            case "\\":
                escaped = self._escape()
                return self.one_of(escaped) if isinstance(escaped, str) else escaped
            case ".":
                return UNKNOWN
            case "^":
                return _LINE_START
            case "$":
                return _LINE_END
            case "*" | "+" | "?" | "{":
                raise Unmodelled
        return self.one_of(character)

    def _group(self, depth: int) -> Pattern | None:
        if depth > MAX_NESTING:
            raise Unmodelled
        outer = set(self._flags)
        if self._take("?P<") or self._take("?<"):
            if not self._until(">").isidentifier():
                raise Unmodelled
        elif self._take("?"):
            change = self._flags.add
            while (flag := self._next()) != ":":
                if flag == ")":
                    return None  # The flags hold to the end of the enclosing group.
                if flag == "-":
                    change = self._flags.discard
                elif flag in "imsUux":
                    change(flag)
                else:
                    raise Unmodelled
        body = self.choice(depth)
        if not self._take(")"):
            raise Unmodelled
        self._flags = outer
        return body

    def _escape(self) -> str | Pattern:
        """Return the character that an escape stands for, or else what it matches."""
        letter = self._next()
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter in _HEX_DIGITS:
            if self._take("{"):
                code = _number(self._until("}"), 16)
            else:
                code = _number("".join(self._next() for _ in range(_HEX_DIGITS[letter])), 16)
            if code > 0x10FFFF:
                raise Unmodelled
            return chr(code)
        if letter in "pP":
            unicode_class = self._until("}") if self._take("{") else self._next()
            if not unicode_class.strip(" #")[:1].isalpha():
                raise Unmodelled
            return UNKNOWN
        if letter in "dDsSwW":
            return UNKNOWN
        if letter in "bBAz<>":
            if letter == "b":
                any(map(self._take, _BOUNDARIES))
            return _EMPTY
        if letter.isalnum() or not letter.isascii():
            raise Unmodelled
        return letter

    def _class(self, depth: int) -> str | None:
        """Pass over a class, and return its members if it is a plain short list of them."""
        if depth > MAX_NESTING:
            raise Unmodelled
        start = self._at
        plain = not self._take("^")
        members = ""
        while self._take("-"):
            members += "-"
        if not members and self._take("]"):
            members, plain = "]", plain and self.peek() != "-"
        while not self._take("]"):
            if self._take("["):
                self._class(depth + 1)  # `[:digit:]` ends where a nested class would.
                plain = False
            elif (
                self._take("&&")
                or self._take("--")
                or self._take("~~")
                or (span := self._class_range()) is None
            ):
                plain = False
            else:
                members += span
        inside = self._text[start : self._at]
        if "x" in self._flags and ("#" in inside or len(inside.split()) > 1 or inside[0].isspace()):
            raise Unmodelled
        return members if plain else None

    def _class_range(self) -> str | None:
        low = high = self._escape() if self._take("\\") else self._next()
        if self.peek() == "-" and self._text[self._at + 1 : self._at + 2] not in "]-":
            self._at += 1
            high = self._escape() if self._take("\\") else self._next()
        if isinstance(low, str) and isinstance(high, str) and ord(high) - ord(low) < _MAX_CLASS:
            return "".join(map(chr, range(ord(low), ord(high) + 1)))
        return None


def _number(digits: str, base: int) -> int:
    if not 0 < len(digits) < 10 or digits.lower().strip("0123456789abcdef"[:base]):
        raise Unmodelled
    return int(digits, base)
