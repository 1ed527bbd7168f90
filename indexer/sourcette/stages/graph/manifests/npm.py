"""package.json, lists of workspaces, import maps and lock files. See also `tsconfig`.

A package.json gives its `name`, its entry points under their own keys (`main`, `exports`, ...),
`links` from local packages to their folders, the globs of its `workspaces`, and the `commands`
that its scripts run.

Rails's config/importmap.rb and deno.json give `importmap`, from a bare name to what it stands
for. The first also gives `pinned_folders`, from a prefix to a folder below the application's root.
"""

import re
from typing import Any

from sourcette.stages.graph.manifests import tsconfig
from sourcette.stages.graph.manifests.common.formats import (
    names,
    read_json,
    read_yaml,
    string,
    strings,
    table,
)
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    OPTIONAL,
    PEER,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
    words_in,
)
from sourcette.stages.graph.manifests.common.scripts import (
    HASH_COMMENTS,
    literals,
    option,
    ruby_statements,
    uncommented,
)
from sourcette.stages.graph.paths import name_of

_BUILT_IN = """assert async_hooks buffer child_process cluster console constants crypto dgram
diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks
process punycode querystring readline repl stream string_decoder sys timers tls trace_events tty
url util v8 vm wasi worker_threads zlib assert/strict dns/promises fs/promises path/posix
path/win32 readline/promises stream/consumers stream/promises stream/web timers/promises
util/types"""
_STANDARD = frozenset(_BUILT_IN.split())
_SCOPES = {
    "dependencies": RUNTIME,
    "devDependencies": DEVELOPMENT,
    "peerDependencies": PEER,
    "optionalDependencies": OPTIONAL,
}
_ENTRIES = ("main", "module", "source", "types", "typings", "exports", "imports", "browser")
_NOT_SETTINGS = """name description keywords repository homepage bugs author overrides resolutions
pnpm peerDependenciesMeta workspaces catalog catalogs"""
_LINK = re.compile(r"(?:file:|link:|portal:|workspace:(?=\.))(.*)")
_COMMAND = re.compile(r"(?m)(?:^|[&|;]|\bnpx|\bcross-env)\s*(?:\w+=\S*\s+)*([a-z][\w-]*)")
_STARTED = re.compile(r"\b(?:node|nodemon|tsx|ts-node|bun)\s+(?:-\S+\s+)*([\w./-]*[./][\w-]+)")
_LOCK_FILES = (
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
)


def is_standard(name: str) -> bool:
    return name in _STANDARD or name.startswith(("node:", "bun:"))


def read(path: str, text: str) -> dict[str, Any] | None:
    name = name_of(path)
    if name == "package.json":
        return _package(table(read_json(text)), text)
    if name in _LOCK_FILES:
        return _lock_file(text)
    if name == "lerna.json":
        return {"workspaces": strings(read_json(text), "packages")}
    if name == "pnpm-workspace.yaml":
        data = read_yaml(text)
        return {"workspaces": strings(data, "packages"), "versions": _catalogs(data)}
    if name == "importmap.rb":
        return _pins(text)
    if name in ("deno.json", "deno.jsonc"):
        return _deno(read_json(text), text)
    return tsconfig.read(name, text)


def _package(data: dict[str, Any], text: str) -> dict[str, Any]:
    listed = [
        Requirement(name, string(data, group, name), scope, line_of(text, name, f'"{group}"'))
        for group, scope in _SCOPES.items()
        for name in names(data, group)
    ]
    # `catalog:` takes its version from the workspace's catalog.
    requirements = [
        each._replace(version="") if each.version.startswith("catalog:") else each
        for each in listed
    ]
    scripts = "\n".join(map(str, table(data, "scripts").values()))
    settings = data.keys() - {*_SCOPES, *_NOT_SETTINGS.split()}
    manifest = declaring([string(data, "name")], requirements) | {
        "versions": _catalogs(data) | _catalogs(data.get("workspaces")),
        "named": words_in({key: data[key] for key in settings}),
        "commands": sorted(set(_COMMAND.findall(scripts))),
        "programs": _programs(data),
        "name": string(data, "name"),
        "links": {each.name: link[1] for each in listed if (link := _LINK.match(each.version))},
        "workspaces": strings(data, "workspaces") + strings(data, "workspaces", "packages"),
    }
    return manifest | {key: data[key] for key in _ENTRIES if data.get(key) is not None}


def _programs(data: dict[str, Any]) -> list[str]:
    commands = [*strings(data, "bin"), *strings(list(table(data, "bin").values()))]
    return commands + _STARTED.findall(string(data, "scripts", "start"))


def _catalogs(holder: Any) -> dict[str, str]:
    catalogs = [*table(holder, "catalogs").values(), table(holder, "catalog")]
    return {name: string(catalog, name) for catalog in catalogs for name in names(catalog)}


def _lock_file(text: str) -> dict[str, Any] | None:
    """Only the peers matter, and a pattern finds them far sooner than a parser of YAML would."""
    if "# yarn lockfile v1" in text[:200] or re.search(r'"lockfileVersion": 1,\s*"req', text[:999]):
        return None  # These formats do not record peers.
    peers = set()
    for inside in re.findall(r'"peerDependencies":\s*\{([^{}]*)', text):
        peers.update(re.findall(r'"([^"]+)"\s*:', inside))
    for _, inside in re.findall(r"(?m)^( +)peerDependencies:\n((?:\1 .*\n?)+)", text):
        peers.update(re.findall(r"""(?m)^ +["']?([^\s"':]+)""", inside))
    return {"needed": sorted(peers)}


def _pins(text: str) -> dict[str, Any]:
    requirements, importmap, folders = [], {}, {}
    lines = text.split("\n")
    for line, statement, _ in ruby_statements(uncommented(text, HASH_COMMENTS)):
        first = "".join(literals(statement)[:1])
        if statement.startswith("pin_all_from"):
            folders[option(statement, "under")] = first
        elif re.match(r"pin[ (]", statement):
            importmap[first] = option(statement, "to") or f"{first}.js"
            version = "".join(re.findall(r"@(\d[\w.-]*)", lines[line - 1])[:1])
            requirements.append(Requirement(_package_of(first), version, RUNTIME, line, "pinned"))
    extras = {"importmap": importmap, "pinned_folders": folders, "home": ".."}
    return declaring([], requirements) | extras | {"incomplete": "gems add pins of their own"}


def _deno(data: Any, text: str) -> dict[str, Any]:
    importmap = {name: string(data, "imports", name) for name in names(data, "imports")}
    requirements = [
        Requirement(_package_of(name), target, RUNTIME, line_of(text, name, '"imports"'), "pinned")
        for name, target in importmap.items()
        if not target.startswith((".", "/"))
    ]
    return declaring([string(data, "name")], requirements) | {"importmap": importmap}


def _package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
