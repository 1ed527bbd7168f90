"""Rails's `config/routes.rb`, and the files that it draws.

Routes that a gem adds, as with `devise_for` or a mounted engine of its own, are not listed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    FILE,
    PART,
    TYPE,
    UNSETTLED,
    Alias,
    Fact,
    Handler,
    Mount,
    Route,
    Router,
    Symbol,
)
from sourcette.stages.graph.routes.inflection import plural, singular
from sourcette.stages.graph.routes.reading.syntax import (
    Block,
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
    substituted,
)
from sourcette.stages.graph.routes.reading.values import verb_in

_FILE = Symbol(FILE)
_ACTIONS = (
    ("index", "GET", "collection"),
    ("create", "POST", "collection"),
    ("new", "GET", "new"),
    ("edit", "GET", "member"),
    ("show", "GET", "member"),
    ("update", "PATCH PUT", "member"),
    ("destroy", "DELETE", "member"),
)
_ON = ("collection", "member", "new")
_PLAIN_ACTIONS = ("index", "create", "new", "show", "update", "destroy")
"""As symbols inside `member` or `collection`, these add nothing to the path."""


@dataclass(frozen=True)
class _Scope:
    path: str = ""
    module: str = ""
    controller: str = ""
    action: str = ""
    via: Sequence[str] = ()
    shallow_path: str = ""
    """The path without the resources around it."""
    is_shallow: bool = False
    collection: str = ""
    member: str = ""
    new: str = ""
    """These three are paths of the resource whose block this is."""
    is_on_resource: bool = False
    path_names: Items | None = None
    """What stands in paths for the actions `new` and `edit`."""

    def segment(self, action: str) -> str:
        return _option(self.path_names, action, action) if self.path_names else action


def read(body: Sequence[Expr]) -> list[Fact]:
    reader = _Reader()
    reader.follow(body, _Scope())
    return [Router(_FILE, "rails", reader.standing), *reader.facts]


def _option(arguments: Items, key: str, default: str = "") -> str:
    value = next((value for each, value in arguments.pairs if spelling(each) == key), None)
    if value is None:
        return default
    return "" if spelling(value) == "nil" else plain_text(value)


def _words(expr: Expr | None) -> list[str]:
    return [spelling(each) for each in elements(expr)]


def _join(*parts: str) -> str:
    return "/".join(filter(None, (part.strip("/") for part in parts)))


def _names(arguments: Items) -> list[str]:
    return [plain_text(each) for each in arguments.values if not isinstance(each, Function | Items)]


def _controller_class(module: str, controller: str) -> str:
    path = controller if controller.startswith("/") else _join(module, controller)
    return path.strip("/").title().replace("_", "").replace("/", ".") + "Controller"


class _Reader:
    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self.standing = PART
        self._concerns: dict[str, Sequence[Expr]] = {}

    def follow(self, body: Sequence[Expr], scope: _Scope) -> None:
        for statement in body:
            if isinstance(statement, Block):
                self.follow(statement.parts, scope)
            elif isinstance(statement, Call) and isinstance(statement.callee, Name):
                self._call(statement.callee, statement.arguments, scope)

    def _call(self, callee: Name, arguments: Items, scope: _Scope) -> None:
        name, block, names = callee.name, arguments.block, _names(arguments)
        if name == "each" and isinstance(callee.owner, Items):
            self._repeat(callee.owner, arguments, scope)
        elif callee.owner is not None:
            self._note_owner(callee)
            self.follow(block, scope)
        elif name in ("resources", "resource"):
            for each in names:
                self._resource(each, name == "resources", arguments, callee.line, scope)
        elif name in ("match", "root") or verb_in(name):
            self._match(name, arguments, callee.line, scope)
        elif name in _ON:
            self.follow(block, replace(scope, path=getattr(scope, name), is_on_resource=True))
        elif name == "concern" and names:
            self._concerns[names[0]] = block
        elif name == "concerns":
            self._use_concerns([word for each in arguments.values for word in _words(each)], scope)
        elif name == "draw" and names:
            self.facts.append(
                Mount(Symbol(FILE, name=f"config/routes/{names[0]}.rb"), _FILE, [scope.path])
            )
        elif name == "mount":
            self._mount(arguments, scope)
        elif name not in ("direct", "resolve", "use_doorkeeper"):
            self.follow(block, self._inner_scope(name, names, arguments, scope))

    def _repeat(self, listed: Items, arguments: Items, scope: _Scope) -> None:
        for block in arguments.values:
            if isinstance(block, Function) and len(block.parameters) == 1:
                for each in listed.values:
                    self.follow(substituted(block.body, block.parameters[0].name, each), scope)

    def _note_owner(self, callee: Name) -> None:
        """The routes of `Shop::Engine.routes.draw` lie wherever that engine is mounted."""
        engine = re.fullmatch(r"(.*Engine)\.routes\.\w+", callee.dotted)
        if engine:
            self.facts.append(Alias(_FILE, Symbol(TYPE, name=engine[1])))
        elif re.search(r"(?i)application\.routes\.\w+$", callee.dotted):
            self.standing = APPLICATION

    def _mount(self, arguments: Items, scope: _Scope) -> None:
        if arguments.values:
            mounted, path = arguments.values[0], _option(arguments, "at")
        elif arguments.pairs:
            mounted, path = arguments.pairs[0][0], plain_text(arguments.pairs[0][1])
        else:
            return
        if isinstance(mounted, Name):
            self.facts.append(
                Mount(Symbol(TYPE, name=mounted.dotted), _FILE, [_join(scope.path, path)])
            )

    def _inner_scope(self, name: str, names: list[str], arguments: Items, scope: _Scope) -> _Scope:
        first = _join(*names) if name in ("namespace", "scope") else ""
        path = _option(arguments, "path", first)
        module = _option(arguments, "module", first if name == "namespace" else "")
        controller = names[0] if name == "controller" and names else scope.controller
        return replace(
            scope,
            path=_join(scope.path, path),
            shallow_path=_join(scope.shallow_path, _option(arguments, "shallow_path", path)),
            module=_join(scope.module, module),
            controller=_option(arguments, "controller", controller),
            action=_option(arguments, "action", scope.action),
            via=_words(arguments.keyword("via")) or scope.via,
            is_shallow=scope.is_shallow or name == "shallow" or _is_shallow(arguments),
            path_names=_path_names(arguments, scope),
        )

    def _use_concerns(self, names: Sequence[str], scope: _Scope) -> None:
        for name in names:
            # It is set aside meanwhile, so that a concern which names itself comes to an end.
            body = self._concerns.pop(name, ())
            self.follow(body, scope)
            self._concerns[name] = body

    def _resource(
        self, name: str, is_many: bool, arguments: Items, line: int, scope: _Scope
    ) -> None:
        is_shallow = scope.is_shallow or _is_shallow(arguments)
        segment, key = _option(arguments, "path", name), _option(arguments, "param", "id")
        collection = member = nested = _join(scope.path, segment)
        if is_many:
            base = _join(scope.shallow_path, segment) if is_shallow else collection
            member = f"{base}/:{key}"
            nested = f"{base}/:{singular(_option(arguments, 'as', name))}_{key}"
        scope = replace(scope, path_names=_path_names(arguments, scope))
        inner = replace(
            scope,
            path=nested,
            module=_join(scope.module, _option(arguments, "module")),
            controller=_option(arguments, "controller", name if is_many else plural(name)),
            is_shallow=is_shallow,
            collection=collection,
            member=member,
            new=_join(collection, scope.segment("new")),
            is_on_resource=False,
        )
        self.follow(arguments.block, inner)
        self._use_concerns(_words(arguments.keyword("concerns")), inner)
        only, left_out = arguments.keyword("only"), _words(arguments.keyword("except"))
        for action, methods, on in _ACTIONS:
            is_wanted = (only is None or action in _words(only)) and action not in left_out
            if is_wanted and (is_many or action != "index"):
                handler = _handler(inner.module, inner.controller, action)
                path = _join(getattr(inner, on), scope.segment(action) if action == "edit" else "")
                self.facts.append(Route(_FILE, methods.split(), [path], line, handler))

    def _match(self, name: str, arguments: Items, line: int, scope: _Scope) -> None:
        paths, target = _names(arguments), arguments.keyword("to")
        if name == "root":
            paths, target = [""], target or next(iter(arguments.values), None)
        elif not paths and arguments.pairs:
            paths, target = [plain_text(arguments.pairs[0][0])], arguments.pairs[0][1]
        verbs = ["get" if name == "root" else name]
        if name == "match":
            verbs = _words(arguments.keyword("via")) or list(scope.via)
        methods = [verb_in(each) or UNSETTLED for each in verbs if each != "all"]
        on = _option(arguments, "on")
        base = getattr(scope, on) if on in _ON else scope.path
        for path in paths:
            segment = path
            if Literal(path, is_symbol=True) in arguments.values:
                is_plain = path in _PLAIN_ACTIONS and (on or scope.is_on_resource)
                segment = _option(arguments, "path", "" if is_plain else path)
            handler = self._target(path, target, arguments, scope)
            self.facts.append(Route(_FILE, methods, [_join(base, segment)], line, handler))

    def _target(self, path: str, target: Expr | None, arguments: Items, scope: _Scope) -> Handler:
        controller = _option(arguments, "controller", scope.controller)
        action = _option(arguments, "action", scope.action)
        if isinstance(target, Literal | Sum):
            before, _, action = plain_text(target).rpartition("#")
            controller = before or controller
        elif target is not None:  # A redirect, or a Rack application.
            return Handler(f"{target.name}()" if isinstance(target, Call) else spelling(target))
        elif not action:
            before, _, action = path.strip("/").replace("-", "_").rpartition("/")
            controller = _option(arguments, "controller", before or controller)
        return _handler(_join(scope.module, _option(arguments, "module")), controller, action)


def _path_names(arguments: Items, scope: _Scope) -> Items | None:
    given = arguments.keyword("path_names")
    return given if isinstance(given, Items) else scope.path_names


def _is_shallow(arguments: Items) -> bool:
    return spelling(arguments.keyword("shallow")) == "true"


def _handler(module: str, controller: str, action: str) -> Handler:
    if not controller or not re.fullmatch(r"\w+", action):
        return Handler()
    owner = _controller_class(module, controller)
    return Handler(f"{owner}.{action}", [Symbol(TYPE, name=owner, member=action)])
