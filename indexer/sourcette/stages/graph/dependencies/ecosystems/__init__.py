"""What is particular to each package manager: a module, and often a TOML file in `known`.

The module's class is called `Rules` and derives from `base.Ecosystem`. `knowledge.py`
explains the TOML files.
"""

from importlib import import_module
from importlib.util import find_spec

from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Layout


def ecosystem_named(name: str, layout: Layout) -> Ecosystem:
    """One without a module matches packages by their exact names, and has no findings."""
    module = f"{__name__}.{name}"
    rules = import_module(module).Rules if find_spec(module) else Ecosystem
    return rules(name, layout)
