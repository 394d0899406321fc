"""Private. Parses a text into the block tree, with one function for each kind of block. marko matches the leaves.

marko's own containers match their prefixes line by line, which makes a list cost thirteen times as much as prose.
The containers here only find their end, and leave their text to be parsed when someone looks inside.
Inline parsing is skipped: it is slow on hostile input, and `markdown.inline` finds the little that is needed.
"""

from docedit.markdown.blocks import MOST_NESTING, Block
from docedit.markdown.parser import commonmark, dialects
from docedit.markdown.parser.reader import Grammar, Mode, Reader
from docedit.markdown.parser.region import Region
from docedit.text.regex import lazy_regex

FRONT_MATTER = lazy_regex(
    r"---[ \t]*\n(?!\s*\n)(?P<yaml>(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?=\n|\Z)"
    r"|\+\+\+[ \t]*\n(?P<toml>(?:.*\n)*?)\+\+\+[ \t]*(?=\n|\Z)"
)
# A line whose prefix has room for too many containers.
_DEEP_LINE = lazy_regex(rf"\n(?: ?+(?:> ?+|[-+*:] |\d+[.)] | )){{{MOST_NESTING + 1}}}")
_MODES = {
    ".mdx": Mode(mdx=True, open_html=True),
    ".qmd": Mode(open_html=True),
    ".rmd": Mode(open_html=True),
}
_GRAMMAR = Grammar([*dialects.ELEMENTS, *commonmark.ELEMENTS], commonmark.read_text)


def parse_blocks(text: str, suffix: str) -> Block:
    """`text` has no BOM and only line feeds. Raises TooDeepError."""
    region = Region.of_document(text)
    reader = Reader(region, _GRAMMAR, _MODES.get(suffix, Mode()))
    if front := FRONT_MATTER.match(region.text):
        reader.add(reader.leaf("front matter", front.end()), 0)
    document = Block("document", 0, len(text), children=reader.read())
    # Refuse now what would otherwise be refused only when an edit came near it.
    for line in _DEEP_LINE.finditer("\n" + region.text):
        document.path_to(region.real(line.end() - 1))
    return document
