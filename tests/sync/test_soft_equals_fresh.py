"""After any edits, commits and upgrades, a soft sync gives every table and answer of a fresh index.

Set `SOFT_SYNC_SEEDS=50` for a longer run.
"""

import importlib
import os
import random
import re
import shutil
import subprocess

import pytest

from answers import all_answers, differences, questions
from sourcette import Index
from sourcette.core.reporter import Collector
from sourcette.core.settings import STAGES
from sourcette.search.embeddings.models import FALLBACK
from sourcette.sync.stages import PACKAGES
from trees import SAMPLE

CODE = {".py", ".ts", ".tsx", ".js", ".go", ".c", ".h"}


class Workspace:
    """The sample project under git, with an index that is only ever synced softly."""

    def __init__(self, folder, seed, monkeypatch):
        monkeypatch.setenv("SOURCETTE_EMBEDDING_MODEL", FALLBACK)
        self.draw, self.monkeypatch, self.commits = random.Random(seed), monkeypatch, 0
        self.root = shutil.copytree(SAMPLE, folder / "shop")
        self.git("init", "-b", "main")
        self.commit()
        self.git("branch", "other")
        self.index = Index(folder / "soft.db", reporter=Collector())
        self.index.sync(self.root)

    def git(self, *words):
        name, date = f"author{self.commits % 3}", f"{1_700_000_000 + self.commits * 900_000} +0000"
        environment = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        author = ["-c", f"user.name={name}", "-c", f"user.email={name}@example.invalid"]
        command = ["git", "-C", self.root, *author, *words]
        subprocess.run(command, env=environment, check=True, capture_output=True)

    def code_file(self):
        return self.draw.choice(sorted(p for p in self.root.rglob("*") if p.suffix in CODE))

    def rewrite(self, change):
        path = self.code_file()
        path.write_text(change(path.read_text()))

    def push_lines_down(self):
        self.rewrite(lambda text: "\n\n\n" + text)

    def delete_a_paragraph(self):
        def without_one(text):
            paragraphs = text.split("\n\n")
            del paragraphs[self.draw.randrange(len(paragraphs))]
            return "\n\n".join(paragraphs)

        self.rewrite(without_one)

    def swap_a_name(self):
        def renamed(text):
            old = self.draw.choice(re.findall(r"\w{4,}", text) or ["none"])
            new = self.draw.choice(re.findall(r"\w{4,}", self.code_file().read_text()) or ["none"])
            return re.sub(rf"\b{old}\b", new, text)

        self.rewrite(renamed)

    def edit_and_put_the_mtime_back(self):
        path = self.code_file()
        before = path.stat()
        path.write_text(path.read_text().replace("re", "er", 1))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def copy_a_file(self):
        path = self.code_file()
        shutil.copy(path, path.with_stem(f"{path.stem}_copy"))

    def move_a_file(self):
        path = self.code_file()
        path.replace(self.code_file().with_name(path.name))

    def delete_a_file(self):
        self.code_file().unlink()

    def make_a_file_binary(self):
        self.rewrite(lambda text: text + "\0")

    def change_a_manifest(self):
        name = self.draw.choice(["web/package.json", "web/tsconfig.json", "shipping/go.mod"])
        path = self.root / name
        path.unlink() if path.exists() else shutil.copy(SAMPLE / name, path)

    def change_ignore_rules(self):
        (self.root / ".ignore").write_text(self.draw.choice(["", "notify/", "*.h", "money.py"]))

    def commit(self):
        self.commits += 1
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", self.draw.choice(["Fix the tax", "Add a book"]))

    def switch_branch(self):
        self.commit()
        self.git("checkout", self.draw.choice(["main", "other"]))

    def ask_a_question(self):
        all_answers(self.index, samples=1, only=self.draw.choice(questions()))

    def sync_one_stage(self):
        self.index.sync(only=self.draw.choice(STAGES))

    def upgrade_a_stage(self):
        declared = importlib.import_module(PACKAGES[self.draw.choice(STAGES)])
        self.monkeypatch.setattr(declared, "VERSION", declared.VERSION + 1)

    def step(self):
        edits = [self.push_lines_down, self.delete_a_paragraph, self.swap_a_name]
        edits += [self.edit_and_put_the_mtime_back, self.make_a_file_binary]
        moves = [self.copy_a_file, self.move_a_file, self.delete_a_file]
        moves += [self.change_a_manifest, self.change_ignore_rules]
        others = [self.commit, self.switch_branch, self.upgrade_a_stage]
        others += [self.ask_a_question, self.ask_a_question, self.sync_one_stage]
        action = self.draw.choice(2 * edits + moves + others)
        action()
        return action.__name__


@pytest.mark.parametrize("seed", range(int(os.environ.get("SOFT_SYNC_SEEDS", "2"))))
def test_a_soft_sync_equals_a_fresh_index(tmp_path, monkeypatch, seed):
    workspace = Workspace(tmp_path, seed, monkeypatch)
    for round, length in enumerate([1, 2, 6, 12]):
        steps = [workspace.step() for _ in range(length)]
        workspace.index.sync()
        fresh = Index(tmp_path / f"fresh{round}.db", reporter=Collector())
        fresh.sync(workspace.root)
        assert differences(workspace.index.location, fresh.location) == [], steps


def test_each_question_refreshes_all_that_it_reads(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path, 0, monkeypatch)
    monkeypatch.setenv("SOURCETTE_TRUSTED_ROOTS", str(workspace.root))
    stale = shutil.copy(workspace.index.location, tmp_path / "stale.db")
    for _ in range(8):
        workspace.push_lines_down()
        workspace.swap_a_name()
    workspace.copy_a_file()
    workspace.move_a_file()
    workspace.commit()
    synced = workspace.index
    synced.sync()
    for name in questions():
        asked = Index(shutil.copy(stale, tmp_path / f"{name}.db"), reporter=Collector())
        answers = all_answers(asked, 1, name, subjects_from=synced)
        assert answers == all_answers(synced, 1, name)
