"""Markdown's syntax as patterns, for text that cannot be parsed: a quote, new text, half-typed lines.

They know nothing of code or comments. For a whole page, ask its `Document`. The strings are parts for larger patterns.
"""

import re

from docedit.text.regex import lazy_regex

HEADING_MARKS = r"#{1,6}[ \t]"
# The words and the start of the underline.
UNDERLINED_HEADING = r"\w.*\n(?P<underline>===|---)"
HEADING_OR_ITEM_NUMBER = r"^#+ +\d+(?:\.\d*)+(?= )|^[ \t>]*\d+[.)](?= )"
_HEADING = lazy_regex(r"\s*(#*)\s*(.*?)(?:\s+#+|\n[=-]+)?", re.DOTALL)

URL = r"""(?:https?://|ftp://|mailto:|www\.)(?:[^\s<>()\[\]"`|\u3000-\u303f\uff01-\uff1f]|\([^\s()]*\))+"""
# From the bracket that ends a link's words.
INLINE_ADDRESS = r"\]\([^()\n]*\)"
DEFINED_LABEL = r"\[[^\[\]\n]+\]:"
# What may be written anew when its text moves.
ADDRESS_OR_FOOTNOTE = rf"{INLINE_ADDRESS}|\]: *\S+|\[\^[^\]]*"
# A match has one named group. A `note` is a footnote's label, and a `label` or `shortcut` is a reference's.
ADDRESS_OR_LABEL = (
    r"\]\(\s*(?:<(?P<angled>[^<>\n]+)>|(?P<inline>(?:\{\{.*?\}\}|[^\s()]|\([^\s()]*\))+))"
    r"""|(?:href|src)=["'](?P<attribute>[^"'\n]+)"""
    r"|\[\[(?P<wiki>[^\[\]|\n]+?)(?=\\?\||\]\])"
    r"|\[(?P<note>\^[^\[\]\s]+)\]"
    rf"|^[ \t>]*{DEFINED_LABEL}\s*<?(?P<defined>[^\s<>]+)"
    r"|\](?:\[(?P<label>[^\[\]^]+)\])|\[(?=(?P<shortcut>[^\[\]]{1,200})\](?!\(|\[[^\]^]))"
    rf"|(?P<bare>{URL}|(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+)"
)
FOOTNOTE_DEFINITION = lazy_regex(r"^[ \t>]*\[(\^[^\[\]\s]+)\]:", re.MULTILINE)
# A link or an image, from its first sign to its last.
WHOLE_LINK = lazy_regex(
    rf"!?\[\[[^\[\]]*\]\]|!?\[(?P<text>[^\[\]]*)(?:{INLINE_ADDRESS}|\]\[[^\[\]]*\])|https?://[^\s<>]+"
)
INLINE_LINK = lazy_regex(rf"(?<!!)\[(?P<text>[^\[\]]{{1,300}}){INLINE_ADDRESS}")
# In a quote that may start or end inside a link.
PART_OF_ADDRESS = lazy_regex(r"\]\(|^[^(\n]*/[^(\s]*\)")
DEFINITION_OF_ABSOLUTE_ADDRESS = lazy_regex(r"\]:\s*<?(?:[A-Za-z][\w+.-]*:|/)")
LINK_TO_OWN_PAGE = lazy_regex(r"\]:\s*<?#|\]\(<?#")
WIKILINK_WITH_WORDS = lazy_regex(r"\[\[(?P<page>[^\[\]|\n]*)\|(?P<words>[^\[\]\n]*)\]\]")

INLINE_CODE = lazy_regex(r"`(?P<code>[^`\n]+)`")
BOLD = lazy_regex(r"\*\*(?P<bold>[^*\n]+)\*\*")
EMPHASIS = r"(?<![\w*])(\*{1,2}|_{1,2})(?=[^\s*_])[^*_\n]+(?<=\S)\1(?![\w*])"
FENCED = lazy_regex(r"\s*(```+|~~~+).*\n(?P<body>(?s:.*))\n[ \t>]*\1\s*")
CODE_BLOCK = lazy_regex(r"(?ms)^[ >]*(```|~~~).*?^[ >]*\1+")
# The signs of emphasis and code, and the runs of each that come in pairs.
MARKUP = "*_`~"
PAIRED_MARKUP = (lazy_regex("`+"), lazy_regex("~+"), lazy_regex(r"(?<=[^\s*])\*+|\*+(?=[^\s*])"))
TITLE_FIELD = lazy_regex(r"^title *[:=]", re.MULTILINE)
TASK_BOX = r"\[[ xX]\]"

# For a loose quote, which may have any part of what stands before a line's first word.
LOOSE_PREFIX = lazy_regex(r"[ \t>#*+\-\[\]`_~]*")
BREAK_AND_PREFIX = lazy_regex(r"\n[ \t>#+*-]*")
BULLET_OR_HEADING_LINE = lazy_regex(r"^[ \t>]*(?:[-*+]|#+)[ \t]", re.MULTILINE)
ITEM_OR_HEADING = lazy_regex(r"(?:[-+*#]+|\d+[.)]) ")
# With the next line's prefix. A hard break ends in two spaces or a backslash.
SOFT_BREAK = lazy_regex(r"(?<!  )(?<!\\)\n[ \t>]*")


def level_and_title(heading: str) -> tuple[int, str]:
    """The level is 0 where no marks stand before the words."""
    parts = _HEADING.fullmatch(heading.strip())
    return (len(parts[1]), parts[2]) if parts else (0, heading)
