"""Finding the rule for a call or a decorator, and following those that add a route."""

import re
from collections.abc import Iterator
from functools import cache

from sourcette.stages.graph.routes.facts import (
    ANY,
    APPLICATION,
    FILE,
    FRAGMENT,
    PART,
    SHARED,
    UNSETTLED,
    Argument,
    Handler,
    Mount,
    Pattern,
    Route,
    Router,
    Symbol,
    Text,
)
from sourcette.stages.graph.routes.frameworks import LANGUAGES
from sourcette.stages.graph.routes.reading.mounting import MountReader
from sourcette.stages.graph.routes.reading.reader import ROUTER_NAME, THIS_FILE
from sourcette.stages.graph.routes.reading.resources import RESOURCE_OPTIONS, ResourceReader
from sourcette.stages.graph.routes.reading.syntax import (
    Call,
    Expr,
    Function,
    Items,
    Literal,
    Name,
    Sum,
    elements,
    spelling,
)
from sourcette.stages.graph.routes.reading.values import (
    Held,
    String,
    Value,
    handler_of,
    methods_in,
    pick,
    verb_in,
)
from sourcette.stages.graph.routes.rules import (
    EVERY,
    Creates,
    Derives,
    Framework,
    Groups,
    Handles,
    Limits,
    Mounts,
    Passes,
    PrefixesAll,
    PrefixesRoute,
    Refers,
    Resource,
    Rule,
    Serves,
    SetsPattern,
    SetsPrefix,
    Unsettles,
)

_METHOD_AND_PATH = re.compile(r"(?:([A-Z]*) +)?(?:[\w-]+(?:\.[\w-]+)+)?(/.*)")
"""As Go's `ServeMux` takes them, perhaps with a host between."""
_DECORATES = ("python", "rust")
_SCRIPTS = ("javascript", "typescript")
_PATH_START = ("/", "*")
_NEED_NO_MENTION = Handles | Groups | Mounts | Limits | PrefixesRoute | Resource | Derives


@cache
def _pattern(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:.*\.)?(?:{names})")


