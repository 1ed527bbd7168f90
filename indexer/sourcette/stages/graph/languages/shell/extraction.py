"""What a shell script defines and uses. Functions and variables are global wherever they stand."""

import posixpath
import re
from collections.abc import Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import DEFERRED, EVERYTHING, FILE
from sourcette.stages.graph.languages.shell.words import ROOT, Words
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.grammars import parse
from sourcette.stages.graph.parsing.places import advanced
from sourcette.stages.graph.parsing.walker import has_token, parts
from sourcette.stages.graph.paths import folder_of

ANCHORED = "anchored"
"""The form of an import whose path starts at the script's folder, and not the working one."""

_WRAPPERS = ("exec", "command", "builtin", "env", "sudo", "nohup")
"""They run the program that follows them, and never a function."""
_INTERPRETER = re.compile(r"(?:.*/)?(?:(?:ba|da|k|z)?sh|python[\d.]*|node|ruby|perl|php|lua)")
_NAME = re.compile(r"[A-Za-z_]\w*")
_TEST_COMMAND = re.compile(rb"(?<![^\s;&|(!])\[(?= )")
_DIRECTIVE = re.compile(rb"#\s*shellcheck\s.*\bsource=(\S+)")
_READ_OPTIONS_WITH_VALUE = re.compile(r"-\w*[dinNptu]")


