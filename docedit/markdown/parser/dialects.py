"""The blocks that documentation tools add to CommonMark. Each is told by its own syntax, so none needs a setting."""

import re

from marko.block import FencedCode

from docedit.markdown.blocks import Block, Kind
from docedit.markdown.parser.commonmark import closing_fence, container, content_between, indented_by, prefixed_end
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


# The kind of block, its opener and its closer, in which `NAME` stands for the opener's first group.
_DELIMITERS: tuple[tuple[Kind, re.Pattern[str], str], ...] = (
    ("math", _line(r"\$\$"), r"\$\$"),
    ("math", _line(r"\\\[ *$"), r"\\\]"),
    ("math", _line(r"\\begin(\{\w+\*?\})"), r"\\endNAME"),
    ("comment", _line("%%"), "%%"),
    ("comment", _line(r"\{ */\*"), r"\*/ *\}"),
    ("comment", _line(r"\{#-?\s"), r"#\}"),
    ("comment", _line(r"\{%-? *comment *-?%\}"), r"\{%-? *endcomment *-?%\}"),
    ("fence", _line(rf"\{{%-? *({_CODE_TEMPLATES})(?= |-?%)"), r"\{%-? *endNAME *-?%\}"),
    ("fence", _line(rf"\{{\{{[<%] *({_CODE_TEMPLATES})(?=[ >%])(?!.*/ *[>%]\}}\}})"), r"\{\{[<%] */ *NAME *[>%]\}\}"),
    ("fence", _line(rf"(:{{3,}}+) *\{{(?:{_CODE_DIRECTIVES})\}}"), r"\n *NAME:*(?= *$)"),
)
# An equation's label may follow its closer.
_AFTER_CLOSER = _line(r" *(?:\{.*\}|\(\S+\))? *$")
_BLANK_LINE = lazy_regex(r"\n *\n")
_LABEL = _line(
    r"""(?:\([^\n()]+\)=|(?:<a\s+(?:id|name)=["']?[^\s"'<>]+["']?\s*/?>(?: *</a>)? *"""
    r"""|<(span|div)\s+id=["']?[^\s"'<>]+["']?\s*(?:/>|> *</\1>) *)++|\[\](?:\(\))?\{:? *#[^{}\n]+\}) *$"""
)
_CALLOUT = lazy_regex(r"\A\[![\w-]+(?:\|[^\]\n]*)?\](?![(\[])")
_OPTIONS = _line(r":[\w-]+:(?: .*)?$(?:\n *:[\w-]+:(?: .*)?$)*+|---+ *(?:\n(?! *---+ *$| *$).*)++\n *---+ *$")
_SCRIPT = _line(rf"(?:import|export) (?:{BRACES}|.|\n(?! *$))*+|{BRACES} *$")
_IMPORT = _line(r"""import (?:[\w*{}, \n]{1,500} from )?(["'])[^"'\n]+\1;? *$""")
_TAG_LINE = _line(rf"(?:(?:{HTML_TAG}|{TEMPLATE_TAG}) *+)++$|{DIRECTIVE_LINE}")
_ADMONITION = _line(r"""(?:!!!|\?\?\?\+?) ?(?:[\w-]+|(?=["']))(?P<rest>.*)|===[+!]* +["'].*""")
_ADMONITION_TITLE = lazy_regex(r"""(?: +["'].*)? *""")
_PROSE_FENCE = lazy_regex(rf"[`~]+ *(?:\{{(?:{_PROSE_DIRECTIVES})\}}|ad-\w+)")
_FOOTNOTE = lazy_regex(r"\[(\^[^\[\]\n]+)\]: *")
_DESCRIPTION = lazy_regex(r": {1,4}(?=\S)")


def _delimited(source: Reader) -> Block | None:
    """Math, a comment or code between two marks. Without its closer, an opener is ordinary text."""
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
            return source.leaf(kind, closer.end())
    return None


def _callout(source: Reader) -> Block | None:
    """The first line of a GitHub alert or an Obsidian callout."""
    return source.leaf_matching(_CALLOUT, "opening") if source.region.depth else None


