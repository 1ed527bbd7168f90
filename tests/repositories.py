"""Git repositories for tests, and indexes of their history."""

import os
import subprocess
from datetime import date, timedelta

from sourcette import Index
from sourcette.core.reporter import Collector
from trees import write_tree

BODY = "".join(f"value_{n} = {n}\n" for n in range(30))
_HISTORY_TABLES = {
    "history": "*",
    "co_changes": "*",
    "authors": "*",
    "owners": "*",
    "commits": "sha, author, time, subject, is_fix, is_bulk, files, added, deleted",
    "commit_files": "sha, path, added, deleted, status, path_then",
}


class Repository:
    """A new repository, whose first commit is on 1 January 2020 and each later one a day on."""

    def __init__(self, root):
        self.root, self.day = write_tree(root, {}), 0
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, author="ann", address=None, **options):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        day = date(2020, 1, 1) + timedelta(max(self.day, 1) - 1)
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = author
            environment[f"GIT_{role}_EMAIL"] = address or f"{author}@example.org"
            environment[f"GIT_{role}_DATE"] = f"{day}T12:00:00Z"
        command = ["git", *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.root, env=environment, **options)

    def commit(self, files=None, author="ann", subject="change", address=None, days=1):
        self.day += days
        write_tree(self.root, files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject, author=author, address=address)

    def resolve(self, name="HEAD"):
        return self.git("rev-parse", name).decode().strip()


def synced(root, name="index.db", only=("history",), notices=None, **options):
    """Sync an index beside `root`, adding what the sync says to the list `notices`."""
    reporter = Collector()
    if notices is not None:
        reporter.notices = notices
    index = Index(root.parent / name, reporter=reporter)
    index.sync(root, only=list(only), **options)
    return index


def commits(index):
    return dict(index.sql("SELECT path, commits FROM history").rows())


def history_tables(index):
    with Index(index.location, auto_sync=False).connect() as db:
        return {
            table: sorted(map(tuple, db.execute(f"SELECT {columns} FROM {table}")), key=repr)
            for table, columns in _HISTORY_TABLES.items()
        }


def assert_equals_fresh(root, **options):
    soft, fresh = synced(root, **options), synced(root, "fresh.db", **options)
    assert history_tables(soft) == history_tables(fresh)
    os.unlink(fresh.location)
    return soft
