import pytest

from repositories import Repository
from sourcette.cli import run


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty repository, which is also the working directory, and has no index yet."""
    repo = Repository(tmp_path / "shop")
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return repo


@pytest.fixture
def sourcette(capsys):
    """Run a command in this process, and return its status, its output and its messages."""

    def call(*arguments):
        status = run(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return call
