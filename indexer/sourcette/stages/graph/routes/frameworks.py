"""The table of web frameworks: for each language, what their calls and annotations do.

`rules` explains the rows. Within a language the first rule that fits a call is taken, and the
frameworks that the file mentions are tried first. Those that route by a language of their own
(Rails, Phoenix, Play) are read by `reading/dialects`, and those that route by files are in
`file_conventions`. A new framework is a row here, and a case in `tests/routes/cases`.
"""

from dataclasses import dataclass

from sourcette.stages.graph.routes.facts import APPLICATION, FRAGMENT, PART, UNREAD
from sourcette.stages.graph.routes.rules import (
    EVERY,
    FROM_SECOND,
    AddsAction,
    Creates,
    Derives,
    Framework,
    Groups,
    Handles,
    Limits,
    Marks,
    Mounts,
    Passes,
    Prefixes,
    PrefixesAll,
    PrefixesRoute,
    Refers,
    Resource,
    Serves,
    SetsPattern,
    SetsPrefix,
    Unsettles,
)


@dataclass(frozen=True)
class Language:
    frameworks: tuple[Framework, ...]
    shapes: tuple[str, ...] = ()
    """Searched for in a file that mentions no framework, as it may have been handed a router."""


_LOWER = "get|head|post|put|patch|delete|options|trace"
_TITLE = _LOWER.title()
_UPPER = _LOWER.upper()
_QUOTE = """["'`]"""

# fmt: off
_PYTHON = (
    Framework("flask", ("from flask", "import flask", r"from quart\b"), (
        Creates("Flask|Quart"),
        Creates("Blueprint", PART, prefix=("url_prefix",)),
        Derives(r"\w+Blueprint", ("url_prefix",)),
        Creates("Api", PART, prefix=("prefix",), parent=(0, "app")),
        Handles(f"route|{_LOWER}", (0, "rule"), (), ("methods",), default="GET"),
        Handles("add_url_rule", (0, "rule"), (2, "view_func"), ("methods",)),
        Handles("add_resource", (FROM_SECOND,), (0,)),
        Mounts("register_blueprint", ("url_prefix",), (0,), replaces=True),
    ), types="Blueprint", application_types="Flask", has_class_views=True),

    Framework("fastapi", (" fastapi",), (
        Creates("FastAPI"),
        Creates("APIRouter", PART, prefix=("prefix",)),
        Derives(r"[A-Z]\w*Router", ("prefix",)),
        Derives(r"[A-Z]\w*", ("prefix",), needs_prefix=True),
        Handles(f"(api_)?route|websocket|{_LOWER}", (0, "path"), (), ("methods",), default="GET"),
        Handles("add_api_route", (0, "path"), (1, "endpoint"), ("methods",), default="GET"),
        Mounts("include_router", ("prefix",), (0, "router")),
        Mounts("mount", (0, "path"), (1, "app")),
    ), types="APIRouter", application_types="FastAPI"),

    Framework("django", (
        r"urls import .*\b(path|re_path|url)\b", "urlpatterns", "ROOT_URLCONF =",
        r"rest_framework.*\b(routers|action)\b",
    ), (
        Handles("(re_)?path|url", (0, "route"), (1, "view"), is_fresh=True),
        Refers("include", suffix=".py", member="urlpatterns"),
        Refers("format_suffix_patterns"),
        Creates("i18n_patterns", PART, child=(EVERY,), is_unsettled=True),
        Creates("(Default|Simple)Router", PART, slash=("trailing_slash",)),
        Creates("Nested(Default|Simple)Router", PART, is_unsettled=True, slash=("trailing_slash",)),
        AddsAction("action"),
        Resource("register", (
            ("list", "GET", "/"), ("create", "POST", "/"), ("retrieve", "GET", "/<pk>/"),
            ("update", "PUT", "/<pk>/"), ("partial_update", "PATCH", "/<pk>/"),
            ("destroy", "DELETE", "/<pk>/"),
        ), provided_by=(
            "ModelViewSet|List", r"\bModelViewSet|Create", "ModelViewSet|Retrieve",
            r"\bModelViewSet|Update", r"\bModelViewSet|Update", r"\bModelViewSet|Destroy",
        )),
    ), root_setting="ROOT_URLCONF", concatenates=True),

    Framework(UNREAD, ("from sanic", "import sanic", "from bottle", "import bottle"), (
        Creates("Sanic|Blueprint|Bottle"),
    ), types="Sanic|Blueprint|Bottle"),
)