def _directive_options(source: Reader) -> Block | None:
    """What follows the first line of a MyST directive."""
    tag, start = source.innermost_tag, source.pos - source.indent
    under_colons = tag and tag.name == ":" and tag.span.end + 1 == start and "{" in tag.span.of(source.text)
    return source.leaf_matching(_OPTIONS, "options") if under_colons else None


def _script(source: Reader) -> Block | None:
    """MDX. An import is unmistakable, so it also marks a file of another suffix as MDX."""
    is_expression = source.text[source.pos] == "{"
    if not is_expression and (source.indent or source.region.depth):
        return None
    is_mdx = source.mode.mdx or source.expect_re(_IMPORT)
    if script := source.leaf_matching(_SCRIPT, "script") if is_mdx else None:
        source.mode = Mode(mdx=True, open_html=True)
    return script


def _tag_line(source: Reader) -> Block | None:
    """A line of nothing but tags, which Markdown may follow directly. The reader pairs them into wrappers."""
    if not (line := source.expect_re(_TAG_LINE)):
        return None
    if line[0][0] == "<":
        tags = list(tags_in(line[0]))
        is_raw = tags and tags[0].name in ("<pre", "<script", "<style", "<textarea")
        if is_raw or not (source.mode.open_html or any(tag.is_component or tag.holds_markdown for tag in tags)):
            return None
    return source.leaf("tag", line.end())


def _admonition(source: Reader) -> Block | None:
    """MkDocs' admonitions, details and tabs."""
    if not (line := source.expect_re(_ADMONITION)):
        return None
    prefix = indented_by(source.indent + 4)
    end = prefixed_end(source, line.end(), prefix)
    if end == line.end() and not _ADMONITION_TITLE.fullmatch(line["rest"] or ""):
        return None
    opening = source.leaf("opening", source.pos)
    body = content_between(source, source.pos, end, prefix)
    source.pos = end
    return Block("admonition", opening.start, source.region.real(end), children=lambda: [opening, *body()])


def _fenced_directive(source: Reader) -> Block | None:
    """A MyST directive, or an Obsidian admonition, that holds prose between backticks."""
    if not (source.expect_re(_PROSE_FENCE) and FencedCode.match(source) and (closer := closing_fence(source))):
        return None
    text, indent = source.text, re.compile(rf"^ {{0,{source.indent}}}", re.MULTILINE)
    head = [source.leaf("opening", source.pos, "`")]
    if options := _OPTIONS.match(text, source.pos + 1 + source.indent, closer.start()):
        head.append(Block("options", source.region.real(options.start()), source.region.real(options.end())))
    start = (options.end() if options else source.pos) + 1
    body = source.later(lambda: indent.sub("", text[start : closer.start()]), start)
    source.pos = closer.start(1)
    closing = source.leaf("closing", source.pos, "`")
    return Block("wrapper", head[0].start, closing.end, "`", lambda: [*head, *body(), closing])


def _footnote(source: Reader) -> Block | None:
    if not (label := source.expect_re(_FOOTNOTE)):
        return None
    return container(
        source, "footnote", label.end(), indented_by(source.indent + 4 if source.mode.mdx else 4), label[1]
    )


def _description(source: Reader) -> Block | None:
    """What a definition list says of the term above."""
    if not (source.previous and (mark := source.expect_re(_DESCRIPTION))):
        return None
    return container(source, "description", mark.end(), indented_by(source.indent + min(4, len(mark[0]))))


ELEMENTS = [
    Element("$\\%{:", _delimited, interrupts=True),
    Element("(<[", lambda source: source.leaf_matching(_LABEL, "label"), interrupts=True),
    Element("[", _callout),
    Element(":-", _directive_options),
    Element("<{:/", _tag_line, interrupts=True),
    Element("ie{", _script),
    Element("!?=", _admonition, interrupts=True),
    Element("`~", _fenced_directive),
    Element("[", _footnote, lambda source, lazy: source.expect_re(_FOOTNOTE)),
    Element(":", _description, lambda source, lazy: source.expect_re(_DESCRIPTION)),
]
