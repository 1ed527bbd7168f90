"""Indexes to browse, and Datasette in this process or as a real server.

The tests run on whichever Datasette is first on the path, 0.65 or 1.0.
"""

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import datasette
import pytest
from datasette.app import Datasette
from datasette.utils import PrefixedUrlString
from playwright.sync_api import expect, sync_playwright

from sourcette import Index
from trees import SAMPLE, write_tree

VERSION_1 = not datasette.__version__.startswith("0.")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FLAGS += ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]  # WebGL with no GPU.
expect.set_options(timeout=30_000)


def commit(root, message):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in ["add", "."], ["commit", "--no-gpg-sign", "-qm", message]:
        subprocess.run(["git", *identity, *command], cwd=root, check=True)


@pytest.fixture(scope="session")
def shop(tmp_path_factory, private_user_folders):
    """The sample project as `shop` in shop.db, with history, summaries, vectors and a secret."""
    folder = tmp_path_factory.mktemp("shop")
    root = shutil.copytree(SAMPLE, folder / "shop", ignore=shutil.ignore_patterns("__pycache__"))
    write_tree(root, {".env": "TOKEN=hunter2\n", "logo.bin": b"\0\1", "node_modules/a.js": "a"})
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    commit(root, "Start")
    for number in range(4):
        for name in "shop/money.py", "shop/billing/tax.py":
            with open(root / name, "a") as file:
                file.write(f"# Revision {number}\n")
        commit(root, f"Revise {number}")
    index = Index(folder / "shop.db", auto_sync=False)
    with pytest.MonkeyPatch.context() as patch:
        # With no model at hand the vectors are character n-grams, which need no download.
        patch.setenv("HF_HOME", str(folder / "models"))
        patch.setenv("HF_HUB_OFFLINE", "1")
        command = [sys.executable, "-m", "sourcette", "index", root, "--db", index.location]
        subprocess.run(command, check=True)
    index.explain()
    return index


class Site:
    """Datasette in this process. `config` is its metadata on 0.65 and its configuration on 1.0."""

    version_1 = VERSION_1

    def __init__(self, files, config, **options):
        self._loop = asyncio.new_event_loop()
        options["config" if VERSION_1 else "metadata"] = config
        self.datasette = Datasette([os.fspath(getattr(f, "location", f)) for f in files], **options)
        self._loop.run_until_complete(self.datasette.invoke_startup())

    def get(self, address, actor=None, **arguments):
        options = {"params": arguments} if arguments else {}
        address = PrefixedUrlString(address)  # It has `base_url` already.
        if actor:
            cookie = self.datasette.sign({"a": {"id": actor}}, "actor")
            options["headers"] = {"cookie": f"ds_actor={cookie}"}
        response = self._loop.run_until_complete(self.datasette.client.get(address, **options))
        return self.get(response.headers["location"], actor) if response.is_redirect else response

    def json(self, address, **arguments):
        response = self.get(address, **arguments)
        assert response.status_code == 200, response.text
        return response.json()

    def html(self, address, **arguments):
        response = self.get(address, **arguments)
        assert response.status_code == 200, response.text
        return response.text

    def close(self):
        self._loop.run_until_complete(self._loop.shutdown_default_executor())
        self._loop.close()
        self.datasette.executor.shutdown()


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:
        yield lambda *files, config=None, **options: stack.enter_context(
            contextlib.closing(Site(files, config, **options))
        )


@pytest.fixture(scope="session")
def site(shop):
    with contextlib.closing(Site([shop], None)) as served:
        yield served


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A context that runs `datasette serve ARGUMENTS` and gives its address."""

    @contextlib.contextmanager
    def run(*arguments, **options):
        log = tmp_path_factory.mktemp("server") / "log"
        command = [sys.executable, "-m", "datasette", "serve", "--port", "0", *arguments]
        with open(log, "w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        try:
            while not (found := re.search(r"running on (http://[\d.:]+)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield found[1]
        finally:
            process.terminate()
            process.wait()
        assert "Traceback" not in log.read_text(), log.read_text()

    return run


@pytest.fixture(scope="module")  # While it lasts, no `Site` can run its event loop.
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS, env=dict(os.environ))


@pytest.fixture
def tab(browser, address):
    """Open tabs at the module's `address`. A script's error, a failed request other than for a
    page, and a request to another host all fail the test."""
    problems, contexts = [], []
    own = ("/".join(address.split("/")[:3]), "data:")

    def check(response):
        if response.status >= 400 and not response.request.is_navigation_request():
            problems.append(response.url)

    def hear(said):
        if said.type == "error" and not said.text.startswith("Failed to load resource: the server"):
            problems.append(said.text)

    def open_tab(**options):
        contexts.append(browser.new_context(base_url=address, **options))
        page = contexts[-1].new_page()
        page.on("console", hear)
        page.on("response", check)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="session")
def hard_to_read():
    """A function that lists the text of a browser's page that is tiny or lies over other text."""
    script = Path(__file__).with_name("legibility.js").read_text()
    return lambda page: page.evaluate(script)
