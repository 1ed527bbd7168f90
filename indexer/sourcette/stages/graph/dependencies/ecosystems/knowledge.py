"""What is known of particular packages: one TOML file in `known` for each ecosystem.

Most packages are imported by their own name. What cannot be derived is in the ecosystem's TOML
file. Names there are separated by white space, and those of packages may be globs.

    hosted         import names that a runtime or build tool provides
    [provides]     a package = its import names
    [parts]        a framework = the import names of the packages that it consists of
    [loaded]       how they are used without an import = packages
    [companions]   a package = the packages that it loads if they are installed

To teach it a package, add a line there and a case to tests/graph/packages/finding_cases.txt.
"""

import fnmatch
import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any


@cache
def knowledge(ecosystem: str) -> dict[str, Any]:
    file = files(__package__) / "known" / f"{ecosystem}.known.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}


@lru_cache(20_000)
def look_up(ecosystem: str, section: str, package: str) -> tuple[str, ...]:
    return tuple(
        name
        for packages, names in knowledge(ecosystem).get(section, {}).items()
        if is_among(package, packages)
        for name in names.split()
    )


def is_among(package: str, packages: str) -> bool:
    names, globs = _names_and_globs(packages)
    return package in names or bool(globs and globs.fullmatch(package))


@cache
def _names_and_globs(written: str) -> tuple[frozenset[str], re.Pattern[str] | None]:
    globs = [fnmatch.translate(word) for word in written.split() if "*" in word]
    return frozenset(written.split()), re.compile("|".join(globs)) if globs else None
