"""The calls that make routers, and put one below another."""

import re

from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    FILE,
    SHARED,
    UNSETTLED,
    Argument,
    Mount,
    Router,
    Symbol,
)
from sourcette.stages.graph.routes.reading.reader import Reader
from sourcette.stages.graph.routes.reading.syntax import (
    Call,
    Expr,
    Function,
    Items,
    Literal,
    Name,
    Sum,
    elements,
    plain_text,
    spelling,
)
from sourcette.stages.graph.routes.reading.values import (
    Collection,
    Held,
    methods_in,
    pick,
    place,
    verb_in,
)
from sourcette.stages.graph.routes.rules import (
    Creates,
    Derives,
    Framework,
    Groups,
    Mounts,
    PrefixesAll,
    Refers,
    Serves,
)


class MountReader(Reader):
    def create(self, framework: Framework, rule: Creates, call: Call) -> Held:
        arguments = call.arguments
        prefix = [UNSETTLED, "/"] if rule.is_unsettled else self.text(pick(arguments, rule.prefix))
        router = self.new_router(framework.name, rule.standing, prefix)
        router.drops_slash = spelling(pick(arguments, rule.slash)) == "False"
        router.methods = [verb] if (verb := verb_in(call.name)) else []
        held = Held(router.symbol, is_router=True)
        for child in map(self.value, elements(pick(arguments, rule.child))):
            if isinstance(child, Held):
                self.facts.append(Mount(child.symbol, router.symbol))
        if isinstance(parent := self.value(pick(arguments, rule.parent)), Held):
            self.facts.append(Mount(router.symbol, parent.symbol))
        for each in arguments.values:
            if isinstance(each, Function):
                self.function(each, held)
        return held

    def derive(self, rule: Derives, arguments: Items) -> Held | None:
        prefix = pick(arguments, rule.prefix)
        if rule.needs_prefix and prefix is None:
            return None
        return Held(self.new_router(prefix=self.text(prefix)).symbol, is_router=True)

    def prefix_all(self, framework: Framework, rule: PrefixesAll, arguments: Items) -> Held:
        prefix = self.text(pick(arguments, rule.path))
        router = Router(Symbol(SHARED, name=framework.name), framework.name, APPLICATION, prefix)
        router.exceptions = [
            plain_text(each.keyword("path") if isinstance(each, Items) else each)
            for each in elements(pick(arguments, rule.exceptions))
        ]
        self.facts.append(router)
        return Held(router.symbol)

    def serve(self, framework: Framework, rule: Serves, arguments: Items) -> Held:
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

    def refer(self, rule: Refers, arguments: Items) -> Held | None:
        target = next(iter(arguments.values), None)
        match target:
            case Items(values=[first, Literal()]):  # The second names a namespace.
                target = first
        if isinstance(target, Literal):
            name = target.text.replace(".", "/") + rule.suffix if rule.suffix else target.text
            return Held(Symbol(FILE, name=name, member=rule.member), is_router=True)
        held = self.value(target)
        if isinstance(held, Collection) and held.elements:  # The same pair, in a variable.
            held = held.elements[0]
        whole = self.new_router().symbol
        if isinstance(held, Held):  # It is a list of routes, or a module that has one.
            self.facts.append(Mount(held.symbol, whole))
            if rule.member and not held.is_router:
                self.facts.append(Mount(held.symbol.dot(rule.member), whole))
        return Held(whole, is_router=True)

    def group(self, rule: Groups, arguments: Items, parent: Held) -> Held | None:
        prefix = pick(arguments, rule.prefix)
        if isinstance(prefix, Function | Items):
            prefix = None
        # A name in the place of the prefix may turn out to be a function.
        bodies = [
            each
            for each in arguments.values
            if isinstance(each, Function | Name)
            or (isinstance(each, Call | Sum) and each is not prefix)
        ]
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

    def mount(self, rule: Mounts, arguments: Items, parent: Held) -> Held | None:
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


def _is_middleware(first: Expr | None) -> bool:
    """Tell `use(cors(), router)` from `use(basePath(), router)`. Linking decides for a name."""
    if isinstance(first, Call):
        return not re.search("(?i)prefix|path|url|base|join", first.name)
    return isinstance(first, Function)
