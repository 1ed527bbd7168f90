"""`sourcette digest` says what got worse and what got better."""

import json
import subprocess

import pytest

from repositories import BODY, Repository
from sourcette import Index
from systems import needs_posix
from trees import write_tree

TEST = "from core.money import Money\n\ndef test_{0}():\n    assert Money()\n"
SHOP = {
    "core/money.py": "class Money:\n    pass\n" + BODY,
    "web/view.py": "from core.money import Money\n\ndef render():\n    return Money()\n" + BODY,
    "tests/test_money.py": TEST.format("money") + "\ndef test_sum():\n    pass\n",
    "tests/test_tax.py": TEST.format("tax"),
    "tests/test_view.py": TEST.format("view"),
    "requirements.txt": "click\n",
}
LONG = "def import_all(x):\n" + "".join(f"    x += {n}\n" for n in range(599))


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    repo.commit({"README.md": "Shop\n"}, days=30)
    return repo


@pytest.fixture
def changes(sourcette):
    def call(*options):
        status, out, messages = sourcette("digest", "--json", *options)
        assert status == 0, messages
        return [(row["kind"], row["message"]) for row in map(json.loads, out.splitlines())]

    return call


def spoil(shop):
    shop.git("rm", "-q", "tests/test_tax.py", "tests/test_view.py")
    cycle = {"core/money.py": "import web.view\n" + SHOP["core/money.py"]}
    shop.commit(cycle | {"core/bulk.py": LONG}, author="bob")


def test_a_quiet_week_is_one_line(shop, sourcette):
    assert sourcette("digest") == (
        0,
        "**shop** since 2020-01-24: 1 commit, and nothing of note.\n",
        "",
    )


def test_a_cycle_a_long_function_and_lost_tests_are_all_named(shop, sourcette):
    spoil(shop)
    assert sourcette("digest", "--url", "https://example.org/index/-/overview")[1].splitlines() == [
        "**shop** since 2020-01-25: 2 commits.",
        "",
        "**Worse**",
        "",
        "- A new cycle of 2 files: `core/money.py -> web/view.py -> core/money.py`"
        " ([open](https://example.org/index/-/file?project=shop&path=core%2Fmoney.py#L1))",
        "- 2 test files went: `tests/test_tax.py` and `tests/test_view.py`",
        "- `import_all` in `core/bulk.py` is new: complexity 1, 600 lines"
        " ([open](https://example.org/index/-/file?project=shop&path=core%2Fbulk.py#L1))",
        "",
        "**Dependencies**",
        "",
        "- `core/` now uses `web/`, as in `core/money.py`"
        " ([open](https://example.org/index/-/file?project=shop&path=core%2Fmoney.py#L1))",
    ]


@pytest.mark.parametrize("rule", ['layers = ["web/**", "core/**"]', 'no_cycles = "**"'])
def test_a_cycle_is_named_once_whichever_rule_it_breaks(shop, changes, rule):
    shop.commit({"sourcette.toml": f"[[rule]]\n{rule}\n"})
    spoil(shop)
    loop = "core/money.py -> web/view.py -> core/money.py"
    assert sum(loop in message for _, message in changes()) == 1


def test_what_is_put_right_is_told_too(shop, changes):
    spoil(shop)
    rule = {"sourcette.toml": '[[rule]]\nname = "flat"\nno_cycles = true\n'}
    shop.commit(rule)
    assert [kind for kind, _ in changes()][:2] == ["violation", "tests removed"]
    shop.commit(SHOP | {"core/bulk.py": "def import_all(x):\n    return x\n"}, days=20)
    assert changes() == [
        ("dependency removed", "core/ no longer uses web/"),
        ("violation mended", "2 violations of flat went"),
        ("cycle broken", "core/money.py and web/view.py are no longer in a cycle"),
        ("simplified", "import_all in core/bulk.py went from 600 to 2 lines"),
        ("tests added", "2 new test files: tests/test_tax.py and tests/test_view.py"),
    ]


