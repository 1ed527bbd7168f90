"""The aliases in a bundler's config. It is read and never run, so only literal ones count."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sourcette.stages.graph.parsing.walker import Walker, parts

CONFIG_NAMES = tuple(
    f"{tool}.config.{extension}"
    for tool in ("vite", "vitest", "webpack", "rspack", "rollup")
    for extension in ("ts", "js", "mts", "mjs", "cjs")
)
_LITERAL = r"""["'`]([^"'`$\n]*)["'`]"""
_PATH = re.compile(
    r"(?:(?:\w+\.)?fileURLToPath\()?new URL\("
    + _LITERAL
    + r", ?import\.meta\.url\)(?:\)|\.pathname)"
    r"|(?:\w+\.)?(?:resolve|join)\((?:(?:__dirname|import\.meta\.dirname|process\.cwd\(\)), ?)?"
    r"((?:" + _LITERAL + r",? ?)+)\)"
    r"""|["'](\.?/[^"'\n]*)["']"""
)


def aliases_in(walker: Walker, node: Node) -> Iterator[tuple[str, str]]:
    """Yield each name and its path from the config's folder, given the value of `alias`."""
    for each in parts(node):
        name, target = walker.child(each, "key"), walker.child(each, "value")
        if each.type == "object":  # { find: "@", replacement: ... }
            pairs = {walker.text(walker.child(pair, "key")): pair for pair in parts(each)}
            name = walker.child(pairs.get("find"), "value")
            target = walker.child(pairs.get("replacement"), "value")
        written = re.sub(r"(?<=\() |,? (?=\))", "", " ".join(walker.text(target).split()))
        if name and name.type != "regex" and (found := _PATH.fullmatch(written)):
            steps = re.findall(_LITERAL, found[2]) if found[2] else [found[1] or found[4] or ""]
            yield walker.text(name).strip("'\""), "/".join([".", *steps])
