"""How another program starts this installation of sourcette."""

import os
import sys

from sourcette.core.programs import find_program


def launcher() -> list[str]:
    """Return a command that needs neither a PATH nor an active environment."""
    name = "sourcette.exe" if os.name == "nt" else "sourcette"
    script = os.path.join(os.path.dirname(sys.executable), name)
    if find_program(script):
        return [script]
    # -P keeps the working directory, which may be any project, off the import path.
    return [sys.executable, "-P", "-m", "sourcette"]
