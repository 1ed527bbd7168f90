"""`-g` and `-t` without ripgrep. Types are those of the language table."""

import os
from pathlib import Path

import ignore

from sourcette.core.errors import PatternError
from sourcette.core.kinds.languages import BY_NAME, LANGUAGES, Language, language_of
from sourcette.search.regex.request import Request


def walk_without_ripgrep(request: Request, cwd: str, folder: str) -> set[bytes]:
    for name, _ in request.selecting:
        if name not in ("glob", "type", "type-not"):
            raise PatternError(f"--{name} needs ripgrep, which was not found; install it")
    wanted, unwanted = ({_language(t) for t in request.values(f)} for f in ("type", "type-not"))
    base = Path(cwd).absolute()
    start = Path(os.path.normpath(base / folder))
    try:
        globs = ignore.overrides.OverrideBuilder(base)
        for glob in request.values("glob"):
            globs.add(glob)
        builder = ignore.WalkBuilder(start).overrides(globs.build()).hidden(not request.hidden)
        paths = [entry.path() for entry in builder.build()]
    except (ignore.Error, ignore.IOError) as error:
        raise PatternError(str(error)) from None
    return {
        os.fsencode(path.relative_to(start).as_posix())
        for path in paths
        if (language := language_of(path.name)) not in unwanted
        and (not wanted or language in wanted)
    }


def _language(name: str) -> Language:
    found = LANGUAGES.get(name) or BY_NAME.get("." + name)
    if found is None:
        raise PatternError(f"unrecognized file type: {name}")
    return found