class Extraction(Extractor):
    grammar = "tree_sitter_bash.language"
    comment_marker = b"#"
    late_binding = True
    defers = True
    branches = ("if_statement", "for_statement", "c_style_for_statement", "while_statement")
    decisions = ("elif_clause", "case_item", "list", "ternary_expression")
    nests = ("case_statement",)

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._words = Words(path, source)
        self._globals: set[str] = set()
        self._locals: set[str] = set()
        """Those of any function. What it calls can assign to them without declaring them."""
        self._working_folder: str | None = ""
        """Empty until the script changes it, and None once it is not known."""
        self._defined_before: list[int] = []

    def walk(self, grammar: str, root: Node) -> None:
        """The grammar fails on `[ "$a" "$test" b ]`, which is sound if `[` is a plain command."""
        if root.has_error:
            root = parse(grammar, _TEST_COMMAND.sub(b"t", self.source), watched=False).root_node
        super().walk(grammar, root)

    def finish(self) -> None:
        self.notes["defined_before"] = self._defined_before  # How many, for each import.
        self.notes["is_program"] = self.source.startswith(b"#!")

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return not self.definitions[position].name.startswith("_")

    def doc(self, node: Node, body: Node | None) -> str | None:
        lines = (super().doc(node, body) or "").splitlines()
        prose = [line for line in lines if not line.startswith(("!", "shellcheck "))]
        return "\n".join(prose).strip() or None

    def on_function_definition(self, node: Node, use: int) -> Expr:
        name, body, outer = self.child(node, "name"), self.child(node, "body"), self.scope
        if name is None or name.is_missing:
            return self.descend(node)
        position = self.define(node, "function", name, body, within=FILE)
        self.function(position, None, None, None)
        variables, folder = self._words.variables, self._working_folder

        def read_body() -> None:
            self._words.variables, self._working_folder = dict(variables), folder
            self.visit_rest(node, name)

        self.later(read_body)
        self.scope = outer
        return UNKNOWN

    def on_subshell(self, node: Node, use: int) -> Expr:
        folder = self._working_folder
        self.descend(node)
        self._working_folder = folder
        return UNKNOWN

    on_command_substitution = on_subshell

    # Variables

    def on_variable_name(self, node: Node, use: int) -> Expr:
        return self.use_name(node, VALUE) if _NAME.fullmatch(self.text(node)) else UNKNOWN

    def on_variable_assignment(self, node: Node, use: int, is_local: bool = False) -> Expr:
        target, value = self.child(node, "name"), self.child(node, "value")
        self.visit(value)
        if target is not None and target.type == "subscript":
            self.visit(self.child(target, "index"))
            target = self.child(target, "name")
        if target is not None:
            is_whole = not has_token(node, "+=")
            self._words.variables[self.text(target)] = (
                self._words.expand(value) if is_whole else None
            )
            self._assign(node, target, value, is_local)
        return UNKNOWN

    def _assign(self, node: Node, target: Node, value: Node | None, is_local: bool) -> None:
        name = self.text(target)
        if is_local:
            self._locals.add(name)
            self.set_local(name, UNKNOWN)
        elif name in self._globals or self.scope_of(name):
            self.use_name(target, VALUE)
        elif _NAME.fullmatch(name) and name not in self._locals:
            self._globals.add(name)
            self.add_variable(node, "variable", target, UNKNOWN, body=value, within=FILE)

    def on_declaration_command(self, node: Node, use: int) -> Expr:
        keyword = self.text(node.child(0))
        options = "".join(self.text(each) for each in parts(node) if each.type == "word")
        is_scoped = keyword in ("local", "declare", "typeset") and "g" not in options
        is_local = is_scoped and self.scope.function is not None
        for each in parts(node):
            if each.type == "variable_assignment":
                self.on_variable_assignment(each, VALUE, is_local)
            elif each.type == "variable_name" and "f" in options.lower():
                self._use_function(each, self.text(each), VALUE)
            elif each.type == "variable_name" and keyword not in ("export", "readonly"):
                self._words.variables.pop(self.text(each), None)
                self._assign(each, each, None, is_local)
            else:
                self.visit(each)
        return UNKNOWN

    def on_for_statement(self, node: Node, use: int) -> Expr:
        variable = self.child(node, "variable")
        self._bind_in_passing(self.text(variable))
        self.visit_rest(node, variable)
        return UNKNOWN

    def _bind_in_passing(self, name: str) -> None:
        """A variable that only a loop or `read` fills is not worth a definition."""
        self._words.variables.pop(name, None)
        if name not in self._globals:
            self.set_local(name, UNKNOWN)

    # Commands

    def on_command(self, node: Node, use: int) -> Expr:
        for each in parts(node):  # An assignment before a command is for that command alone.
            self.visit(self.child(each, "value") if each.type == "variable_assignment" else each)
        head, arguments = self.child(node, "name"), node.children_by_field_name("argument")
        if head is None:
            return UNKNOWN
        name = self.text(head)
        if all(each.type == "word" for each in parts(head)) and "/" not in name:
            self._use_function(head, name, CALL)
        if name in ("source", ".") and arguments:
            self._import(arguments[0], EVERYTHING, self._directive_above(node))
        elif name == "load" and len(arguments) == 1 and self.path.endswith((".bats", ".bash")):
            self._load(arguments[0])
        elif name == "run" and arguments and self.path.endswith(".bats"):
            self._use_function(arguments[0], self.text(arguments[0]), CALL)
            self._run(arguments)
        elif name in ("cd", "pushd", "popd"):
            self._change_folder(name, arguments)
        elif name == "read":
            self._read(arguments)
        elif name == "trap" and arguments:
            self._trap(arguments[0])
        else:
            self._run([head, *arguments])
        return UNKNOWN

    def _use_function(self, node: Node, name: str, kind: int) -> None:
        self.note(node, self.global_name(name, FILE, CALL), name, kind)

    def _read(self, arguments: Sequence[Node]) -> None:
        words = [self.text(each) for each in arguments]
        for before, word in zip(["", *words], words, strict=False):
            if _NAME.fullmatch(word) and not _READ_OPTIONS_WITH_VALUE.fullmatch(before):
                self._bind_in_passing(word)

    def _trap(self, handler: Node) -> None:
        if found := re.match(r"""(["']?)([\w:.-]+)(?:["'\s;]|$)""", self.text(handler)):
            point = advanced(handler.start_point, found[1].encode())
            self.note_at(point, self.global_name(found[2], FILE, CALL), found[2], CALL)

    def _change_folder(self, command: str, arguments: Sequence[Node]) -> None:
        path = self._words.expand(arguments[-1]) if arguments and command != "popd" else None
        self._working_folder = self._located(path) if path and path != "-" else None

    def _located(self, path: str) -> str | None:
        if path.startswith("/"):
            return path
        folder = self._working_folder
        return None if folder is None else posixpath.join(folder, path)

    def _run(self, words: Sequence[Node]) -> None:
        """Import the script that a command runs, by its path or through an interpreter."""
        is_interpreted = False
        for each in words:
            word = self._words.expand(each)
            if word is None or (is_interpreted and word in ("-c", "-m", "-s", "-")):
                return
            if not word.startswith(ROOT) and _INTERPRETER.fullmatch(word):
                is_interpreted = True
            elif word not in _WRAPPERS and not word.startswith("-") and "=" not in word:
                if is_interpreted or "/" in word:
                    self._import(each, "")
                return

    def _load(self, word: Node) -> None:
        """Bats, the test runner, sources `NAME.bash` from beside the test."""
        if (name := self._words.expand(word)) and not name.startswith("/"):
            path = name if posixpath.splitext(name)[1] else f"{name}.bash"
            self._defined_before.append(len(self.definitions))
            self.add_import(word, path, EVERYTHING, ANCHORED)
        else:
            self._import(word, EVERYTHING)

    def _directive_above(self, command: Node) -> str:
        """Return the path that a comment for ShellCheck gives to a computed `source`."""
        end = max(self.source.rfind(b"\n", 0, command.start_byte), 0)
        found = _DIRECTIVE.search(self.source, self.source.rfind(b"\n", 0, end) + 1, end)
        return found[1].decode("utf-8", "replace") if found else ""

    def _import(self, word: Node, taken: str, hint: str = "") -> None:
        expanded = self._words.expand(word)
        path, form = (expanded and self._located(expanded)) or hint, ""
        if path.startswith(ROOT):
            path, form = posixpath.relpath(path, f"{ROOT}/{folder_of(self.path)}"), ANCHORED
        if ROOT in path or path.startswith(("/", "~")):
            path = ""
        if path or taken:  # A `source` without a path still says that names may come from afar.
            self._defined_before.append(len(self.definitions))
            self.add_import(word, path, taken, form, 0 if taken else DEFERRED)
