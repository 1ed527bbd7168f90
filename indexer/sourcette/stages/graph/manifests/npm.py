"""package.json, the lists of workspaces, and tsconfig files under any name."""

import re
from collections.abc import Collection
from typing import Any

from sourcette.stages.graph.manifests.formats import at, names, read_json, strings, table
from sourcette.stages.graph.paths import name_of

_BUILT_IN = """assert async_hooks buffer child_process cluster console constants crypto dgram
diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks
process punycode querystring readline repl stream string_decoder sys timers tls trace_events tty
url util v8 vm wasi worker_threads zlib assert/strict dns/promises fs/promises path/posix
path/win32 readline/promises stream/consumers stream/promises stream/web timers/promises
util/types"""
_STANDARD = frozenset(_BUILT_IN.split())
_GROUPS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRIES = ("main", "module", "source", "types", "typings", "exports", "imports")
_LINK = re.compile(r"(?:file:|link:|portal:|workspace:(?=\.))(.*)")


def is_standard(name: str) -> bool:
    return name in _STANDARD or name.startswith(("node:", "bun:"))


def providers(name: str, known: Collection[str]) -> list[str]:
    types = "@types/" + name.lstrip("@").replace("/", "__")
    return [each for each in (name, types) if each in known]


def read(path: str, text: str) -> dict[str, Any] | None:
    name = name_of(path)
    if name == "package.json":
        return _package(table(read_json(text)))
    if name == "lerna.json":
        return {"workspaces": strings(read_json(text), "packages")}
    if name == "pnpm-workspace.yaml":
        listed = re.search(r"(?ms)^packages:(.*?)(?=^\w|\Z)", re.sub(r"#.*", "", text))
        return {"workspaces": re.findall(r"[!\w.*@][^\s,'\"\]]*", listed[1] if listed else "")}
    if not re.search(r"[tj]sconfig", name) and '"compilerOptions"' not in text[:2000]:
        return None
    config = read_json(text)
    references = at(config, "references")
    return {
        "extends": strings(config, "extends"),
        "references": [
            each
            for reference in (references if isinstance(references, list) else ())
            for each in strings(reference, "path")
        ],
        "baseUrl": at(config, "compilerOptions", "baseUrl"),
        "paths": at(config, "compilerOptions", "paths"),
    }


def _package(data: dict[str, Any]) -> dict[str, Any]:
    versions = {name: str(each) for group in _GROUPS for name, each in table(data, group).items()}
    return {
        "name": "".join(strings(data, "name")),
        "publishes": [name for name in strings(data, "name") if name],
        "declares": names(versions),
        "links": {name: link[1] for name, each in versions.items() if (link := _LINK.match(each))},
        "workspaces": strings(data, "workspaces") + strings(data, "workspaces", "packages"),
    } | {key: data[key] for key in _ENTRIES if data.get(key) is not None}
