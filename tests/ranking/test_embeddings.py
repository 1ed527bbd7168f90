import hashlib
import os
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from sourcette import Index
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Collector
from sourcette.search.embeddings import encoders
from sourcette.search.embeddings import stage as embedding_stage
from trees import write_tree

FILES = {"car.py": "", "fruit.py": "", "apple.py": "", "other/thing.txt": ""}
STAGES = ["ranking", "embeddings"]


@pytest.fixture
def use(monkeypatch):
    return lambda model: monkeypatch.setenv("SOURCETTE_EMBEDDING_MODEL", str(model))


@pytest.fixture
def embedded(monkeypatch):
    """The texts that a network has been given."""
    texts, real = [], encoders.Network.__call__

    def spy(self, batch):
        texts.extend(text for text in batch if text != "a trial")
        return real(self, batch)

    monkeypatch.setattr(encoders.Network, "__call__", spy)
    return texts


def models(index):
    return index.sql("SELECT model, count(*) FROM embeddings GROUP BY 1").rows()


def test_vectors_find_what_words_cannot(indexed, make_model, use):
    use(make_model())
    index = indexed(FILES, only=STAGES)
    assert index.find("automobile")["path"].to_list() == ["car.py"]
    assert index.similar("./fruit.py", limit=1).rows() == [("project", "apple.py", 1.0)]
    frame = index.embeddings()
    assert frame["path"].to_list() == sorted(FILES)
    assert np.allclose(np.linalg.norm(frame["vector"].to_numpy(), axis=1), np.ones(4))
    with pytest.raises(SourcetteError, match="not in the index"):
        index.similar("nothing.py")


def test_no_vectors_give_empty_frames(indexed):
    index = indexed(FILES, only="files")
    assert index.embeddings().columns == ["project", "path", "model", "vector"]
    assert index.embeddings().is_empty()
    assert index.similar("car.py").is_empty()


def test_only_new_paths_are_embedded(indexed, make_model, use, embedded, tmp_path):
    use(make_model())
    index = indexed(FILES, only=STAGES)
    embedded.clear()
    (tmp_path / "project/car.py").write_text("edited")
    (tmp_path / "project/apple.py").rename(tmp_path / "project/pear.py")
    assert "apple.py" not in index.embeddings()["path"]
    assert embedded == ["pear.py"]
    assert models(index)[0][1] == 4


GARAGE = {
    "one.py": 'def f():\n    """car car car"""\n',
    "two.py": "from one import f\n\n\ndef automobile():\n    f()\n",
    "three.py": 'def g():\n    """fruit"""\n',
    "tests/test_one.py": "def test_car(): pass\n",
}


def vectors_of_definitions(index):
    sql = "SELECT name FROM _definition_vectors JOIN nodes ON id = node ORDER BY name"
    return index.sql(sql)["name"].to_list()


def test_files_are_similar_by_their_definitions(indexed, make_model, use):
    use(make_model())
    index = indexed(GARAGE, only=["analysis", *STAGES])
    assert vectors_of_definitions(index) == ["automobile", "f", "g"]
    assert index.similar("one.py")["path"][0] == "two.py"
    by_path, by_content = (index.embeddings(content=c)["vector"].to_numpy() for c in (False, True))
    assert np.isclose(by_path, by_content).all(axis=1).tolist() == [False, True, False, False]


def test_the_budget_goes_to_the_most_central_definitions(indexed, make_model, use, monkeypatch):
    use(make_model())
    for budget, expected in (("1", ["f"]), ("2", ["f", "g"]), ("0", [])):
        monkeypatch.setenv("SOURCETTE_EMBEDDING_BUDGET", budget)
        assert vectors_of_definitions(indexed(GARAGE, only=["analysis", *STAGES])) == expected


def test_only_definitions_with_new_text_are_embedded(indexed, make_model, use, embedded, tmp_path):
    use(make_model())
    index = indexed(GARAGE, only=["analysis", *STAGES])
    embedded.clear()
    (tmp_path / "project/three.py").rename(tmp_path / "project/three.pyi")
    edits = {"one.py": 'def f():\n    """apple"""\n', "two.py": GARAGE["two.py"] + "    f()\n"}
    write_tree(tmp_path / "project", edits)
    index.similar("one.py")
    assert embedded == ["three.pyi", "one f apple"]
    assert vectors_of_definitions(index) == ["automobile", "f", "g"]


def test_a_stopped_run_resumes(make_model, use, embedded, tmp_path, monkeypatch):
    class Stopping(Collector):
        def progress(self, task, done, total):
            if task == "embeddings" and done:
                raise KeyboardInterrupt

    use(make_model())
    monkeypatch.setattr(embedding_stage, "_BATCH", 1)
    index = Index(tmp_path / "index.db")
    index.reporter = Stopping()
    with pytest.raises(KeyboardInterrupt):
        index.sync(write_tree(tmp_path / "project", FILES), only=STAGES)
    assert models(index)[0][1] == 1
    assert index.find("thing")["path"][0] == "other/thing.txt"
    embedded.clear()
    Index(index.location).sync(only=STAGES)
    assert sorted(embedded) == sorted(FILES)[1:]


