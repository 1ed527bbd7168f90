"""The notebooks that come with sourcette."""

import json
import shlex
from difflib import get_close_matches
from pathlib import Path

from sourcette.core.errors import SourcetteError


def shipped() -> dict[str, Path]:
    """Return each report's notebook by name, `overview` first."""
    package = Path(__file__).parents[1]
    installed = package / "notebooks"
    folder = installed if installed.is_dir() else package.parents[2] / "notebooks"
    paths = sorted(folder.glob("*.ipynb"), key=lambda path: (path.stem != "overview", path.stem))
    return {path.stem: path for path in paths}


def question(notebook: Path) -> str:
    """Return the line in which a shipped notebook says what it answers."""
    return str(json.loads(notebook.read_bytes())["metadata"]["sourcette"]["answers"])


def locate_notebook(name: str) -> Path:
    """Return the notebook of the report called `name`, or else the file at that path."""
    reports = shipped()
    if name in reports:
        return reports[name]
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if path.suffix or path.name != name:
        raise SourcetteError(f"no notebook at {name}; give the path of an .ipynb file")
    close = get_close_matches(name, reports, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(reports)}"
    raise SourcetteError(f"no report {name!r}; {hint}")


def copy_notebooks(notebooks: list[Path], folder: Path) -> list[Path]:
    """Copy notebooks into `folder`, unless that would replace one that has been edited."""
    copies = {folder / notebook.name: notebook.read_bytes() for notebook in notebooks}
    for target, content in copies.items():
        if target.exists() and target.read_bytes() != content:
            raise SourcetteError(
                f"{shlex.quote(str(target))} exists and differs, so nothing was copied; "
                "move it away or choose another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    for target, content in copies.items():
        target.write_bytes(content)
    return list(copies)
