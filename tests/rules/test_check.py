"""`sourcette check` finds what breaks a rule, and never passes by accident."""

import json
import os
import tomllib

import pytest

from sourcette import Index
from sourcette.rules.formats import FORMATS
from trees import write_tree

SHOP = {
    "core/__init__.py": "",
    "core/money.py": "import json\n\nclass Money:\n    pass\n",
    "web/__init__.py": "",
    "web/view.py": "from core.money import Money\n\ndef render():\n    return Money()\n",
    "cli/main.py": "from web.view import render\nrender()\n",
    "README.md": "Shop\n",
}
UPWARDS = {"core/tax.py": "\nfrom web.view import render\n\ndef tax():\n    return render()\n"}
FOR_TYPES = "import typing\nif typing.TYPE_CHECKING:\n    from web.view import render\n"
FORBID = 'forbid = { from = "core/**", to = "web/**" }'


def branches(count):
    return "def tangled(x):\n" + "".join(f"    if x == {n}: return {n}\n" for n in range(count))


def set_rule(repo, rule, files=SHOP):
    write_tree(repo.root, {**files, "sourcette.toml": f'[[rule]]\nname = "ours"\n{rule}\n'})


@pytest.fixture
def places(sourcette):
    """Run the check, and return where its violations are."""

    def call(*options):
        status, out, messages = sourcette("check", "--json", *options)
        found = [f"{row['path']}:{row['line']}" for row in map(json.loads, out.splitlines())]
        assert status == (1 if found else 0), messages
        return found

    return call


@pytest.mark.parametrize(
    ("rule", "planted", "expected"),
    [
        (FORBID, UPWARDS, ["core/tax.py:2"]),
        (f'{FORBID}\nexcept = "core/money.py"', UPWARDS, ["core/tax.py:2"]),
        (f'{FORBID}\nexcept = "web/view.py"', UPWARDS, []),
        (FORBID, {"core/tax.py": FOR_TYPES}, ["core/tax.py:3"]),
        (f"{FORBID}\ntype_only = false", {"core/tax.py": FOR_TYPES}, []),
        (f"{FORBID}\ndeferred = false", {"core/tax.py": "def f():\n    import web.view\n"}, []),
        ('forbid = { from = "./core", to = ["cli/", "web/"] }', UPWARDS, ["core/tax.py:2"]),
        ('forbid = { from = "**", to = "cli/**" }', {"cli/b.py": "import main\n"}, []),
        (
            'forbid = { from = "web/**", to = "json" }',
            {"web/a.py": "import json.tool\n"},
            ["web/a.py:1"],
        ),
        (
            'forbid = { from = "web/**", to = "yaml" }',
            {"web/a.py": "import yaml\n"},
            ["web/a.py:1"],
        ),
        ('layers = ["cli/**", "web/**", "core/**"]', UPWARDS, ["core/tax.py:2"]),
        ('layers = ["**", "core/**"]', UPWARDS, ["core/tax.py:2"]),
        ('layers = ["cli/**", ["web/**", "core/**"]]', UPWARDS, []),
        (
            'independent = ["cli/**", "core/**"]',
            {"cli/a.py": "import core.money\n"},
            ["cli/a.py:1"],
        ),
        (
            'no_cycles = "**"',
            {"core/money.py": "import web.view\nclass Money: ...\n"},
            ["core/money.py:1"],
        ),
        ('no_cycles = "core/**"', {"core/money.py": "import web.view\nclass Money: ...\n"}, []),
        (
            "max_complexity = 5",
            {"web/a.py": "\n" + branches(5), "web/b.py": branches(4)},
            ["web/a.py:2"],
        ),
        (
            r"pattern = 'old_api\('",
            {"web/a.py": "\nold_api(1)\n", "vendor/b.py": "old_api(2)"},
            ["web/a.py:2"],
        ),
        ("pattern = 'old_api'\nfiles = '*.py'", {"README.md": "old_api\n"}, []),
        (
            "undeclared = false",
            {"requirements.txt": "click\n", "a.py": "import click\nimport rich\n"},
            ["a.py:2"],
        ),
    ],
)
def test_a_rule_passes_until_it_is_broken(repo, places, rule, planted, expected):
    set_rule(repo, rule)
    assert places() == []
    write_tree(repo.root, planted)
    assert places() == expected


