"""Without a library that some platform has no wheel for, the main job is done, with a notice."""

import json
import os
import subprocess
import sys

import pytest

from ripgrep import needs_ripgrep
from sourcette import Index, SourcetteError
from sourcette.core.libraries import MissingLibrary, load_library
from sourcette.core.strings.sql_regexp import pattern_problem
from sourcette.search.ranked.postings.terms import stems
from trees import write_tree

FILES = {
    "cart.py": "def total_prices():\n    # A comment.\n    return 1\n",
    "till.py": "from cart import total_prices\n\ntotal_prices()\n",
    "main.go": "package main\n\nfunc main() {}\n",
}
GRAMMARS = ("c", "cpp", "go", "java", "javascript", "kotlin", "ruby", "rust", "typescript")
ABSENT = ("numba", "onnxruntime", "re2", "Stemmer", *(f"tree_sitter_{name}" for name in GRAMMARS))
WORDS = [b"totalling", b"prices", b"generalizations", b"agreed", b"skies", b"caf\xc3\xa9s"]


@pytest.fixture(scope="module")
def lacking(tmp_path_factory, private_user_folders):
    """Run Python, and any process that it starts, where those libraries cannot be imported."""
    folder = tmp_path_factory.mktemp("lacking")
    hiding = f"import sys\nsys.modules.update(dict.fromkeys({ABSENT}))\n"
    hidden = write_tree(folder / "hidden", {"sitecustomize.py": hiding})
    write_tree(folder / "shop", FILES)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(hidden)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    run.notices = run("-m", "sourcette", "index", "shop").stderr
    run.index = Index(folder / "index.db", auto_sync=False)
    return run


@pytest.mark.parametrize(
    ("package", "loss"),
    [
        ("numba", "a search reads every file"),
        ("onnxruntime", "n-gram vectors"),
        ("tree-sitter-go", "not parsed"),
    ],
)
def test_indexing_says_what_is_lost(lacking, package, loss):
    [notice] = [line for line in lacking.notices.splitlines() if f"pip install {package}`" in line]
    assert loss in notice


def test_the_rest_of_the_index_is_whole(lacking):
    index = lacking.index
    assert index.sql("SELECT path, reason FROM skipped").rows() == [("main.go", "no grammar")]
    assert index.sql("SELECT source, target FROM uses").rows() == [("till.py", "cart.py")]
    counts = "SELECT lines, code_lines, comment_lines FROM files WHERE path = 'cart.py'"
    assert index.sql(counts).rows() == [(3, 2, 1)]
    assert index.sql("SELECT count(*) FROM embeddings").item() == len(FILES)


@needs_ripgrep
def test_searches_answer(lacking):
    found = lacking("-m", "sourcette", "grep", "-l", "return 1").stdout
    assert found.split() == ["shop/cart.py"]
    ranked = lacking("-m", "sourcette", "find", "totalling price", "--json").stdout
    assert json.loads(ranked.splitlines()[0])["path"] == "cart.py"


def test_stems_are_the_same_without_the_compiled_stemmer(lacking):
    program = f"from {stems.__module__} import stems; print(stems({WORDS}))"
    assert lacking("-c", program).stdout.strip() == str(stems(WORDS))


def test_without_re2_what_needs_it_names_the_remedy(indexed, monkeypatch):
    index = indexed(FILES, only="files")
    index.auto_sync = False
    monkeypatch.setitem(sys.modules, "re2", None)
    assert "pip install pyre2" in pattern_problem("a.c")
    monkeypatch.setenv("SOURCETTE_RIPGREP", "no-such-program")
    with pytest.raises(SourcetteError, match="install ripgrep"):
        index.grep("total")


def test_a_library_that_is_there_but_does_not_load_gives_its_cause(tmp_path, monkeypatch):
    write_tree(tmp_path, {"picky.py": "raise ImportError('needs an older numpy\\nand more')"})
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingLibrary, match=r"^picky does not load \(needs an older numpy\)$"):
        load_library("picky")
