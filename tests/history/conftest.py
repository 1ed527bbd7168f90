import shutil

import pytest

from repositories import BODY, Repository


@pytest.fixture
def repo(tmp_path):
    """A repository in which ann wrote three files, and bob then added to two."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    repo = Repository(tmp_path / "project")
    repo.commit({"a.py": BODY, "b.py": "import a\n", "lib/c.py": "c = 1\n"})
    repo.commit({"a.py": BODY + "x = 1\n", "b.py": "import a\ny = 2\n"}, author="bob")
    return repo
