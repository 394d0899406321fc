"""Parses YAML with PyYAML, and TOML, JSON and scripts with tree-sitter, which also tells where each value stands."""

import json
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from docedit.markdown.scan import rst_links
from docedit.sites.data.tree import Node
from docedit.text.changeset import Span

if TYPE_CHECKING:
    from tree_sitter import Node as Syntax
    from yaml import Event

Language = Literal["yaml", "toml", "json", "typescript", "tsx", "python", "lines", "rst"]

_GRAMMARS = {
    "toml": ("tree_sitter_toml", "language"),
    "python": ("tree_sitter_python", "language"),
    "json": ("tree_sitter_typescript", "language_typescript"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "expression_statement")


class ParseError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def parse(text: str, language: Language) -> Node:
    try:
        if language == "yaml":
            return _yaml(text)
        if language in ("lines", "rst"):
            return _lines(text) if language == "lines" else _rst(text)
        if language == "json" and text.strip():
            json.loads(text)
        syntax = _syntax(text, language)
        return _Values(text).toml(syntax) if language == "toml" else _Values(text).script(syntax)
    except json.JSONDecodeError as error:
        raise ParseError(error.lineno, error.msg) from error
    except (RecursionError, ValueError) as error:
        raise ParseError(1, "it is nested too deeply, or holds a value that cannot be read") from error


def _yaml(text: str) -> Node:
    """Built from events, so that a tag such as `!!python/name:` runs nothing."""
    import yaml

    scalars: dict[str | None, Node] = {}

    def value(event: "Event") -> Node:
        assert event.start_mark and event.end_mark
        span = Span(event.start_mark.index, event.end_mark.index)
        if isinstance(event, yaml.ScalarEvent):
            # The value starts after any anchor or tag, and after the header of a block.
            lead = re.match(r"(?:(?:[&!]\S*|[|>][-+]?)\s+)*", span.of(text))
            span = Span(span.start + (lead.end() if lead else 0), span.start + len(span.of(text).rstrip()))
            scalars[event.anchor] = Node("text", Span(span.start, max(span)), event.value.removesuffix("\n"))
            return scalars[event.anchor]
        if isinstance(event, yaml.AliasEvent):
            known = scalars.get(event.anchor)
            return Node("text", known.span, known.text) if known else Node("other", span)
        node = Node("table" if isinstance(event, yaml.MappingStartEvent) else "list", span)
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            key = value(inner) if node.kind == "table" else None
            node.add(value(next(events) if key else inner), key)
        # A block ends at its last value, before any comments.
        is_bracketed = getattr(event, "flow_style", False) or not node.items
        assert inner.end_mark
        node.span = Span(span.start, inner.end_mark.index if is_bracketed else node.items[-1].entry.end)
        return node

    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        documents = [value(event) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ParseError(mark.line + 1 if mark else 1, getattr(error, "problem", "it is not YAML")) from error
    return documents[0] if documents else Node("table")


def _lines(text: str) -> Node:
    """A redirect on each line: the old address, the new one, and perhaps a status."""
    table = Node("table")
    for line in re.finditer(r"""(?m)^[ \t]*("[^"\n]+"|[^#\s]\S*)[ \t]+("[^"\n]+"|\S+)([ \t]+\d+!?)?""", text):
        if (line[3] or "3").strip().startswith("3"):
            old, new = (Node("text", Span(*line.span(part)), line[part].strip('"')) for part in (1, 2))
            table.add(new, old, Span(old.span.start, line.end()))
    return table


def _rst(text: str) -> Node:
    """Only the paths are read. Each has its kind as its key, but for the entries of a table of contents."""
    paths = Node("list")
    for kind, span, line in rst_links(text, Span(0, len(text))):
        paths.add(Node("text", span, span.of(text)), None if line else Node("text", text=kind), line or span)
    return paths


def _syntax(text: str, language: Language) -> "Syntax":
    import tree_sitter

    module, function = _GRAMMARS[language]
    grammar: Callable[[], object] = getattr(import_module(module), function)
    # With one byte for each character, the parser's positions are those of the text.
    data = re.sub(r"[^\x00-\x7f]", "x", text).encode() + b"\n"
    syntax = node = tree_sitter.Parser(tree_sitter.Language(grammar())).parse(data).root_node
    if syntax.has_error:
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        raise ParseError(text.count("\n", 0, node.start_byte) + 1, "its syntax is wrong")
    return syntax


def _parts(syntax: "Syntax") -> list["Syntax"]:
    return [child for child in syntax.named_children if child.type != "comment"]


def _span(syntax: "Syntax") -> Span:
    return Span(syntax.start_byte, syntax.end_byte)


class _Values:
    """Turns tree-sitter's syntax into values."""

    def __init__(self, text: str) -> None:
        self._text = text
        # The script's own variables and functions, and those of them that no value has taken in yet.
        self._declared: dict[str, Syntax] = {}
        self._unused: dict[str, Syntax] = {}

    def script(self, program: "Syntax") -> Node:
        """A variable's list or table stands where it is first used, and one that is never used under its name."""
        root, statements = Node("other", _span(program)), []
        for statement in _parts(program):
            if declared := dict(self._declarations(statement)):
                self._declared |= declared
            else:
                statements.append(statement)
        self._unused = dict(self._declared)
        for statement in statements:
            root.add(self._value(statement))
        variables = Node("table")
        while self._unused:
            name, syntax = self._unused.popitem()
            variables.add(self._value(syntax), Node("text", text=name), _span(syntax))
        if variables.items:
            root.add(variables)
        return root

    def _declarations(self, syntax: "Syntax") -> Iterator[tuple[str, "Syntax"]]:
        field = syntax.child_by_field_name
        if syntax.type in ("variable_declarator", "assignment", "function_declaration"):
            name, value = field("name") or field("left"), field("value") or field("right") or field("body")
            if name and value:
                yield _span(name).of(self._text), value
        elif syntax.type in ("lexical_declaration", "variable_declaration", "export_statement", "expression_statement"):
            for part in _parts(syntax):
                yield from self._declarations(part)

    def _value(self, syntax: "Syntax") -> Node:
        kind, span, parts = syntax.type, _span(syntax), _parts(syntax)
        if kind in _WRAPPERS and parts:
            return self._value(parts[0])
        if kind in ("string", "template_string", "quoted_key"):
            if quoted := re.fullmatch(r"""("{3}|'{3}|["'`])((?:(?!\$\{).)*)\1""", span.of(self._text)):
                return Node("text", span, re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescaped, quoted[2]))
            return Node("other", span)
        name = span.of(self._text) if kind in ("identifier", "shorthand_property_identifier") else ""
        if name in self._unused or (name in self._declared and self._declared[name].type == "string"):
            self._unused.pop(name, None)
            return self._value(self._declared[name])
        if kind in ("true", "false", "boolean", "integer", "number", "property_identifier", "bare_key"):
            return Node("text", span, span.of(self._text))
        node = Node("other", span)
        if kind in ("object", "dictionary", "inline_table", "array", "list"):
            node.kind = "list" if kind in ("array", "list") else "table"
        for part in parts:
            if part.type == "pair":
                node.add(self._value(_parts(part)[-1]), self._value(_parts(part)[0]), _span(part))
            elif part.type == "shorthand_property_identifier":
                node.add(self._value(part), Node("text", text=_span(part).of(self._text)), _span(part))
            else:
                node.add(self._value(part), entry=_span(part))
        return node

    def toml(self, document: "Syntax") -> Node:
        root = Node("table", Span(0, 0))
        for part in _parts(document):
            if part.type == "pair":
                self._pair(root, part)
                continue
            name, *pairs = _parts(part)
            *above, key = self._keys(name)
            holder, header_end = self._table(root, above), part.children[2].end_byte
            span = Span(part.start_byte, _parts(pairs[-1])[-1].end_byte if pairs else header_end)
            if part.type == "table":
                table = self._table(holder, [key])
            else:
                table = (holder[key.text] or holder.add(Node("list"), key)).add(Node("table"), entry=span)
            table.span = span
            for pair in pairs:
                self._pair(table, pair)
        return root

    def _pair(self, table: Node, pair: "Syntax") -> None:
        name, value = _parts(pair)
        *above, key = self._keys(name)
        self._table(table, above).add(self._value(value), key, Span(pair.start_byte, value.end_byte))

    def _keys(self, name: "Syntax") -> list[Node]:
        if name.type != "dotted_key":
            return [self._value(name)]
        return [key for part in _parts(name) for key in self._keys(part)]

    def _table(self, table: Node, keys: list[Node]) -> Node:
        for key in keys:
            table = table[key.text] or table.add(Node("table"), key)
            if table.kind == "list" and table.items:
                table = table.items[-1]
        return table


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else escape[1]
