"""What languages, frameworks and people call, so that no code of the project has to name it.

Such an *entry point* is not dead, however unused it looks, and the places where programs start
lead the reading order. Each row of `CONVENTIONS` describes one kind: a definition matches a row
if it matches every pattern that the row has, and the first such row counts. To teach sourcette
another framework's custom, add a row.

Two kinds are read from the code itself: the handlers of HTTP routes are in the table `routes`,
and the programs that a manifest names are under its key `programs`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Convention:
    kind: str
    path: str = ""
    """Searched for in the file's path."""
    name: str = ""
    """Matched against the end of the qualified name, from the start of one of its parts."""
    decorator: str = ""
    """Matched against the last part of the name of a decorator, an annotation or an attribute."""
    modifier: str = ""
    is_of_file: bool = False
    """A file of this name is where things start if nothing else uses it. That says nothing about
    the definitions in it, so only `start_kind` looks at such a row."""


PROGRAM, APPLICATION, LIBRARY = "program", "application", "library"
"""A program starts at a function or a file. An application is one whose framework finds the rest
of the code, so that it names little itself. A library's file gathers what its users may call."""
MIGRATION, SCRIPT, PAGE = "migration", "script", "page"

_JVM = r"\.(java|kt|scala|groovy)$"
_JS = r"\.([cm]?[jt]sx?|vue|svelte)$"

CONVENTIONS = (
    # Where programs and libraries start
    Convention("special method", r"\.swift$", r"(de)?init|subscript|callAsFunction"),
    Convention(APPLICATION, decorator="SpringBootApplication|HiltAndroidApp|UIApplicationMain"),
    Convention(PROGRAM, name="main|Main|init|wmain|w?WinMain|DllMain"),
    Convention(PROGRAM, r"(?i)(^|/)(__main__|main|program|app|application|cli|server)\.\w+$",
               is_of_file=True),
    Convention(LIBRARY, r"(^|/)(__init__\.py|index\.[cm]?[jt]sx?|lib\.rs|init\.lua)$",
               is_of_file=True),
    # What is run once, or by those who work on the project
    Convention(MIGRATION, r"(?i)(^|/)((\w+[-_])?migrations|migration|db/migrate|alembic|seeds?)/"),
    Convention(SCRIPT, r"(^|/)(scripts?|bin|bench\w*)/|^(tools|dev|extra|hack|contrib|ci|build)/"),
    Convention(SCRIPT, r"(Benchmark|Example)s?\.\w+$|\.rake$|(^|/)magefile\.go$"),
    Convention(SCRIPT, r"(^|/)project/[^/]+\.scala$"),
    # What the language calls
    Convention("special method", name=r"__\w+|constructor|initialize|finalize"),
    Convention("special method", r"\.py$", r"_[a-z]\w*[a-z]_"),  # Of Jupyter and of enums.
    Convention("special method", r"\.rb$", r"method_missing|respond_to_missing\?|coerce"),
    Convention("special method", r"\.scala$", r"(un)?apply(Seq)?|update|(flatM|m)ap|foreach"),
    Convention("special method", r"\.scala$", r"withFilter|unary_.+|\w+Dynamic(Named)?"),
    Convention("special method", r"\.dart$", "call|toJson|noSuchMethod"),
    Convention("special method", r"\.mm?$", "load|dealloc"),
    Convention("override", modifier="override|virtual|abstract|open"),
    Convention("override", decorator="[oO]verride|impl"),
    Convention("foreign function", modifier="extern|native|external"),
    Convention("declaration", r"\.(d\.[cm]?ts|pyi)$"),
    Convention("accessor", _JVM, r"(get|set|is)[A-Z]\w*"),
    Convention("serialization", _JVM, r"(read|write)(Object\w*|Resolve|Replace)|serialVersionUID"),
    # What frameworks call
    Convention("controller", name=r"\w+(Controller|Mailer|Job)(\.[^_#.][^.]*)?"),
    Convention("controller", r"/controllers/.*[_-]controller\.[jt]s$"),
    Convention("command", r"(^|/)management/commands/"),
    Convention("command", decorator="command|group|task|shared_task|Command|AsCommand"),
    Convention("fixture", decorator=r"fixture|(Before|After)(Each|All|Class)?|SetUp|TearDown"),
    Convention("fixture", name=r"(set[uU]p|tear[dD]own)(Class|Module|_\w+)?"),
    Convention("hook", r"\.py$", r"(pytest_|visit_|do_|on_|clean_|validate_)\w+"),
    Convention("hook", r"(^|/)(middleware|context_processors|signals|templatetags/\w+)\.py$"),
    Convention("hook", r"\.(php|rb)$",
               r"\w+(Policy|Observer|Channel|Procedure|Resolver|Serializer|Listener)(\.[^.]+)?"),
    Convention("view", r"_web/(views|templates|components|controllers/\w+_html)/.*\.ex$"),
    Convention("helper", r"(^|/)app/helpers/.*\.rb$", r"\w+_(path|url)"),
    Convention("lifecycle method", r"\.rb$", r"included|extended|inherited|prepended|perform"),
    Convention("lifecycle method", r"\.cs$", r"Configure(Services)?|Invoke(Async)?|On[A-Z]\w+"),
    Convention("lifecycle method", r"\.php$", r"boot(ed)?|register|handle|(scope|get|set)[A-Z]\w+"),
    Convention("accessor", r"(^|/)Entity/.*\.php$", r"(add|remove|is|has)[A-Z]\w+"),
    # GObject's macros put these names together.
    Convention("lifecycle method", r"\.(c|cc|cpp)$", r"\w+_init|_[A-Z]\w+"),
    Convention("lifecycle method", _JS, r"ng[A-Z]\w+|on(Module|Application)\w+|(de)?activate"),
    Convention("lifecycle method", _JS, r"component(Did|Will)\w+|shouldComponentUpdate"),
    Convention("setting", r"(^|/)(settings|conf|config|urls|wsgi|asgi)(\.py$|/.*\.py$)"),
    Convention("setting", r"(^|/)(gunicorn|locustfile|fabfile)[\w.-]*\.py$"),
    Convention("setting", r"(^|/)config/.*\.(rb|exs)$"),
    Convention(PAGE, r"(^|/)(pages|app|routes)/(.*/)?\+?(page|layout|route|server)\.[\w.]+$"),
    Convention(PAGE, r"(^|/)app/(.*/)?(not-found|(global-)?error|loading|default)\.[jt]sx$"),
    Convention(PAGE, r"(^|/)pages/.*\.[jt]sx?$", r"get(Static|ServerSide)\w+|config"),
)  # fmt: skip