class CallReader(MountReader, ResourceReader):
    def rules_for(self, callee: Expr) -> Iterator[tuple[Framework, Rule]]:
        """Yield the rules for a name: those of the frameworks that the file mentions first."""
        if not isinstance(callee, Name):
            return
        others = [
            each for each in LANGUAGES[self.language].frameworks if each not in self.mentioned
        ]
        dotted = callee.dotted
        for framework in (*self.mentioned, *others):
            for rule in framework.rules:
                applies = isinstance(rule, _NEED_NO_MENTION) or framework in self.mentioned
                if applies and _pattern(rule.names).fullmatch(dotted):
                    yield framework, rule

    def framework_call(self, call: Call, callee: Name, receiver: Value) -> Held | None:
        if isinstance(receiver, Held) and receiver.routes and call.name in RESOURCE_OPTIONS:
            return self.refine(receiver, call.name, call.arguments)
        for framework, rule in self.rules_for(callee):
            router = self._router_of(framework, callee, receiver)
            if held := self._apply(framework, rule, call, callee, router):
                return held
        for framework in self.mentioned:  # `Route::middleware(...)` leaves paths as they are.
            if framework.facade == spelling(callee.owner) and framework.facade.istitle():
                return self._router_of(framework, callee, None)
        return None

    def assigned(self, name: Name, text: Text) -> None:
        for framework in self.mentioned:
            if name.name == framework.root_setting and isinstance(module := text[0], str):
                urls = Symbol(FILE, name=module.replace(".", "/") + ".py", member="urlpatterns")
                self.facts.append(Mount(urls, self.new_router(framework.name, APPLICATION).symbol))

    def _router_of(self, framework: Framework, callee: Name, receiver: Value) -> Held | None:
        if not _is_facade(framework, callee.owner):
            return receiver if isinstance(receiver, Held) else None
        if self.around or framework.facade == "this":
            return self.around
        if framework not in self.mentioned:
            return Held(THIS_FILE)
        if self.is_in_function:
            return Held(self.new_router(framework.name, APPLICATION).symbol, is_router=True)
        router = Router(THIS_FILE, framework.name, framework.file_standing)
        if router not in self.facts:
            self.facts.append(router)
        return Held(THIS_FILE, is_router=True)

    def _apply(
        self, framework: Framework, rule: Rule, call: Call, callee: Name, router: Held | None
    ) -> Held | None:
        arguments = call.arguments
        match rule:
            case Creates():
                return self.create(framework, rule, call)
            case Derives():
                return self.derive(rule, arguments)
            case Refers():
                return self.refer(rule, arguments)
            case PrefixesAll():
                return self.prefix_all(framework, rule, arguments)
            case Unsettles():
                self.facts.append(Router(Symbol(SHARED, name=framework.name), framework.name))
                return Held(self.new_symbol())
            case Handles(router=(_, *_)):
                given = self.value(pick(arguments, rule.router))
                router = given if isinstance(given, Held) and given.is_router else None
            case Serves():
                return self.serve(framework, rule, arguments)
            case SetsPattern():
                text = self.text(pick(arguments, rule.pattern)) or [rule.default]
                self.facts.append(Pattern(text))
                return Held(self.new_symbol())
            case Handles(is_fresh=True) if not (router and router.is_router):
                return self._fresh_route(framework, rule, call, callee)
        return None if router is None else self._apply_to(router, rule, call, callee)

    def _apply_to(self, router: Held, rule: Rule, call: Call, callee: Name) -> Held | None:
        """Apply one of the rules that need a router."""
        arguments = call.arguments
        match rule:
            case Handles():
                return self._route(rule, call, callee, router)
            case Groups():
                return self.group(rule, arguments, router)
            case Mounts():
                return self.mount(rule, arguments, router)
            case Resource():
                return self.resource(rule, arguments, callee, router)
            case Passes() if arguments.values or arguments.pairs:
                made = self.value(pick(arguments, (0, "collection")))
                if isinstance(made, Held):
                    method = made.symbol.dot(rule.method)
                    self.facts.append(Argument(method, 0, router.symbol))
                return router
            case SetsPrefix() if router.is_router:
                self.facts.append(Router(router.symbol, prefix=self.text(pick(arguments, (0,)))))
                return router
            case PrefixesRoute() if router.routes:
                prefix = self.text(pick(arguments, (0, "prefix")))
                for route in router.routes:
                    route.outer_prefix = [*prefix, "/", *route.outer_prefix]
                return router
            case Limits() if router.routes:
                for route in router.routes:
                    route.methods = methods_in(arguments, (EVERY,))
                return router
        return None

    def _fresh_route(
        self, framework: Framework, rule: Handles, call: Call, callee: Name
    ) -> Held | None:
        if framework not in self.mentioned:
            return None
        router = self.new_router(framework.name, PART if rule.path else FRAGMENT)
        held = Held(router.symbol, is_router=True)
        target = pick(call.arguments, rule.handler)
        rules = self.rules_for(target.callee) if isinstance(target, Call) else ()
        if spelling(target) == "urls" or any(isinstance(each, Refers) for _, each in rules):
            if isinstance(child := self.value(target), Held):
                prefix = self.text(pick(call.arguments, rule.path))
                self.facts.append(Mount(child.symbol, router.symbol, prefix))
            return held
        return self._route(rule, call, callee, held)

    def _route(self, rule: Handles, call: Call, callee: Name, router: Held) -> Held | None:
        arguments = call.arguments
        target = pick(arguments, rule.handler)
        if target is None and (rule.handler or self.language in _DECORATES):
            return None
        if rule.needs_block and not isinstance(target, Function):
            return None
        path = pick(arguments, rule.path)
        match arguments.values:  # In Koa, the route's name may come first.
            case [Literal() as name, Literal() as second, _, *_] if path is name:
                path = second if self.language in _SCRIPTS else path
        is_chained = rule.may_lack_path and isinstance(callee.owner, Call)
        if path is target or (is_chained and not self._is_text(path)) or isinstance(path, Function):
            path = None
        if path is None and not self._takes_no_path(rule, router, callee):
            return None
        if isinstance(target, Literal | Sum) and self.language != "php":  # There it names a class.
            return None
        if isinstance(target, Call) and isinstance(served := self._served(target), Held):
            handler = Handler(f"{target.name}()", [served.symbol])
        else:
            handler = handler_of(target, self.value)
        routes = self._add_handled(rule, call, callee, router, path, handler)
        # A client is called like a router, but given data. It is often named `api`.
        may_be_client = spelling(callee.owner) == "api" or not handler.written or not self.mentioned
        for route in routes:
            route.is_likely &= isinstance(target, Function) or not may_be_client
        return Held(router.symbol, router.is_router, routes) if routes else None

    def _is_text(self, expr: Expr | None) -> bool:
        return isinstance(expr, Literal | Sum | Name) and isinstance(self.value(expr), String)

    def _takes_no_path(self, rule: Handles, router: Held, callee: Name) -> bool:
        """Tell `router.route("/x").get(show)` from `app.get(setting)`."""
        is_script = self.language in _SCRIPTS
        is_on_route = isinstance(callee.owner, Call) if is_script else router.is_router
        return rule.may_lack_path and is_on_route

    def _served(self, call: Call) -> Value:
        """Return the router that a call gives, if it is one that is sure to."""
        if any(isinstance(rule, Creates) for _, rule in self.rules_for(call.callee)):
            return self.value(call)
        return None

    def _add_handled(
        self,
        rule: Handles,
        call: Call,
        callee: Name,
        router: Held,
        path: Expr | None,
        handler: Handler,
    ) -> list[Route]:
        methods = methods_in(call.arguments, rule.methods)
        if verb := verb_in(callee.name):
            methods = [verb]
        elif not methods and rule.default != ANY:
            methods = [rule.default]
        is_named_so = callee.owner is None or ROUTER_NAME.fullmatch(spelling(callee.owner))
        routes = []
        for own_methods, text in self._paths_with_methods(path, methods):
            start = text[0] if text else ""
            is_path = isinstance(start, str) and start.startswith(_PATH_START)
            if is_path or router.is_router or not start or isinstance(start, Symbol) or is_named_so:
                is_likely = bool(is_path and is_named_so)
                routes.append(
                    Route(router.symbol, own_methods, text, callee.line, handler, is_likely)
                )
        self.facts += routes
        return routes

    def _paths_with_methods(
        self, given: Expr | None, methods: list[str]
    ) -> Iterator[tuple[list[str], Text]]:
        if given is None or (isinstance(given, Items) and not given.values):
            yield methods, [UNSETTLED] if given else ()
        for path in elements(given):
            text = self.text(path)
            yield _split_pattern(path, text, methods) if self.language == "go" else (methods, text)

    def annotated_function(self, function: Function, symbol: Symbol) -> bool:
        """A decorator is called on a router. An attribute of Rust makes its function one."""
        if self.language not in _DECORATES or function.name is None:
            return False
        known = len(self.facts)
        for mark in function.annotations:
            for framework, rule in self.rules_for(mark.callee):
                if isinstance(rule, Handles) and not rule.handler:
                    handler = Handler(function.name.name, [symbol])
                    self._decorate(framework, rule, mark, handler)
                    break
        return len(self.facts) > known

    def _decorate(self, framework: Framework, rule: Handles, mark: Call, handler: Handler) -> None:
        path = pick(mark.arguments, rule.path)
        if path is None or not isinstance(mark.callee, Name):
            return
        router = self.value(mark.callee.owner)
        if self.language == "rust":
            router = Held(handler.candidates[0], is_router=True)
            self.facts.append(Router(router.symbol, framework.name if self.mentioned else ""))
        if isinstance(router, Held):
            self._add_handled(rule, mark, mark.callee, router, path, handler)


def _is_facade(framework: Framework, receiver: Expr | None) -> bool:
    if receiver is None:
        return framework.facade == ""
    return isinstance(receiver, Name) and framework.facade == receiver.name


def _split_pattern(path: Expr, text: Text, methods: list[str]) -> tuple[list[str], Text]:
    """Take the method out of `"GET /x"` or `http.MethodGet + " /x"`, and leave out a host."""
    if isinstance(path, Sum) and path.terms and (verb := verb_in(spelling(path.terms[0]))):
        methods, text = [verb], text[1:]
    if text and isinstance(text[0], str) and (found := _METHOD_AND_PATH.fullmatch(text[0])):
        return [found[1]] if found[1] else methods, [found[2], *text[1:]]
    return methods, text