def test_what_only_moved_is_no_news(shop, changes):
    spoil(shop)
    shop.git("mv", "tests/test_money.py", "tests/test_cash.py")
    shop.commit(
        {"core/bulk.py": "", "core/money.py": "import web.view\nclass Money: ...\n" + LONG}, days=20
    )
    assert changes() == []


def test_a_fixture_is_no_test(shop, changes):
    shop.commit({"tests/testdata/page.html": "<p>\n"})
    assert changes() == []


def test_packages_and_single_tests_come_and_go(shop, changes):
    shop.commit({"requirements.txt": "rich\n", "tests/test_money.py": TEST.format("money")})
    assert changes() == [
        ("tests removed", "tests/test_money.py no longer has test_sum"),
        ("dependency added", "1 new package: rich"),
        ("dependency removed", "1 package went: click"),
    ]


def test_a_hotspot_heats_up_and_an_owner_leaves(shop, changes):
    shop.commit({"web/mine.py": BODY}, author="cyd")
    shop.commit({"README.md": ""}, days=362)
    for n in range(4):
        shop.commit({"web/view.py": SHOP["web/view.py"] + f"x = {n}\n"}, subject="Fix the view")
    assert changes() == [
        (
            "owner left",
            "cyd has not committed for a year, and was the last active owner of web/mine.py"
            " (30 lines)",
        ),
        (
            "hotspot",
            "web/view.py, hotspot number 1, had 4 commits (4 fixes),"
            " and none in the rest of the year",
        ),
    ]


def test_the_pace_of_rebased_commits_counts_until_they_landed(shop, changes):
    shop.commit({"web/view.py": SHOP["web/view.py"] + "y = 1\n"})
    base = shop.resolve()
    for n in range(4):
        shop.commit({"web/view.py": SHOP["web/view.py"] + f"x = {n}\n"}, days=0)
    shop.day += 73
    shop.git("rebase", "-q", "--force-rebase", base)
    [message] = [words for kind, words in changes("--since", base) if kind == "hotspot"]
    assert "had 4 commits, 8 times its pace" in message


def test_a_branch_gets_its_tests_and_a_reviewer_who_is_not_its_author(shop, changes):
    shop.git("checkout", "-q", "-b", "work")
    shop.commit({"core/money.py": "class Money:\n    cents = 0\n" + 3 * BODY}, author="bob")
    found = changes("--since", "main")
    assert found[0] == ("test to run", "tests/test_money.py")
    assert found[3:] == [("reviewer", "ann")]


def test_names_stay_text(shop, sourcette):
    shop.commit({"core/[x](y) `<b>` @all.py": LONG})
    assert "in `` core/[x](y) `<b>` @all.py `` is new" in sourcette("digest")[1]


def test_many_projects_make_one_message_and_a_failure_is_loud(shop, tmp_path, sourcette):
    spoil(shop)
    other = Repository(tmp_path / "quiet")
    other.commit({"a.py": ""})
    other.commit({"a.py": "\n"}, days=31)
    no_git = write_tree(tmp_path / "plain", {"a.py": ""})
    Index(tmp_path / "index.db").sync(shop.root, other.root, no_git, only="files")
    status, message, _ = sourcette("digest", "--all")
    assert status == 2
    assert message.startswith("**2 projects** since 2020-01-25: 3 commits.")
    assert "- shop: 2 test files went" in message
    assert "no digest of plain" in message


@needs_posix
def test_the_cron_line_prints_the_digest_and_fails_on_a_violation(
    shop, tmp_path, sourcette, monkeypatch
):
    monkeypatch.setenv("SOURCETTE_SKIP", "text,analysis,ranking,embeddings,trends")
    spoil(shop)
    write_tree(shop.root, {"sourcette.toml": "[[rule]]\nno_cycles = true\n"})
    *times, line = sourcette("schedule", "--digest", "--check")[1].split(" ", 5)
    assert times == ["0", "0", "*", "*", "0"]
    bare = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(
        ["sh", "-c", line], cwd=tmp_path, env=bare, capture_output=True, text=True
    )
    digest, *_, violation = done.stdout.splitlines()
    assert "0 commits" in digest  # By the clock, those of 2020 are no news.
    assert (done.returncode, violation.split(":")[0]) == (1, "shop/core/money.py")