_JAVASCRIPT = (
    Framework("express", (f"express(?<={_QUOTE}express){_QUOTE}",), (
        Creates("express"),
        Creates("Router", PART),
        Handles(f"{_LOWER}|all|del", may_lack_path=True),
        Groups("route", takes_only_prefix=True),
        Mounts("use", takes_middleware=True),
    ), types="I?Router", application_types="Express|Application", keeps_slash=False),

    Framework("fastify", (f"fastify(-plugin)?{_QUOTE}", r"fastify\."), (
        Creates("[fF]astify"),
        Handles(f"{_LOWER}|all", handler=("handler", -1)),
        Handles("route", ("url", "path"), ("handler",), ("method",)),
        Groups("register", ("prefix", "dir"), needs_body=True),
    ), types="FastifyInstance", keeps_slash=False),

    Framework("koa", (f"koa([-/]router)?{_QUOTE}",), (
        Creates("Koa"),
        Creates("(Koa)?Router", PART, prefix=("prefix",)),
        SetsPrefix("prefix"),
    ), types="Router", keeps_slash=False),

    Framework("hono", (f"hono(/zod-openapi)?{_QUOTE}",), (
        Creates("(OpenAPI)?Hono"),
        Handles("on", (1,), methods=(0,)),
        Groups("basePath"),
        Mounts("route", child=(1,)),
    ), types="Hono", keeps_slash=False),

    Framework("restify", (f"restify{_QUOTE}",), (
        Creates(r"restify\.createServer"),
        Handles(f"{_LOWER}|del|opts", ("path", 0)),
    )),

    Framework("nestjs", ("@nestjs/(common|core)",), (
        Marks(f"{_TITLE}|All|Sse"),
        Prefixes("Controller", ("path", 0)),
        PrefixesAll("setGlobalPrefix", exceptions=("exclude",)),
        Unsettles(r"enableVersioning|RouterModule\.\w+"),
    ), needs_prefix=True, keeps_slash=False),

    Framework(UNREAD, (f"elysia{_QUOTE}", f"hapi{_QUOTE}"), (
        Creates(r"Elysia|[hH]api\.[sS]erver"),
    ), types="Elysia"),
)

_GO = (
    Framework("gin", ('gin-gonic/gin"',), (
        Creates(r"gin\.(Default|New)"),
        Handles(f"{_UPPER}|Any"),
        Handles("Handle|Match", (1,), methods=(0,)),
        Groups("Group"),
    ), types=r"gin\.(RouterGroup|IRouter|IRoutes)", application_types=r"gin\.Engine"),

    Framework("echo", (r"echo\.(New|Echo|Group)",), (
        Creates(r"echo\.New(WithConfig)?"),
        Handles(f"{_UPPER}|Any", handler=(1,)),
        Handles("Add|Match", (1,), (2,), (0,)),
        Groups("Group"),
    ), types=r"echo\.Group", application_types=r"echo\.Echo", concatenates=True),

    Framework("chi", ("go-chi/chi",), (
        Creates(r"chi\.New(Router|Mux)"),
        Handles(f"{_TITLE}|Handle(Func)?"),
        Handles("Method(Func)?", (1,), methods=(0,)),
        Groups("Route|Group"),
        Mounts("Mount"),
    ), types=r"chi\.(Router|Mux)", keeps_slash=False),

    Framework("fiber", ("gofiber/fiber",), (
        Creates(r"fiber\.New"),
        Handles(f"{_TITLE}|All"),
        Handles("Add", (1,), methods=(0,)),
        Groups("Route|Group"),
        Mounts("Mount"),
        Mounts("Use", takes_middleware=True),
    ), types=r"fiber\.Router", application_types=r"fiber\.App", keeps_slash=False),

    Framework("gorilla", ('gorilla/mux"',), (
        Creates(r"mux\.NewRouter"),
        Handles("Handle(Func)?"),
        Handles("Handler(Func)?", (), may_lack_path=True),
        Limits("Methods"),
        Groups("Methods", (), methods=(EVERY,)),
        Groups("Path(Prefix)?"),
    ), types=r"mux\.Router"),

    Framework("huma", (r"huma\.(API|New|DefaultConfig)",), (
        Handles("Register", ("Path",), methods=("Method",), router=(0,)),
        Handles(rf"huma\.({_TITLE})", (1,), (2,), router=(0,)),
        Creates(r"huma\.NewGroup", PART, prefix=(1,), parent=(0,)),
        Creates(r"huma(go|chi|gin|echo|mux|fiber)\.New", PART, parent=(0,)),
    ), types=r"huma\.API"),

    Framework("net/http", (r"http\.(Handle(Func)?\(|(New)?ServeMux|StripPrefix)",), (
        Creates(r"http\.NewServeMux"),
        Creates(r"http\.StripPrefix", FRAGMENT, prefix=(0,), child=(1,)),
        Handles("Handle(Func)?"),
    ), application_types=r"http\.ServeMux", facade="http", file_standing=APPLICATION),

    Framework(UNREAD, ("kataras/iris", "julienschmidt/httprouter"), (
        Creates(r"(iris|httprouter)\.(New|Default)"),
    ), types=r"iris\.(Party|Application)|httprouter\.Router"),
)

