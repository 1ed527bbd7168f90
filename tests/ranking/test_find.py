import json
import random
import shutil
import sqlite3
import unicodedata
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import pytest

from sourcette import Index
from sourcette.core.errors import SourcetteError
from sourcette.core.settings import Settings
from sourcette.search.embeddings import stage as embedding_stage
from sourcette.search.ranked import stage
from sourcette.search.ranked.postings import building
from sourcette.search.symbols import stored_copy
from sourcette.store.projects import list_projects
from sourcette.store.run import Run
from sourcette.store.writer import writing
from trees import write_tree

FILES = {
    "web/client.py": "import os\n\n\nclass Client:\n    def follow_redirects(self):\n        ...\n",
    "web/adapters.py": "class HTTPAdapter:\n    pass\n",
    "web/sessions.py": "from web.adapters import HTTPAdapter\n" + "HTTPAdapter()\n" * 20,
    "web/authentication.py": "# Checks passwords.\n",
    "web/urlparse.py": "x = 1\n",
    "tests/test_client.py": "def test_follow_redirects():\n    follow_redirects()\n",
    "docs/notes.md": "Die Größe der Warteschlange.\n\n搜索文件\n",
    "docs/wide.txt": "A zeppelin.\r\n".encode("utf-16"),
    "lib/retry.go": "package lib\n\n// Backoff doubles the delay.\nfunc Backoff() {}\n",
    "logo.png": b"\x89PNG\0\0binaryword",
    "my notes/---": "",
    ".env": "TOKEN=swordfish\n",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("find")
    index = Index(folder / "index.db", auto_sync=False)
    index.sync(write_tree(folder / "project", FILES), only=["graph", "ranking"])
    return index


def paths(index, query, **options):
    return index.find(query, **options)["path"].to_list()


def execute(index, script):
    with closing(sqlite3.connect(index.location)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    ("query", "path", "line"),
    [
        ("where are redirects followed", "web/client.py", 5),
        ("HTTPAdapter", "web/adapters.py", 1),
        ("http_adapter", "web/adapters.py", 1),
        ("HTTPAdaptre", "web/adapters.py", 1),
        ("Client.follow_redirects", "web/client.py", 5),
        ("tests of following redirects", "tests/test_client.py", 1),
        ("doubling delays", "lib/retry.go", 4),
        ("grosse", "docs/notes.md", 1),
        ("搜索", "docs/notes.md", 3),
        ("zeppelins", "docs/wide.txt", 1),
        ("auth", "web/authentication.py", None),
        ("parsing", "web/urlparse.py", None),
        ("wbe/sesions.py", "web/sessions.py", None),
        ("authentciaton", "web/authentication.py", None),
        ("C:\\src\\project\\web\\client.py:12", "web/client.py", None),
    ],
)
def test_the_best_file_comes_first_with_its_line(index, query, path, line):
    assert index.find(query).select("path", "line").row(0) == (path, line)


@pytest.mark.parametrize("path", FILES)
def test_every_file_is_found_by_its_path(index, path):
    assert paths(index, path)[0] == path


@pytest.mark.parametrize(
    "noise", ['"', "-", "*", "AND", "NOT (", "' OR 1; --", "NEAR/2 ^", "\0", "\udcff", "{a}: %"]
)
def test_no_text_is_syntax(index, noise):
    index.find(noise)
    assert "lib/retry.go" in paths(index, f"{noise} backoff {noise}")


def test_blank_unknown_and_huge_queries(index):
    assert index.find("  ").schema == index.find("client").schema
    assert paths(index, "") == paths(index, "qqqqzzzz") == paths(index, "client", limit=0) == []
    assert paths(index, "backoff " + " ".join(f"w{n}" for n in range(50_000))) == ["lib/retry.go"]


def test_filters_come_before_the_cut(index):
    assert paths(index, "redirects", directory="tests", limit=1) == ["tests/test_client.py"]
    assert paths(index, "redirects backoff", language="go") == ["lib/retry.go"]
    assert paths(index, "redirects", extension="md") == []
    assert "web" not in paths(index, "web")
    with pytest.raises(SourcetteError, match="no project 'other'"):
        index.find("client", project="other")


def test_secrets_and_binary_files_give_only_their_path(index):
    assert paths(index, "swordfish") == paths(index, "binaryword") == []
    assert index.find("env token").select("path", "text").row(0) == (".env", None)


def test_a_file_that_becomes_secret_leaves_nothing_behind(indexed, monkeypatch):
    monkeypatch.setattr(stored_copy, "_LEAST_CHUNK_ROWS", 1)
    others = {f"m{n}.py": f"def plain_{n}(): pass\n" for n in range(40)}
    index = indexed({"keys.py": "def swordfish(): pass\n", **others}, only=["graph", "ranking"])
    monkeypatch.setenv("SOURCETTE_SECRETS", "keys.py")
    index.sync(only=["graph", "ranking"])
    assert paths(index, "swordfish") == []
    with closing(sqlite3.connect(index.location)) as db:
        blobs = db.execute("SELECT data FROM _ranked_blocks")
        stored = b"".join(zlib.decompress(blob) for (blob,) in blobs)
        for (parquet,) in db.execute("SELECT names FROM _symbol_names"):
            stored += pl.read_parquet(parquet).write_csv().encode()
    assert b"plain" in stored
    assert b"swordfish" not in stored


def test_an_index_from_elsewhere_explains_with_definitions(index, tmp_path):
    moved = Index(shutil.copy(index.location, tmp_path / "moved.db"))
    hit = moved.find("follow redirects").row(0, named=True)
    assert (hit["path"], hit["line"]) == ("web/client.py", 5)
    assert "follow_redirects" in hit["text"]
    assert moved.find("zeppelin").select("path", "text").rows() == [("docs/wide.txt", None)]


def test_summaries_are_searched_and_shown(indexed):
    index = indexed(FILES, only="ranking")
    assert paths(index, "throttling") == []
    row = "'project', 'file', 'web/urlparse.py', 'Throttles calls.', 'extracted', NULL"
    execute(index, f"INSERT INTO summaries VALUES ({row})")
    found = index.find("throttling").select("path", "summary").rows()
    assert found == [("web/urlparse.py", "Throttles calls.")]


def test_stages_may_come_in_any_order(indexed):
    index = indexed(FILES, only="graph")
    assert paths(index, "HTTPAdapter")[0] == "web/adapters.py"
    late = indexed(FILES, name="late", only="ranking")
    assert paths(late, "zeppelin") == ["docs/wide.txt"]
    late.sync(only=["graph", "ranking"])
    both = late.find("HTTPAdapter").filter(path="web/adapters.py")
    assert both["project"].to_list() == ["late", "project"]
    assert both["score"].n_unique() == 1


def test_a_long_file_is_ranked_by_its_start_and_listed(indexed):
    index = indexed({"big.txt": "early " + "filler " * 150_000 + "late"}, only="ranking")
    assert (paths(index, "early"), paths(index, "late")) == (["big.txt"], [])
    assert len(index.find("filler")["text"][0]) < 210
    assert index.sql("SELECT path FROM skipped WHERE stage = 'ranking'").rows() == [("big.txt",)]


def test_edits_give_what_a_rebuild_gives(indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(stored_copy, "_LEAST_CHUNK_ROWS", 3)
    monkeypatch.setattr(building, "_BATCH_FILES", 7)
    monkeypatch.setattr(building, "_SEGMENT_POSTINGS", 400)
    draw = random.Random(1)
    words = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"]

    def module():
        name = "_".join(draw.sample(words, 2))
        return f"def {name}():\n    return '{' '.join(draw.choices(words, k=9))}'\n"

    stages = ["graph", "ranking"]
    index = indexed({f"{w}/m{n}.py": module() for w in words for n in range(4)}, only=stages)
    for _ in range(40):
        path = tmp_path / "project" / draw.choice(words) / f"m{draw.randrange(6)}.py"
        path.unlink(missing_ok=True) if draw.random() < 0.3 else path.write_text(module())
        index.find("alpha")

    def answers():
        found = [index.find(q, limit=None) for q in [*words, "echo golf", "charlei/m1.py"]]
        return [frame.rows() for frame in (*found, *map(index.symbols, words))]

    edited = answers()
    assert index.sql("SELECT count(*) FROM _ranked_segments").item() < 16
    index.sync(rebuild=True, only=stages)
    assert edited == answers()
    assert all(edited)


def test_words_of_files_that_have_gone_take_no_ones_place(indexed, tmp_path):
    gone = [f"parse{letter}.txt" for letter in "abcdefg"]
    files = dict.fromkeys([*gone, "parsetheurl.txt", *(f"m{n}.txt" for n in range(90))], "")
    index = indexed(files, only="ranking")
    for name in gone:
        (tmp_path / "project" / name).unlink()
    assert paths(index, "parse") == ["parsetheurl.txt"]


def test_an_edit_that_is_put_back_during_a_sync_leaves_no_trace(indexed, tmp_path, monkeypatch):
    real = building.read_source

    def read_during_edit(location, limit):
        (tmp_path / "project/a.txt").write_text("temporary")
        try:
            return real(location, limit)
        finally:
            (tmp_path / "project/a.txt").write_text("lasting")

    with monkeypatch.context() as patch:
        patch.setattr(building, "read_source", read_during_edit)
        index = indexed({"a.txt": "lasting"}, only="ranking")
    assert (paths(index, "lasting"), paths(index, "temporary")) == (["a.txt"], [])


SCRIPTS = {
    "korean": ("사용자를 데이터베이스에서 삭제합니다", "사용자 삭제"),
    "korean-apart": ("용 사 제 삭 자, 비밀번호는 API로", "비밀번호를"),
    "japanese": ("ファイルを検索します", "検索"),
    "chinese": ("索检 读取配置文件", "配置"),
    "thai": ("ลบผู้ใช้ออกจากฐานข้อมูล", "ฐานข้อมูล"),
    "arabic": ("حذف والمُستخدمين", "مستخدم"),
    "hebrew": ("מוחק את והמשתמשים", "משתמש"),
    "tamil": ("பயனர்களை நீக்கு", "பயனர்"),
}


def test_words_are_found_in_scripts_that_attach_particles_or_write_no_spaces(indexed):
    index = indexed({name: f"x\n{text}\n" for name, (text, _) in SCRIPTS.items()}, only="ranking")
    for name, (_, query) in SCRIPTS.items():
        for form in ("NFC", "NFD"):
            found = index.find(unicodedata.normalize(form, query))
            assert found.select("path", "line").row(0) == (name, 2)
    assert paths(index, "api") == ["korean-apart"]


def test_threads_share_an_index(indexed):
    index = Index(indexed(FILES, only="ranking").location, auto_sync=False)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: paths(index, "backoff"), range(12)))
    assert found == [["lib/retry.go"]] * 12


