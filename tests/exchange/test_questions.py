"""Questions about names are answered from another tool's edges, and say so."""

import pytest

from sourcette import Index
from sourcette.core.reporter import Collector


@pytest.mark.parametrize(
    ("question", "subject", "column", "expected"),
    [
        ("refs", "Job.start", "source", ["run"]),
        ("definition", "Job.start", "line", [6]),
        ("callers", "Job.start", "caller", ["run"]),
        ("callees", "run", "callee", ["Job.start"]),
        ("implementations", "Base", "qualified_name", ["Job"]),
        ("impact", "lib/b.py::Job.start", "path", ["lib/b.py", "lib/a.py"]),
        ("deps", "lib/a.py", "target", ["lib/b.py", "os"]),
    ],
)
def test_an_imported_project_answers(
    review_database, tmp_path, question, subject, column, expected
):
    said = Collector()
    index = Index(tmp_path / "index.db", reporter=said)
    index.import_file(review_database(tmp_path / "graph.db", "/srv/jobs"))
    assert getattr(index, question)(subject)[column].to_list() == expected
    if question != "definition":
        assert any("has only that tool's edges" in notice for notice in said.notices)