_JVM = (
    Framework("spring", (r"springframework\.web\.bind\.annotation", r"addPathPrefix\("), (
        Marks(f"({_TITLE}|Request)Mapping", (EVERY, "value", "path"), ("method",)),
        Prefixes("RequestMapping", (EVERY, "value", "path"), ("method",)),
        Unsettles("addPathPrefix"),
    ), clients="FeignClient"),

    Framework("jax-rs", (r"\.ws\.rs\.",), (
        Marks(_UPPER, ()),
        Marks("Path"),
        Prefixes("Path"),
        PrefixesAll("ApplicationPath"),
    ), clients="RegisterRestClient", needs_prefix=True, has_subresources=True, keeps_slash=False),

    Framework("micronaut", (r"micronaut\.http\.annotation",), (
        Marks(_TITLE, (0, "value", "uri", "uris")),
        Prefixes("Controller"),
    ), clients="Client", needs_prefix=True, keeps_slash=False),

    Framework("ktor", (r"ktor\.(server\.)?routing",), (
        Creates("routing"),
        Handles(
            f"{_LOWER}|webSocket|handle", ("type", 0, "path"), may_lack_path=True, needs_block=True
        ),
        Groups("route", (0, "path"), methods=(1, "method"), needs_body=True),
        Groups("method", (), methods=(0,), needs_body=True),
    ), types="Route", application_types="Routing", facade=""),
)

_CSHARP = (
    Framework("asp.net", (
        rf"Http({_TITLE})[\](,]", r"\[Route", "AcceptVerbs", r": Controller\b", "RouteGroupBuilder",
        rf"\.Map({_TITLE}|Group|Methods|\w*Route)\(", "IEndpointRouteBuilder",
        r"WebApplication\b",
    ), (
        Creates(r"\w*[bB]uilder\.Build|WebApplication\.Create|UseEndpoints"),
        Handles(f"Map({_TITLE})?", (0, "pattern"), (1, "handler")),
        Handles("MapMethods", methods=(1,)),
        Groups("MapGroup"),
        SetsPattern("Map(Controller)?Route", ("pattern", "template", "url", 1)),
        SetsPattern("MapDefaultControllerRoute", default="{controller}/{action}/{id?}"),
        Marks(f"Http({_TITLE})|Route", (0, "template")),
        Marks("AcceptVerbs", ("Route",), methods=(EVERY,)),
        Prefixes("Route(Prefix)?"),
    ), types="IEndpointRouteBuilder|RouteGroupBuilder", application_types="WebApplication",
    controllers=r"\w+Controller", keeps_slash=False),
)

_RUBY = (
    Framework("sinatra", ("sinatra", "Sinatra", f"map {_QUOTE}/"), (
        Handles(_LOWER, needs_block=True),
        Groups("namespace|map", needs_body=True),
        Mounts("run", (), (0,)),
    ), application_types=r"Sinatra\.(Base|Application)", facade="", file_standing=APPLICATION),
)

_LARAVEL_API = (
    ("index", "GET", ""), ("store", "POST", ""), ("show", "GET", "/{{}}"),
    ("update", "PUT PATCH", "/{{}}"), ("destroy", "DELETE", "/{{}}"),
)
_LARAVEL_FORMS = (("create", "GET", "/create"), ("edit", "GET", "/{{}}/edit"))

