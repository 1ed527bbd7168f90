"""What `sourcette report` tells a notebook.

The values travel as JSON in the kernel's environment, so none of them is ever part of a
cell's code, and a copied notebook runs unchanged in Jupyter.
"""

import json
import os
from dataclasses import asdict, dataclass

_VARIABLE = "_SOURCETTE_REPORT"


@dataclass(frozen=True)
class Parameters:
    index: str | None = None
    project: str | None = None
    patterns: tuple[str, ...] = ()
    against: str | None = None

    def environment(self) -> dict[str, str]:
        """Return the variables that pass these on, to `Report()` and to a bare `Index()`."""
        index = {"SOURCETTE_DB": self.index} if self.index else {}
        return {_VARIABLE: json.dumps(asdict(self)), **index}


def passed_parameters() -> Parameters:
    """Return the parameters of this process: none, unless `sourcette report` started it."""
    values = json.loads(os.environ.get(_VARIABLE) or "{}")
    return Parameters(**{**values, "patterns": tuple(values.get("patterns", ()))})
