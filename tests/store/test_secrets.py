"""Files that hold secrets are listed, and nothing of their content is stored or shown."""

from pathlib import Path

import pytest

from answers import differences
from sourcette import Index, SourcetteError
from sourcette.core.kinds.secrets import DEFAULT_SECRETS, secret_test, secrets_in_force
from trees import write_tree


def test_nothing_of_a_secret_is_stored_and_only_local_grep_sees_it(indexed, cli):
    files = {".env": "TOKEN=hunter2zebra\n", "id_rsa": "hunter2zebra\n", ".env.example": "TOKEN=\n"}
    index = indexed(files, store_source=True)
    assert index.sql("SELECT path FROM files WHERE lines ORDER BY 1")["path"].to_list() == [
        ".env.example"
    ]
    assert index.sql("SELECT count(*) FROM _sources").item() == 1
    assert index.sql("SELECT documents FROM _segments").item() == 1
    assert b"zebra" not in Path(index.location).read_bytes()
    assert cli("grep", "--hidden", "-l", "hunter2").stdout == "project/.env\nproject/id_rsa\n"
    assert Index(index.location, search_secrets=False).grep("hunter2", hidden=True).is_empty()
    with pytest.raises(SourcetteError, match="secrets"):
        index.source(".env")


def test_a_file_newly_named_as_a_secret_loses_what_was_stored(indexed):
    indexed(
        {"vault.txt": "hunter2\n", "example.key": "key\n", "a": "text\n"},
        only="text",
        store_source=True,
    )
    index = indexed({"sourcette.toml": "secrets = ['vault.*']"}, only="text")
    stored = index.sql("SELECT path FROM _sources JOIN files ON id = file ORDER BY 1")
    assert stored["path"].to_list() == ["a", "sourcette.toml"]
    assert index.sql("SELECT sum(documents) FROM _segments").item() == 2


def stored_paths(index):
    return index.sql("SELECT path FROM _sources JOIN files ON id = file ORDER BY 1")[
        "path"
    ].to_list()


def test_an_index_remembers_its_secrets_until_one_is_withdrawn(indexed, tmp_path, monkeypatch):
    with monkeypatch.context() as users_shell:
        users_shell.setenv("SOURCETTE_SECRETS", "creds*.yaml,.env")
        files = {"creds.yaml": "hunter2\n", ".env": "hunter2\n", "a": "text\n"}
        index = indexed(files, only="text", store_source=True)
    write_tree(tmp_path / "project", {"creds2.yaml": "hunter2\n"})
    server = Index(index.location, search_secrets=False)
    assert server.grep("hunter2").is_empty()
    for rebuild in (False, True):
        server.sync(only="text", rebuild=rebuild)
        assert stored_paths(server) == ["a"]
    with pytest.raises(SourcetteError, match="secrets"):
        server.source("creds2.yaml")

    with monkeypatch.context() as users_shell:
        users_shell.setenv("SOURCETTE_SECRETS", "!creds*.yaml")
        index.sync(only="text")
    index.sync(only="text")
    assert stored_paths(index) == ["a", "creds.yaml", "creds2.yaml"]


@pytest.mark.parametrize(
    ("users", "projects", "remembered", "secret", "plain"),
    [
        (None, (), None, ".env", ".env.example"),
        ((), (), None, "", ".env"),
        (("vault",), (), None, "vault", ".env"),
        (("!a.key",), ("vault",), None, "vault b.key", "a.key"),
        (None, (), ("vault", ".env*"), "vault .env.example", "a.key"),
        (("other",), (), ("vault",), "vault other", ""),
        (None, (), (*DEFAULT_SECRETS, "!a.key"), "a.key", ".env.example"),
        (("!*.key",), (), DEFAULT_SECRETS, ".env", "a.key .env.example"),
    ],
)
def test_lists_of_secrets_combine(users, projects, remembered, secret, plain):
    in_force = secrets_in_force(users, projects, remembered)
    assert list(filter(secret_test(in_force), f"{secret} {plain}".split())) == secret.split()
    assert secrets_in_force(users, projects, in_force) == in_force


VAULT = '''#!/usr/bin/env python
"""Holds quagga{0}."""
import okapi{0}


def zebra{0}(key="wombat{0}"):
    """Unlocks the numbat{0}."""
'''


@pytest.mark.parametrize("how", ["setting", "rename", "rebuild"])
def test_a_file_that_becomes_a_secret_leaves_nothing_behind(indexed, tmp_path, how):
    root = tmp_path / "project"
    files = {f"part{n}.py": f"def part{n}():\n    pass\n" for n in range(8)}
    indexed(files | {"vault.py": VAULT.format("old")}, store_source=True)
    index = indexed({"vault.py": VAULT.format("newer")})
    words = [b"quagga", b"okapi", b"zebra", b"wombat", b"numbat"]
    assert b"zebra" in Path(index.location).read_bytes()
    if how == "rename":
        (root / "vault.py").rename(root / "vault.key")
    else:
        write_tree(root, {"sourcette.toml": "secrets = ['vault.*']"})
    index.sync(**{"rebuild": True} if how == "rebuild" else {"only": "files"})
    assert [word for word in words if word in Path(index.location).read_bytes()] == []
    assert index.sql("PRAGMA freelist_count").item() == 0
    fresh = Index(tmp_path / "fresh.db")
    fresh.sync(root, store_source=True, skip=["embeddings"])
    index.sync()
    assert differences(index.location, fresh.location) == []
