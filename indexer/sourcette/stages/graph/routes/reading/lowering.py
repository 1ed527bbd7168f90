"""From tree-sitter's nodes to the forms of `syntax`.

One table serves all grammars, as they seldom give one kind of node different meanings: `_FORMS`
names the method for each kind. A node of any other kind becomes a `Block` of its children.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

from tree_sitter import Node

from sourcette.stages.graph.parsing.grammars import parse
from sourcette.stages.graph.parsing.places import Columns
from sourcette.stages.graph.routes.reading.syntax import (
    Assignment,
    Block,
    Call,
    Class,
    Expr,
    Function,
    Items,
    Literal,
    Loop,
    Name,
    Return,
    Sum,
    Variable,
)
from sourcette.stages.graph.table import language_module


def _kinds(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FORMS = {
    "name": _kinds(
        "identifier simple_identifier property_identifier field_identifier type_identifier name"
        " package_identifier shorthand_property_identifier private_property_identifier constant"
        " this self self_expression relative_scope variable_name alias true false nil"
        " shorthand_property_identifier_pattern"
    ),
    "member": _kinds(
        "attribute member_expression selector_expression field_access member_access_expression"
        " navigation_expression field_expression scoped_identifier scope_resolution dot"
        " class_constant_access_expression method_reference qualified_name qualified_type"
    ),
    "string": _kinds(
        "string template_string interpreted_string_literal raw_string_literal string_literal"
        " verbatim_string_literal interpolated_string_expression encapsed_string"
        " line_string_literal bare_symbol bare_string"
    ),
    "symbol": _kinds("simple_symbol hash_key_symbol atom keyword"),
    "sum": _kinds("binary_operator binary_expression additive_expression concatenated_string"),
    "items": _kinds(
        "list tuple set dictionary array object hash symbol_array string_array keywords token_tree"
        " literal_value element_value_array_initializer collection_literal initializer_expression"
        " array_creation_expression collection_expression array_expression tuple_expression"
        " array_literal pattern_list tuple_pattern array_pattern object_pattern"
    ),
    "call": _kinds(
        "call call_expression new_expression method_invocation invocation_expression"
        " object_creation_expression function_call_expression member_call_expression"
        " scoped_call_expression macro_invocation annotation"
        " marker_annotation"
    ),
    "load": _kinds(
        "require_expression require_once_expression include_expression include_once_expression"
    ),
    "function": _kinds(
        "function_definition function_declaration method_declaration method_definition method"
        " singleton_method function_item function_expression arrow_function func_literal lambda"
        " lambda_expression lambda_literal anonymous_function closure_expression do_block"
        " constructor_declaration local_function_statement"
    ),
    "class": _kinds(
        "class class_definition class_declaration abstract_class_declaration object_declaration"
        " interface_declaration record_declaration mod_item"
    ),
    "assignment": _kinds(
        "assignment assignment_expression assignment_statement short_var_declaration const_spec"
        " var_spec variable_declarator public_field_definition field_definition let_declaration"
        " const_item static_item const_element property_declaration augmented_assignment"
    ),
    "loop": _kinds("for_statement for_in_statement"),
    "return": _kinds("return_statement return_expression"),
    "export": _kinds("export_statement"),
    "first": _kinds(
        "parenthesized_expression as_expression satisfies_expression non_null_expression"
        " expression_list generic_function generic_name generic_type user_type list_splat"
        " spread_element variable_declaration pattern await_expression await decorator"
        " attribute_item interpolated_expression template_substitution value_argument_label"
    ),
    "last": _kinds(
        "unary_expression reference_expression try_expression prefix_expression navigation_suffix"
        " literal_element composite_literal implicit_array_creation_expression annotated_lambda"
        " expression_statement global_statement"
    ),
}
_FORM_OF = {kind: form for form, kinds in _FORMS.items() for kind in kinds}

_ARGUMENT_LISTS = _kinds(
    "argument_list arguments annotation_argument_list attribute_argument_list value_arguments"
    " call_suffix token_tree keywords"
)
_PAIRS = _kinds(
    "pair keyword_argument element_value_pair keyed_element argument attribute_argument"
    " value_argument array_element_initializer"
)
"""With one child they are a plain value."""
_ANNOTATIONS = _kinds("decorator attribute_item annotation marker_annotation attribute")
_ANNOTATION_LISTS = _kinds("modifiers attribute_list attribute_group")
_PARAMETER_LISTS = _kinds(
    "function_value_parameters lambda_parameters lambda_function_type parameter_list"
    " lambda_function_type_parameters"
)
_BASE_LISTS = _kinds(
    "superclass super_interfaces base_list base_clause class_heritage delegation_specifiers"
    " inheritance_specifier argument_list"
)
_BODIES = _kinds(
    "block statement_block statement_list statements body_statement block_body function_body"
    " compound_statement class_body declaration_list interface_body arrow_expression_clause"
    " decorated_definition"
)
_INTERPOLATIONS = _kinds("interpolation template_substitution interpolated_expression")
_ESCAPES = {"\\\\", '\\"', "\\'", "{{", "}}"}
_NOT_CODE = _kinds("type_arguments type_argument_list type_annotation")
_TYPE_NAME = re.compile(r"(?:[A-Za-z_]\w*(?:\.|::|\\))*[A-Z]\w*")
_COMMENT_ROUTE = re.compile(r'@Route\(((?:"[^"]*"|[^")])*)\)')
_AS_ATTRIBUTE = str.maketrans("{}=*", "[]: ")
_NOTHING = Block()


def lower(path: str, language: str, source: bytes, watched: bool = False) -> list[Expr]:
    """Parse a file. `watched` says that something else ends this process if that takes too long."""
    source = source.replace(b"\r\n", b"\n")
    loose: list[tuple[int, Node]] = []
    if language == "kotlin":
        from sourcette.stages.graph.languages.kotlin.syntax import parsed

        root, annotations = parsed(source, watched)
        loose = [(each.start, each.call) for each in annotations]
    else:
        grammar = language_module(language).Extraction(path, source).grammar
        root = parse(grammar, source, watched).root_node
    return _Lowering(language, source, loose).sequence(root.named_children)


def _parts(node: Node) -> list[Node]:
    return [each for each in node.named_children if not each.is_extra]


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


class _Lowering:
    def __init__(self, language: str, source: bytes, loose: list[tuple[int, Node]]) -> None:
        """`loose` has the annotations that are not in the tree, each after its offset."""
        self._language, self._source, self._loose = language, source, loose
        self._columns = Columns(source)

    def lower(self, node: Node | None) -> Expr:
        if node is None:
            return _NOTHING
        form = self._form(node)
        if form is None:
            return Block(self.sequence(node.named_children)) if node.child_count else _NOTHING
        method: Callable[[Node], Expr] = getattr(self, f"_{form}")
        return method(node)

    def _form(self, node: Node) -> str | None:
        """These are the kinds whose meaning does differ between grammars."""
        match node.type, self._language:
            case "attribute", language if language != "python":
                return "call"
            case "block", "ruby":
                return "function"
            case "variable_declaration", language if language != "kotlin":
                return None
        return _FORM_OF.get(node.type)

    def sequence(self, nodes: Iterable[Node]) -> list[Expr]:
        """An annotation that stands before a definition, and not in it, is given to it here."""
        found: list[Expr] = []
        waiting: list[Call] = []
        for node in nodes:
            if node.type in ("decorator", "attribute_item"):
                waiting.append(self._annotation(node))
            elif node.type == "comment" and self._language == "php":
                waiting += self._comment_annotations(node)
            elif node.type in _BODIES and self._form(node) is None:
                found += self.sequence(node.named_children)
            elif not node.is_extra and node.type not in _NOT_CODE:
                found.append(expr := self.lower(node))
                if isinstance(expr, Function | Class):
                    expr.annotations += waiting + self._loose_annotations(node)
                waiting = []
        return found

    def _loose_annotations(self, node: Node) -> list[Call]:
        if not self._loose:
            return []
        before = node.prev_sibling
        while before and before.is_extra:
            before = before.prev_sibling
        first, last = (
            bisect_left(self._loose, offset, key=itemgetter(0))
            for offset in (
                before.end_byte if before else 0,
                (_field(node, "name") or node).start_byte,
            )
        )
        return [self._annotation(each) for _, each in self._loose[first:last]]

    def _comment_annotations(self, comment: Node) -> Iterator[Call]:
        """Read `@Route("/x", methods={"GET"})` as the attribute that has taken its place."""
        text = self._text(comment)
        for found in _COMMENT_ROUTE.finditer(text):
            pieces = found[1].split('"')
            pieces[::2] = [each.translate(_AS_ATTRIBUTE) for each in pieces[::2]]
            arguments = re.sub(r"'\s*:", "' =>", "'".join(pieces))
            lines = "\n" * (comment.start_point[0] + text.count("\n", 0, found.start()))
            source = f"<?php {lines}#[Route({arguments})] function f() {{}}".encode()
            for function in lower("", "php", source):
                yield from function.annotations if isinstance(function, Function) else ()

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def _at(self, node: Node, name: str, offset: int = 0) -> Name:
        row, byte = node.start_point
        return Name(name, row + 1, self._columns.column(row, byte + offset))

    # Values

    def _first(self, node: Node) -> Expr:
        return self.lower(next(iter(_parts(node)), None))

    def _last(self, node: Node) -> Expr:
        return self.lower(next(reversed(_parts(node)), None))

    def _name(self, node: Node) -> Expr:
        return self._at(node, self._text(node).lstrip("$"))

    def _symbol(self, node: Node) -> Expr:
        return Literal(self._text(node).strip(": "), is_symbol=True)

    def _member(self, node: Node) -> Expr:
        parts = [each for each in _parts(node) if each.type not in _NOT_CODE]
        member = self.lower(parts[-1]) if parts else None
        if not isinstance(member, Name):
            return _NOTHING
        if len(parts) > 1:
            member.owner = self.lower(parts[0])
        is_class_literal = member.name == "class" and member.owner is not None
        return member.owner or member if is_class_literal else member

    def _string(self, node: Node) -> Expr:
        terms: list[Expr] = []
        for part in _parts(node):
            text = self._text(part)
            if part.type in _INTERPOLATIONS:
                inner = (each for each in _parts(part) if each.type != "interpolation_brace")
                terms.append(self.lower(next(inner, None)))
            elif self._language == "kotlin" and terms[-1:] == [Literal("$")]:
                # Kotlin's grammar leaves `$name` in the text.
                name = re.split(r"\W", text)[0]
                terms[-1:] = [self._at(part, name), Literal(text[len(name) :])]
            elif part.type.endswith(("content", "fragment", "text")):
                terms.append(Literal(self._unescaped(part)))
            elif part.type == "escape_sequence":
                terms.append(Literal(text.removeprefix("\\")))
            elif not part.type.endswith(("start", "end", "quote")):
                terms.append(self.lower(part))
        if all(isinstance(each, Literal) for each in terms):
            return Literal("".join(each.text for each in terms if isinstance(each, Literal)))
        return Sum(terms)

    def _unescaped(self, content: Node) -> str:
        """Python's grammar keeps escapes, such as the `{{` of an f-string, inside the content."""
        text = self._text(content)
        for written in {self._text(each) for each in content.named_children} & _ESCAPES:
            text = text.replace(written, written[1])
        return text

    def _sum(self, node: Node) -> Expr:
        terms = list(map(self.lower, _parts(node)))
        operators = {each.type for each in node.children if not each.is_named}
        return Sum(terms) if operators <= {"+", ".", "<>"} else Block(terms)

    def _items(self, node: Node) -> Items:
        return self._add_items(Items(), _parts(node))

    def _add_items(self, items: Items, nodes: Iterable[Node]) -> Items:
        for node in nodes:
            parts = _parts(node)
            if node.type in _ARGUMENT_LISTS:
                self._add_items(items, parts)
            elif node.type in _PAIRS and len(parts) > 1:
                items.pairs.append((self.lower(parts[0]), self.lower(parts[-1])))
            elif node.type in _PAIRS:
                items.values.append(self._last(node))
            elif node.type not in _NOT_CODE:
                items.values.append(value := self.lower(node))
                if node.type.startswith("shorthand_property") or node.type == "method_definition":
                    key = value.name if isinstance(value, Function) else value
                    items.pairs.append((key or _NOTHING, items.values.pop()))
        return items

    def _call(self, node: Node) -> Expr:
        parts = _parts(node)
        if not parts:
            return _NOTHING
        receiver = _field(node, "receiver", "object", "scope")
        first = (_field(node, "method", "name") or parts[0]) if receiver else parts[0]
        callee = self.lower(first)
        if receiver and isinstance(callee, Name):
            callee.owner = self.lower(receiver)
        rest = parts[parts.index(first) + 1 :]
        if first.type == "index_expression":  # Kotlin's `get<Cart>` is parsed as `get[Cart]`.
            callee, typed = self._first(first), (self._at(first, "type"), self._last(first))
            return Call(callee, self._add_items(Items(pairs=[typed]), rest))
        if isinstance(callee, Call) and self._language == "kotlin":  # A block follows the call.
            self._add_items(callee.arguments, rest)
            return callee
        if self._language == "ruby" and receiver and not rest:
            return callee
        arguments = self._add_items(Items(), rest)
        if node.type == "macro_invocation" and isinstance(callee, Name):
            callee.name += "!"
            return arguments if callee.name == "vec!" else Call(callee, Items([arguments]))
        return Call(callee, arguments)

    def _load(self, node: Node) -> Expr:
        return Call(self._at(node, "require"), self._items(node))

    def _annotation(self, node: Node) -> Call:
        expr = self.lower(node)
        return expr if isinstance(expr, Call) else Call(expr, Items())

    # Statements

    def _assignment(self, node: Node) -> Expr:
        parts = [each for each in _parts(node) if each.type != "modifiers"]
        has_value = any(each.type.endswith("=") for each in node.children if not each.is_named)
        if not has_value or len(parts) < 2:
            return Block(self.sequence(parts))
        target = self.lower(_field(node, "left", "name", "pattern", "property") or parts[0])
        value = self.lower(_field(node, "right", "value") or parts[-1])
        is_added = any(each.type == "+=" for each in node.children)
        return Assignment(target, Sum([target, value]) if is_added else value)

    def _loop(self, node: Node) -> Expr:
        head = next((each for each in _parts(node) if each.type == "range_clause"), node)
        target, elements, body = _field(head, "left"), _field(head, "right"), _field(node, "body")
        if not (target and elements and body):
            return Block(self.sequence(node.named_children))
        variable = self._last(target) if self._language == "go" else self.lower(target)
        return Loop(variable, self.lower(elements), self.sequence([body]))

    def _return(self, node: Node) -> Expr:
        return Return(self._first(node))

    def _export(self, node: Node) -> Expr:
        """An export is written as an assignment to `exports`, or to a member of it."""
        exports = self._at(node, "exports")
        clauses = [each for each in _parts(node) if each.type == "export_clause"]
        found = self.sequence(each for each in _parts(node) if each not in clauses)
        for specifier in (each for clause in clauses for each in _parts(clause)):
            target = self._last(specifier)
            if isinstance(target, Name):
                target.owner = exports
                found.append(Assignment(target, self._first(specifier)))
        if found and any(each.type == "default" for each in node.children):
            return Assignment(exports, found[-1])
        return Block(found)

    # Definitions

    def _function(self, node: Node) -> Expr:
        name = _field(node, "name")
        body = _field(node, "body") or next((n for n in _parts(node) if n.type in _BODIES), None)
        if body is not None:
            statements = self.sequence([body])
        elif name is None:  # Kotlin's lambdas and Elixir's blocks hold their statements directly.
            statements = self.sequence(n for n in _parts(node) if n.type not in _PARAMETER_LISTS)
        else:
            statements = []
        parameters = list(self._parameters(node))
        if name and self._language == "kotlin" and self._source[name.start_byte - 1] == ord("."):
            receiver = name.prev_named_sibling
            parameters.append(Variable("", self._text(receiver or name), is_receiver=True))
        return Function(self._declared(name), parameters, statements, *self._marks(node))

    def _class(self, node: Node) -> Expr:
        written = " ".join(self._text(each) for each in _parts(node) if each.type in _BASE_LISTS)
        bases = [re.sub(r"::|\\", ".", each) for each in _TYPE_NAME.findall(written)]
        body = self.sequence(each for each in _parts(node) if each.type in _BODIES)
        return Class(self._declared(_field(node, "name")), bases, body, *self._marks(node))

    def _declared(self, node: Node | None) -> Name | None:
        name = self.lower(node)
        return name if isinstance(name, Name) else None

    def _marks(self, node: Node) -> tuple[list[Call], str]:
        """Return a definition's annotations and its modifiers."""
        annotations, modifiers = [], []
        for part in _parts(node):
            if part.type in _ANNOTATION_LISTS:
                annotations += self._marks(part)[0]
            elif part.type in _ANNOTATIONS and part != _field(node, "body"):
                annotations.append(self._annotation(part))
            elif part.type == "modifier":
                modifiers.append(self._text(part))
        return annotations, " ".join(modifiers)

    def _parameters(self, function: Node) -> Iterator[Variable]:
        for node in self._parameter_nodes(function):
            names = node.children_by_field_name("name") or [_field(node, "pattern") or node]
            if self._language == "swift":  # There the type is in the field `name` too.
                names = names[:1]
            declared = _field(node, "type") or next(reversed(_parts(node)[1:]), None)
            type_name = _TYPE_NAME.search(self._text(declared)) if declared else None
            type = re.sub(r"::|\\", ".", type_name[0]) if type_name else ""
            is_receiver = self._language == "csharp" and self._text(node).startswith("this ")
            for name in names:
                word = re.search(r"\w+", self._text(name))
                if word and word[0] not in ("self", "cls"):
                    yield Variable(word[0], type, is_receiver)

    def _parameter_nodes(self, node: Node) -> Iterator[Node]:
        declared = _field(node, "parameters", "parameter")
        if declared is not None:
            is_list = "parameter" in declared.type and declared.type != "implicit_parameter"
            yield from _parts(declared) if is_list else [declared]
            return
        for part in _parts(node):
            if part.type in _PARAMETER_LISTS:
                yield from self._parameter_nodes(part)
            elif part.type in ("parameter", "lambda_parameter", "variable_declaration"):
                yield part
