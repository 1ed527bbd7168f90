"""What the walker knows of its surroundings: the scopes, and the function that it is in."""

from dataclasses import dataclass, field

from sourcette.stages.graph.expressions import UNKNOWN, Expr
from sourcette.stages.graph.facts import FILE

_COMPLEX_LAMBDA = 10
"""McCabe's own limit for a function."""


@dataclass(slots=True)
class Measures:
    """The branches of one function."""

    complexity: int = 1
    nesting: int = 0
    depth: int = 0
    """Of the branch that is being read."""
    lambdas: list["Measures"] = field(default_factory=list)
    """Those inside it, in a language that counts them apart."""

    def reported(self) -> int:
        """Return its complexity, or a complex lambda's, which has no name to be listed under."""
        inner = max((each.reported() for each in self.lambdas), default=0)
        return max(self.complexity, inner if inner > _COMPLEX_LAMBDA else 0)

    def branches(self) -> int:
        return self.complexity - 1 + sum(each.branches() for each in self.lambdas)

    def deepest(self) -> int:
        return max([self.nesting, *(each.deepest() for each in self.lambdas)])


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
