"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from sourcette import Index
from systems import needs_posix
from trees import REPOSITORY, SAMPLE

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("manual") / "shop")
    Index(root / "index.db").sync(root, skip=["embeddings"])
    return root


@needs_posix
@pytest.mark.parametrize("name", ["indexing.md", "search.md", "impact.md", "findings.md"])
def test_the_commands_and_programs_run(shop, name):
    page = REPOSITORY / "docs" / name
    environment = os.environ | {
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    }
    commands = [["sh", "-ec", block] for block in examples(page, "sh")]
    commands += [[sys.executable, "-c", block] for block in examples(page, "python")]
    assert commands
    for command in commands:
        done = subprocess.run(command, cwd=shop, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)


def test_the_queries_run(shop):
    queries = [
        query for page in PAGES for query in examples(page, "sql") if "REGEXP" not in query.upper()
    ]
    assert queries
    for query in queries:
        for statement in filter(str.strip, query.split(";\n")):
            assert Index(shop / "index.db").sql(statement).columns, statement


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