@pytest.mark.parametrize(
    ("files", "planted"),
    [
        (
            {"go.mod": "module shop\n", "web/view.go": "package web\nfunc Render() {}\n"},
            {"core/tax.go": 'package core\nimport "shop/web"\nfunc Tax() { web.Render() }\n'},
        ),
        (
            {"web/View.cs": "namespace Shop.Web { public class View {} }\n"},
            {"core/Tax.cs": "namespace Shop.Core {\nclass Tax {\nShop.Web.View view; } }\n"},
        ),
        (
            {"Gemfile": "gem 'rails'\n", "web/view.rb": "class View\nend\n"},
            {"core/tax.rb": "class Tax\n  def show\n    View.new\n  end\nend\n"},
        ),
        (
            {
                "web/View.vue": "<template><p /></template>\n",
                "main.js": "import View from './web/View.vue'\napp.component('MyView', View)\n",
            },
            {"core/Tax.vue": "<template>\n<p>\n<my-view />\n</p>\n</template>\n"},
        ),
    ],
)
def test_a_use_needs_no_import_to_break_a_rule(repo, places, files, planted):
    set_rule(repo, FORBID, files | planted)
    assert places() == [f"{path}:3" for path in planted]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('forbid = { from = "cor/**", to = "web/**" }', "did you mean 'core/**'?"),
        ('forbid = { from = "core/**", to = "wbe/**" }', "to 'wbe/**' matches no indexed file"),
        ('forbid = { from = "core/**", to = "webb" }', "did you mean 'web/**'?"),
        ('forbid = { from = "core/**", to = "jsonn" }', "did you mean 'json'?"),
        ('forbid = { from = "core/**", to = "json.tool" }', "name all of it, 'json'"),
        ('forbid = { from = "core/**", too = "web/**" }', "it has from, too"),
        ('forbid = { from = "*.md", to = "web/**" }', "none of its files was parsed"),
        (f'{FORBID}\nexcept = "gone/**"', "except 'gone/**' matches no indexed file"),
        (f'{FORBID}\nexcept = "**"', "leave no file to check"),
        (f'{FORBID}\nexcpet = "web/**"', "line 1: unknown key 'excpet' in a rule; did you mean"),
        (f'{FORBID}\nexcept = "web/**"', "leave no file to check for in `to`"),
        ('layers = ["web/**", "core/**"]\nexcept = "web/**"', "leave only one entry"),
        (f'{FORBID}\nskip = ["embeddings"]', "move it above the first [[rule]]"),
        (f'{FORBID}\ntype_only = "no"', "type_only must be true or false"),
        (f"{FORBID}\nmax_complexity = 3", "has forbid and max_complexity"),
        (f'{FORBID}\n[[rule]]\nname = "ours"\nundeclared = false', "another rule has this name"),
        (f"{FORBID}\n[[rules]]", "did you mean 'rule'?"),
        ("", "this one has none"),
        ('layers = ["web/**"]', "two or more"),
        ('layers = ["web/**", "web/*"]', "is also in another entry"),
        ("max_complexity = true", "a whole number"),
        ("pattern = 'old_api('", "unclosed group"),
        ("undeclared = true", "write undeclared = false"),
    ],
)
def test_a_rule_that_could_not_fail_is_an_error(repo, sourcette, rule, said):
    set_rule(repo, rule)
    status, out, messages = sourcette("check")
    assert (status, out) == (2, "")
    assert said in messages


def test_no_rules_a_partial_index_and_a_stale_one_are_errors(repo, sourcette):
    write_tree(repo.root, SHOP)
    assert "--suggest" in sourcette("check")[2]
    set_rule(repo, FORBID)
    index = Index("index.db")
    index.sync(only="graph", max_entries=8)
    status, _, messages = sourcette("check")
    assert (status, "only partly indexed" in messages) == (2, True)
    index.sync(only="graph", max_entries=1000)
    write_tree(repo.root, UPWARDS)
    assert sourcette("check", "--no-sync")[0] == 2
    os.chmod("index.db", 0o444)
    status, _, messages = sourcette("check")
    assert (status, "the index is behind shop" in messages) == (2, True)


def test_a_facade_hides_what_it_re_exports_only_from_a_rule_on_imports(repo, places):
    files = {
        "web/__init__.py": "from core.money import Money\n",
        "cli/main.py": "from web import Money\nMoney()\n",
    }
    rule = 'forbid = { from = "cli/**", to = "core/**" }'
    set_rule(repo, rule, SHOP | files)
    assert places() == ["cli/main.py:1"]
    set_rule(repo, f"{rule}\nimports_only = true", {})
    assert places() == []
    write_tree(repo.root, {"cli/other.py": "import core.money\n"})
    assert places() == ["cli/other.py:1"]


