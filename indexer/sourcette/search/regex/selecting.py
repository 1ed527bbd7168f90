"""Applying `-g`, `-t` and the like exactly as ripgrep does: by asking it to list files."""

from __future__ import annotations

import os

from sourcette.search.regex.flags import spell
from sourcette.search.regex.process import Process, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.search.regex.request import Request


def selected_names(program: str | None, request: Request, cwd: str, folder: str) -> set[bytes]:
    """Return what the request's flags select below `folder`, as paths relative to that.

    Globs are relative to `cwd`. The caller keeps only indexed files, so that a glob never
    brings back an ignored one.
    """
    if program is None:
        from sourcette.search.regex.fallback.walk import walk_without_ripgrep

        return walk_without_ripgrep(request, cwd, folder)
    flags = spell([*request.selecting, ("hidden" if request.hidden else "no-hidden", None)])
    start = "./" if folder in ("", ".") else os.path.join(folder, "")
    own = ["--no-config", "--files", "--null", "--no-messages", "--path-separator=/"]
    job = Process([os.fsencode(part) for part in (program, *own, *flags, "--", start)], cwd)
    try:
        status, errors = job.wait(), job.errors.read()
        listed = job.output.read()
    finally:
        job.close()
    if status == 2 and errors and not listed and b"No files were searched" not in errors:
        raise refusal(errors)
    skip = len(os.fsencode(start))
    return {name[skip:] for name in listed.split(b"\0")}
