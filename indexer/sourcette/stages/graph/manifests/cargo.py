"""Cargo.toml."""

from collections.abc import Collection
from typing import Any

from sourcette.stages.graph.manifests.formats import at, names, read_toml, strings, table

_GROUPS = ("dependencies", "dev-dependencies", "build-dependencies")


def is_standard(name: str) -> bool:
    return name in ("std", "core", "alloc", "proc_macro", "test")


def providers(name: str, known: Collection[str]) -> list[str]:
    return [each for each in known if _crate(each) == name]


def _crate(name: str) -> str:
    return name.replace("-", "_")


def _paths(listed: dict[str, Any]) -> dict[str, str]:
    """Return each dependency by its name in code, with its folder or ""."""
    return {_crate(name): "".join(strings(each, "path")) for name, each in listed.items()}


def read(path: str, text: str) -> dict[str, Any]:
    data = read_toml(text)
    listed = {
        name: each
        for holder in (data, *table(data, "target").values())
        for group in _GROUPS
        for name, each in table(holder, group).items()
    }
    shared = table(data, "workspace", "dependencies") | table(data, "patch", "crates-io")
    package = strings(data, "package", "name")
    return {
        "publishes": package,
        "declares": names(listed),
        "package": _crate("".join(package)),
        "crate": _crate("".join(strings(data, "lib", "name") or package)),
        "library": str(at(data, "lib", "path") or "src/lib.rs"),
        "dependencies": _paths(listed),
        "shared": _paths(shared),
    }
