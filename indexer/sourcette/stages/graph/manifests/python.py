"""pyproject.toml, setup.cfg, setup.py, Pipfile, requirements files and conda's environments.

`roots` are the folders in which the distribution's top-level modules lie.
"""

import ast
import configparser
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from sourcette.stages.graph.manifests.common.formats import (
    Unreadable,
    at,
    items,
    names,
    read_toml,
    read_yaml,
    string,
    strings,
    table,
)
from sourcette.stages.graph.manifests.common.requirements import (
    BUILD,
    DEVELOPMENT,
    OPTIONAL,
    RUNTIME,
    Requirement,
    declaring,
    is_for_development,
    line_of,
    words_in,
)
from sourcette.stages.graph.paths import folder_of, name_of

_REQUIREMENT = re.compile(
    r"\s*(?P<name>[A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*"
    r"(?:\(?(?P<version>[<>=!~][^;#\\)]*?)\s*)?(?:$|[;@#\\)]|--)"
    r"|.*[#&]egg=(?P<egg>[\w.-]+)"
)
_SELDOM_ASKED_FOR = """annotated-types asgiref blinker certifi chardet charset-normalizer h11 idna
itsdangerous markupsafe pycparser pydantic-core pyparsing six sniffio soupsieve sqlparse urllib3
werkzeug zipp"""
"""A list that pins several of these is the output of `pip freeze`."""
_COMPUTED = "it computes its requirements"
# Modules of other Python versions than the one that runs this.
_OTHER_STANDARD = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt
distutils imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau
telnetlib uu xdrlib __builtin__ __main__ ConfigParser Queue StringIO cPickle cStringIO httplib
urllib2 urlparse"""
STANDARD = sys.stdlib_module_names | frozenset(_OTHER_STANDARD.split())


def is_standard(name: str) -> bool:
    return name in STANDARD


def read(path: str, text: str) -> dict[str, Any] | None:
    name = name_of(path).lower()
    if name == "pyproject.toml":
        return _pyproject(read_toml(text), text)
    if name == "pipfile":
        data = read_toml(text)
        packages = _tabled(text, table(data, "packages"), RUNTIME, "[packages]")
        tools = _tabled(text, table(data, "dev-packages"), DEVELOPMENT, "[dev-packages]")
        return _manifest([], [*packages, *tools], []) | {"named": words_in(data.get("scripts"))}
    if name == "setup.cfg":
        return _setup_cfg(text)
    if name == "setup.py":
        return _setup_py(text)
    return _conda(text) if name.endswith((".yml", ".yaml")) else _requirements_file(path, text)


def _manifest(own: list[str], listed: Iterable[Requirement], roots: list[str]) -> dict[str, Any]:
    wanted = [each for each in listed if each.name != "python" and not each.name.endswith(".whl")]
    manifest = declaring(own[:1], wanted) | {"roots": roots}
    if not own and not manifest["declares"]:
        del manifest["requirements"]  # It only holds the settings of tools.
    return manifest


def _parsed(written: str, scope: str, line: int | None = None) -> Requirement | None:
    found = _REQUIREMENT.match(written)
    return found and Requirement(found["name"] or found["egg"], found["version"] or "", scope, line)


def _listed(text: str, lines: Iterable[str], scope: str, *headings: str) -> Iterator[Requirement]:
    for written in lines:
        if found := _parsed(written, scope):
            yield found._replace(line=line_of(text, written.strip(), *headings))


def _tabled(text: str, entries: dict[str, Any], scope: str, heading: str) -> Iterator[Requirement]:
    """Poetry and Pipenv map a name to its version, or to a table that has it."""
    for name, entry in entries.items():
        version = string(entry) or string(entry, "version")
        own_scope = OPTIONAL if scope == RUNTIME and at(entry, "optional") is True else scope
        yield Requirement(name, version.strip("*"), own_scope, line_of(text, name, heading))


def _extras(text: str, extras: dict[str, Any]) -> Iterator[Requirement]:
    for extra, lines in extras.items():
        scope = DEVELOPMENT if is_for_development(str(extra)) else OPTIONAL
        yield from _listed(text, strings(lines), scope, str(extra))


def _requirements_file(path: str, text: str) -> dict[str, Any]:
    # Only the file's name and its folder's say what it is for.
    is_tools = path.startswith(".") or is_for_development("/".join(path.split("/")[-2:]))
    lines = enumerate(text.split("\n"), 1)
    found = [_parsed(line, DEVELOPMENT if is_tools else RUNTIME, number) for number, line in lines]
    listed = [each for each in found if each]
    is_compiled = re.search(r"(?m)^[^\n#]*#\s*via\b|pip-compile|uv (?:pip compile|export)", text)
    pinned = {each.name.lower().replace("_", "-") for each in listed if "==" in each.version}
    if is_compiled or len(pinned.intersection(_SELDOM_ASKED_FOR.split())) >= 2:
        listed = [each._replace(loaded="listed by a resolver") for each in listed]
    home = ".." if name_of(folder_of(path)) == "requirements" else "."
    return declaring([], listed) | {"roots": [], "home": home}


def _conda(text: str) -> dict[str, Any] | None:
    if not re.search(r"(?m)^dependencies:", text):
        return None  # The name is common.
    entries = items(read_yaml(text), "dependencies")
    lines = [line.rpartition("::")[2] for line in strings(entries)]
    lines += [line for entry in entries for line in strings(entry, "pip")]
    listed = _listed(text, lines, RUNTIME, "dependencies")
    # An environment also holds compilers, programs and libraries of other languages.
    return _manifest([], [each._replace(loaded="part of an environment") for each in listed], [])


def _pyproject(data: dict[str, Any], text: str) -> dict[str, Any]:
    project, tool = table(data, "project"), table(data, "tool")
    poetry = table(tool, "poetry")
    tools = [
        *table(data, "dependency-groups").values(),
        *table(tool, "pdm", "dev-dependencies").values(),
        *(at(tool, name, "dev-dependencies") for name in ("uv", "rye")),
        *(
            at(environment, key)
            for environment in table(tool, "hatch", "envs").values()
            for key in ("dependencies", "extra-dependencies")
        ),
    ]
    listed = [
        *_listed(text, strings(project, "dependencies"), RUNTIME, "dependencies"),
        *_extras(text, table(project, "optional-dependencies")),
        *_listed(text, [line for group in tools for line in strings(group)], DEVELOPMENT),
        *_listed(text, strings(data, "build-system", "requires"), BUILD, "[build-system]"),
        *_tabled(text, table(poetry, "dependencies"), RUNTIME, "[tool.poetry.dependencies]"),
        *_tabled(text, table(poetry, "dev-dependencies"), DEVELOPMENT, "dev-dependencies"),
    ]
    for name, group in table(poetry, "group").items():
        scope = RUNTIME if name == "main" else DEVELOPMENT
        listed += _tabled(text, table(group, "dependencies"), scope, f"group.{name}")
    own = strings(project, "name") + strings(poetry, "name")
    manifest = _manifest(own, listed, _source_roots(tool))
    if "dependencies" in strings(project, "dynamic") and not poetry:
        manifest["incomplete"] = _COMPUTED
    entries = [project.get(key) for key in ("scripts", "entry-points")]
    commands = [at(tool, name, key) for name in tool for key in ("scripts", "tasks", "plugins")]
    scripts = [*table(project, "scripts").values(), *table(poetry, "scripts").values()]
    return manifest | {
        "named": words_in([list(tool), entries, commands]),
        "programs": _programs(strings(scripts)),
    }


def _programs(scripts: Iterable[str]) -> list[str]:
    """Return `shop/cli` for `shop = shop.cli:main`."""
    modules = re.findall(r"([\w.]+)\s*:\s*\w", "\n".join(scripts))
    return [module.replace(".", "/") for module in modules]


def _source_roots(tool: dict[str, Any]) -> list[str]:
    wheel = table(tool, "hatch", "build", "targets", "wheel")
    return [
        *strings(tool, "setuptools", "packages", "find", "where"),
        *strings(tool, "setuptools", "package-dir", ""),
        *(root for each in items(tool, "poetry", "packages") for root in strings(each, "from")),
        *(package.rpartition("/")[0] for package in strings(wheel, "packages")),
        *strings(wheel, "sources") + names(wheel, "sources"),
        *strings(tool, "pdm", "build", "package-dir"),
        *strings(tool, "maturin", "python-source"),
        *strings(tool, "uv", "build-backend", "module-root"),
        *strings(tool, "pytest", "ini_options", "pythonpath"),
        *strings(tool, "pytest", "pythonpath"),
    ]


def _setup_cfg(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text, "setup.cfg")
    except (configparser.Error, AttributeError) as error:
        raise Unreadable(" ".join(str(error).split())) from None
    data = {
        section: {key: (value or "").splitlines() for key, value in parser[section].items()}
        for section in parser.sections()
    }
    required = strings(data, "options", "install_requires")
    listed = [
        *_listed(text, required, RUNTIME, "install_requires"),
        *_listed(text, strings(data, "options", "tests_require"), DEVELOPMENT, "tests_require"),
        *_extras(text, table(data, "options.extras_require")),
    ]
    roots = strings(data, "options.packages.find", "where")
    roots += re.findall(r"(?m)^\s*=\s*(\S+)", "\n".join(strings(data, "options", "package_dir")))
    own = re.findall(r"[\w.-]+", " ".join(strings(data, "metadata", "name")))
    scripts = strings(data, "options.entry_points", "console_scripts")
    return _manifest(own, listed, roots) | {"programs": _programs(scripts)}


def _setup_py(text: str) -> dict[str, Any]:
    given, computed = _setup_arguments(text)
    listed = [
        *_listed(text, strings(given, "install_requires"), RUNTIME),
        *_listed(text, strings(given, "tests_require"), DEVELOPMENT),
        *_listed(text, strings(given, "setup_requires"), BUILD),
        *_extras(text, table(given, "extras_require")),
    ]
    manifest = _manifest(strings(given, "name"), listed, strings(given, "package_dir", ""))
    if computed & {"install_requires", "extras_require", None}:
        manifest |= {"incomplete": _COMPUTED, "requirements": manifest.get("requirements", [])}
    return manifest | {"programs": _programs(strings(given, "entry_points", "console_scripts"))}


def _setup_arguments(text: str) -> tuple[dict[str | None, Any], set[str | None]]:
    """Return the literal arguments of `setup()`, and the names of the others."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(str(error)) from None
    assigned = {ast.unparse(n.targets[0]): n.value for n in nodes if isinstance(n, ast.Assign)}
    extended = set(re.findall(r"(\w+)(?:\.append|\.extend|\.update| \+=|\[.*\] =)", text))
    given: dict[str | None, Any] = {}
    computed: set[str | None] = set()
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
            for keyword in node.keywords:
                value = keyword.value
                if isinstance(value, ast.Name):
                    computed.update([keyword.arg] if value.id in extended else [])
                    value = assigned.get(value.id, value)
                try:
                    literal = ast.literal_eval(value)
                except (ValueError, TypeError):
                    computed.add(keyword.arg)
                else:
                    given[keyword.arg] = _with_lists(literal)
    return given, computed


def _with_lists(literal: Any) -> Any:
    """Where setuptools wants a list it also takes a tuple, or one string of several lines."""
    if isinstance(literal, dict):
        return {key: _with_lists(value) for key, value in literal.items()}
    if isinstance(literal, str) and "\n" in literal:
        return literal.splitlines()
    return list(literal) if isinstance(literal, tuple) else literal
