"""The manual's pages on the Python API."""

import re
import shutil

from trees import REPOSITORY, SAMPLE

PYTHON, REPORTS = (
    (REPOSITORY / "docs" / name).read_text(encoding="utf-8") for name in ("python.md", "reports.md")
)


def test_the_examples_run(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", PYTHON + REPORTS, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
