"""The `sourcette` command: running a command line, and turning errors into messages.

`group.py` is the click program, `commands/` its commands, and `options.py` and `output.py` what
they share. `grep/` stands apart: it takes ripgrep's flags, and a search is often over sooner than
click could be imported, so it is started from here without it.
"""

import gc
import io
import os
import sys

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError


def main() -> None:
    # Collections during imports and bulk work find next to nothing, and those at exit no use.
    gc.set_threshold(50_000)
    _write_utf8_to_pipes()
    status = run(sys.argv[1:])
    if sys.argv[1:2] == ["grep"]:
        sys.stderr.flush()
        os._exit(status)  # It has nothing to tidy, and unloading takes as long as a search.
    gc.freeze()
    sys.exit(status)


def _write_utf8_to_pipes() -> None:
    """Make output that is piped or saved the same everywhere.

    Windows would use its legacy code page, and stop at the first character that this lacks.
    A terminal keeps its own encoding, and shows such a character as an escape.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wants. Spare the flush at exit a second failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SourcetteError, OSError) as error:
        print(f"sourcette: {printable(str(error), prose=True)}", file=sys.stderr)
        return 2
    except OverflowError:
        print("sourcette: a number is too large; give a smaller one", file=sys.stderr)
        return 2
    except UnicodeEncodeError:
        print("sourcette: an argument or result is not valid text here; use UTF-8", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sourcette: cancelled; finished work is kept", file=sys.stderr)
        return 130
    return status


def _dispatch(arguments: list[str]) -> int:
    arguments = _with_command_first(arguments)
    if arguments[:1] == ["grep"]:
        from sourcette.cli import grep

        return grep.run(arguments[1:])
    from sourcette.cli.group import run_with_click

    return run_with_click(arguments)


def _with_command_first(arguments: list[str]) -> list[str]:
    """Move a `--db FILE` that comes before the command to just after it."""
    match arguments:
        case ["--db", file, command, *rest]:
            return [command, "--db", file, *rest]
        case [option, command, *rest] if option.startswith("--db="):
            return [command, option, *rest]
    return arguments
