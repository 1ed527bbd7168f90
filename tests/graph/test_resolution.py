"""Small trees with their complete sets of edges."""

import json
import random
import re
from pathlib import Path

import pytest

EXPECTATIONS = ("imports", "packages", "calls", "inherits", "overrides", "refs", "uses")


def read_cases(pattern):
    texts = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob(pattern))]
    for case in [case for text in texts for case in text.split("\n=== ")[1:]]:
        title, *sections = re.split(r"(?m)^--- (.*)\n?", case)
        files = dict(zip(sections[::2], sections[1::2], strict=True))
        expected = {key: files.pop(key).split("\n") for key in EXPECTATIONS if key in files}
        yield pytest.param(files, {k: set(v) - {""} for k, v in expected.items()}, id=title.strip())


CALL_CASES = list(read_cases("call_cases.txt"))
IMPORT_CASES = list(read_cases("import_cases.txt"))
REFERENCE_CASES = list(read_cases("references/*.txt"))
ALL_CASES = CALL_CASES + IMPORT_CASES + REFERENCE_CASES


def check(graph, expected):
    assert graph.skipped() == []
    if "calls" in expected:
        assert graph.edges("calls") == expected["calls"]
        assert graph.edges("inherits") == expected.get("inherits", set())
    if "refs" in expected:
        targets = {line.split()[-1] for line in expected["refs"]}
        assert {line for line in graph.refs() if line.split()[-1] in targets} == expected["refs"]
    if "uses" in expected:
        assert graph.uses() == expected["uses"]
    if "overrides" in expected:
        assert graph.edges("overrides") == expected["overrides"]
    if "imports" in expected:
        assert graph.edges("imports") == expected["imports"]
    if "packages" in expected:
        assert set(map(" ".join, graph.packages().items())) == expected["packages"]


@pytest.mark.parametrize(("files", "expected"), ALL_CASES)
def test_a_tree_gives_exactly_its_edges(graph_of, files, expected):
    check(graph_of(files), expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("files", "expected"), IMPORT_CASES)
def test_files_saved_on_windows_give_the_same_edges(graph_of, files, expected, encoding):
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in files.items()}
    check(graph_of(saved), expected)


@pytest.mark.parametrize(("files", "expected"), CALL_CASES + IMPORT_CASES)
def test_edges_come_back_after_each_file_is_deleted_or_emptied(graph_of, tmp_path, files, expected):
    graph = graph_of(files)
    for number, (path, text) in enumerate(files.items()):
        if number % 2:
            (tmp_path / "project" / path).unlink()
        graph_of({} if number % 2 else {path: ""})
        soft = graph.snapshot()
        assert soft == graph_of({}, rebuild=True).snapshot(), path
        check(graph_of({path: text}), expected)


@pytest.mark.parametrize("seed", range(3))
def test_mangled_files_never_stop_a_run(graph_of, seed):
    draw, files = random.Random(seed), {}
    for number, case in enumerate(ALL_CASES * 2):
        for path, text in case.values[0].items():
            words = re.findall(r"\w+|\W", text)
            for _ in range(draw.randrange(4) if words else 0):
                at = draw.randrange(len(words))
                words[at] = draw.choice(["", "", "é", draw.choice(words), words[at] * 2])
            files[f"{number}/{path}"] = "".join(words)
    reasons = {reason for _, reason, _ in graph_of(files).skipped()}
    assert reasons <= {"malformed manifest"}


def test_the_shared_cases_give_exactly_their_edges(graph_of, shared):
    for case in json.loads((shared / "cases/imports.json").read_text()):
        graph = graph_of(case["files"], case["id"])
        for external, key in enumerate(("edges", "external")):
            found = graph.rows(
                "SELECT source, target FROM imports"
                f" WHERE project = '{case['id']}' AND external = {external}"
            )
            assert set(found) == set(map(tuple, case[key])), case["id"]
