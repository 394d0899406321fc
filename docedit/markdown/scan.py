"""Finds every link in a page, outside code and comments."""

import re
from collections.abc import Callable, Iterator

from docedit.markdown.address import URL_KINDS, Link, LinkKind
from docedit.markdown.blocks import CODE, Block
from docedit.markdown.links import undefined_references
from docedit.markdown.structure import Structure
from docedit.markdown.tags import HTML_TAG
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end

# A link's kind, and the span of its address.
Found = tuple[LinkKind, Span]

_TITLE = r"""(?:\s++(?:"[^"]{0,999}+"|'[^']{0,999}+'|\([^()]{0,999}+\)|=\d*x\d*))?\s*+\)"""
_BARE = r"(?:\\.|[^\s()\\]|\((?:[^\s()]|\([^\s()]{0,999}+\)){0,999}+\)){1,2000}+"
# MkDocs also takes a file's name with spaces in it.
_SPACED = r"[^\n()<>\"{}]{1,300}?\.\w{2,8}(?:#[^\s()]*)?"
_INLINE = lazy_regex(
    rf"\]\([ \t]*+(?:\n[ \t>]*+)?(?:<(?P<enclosed>[^<>\n]++)>|(?P<markdown>{_BARE}|{_SPACED})){_TITLE}"
)
_BRACKET = lazy_regex(r"\\.|[\[\]]")
_DEFINITION = lazy_regex(
    r"^(?:[ \t>]|[-+*] |\d+[.)] )*+\[(?!\^)[^\[\]\n]++\]:[ \t]*+(?:\n[ \t>]*+)?"
    r"""(?:<(?P<enclosed>[^<>\n]++)>|(?P<markdown>\S++))(?:[ \t]++["'(].*)?[ \t]*$""",
    re.MULTILINE,
)
_AUTOLINK = lazy_regex(r"<((?:project:|path:|https?://)[^\s<>]++)>")
_TAG = lazy_regex(rf"(?<!\\){HTML_TAG}")
_ATTRIBUTE = lazy_regex(
    r"""\s(?:href|src|to|poster|(?P<data>data)|(?P<list>srcset))\s*=\s*(?:\{?"([^"]*)"|\{?'([^']*)'|([^\s"'<>{]+))""",
    re.IGNORECASE,
)
_STYLE = lazy_regex(r"""(?i)<style\b[^<]*+|<\w[^<>]*?\sstyle=(?:"[^"]*+"|'[^']*+')""")
_CSS_URL = lazy_regex(r"""(?s)/\*.*?(?:\*/|\Z)|\burl\( *["']?([^\s"'()#&][^"'()\n]*+)(?<! )["']? *\)""")
_IN_SOURCE_SET = lazy_regex(r"(?:^|,)\s*([^\s,]+)")
# A browser passes over the spaces around an address.
_TRIMMED = lazy_regex(r"(?s)(\S(?:.*\S)?)")
WIKILINK = lazy_regex(r"(?<!\\)\[\[(?!_?(?i:toc)_?\]) *+([^\[\]|\n]{1,999}?) *(?:\\?\|[^\n]{0,999}?)?\]\](?![(\]])")
_ROLE = lazy_regex(r"\{(?:std:)?(doc|download|ref|numref)\}`(?:[^`<]{0,999}<([^`<>\n]+)>|([^`<>\n]+))`")
_ROLE_KINDS: dict[str, LinkKind] = {"doc": "document", "download": "file", "ref": "label", "numref": "label"}
_DIRECTIVE = lazy_regex(
    r"[`~:]{3} *\{(?:(?P<name>figure|image|include|literalinclude|button-ref)\} ++(.*\S)|(?:toctree|eval-rst)\})",
    re.MULTILINE,
)
_DIRECTIVE_KINDS: dict[str, LinkKind] = {"button-ref": "document", "include": "include"}
_TOCTREE_ENTRY = lazy_regex(r"(?m)^[ \t>]*+(?=(.*\S))(?:.*<([^<>\n]+)>|(?![:`~-]|self$)([^?\n:]*[^?\s:])) *+$")
_RST_PATH = lazy_regex(
    r"\.\. (?:\|.*\| )?(?:figure|image|include|literalinclude):: ++(.*\S)"
    r"|(?<!`):(?P<role>doc|download):`(?:[^`<]{0,999}<([^`<>\n]+)>|([^`<>\n]+))`"
)
_RST_TOCTREE = lazy_regex(r"(?m)^( *)\.\. toctree::.*\n((?:\1[ \t]+\S.*\n?|[ \t]*\n)+)")
# As `raw` and `csv-table` name their data.
_FILE_OPTION = lazy_regex(r"[`~:]{3} *\{[\w:-]+\}.*\n(?:[ \t>]*:(?!file:)[\w-]+:.*\n)*+[ \t>]*:file: ++(.*\S)")
# A card or button of sphinx-design.
_CARD_LINK = lazy_regex(r"^[ \t]*:link: ++(.*\S) *+\n[ \t]*:link-type: +(doc|ref)", re.MULTILINE)
_IMPORT = lazy_regex(
    r"""(?:\bfrom |^import |\brequire\()["'](?:!!?[\w-]+!)?((?:\.\.?|@site|~|)/[^"'\n]+)["']""", re.MULTILINE
)
_BARE_URL = lazy_regex(r"""(?<![^\s(\[*_])(https?://[^\s<>()\[\]"'`|]*[^\s<>()\[\]"'`|.,:;!?*_~])""")
_FRAGMENT = r"""#[^\s()"'<>]+"""
# Each is understood wherever it stands, whichever generator has it. A text without the sign holds none.
_DIRECTIVES: tuple[tuple[LinkKind, str, re.Pattern[str]], ...] = (
    ("wiki", "[[", WIKILINK),
    ("enclosed", "<", _AUTOLINK),
    ("markdown", "://", _BARE_URL),
    ("include", "<<< ", lazy_regex(r"(?m)^[ \t]*<<< +([^\s#{\[]+)")),
    ("include", "{{<", lazy_regex(r"\{\{< *(?:include|embed) +([^\s\"#>=]+)[ #]")),
    ("include", "{%", lazy_regex(r"""\{%-? *include_relative +["']?([^\s"'%]+)""")),
    # It comes before the next, which would take the same file for one that must be there.
    ("string", "ignore missing", lazy_regex(r"""\{%-? *include +["']([^"'\n]+)["'] +ignore missing""")),
    ("snippet", "{%", lazy_regex(r"""(?<!\{)\{%-? *include(?:-markdown)?\s+["']?([^\s"'%]+\.md|\.\.?/[^\s"'%]+)""")),
    (
        "ref",
        "ref",
        lazy_regex(
            r"""\{\{[<%] *(?:rel)?ref +(?:(?:\w+="\w*" +)?path=)?["`]?"""
            rf"""([^"`<>%=\n]+?(?:"? *[>%]\}}\}}{_FRAGMENT}|(?=["`]| *[>%])))"""
        ),
    ),
    ("source", "{%", lazy_regex(rf"\{{%-? *link +([^%\n]+?(?: *%\}}{_FRAGMENT}|(?= *-?%\}})))")),
    ("post", "{%", lazy_regex(rf"\{{%-? *post_url +([^\s%]+(?: *%\}}{_FRAGMENT})?)")),
    ("entry", "site.", lazy_regex(r"""\{\{ *site\.(?:base)?url *\}\}(/[^\s()"'<>{]+)(?![^\s()"'<>])""")),
    ("entry", "url", lazy_regex(r"""\{\{ *["']([^"'\n]+)["'] *\| *(?:relative_|absolute_|prepend: *site.base)url""")),
    ("string", "useBaseUrl", lazy_regex(r"""useBaseUrl\(["']([^"'\n]+)["']\)""")),
    ("markdown", "{%", lazy_regex(r'\{% *(?:content-ref +url|page-ref +page|file +src)="([^"\n]+)"')),
    ("label", "@sec-", lazy_regex(r"(?<![\w/])@(sec-[\w-]*\w)")),
)
# These are carried out before the page is read as Markdown, so in a block of code too.
_EARLY_DIRECTIVES: tuple[tuple[LinkKind, str, re.Pattern[str]], ...] = (
    ("include", "{{#", lazy_regex(r"(?<!\\)\{\{#(?:include|rustdoc_include|playground) +([^\s:{}]+)")),
    ("include", "@include:", lazy_regex(r"<!-- *@include: *([^\s{>]+?)(?=[\s{]|-->)")),
    ("snippet", "8<-", lazy_regex(r"""(?m)^[ \t>]*-+8<-+ +["'](?!;|https?:)([^"':\n]+)""")),
)
# A site's own shortcode, such as a figure or a card, may take a path.
_SHORTCODE = lazy_regex(r"\{\{[<%](?! *(?:/\*|(?:rel)?ref ))[^{}]{1,999}\}\}")
_QUOTED_PATH = lazy_regex(r'[\s=]"([^"\s]*(?:/[^"\s]*|\.\w{2,8}))"|\s(?:link|href)="([\w-]+)"')
# A component may take an address under a name of its own, or in a list.
_COMPONENT = lazy_regex(r"<[A-Z][\w.]*\s[^<>]{1,2000}>")
_PROPERTY = lazy_regex(r"""\b(?:link|url|image|img|href|src|to)(?:=\{?|: *)["']([./][^"'\n]*)["']""")
_SNIPPET_LIST = lazy_regex(r"(?m)^[ \t]*-+8<-+\n((?:.*\n){1,200}?)[ \t]*-+8<-+$")
_LISTED_SNIPPET = lazy_regex(r"(?m)^[ \t]*(?!https?:)([^\s;:][^:\n]*)")
_UNREAD_INLINE = lazy_regex(
    r"<!--(?s:.{0,3000}?)-->|%%(?s:.{0,3000}?)%%|\{/\*(?s:.{0,3000}?)\*/\}|<code\b(?s:.{0,3000}?)</code>"
    r"|\{% *raw *%\}(?s:.{0,3000}?)\{% *endraw"
)


