"""The terms in which `frameworks` says what a framework's calls and annotations do.

A rule's `names` is a regular expression for the end of the callee as it is written, with dots
between its parts: `gin\\.New`, or `get|post` on any receiver. The other fields say where the
arguments are: each lists positions and keywords, of which the first that is present counts. A
keyword is also looked for in an argument that is an object, a hash or a struct. `...` means
all the arguments that are strings, as the segments of one path. A `range` means the arguments at
those positions, as one list.
"""

from dataclasses import dataclass
from types import EllipsisType

from sourcette.stages.graph.routes.facts import ANY, APPLICATION, PART

Where = tuple[int | str | range | EllipsisType, ...]
EVERY = range(100)
FROM_SECOND = EVERY[1:]


@dataclass(frozen=True)
class Rule:
    names: str


@dataclass(frozen=True)
class Creates(Rule):
    """`Flask()`. It makes a router, and passes it to a function among its arguments."""

    standing: str = APPLICATION
    prefix: Where = ()
    child: Where = ()
    """A router that the new one holds under the prefix, as in `StripPrefix("/api", mux)`."""
    parent: Where = ()
    """A router that the new one is mounted on, as in `Api(app)`."""
    is_unsettled: bool = False
    """It adds a prefix that is not followed."""
    slash: Where = ()
    """If this argument is false, its routes do not end in a slash."""


@dataclass(frozen=True)
class Derives(Rule):
    """`AdminRouter(prefix="/x")`. A project's own class makes a router, as its supertype would.

    The file need not mention the framework, so the router has that of the one it is mounted on.
    """

    prefix: Where = ()
    needs_prefix: bool = False


@dataclass(frozen=True)
class Handles(Rule):
    """`app.get("/x", handler)`. As a decorator or annotation, what it marks is the handler.

    The methods are those in the arguments, or else the one in the name, or else `default`.
    """

    path: Where = (0,)
    handler: Where = (-1,)
    methods: Where = ()
    default: str = ANY
    is_fresh: bool = False
    """It is called on no router, and gives a new one that has just this route."""
    may_lack_path: bool = False
    needs_block: bool = False
    """The handler is always written in place."""
    router: Where = ()
    """If given, the router is this argument and not the receiver."""


@dataclass(frozen=True)
class Groups(Rule):
    """`router.Group("/x")`. It gives a router below its receiver, and passes it to a function."""

    prefix: Where = (0,)
    methods: Where = ()
    controller: Where = ()
    needs_body: bool = False
    """It applies only if it is given a function or a file, and then gives its receiver."""
    takes_only_prefix: bool = False


@dataclass(frozen=True)
class Mounts(Rule):
    """`app.use("/x", router)`. The child may also be a list of routers."""

    prefix: Where = (0,)
    child: Where = (-1,)
    replaces: bool = False
    """The prefix takes the place of the child's own."""
    takes_middleware: bool = False
    """The prefix may be missing, and every further argument may be a router."""


@dataclass(frozen=True)
class Serves(Rule):
    """`withRouting(api: "routes/api.php")`. It makes the routes of some files the application's."""

    files: tuple[tuple[str, str, str], ...] = ()
    """The keyword of each file, the keyword of its prefix, and the prefix if that is not given."""


@dataclass(frozen=True)
class Passes(Rule):
    """`app.register(collection)`. It passes its receiver to this method of its argument."""

    method: str = ""


@dataclass(frozen=True)
class Refers(Rule):
    """`include("shop.urls")`. It gives the router in the file or the module that it names."""

    suffix: str = ""
    """If given, the name is a dotted one, and this ends its file's path."""
    member: str = ""


@dataclass(frozen=True)
class Limits(Rule):
    """`route.Methods("GET")`. It sets the methods of the route that it is called on."""


@dataclass(frozen=True)
class PrefixesRoute(Rule):
    """`route->prefix("v1")`. It goes before the route's whole path, with its groups' prefixes."""


Action = tuple[str, str, str]
"""The name of a resource's handler, its methods with spaces between, and its path. In the path,
`{}` stands for the resource's name in the singular."""


@dataclass(frozen=True)
class Resource(Rule):
    """`Route::resource("photos", PhotoController::class)`. It adds a route for each action."""

    actions: tuple[Action, ...] = ()
    provided_by: tuple[str, ...] = ()
    """If given, an action has a route only if the class defines it, or has a supertype that
    matches the pattern at the action's position here."""
    nests: bool = False
    """The name `photos.comments` means comments below a photo."""


@dataclass(frozen=True)
class AddsAction(Rule):
    """`@action(detail=True)` on a method. It adds a route to its class's `Resource`."""


@dataclass(frozen=True)
class SetsPattern(Rule):
    """`app.MapControllerRoute("default", "{controller}/{action}")`."""

    pattern: Where = ()
    default: str = ""


@dataclass(frozen=True)
class Marks(Rule):
    """`@GetMapping("/x")` on a method, whose class is its router. Several marks add up."""

    path: Where = (0, "value", "path")
    methods: Where = ()


@dataclass(frozen=True)
class Prefixes(Rule):
    """`@RequestMapping("/x")` on a class. A class without one has that of its supertype."""

    path: Where = (0, "value", "path")
    methods: Where = ()
    """Those of the class's routes, beside their own."""


@dataclass(frozen=True)
class PrefixesAll(Rule):
    """`app.setGlobalPrefix("api")`, or an annotation. It holds for all the marked classes."""

    path: Where = (0, "value")
    exceptions: Where = ()


@dataclass(frozen=True)
class Unsettles(Rule):
    """`app.enableVersioning()`. It gives the marked classes prefixes that are not followed."""


@dataclass(frozen=True)
class SetsPrefix(Rule):
    """`router.prefix("/x")`. It gives its receiver a prefix."""


@dataclass(frozen=True)
class Framework:
    name: str
    mentions: tuple[str, ...]
    """Searched for in a file's text. What makes or marks a router counts only where one is.
    Every file is searched, so each must start with plain text, which `re` finds quickly."""
    rules: tuple[Rule, ...]
    types: str = ""
    """The types of a parameter that is a router, and the supertypes of a class that is one."""
    application_types: str = ""
    facade: str | None = None
    """A receiver that stands for the router of the surrounding block; empty for no receiver."""
    file_standing: str = PART
    """What that router is outside any block or function."""
    root_setting: str = ""
    """A variable that names the module whose `urlpatterns` are the application's."""
    controllers: str = ""
    """The names of the classes in which a public method is a handler even without a mark."""
    clients: str = ""
    """Annotations of a class whose marks describe requests that it sends."""
    needs_prefix: bool = False
    """A class is served only through a prefix, so that is unsettled if no mark shows it."""
    has_subresources: bool = False
    """A marked method with no HTTP method gives a class that has no prefix of its own."""
    keeps_slash: bool = True
    """`/users` and `/` give `/users/`, which the framework tells from `/users`."""
    has_class_views: bool = False
    """A handler may be a class with a `get`, a `post` and so on. Any other answers only GET."""
    concatenates: bool = False
    """No slash is put between a prefix and a path."""
