"""What the walker knows of its surroundings: the scopes, and the function that it is in."""

from dataclasses import dataclass, field

from sourcette.stages.graph.expressions import UNKNOWN, Expr
from sourcette.stages.graph.facts import FILE


@dataclass(slots=True)
class Measures:
    """The branches of one named function, with those of the lambdas inside it."""

    complexity: int = 1
    nesting: int = 0
    depth: int = 0
    """Of the branch that is being read."""


@dataclass(slots=True)
class Function:
    position: int = FILE
    """Of its definition; a lambda has none."""
    expected: Expr = UNKNOWN
    """The function type that its surroundings want, which types a lambda's parameters."""
    parameters: list[str] = field(default_factory=list)
    parameter_types: list[Expr] = field(default_factory=list)
    required: int = 0
    variadic: bool = False
    returns: Expr = UNKNOWN
    """As declared."""
    results: list[Expr] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Scope:
    parent: "Scope | None"
    """Where a name that is not in `names` is looked for next."""
    position: int
    """Of the nearest definition, which is the source of the references here."""
    lookup: int
    """Of the nearest definition in which the resolver can look a name up."""
    shared: bool
    """It is a file, namespace or type: a variable that is declared here is a definition."""
    this: Expr
    """The type that `this` is an instance of."""
    function: Function | None
    measures: Measures
    names: dict[str, Expr] = field(default_factory=dict)
    """Local variables with their present values, local definitions and type parameters."""
    typed: set[str] | None = None
    """Those of `names` with a declared type, which assignments leave as it is."""

    def inner(self) -> "Scope":
        """Return a block inside this scope."""
        return Scope(
            self, self.position, self.lookup, False, self.this, self.function, self.measures
        )
