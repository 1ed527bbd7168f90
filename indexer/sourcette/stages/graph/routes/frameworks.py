"""The table of web frameworks: for each language, what their calls and annotations do.

`rules` explains the rows. Within a language the first rule that fits a call is taken, and the
frameworks that the file mentions are tried first. Those that route by a language of their own
(Rails, Phoenix, Play) are read by `reading/dialects`, and those that route by files are in
`linking/file_based.py`.
"""

from dataclasses import dataclass

from sourcette.stages.graph.routes.facts import APPLICATION, FRAGMENT, PART
from sourcette.stages.graph.routes.rules import (
    AddsAction,
    Creates,
    Framework,
    Groups,
    Handles,
    Limits,
    Marks,
    Mounts,
    Passes,
    Prefixes,
    PrefixesAll,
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
    shape: str = ""
    """Searched for in a file that mentions no framework, as it may have been handed a router."""


_LOWER = "get|head|post|put|patch|delete|options|trace"
_TITLE = _LOWER.title()
_UPPER = _LOWER.upper()

_PYTHON = (
    Framework(
        "flask", r"\b(flask|quart)(_\w+)?\b",
        types="Blueprint", application_types="Flask", rules=(
        Creates("Flask|Quart"),
        Creates("Blueprint", PART, prefix=("url_prefix",)),
        Creates("Api", PART, prefix=("prefix",), parent=(0, "app")),
        Handles(f"route|{_LOWER}", (0, "rule"), (), ("methods",), default="GET"),
        Handles("add_url_rule", (0, "rule"), (2, "view_func"), ("methods",), default="GET"),
        Handles("add_resource", (1,), (0,)),
        Mounts("register_blueprint", ("url_prefix",), (0,), replaces=True),
    )),
    Framework("fastapi", r"\bfastapi\b", types="APIRouter", application_types="FastAPI", rules=(
        Creates("FastAPI"),
        Creates("APIRouter", PART, prefix=("prefix",)),
        Handles(f"(api_)?route|websocket|{_LOWER}", (0, "path"), (), ("methods",), default="GET"),
        Handles("add_api_route", (0, "path"), (1, "endpoint"), ("methods",), default="GET"),
        Mounts("include_router", ("prefix",), (0, "router")),
        Mounts("mount", (0, "path"), (1, "app")),
    )),
    Framework(
        "django", r"\b(django\.(conf\.)?urls|rest_framework|ROOT_URLCONF)\b",
        root_setting="ROOT_URLCONF", concatenates=True, rules=(
        Handles("(re_)?path|url", (0, "route"), (1, "view"), is_fresh=True),
        Refers("include", suffix=".py", member="urlpatterns"),
        Refers("format_suffix_patterns"),
        Creates("(Default|Simple)Router", PART),
        AddsAction("action"),
        Resource("register", provided_by=(
            "ModelViewSet|List", r"\bModelViewSet|Create", "ModelViewSet|Retrieve",
            r"\bModelViewSet|Update", r"\bModelViewSet|Update", r"\bModelViewSet|Destroy",
        ), actions=(
            ("list", "GET", "/"), ("create", "POST", "/"), ("retrieve", "GET", "/<pk>/"),
            ("update", "PUT", "/<pk>/"), ("partial_update", "PATCH", "/<pk>/"),
            ("destroy", "DELETE", "/<pk>/"),
        )),
    )),
)  # fmt: skip


def _module(*names: str) -> str:
    return f"""["']({"|".join(names)})["']"""


_JAVASCRIPT = (
    Framework(
        "express", _module("express"),
        types="I?Router", application_types="Express|Application", keeps_slash=False, rules=(
        Creates("express"),
        Creates("Router", PART),
        Handles(f"{_LOWER}|all|del", may_lack_path=True),
        Groups("route", takes_only_prefix=True),
        Mounts("use", takes_middleware=True),
    )),
    Framework(
        "fastify", _module("fastify(-plugin)?"),
        types="FastifyInstance", keeps_slash=False, rules=(
        Creates("[fF]astify"),
        Handles(f"{_LOWER}|all", handler=("handler", -1)),
        Handles("route", ("url", "path"), ("handler",), ("method",)),
        Groups("register", ("prefix", "dir"), needs_body=True),
    )),
    Framework(
        "koa", _module("koa", "koa-router", "@koa/router"),
        types="Router", keeps_slash=False, rules=(
        Creates("Koa"),
        Creates("(Koa)?Router", PART, prefix=("prefix",)),
        SetsPrefix("prefix"),
    )),
    Framework(
        "hono", _module("hono", "@hono/zod-openapi"), types="Hono", keeps_slash=False, rules=(
        Creates("(OpenAPI)?Hono"),
        Handles("on", (1,), methods=(0,)),
        Groups("basePath"),
        Mounts("route", child=(1,)),
    )),
    Framework("hapi", _module("(@hapi/)?hapi"), application_types="Server", rules=(
        Creates(r"[hH]api\.[sS]erver"),
    )),
    Framework("restify", _module("restify"), rules=(Creates(r"restify\.createServer"),)),
    Framework("nestjs", _module("@nestjs/(common|core)"), keeps_slash=False, rules=(
        Marks(f"{_TITLE}|All|Sse"),
        Prefixes("Controller", ("path", 0)),
        PrefixesAll("setGlobalPrefix", exceptions=("exclude",)),
        Unsettles(r"enableVersioning|RouterModule\.\w+"),
    )),
)  # fmt: skip

_GO = (
    Framework(
        "gin", '"github.com/gin-gonic/gin"',
        types=r"gin\.(RouterGroup|IRouter|IRoutes)", application_types=r"gin\.Engine", rules=(
        Creates(r"gin\.(Default|New)"),
        Handles(f"{_UPPER}|Any"),
        Handles("Handle|Match", (1,), methods=(0,)),
        Groups("Group"),
    )),
    Framework(
        "echo", '"github.com/labstack/echo',
        types=r"echo\.Group", application_types=r"echo\.Echo", concatenates=True, rules=(
        Creates(r"echo\.New(WithConfig)?"),
        Handles(f"{_UPPER}|Any", handler=(1,)),
        Handles("Add|Match", (1,), (2,), (0,)),
        Groups("Group"),
    )),
    Framework(
        "chi", '"github.com/go-chi/chi',
        types=r"chi\.(Router|Mux)", keeps_slash=False, rules=(
        Creates(r"chi\.New(Router|Mux)"),
        Handles(f"{_TITLE}|Handle(Func)?"),
        Handles("Method(Func)?", (1,), methods=(0,)),
        Groups("Route|Group"),
        Mounts("Mount"),
    )),
    Framework(
        "fiber", '"github.com/gofiber/fiber',
        types=r"fiber\.Router", application_types=r"fiber\.App", keeps_slash=False, rules=(
        Creates(r"fiber\.New"),
        Handles(f"{_TITLE}|All"),
        Groups("Route|Group"),
        Mounts("Mount"),
        Mounts("Use", takes_middleware=True),
    )),
    Framework("gorilla", '"github.com/gorilla/mux"', types=r"mux\.Router", rules=(
        Creates(r"mux\.NewRouter"),
        Handles("Handle(Func)?"),
        Handles("Handler(Func)?", (), may_lack_path=True),
        Limits("Methods"),
        Groups("Methods", (), methods=(0, 1, 2, 3)),
        Groups("Path(Prefix)?"),
    )),
    Framework("huma", '"github.com/danielgtaylor/huma', types=r"huma\.API", rules=(
        Handles("Register", ("Path",), methods=("Method",), router=(0,)),
        Handles(rf"huma\.({_TITLE})", (1,), (2,), router=(0,)),
        Creates(r"huma\.NewGroup", PART, prefix=(1,), parent=(0,)),
        Creates(r"huma(go|chi|gin|echo|mux|fiber)\.New", PART, parent=(0,)),
    )),
    Framework(
        "net/http", r"\bhttp\.(Handle(Func)?\(|(New)?ServeMux|StripPrefix)",
        application_types=r"http\.ServeMux", facade="http", file_standing=APPLICATION, rules=(
        Creates(r"http\.NewServeMux"),
        Creates(r"http\.StripPrefix", FRAGMENT, prefix=(0,), child=(1,)),
        Handles("Handle(Func)?"),
    )),
)  # fmt: skip

_JVM = (
    Framework(
        "spring", r"\bspringframework\.web\.bind\.annotation\b|\baddPathPrefix\(",
        clients="FeignClient", rules=(
        Marks(f"({_TITLE}|Request)Mapping", methods=("method",)),
        Prefixes("RequestMapping"),
        Unsettles("addPathPrefix"),
    )),
    Framework(
        "jax-rs", r"\b(javax|jakarta)\.ws\.rs\b",
        clients="RegisterRestClient", keeps_slash=False, rules=(
        Marks(_UPPER, ()),
        Marks("Path"),
        Prefixes("Path"),
        PrefixesAll("ApplicationPath"),
    )),
    Framework(
        "micronaut", r"\bio\.micronaut\.http\.annotation\b",
        clients="Client", keeps_slash=False, rules=(
        Marks(_TITLE, (0, "value", "uri", "uris")),
        Prefixes("Controller"),
    )),
    Framework(
        "ktor", r"\bio\.ktor\.(server\.)?routing\b",
        types="Route", application_types="Routing", facade="", rules=(
        Creates("routing"),
        Handles(f"{_LOWER}|webSocket|handle", (0, "path"), may_lack_path=True),
        Groups("route", (0, "path"), methods=(1, "method"), needs_body=True),
    )),
)  # fmt: skip

_CSHARP = (
    Framework(
        "asp.net",
        rf"\[(Http({_TITLE})|Route|AcceptVerbs)\b|: Controller\b"
        rf"|\.Map({_TITLE}|Group|Methods|\w*ControllerRoute)\("
        r"|\b(IEndpointRouteBuilder|RouteGroupBuilder|WebApplication)\b",
        types="IEndpointRouteBuilder|RouteGroupBuilder", application_types="WebApplication",
        controllers=r"\w+Controller",
        keeps_slash=False, rules=(
        Creates(r"\w*[bB]uilder\.Build|WebApplication\.Create|UseEndpoints"),
        Handles(f"Map({_TITLE})?", (0, "pattern"), (1, "handler")),
        Handles("MapMethods", methods=(1,)),
        Groups("MapGroup"),
        SetsPattern("Map(Controller)?Route", ("pattern", "template", 1)),
        SetsPattern("MapDefaultControllerRoute", default="{controller}/{action}/{id?}"),
        Marks(f"Http({_TITLE})|Route", (0, "template")),
        Marks("AcceptVerbs", ("Route",), methods=(0, 1, 2, 3)),
        Prefixes("Route(Prefix)?"),
    )),
)  # fmt: skip

_RUBY = (
    Framework(
        "sinatra", r"""\b([sS]inatra\b|map ["']/)""",
        application_types=r"Sinatra\.(Base|Application)", facade="", file_standing=APPLICATION,
        rules=(
        Handles(_LOWER),
        Groups("namespace|map", needs_body=True),
        Mounts("run", (), (0,)),
    )),
)  # fmt: skip

_LARAVEL_API = (
    ("index", "GET", ""), ("store", "POST", ""), ("show", "GET", "/{{}}"),
    ("update", "PUT PATCH", "/{{}}"), ("destroy", "DELETE", "/{{}}"),
)  # fmt: skip
_LARAVEL_FORMS = (("create", "GET", "/create"), ("edit", "GET", "/{{}}/edit"))

_PHP = (
    Framework(
        "laravel", r"\bRoute::\w+\(|->withRouting\(",
        types="Router", facade="Route", keeps_slash=False, rules=(
        Handles(f"{_LOWER}|any", handler=("uses", 1)),
        Handles("view|inertia", handler=(), default="GET"),
        Handles("(permanentR|r)edirect", handler=()),
        Handles("match", (1,), ("uses", 2), (0,)),
        Groups("prefix"),
        Groups("controller", (), controller=(0,)),
        Groups("group", ("prefix",), controller=("controller",), needs_body=True),
        Resource("resource", _LARAVEL_API + _LARAVEL_FORMS, nests=True),
        Resource("apiResource", _LARAVEL_API, nests=True),
        Refers("base_path"),
        Serves("withRouting", (("web", "", ""), ("api", "apiPrefix", "api"))),
    )),
    Framework("symfony", r"Routing\\(Annotation|Attribute)\\Route\b", rules=(
        Marks("Route", methods=("methods",)),
        Prefixes("Route"),
    )),
    Framework(
        "slim", r"\bSlim\\(App|Factory|Routing|Interfaces)\b",
        types="RouteCollectorProxy(Interface)?|Group", application_types="App", facade="this",
        rules=(
        Creates(r"App|AppFactory\.create\w*"),
        Handles(f"{_LOWER}|any", handler=(1,)),
        Handles("map", (1,), (2,), (0,)),
        Groups("group", needs_body=True),
    )),
)  # fmt: skip

_RUST = (
    Framework("axum", r"\baxum\b", types="Router", keeps_slash=False, rules=(
        Creates(r"Router\.new"),
        Handles(f"{_LOWER}|any", (), is_fresh=True, may_lack_path=True),
        Mounts("route|nest(_service)?|merge"),
    )),
    Framework("actix", r"\bactix_web\b", types=r"(web\.)?ServiceConfig", rules=(
        Creates(r"App\.new"),
        Creates(r"(web\.)?(scope|resource)", PART, prefix=(0,)),
        Creates(rf"web\.({_LOWER}|route)", FRAGMENT),
        Handles(f"{_LOWER}|route", handler=(), methods=(1, 2, 3, 4, 5, 6)),
        Handles("to", (), may_lack_path=True),
        Mounts("service|route"),
        Groups("configure", (), needs_body=True),
    )),
    Framework("rocket", r"\b(rocket\b|routes!)", keeps_slash=False, rules=(
        Creates(r"rocket\.(build|custom|ignite)"),
        Handles(_LOWER, handler=()),
        Creates("routes!", PART, child=(0,)),
        Mounts("mount"),
    )),
)  # fmt: skip

_SWIFT = (
    Framework(
        "vapor", r"\bimport Vapor\b",
        types="RoutesBuilder", application_types="Application", keeps_slash=False, rules=(
        Handles(f"{_LOWER}|webSocket", (...,), ("use", -1), may_lack_path=True),
        Handles("on", (...,), ("use", -1), (0,), may_lack_path=True),
        Groups("group(ed)?", (...,)),
        Passes("register", "boot"),
    )),
)  # fmt: skip

_SCRIPT = Language(
    _JAVASCRIPT,
    rf"""([aA]pp|[rR]outer|server|fastify)\s*\.({_LOWER}|all|route|use)\(\s*["'`]/""",
)
LANGUAGES = {
    "python": Language(
        _PYTHON,
        rf"""@[\w.]+\.(route|{_LOWER})\(\s*[rf]?["']"""
        r"|\.(include_router|register_blueprint|add_url_rule)\(",
    ),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "go": Language(_GO, rf'\.({_UPPER}|Group|HandleFunc)\("/'),
    "java": Language(_JVM),
    "kotlin": Language(_JVM),
    "csharp": Language(_CSHARP),
    "ruby": Language(_RUBY, rf"""\n\s*({_LOWER})[ (]["']/.*( do\b|\{{)"""),
    "php": Language(_PHP, rf"""\$(app|group|router)->({_LOWER}|group)\(\s*["']"""),
    "rust": Language(_RUST, rf'#\[({_LOWER})\("/'),
    "swift": Language(_SWIFT),
}  # fmt: skip
FRAMEWORKS = {each.name: each for language in LANGUAGES.values() for each in language.frameworks}
