"""From a notebook and an index to a finished report."""

import json
import warnings
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import nbformat
from nbformat import NotebookNode

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.folders import replace_file
from sourcette.core.reporter import Reporter
from sourcette.index import Index
from sourcette.queries.asking import list_projects
from sourcette.report.running.catalog import shipped
from sourcette.report.running.kernel import execute
from sourcette.report.running.page import render_page
from sourcette.report.running.parameters import Parameters

_nbformat: Any = nbformat  # Its functions have no annotations.


def run_report(path: Path, output: Path, parameters: Parameters, reporter: Reporter) -> None:
    """Run the notebook at `path` and write `output`, which a failure leaves as it was."""
    _check_output(output)
    with Index(parameters.index, reporter=reporter).connect() as db:
        names = [project.name for project in list_projects(db, parameters.project)]
    notebook = read_notebook(path)
    total = len(notebook.cells)
    # Ours run in an empty folder, because the working directory may be an indexed project,
    # whose modules the kernel would import in place of ours.
    folder = None if path in shipped().values() else path.resolve().parent
    execute(notebook, path.name, parameters, folder, lambda n: reporter.progress("cells", n, total))
    reporter.progress("cells", total, total)
    if output.suffix.lower() == ".ipynb":
        text = _nbformat.writes(notebook)
    else:
        text = render_page(notebook, f"{path.stem}: {names[0]}" if len(names) == 1 else path.stem)
    replace_file(str(output), text.encode(errors="replace") + b"\n")


def _check_output(output: Path) -> None:
    if output.suffix.lower() not in (".html", ".htm", ".ipynb"):
        raise SourcetteError(f"cannot write a report as {output}; end --output in .html or .ipynb")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    try:
        TemporaryFile(dir=folder).close()
        cause = "it is a folder" if output.is_dir() else None
    except OSError as error:
        cause = error.strerror
    if cause:
        raise SourcetteError(f"cannot write {output}: {cause}; choose another place with --output")


def read_notebook(path: Path) -> NotebookNode:
    """Return a valid Python notebook in the current format, or say what is wrong with it."""
    text = decode(path.read_bytes())
    remedy = "`sourcette report --copy DIR` gives notebooks to start from"
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: not JSON ({error.msg})" if text.strip() else "it is empty"
        raise SourcetteError(f"{path} is not a notebook: {cause}; {remedy}") from None
    if not isinstance(document, dict) or "nbformat" not in document:
        raise SourcetteError(f"{path} is not a notebook: it has no `nbformat` key; {remedy}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Cells without an id are given one.
            notebook: NotebookNode = _nbformat.convert(_nbformat.reader.reads(text), 4)
            nbformat.validate(notebook, relax_add_props=True)
    except (nbformat.ValidationError, ValueError, LookupError, TypeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        raise SourcetteError(f"{path} is not a valid notebook: {cause}; {remedy}") from None
    language = str(notebook.metadata.get("kernelspec", {}).get("language", "python"))
    if not language.lower().startswith("python"):
        raise SourcetteError(f"{path} is written in {language}; reports run Python notebooks")
    return notebook
