import pytest

from sourcette.cli import run
from sourcette.core.reporter import Collector


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command in this process, by default in `tmp_path`; return what it prints and says."""

    def call(*arguments, cwd=tmp_path):
        monkeypatch.chdir(cwd)
        capsys.readouterr()
        assert run(list(arguments)) == 0
        return capsys.readouterr()

    return call


@pytest.fixture
def notices():
    """Return what an index says while it answers one question."""

    def of(method, *arguments, **options):
        method.__self__.reporter = collector = Collector()
        method(*arguments, **options)
        return collector.notices

    return of
