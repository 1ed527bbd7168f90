"""Each shipped notebook, run on the sample in a real kernel, and on other indexes in process."""

import ast
import gzip
import html
import re
from pathlib import Path

import nbformat
import pytest

from sourcette import Index, report
from sourcette.core.reporter import Reporter
from sourcette.report import charts
from sourcette.report.running.catalog import shipped
from sourcette.report.running.page import render_page
from sourcette.report.running.parameters import Parameters
from sourcette.report.running.runner import run_report
from trees import REPOSITORY, write_tree

KNOWN_IN_SAMPLE = {
    "overview": [
        "orders and billing for a small bookshop",
        "data has 53 files",
        "lines of Python",
        "The most used file is shop/money.py",
        "There is 1 dependency cycle at run time, of 3 files",
    ],
    "architecture": [
        "There is 1 dependency cycle at run time. It has 3 files",
        "shop/orders/order.py → shop/billing/invoice.py",
        "It breaks if",
        "Resolution 0.25",
    ],
    "hotspots": [
        "The index has no git history.",
        "shop/billing/export_refunds.py and shop/billing/export_sales.py",
        "no test names",
    ],
    "dependencies": [
        "1 package is imported but not declared: requests.",
        "1 package is declared, with no import found: redis.",
    ],
    "audit": [
        r"format_price\( matches 5 lines in 5 files",
        "TODO matches 4 lines in 4 files",
        "# TODO: reserve the stock before charging the card.",
    ],
    "changes": [
        "5 files were added, 1 removed and 2 edited",
        "Newly imported: requests.",
        "No longer imported: httplib2.",
        "There is 1 new dependency cycle",
    ],
    "brief": [
        "orders and billing for a small bookshop",
        "A dependency cycle",
        "has no git history",
    ],
    "people": ["The index has no git history."],
    "evolution": ["There is only one snapshot so far"],
    "explore": ["The index holds 53 files", "files on the map", "Money is called from"],
}


def run(name, index, earlier, folder):
    output = folder / "report.ipynb"
    parameters = Parameters(index.location, None, (r"format_price\(", "TODO"), earlier.location)
    run_report(shipped()[name], output, parameters, Reporter())
    notebook = nbformat.read(output, 4)
    nbformat.validate(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result"}, outputs
    return render_page(notebook, name)


def words(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<main>")[2]))


def test_these_are_the_reports():
    assert set(shipped()) == set(KNOWN_IN_SAMPLE)


@pytest.mark.parametrize("name", KNOWN_IN_SAMPLE)
def test_a_notebook_is_valid_and_has_short_cells_without_outputs(name):
    notebook = nbformat.read(shipped()[name], 4)
    nbformat.validate(notebook)
    for cell in notebook.cells:
        assert not cell.get("outputs") and not cell.get("execution_count")
        assert len(cell.source.splitlines()) <= 12


@pytest.mark.parametrize("name", KNOWN_IN_SAMPLE)
def test_a_report_finds_what_is_in_the_sample(name, sample, earlier_sample, tmp_path):
    before = Path(sample.location).read_bytes()
    page = run(name, sample, earlier_sample, tmp_path)
    text = words(page)
    assert [finding for finding in KNOWN_IN_SAMPLE[name] if finding not in text] == []
    assert 'class="findings"' in page.partition("<svg")[0]
    assert "<svg" in page or name in ("brief", "people", "evolution"), "these draw only history"
    assert not re.findall(r'(?:src|href)="(?!#|data:)|url\((?!#)|@import|<script|<link', page)
    assert str(Path(sample.location).parent) not in page
    assert Path(sample.location).read_bytes() == before


@pytest.fixture
def shown(monkeypatch):
    """Run a notebook's cells here, far quicker than a kernel would, and return what they show."""

    def run_cells(name, index, project=None):
        for variable, value in Parameters(index, project, (), index).environment().items():
            monkeypatch.setenv(variable, value)
        names, outputs = {}, []
        for cell in nbformat.read(shipped()[name], 4).cells:
            if cell.cell_type == "code":
                *statements, last = ast.parse(cell.source).body
                exec(compile(ast.Module(statements, []), name, "exec"), names)
                if isinstance(last, ast.Expr):
                    value = eval(ast.unparse(last), names)
                    outputs.append(getattr(value, "_repr_svg_", None) or value._repr_html_)
                else:
                    exec(ast.unparse(last), names)
        return "\n".join(display() for display in outputs)

    return run_cells


@pytest.mark.parametrize("name", KNOWN_IN_SAMPLE)
def test_a_report_on_an_empty_project_says_so(name, empty, shown):
    page = shown(name, empty.location)
    assert "The index has no files." in page
    assert "<svg" not in page


@pytest.fixture(scope="module")
def two_projects(tmp_path_factory):
    """Each imports a package of the other's."""
    folder = tmp_path_factory.mktemp("two")
    index = Index(folder / "index.db")
    for name, own, other in (("mine", "kit", "tool"), ("zebra", "tool", "kit")):
        files = {
            "pyproject.toml": f'[project]\nname = "{own}"\n',
            f"{own}/__init__.py": f"import {name}, {other}  # TODO\ndef main(): ...\n",
            f"{name}.py": f"import {own}\n{own}.main()\n",
        }
        index.sync(write_tree(folder / name, files), skip=["embeddings"])
    return index


@pytest.mark.parametrize("name", KNOWN_IN_SAMPLE)
def test_a_report_on_one_project_names_no_other(name, two_projects, shown):
    assert "zebra" in shown(name, two_projects.location)
    assert "zebra" not in shown(name, two_projects.location, "mine")


@pytest.mark.parametrize("name", KNOWN_IN_SAMPLE)
def test_a_report_reads_format_1_as_it_is_and_says_so(name, shown, tmp_path):
    content = gzip.decompress((REPOSITORY / "tests/formats/v1.db.gz").read_bytes())
    (tmp_path / "old.db").write_bytes(content)
    page = shown(name, str(tmp_path / "old.db"))
    assert 'class="findings"' in page and "format 1" in page
    assert (tmp_path / "old.db").read_bytes() == content


def test_the_manual_lists_all_that_a_notebook_can_call(empty):
    manual = (REPOSITORY / "docs/reports.md").read_text(encoding="utf-8")
    names = {*shipped(), *charts.__all__, *report.__all__}
    for kind in report.__all__:
        names.update(dir(getattr(report, kind)(empty, against=empty.location)))
    public = sorted(name for name in names if not name.startswith("_"))
    assert [name for name in public if not re.search(rf"`{name}[`(]", manual)] == []
