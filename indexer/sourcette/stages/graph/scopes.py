"""Local scopes, and turning an expression into a chain with its local variables replaced."""

from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.facts import CALL, INSTANCE, SUPER

_MAX_DEPTH = 40
_MAX_CHAIN = 300
_SELVES = {"this": f" {INSTANCE}", "This": "", "super": f" {SUPER}"}


@dataclass(slots=True, eq=False)
class Scope:
    parent: "Scope | None"
    position: int
    """Of the nearest definition."""
    end: int
    local: bool
    """Whether its names are out of reach of other files and of the resolver."""
    this: str = ""
    """The chain of the type that `this` is an instance of."""
    names: dict[str, list["Binding"]] = field(default_factory=dict)


@dataclass(slots=True)
class Binding:
    """One declaration of a name, or one assignment to it."""

    start: int
    scope: Scope
    chain: str | None = ""
    """None until it has been worked out from `type` or `value`."""
    type: Node | None = None
    value: Node | None = None
    firm: bool = False
    """A declared type, import or definition, which assignments do not overrule."""
    step: str = ""
    """The member of the value that is taken, in a destructuring."""


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def child(node: Node, key: str) -> Node | None:
    """Return the child in the field `key`, or the named child at that index."""
    if key[-1] <= "9":
        children = [each for each in node.named_children if not each.is_extra]
        return children[int(key)] if -len(children) <= int(key) < len(children) else None
    return node.child_by_field_name(key)


@cache
def _steps(shape: str) -> list[tuple[str, str, str]]:
    """Return each word of a shape as what to do, with what, and the word after it."""
    words, steps = shape.split(), []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in (CALL, INSTANCE):
            steps.append(("step", f" {word}", following))
        else:
            action = "member" if word[0] == "." else "optional" if word[-1] == "?" else "child"
            steps.append((action, word.strip(".?"), following))
    return steps


class Chains:
    shapes: ClassVar[dict[str, str]] = {}
    """For each type of node, how its chain is made; other nodes are unknown values.

    `name`, `this`, `This` (its type) and `super` stand alone. Otherwise each word is a step:
    `()` or `:`, a child's field or index for that child's chain (`?` after it if it may be
    absent), or a dot and a field or index for the member that the child names.
    """
    declares: ClassVar[bool] = True
    """Variables have a declaration and hold from there on. Otherwise all assignments count."""
    methods_apart: ClassVar[bool] = False
    """A variable does not hide a function of the same name."""

    def chain(self, node: Node | None, scope: Scope, use: str = "", depth: int = 0) -> str:
        """Return the chain of `node`, which the step `use` is about to be applied to."""
        if node is None or depth > _MAX_DEPTH:
            return ""
        shape = self.shapes.get(node.type)
        if shape == "name":
            return self.named(text(node), node, scope, use, depth)
        if shape is None:
            return self.unusual(node, scope, use, depth + 1)
        if shape in _SELVES:
            return scope.this and scope.this + _SELVES[shape]
        chain = ""
        for action, key, following in _steps(shape):
            following = following or use
            if action == "member":
                name = text(self.member_name(child(node, key)))
                if not name or " " in name:
                    return ""
                chain = (
                    f"{chain} {name}" if chain else self.named(name, node, scope, following, depth)
                )
            elif action == "step":
                chain += key
            elif (part := child(node, key)) or action == "child":
                inner = INSTANCE if use == INSTANCE and following != CALL else following
                chain = self.chain(part, scope, inner, depth + 1)
            else:
                continue
            if not chain:
                return ""
        return chain if len(chain) <= _MAX_CHAIN else ""

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        """Return the chain of a node that `shapes` cannot describe."""
        return ""

    def member_name(self, node: Node | None) -> Node | None:
        return node

    def named(self, name: str, node: Node, scope: Scope, use: str, depth: int) -> str:
        """Return what a local name stands for, or any other name as it is."""
        around: Scope | None = scope
        while around is not None:
            if around.local and (bindings := around.names.get(name)) is not None:
                # Where variables are declared, they hide no type.
                if self.declares and (use == INSTANCE or (use == CALL and self.methods_apart)):
                    bindings = [each for each in bindings if each.start < 0]
                start = node.start_byte
                earlier = [each for each in bindings if each.start <= start]
                if self.declares and earlier:
                    return self._bound(earlier[-1], depth)
                if not self.declares:
                    return self.agreed(earlier if around is scope else bindings, depth)
            around = around.parent
        return name

    def agreed(self, bindings: list[Binding], depth: int = 0) -> str:
        """Return the one value that all bindings give a name, if they do agree."""
        firm = [each for each in bindings if each.firm]
        chain = ""
        for binding in firm[:1] or bindings:
            found = self._bound(binding, depth)
            if not found or (chain and found != chain):
                return ""
            chain = found
        return chain

    def _bound(self, binding: Binding, depth: int) -> str:
        if binding.chain is None:
            binding.chain = ""  # What it comes to if it is defined by itself.
            if declared := self.chain(binding.type, binding.scope, INSTANCE, depth + 1):
                binding.chain = f"{declared} {INSTANCE}"
            else:
                binding.chain = self.chain(binding.value, binding.scope, "", depth + 1)
                if binding.chain and binding.step:
                    binding.chain += " " + binding.step
        return binding.chain
