"""The text that a shell's word expands to, as far as that is known without running anything.

Scripts find their neighbours with idioms such as `"$(dirname "$0")/lib.sh"`. Here the script's
own path starts with `ROOT`, so a word that starts with it is a path from the top of the project.
"""

import posixpath
import re

from tree_sitter import Node

from sourcette.stages.graph.parsing.walker import parts

ROOT = "/<project>"
_OWN_PATH = r"(?:0|BASH_SOURCE(?:\[0\])?(?::-\$0)?)"
_EXPANSION = re.compile(rf"\$\{{?(?:(?P<own>{_OWN_PATH})|(?P<name>\w+))(?P<rest>[^}}]*)\}}?")
_TO_FOLDER = ("%/*", ":h", ":A:h", ":a:h")
_MAX_LENGTH = 1000


class Words:
    def __init__(self, path: str, source: bytes) -> None:
        self._own_path, self._source = f"{ROOT}/{path}", source
        self.variables: dict[str, str | None] = {}
        """What each was last given, or None if that is not known."""

    def expand(self, node: Node | None) -> str | None:
        if node is None:
            return None
        match node.type:
            case "word" | "number" | "string_content":
                return self._text(node)
            case "raw_string":
                return self._text(node)[1:-1]
            case "string" | "concatenation" | "command_name":
                pieces = [self.expand(each) for each in parts(node)]
                joined = "".join(filter(None, pieces))
                return None if None in pieces or len(joined) > _MAX_LENGTH else joined
            case "simple_expansion" | "expansion":
                return self._variable(self._text(node))
            case "command_substitution":
                return self._output(_commands(node))
        return None

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def _variable(self, written: str) -> str | None:
        found = _EXPANSION.fullmatch(written)
        if not found:
            return None
        value = self._own_path if found["own"] else self.variables.get(found["name"])
        if value and found["rest"] in _TO_FOLDER:
            return posixpath.dirname(value)
        return None if found["rest"] else value

    def _output(self, commands: list[Node]) -> str | None:
        match [self._command_line(each) for each in commands]:
            case [["dirname", str(path)]]:
                return posixpath.dirname(path) or "."
            case [["realpath" | "readlink", path]] | [["cd", path], ["pwd"]]:
                return path
            case [["git", "rev-parse", "--show-toplevel"]]:
                return ROOT
        return None

    def _command_line(self, command: Node) -> list[str | None]:
        """Return a command's words without its short options."""
        words = [self.expand(each) for each in parts(command) if each.type != "variable_assignment"]
        return [word for word in words if not (word and re.fullmatch(r"-[-\w]", word))]


def _commands(node: Node) -> list[Node]:
    if node.type == "redirected_statement":
        return [found for each in parts(node)[:1] for found in _commands(each)]
    if node.type in ("command_substitution", "list"):
        return [found for each in parts(node) for found in _commands(each)]
    return [node]