def find_links(structure: Structure, line_of: Callable[[int], int]) -> list[Link]:
    """In order. A reference link counts at its definition."""
    if not structure.markdown:
        return []
    scanner = _Scanner(structure)
    found = [*scanner.inline(), *scanner.definitions(), *scanner.html(), *scanner.styles()]
    found += (*scanner.myst(), *scanner.others())
    links: list[Found] = []
    for kind, span in sorted(found, key=lambda link: link[1]):
        # An address that holds a template's tag gives way to what the tag names.
        if links and kind not in URL_KINDS and links[-1][1].holds(span) and "{" in links[-1][1].of(structure.text):
            links.pop()
        if span.start < span.end and (not links or links[-1][1].end <= span.start):
            links.append((kind, span))
    if "[^" in structure.text or "][" in structure.text:
        links += scanner.undefined()
    links.sort(key=lambda link: link[1].start)
    return [Link(kind, span.of(structure.text), line_of(span.start), span.start) for kind, span in links]


def rst_links(text: str, within: Span) -> Iterator[tuple[LinkKind, Span, Span | None]]:
    """The paths in reStructuredText. An entry of a table of contents comes with its line."""
    for path in _RST_PATH.finditer(text, *within):
        yield _ROLE_KINDS.get(path["role"], "file"), _last_group(path), None
    for tree in _RST_TOCTREE.finditer(text, *within):
        yield from _toctree(text, Span(*tree.span(2)))


