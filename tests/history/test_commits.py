"""Commits, their kinds, and the people behind them."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from repositories import BODY, assert_equals_fresh, history_tables, synced
from sourcette import SourcetteError
from sourcette.stages.history.identities import (
    Activity,
    group_people,
    signature_of,
    without_addresses,
)
from sourcette.stages.history.kinds import is_fix, looks_bulk
from sourcette.stages.history.log import Change
from trees import REPOSITORY, write_tree


def names(index):
    return index.sql("SELECT name FROM authors ORDER BY first_commit")["name"].to_list()


def test_commits_have_their_lines_under_todays_names(repo):
    (repo.root / "a.py").unlink()
    repo.commit({"z.py": BODY + "x = 2\n", "logo.png": b"\0"}, subject="Fix the crashes")
    repo.commit(subject="Nothing at all")
    index = synced(repo.root)
    assert index.sql(
        "SELECT author, subject, is_fix, files, added, deleted FROM commits ORDER BY time"
    ).rows() == [
        ("ann", "change", 0, 3, 32, 0),
        ("bob", "change", 0, 2, 2, 0),
        ("ann", "Fix the crashes", 1, 2, 1, 1),
        ("ann", "Nothing at all", 0, 0, 0, 0),
    ]
    assert index.sql(
        "SELECT path_then, f.added, f.deleted FROM commit_files f JOIN commits USING (project, sha)"
        " WHERE path IN ('z.py', 'logo.png') ORDER BY time, path"
    ).rows() == [("a.py", 30, 0), ("a.py", 1, 0), ("logo.png", None, None), ("z.py", 1, 1)]


def test_subjects_are_searchable_for_as_long_as_they_are_there(repo):
    found = "SELECT subject FROM commits_fts WHERE commits_fts MATCH 'crash'"
    repo.commit(subject="Fix the crashes")
    assert synced(repo.root).sql(found).height == 1
    assert synced(repo.root, rebuild=True).sql(found).height == 1
    repo.git("reset", "-q", "HEAD~1")
    assert synced(repo.root).sql(found).is_empty()


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("fix(editor): keep the selection", True),
        ("Fixed that the list is empty (#12)", True),
        ("Avoid a crash on start", True),
        ("Add a prefix and test fixtures", False),
        ("Fix typo", False),
        ("fix(deps): update dependency vue", False),
        ("docs: fix a link", False),
        ("🐛 Handle an unknown user", True),
        ("🐛 Mend a typo", False),
        ("🎨 Apply the hook's fixes", False),
    ],
)
def test_fixes(subject, expected):
    assert is_fix(subject) == expected


@pytest.mark.parametrize(
    ("subject", "count", "status", "lines", "expected"),
    [
        ("Run prettier", 12, "M", (40, 9), True),
        ("Tidy up", 12, "R", (0, 0), True),
        ("Use the new logger", 40, "M", (3, 3), True),
        ("Add sharing", 40, "M", (50, 3), False),
        ("Import", 300, "A", (50, 0), True),
        ("Format dates by locale", 2, "M", (3, 3), False),
    ],
)
def test_bulk_changes(subject, count, status, lines, expected):
    assert looks_bulk(subject, [Change(status, b"a", None, (b"", b""), *lines)] * count) == expected


def test_an_ignored_revision_is_bulk_and_gives_no_ownership(repo):
    repo.commit({"a.py": BODY.replace(" = ", "=") + "x = 1\n"}, author="cy")
    main_owner = "SELECT author FROM owners WHERE path = 'a.py' ORDER BY share DESC LIMIT 1"
    assert synced(repo.root).sql(main_owner).item() == "cy"
    write_tree(repo.root, {".git-blame-ignore-revs": f"\ufeff{repo.resolve()} # style\r\n"})
    index = assert_equals_fresh(repo.root)
    assert index.sql("SELECT author FROM commits WHERE is_bulk").item() == "cy"
    assert index.sql(main_owner).item() == "ann"


@pytest.mark.parametrize(
    ("signed", "people"),
    [
        (["Ann Lee <a@x.org>", "ann lee <ann@y.org>", "al <ANN@y.org>"], ["Ann Lee"]),
        (["José Ruiz <j@x.org>", "jose.ruiz <r@y.org>"], ["José Ruiz"]),
        (["Ann Lee <7+ann77@users.noreply.github.com>", "ann77 <a@x.org>"], ["Ann Lee"]),
        (["David <d@x.org>", "David <d@y.org>"], ["David"]),
        (["David Ng <d@x.org>", "David <d@y.org>", "David <d@x.org>"], ["David Ng", "David"]),
        (
            ["alee <a@x.org>", "bchen <b@x.org>", "drone <a@x.org>", "drone <b@x.org>"],
            ["alee", "bchen"],
        ),
        (["Ann Lee <a@x.org>", "Tidy Bot <a@x.org>"], ["Ann Lee", "Tidy Bot"]),
        (["root <a@x.org>", "root <b@x.org>"], ["root", "root (2)"]),
        (["Ann Lee <unknown@unknown>", "Bo Chen <unknown@unknown>"], ["Ann Lee", "Bo Chen"]),
        (["Ann Lee <a@x.org>", "root <a@x.org>", "root <b@y.org>"], ["Ann Lee", "root"]),
        (["ann@example.org <ann@example.org>"], ["ann"]),
    ],
)
def test_one_person_is_one_author(signed, people):
    activity = {
        signature_of(*text.removesuffix(">").split(" <"), pseudonyms=False): Activity(
            9 - place, str(place), str(place)
        )
        for place, text in enumerate(signed)
    }
    assert [person.name for person in group_people(activity)] == people


@pytest.mark.parametrize(
    ("name", "address", "expected"),
    [
        ("dependabot[bot]", "1+dependabot[bot]@users.noreply.github.com", True),
        ("Release Bot", "release@x.org", True),
        ("builder", "ci-bot@x.org", True),
        ("Sam Talbot", "talbot@x.org", False),
        ("Lu Botelho", "weblate@x.org", False),
    ],
)
def test_bots(name, address, expected):
    assert signature_of(name, address, pseudonyms=False).is_bot == expected


def test_bots_own_nothing_and_are_not_counted_as_authors(repo):
    repo.commit({"b.py": "import a\ny = 2\n" + BODY}, author="tidy[bot]")
    index = synced(repo.root)
    assert index.sql("SELECT name FROM authors WHERE is_bot").item() == "tidy[bot]"
    assert index.sql("SELECT commits, authors FROM history WHERE path = 'b.py'").row(0) == (3, 2)
    shares = "SELECT author, share FROM owners WHERE path = 'b.py' ORDER BY 1"
    assert index.sql(shares).rows() == [("ann", 0.5), ("bob", 0.5)]


def test_a_new_mailmap_reaches_old_commits(repo):
    synced(repo.root)
    lines = [f"Ann Lee <ann@example.org> <{name}@example.org>\r\n" for name in ("bob", "ann")]
    write_tree(repo.root, {".mailmap": "\ufeff" + "".join(lines)})
    assert names(assert_equals_fresh(repo.root)) == ["Ann Lee"]


@pytest.mark.parametrize(
    ("subject", "stored"),
    [
        ("Thank <Jo@Example.ORG>", "Thank [address]"),
        ("Thank jörg@bücher.example and я@почта.рф", "Thank [address] and [address]"),
        ("Commit as 1+tidy[bot]@example.org", "Commit as [address]"),
        ("Add logo@2x.png, and bump vue@3.4.1", "Add logo@2x.png, and bump vue@3.4.1"),
    ],
)
def test_addresses_are_taken_out_of_subjects(subject, stored):
    assert without_addresses(subject) == stored


def test_no_address_is_stored(repo):
    repo.commit(subject="Thanks to Cy <cy@example.org>", author="dee@example.org")
    assert b"@example.org" not in Path(synced(repo.root).location).read_bytes()


def test_pseudonyms_leave_no_name_in_the_file_and_last_until_changed(repo, monkeypatch):
    repo.commit({"b.py": ""}, author="Zebedee Quill", subject="Add Zebedee Quill to the credits")
    with_names = history_tables(synced(repo.root))
    monkeypatch.setenv("SOURCETTE_AUTHORS", "pseudonyms")
    index = assert_equals_fresh(repo.root)
    hidden = names(index)
    assert len(hidden) == 3
    assert b"zebed" not in Path(index.location).read_bytes().lower()
    monkeypatch.delenv("SOURCETTE_AUTHORS")
    assert names(synced(repo.root, rebuild=True)) == hidden
    write_tree(repo.root, {"sourcette.toml": 'authors = "names"\n'})
    assert history_tables(synced(repo.root)) == with_names


def test_pseudonyms_hide_an_author_whom_another_names(repo, monkeypatch):
    def subject(index):
        return index.sql("SELECT subject FROM commits WHERE subject LIKE 'Thank%'").item()

    repo.commit(subject="Thank Yorick van Vane, and ZEBEDEE QUILL")
    repo.commit(author="Zebedee Quill")
    synced(repo.root)
    monkeypatch.setenv("SOURCETTE_AUTHORS", "pseudonyms")
    index = assert_equals_fresh(repo.root)
    assert b"zebed" not in Path(index.location).read_bytes().lower()
    repo.commit(author="Yorick van Vane")
    assert subject(assert_equals_fresh(repo.root)) == "Thank [author], and [author]"
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert subject(assert_equals_fresh(repo.root)) == "Thank Yorick van Vane, and [author]"


def test_a_wrong_choice_of_authors_is_refused(repo):
    write_tree(repo.root, {"sourcette.toml": 'authors = "anonymous"\n'})
    with pytest.raises(SourcetteError, match='neither "names" nor "pseudonyms"'):
        synced(repo.root)


def test_a_project_of_format_1_keeps_pseudonyms_until_its_user_chooses(repo):
    old = repo.root.parent / "index.db"
    old.write_bytes(gzip.decompress((REPOSITORY / "tests/formats/v1.db.gz").read_bytes()))
    with closing(sqlite3.connect(old)) as db, db:
        db.execute("UPDATE projects SET root = ?", (str(repo.root),))
    notices = []
    hidden = names(synced(repo.root, notices=notices))
    assert [name.partition("-")[0] for name in hidden] == ["author", "author"]
    assert any("--authors names" in notice for notice in notices)
    assert names(synced(repo.root, rebuild=True)) == hidden
    assert names(synced(repo.root, authors="names")) == ["ann", "bob"]
    assert names(synced(repo.root, rebuild=True)) == ["ann", "bob"]