_PLAIN_DECORATORS = re.compile(
    r"staticmethod|classmethod|property|cached_property|cache|lru_cache|dataclass|wraps"
    r"|contextmanager|final|overload|Deprecated|Obsolete|SuppressWarnings|Suppress|Nullable"
    r"|NotNull|Jvm(Static|Field|Name|Overloads)|Throws|CanIgnoreReturnValue|inline|derive|must_use"
    r"|doc|cfg|allow|MainActor|discardableResult|available|inlinable|[oO]verride"
)
"""Those that change or describe a definition, but register it nowhere."""


def entry_kind(
    path: str,
    qualified_name: str | None = None,
    decorators: Sequence[str] = (),
    modifiers: str = "",
) -> str | None:
    """Return the kind of entry point that a definition is. With no name, that all in a file are."""
    fitting = _fitting_anywhere(qualified_name or "", tuple(decorators), modifiers)
    return next((each.kind for each in fitting if re.search(each.path, path)), None)


@lru_cache(1024)  # Every file is asked about with no name.
def _fitting_anywhere(name: str, decorators: tuple[str, ...], modifiers: str) -> list[Convention]:
    marks = list(map(_decorator_name, decorators))
    return [
        each
        for each in CONVENTIONS
        if not each.is_of_file
        and (not each.name or re.search(rf"(^|\.)({each.name})$", name))
        and (not each.decorator or any(re.fullmatch(each.decorator, mark) for mark in marks))
        and (not each.modifier or re.search(rf"\b({each.modifier})\b", modifiers))
    ]


def start_kind(path: str) -> str | None:
    """Return `PROGRAM` or `LIBRARY` if a file is named as those are at which one starts."""
    named = (each for each in CONVENTIONS if each.is_of_file and re.search(each.path, path))
    return next((each.kind for each in named), None)


def may_register(decorator: str) -> bool:
    """Tell whether a decorator, annotation or attribute may hand its definition to a framework."""
    return not _PLAIN_DECORATORS.fullmatch(_decorator_name(decorator))


def _decorator_name(decorator: str) -> str:
    name = re.search(r"[\w.]+", decorator)
    return name[0].rpartition(".")[2] if name else ""
