"""The one link checker: whether a link leads somewhere, by the rules of its site."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from difflib import get_close_matches

from docedit.checks.diagnostic import Diagnostic
from docedit.markdown.document import Document
from docedit.markdown.links import definitions, label_key, undefined_references
from docedit.sites.address import Link, name_key, reference_label
from docedit.sites.page import Page
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Site, Target
from docedit.text.changeset import ChangeSet, Span

# In a longer list of ids, seeking the one that was meant would take longer than the check.
_MOST_COMPARED = 300
# For a page with no project.
_NO_SITE, _NO_PATH = Site("", (), lambda _: None, lambda _: (), lambda _: False), "page"


def broken_links(site: Site, path: str, document: Document) -> Iterator[Diagnostic]:
    """`document` stands in for the page at `path`. Each subject is an address, and spans are over `document.text`."""
    page = Page.of(document)
    site = site.with_pages({path: page})
    for link in page.links:
        if code := fault(site, path, link):
            span = document.span_from_clean(link.span)
            yield Diagnostic(code, _reason(site, path, link), "warning", span=span, subject=link.address)


def broken_links_within(document: Document) -> Iterator[Diagnostic]:
    """For a page with no project, where only its links to itself can be judged."""
    return broken_links(_NO_SITE, _NO_PATH, document)


def fault(site: Site, source: str, link: Link) -> str | None:
    """How a link of the page `source` is broken: "missing file", "missing anchor" or "undefined reference"."""
    generator = site.generator(source)
    if link.kind == "undefined":
        return None if generator.shares_references else "undefined reference"
    if source == _NO_PATH and (link.parts.path or link.kind == "label"):
        return None
    target = site.resolve(source, link)
    if target is None or not target.missing:
        return None
    # Elsewhere, double brackets may be plain text.
    if link.kind == "wiki" and generator.name not in ("obsidian", "unknown"):
        return None
    if target.missing == "file":
        return "missing file"
    # In Sphinx it may be an object of a program, a term of the glossary or a label of another site.
    if generator.name == "sphinx" and not link.parts.path and re.search("[.: ]", link.parts.fragment):
        return None
    page = site.page(target.path)
    return None if link.kind != "label" and page and page.inclusions else "missing anchor"


def newly_broken(
    before: Site, after: Site, revisions: Sequence[PageRevision], known: Container[tuple[str, Link]] = ()
) -> Iterator[tuple[PageVersion, Diagnostic]]:
    """The links of these pages that an operation breaks, or writes broken: one for each page and address.

    The `known` links, each with its page's path, are passed over. Spans are over the new `document.text`.
    """
    broken = [
        (revision, new, link)
        for revision in revisions
        if (new := revision.new)
        for link in new.page.links
        if (new.path, link) not in known and fault(after, new.path, link)
    ]
    # Whether each link that stays in its place was broken already. One that was broken may also move, and is not new.
    was_broken, removed = dict[tuple[PageRevision, int, str, str], bool](), Counter[str]()
    for revision in revisions if broken else ():
        for link in revision.old.page.links if revision.old else ():
            assert revision.old
            position, is_broken = revision.kept_at(link.span), bool(fault(before, revision.old.path, link))
            if position is not None:
                was_broken[revision, position, _subject(link), link.reading] = is_broken
            if is_broken and (position is None or link.reading != "both"):
                removed[_subject(link)] += 1
    found: dict[tuple[PageVersion, str], Span] = {}
    for revision, new, link in broken:
        subject = _subject(link)
        is_old = was_broken.get((revision, new.raw_span(link.span).start, subject, link.reading))
        if is_old is None and removed[subject]:
            removed[subject] -= 1
        elif not is_old:
            found.setdefault((new, subject), link.span)
    for revision in revisions:
        if revision.new and not after.generator(revision.new.path).shares_references:
            for subject, span in _lost_references(revision):
                found.setdefault((revision.new, subject), span)
    for (new, subject), span in found.items():
        message = f"a link to {subject} leads nowhere"
        yield (
            new,
            Diagnostic("broken link", message, "warning", span=new.document.span_from_clean(span), subject=subject),
        )


def newly_broken_within(old: Document, new: Document, changes: ChangeSet) -> list[Diagnostic]:
    """For a page with no project. `changes` are over `old.text`."""
    first, second = PageVersion(_NO_PATH, old), PageVersion(_NO_PATH, new)
    before, after = (_NO_SITE.with_pages({_NO_PATH: version.page}) for version in (first, second))
    revision = PageRevision(first, second, old.source.to_raw(changes))
    return [diagnostic for _, diagnostic in newly_broken(before, after, [revision])]


def has_new_links(revision: PageRevision) -> bool:
    """Whether a link may be newly broken, though every anchor and path stays."""
    return bool(_own_addresses(revision.new) - _own_addresses(revision.old)) or any(_lost_references(revision))


def _own_addresses(version: PageVersion | None) -> Counter[tuple[str, ...]]:
    """Those that do not lead to another site."""
    links = version.page.links if version else ()
    own = (link for link in links if link.is_local or link.kind in ("undefined", "mention"))
    return Counter((link.kind, link.address, link.reading) for link in own)


def _lost_references(revision: PageRevision) -> Iterator[tuple[str, Span]]:
    """Bare `[words]` are known to be a link only because they had a definition before."""
    old, new = revision.old, revision.new
    if not old or not new or "]:" not in old.document.clean:
        return
    lost = _labels(old.document) - _labels(new.document)
    for reference in undefined_references(new.document.structure) if lost else ():
        if reference.label in lost and not reference.is_link:
            yield f"[{reference.label}]", reference.span


def _labels(document: Document) -> set[str]:
    readings = {document.settled(accept=False), document.settled(accept=True)}
    return {definition.label for reading in readings for definition in definitions(reading.structure)}


def _subject(link: Link) -> str:
    label = reference_label(link.address) if link.kind == "undefined" and not link.address.startswith("[^") else None
    return f"[{label_key(label)}]" if label else link.address


def _reason(site: Site, source: str, link: Link) -> str:
    target = site.resolve(source, link)
    if target is None:
        return "its label is not defined"
    shown = target.path.removeprefix(site.root + "/")
    if target.missing == "file":
        return f"there is no file {shown}"
    if link.kind == "label":
        return "no Markdown page has that label"
    return (
        f"{'this page' if target.path == source else shown} has no such heading or id{_suggestion(site, link, target)}"
    )


def _suggestion(site: Site, link: Link, target: Target) -> str:
    page = site.page(target.path)
    # The words of a hidden or ignored page are not given out.
    if page is None or len(page.anchors) > _MOST_COMPARED or target.path not in site.named(name_key(target.path)):
        return ""
    style = "obsidian" if link.kind == "wiki" else site.generator(target.path).id_styles[0]
    ids = [page.id_of(anchor, style) for anchor in range(len(page.anchors))]
    return "".join(f"; did you mean #{id}?" for id in get_close_matches(link.decoded(link.parts.fragment), ids, n=1))
