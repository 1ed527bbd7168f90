"""The kinds of rule. To add one, subclass `base.Rule` and give it a row in `KINDS`."""

from sourcette.rules.kinds.base import Rule
from sourcette.rules.kinds.content import MaxComplexity, Pattern
from sourcette.rules.kinds.cycles import NoCycles
from sourcette.rules.kinds.dependencies import Forbid, Independent, Layers, Undeclared

KINDS: dict[str, type[Rule]] = {
    "forbid": Forbid,
    "layers": Layers,
    "independent": Independent,
    "no_cycles": NoCycles,
    "max_complexity": MaxComplexity,
    "pattern": Pattern,
    "undeclared": Undeclared,
}
"""Each kind, by the key that makes a `[[rule]]` one of it."""
