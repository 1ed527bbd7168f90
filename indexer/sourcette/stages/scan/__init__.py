"""The files stage: which files a project has, and what each one is.

It has three steps, of which a search uses the first alone to see what has changed:

1. `survey` compares the disk with the index. It lists folders through `listing` and `walker`,
   within the project's `bounds`, and checks stored paths with `sweep` and `ignore_files`.
2. `stage` records the changes, through `tree` and `secret_files`. The tree can now be browsed.
3. `contents` reads each new or changed file once, for its digest, its `line_counts`, and its
   language and role (`classifying`).
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project

VERSION = 6
INPUTS: tuple[str, ...] = ()


def basis(project: Project, settings: Settings) -> str:
    """Every file is looked at again when the table of languages or the size limit changes."""
    from zlib import crc32

    from sourcette.core.kinds.languages import BY_NAME

    table = " ".join(f"{key} {each.name} {each.mime_type}" for key, each in BY_NAME.items())
    return f"{crc32(table.encode()):08x} {settings.max_text_bytes}"


def position(project: Project, settings: Settings) -> str:
    """A change of these settings is followed without reading every file as new."""
    return repr((settings.roles, settings.secrets))
