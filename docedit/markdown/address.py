"""A link as it is written, and the parts of its address."""

import html
import re
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

LinkKind = Literal[
    "markdown",  # an inline link, an image or a definition
    "enclosed",  # the same, with its address in angle brackets
    "html",
    "wiki",
    "document",  # MyST's {doc}, or an entry of a toctree
    "file",  # MyST's {download}, or the picture of a directive
    "label",  # MyST's {ref}, or Quarto's @sec-name
    "import",  # in MDX
    "include",  # a file whose text is put in, from the page's folder
    "snippet",  # the same, from a folder that the generator decides
    "ref",  # Hugo's ref and relref
    "source",  # Jekyll's link tag
    "post",  # Jekyll's post_url
    "entry",  # a page's path or route, in navigation or in a template
    "string",  # a value in front matter or in a data file, which is a link only if it leads somewhere
    "id",  # what a sidebar calls a page
    "folder",  # what a sidebar lists whole
    "undefined",  # a reference or footnote without its definition
]
# Whether a link or an anchor is there once the page's open suggestions are rejected, or accepted, or in both cases.
Reading = Literal["both", "rejected", "accepted"]

# The kinds whose address is a URL, with percent signs for what a URL cannot hold.
URL_KINDS = ("markdown", "enclosed", "html")
INCLUDING_KINDS = ("include", "snippet", "import")
# Those that may name a page by its route, or by its full address on the site.
ROUTE_KINDS = (*URL_KINDS, "entry", "string")
REFERENCE = lazy_regex(r"\[`?([^\[\]\n]{1,200}?)`?\]\[([^\[\]\n]{0,200})\]")

_PARTS = lazy_regex(r"(project:|path:|)([^?#]*)([^#]*)(?:#(.*))?", re.DOTALL)
# A template's tag ends between the path and the fragment, as in `{% link a.md %}#id`.
_PARTS_IN_TAG = lazy_regex(r"""()(.*?)(["']? *(?:\|[^{}]*|>|%)?\}+(?=#)|)(?:#(.*))?""", re.DOTALL)
# A pattern such as `guide/*.md` or `/guide/:splat` names the folder before its first wildcard.
_PATTERN = lazy_regex(r"()([^*?#]*?/)([^/]*(?:\*|:splat).*|:\w.*|\[[\w.]+\](?:/.*)?)()")
_EXTERNAL = lazy_regex(r"[A-Za-z][\w+.-]*:|//")
_TEMPLATE = lazy_regex(r"\{\{|\{%|\$\{|\A[{$]")
_ESCAPE = lazy_regex(r"\\([!-/:-@\[-`{-~])|&#?\w+;")


class Link(NamedTuple):
    kind: LinkKind
    # As written.
    address: str
    line: int
    # Of the address, in the text without markers.
    start: int
    reading: Reading = "both"
    # The folder that it starts from, where a generator's settings fix that.
    root: str = ""
    # Where a suggestion's signs interrupt the address: the stretches that it is made of.
    pieces: tuple[Span, ...] = ()

    @property
    def span(self) -> Span:
        if self.pieces:
            return Span(self.start, self.pieces[-1].end)
        return Span(self.start, self.start + len(self.address))

    @property
    def parts(self) -> "Address":
        if self.kind == "label":
            return Address("", "", "", self.address)
        in_tag = self.kind in ("ref", "source", "post") or (self.kind == "entry" and "}#" in self.address)
        pattern = _PARTS_IN_TAG if in_tag else _PARTS if self.kind in (*ROUTE_KINDS, "import") else None
        if pattern and (parts := (_PATTERN if self.is_pattern else pattern).fullmatch(self.address)):
            return Address(parts[1], parts[2], parts[3], parts[4] or "")
        if self.kind in ("wiki", "include"):
            path, _, fragment = self.address.partition("#")
            return Address("", path, "", fragment)
        return Address("", self.address, "", "")

    @property
    def is_pattern(self) -> bool:
        return self.kind == "string" and bool(_PATTERN.fullmatch(self.address))

    @property
    def is_local(self) -> bool:
        """Whether docedit can tell where it leads. Not if that is another site, or if a template decides."""
        if self.kind == "undefined" or _TEMPLATE.search(self.address):
            return False
        return self.kind == "wiki" or not _EXTERNAL.match(self.parts.path)

    def decoded(self, part: str) -> str:
        if self.kind == "import":
            # Prettier writes `\_` there, which a script reads as `_`.
            return part.replace("\\", "")
        if self.kind not in URL_KINDS:
            return unquote(part) if self.kind in ROUTE_KINDS else part.strip()
        return unquote(_ESCAPE.sub(lambda escape: escape[1] or html.unescape(escape[0]), part))

    def encoded(self, part: str, like: str) -> str:
        """A new path or fragment, with as little escaped as in the old one, `like`."""
        if self.kind not in URL_KINDS:
            return quote(part) if self.kind in ROUTE_KINDS and "%" in like else part
        unsafe = r"""%#?<>"'\\|&`""" if self.kind == "html" else r"""%#?<>"\\|`"""
        if self.kind != "enclosed" or "%20" in like:
            unsafe += r"\s()"
        if re.search("%[89A-Fa-f]", like):
            unsafe += "\x80-\U0010ffff"
        return re.sub(f"[{unsafe}]", lambda sign: quote(sign[0], safe=""), part)


class Address(NamedTuple):
    """Each part as written."""

    # MyST's `project:` or `path:`.
    scheme: str
    path: str
    # With its `?`. Or the rest of a pattern.
    query: str
    fragment: str

    def __str__(self) -> str:
        return self.scheme + self.path + self.query + (f"#{self.fragment}" if self.fragment else "")


def reference_label(written: str) -> str | None:
    """That of `[text][label]` or `[label][]`."""
    reference = REFERENCE.fullmatch(written)
    return reference[2] or reference[1] if reference else None
