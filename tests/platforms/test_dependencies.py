"""The dependencies can be installed, with no compiler, on every platform that we support.

uv resolves them for each platform from the package index that pip is configured to use.
"""

import ast
import os
import subprocess
import sys
import tomllib
from functools import cache
from typing import NamedTuple

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from trees import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIREMENTS = [Requirement(text) for text in PROJECT["dependencies"]]
OPTIONAL = {"numba", "onnxruntime", "pyre2", "pystemmer", "tree-sitter-dart"}
PURE_PYTHON_WITHOUT_A_WHEEL = "mime"


class Platform(NamedTuple):
    target: str
    """As uv names it."""
    system: str
    machine: str
    macos: int = 0


PLATFORMS = {
    "Linux": Platform("x86_64-manylinux_2_28", "linux", "x86_64"),
    "Linux on Arm": Platform("aarch64-manylinux_2_28", "linux", "aarch64"),
    "macOS": Platform("aarch64-apple-darwin", "darwin", "arm64", 14),
    "macOS 13": Platform("aarch64-apple-darwin", "darwin", "arm64", 13),
    "Intel Mac": Platform("x86_64-apple-darwin", "darwin", "x86_64", 13),
    "Windows": Platform("x86_64-pc-windows-msvc", "win32", "AMD64"),
    "Windows on Arm": Platform("aarch64-pc-windows-msvc", "win32", "ARM64"),
}


def requirements_on(platform, python):
    """Return what pip would ask for there. uv alone cannot tell the markers macOS's version."""
    kernel = f"Darwin Kernel Version {platform.macos + 9}.6.0" if platform.macos else "#1"
    environment = {
        "sys_platform": platform.system,
        "platform_machine": platform.machine,
        "platform_version": kernel,
        "python_version": python,
    }
    return [each for each in REQUIREMENTS if not each.marker or each.marker.evaluate(environment)]


@cache
def index_options():
    """uv does not read pip's settings by itself."""
    command = [sys.executable, "-m", "pip", "config", "list"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    settings = dict(line.split("=", 1) for line in lines)
    for section in (":env:", "install", "global"):
        if address := settings.get(f"{section}.index-url"):
            return ["--default-index", ast.literal_eval(address)]
    return []


def resolve(requirements, *options, **variables):
    command = [find_uv_bin(), "pip", "compile", "-", "--python", sys.executable, "--quiet"]
    return subprocess.run(
        [*command, *index_options(), *options],
        input="\n".join(requirements),
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def package_index():
    done = resolve(["xxhash"], "--refresh", UV_HTTP_RETRIES="0")
    if done.returncode and "Failed to fetch" in done.stderr:
        pytest.skip("the package index cannot be reached")


@pytest.mark.parametrize(
    ("name", "python", "lacks"),
    [
        ("Linux", "3.11", set()),
        ("Linux", "3.15", {"onnxruntime", "pystemmer"}),
        ("Linux on Arm", "3.14", set()),
        ("macOS", "3.14", set()),
        ("macOS 13", "3.13", {"pyre2"}),
        ("macOS 13", "3.14", {"onnxruntime", "pyre2"}),
        ("Intel Mac", "3.13", {"pyre2"}),
        ("Intel Mac", "3.14", {"numba", "onnxruntime", "pyre2"}),
        ("Windows", "3.11", set()),
        ("Windows", "3.15", {"onnxruntime", "pystemmer"}),
        ("Windows on Arm", "3.13", {"pyre2", "tree-sitter-dart"}),
    ],
)
def test_every_dependency_has_a_wheel(package_index, name, python, lacks):
    platform = PLATFORMS[name]
    needed = requirements_on(platform, python)
    assert OPTIONAL - {each.name for each in needed} == lacks
    done = resolve(
        [f"{each.name}{each.specifier}" for each in needed],
        *("--python-platform", platform.target, "--python-version", python),
        *("--only-binary", ":all:", "--no-binary", PURE_PYTHON_WITHOUT_A_WHEEL),
        MACOSX_DEPLOYMENT_TARGET=f"{platform.macos}.0" if platform.macos else "14.0",
    )
    assert done.returncode == 0, done.stderr


def test_no_text_advises_installing_by_our_name():
    """The name is not ours on any package index, so that advice could fetch a stranger's code."""
    folders = [REPOSITORY / name for name in ("indexer", "datasette_plugins", "docs")]
    files = [REPOSITORY / "README.md", *(path for each in folders for path in each.rglob("*"))]
    advice = [b"install %bsourcette" % quote for quote in (b"", b"'", b'"')]
    texts = {path: path.read_bytes() for path in files if path.suffix in (".py", ".md", ".yml")}
    assert [path for path, text in texts.items() if any(b"pip " + a in text for a in advice)] == []
