import polars as pl
import pytest

from sourcette import Index, SourcetteError
from systems import needs_linux_names


@needs_linux_names
def test_lines_and_odd_names_come_through_unchanged(indexed):
    names = ["-", "x^", "a\nb", 'q"uote', "\udcff.txt"]
    index = indexed(dict.fromkeys(names, b'"needle",\t\xe9\r\n\n'), only="text")
    found = index.grep("needle|^$")
    assert found["path"].unique(maintain_order=True).to_list() == [
        "-",
        "a\nb",
        'q"uote',
        "x^",
        "\\xff.txt",
    ]
    assert found["text"].to_list() == ['"needle",\t\ufffd\r', ""] * 5


@pytest.mark.parametrize("copies", [1, 3000])
def test_small_and_large_results_are_read_alike(indexed, copies):
    index = indexed({"a": b'"needle",\xe9\r\n\n' * copies}, only="text")
    assert index.grep("needle|^$")["text"].to_list() == ['"needle",\ufffd\r', ""] * copies
    assert index.grep("needle|^$", limit=1).rows() == [("project", "a", 1, '"needle",\ufffd\r')]


def test_no_match_is_an_empty_typed_frame(indexed):
    found = indexed({"a": "hay"}, only="text").grep("needle")
    assert found.schema == {
        "project": pl.String,
        "path": pl.String,
        "line": pl.Int64,
        "text": pl.String,
    }
    assert found.is_empty()


def test_filters_and_limit_narrow_a_search_of_several_projects(indexed):
    indexed({"a.py": "needle\nneedle\n", "d/b.go": "needle\n"}, name="one", only="text")
    index = indexed({"a.py": "needle\n"}, name="two", only="text")

    def places(**options):
        return (
            index.grep("needle", **options)
            .select("project", "path")
            .unique(maintain_order=True)
            .rows()
        )

    assert places() == [("one", "a.py"), ("one", "d/b.go"), ("two", "a.py")]
    assert places(project="two") == [("two", "a.py")]
    assert (
        places(language="Go") == places(directory="d") == places(glob="d/*") == [("one", "d/b.go")]
    )
    assert len(index.grep("needle", limit=3)) == 3
    assert index.grep_counts("needle")["count"].to_list() == [2, 1, 1]


def test_graph_filters_narrow_a_search(indexed):
    index = indexed(
        {
            "core.py": "needle = 1\n",
            "user.py": "import core  # needle\n",
            "other.py": "needle = 2\n",
        }
    )
    assert index.grep("needle", dependents_of="core.py")["path"].to_list() == ["user.py"]
    community = index.file("user.py")["community"]
    members = index.files(community=community)["path"].to_list()
    assert index.grep("needle", community=community)["path"].to_list() == members
    with pytest.raises(SourcetteError, match="no community"):
        index.grep("needle", community="nowhere")


def test_front_ends_never_search_through_a_link(indexed, tmp_path):
    index = indexed({"d/a": "needle\n", "b": "needle\n", "c": "needle\n"}, only="text")
    root, outside = tmp_path / "project", tmp_path / "outside"
    (root / "d").rename(outside)
    (root / "d").symlink_to(outside)
    (root / "b").unlink()
    (root / "b").symlink_to(outside / "a")
    careful = Index(index.location, auto_sync=False, search_secrets=False)
    assert careful.grep("needle")["path"].to_list() == ["c"]
    with pytest.raises(SourcetteError, match="link"):
        careful.source("d/a")