def test_another_model_replaces_all_vectors_but_not_in_a_query(indexed, make_model, use, tmp_path):
    use(make_model("first"))
    index = indexed(FILES, only=STAGES)
    before = models(index)
    use(make_model("second", 32))
    (tmp_path / "project/new.py").write_text("")
    assert index.find("new")["path"].to_list() == ["new.py"]
    assert models(index) == before
    index.sync(only=STAGES)
    [(name, count)] = models(index)
    assert (name.partition("@")[0], count) == ("second", 5)
    assert index.embeddings()["vector"].to_numpy().shape == (5, 32)


def test_projects_with_different_models_do_not_mix(indexed, make_model, use):
    use(make_model("first"))
    indexed(FILES, "one", only=STAGES)
    use(make_model("second"))
    index = indexed(FILES, "two", only=STAGES)
    with pytest.raises(SourcetteError, match="different models"):
        index.embeddings()
    assert index.find("automobile").select("project", "path").rows() == [("two", "car.py")]


def test_a_model_named_only_by_the_index_is_not_loaded(indexed, make_model, use, embedded, capsys):
    use(make_model())
    index = indexed(FILES, only=STAGES)
    use("char-ngrams")
    embedded.clear()
    assert index.find("car")["path"][0] == "car.py"
    assert embedded == []
    assert "ranking without the vectors of model@" in capsys.readouterr().err


def test_the_fallback_serves_until_the_model_is_at_hand(indexed, make_model, use, tmp_path, capsys):
    use(tmp_path / "model")
    index = indexed(FILES, only=STAGES)
    assert "character n-gram" in capsys.readouterr().err
    assert models(index) == [("char-ngrams", 4)]
    assert index.find("fruit")["path"][0] == "fruit.py"
    folder = make_model()
    index.sync(only=STAGES)
    upgraded = models(index)
    assert upgraded[0][0].startswith("model@")
    shutil.rmtree(folder)
    index.sync(only=STAGES)
    assert models(index) == upgraded


def test_a_broken_model_is_a_notice(indexed, make_model, use, capsys):
    folder = make_model()
    (folder / "model.onnx").write_text("not a model")
    use(folder)
    assert models(indexed(FILES, only=STAGES)) == [("char-ngrams", 4)]
    assert "does not load" in capsys.readouterr().err


@pytest.fixture
def hub(make_model):
    """A local stand-in for the model hub: its address, and the requests that it has had."""
    folder, requests = make_model(), []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, name := self.path.rpartition("/")[2]))
            known = (folder / name).is_file()
            self.body = (folder / name).read_bytes() if known else b""
            self.send_response(200 if known else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(self.body).hexdigest())
            self.send_header("Content-Length", str(len(self.body)))
            if not known:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def hub_environment(tmp_path, address):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    own = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hf"), "no_proxy": "127.0.0.1"}
    return kept | own | {"SOURCETTE_EMBEDDING_MODEL": "someone/tiny"}


def test_the_model_is_downloaded_once_and_never_by_a_query(hub, cli, tmp_path):
    address, requests = hub
    env = hub_environment(tmp_path, address)
    root = write_tree(tmp_path / "project", FILES)
    said = cli("index", root, "--only=embeddings", env=env).stderr
    assert "downloading someone/tiny" in said
    fetched = [name for method, name in requests if method == "GET"]
    assert fetched == ["model.onnx", "tokenizer.json"], said
    requests.clear()
    cli("index", root, "--only=embeddings", "--rebuild", env=env)
    assert cli("find", "automobile", env=env).stdout == "car.py\n"
    shutil.rmtree(tmp_path / "hf")
    (root / "new.py").write_text("")
    assert cli("find", "new", env=env).stdout == "new.py\n"
    assert requests == []


def test_an_unreachable_hub_falls_back(cli, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        env = hub_environment(tmp_path, f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        result = cli("index", write_tree(tmp_path / "p", FILES), "--only=embeddings", env=env)
    assert result.returncode == 0
    assert "cannot download someone/tiny" in result.stderr
    assert models(Index(tmp_path / "index.db")) == [("char-ngrams", 4)]


def test_words_that_the_model_cannot_spell_are_not_alike(indexed, make_model, use):
    use(make_model())
    index = indexed({"ผู้ใช้": "", "car.py": ""}, only=["ranking", "embeddings"])
    assert index.find("管理员").is_empty()
    assert index.find("管理员 automobile")["path"].to_list() == ["car.py"]
