"""What the calls and decorators in the table of frameworks do."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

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
from sourcette.stages.graph.routes.inflection import singular
from sourcette.stages.graph.routes.reading.reader import ROUTER_NAME, THIS_FILE, Reader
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
    Value,
    handler_of,
    methods_in,
    pick,
    place,
    verb_in,
)
from sourcette.stages.graph.routes.rules import (
    Creates,
    Framework,
    Groups,
    Handles,
    Limits,
    Mounts,
    Passes,
    PrefixesAll,
    Refers,
    Resource,
    Rule,
    Serves,
    SetsPattern,
)

_METHOD_AND_PATH = re.compile(r"([A-Z]+) +(/.*)")
"""As Go's `ServeMux` takes them."""
_PATH_START = ("/", "*")


@cache
def _pattern(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:.*\.)?(?:{names})")


class CallReader(Reader):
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
                is_on_router = isinstance(rule, Handles | Groups | Mounts | Limits | Resource)
                if (is_on_router or framework in self.mentioned) and _pattern(rule.names).fullmatch(
                    dotted
                ):
                    yield framework, rule

    def framework_call(self, call: Call, callee: Name, receiver: Value) -> Held | None:
        if isinstance(receiver, Held) and receiver.routes and call.name in ("only", "except"):
            return self._keep_actions(receiver, call.arguments, call.name)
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
        owner = callee.owner
        is_facade = framework.facade == (spelling(owner) or "." if owner else "")
        if not is_facade:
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
                return self._create(framework, rule, call)
            case Refers():
                return self._refer(rule, arguments)
            case PrefixesAll():
                return self.prefix_all(framework, self.text(pick(arguments, rule.path)))
            case Serves():
                return self._serve(framework, rule, arguments)
            case SetsPattern():
                text = self.text(pick(arguments, rule.pattern)) or [rule.default]
                self.facts.append(Pattern(text))
                return Held(self.new_symbol())
            case Handles(is_fresh=True) if not (router and router.is_router):
                return self._fresh_route(framework, rule, call, callee)
        if router is None:
            return None
        match rule:
            case Handles():
                return self._route(rule, call, callee, router)
            case Groups():
                return self._group(rule, arguments, router)
            case Mounts():
                return self._mount(rule, arguments, router)
            case Resource():
                return self._resource(rule, arguments, callee, router)
            case Passes() if arguments.values or arguments.pairs:
                made = self.value(pick(arguments, (0, "collection")))
                if isinstance(made, Held):
                    method = made.symbol.dot(rule.method)
                    self.facts.append(Argument(method, 0, router.symbol))
                return router
            case Limits() if router.routes:
                for route in router.routes:
                    route.methods = methods_in(arguments, tuple(range(len(arguments.values))))
                return router
        return None

    # Routers

    def _create(self, framework: Framework, rule: Creates, call: Call) -> Held:
        arguments = call.arguments
        prefix = self.text(pick(arguments, rule.prefix))
        router = self.new_router(framework.name, rule.standing, prefix)
        router.methods = [verb] if (verb := verb_in(call.name)) else []
        held = Held(router.symbol, is_router=True)
        if isinstance(child := self.value(pick(arguments, rule.child)), Held):
            self.facts.append(Mount(child.symbol, router.symbol))
        for each in arguments.values:
            if isinstance(each, Function):
                self.function(each, held)
        return held

    def prefix_all(self, framework: Framework, prefix: Text) -> Held:
        symbol = Symbol(SHARED, name=framework.name)
        self.facts.append(Router(symbol, framework.name, APPLICATION, prefix))
        return Held(symbol)

    def _serve(self, framework: Framework, rule: Serves, arguments: Items) -> Held:
        application = self.new_router(framework.name, APPLICATION).symbol
        for keyword, prefix_keyword, default in rule.files:
            prefix = self.text(arguments.keyword(prefix_keyword)) or [default]
            for each in elements(arguments.keyword(keyword)):
                *_, end = self.text(each)
                if isinstance(end, str):
                    self.facts.append(Mount(Symbol(FILE, name=end), application, prefix))
                elif isinstance(held := self.value(each), Held):
                    self.facts.append(Mount(held.symbol, application, prefix))
        for keyword in ("using", "then"):
            self.value(arguments.keyword(keyword))
        return Held(self.new_symbol())

    def _refer(self, rule: Refers, arguments: Items) -> Held | None:
        target = next(iter(arguments.values), None)
        if (
            isinstance(target, Items)
            and len(target.values) == 2
            and isinstance(target.values[1], Literal)
        ):
            target = target.values[0]  # The second names a namespace.
        if isinstance(target, Literal):
            name = target.text.replace(".", "/") + rule.suffix if rule.suffix else target.text
            return Held(Symbol(FILE, name=name, member=rule.member), is_router=True)
        held = self.value(target)
        whole = self.new_router().symbol
        if isinstance(held, Held):  # It is a list of routes, or a module that has one.
            self.facts.append(Mount(held.symbol, whole))
            if rule.member and not held.is_router:
                self.facts.append(Mount(held.symbol.dot(rule.member), whole))
        return Held(whole, is_router=True)

    def _group(self, rule: Groups, arguments: Items, parent: Held) -> Held | None:
        prefix = pick(arguments, rule.prefix)
        bodies = [
            each for each in arguments.values
            if each is not prefix and isinstance(each, Function | Name | Call | Sum)
        ]  # fmt: skip
        if isinstance(prefix, Function | Items):
            bodies, prefix = [prefix], None
        if rule.needs_body and not bodies:
            return None
        if rule.takes_only_prefix and len(arguments.values) != 1:
            return None
        router = self.new_router(prefix=self.text(prefix))
        router.methods = [each for each in methods_in(arguments, rule.methods) if each != UNSETTLED]
        if isinstance(controller := pick(arguments, rule.controller), Name):
            router.controller = place(controller)
        self.facts.append(Mount(router.symbol, parent.symbol))
        held = Held(router.symbol, is_router=True)
        for body in bodies:
            self._hand_over(held, body)
        return parent if rule.needs_body else held

    def _hand_over(self, router: Held, body: Expr) -> None:
        """Pass a router to a function, or have the routes of a file added to it."""
        if isinstance(body, Function):
            self.function(body, router)
        elif isinstance(body, Sum):
            loaded = Symbol(FILE, name=spelling(body.terms[-1]))
            self.facts.append(Mount(loaded, router.symbol))
        elif isinstance(held := self.value(body), Held):
            if held.symbol.kind == FILE:
                self.facts.append(Mount(held.symbol, router.symbol))
            else:
                self.facts.append(Argument(held.symbol, 0, router.symbol))

    def _mount(self, rule: Mounts, arguments: Items, parent: Held) -> Held | None:
        prefix, child = pick(arguments, rule.prefix), pick(arguments, rule.child)
        if child is None:
            return None
        children = elements(child)
        if prefix is child:
            prefix = None
        elif rule.takes_middleware:
            if _is_middleware(prefix):
                prefix = None
            others = (each for each in arguments.values if each is not prefix)
            children = [each for value in others for each in elements(value)]
        prefixes = [self.text(each) for each in elements(prefix)] or [()]
        for held in map(self.value, children):
            if isinstance(held, Held):
                replaces = rule.replaces and prefix is not None
                self.facts += [
                    Mount(held.symbol, parent.symbol, each, replaces) for each in prefixes
                ]
        return Held(parent.symbol, parent.is_router)

    # Routes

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
        path = pick(arguments, rule.path)
        if path is target or isinstance(path, Function):
            path = None
        if path is None and not (
            rule.may_lack_path and self._takes_no_path(router, callee, target)
        ):
            return None
        if isinstance(target, Literal | Sum) and self.language != "php":  # There it names a class.
            return None
        if isinstance(target, Call) and isinstance(served := self._served(target), Held):
            handler = Handler(candidates=[served.symbol])
        else:
            handler = handler_of(target, self.value)
        routes = self.add_routes(rule, call, callee, router, path, handler)
        for route in routes:
            route.is_likely &= isinstance(target, Function) or bool(self.mentioned)
        return Held(router.symbol, router.is_router, routes) if routes else None

    def _takes_no_path(self, router: Held, callee: Name, target: Expr | None) -> bool:
        """Tell `router.route("/x").get(show)` from `app.get(setting)`."""
        is_script = self.language in ("javascript", "typescript")
        return isinstance(callee.owner, Call) if is_script else router.is_router

    def _served(self, call: Call) -> Value:
        """Return the router that a call gives, if it is one that is sure to."""
        if any(isinstance(rule, Creates) for _, rule in self.rules_for(call.callee)):
            return self.value(call)
        return None

    def add_routes(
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
        for text in [self.text(each) for each in elements(path)] or [()]:
            start, own_methods = (text[0] if text else ""), methods
            if isinstance(start, str) and (both := _METHOD_AND_PATH.fullmatch(start)):
                start, own_methods = both[2], [both[1]]
                text = [start, *text[1:]]
            is_path = isinstance(start, str) and start.startswith(_PATH_START)
            if is_path or router.is_router or not start or isinstance(start, Symbol) or is_named_so:
                is_likely = bool(is_path and is_named_so)
                routes.append(
                    Route(router.symbol, own_methods, text, callee.line, handler, is_likely)
                )
        self.facts += routes
        return routes

    def annotated_function(self, function: Function, symbol: Symbol) -> None:
        """A decorator is called on a router. An attribute of Rust makes its function one."""
        if self.language not in _DECORATES or function.name is None:
            return
        for mark in function.annotations:
            found = [
                each
                for each in self.rules_for(mark.callee)
                if isinstance(each[1], Handles) and not each[1].handler
            ]
            if not found or not isinstance(mark.callee, Name):
                continue
            framework, rule = found[0]
            assert isinstance(rule, Handles)
            if self.language == "rust":
                self.facts.append(Router(symbol, framework.name if self.mentioned else ""))
                router: Value = Held(symbol, is_router=True)
            else:
                router = self.value(mark.callee.owner)
            path = pick(mark.arguments, rule.path)
            if isinstance(router, Held) and path is not None:
                handler = Handler(function.name.name, [symbol])
                self.add_routes(rule, mark, mark.callee, router, path, handler)

    def _resource(
        self, rule: Resource, arguments: Items, callee: Name, router: Held
    ) -> Held | None:
        if len(arguments.values) < 2 or not isinstance(arguments.values[0], Literal):
            return None
        if rule.provided_by and not (router.is_router or "router" in spelling(callee.owner)):
            return None
        written = arguments.values[0].text
        *outer, name = written.split(".") if rule.nests else [written]
        base = "".join(f"{each}/{{{_parameter(each)}}}/" for each in outer) + name
        controller = handler_of(arguments.values[1], self.value)
        routes = []
        for (action, methods, path), provided_by in zip_longest(rule.actions, rule.provided_by):
            candidates = [each.dot(action) for each in controller.candidates]
            handler = Handler(f"{controller.written}.{action}", candidates)
            text = (base + path.replace("{}", _parameter(name))).lstrip("/")
            route = Route(router.symbol, methods.split(), [text], callee.line, handler)
            route.provided_by = provided_by or ""
            routes.append(route)
        if rule.provided_by:  # The class may add actions of its own.
            self.facts += [Mount(each, router.symbol, [base]) for each in controller.candidates]
        self.facts += routes
        held = Held(router.symbol, router.is_router, routes)
        for option in ("only", "except"):
            if chosen := arguments.keyword(option):
                held = self._keep_actions(held, Items([chosen]), option)
        return held

    def _keep_actions(self, resource: Held, arguments: Items, option: str) -> Held:
        named = {spelling(each) for value in arguments.values for each in elements(value)}
        kept = []
        for route in resource.routes:
            if (route.handler.written.rpartition(".")[2] in named) == (option == "only"):
                kept.append(route)
            else:
                self.facts.remove(route)
        return Held(resource.symbol, resource.is_router, kept)


_DECORATES = ("python", "rust")


def _is_middleware(first: Expr | None) -> bool:
    """Tell `use(cors(), router)` from `use(basePath(), router)`. Linking decides for a name."""
    if isinstance(first, Call):
        return not re.search("(?i)prefix|path|url|base|join", first.name)
    return isinstance(first, Function)


def _parameter(resource: str) -> str:
    return singular(resource.rpartition("/")[2]).replace("-", "_")
