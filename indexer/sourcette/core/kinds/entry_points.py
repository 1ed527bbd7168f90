"""What languages, frameworks and people call, so that no code of the project has to name it.

Such an *entry point* is not dead, however unused it looks. Each row of `CONVENTIONS` describes
one kind. A definition matches a row if it matches every pattern that the row has.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Convention:
    kind: str
    path: str = ""
    """Searched for in the file's path."""
    name: str = ""
    """Matched against the end of the qualified name, from the start of one of its parts."""


MIGRATION, SCRIPT = "migration", "script"

CONVENTIONS = (
    Convention("special method", path=r"\.swift$", name=r"(de)?init|subscript|callAsFunction"),
    Convention("program", name=r"main|Main|init"),
    Convention("special method", name=r"__\w+|constructor|initialize|finalize"),
    Convention(MIGRATION, path=r"(?i)(^|/)(migrations?|db/migrate|alembic|seeds?)/"),
    Convention(SCRIPT, path=r"(^|/)(scripts?|bin|benchmarks?|benches)/|^(tools|extra|hack)/"),
    Convention(SCRIPT, path=r"(Benchmark|Example)s?\.\w+$"),
    Convention("controller", name=r"\w+(Controller|Mailer|Job)(\.[^_#.][^.]*)?"),
    Convention("command", path=r"(^|/)management/commands/"),
    Convention("hook", path=r"\.py$", name=r"(pytest_|visit_|do_|on_|clean_|validate_)\w+"),
    Convention("setting", path=r"(^|/)(settings|conf|config|urls|wsgi|asgi)(\.py$|/.*\.py$)"),
    Convention("page", path=r"(^|/)(pages|app|routes)/(.*/)?\+?(page|layout|route|server)\.\w+$"),
    Convention("page", path=r"(^|/)pages/.*\.[jt]sx?$", name=r"get(Static|ServerSide)\w+|config"),
    Convention("accessor", path=r"\.(java|kt|scala|groovy)$", name=r"(get|set|is)[A-Z]\w*"),
    Convention(
        "serialization",
        path=r"\.(java|kt)$",
        name=r"(read|write)(Object\w*|Resolve|Replace)|serialVersionUID",
    ),
    Convention("declaration", path=r"\.(d\.[cm]?ts|pyi)$"),
)

_PLAIN_DECORATORS = re.compile(
    r"(\w+\.)*(staticmethod|classmethod|property|cached_property|cache|lru_cache|dataclass|wraps"
    r"|contextmanager|final|overload|Deprecated|Obsolete|SuppressWarnings|Suppress|Nullable"
    r"|NotNull|JvmStatic|Throws|inline|derive|must_use|doc)"
)
"""Those that change or describe a definition, but register it nowhere."""


def entry_kind(path: str, qualified_name: str | None = None) -> str | None:
    """Return the kind of entry point that a definition is. With no name, that a whole file is."""
    for convention in CONVENTIONS:
        if convention.name and not re.search(rf"(^|\.)({convention.name})$", qualified_name or ""):
            continue
        if re.search(convention.path, path):
            return convention.kind
    return None


def may_register(decorator: str) -> bool:
    """Tell whether a decorator, annotation or attribute may hand its definition to a framework."""
    name = re.search(r"[\w.]+", decorator)
    return not (name and _PLAIN_DECORATORS.fullmatch(name[0]))
