"""The marks that open and close a wrapper: HTML and JSX tags, template tags, and the fences of directives."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex


def _braces(depth: int) -> str:
    return r"\{[^{}]*+\}" if depth == 1 else rf"\{{(?:[^{{}}]++|{_braces(depth - 1)})*+\}}"


# A JavaScript expression.
BRACES = _braces(8)
# A template's expression may hold quotes of its own.
_QUOTED = r'"(?:[^"{]++|\{\{[^{}]*+\}\}|\{)*+"'
_ATTRIBUTE = (
    rf"""[A-Za-z_:@#][\w:.-]*+(?:\s*+=\s*+(?:{_QUOTED}|'[^']*+'|{BRACES}|(?:[^\s"'<>/]|/(?!>))++))?+|{BRACES}"""
)
HTML_TAG = rf"</?(?:[A-Za-z][\w.-]*+(?::[A-Z]\w*+)?+(?:\s++(?:{_ATTRIBUTE}))*+\s*+/?)?>"
# Hugo's, then Liquid's and Jinja's.
TEMPLATE_TAG = r"\{\{[<%](?:[^{}]|\{(?!\{)|\}(?!\}))*?[>%]\}\}|\{%(?:[^%]|%(?!\})(?<!\{%))*+%\}"
# `::: package.module` is mkdocstrings', and is never closed.
DIRECTIVE_LINE = r"(?::{3,}+(?! +\w+\.[\w.]+ *$)|/{3,}+(?= *$| +[\w-]+ *(?:\||$))).*"

_TAG = lazy_regex(rf"(?<!\\)(?:{HTML_TAG}|{TEMPLATE_TAG})|<!--(?s:.*?)(?:-->|\Z)|\A{DIRECTIVE_LINE}", re.MULTILINE)
_NAME = lazy_regex(r"(<|\{\{|\{%)(?:(?<=\{\{)[<%])?-?\s*(/|(?<=[\s%-])end_?)?\s*([\w.:/-]*?)(?=/?>|[^\w.:/-]|-?%)")
_CLOSER = lazy_regex(r"</[\w.:-]*\s*>|\{\{[<%]-?\s*/[\w./-]+.|\{%-?\s*(?:end|/)[\w-]+.")
_SELF_CLOSING = lazy_regex(r"/\s*(?:>|[>%]\}\}|%\})\Z")
_COMPONENT = lazy_regex(r"</?[A-Z]\w*[a-z.]")
_MARKDOWN_ATTRIBUTE = lazy_regex(r"\smarkdown(?!=['\"]?0)[\s=>]")
_BRANCHES = ("{%else", "{%elif", "{%elsif", "{%when")


class Tag(NamedTuple):
    span: Span
    # The same for both of a pair: "<div", "{{note", "{%if", ":" or "/".
    name: str
    # A tag that "divides", such as `{% else %}`, ends one branch of a wrapper and starts the next.
    role: Literal["opens", "closes", "divides", "alone"]
    is_component: bool = False
    holds_markdown: bool = False


def tags_in(text: str, offset: int = 0) -> Iterator[Tag]:
    """`text` is one block's, without its code. A directive's fence counts only at its start."""
    for found in _TAG.finditer(text):
        written, span = found[0], Span(found.start() + offset, found.end() + offset)
        if written[0] in ":/":
            yield Tag(span, written[0], "opens" if written.strip(written[0] + " \t") else "closes")
        elif not written.startswith(("<!", "{{</*", "{{%/*")) and (parts := _NAME.match(written)):
            name, is_component = _name(parts), bool(_COMPONENT.match(written))
            if parts[2]:
                yield Tag(span, name, "closes", is_component)
            elif name in _BRANCHES:
                yield Tag(span, name, "divides")
            elif _SELF_CLOSING.search(written[-8:]):
                yield Tag(span, name, "alone", is_component)
            else:
                yield Tag(span, name, "opens", is_component, is_component or bool(_MARKDOWN_ATTRIBUTE.search(written)))


def closable_names(text: str) -> set[str]:
    """The names of the tags that `text` may close. Others, such as `<img>`, stand alone."""
    closers = (_NAME.match(written) for written in set(_CLOSER.findall(text)))
    return {":", "/", *(_name(parts) for parts in closers if parts)}


def _name(parts: re.Match[str]) -> str:
    return parts[1] + parts[3].lower()
