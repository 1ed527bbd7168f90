import signal

import pytest

from contents import contents
from crashes import check_recovers, has_processes, start_sync, wait_until
from sourcette import Index
from systems import needs_posix
from trees import write_tree

PATTERNS = ["value_7_", "import m1$"]
SKIP = ["embeddings", "analysis", "history"]


def version(number):
    body = "".join(f"def value_{n}_{number}(): pass\n" for n in range(10))
    return {f"m{n}.py": f"import m{(n + number) % 40}\n{body}" for n in range(40)}


@pytest.fixture
def stale(indexed, tmp_path):
    """An index whose every file has changed since, and what a rebuild would now hold."""
    index = indexed(version(1), skip=SKIP)
    root = write_tree(tmp_path / "project", version(2))
    Index(tmp_path / "fresh.db").sync(root, skip=SKIP)
    return index.location, contents(tmp_path / "fresh.db", PATTERNS)


@needs_posix
@pytest.mark.parametrize(
    ("task", "options"),
    [("reading", []), ("graph", []), ("text", ["--rebuild"]), ("graph", ["--rebuild"])],
)
def test_a_killed_sync_loses_nothing(stale, task, options):
    location, expected = stale
    process = start_sync(location, *options, signal_at=(task, int(signal.SIGKILL)))
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    wait_until(lambda: not has_processes(process.pid))
    check_recovers(location, expected, PATTERNS)


@needs_posix
def test_ctrl_c_is_recorded_and_the_next_run_goes_on(stale):
    location, expected = stale
    process = start_sync(
        location,
        signal_at=("graph", int(signal.SIGINT)),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    errors = process.communicate()[1]
    assert (process.returncode, errors.strip()) == (
        130,
        "sourcette: cancelled; finished work is kept",
    )
    assert Index(location).sql("SELECT cancelled FROM sync_runs")["cancelled"].to_list() == [0, 1]
    check_recovers(location, expected, PATTERNS)


@needs_posix
@pytest.mark.parametrize("options", [[], ["--rebuild"]])
def test_a_full_disk_gets_a_clear_error_and_loses_nothing(stale, options):
    import resource  # Windows has none.

    location, expected = stale
    room = (100_000, 100_000)
    process = start_sync(
        location, *options, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)
    )
    errors = process.communicate()[1]
    assert (process.returncode, "space" in errors, "Traceback" in errors) == (2, True, False)
    check_recovers(location, expected, PATTERNS)
