"""The blocks that documentation tools add to CommonMark. Each is told by its own syntax, so none needs a setting."""

import re
from typing import Any, NamedTuple

from docedit.markdown.blocks import Block, Kind
from docedit.markdown.parser.commonmark import (
    Fence,
    closing_fence,
    container,
    content_between,
    indented_by,
    prefixed_end,
)
from docedit.markdown.parser.reader import Element, Mode, Reader
from docedit.markdown.tags import BRACES, DIRECTIVE_LINE, HTML_TAG, TEMPLATE_TAG, tags_in
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end

# A directive between backticks holds code unless it is one of these, and one between colons prose unless it is below.
_PROSE_DIRECTIVES = (
    "admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|todo|deprecated|version-?added"
    "|version-?changed|version-?removed|figure|figure-md|subfigure|table|list-table|margin|sidebar|aside|topic|epigraph"
    "|highlights|pull-quote|blockquote|compound|container|div|only|glossary|hlist|dropdown|toggle|card|card-carousel|grid"
    r"|grid-item|grid-item-card|tab-set|tab-item|tabs|tab|tabbed|panels|exercise|solution|proof|prf:\w+"
)
_CODE_DIRECTIVES = (
    r"code|code-block|code-cell|sourcecode|parsed-literal|literalinclude|include|raw|raw-cell|eval-rst|math|mermaid"
    r"|graphviz|uml|plantuml|toctree|csv-table|doctest|testcode|testoutput|jupyter-execute|bibliography|auto\w+"
)
_CODE_TEMPLATES = (
    "highlight|code|code-toggle|code-block|codeblock|code_snippet|prettify|mermaid|math|katex|chart|goat|plantuml"
    "|text|javascript|stylesheet|schema"
)


def _line(pattern: str) -> re.Pattern[str]:
    return lazy_regex(pattern, re.MULTILINE)


class _Delimiters(NamedTuple):
    kind: Kind
    opener: re.Pattern[str]
    # `NAME` stands for the opener's first group.
    closer: str


_DELIMITERS = (
    _Delimiters("math", _line(r"\$\$"), r"\$\$"),
    _Delimiters("math", _line(r"\\\[ *$"), r"\\\]"),
    _Delimiters("math", _line(r"\\begin(\{\w+\*?\})"), r"\\endNAME"),
    _Delimiters("comment", _line("%%"), "%%"),
    _Delimiters("comment", _line(r"\{ */\*"), r"\*/ *\}"),
    _Delimiters("comment", _line(r"\{#-?\s"), r"#\}"),
    _Delimiters("comment", _line(r"\{%-? *comment *-?%\}"), r"\{%-? *endcomment *-?%\}"),
    _Delimiters("fence", _line(rf"\{{%-? *({_CODE_TEMPLATES})(?= |-?%)"), r"\{%-? *endNAME *-?%\}"),
    _Delimiters(
        "fence", _line(rf"\{{\{{[<%] *({_CODE_TEMPLATES})(?=[ >%])(?!.*/ *[>%]\}}\}})"), r"\{\{[<%] */ *NAME *[>%]\}\}"
    ),
    _Delimiters("fence", _line(rf"(:{{3,}}+) *\{{(?:{_CODE_DIRECTIVES})\}}"), r"\n *NAME:*(?= *$)"),
)
# An equation's label may follow its closer.
_AFTER_CLOSER = _line(r" *(?:\{.*\}|\(\S+\))? *$")
_BLANK_LINE = lazy_regex(r"\n *\n")


class Delimited(Element):
    """Math, a comment or code between two marks. Without its closer, an opener is ordinary text."""

    starts = "$\\%{:"
    breaks_paragraph = True

    @classmethod
    def match(cls, source: Reader) -> tuple[Kind, int] | None:  # type: ignore[override]
        text = source.text
        for kind, opener, closer_pattern in _DELIMITERS:
            if opening := opener.match(text, source.pos):
                name = re.escape(opening[1]) if opener.groups else ""
                closer = source.search(_line(closer_pattern.replace("NAME", name)), opening.end())
                if closer is None or not _AFTER_CLOSER.match(text, closer.end()):
                    return None
                # Prose may start with "$$" too, but then no closer follows within its paragraph.
                has_own_line = not text[opening.end() : line_end(text, opening.end())].strip()
                if opening[0] == "$$" and not has_own_line and _BLANK_LINE.search(text, opening.end(), closer.start()):
                    return None
                return kind, closer.end()
        return None

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        found = cls.match(source)
        assert found
        return source.leaf(*found)


class _Pattern(Element):
    """A leaf that one pattern matches whole."""

    kind: Kind
    pattern: re.Pattern[str]

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        return source.expect_re(cls.pattern)

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        assert source.match
        return source.leaf(cls.kind, source.match.end())


class Label(_Pattern):
    starts = "(<["
    breaks_paragraph = True
    kind = "label"
    pattern = _line(
        r"""(?:\([^\s()]+\)=|(?:<a\s+(?:id|name)=["']?[^\s"'<>]+["']?\s*/?>(?: *</a>)? *"""
        r"""|<(span|div)\s+id=["']?[^\s"'<>]+["']?\s*(?:/>|> *</\1>) *)++|\[\](?:\(\))?\{:? *#[^{}\n]+\}) *$"""
    )


class Callout(_Pattern):
    """The first line of a GitHub alert or an Obsidian callout."""

    starts = "["
    kind = "opening"
    pattern = lazy_regex(r"\A\[![\w-]+(?:\|[^\]\n]*)?\](?![(\[])")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        return source.region.depth and super().match(source)


