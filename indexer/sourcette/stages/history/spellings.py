"""File names that git spells differently from the disk.

An accent can be stored with its letter (NFC) or after it (NFD). On macOS git records every name
in the first form, whichever the disk has. History is filed under the disk's spelling.
"""

import unicodedata

from sourcette.stages.history.git import Repository
from sourcette.store.run import Run

_PRECOMPOSES = ("config", "--bool", "--default", "false", "core.precomposeUnicode")


def disk_spellings(run: Run, repository: Repository) -> dict[str, str]:
    """Return the indexed paths that git spells otherwise, each under git's spelling."""
    rows = run.db.execute(
        "SELECT path FROM files WHERE project = ? AND length(CAST(path AS BLOB)) > length(path)",
        (run.project.name,),
    )
    beyond_ascii = {path for (path,) in rows}
    spellings = {
        composed: path
        for path in sorted(beyond_ascii)
        if (composed := unicodedata.normalize("NFC", path)) not in beyond_ascii
    }
    return spellings if spellings and repository.ask(*_PRECOMPOSES) == "true" else {}
