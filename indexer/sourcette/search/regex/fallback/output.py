"""ripgrep's output formats, for when RE2 stands in. There is no colour."""

import base64
import json
from typing import IO, Any

from sourcette.search.regex.request import Request

Found = dict[int, list[tuple[int, int]]]
"""By line, counted from 0, the bytes of it that match."""

_NO_TIME = {"secs": 0, "nanos": 0, "human": "0.000000s"}


class Printer:
    def __init__(self, request: Request, out: IO[bytes]) -> None:
        self._request, self._out = request, out
        self._before, self._after = request.context()
        self._named = request.last("with-filename", "no-filename") != "no-filename"
        self._vimgrep = bool(request.last("vimgrep"))
        self._heading = request.last("heading", "no-heading") == "heading" and not self._vimgrep
        self._numbered = request.last("line-number", "no-line-number") == "line-number"
        self._null = b"\0" if request.last("null") else b""
        custom = request.values("field-match-separator")
        self._colon = custom[-1].replace(r"\x00", "\0").encode() if custom else b":"
        self._totals = dict.fromkeys(("searches_with_match", "matched_lines", "matches"), 0)

    def file(self, name: bytes, lines: list[bytes], found: Found) -> None:
        matches = sum(map(len, found.values()))
        mode = self._request.last("count", "count-matches", "files-with-matches", "json")
        if mode == "json":
            self._json(name, lines, found)
        elif self._request.last("quiet"):
            pass
        elif mode == "files-with-matches":
            self._out.write(name + (self._null or b"\n"))
        elif mode:
            each = mode == "count-matches" or self._request.last("only-matching")
            prefix = name + (self._null or b":") if self._named else b""
            self._out.write(b"%b%d\n" % (prefix, matches if each else len(found)))
        else:
            self._out.write(b"".join(self._text(name, lines, found)))
        for key, count in zip(self._totals, (1, len(found), matches), strict=True):
            self._totals[key] += count

    def _shown(self, lines: list[bytes], found: Found) -> list[int]:
        near = {n + step for n in found for step in range(-self._before, self._after + 1)}
        return sorted(n for n in near if 0 <= n < len(lines))

    def _text(self, name: bytes, lines: list[bytes], found: Found) -> list[bytes]:
        gap = b"--\n" if self._before or self._after else b""
        out = []
        if self._totals["searches_with_match"]:  # Another file came before this one.
            out.append(b"\n" if self._heading else gap)
        if self._heading and self._named:
            out.append(name + (self._null or b"\n"))
        only, previous = self._request.last("only-matching"), None
        columns = self._vimgrep or self._request.last("column")
        for number in self._shown(lines, found):
            if previous not in (None, number - 1):
                out.append(gap)
            previous, line = number, lines[number]
            mark = self._colon if number in found else b"-"
            prefix = name + (self._null or mark) if self._named and not self._heading else b""
            prefix += b"%d%b" % (number + 1, mark) if self._numbered else b""
            spans = found.get(number) or [(0, len(line))]
            for start, end in spans if only or self._vimgrep else spans[:1]:
                column = b"%d%b" % (start + 1, mark) if columns and number in found else b""
                out.append(prefix + column + (line[start:end] if only else line) + b"\n")
        return out

    def _json(self, name: bytes, lines: list[bytes], found: Found) -> None:
        path = _value(name)
        self._emit("begin", path=path)
        offset = at = 0
        for number in self._shown(lines, found):
            offset, at = offset + sum(len(line) + 1 for line in lines[at:number]), number
            line = lines[number]
            self._emit(
                "match" if number in found else "context",
                path=path,
                lines=_value(line + b"\n"),
                line_number=number + 1,
                absolute_offset=offset,
                submatches=[
                    {"match": _value(line[start:end]), "start": start, "end": end}
                    for start, end in found.get(number, ())
                ],
            )
        self._emit("end", path=path, binary_offset=None, stats={"matched_lines": len(found)})

    def finish(self) -> None:
        if self._request.last("count", "count-matches", "files-with-matches", "json") == "json":
            self._emit(
                "summary", elapsed_total=_NO_TIME, stats=self._totals | {"elapsed": _NO_TIME}
            )

    def _emit(self, kind: str, **data: Any) -> None:
        message = json.dumps({"type": kind, "data": data}, separators=(",", ":"))
        self._out.write(message.encode() + b"\n")


def _value(data: bytes) -> dict[str, str]:
    try:
        return {"text": data.decode()}
    except UnicodeDecodeError:
        return {"bytes": base64.b64encode(data).decode()}