def test_a_syntax_error_under_a_rule_is_reported(repo, sourcette):
    set_rule(repo, FORBID, SHOP | {"core/bad.py": "def f(:\n    ]\n", "web/bad.py": "def g(:\n"})
    status, _, messages = sourcette("check")
    assert status == 0
    assert "some lines of 1 file, such as core/bad.py" in messages


def test_a_file_that_was_not_parsed_is_reported(repo, sourcette):
    set_rule(repo, FORBID, SHOP | {"core/legacy.cob": "IDENTIFICATION DIVISION.\n"})
    status, _, messages = sourcette("check")
    assert (status, "into 1 file (1 cobol): core/legacy.cob" in messages) == (0, True)


def test_a_fresh_checkout_gets_only_the_stages_that_it_needs_and_stays_clean(repo, places):
    set_rule(repo, "pattern = 'old_api'")
    repo.commit()
    assert places() == []
    assert repo.git("status", "--porcelain", "--ignored") == b""
    assert places("--db", "../named.db") == []
    stages = Index("../named.db").status().projects[0].stages
    assert [stage for stage, state in stages.items() if state != "not built"] == ["files"]


def test_a_baseline_lets_the_old_pass_however_lines_move(repo, sourcette, places):
    rules = f"{FORBID}\n[[rule]]\nmax_complexity = 3\n[[rule]]\npattern = 'old_api'"
    legacy = UPWARDS | {'web/"é".py': branches(4) + "old_api('\\\\')\n"}
    set_rule(repo, rules, SHOP | legacy)
    assert sourcette("check", "--accept")[0] == 0
    baseline = (repo.root / "sourcette-baseline.toml").read_text()
    assert tomllib.loads(baseline)["max_complexity"] == {'web/"é".py': {"tangled": 5}}

    write_tree(repo.root, {path: "\n\n" + text for path, text in legacy.items()})
    assert places() == []
    sourcette("check", "--accept")
    assert (repo.root / "sourcette-baseline.toml").read_text() == baseline
    write_tree(repo.root, {'web/"é".py': branches(5) + 2 * "old_api('\\\\')\n"})
    assert places() == ['web/"é".py:1', 'web/"é".py:8']
    write_tree(repo.root, {'web/"é".py': branches(3), "core/tax.py": ""})
    status, _, messages = sourcette("check")
    assert (status, "2 entries of sourcette-baseline.toml" in messages) == (0, True)


def test_an_accepted_cycle_may_stay_but_not_grow(repo, sourcette, places):
    ring = {"a.py": "import b\n", "b.py": "import c\n", "c.py": "import a\n", "d.py": "import a\n"}
    set_rule(repo, "no_cycles = true", ring)
    assert len(places()) == 1
    sourcette("check", "--accept")
    write_tree(repo.root, {"e.py": "import a\n"})
    assert places() == []
    write_tree(repo.root, {"b.py": "import c\nimport a\n"})
    assert places() == ["b.py:2"]