def _toctree(text: str, within: Span) -> Iterator[tuple[LinkKind, Span, Span]]:
    for entry in _TOCTREE_ENTRY.finditer(text, *within):
        yield "string" if "*" in entry[1] else "document", _last_group(entry), Span(*entry.span(1))


class _Scanner:
    def __init__(self, structure: Structure) -> None:
        self._structure, self._text = structure, structure.text
        # By inline region.
        self._closers: dict[Span, set[int]] = {}
        self._unread: dict[Span, set[int]] = {}

    def inline(self) -> Iterator[Found]:
        for link in _INLINE.finditer(self._text):
            if self._is_read(link.start()) and self._closes_bracket(link.start()):
                yield _address(link)

    def definitions(self) -> Iterator[Found]:
        for link in _DEFINITION.finditer(self._text) if "]:" in self._text else ():
            if self._is_read(link.end() - 1):
                yield _address(link)

    def undefined(self) -> Iterator[Found]:
        for _, span, is_link in undefined_references(self._structure):
            block = self._structure.block_at(span.start) if is_link else None
            if block and block.kind not in ("html", "tag") and self._is_read(span.start):
                yield "undefined", span

    def html(self) -> Iterator[Found]:
        for tag in _TAG.finditer(self._text):
            attributes = list(_ATTRIBUTE.finditer(self._text, *tag.span()))
            if not attributes or tag[0].startswith("<Teleport") or not self._is_read(tag.start()):
                continue
            for attribute in attributes:
                value = _last_group(attribute)
                # Part of a script's string: in JSX every value has quotes, and no attribute stands between backticks.
                if "={" in tag[0] and (attribute[5] or self._text.count("`", tag.start(), attribute.start()) % 2):
                    continue
                if attribute["data"] and not tag[0].lower().startswith("<object"):
                    continue
                for source in (_IN_SOURCE_SET if attribute["list"] else _TRIMMED).finditer(value.of(self._text)):
                    yield "html", Span(value.start + source.start(1), value.start + source.end(1))

    def styles(self) -> Iterator[Found]:
        for style in _STYLE.finditer(self._text) if "url(" in self._text else ():
            if self._is_read(style.start()):
                yield from (
                    ("html", _last_group(url)) for url in _CSS_URL.finditer(self._text, *style.span()) if url[1]
                )

    def myst(self) -> Iterator[Found]:
        for role in _ROLE.finditer(self._text):
            if self._is_read(role.start()):
                yield _ROLE_KINDS[role[1]], _last_group(role)
        for card in _CARD_LINK.finditer(self._text) if ":link:" in self._text else ():
            if self._is_read(card.start(1)):
                yield _ROLE_KINDS[card[2]], Span(*card.span(1))
        for option in _FILE_OPTION.finditer(self._text) if ":file:" in self._text else ():
            if self._directive_at(option.start()):
                yield "file", _last_group(option)
        for directive in _DIRECTIVE.finditer(self._text) if "{" in self._text else ():
            block = self._directive_at(directive.start())
            if block is None:
                continue
            if directive["name"]:
                yield _DIRECTIVE_KINDS.get(directive["name"], "file"), _last_group(directive)
            elif "eval-rst" in directive[0]:
                yield from ((kind, span) for kind, span, _ in rst_links(self._text, block.span))
            else:
                entries = _toctree(self._text, Span(line_end(self._text, block.start), block.end))
                yield from ((kind, span) for kind, span, _ in entries)

    def _directive_at(self, fence: int) -> Block | None:
        """A directive that starts no block is an example inside another."""
        block = self._structure.block_at(fence)
        return block if block and not self._text[block.start : fence].strip("`~:") else None

    def others(self) -> Iterator[Found]:
        text, structure = self._text, self._structure
        for kind, sign, pattern in _DIRECTIVES:
            for link in pattern.finditer(text) if sign in text else ():
                if self._is_read(link.start()):
                    yield kind, _last_group(link)
        for kind, sign, pattern in _EARLY_DIRECTIVES:
            for link in pattern.finditer(text) if sign in text else ():
                if structure.in_code_block(link.end() - 1) or not structure.in_code(link.end() - 1):
                    yield kind, _last_group(link)
        for sign, holder, path in (("{{", _SHORTCODE, _QUOTED_PATH), ("<", _COMPONENT, _PROPERTY)):
            for tag in holder.finditer(text) if sign in text else ():
                if self._is_read(tag.start()):
                    yield from (("string", _last_group(found)) for found in path.finditer(text, *tag.span()))
        for files in _SNIPPET_LIST.finditer(text) if "8<-" in text else ():
            yield from (("snippet", _last_group(file)) for file in _LISTED_SNIPPET.finditer(text, *files.span(1)))
        for link in _IMPORT.finditer(text) if "import " in text or "require(" in text else ():
            block = structure.block_at(link.start())
            is_script = block and (block.kind == "script" or text.startswith("<script", block.start))
            if block and (is_script or ("require(" in link[0] and self._is_read(link.start()))):
                yield "import", _last_group(link)
        if front := structure.front_matter:
            # Obsidian's properties and MyST's substitutions may hold links.
            yield from (("wiki", _last_group(link)) for link in WIKILINK.finditer(front))
            links = (link for pattern in (_INLINE, _ATTRIBUTE, _DIRECTIVE) for link in pattern.finditer(front))
            yield from (("string", _last_group(link)) for link in links if link.lastindex)

    def _is_read(self, position: int) -> bool:
        """Whether a link that stands here is one, and not an example or a comment."""
        block = self._structure.block_at(position)
        if block is None:
            return True
        if block.kind in (*CODE, "front matter", "math", "comment", "script") or self._structure.in_code(position):
            return False
        if block.kind == "html" and self._text[block.start : block.start + 4].lower() == "<pre":
            return self._text[position] == "<"
        region = self._structure.inline_region(position)
        if region not in self._unread:
            stretches = _UNREAD_INLINE.finditer(self._text, *region)
            unread = (range(*found.span()) for found in stretches if not self._structure.in_code(found.start()))
            self._unread[region] = set().union(*unread)
        return position not in self._unread[region]

    def _closes_bracket(self, position: int) -> bool:
        region = self._structure.inline_region(position)
        if region not in self._closers:
            closers, depth = set(), 0
            for mark in _BRACKET.finditer(self._text, *region):
                if self._structure.in_code(mark.start()):
                    continue
                if mark[0] == "[":
                    depth += 1
                elif mark[0] == "]" and depth:
                    closers.add(mark.start())
                    depth -= 1
            self._closers[region] = closers
        return position in self._closers[region]


def _address(link: re.Match[str]) -> Found:
    return "enclosed" if link["enclosed"] else "markdown", _last_group(link)


def _last_group(found: re.Match[str]) -> Span:
    assert found.lastindex
    return Span(*found.span(found.lastindex))
