"""What the reports find, asked without a kernel."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from sourcette import Index, SourcetteError
from sourcette.report import (
    Architecture,
    Audit,
    Changes,
    Dependencies,
    Explore,
    Hotspots,
    Overview,
    Report,
)
from trees import write_tree

KINDS = (Overview, Architecture, Hotspots, Dependencies, Audit, Explore, Changes)
FUNCTION = "def work():\n    return {}\n"


def said(report):
    return " ".join(report.findings)


def test_subsystems_have_the_stored_colours(sample):
    stored = sample.sql("SELECT name, color FROM communities WHERE parent IS NULL")
    report = Overview(sample)
    assert dict(report.subsystems["community", "color"].rows()) == dict(stored.rows())
    table = report.table(report.subsystems, 100)._repr_html_()
    assert all(color in table for color in stored["color"])


def test_summaries_are_shown_with_their_origin(indexed):
    index = indexed({"a.py": '"""Adds <b>up</b>."""\nimport b\n', "b.py": '"""Counts sheep."""\n'})
    index.explain()
    report = Overview(index)
    assert "Counts sheep." in report.table(report.reading_order)._repr_html_()
    assert report.subsystems["summary"].str.ends_with("(extracted)").all()


def test_history_gives_hotspots_coupling_and_authorship(with_history):
    def edit(number):
        return {"core.py": FUNCTION.format(number) * 20, "mirror.py": FUNCTION.format(number)}

    start = {"user.py": "import core\n", "lonely.py": FUNCTION.format(0) * 5}
    commits = [("one", start), *((author, edit(n)) for n, author in enumerate(["one", "two"] * 3))]
    report = Hotspots(with_history(commits))
    assert (
        "The hottest file is core.py: 6 commits (6 in the latest year) by 2 authors, 40 lines"
        in said(report)
    )
    assert report.coupled["path", "other", "commits"].rows() == [("core.py", "mirror.py", 6)]
    assert report.one_author["path"].to_list() == ["lonely.py", "user.py"]


def test_a_file_is_tested_by_a_use_or_by_its_name(sample):
    untested = dict(Hotspots(sample).untested["path", "reached_indirectly"].rows())
    tested = {"shop/orders/cart.py", "web/src/basket.ts", "shipping/rates/rates.go"}
    assert not tested & untested.keys()
    assert untested["web/src/format.js"] is True
    assert untested["shop/billing/export_sales.py"] is False


def test_a_file_with_tests_inside_it_is_tested(indexed):
    inner = "pub fn a() {}\n#[cfg(test)]\nmod tests { #[test] fn works() { super::a() } }\n"
    index = indexed({"src/a.rs": inner, "src/b.rs": "pub fn b() {}\n", "scripts/c.py": FUNCTION})
    assert Hotspots(index).untested["path"].to_list() == ["src/b.rs"]


def test_removing_the_cuts_leaves_no_cycle(indexed):
    files = {f"m{n}.py": f"import m{(n + 1) % 6}\nimport m{(n + 3) % 6}\n" for n in range(6)}
    files |= {"x.py": "import y\n", "y.py": "def later():\n    import x\n"}
    report = Architecture(indexed(files))
    assert report.cycles["files", "files_at_load"].rows() == [(6, 6), (2, 0)]
    graph = report.index.graph()
    graph.delete_edges(report.cuts["source", "target"].rows())
    assert graph.is_dag()


def test_cycles_are_those_at_run_time_and_the_others_are_told(indexed):
    files = {
        "a.ts": "import type { B } from './b'\nexport type A = B[]\n",
        "b.ts": "import type { A } from './a'\nexport type B = A[]\n",
        "go.mod": "module kit\n",
        "x.go": "package kit\nfunc X() { Y() }\n",
        "y.go": "package kit\nfunc Y() { X() }\n",
    }
    index = indexed(files)
    assert "1 dependency cycle at run time, of 2 files" in said(Overview(index))
    assert Architecture(index).findings[-2:] == [
        "It lies within one folder, whose files the language lets use one another freely.",
        "Counting uses that are only for types too, 4 files are in cycles, and not 2.",
    ]


def test_a_subsystems_central_file_is_not_a_mere_leaf(indexed):
    files = {f"shop/m{n}.py": "import shop.cart\n" for n in range(4)}
    files |= {"shop/cart.py": "import shop.constants\n", "shop/constants.py": "RATE = 1\n"}
    assert Overview(indexed(files)).subsystems["central_file"].to_list() == ["shop/cart.py"]


def test_routes_are_shown_at_their_handlers(indexed):
    app = (
        "import flask, views\napp = flask.Flask(__name__)\n\n@app.get('/carts')\ndef carts(): ...\n"
    )
    report = Architecture(indexed({"app.py": app, "views.py": ""}))
    assert report.routes["method", "route", "handler", "line"].rows() == [
        ("GET", "/carts", "carts", 5)
    ]
    assert "1 HTTP route was found, all in app.py." in report.findings


def test_libraries_and_generated_documents_are_not_taken_for_own_code(indexed):
    files = {"app.js": "run()\n", "lib/chart.min.js": "x()\n", "docs/Kit.docset/a.html": "<p>\n"}
    overview = repr(Overview(indexed(files)))
    assert "parsed 2 of 3 code files (not 1 generated or vendored)" in overview
    assert "It comes with 1 file of generated code." in overview


def test_dependencies_are_counted_inside_and_between_subsystems(indexed):
    files = {
        f"{folder}/m{n}.py": "".join(f"import {folder}.m{k}\n" for k in range(n))
        for folder in ("red", "blue")
        for n in range(8)
    }
    report = Architecture(indexed(files | {"red/m0.py": "import blue.m0\n"}))
    assert "have 57 dependencies on one another, of which 98% stay inside" in said(report)
    assert report.links["source", "target", "imports"].rows() == [("red", "blue", 1)]


def test_a_file_in_the_wrong_folder_is_a_stray(indexed):
    def clique(folder):
        return {
            f"{folder}/m{n}.py": "".join(f"import {folder}.m{k}\n" for k in range(n))
            for n in range(8)
        }

    stray = {"red/stray.py": "".join(f"import blue.m{k}\n" for k in range(8))}
    report = Architecture(indexed(clique("red") | clique("blue") | stray))
    assert report.strays["path", "links", "folder_links"].rows() == [("red/stray.py", 8, 0)]


def test_projects_that_use_one_another_are_named(indexed):
    indexed({"pyproject.toml": '[project]\nname = "kit"\n', "kit/__init__.py": ""}, name="library")
    index = indexed({"main.py": "import kit\n"}, name="app")
    report = Dependencies(index)
    assert report.links.rows() == [("app", "library", "kit", 1)]
    assert "app uses library" in said(report)


def test_without_a_manifest_nothing_is_called_undeclared(indexed):
    report = Dependencies(indexed({"a.py": "import os, numpy\n"}))
    assert report.packages["package", "status"].rows() == [("numpy", "no manifest")]
    assert report.undeclared.is_empty() and "cannot be checked" in said(report)


def test_an_audit_never_sees_secrets(indexed):
    index = indexed({".env": "TOKEN=hunter2\n", ".github/ci.yml": "TOKEN: x\n", "a.py": "TOKEN\n"})
    report = Audit(index, patterns="TOKEN")
    assert report.lines["path"].to_list() == [".github/ci.yml", "a.py"]
    assert report.counts["matches"].sum() == 2


def test_an_audit_counts_all_and_says_when_it_lists_fewer(indexed):
    report = Audit(indexed({"a.txt": "old\n" * 2500}), patterns=["old", "absent"])
    assert report.findings == [
        "old matches 2,500 lines in 1 file, a.txt. The first 1,000 are listed.",
        "absent matches no line.",
    ]


def test_a_bad_pattern_is_an_error(sample):
    with pytest.raises(SourcetteError, match=r"unclosed|missing"):
        Audit(sample, patterns=["fine", "bad("])


@pytest.mark.parametrize("stored", [False, True])
def test_an_index_with_no_source_beside_it_still_reports(stored, indexed, tmp_path):
    indexed({"a.py": "import b  # TODO\n", "b.py": "import a\n"}, store_source=stored)
    moved = shutil.copy(tmp_path / "index.db", tmp_path / "moved.db")
    for kind in (Overview, Architecture, Hotspots, Dependencies, Explore):
        assert "is not attached to a folder" in kind(moved)._repr_html_()
    assert "1 dependency cycle" in said(Architecture(moved))
    assert ("matches 1 line" if stored else "There is no source to read") in said(Audit(moved))


def test_files_that_changed_since_are_marked_and_not_synced(indexed, tmp_path):
    index = indexed({"edited.py": "a = 1\n", "same.py": "b = 1\n"})
    before = (tmp_path / "project/edited.py").stat()
    write_tree(tmp_path / "project", {"edited.py": "a = 2\n", "same.py": "b = 1\n", "new.py": ""})
    os.utime(tmp_path / "project/edited.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    report = Report(index)
    assert "2 files had changed on disk" in report._repr_html_()
    _, edited, same = report.table(report.files["project", "path"])._repr_html_().split("</tr>")[:3]
    assert "changed since" in edited and "changed since" not in same
    assert report.files.height == 2


def test_the_time_and_a_cap_are_said(indexed):
    index = indexed({f"{n}.txt": "" for n in range(9)}, max_entries=4)
    with closing(sqlite3.connect(index.location)) as db, db:
        db.execute("UPDATE projects SET indexed_at = '2001-02-03T04:05:06Z'")
    page = Overview(index)._repr_html_()
    assert "2001-02-03 04:05 UTC" in page and " ago" not in page and "only partly indexed" in page


def test_a_stage_that_did_not_run_is_not_taken_for_a_finding(indexed, tmp_path):
    files = {"a.py": "import b, numpy\n", "b.py": "import a\n"}
    before = indexed(files, only=["files"])
    assert Architecture(before).findings == [
        "The index has no imports, because its graph stage has not run."
    ]
    now = Index(tmp_path / "now.db")
    now.sync(write_tree(tmp_path / "renamed", {**files, "c.py": ""}), skip=["embeddings"])
    report = Changes(now, against=before.location)
    assert report.growth["path", "change"].rows() == [("c.py", "added")]
    assert report.packages.is_empty() and report.cycles.is_empty()
    assert "cannot be compared" in said(report)


def test_cycles_are_followed_as_they_grow_and_go(indexed, tmp_path):
    indexed({"a.py": "import b", "b.py": "import a", "x.py": "import y", "y.py": "import x"})
    before = shutil.copy(tmp_path / "index.db", tmp_path / "before.db")
    report = Changes(indexed({"b.py": "import c", "c.py": "import a", "y.py": ""}), against=before)
    assert report.cycles["change", "files", "files_before"].rows() == [
        ("grown", 3, 2),
        ("gone", 0, 2),
    ]


def test_a_new_cycle_is_a_finding(indexed, tmp_path):
    indexed({"a.py": "import b", "b.py": ""})
    before = shutil.copy(tmp_path / "index.db", tmp_path / "before.db")
    report = Changes(indexed({"b.py": "import a"}), against=before)
    assert "There is 1 new dependency cycle" in said(report)


def test_a_projects_text_stays_text(indexed):
    name = "<img src=x>$a|b$"
    index = indexed({f"{name}.py": "<script> # TODO\x1b[2J\n"}, name=name)
    audit = Audit(index, patterns="<script>")
    for shown in (index, Overview(index), audit, audit.table(audit.lines)):
        page = shown._repr_html_()
        assert "&lt;img src=x&gt;$a|b$" in page and "mathjax_ignore" in page
        assert not any(raw in page for raw in ("<img", "<script", "\x1b"))


def test_an_index_shows_its_projects_or_what_is_wrong(sample, tmp_path):
    page = sample._repr_html_()
    assert all(words in page for words in ("1 project", ">data<", ">53<", "Python", "analysis"))
    assert "no index at" in Index(tmp_path / "missing.db")._repr_html_()


def test_a_long_table_folds_and_counts_what_it_leaves_out(sample):
    page = Report(sample).table(pl.DataFrame({"n": range(2100)}), 5)._repr_html_()
    assert "1,995 more" in page and "100 further rows" in page


def test_a_folder_that_holds_most_of_the_source_is_opened(indexed):
    files = dict.fromkeys(("src/app/a/x.py", "src/app/b/deep/x.py", "src/app/c/x.py"), "x\n" * 30)
    files |= dict.fromkeys(("src/app/x.py", "src/tiny/x.py", "x.py"), "x\n")
    files["docs/api/x.md"] = "Longer than all the source.\n" * 500
    assert set(Overview(indexed(files, only=["files"])).inventory["folder"]) == {
        *("src/app/a/", "src/app/b/", "src/app/c/", "src/app/*", "src/tiny/"),
        *("docs/", "(top level)"),
    }


def test_a_go_file_is_used_by_those_that_name_it_and_a_vendored_module_is_in_use(indexed):
    main = 'package main\nimport "example.com/kit"\nimport "example.com/app/lib"\n'
    files = {
        "go.mod": "module example.com/app\n\nrequire example.com/kit v1.0.0\n",
        "main.go": main + "func main() { lib.Part3() }\n",
        "vendor/example.com/kit/kit.go": "package kit\n",
        **{f"lib/part{n}.go": f"package lib\nfunc Part{n}() {{}}\n" for n in range(5)},
    }
    index = indexed(files)
    assert Overview(index).central["path", "importers"].row(0) == ("lib/part3.go", 1)
    assert Dependencies(index).unused.is_empty()


def test_with_only_imports_a_go_package_is_named_in_words(tmp_path):
    paths = ["a.go", "b.go", "cmd/main.go"]
    edges = [{"source": "cmd/main.go", "target": path} for path in paths[:2]]
    document = {"nodes": [{"key": path} for path in paths], "edges": edges}
    (tmp_path / "graph.json").write_text(json.dumps(document))
    index = Index(tmp_path / "index.db")
    index.import_file(tmp_path / "graph.json")
    assert "The most used package is the one in the top folder, by 1 source" in said(
        Overview(index)
    )


def test_one_fact_has_one_figure(indexed):
    files = {"core.py": FUNCTION.format(1), "notes.unknown": "1\n2\n3\n"}
    files |= dict.fromkeys(("a.py", "b.py", "test_a.py"), "import core\ncore.work()\n")
    report = Overview(indexed(files))
    assert "5 files and 11 lines" in said(report)
    assert "core.py, by 2 source files and 1 test or other file." in said(report)
    assert report.central["path", "importers"].rows() == [("core.py", 2)]
    assert "used by 2 source files" in report.reading_order.filter(path="core.py")["reason"][0]


def test_lines_of_tests_leave_out_fixtures(indexed):
    files = {"a.py": "a = 1\n", "test_a.py": "t = 1\n" * 2, "testdata/a.css": "a {}\n" * 50}
    assert "It comes with 2 lines of tests." in said(Overview(indexed(files)))


def test_languages_are_those_of_the_projects_own_code(indexed):
    report = Overview(indexed({"a.py": "a = 1\n", "vendor/big.js": "let a;\n" * 50}))
    assert "is 1 line of Python (100%). It comes with 1 file of vendored code." in said(report)


def test_every_report_says_what_was_not_read(indexed):
    index = indexed({"A.java": "class A {}", **{f"u{n}.clj": "(ns u)\n" for n in range(3)}})
    for kind in KINDS:
        page = kind(index, against=index.location)._repr_html_()
        assert "parsed 1 of 4 code files" in page and "3 clojure files are not parsed" in page


def test_a_subsystem_with_its_projects_name_is_told_from_it(indexed):
    indexed({"other.py": "a = 1\n"}, name="other")
    report = Overview(indexed({"kit/a.py": "import kit.b\n", "kit/b.py": "b = 1\n"}, name="kit"))
    assert "kit (project kit)" in said(report)


def test_the_map_takes_the_most_common_of_two_models(tmp_path):
    index = Index(tmp_path / "index.db")
    for model, count, length in (("small", 2, 2), ("large", 6, 3)):
        nodes = [
            {"key": f"f{n}.py", "attributes": {"embedding": [n, *[1] * (length - 1)]}}
            for n in range(count)
        ]
        document = {"embeddingModel": model, "graph": {"nodes": nodes}}
        (tmp_path / f"{model}.json").write_text(json.dumps(document))
        index.import_file(tmp_path / f"{model}.json")
    assert Explore(index).map["project"].to_list() == ["large"] * 6


def test_a_project_from_another_tool_reports_without_lines_or_source(indexed, tmp_path):
    indexed({"a.py": "import b, numpy\n", "b.py": "import a\n"}).export(
        "graph-json", tmp_path / "g"
    )
    index = Index(tmp_path / "imported.db")
    index.import_file(tmp_path / "g", name="imported")
    for kind in KINDS:
        assert kind(index, against=tmp_path / "index.db").findings
    assert "1 dependency cycle" in said(Overview(index))
    assert Dependencies(index).packages["package"].to_list() == ["numpy"]