def test_since_blames_only_what_a_branch_added(repo, places):
    rules = f"{FORBID}\n[[rule]]\nno_cycles = 'cli/**'\n[[rule]]\npattern = 'old_api'"
    old = {"cli/z.py": "import a\n", "cli/a.py": "", "README.md": "old_api\n"}
    set_rule(repo, rules, SHOP | UPWARDS | old)
    repo.commit()
    repo.git("checkout", "-q", "-b", "work")
    repo.git("mv", "core/tax.py", "core/duty.py")
    repo.commit({"README.md": "Shop\nold_api\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"core/tax.py": ""})
    repo.git("checkout", "-q", "work")
    assert places() == ["README.md:2", "core/duty.py:2"]
    assert places("--since", "main") == []
    added = {
        "cli/a.py": "import z\n",
        "README.md": "old_api\nold_api too\n",
        "core/b.py": "import web",
    }
    write_tree(repo.root, added)
    assert places("--since", "main") == ["README.md:2", "cli/a.py:1", "core/b.py:1"]


def test_an_unknown_revision_is_an_error(repo, sourcette):
    set_rule(repo, FORBID)
    repo.commit()
    status, _, messages = sourcette("check", "--since", "--output=x")
    assert (status, "git knows no revision" in messages) == (2, True)
    assert "shallow" not in messages
    repo.git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    assert "did you mean 'origin/trunk'?" in sourcette("check", "--since", "trunk")[2]


def test_since_blames_a_file_that_moves_in_under_a_pattern(repo, places):
    set_rule(repo, "pattern = 'print'\nfiles = 'core/**'", SHOP | {"cli/show.py": "print(1)\n"})
    repo.commit()
    repo.git("mv", "cli/show.py", "core/show.py")
    assert places("--since", "HEAD") == ["core/show.py:1"]


def test_a_secret_file_is_checked_but_never_quoted(repo, sourcette, places):
    set_rule(repo, "pattern = 'AKIA'", SHOP | {".env": "OLD=AKIAhush\n"})
    repo.commit()
    write_tree(repo.root, {".env": "OLD=AKIAhush\nNEW=AKIAhush\n"})
    assert places() == [".env:1", ".env:2"]
    assert len(places("--since", "HEAD")) == 1
    commands = [("check", "--format", form) for form in FORMATS] + [("digest", "--since", "HEAD")]
    for command in commands:
        _, out, _ = sourcette(*command)
        assert ".env" in out
        assert "hush" not in out
    sourcette("check", "--accept")
    assert "hush" not in (repo.root / "sourcette-baseline.toml").read_text()
    assert places() == []


def test_the_hint_for_a_folder_with_brackets_is_a_glob_that_works(repo, sourcette):
    set_rule(repo, "no_cycles = 'app/[slug]/**'", {"app/[slug]/page.py": ""})
    assert r"did you mean 'app/\[slug]/**'?" in sourcette("check")[2]
    set_rule(repo, r"no_cycles = 'app/\[slug]/**'", {})
    assert sourcette("check")[0] == 0


def test_an_index_of_other_projects_cannot_vouch_for_this_one(repo, tmp_path, sourcette):
    set_rule(repo, FORBID, SHOP | UPWARDS)
    other = write_tree(
        tmp_path / "other", {"a.md": "", "sourcette.toml": "[[rule]]\npattern = 'x'"}
    )
    Index(tmp_path / "other.db").sync(other, only="files")
    status, _, messages = sourcette("check", "--db", tmp_path / "other.db")
    assert (status, "has rules, but is not in" in messages) == (2, True)
    assert sourcette("check", "--db", tmp_path / "other.db", "--all")[0] == 0


def test_every_format_keeps_a_path_as_text(repo, sourcette):
    path = "core/a,b: `c` 100%\n::stop [x](y) @all.py"
    set_rule(repo, FORBID, SHOP | {path: UPWARDS["core/tax.py"]})
    text, markdown, github, sarif = (
        sourcette("check", "--format", form)[1] for form in ("text", "markdown", "github", "sarif")
    )
    shown = path.replace("\n", "\\x0a")
    assert text == f"{shown}:2: uses render from web/view.py (3 references) [ours]\n"
    assert f"- `` {shown}:2 `` uses render" in markdown
    assert github.count("\n") == 1
    assert github.startswith("::error file=core/a%2Cb%3A `c` 100%25\\x0a%3A%3Astop")
    [result] = json.loads(sarif)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"].startswith("core/a%2Cb%3A%20%60c%60%20100%25%0A")
    assert (result["ruleId"], place["region"]) == ("ours", {"startLine": 2})


def test_several_projects_are_checked_by_their_own_rules(repo, tmp_path, places):
    set_rule(repo, FORBID, SHOP | UPWARDS)
    others = [write_tree(tmp_path / "free", UPWARDS), write_tree(tmp_path / "kept", SHOP)]
    write_tree(others[1], {"sourcette.toml": "[[rule]]\npattern = 'Shop'\n"})
    index = Index(tmp_path / "index.db")
    index.sync(repo.root, *others, only="files")
    assert places() == ["core/tax.py:2"]
    assert places("--all") == ["README.md:1", "core/tax.py:2"]
    assert index.check(project="kept").rows() == [("pattern", "kept", "README.md", 1, "has: Shop")]


def test_suggested_rules_are_valid_and_catch_a_later_slip(repo, sourcette, places):
    files = {"tests/test_a.py": "import web.m0\n"}
    for n in range(3):
        files[f"core/m{n}.py"] = f"def f{n}(): pass\n" + (f"import core.m{n - 1}\n" if n else "")
        files[f"web/m{n}.py"] = f"import core.m{n}\n"
    write_tree(repo.root, files)
    status, rules, _ = sourcette("check", "--suggest")
    assert (status, tomllib.loads(rules)["rule"][0]["layers"]) == (0, ["web/**", "core/**"])
    write_tree(repo.root, {"sourcette.toml": rules})
    assert places() == []
    assert sourcette("check", "--suggest")[1] == ""
    write_tree(repo.root, {"core/new.py": "import web.m1\n", "web/new.py": "import tests.test_a\n"})
    assert places() == ["core/new.py:1", "web/new.py:1"]
