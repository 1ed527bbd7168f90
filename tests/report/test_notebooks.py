"""Each shipped notebook, run in a real kernel."""

import html
import re
from pathlib import Path

import nbformat
import pytest

from sourcette import report
from sourcette.core.reporter import Reporter
from sourcette.report import charts
from sourcette.report.running.catalog import shipped
from sourcette.report.running.page import render_page
from sourcette.report.running.parameters import Parameters
from sourcette.report.running.runner import run_report
from trees import REPOSITORY

KNOWN_IN_SAMPLE = {
    "overview": [
        "A small online bookshop",
        "data has 53 files",
        "of code are in Python",
        "The most imported file is shop/money.py",
        "There is 1 import cycle, of 3 files",
    ],
    "architecture": [
        "There is 1 import cycle. It ties 3 files together",
        "shop/orders/order.py → shop/billing/invoice.py",
        "Removing the import of",
        "At Leiden resolutions 0.25, 0.5, 1, 2 and 4",
    ],
    "hotspots": [
        "The index has no git history.",
        "shop/billing/export_refunds.py and shop/billing/export_sales.py",
        "no test of their own",
    ],
    "dependencies": [
        "1 package is imported but not declared: requests.",
        "1 package is declared but never imported: redis.",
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
        "There is 1 new import cycle",
    ],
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
    assert page.index('class="findings"') < page.index("<svg")
    assert not re.findall(r'(?:src|href)="(?!#|data:)|url\((?!#)|@import|<script|<link', page)
    assert str(Path(sample.location).parent) not in page
    assert Path(sample.location).read_bytes() == before


@pytest.mark.parametrize("name", KNOWN_IN_SAMPLE)
def test_a_report_on_an_empty_project_says_so(name, empty, tmp_path):
    page = run(name, empty, empty, tmp_path)
    assert "The index has no files." in words(page)
    assert "<svg" not in page


def test_the_manual_lists_all_that_a_notebook_can_call(empty):
    manual = (REPOSITORY / "docs/reports.md").read_text(encoding="utf-8")
    names = {*shipped(), *charts.__all__, *report.__all__}
    for kind in report.__all__:
        names.update(dir(getattr(report, kind)(empty, against=empty.location)))
    public = sorted(name for name in names if not name.startswith("_"))
    assert [name for name in public if not re.search(rf"`{name}[`(]", manual)] == []