_PHP = (
    Framework("laravel", (r"Route::\w+\(", r"->withRouting\("), (
        Handles(f"{_LOWER}|any", handler=("uses", 1)),
        Handles("view|inertia", handler=(), default="GET"),
        Handles("(permanentR|r)edirect", handler=()),
        Handles("match", (1,), ("uses", 2), (0,)),
        PrefixesRoute("prefix"),
        Groups("prefix"),
        Groups("controller", (), controller=(0,)),
        Groups("group", ("prefix",), controller=("controller",), needs_body=True),
        Resource("resources?", _LARAVEL_API + _LARAVEL_FORMS, nests=True),
        Resource("apiResources?", _LARAVEL_API, nests=True),
        Refers("base_path"),
        Serves("withRouting", (("web", "", ""), ("api", "apiPrefix", "api"))),
    ), types="Router", facade="Route", keeps_slash=False),

    Framework("symfony", (r"Routing\\(Annotation|Attribute)\\Route\b",), (
        Marks("Route", methods=("methods",)),
        Prefixes("Route", methods=("methods",)),
    )),

    Framework("slim", (r"Slim\\(App|Factory|Routing|Interfaces)\b",), (
        Creates(r"App|AppFactory\.create\w*"),
        Handles(f"{_LOWER}|any", handler=(1,)),
        Handles("map", (1,), (2,), (0,)),
        Groups("group", needs_body=True),
    ), types="RouteCollectorProxy(Interface)?|Group", application_types="App", facade="this"),
)

_RUST = (
    Framework("axum", (r"axum\b",), (
        Creates(r"Router\.new"),
        Handles(f"{_LOWER}|any", (), is_fresh=True, may_lack_path=True),
        Mounts("route|nest(_service)?|merge"),
    ), types="Router", keeps_slash=False),

    Framework("actix", ("actix_web",), (
        Creates(r"App\.new"),
        Creates(r"(web\.)?(scope|resource)", PART, prefix=(0,)),
        Creates(rf"web\.({_LOWER}|route)", FRAGMENT),
        Handles(f"{_LOWER}|route", handler=(), methods=(FROM_SECOND,)),
        Handles("to", (), may_lack_path=True),
        Mounts("service|route"),
        Groups("configure", (), needs_body=True),
    ), types=r"(web\.)?ServiceConfig"),

    Framework("rocket", ("rocket[:;]", "routes!"), (
        Creates(r"rocket\.(build|custom|ignite)"),
        Creates("routes!", PART, child=(0,)),
        Handles(_LOWER, handler=()),
        Mounts("mount"),
    ), keeps_slash=False),
)

_SWIFT = (
    Framework("vapor", ("import Vapor",), (
        Handles(f"{_LOWER}|webSocket", (...,), ("use", -1), may_lack_path=True),
        Handles("on", (...,), ("use", -1), (0,), may_lack_path=True),
        Groups("group(ed)?", (...,)),
        Passes("register", "boot"),
    ), types="RoutesBuilder", application_types="Application", keeps_slash=False),
)

_SCRIPT = Language(_JAVASCRIPT, tuple(
    rf"{name}\s*\.({_LOWER}|all|route|use)\(\s*{_QUOTE}/" for name in ("pp", "outer", "server")
))
LANGUAGES = {
    "python": Language(_PYTHON, (
        rf"@[\w.]+(?<!mock)\.(route|{_LOWER})\(\s*[rf]?{_QUOTE}",
        r"include_router\(", r"register_blueprint\(", r"add_url_rule\(",
    )),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "go": Language(_GO, (rf'\.({_UPPER}|Group|HandleFunc)\("/',)),
    "java": Language(_JVM),
    "kotlin": Language(_JVM),
    "csharp": Language(_CSHARP),
    "ruby": Language(_RUBY, (rf"\n *({_LOWER})[ (]{_QUOTE}/.*( do\b|\{{)",)),
    "php": Language(_PHP, (rf"\$(app|group|router)->({_LOWER}|group)\(\s*{_QUOTE}",)),
    "rust": Language(_RUST, (rf'#\[({_LOWER})\("/',)),
    "swift": Language(_SWIFT),
}
# fmt: on
FRAMEWORKS = {each.name: each for language in LANGUAGES.values() for each in language.frameworks}