def test_the_command(index, cli):
    first = cli("find", "--db", index.location, "--json", "-hello-backoff*").stdout.splitlines()[0]
    assert json.loads(first).items() >= {"project": "project", "path": "lib/retry.go"}.items()
    shown = cli("find", "--db", index.location, "--limit", "1", "follow", "redirects")
    assert shown.stdout == "web/client.py:5  def follow_redirects(self):\n"
    mistyped = cli("find", "--db", index.location, "client", "--limt", "3")
    assert mistyped.returncode == 2
    assert "--limt" in mistyped.stderr


def test_scores_compare_across_indexes(index, indexed):
    other = indexed(
        {"pool.py": "# Wraps an HTTP adapter.\n", "b.py": ""}, only=["graph", "ranking"]
    )
    for query in ("HTTPAdapter", "adapter that follows redirects"):
        assert 1 >= index.find(query)["score"][0] > other.find(query)["score"][0]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE _ranked_blocks SET data = substr(data, 1, length(data) - 9)",
        "UPDATE _ranked_segments SET documents = 'text'",
        "DELETE FROM _ranked_blocks WHERE id NOT IN (SELECT id FROM _ranked_segments)",
        "INSERT INTO _symbol_names VALUES (5, 1, x'00')",
    ],
)
def test_damaged_tables_are_named(index, tmp_path, damage):
    damaged = Index(shutil.copy(index.location, tmp_path / "damaged.db"), auto_sync=False)
    execute(damaged, damage)
    with pytest.raises(SourcetteError, match="--rebuild"):
        damaged.symbols("client", regex=True) if "symbol" in damage else damaged.find("client")


def test_an_imported_project_is_found_and_keeps_its_vectors(indexed):
    index = indexed(FILES, only="graph")
    execute(
        index,
        "UPDATE projects SET origin = 'graph-json', root = NULL; DELETE FROM _entries;"
        "INSERT INTO embeddings VALUES ('project', 'logo.png', 'theirs', x'0000803f')",
    )
    with writing(index.location, "test") as db:
        run = Run(db, list_projects(db)[0], Settings())
        stage.update(run)
        embedding_stage.update(run)
    assert index.sql("SELECT count(*) FROM _ranked_files").item() == len(FILES)
    assert index.find("follow redirects").select("path", "line").row(0) == ("web/client.py", 5)
    assert index.embeddings().select("model", "vector").rows() == [("theirs", [1.0])]