class DirectiveOptions(_Pattern):
    """What follows the first line of a MyST directive."""

    starts = ":-"
    kind = "options"
    pattern = _line(r":[\w-]+:(?: .*)?$(?:\n *:[\w-]+:(?: .*)?$)*+|---+ *(?:\n(?! *---+ *$| *$).*)++\n *---+ *$")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        tag, start = source.innermost_tag, source.pos - source.indent
        under_colons = tag and tag.name == ":" and tag.span.end + 1 == start and "{" in tag.span.of(source.text)
        return under_colons and super().match(source)


class Script(_Pattern):
    """MDX. An import is unmistakable, so it also marks a file of another suffix as MDX."""

    starts = "ie{"
    kind = "script"
    pattern = _line(rf"(?:import|export) (?:{BRACES}|.|\n(?! *$))*+|{BRACES} *$")
    _IMPORT = _line(r"""import (?:[\w*{}, \n]{1,500} from )?(["'])[^"'\n]+\1;? *$""")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        is_expression = source.text[source.pos] == "{"
        if not is_expression and (source.indent or source.region.depth):
            return None
        return (source.mode.mdx or cls._IMPORT.match(source.text, source.pos)) and super().match(source)

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        source.mode = Mode(mdx=True, open_html=True)
        return super().parse(source)


class TagLine(_Pattern):
    """A line of nothing but tags, which Markdown may follow directly. The reader pairs them into wrappers."""

    starts = "<{:/"
    breaks_paragraph = True
    kind = "tag"
    pattern = _line(rf"(?:(?:{HTML_TAG}|{TEMPLATE_TAG}) *+)++$|{DIRECTIVE_LINE}")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        line = super().match(source)
        if not line or line[0][0] != "<":
            return line
        tags = list(tags_in(line[0]))
        if tags and tags[0].name in ("<pre", "<script", "<style", "<textarea"):
            return None
        return line if source.mode.open_html or any(tag.is_component or tag.holds_markdown for tag in tags) else None


class Admonition(Element):
    """MkDocs' admonitions, details and tabs."""

    starts = "!?="
    breaks_paragraph = True
    _PATTERN = _line(r"""(?:!!!|\?\?\?\+?) ?(?:[\w-]+|(?=["']))(?P<rest>.*)|===[+!]* +["'].*""")
    _TITLE = lazy_regex(r"""(?: +["'].*)? *""")

    @classmethod
    def match(cls, source: Reader) -> bool:  # type: ignore[override]
        line = cls._PATTERN.match(source.text, source.pos)
        if line is None:
            return False
        has_body = prefixed_end(source, source.pos, indented_by(cls._width(source))) > line.end()
        return has_body or bool(cls._TITLE.fullmatch(line["rest"] or ""))

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        prefix = indented_by(cls._width(source))
        opening = source.leaf("opening", source.pos)
        end = prefixed_end(source, source.pos, prefix)
        body = content_between(source, source.pos, end, prefix)
        source.pos = end
        return Block("admonition", opening.start, source.region.real(end), children=lambda: [opening, *body()])

    @staticmethod
    def _width(source: Reader) -> int:
        return source.indent + 4


class FencedDirective(Element):
    """A MyST directive, or an Obsidian admonition, that holds prose between backticks."""

    starts = "`~"
    _INFO = lazy_regex(rf"[`~]+ *(?:\{{(?:{_PROSE_DIRECTIVES})\}}|ad-\w+)")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        if cls._INFO.match(source.text, source.pos) and Fence.match(source):
            return closing_fence(source, source.context.code_info.leading)
        return None

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        closer, text, indent = cls.match(source), source.text, re.compile(rf"^ {{0,{source.indent}}}", re.MULTILINE)
        head = [source.leaf("opening", source.pos, "`")]
        options = DirectiveOptions.pattern.match(text, source.pos + 1 + source.indent, closer.start())
        if options:
            head.append(Block("options", source.region.real(options.start()), source.region.real(options.end())))
        start = (options.end() if options else source.pos) + 1
        body = source.later(lambda: indent.sub("", text[start : closer.start()]), start)
        source.pos = closer.start(1)
        closing = source.leaf("closing", source.pos, "`")
        return Block("wrapper", head[0].start, closing.end, "`", lambda: [*head, *body(), closing])


class Footnote(Element):
    starts = "["
    breaks_paragraph = True
    _PATTERN = lazy_regex(r"\[(\^[^\[\]\n]+)\]: *")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        return source.expect_re(cls._PATTERN)

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        label = cls.match(source)
        return container(
            source, "footnote", label.end(), indented_by(source.indent + 4 if source.mode.mdx else 4), label[1]
        )


class Description(Element):
    """What a definition list says of the term above."""

    starts = ":"
    _PATTERN = lazy_regex(r": {1,4}(?=\S)")

    @classmethod
    def match(cls, source: Reader) -> Any:  # type: ignore[override]
        return source.previous and source.expect_re(cls._PATTERN)

    @classmethod
    def interrupts(cls, source: Reader, lazy: bool) -> bool:
        return bool(cls._PATTERN.match(source.text, source.pos))

    @classmethod
    def parse(cls, source: Reader) -> Block:  # type: ignore[override]
        mark = cls.match(source)
        return container(source, "description", mark.end(), indented_by(source.indent + min(4, len(mark[0]))))


ELEMENTS: list[type[Element]] = [
    Delimited,
    Label,
    Callout,
    DirectiveOptions,
    TagLine,
    Script,
    Admonition,
    FencedDirective,
    Footnote,
    Description,
]
