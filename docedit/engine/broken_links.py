"""The links of a page that lead nowhere."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal

from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.links.address import Link, name_key
from docedit.links.page import Page
from docedit.links.site import Site, Target
from docedit.markdown.document import Document
from docedit.project.index import LinkIndex
from docedit.storage.files import real_path
from docedit.text.changeset import Span

Kind = Literal["missing file", "missing anchor", "undefined reference"]

# In a longer list of ids, seeking the one that was meant would take longer than the check.
_MOST_COMPARED = 300


@dataclass(frozen=True)
class BrokenLink:
    file: Path
    line: int
    # Of the address, in the file's plain text: without a BOM, and with line feeds.
    span: Span
    address: str
    kind: Kind
    message: str

    def to_json(self) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in ("line", "address", "kind", "message")}
        return {"file": self.file.as_posix()} | fields


def check_links(
    paths: Sequence[Path], index_of: Callable[[Path], LinkIndex], texts: Texts
) -> tuple[list[BrokenLink], list[str]]:
    """The broken links of these files, and why any of them could not be read."""
    index_in, site_of = cache(index_of), cache(lambda index: index.site(texts.buffers))
    broken, faults = list[BrokenLink](), []
    for path in paths:
        try:
            real = real_path(path)
            site, name = site_of(index_in(real.parent)), real.as_posix()
            # The index tells which pages need to be read.
            page = site.page(name)
            if page is None or any(_fault(site, name, link) for link in page.links):
                broken += broken_links(site, path, Document(texts.read(path), path.suffix))
        except DoceditError as error:
            faults.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    return broken, faults


def broken_links(site: Site, path: Path, document: Document) -> Iterator[BrokenLink]:
    """`document` stands in for the page at `path`."""
    name, page = real_path(path).as_posix(), Page.of(document)
    site = site.with_pages({name: page})
    for link in page.links:
        if fault := _fault(site, name, link):
            yield BrokenLink(path, link.line, document.span_from_clean(link.span), link.address, *fault)


def _fault(site: Site, source: str, link: Link) -> tuple[Kind, str] | None:
    generator = site.generator(source)
    if link.kind == "undefined":
        return None if generator.shares_references else ("undefined reference", "its label is not defined")
    target = site.resolve(source, link)
    if target is None or not target.missing:
        return None
    # Elsewhere, double brackets may be plain text.
    if link.kind == "wiki" and generator.name not in ("obsidian", "unknown"):
        return None
    if target.missing == "file":
        return "missing file", f"there is no file {_shown(site, target.path)}"
    # In Sphinx it may be an object of a program, a term of the glossary or a label of another site.
    if generator.name == "sphinx" and not link.parts.path and re.search("[.: ]", link.parts.fragment):
        return None
    if link.kind == "label":
        return "missing anchor", "no Markdown page has that label"
    page = site.page(target.path)
    if page and page.inclusions:
        return None
    where = "this page" if target.path == source else _shown(site, target.path)
    return "missing anchor", f"{where} has no such heading or id{_suggestion(site, link, target)}"


def _suggestion(site: Site, link: Link, target: Target) -> str:
    page = site.page(target.path)
    # The words of a hidden or ignored page are not given out.
    if page is None or len(page.anchors) > _MOST_COMPARED or target.path not in site.named(name_key(target.path)):
        return ""
    style = "obsidian" if link.kind == "wiki" else site.generator(target.path).id_styles[0]
    ids = [page.id_of(anchor, style) for anchor in range(len(page.anchors))]
    return "".join(f"; did you mean #{id}?" for id in get_close_matches(link.decoded(link.parts.fragment), ids, n=1))


def _shown(site: Site, path: str) -> str:
    return path.removeprefix(site.root + "/")
