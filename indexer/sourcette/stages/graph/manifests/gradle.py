"""Gradle's build scripts and version catalogs.

A script asks for a catalog's library by an accessor, such as `libs.okio.core`. That is the name of
its `Requirement` here, and a catalog's `accessors` give the names and versions that it stands for.
"""

import re
from collections.abc import Iterator
from typing import Any

from sourcette.stages.graph.manifests.common.formats import read_toml, string, strings, table
from sourcette.stages.graph.manifests.common.requirements import (
    BUILD,
    CATALOG,
    DEVELOPMENT,
    PEER,
    RUNTIME,
    Requirement,
    declaring,
    line_at,
    line_of,
)
from sourcette.stages.graph.manifests.common.scripts import C_COMMENTS, bracketed, uncommented
from sourcette.stages.graph.paths import name_of

_LIBRARY = re.compile(
    r"""["'](?P<name>[A-Za-z][\w.-]*:[A-Za-z][\w.-]*)(?::(?P<version>[^"'\s:@]*)[^"'\s]*)?["']"""
    r"""|group\s*[:=]\s*["'](?P<group>[\w.-]+)["']\s*,\s*name\s*[:=]\s*["'](?P<artifact>[\w.-]+)"""
    r"""(?:["']\s*,\s*version\s*[:=]\s*["'](?P<named_version>[^"']*))?"""
    r"""|\bkotlin\(\s*"(?P<kotlin>[\w-]+)"""
    r"""|\b(?P<accessor>\w*[lL]ibs\.(?!versions\b|plugins\b|find)[\w.]+)"""
)
_SIBLING = re.compile(r"""\bproject\(\s*(?:path\s*[:=]\s*)?["']([^"']+)|\bprojects\.([\w.]+)""")
_PLUGIN = re.compile(r"""\b(?:id|plugin)\s*[(:=]?\s*["']([\w-]+\.[\w.-]+)["']""")
_CONFIGURATION = re.compile(r"""(?m)(?:^|[{;])\s*["']?([a-z]\w+)(?:["']?\(|[ \t])""")
_VARIABLE = re.compile(r"""(\w+)\s*=\s*["'](\d[\w.+-]*)["']""")
_TEST_SOURCES = r"\b\w+Test(?:\.dependencies| by \w+)?\s*\{"
_UNREAD = re.compile(
    r"(?m)^\s*(?:\w+I|i)mplementation[ (]+(?![\s\"'(]|[\w.]*[lL]ibs\b|group\b|project|kotlin\b"
    r"|platform|enforcedPlatform|testFixtures|gradle|localGroovy)"
)


def read(path: str, text: str) -> dict[str, Any]:
    code = uncommented(text, C_COMMENTS)
    groups = re.findall(r"""(?m)^\s*group\s*=?\s*["']([\w.-]+)["']""", code)
    manifest = declaring(groups[:1], _requirements(code)) | {
        "properties": dict(_VARIABLE.findall(code)),
        "plugins": _PLUGIN.findall(code),
        "siblings": [
            re.split(r"[:.]", quoted or accessor)[-1] for quoted, accessor in _SIBLING.findall(code)
        ],
    }
    if _UNREAD.search(code):
        manifest["incomplete"] = "the build script computes some of its dependencies"
    if name_of(path).lower() not in ("build.gradle", "build.gradle.kts"):
        # Any project of the build may apply a convention plugin or a shared script.
        shared = re.search(r"(?:^|/)((?:buildSrc|build-logic|gradle)/.*)", path)
        manifest["home"] = "/".join([".."] * shared[1].count("/")) if shared else "."
        if not manifest["requirements"]:
            del manifest["requirements"]
    return manifest


def _requirements(code: str) -> Iterator[Requirement]:
    for_tests = [
        range(found.end(), found.end() + len(inside))
        for found, inside in bracketed(code, _TEST_SOURCES)
    ]
    for block, inside in bracketed(code, r"\bdependencies\s*\{"):
        for found in _LIBRARY.finditer(code, block.end(), block.end() + len(inside)):
            line_start = code.rfind("\n", 0, found.start()) + 1
            # A list of libraries may go on over several lines after its configuration.
            before = code[max(block.end() - 1, found.start() - 500) : found.start()]
            heads = _CONFIGURATION.findall(before)
            configuration = heads[-1].lower() if heads else ""
            if configuration == "exclude" or "project(" in code[line_start : found.start()]:
                continue
            is_test = any(found.start() in each for each in for_tests)
            loaded = ""
            if "runtimeonly" in configuration:
                loaded = "needed only at run time"
            elif "latform(" in code[line_start : found.start()]:
                loaded = "a list of versions"
            version = found["version"] or found["named_version"] or ""
            scope = DEVELOPMENT if is_test else _scope(configuration)
            yield Requirement(_name(found), version, scope, line_at(code, found.start()), loaded)


def _name(found: re.Match[str]) -> str:
    if found["accessor"]:
        return re.sub(r"\.(?:get|asProvider)$", "", found["accessor"]).lower()
    if found["kotlin"]:
        return f"org.jetbrains.kotlin:kotlin-{found['kotlin']}"
    return found["name"] or f"{found['group']}:{found['artifact']}"


def _scope(configuration: str) -> str:
    if configuration == "classpath":
        return BUILD
    if re.search(r"test|debug|development|processor|kapt|ksp|lint|checkstyle|jmh", configuration):
        return DEVELOPMENT
    return PEER if re.search(r"compileonly|provided", configuration) else RUNTIME


def read_catalog(path: str, text: str) -> dict[str, Any]:
    data, catalog = read_toml(text), name_of(path).partition(".")[0]
    libraries = {}
    for alias, entry in table(data, "libraries").items():
        written = string(entry) or string(entry, "module")
        written = written or f"{string(entry, 'group')}:{string(entry, 'name')}"
        group, artifact, version, *_ = *written.split(":"), "", ""
        if not artifact:
            continue
        reference = string(entry, "version", "ref")
        version = version or _version(data, "versions", reference) or _version(entry, "version")
        line = line_of(text, alias, "[libraries]")
        libraries[_accessor(alias)] = Requirement(f"{group}:{artifact}", version, CATALOG, line)
    accessors = {f"{catalog}.{alias}": [each[:2]] for alias, each in libraries.items()}
    for bundle, aliases in table(data, "bundles").items():
        members = [libraries.get(_accessor(alias)) for alias in strings(aliases)]
        accessors[f"{catalog}.bundles.{_accessor(bundle)}"] = [each[:2] for each in members if each]
    return declaring([], libraries.values()) | {
        "plugins": [
            string(entry, "id") or string(entry).partition(":")[0]
            for entry in table(data, "plugins").values()
        ],
        "accessors": {accessor.lower(): members for accessor, members in accessors.items()},
        "home": ".." if path.lower().split("/")[-2:-1] == ["gradle"] else ".",
    }


def _accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)


def _version(holder: Any, *keys: str) -> str:
    rich = (string(holder, *keys, kind) for kind in ("strictly", "require", "prefer"))
    return string(holder, *keys) or next(filter(None, rich), "")
