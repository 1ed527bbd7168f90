"""Compiled libraries that some platforms have no wheel for, and that sourcette can do without.

pyproject.toml leaves each out where it is known to have none. What is lost then:

| Library | Without it |
| --- | --- |
| numba | No trigram index is built, so a search reads every file |
| onnxruntime | Embeddings are character n-grams |
| pyre2 | SQL has no `REGEXP`, and a search needs ripgrep |
| a grammar of tree-sitter | Files in its language are listed in `skipped` |
"""

from importlib import import_module
from types import ModuleType

from sourcette.core.errors import SourcetteError


class MissingLibrary(SourcetteError):
    """A library is not installed, or does not load on this machine."""


def load_library(module: str, package: str | None = None) -> ModuleType:
    """Import `module`. `package` is what pip calls it, if that differs."""
    try:
        return import_module(module)
    except (ImportError, OSError) as error:  # OSError: a shared library of its own is unusable.
        package = package or module.replace("_", "-")
        if isinstance(error, ModuleNotFoundError) and error.name == module:
            raise MissingLibrary(
                f"{package} is not installed (`pip install {package}` adds it)"
            ) from None
        cause = str(error).strip().partition("\n")[0]
        raise MissingLibrary(f"{package} does not load ({cause})") from None
