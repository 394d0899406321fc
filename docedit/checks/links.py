"""The one link checker: whether a link leads somewhere, by the rules of its site."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from docedit.checks.diagnostic import BROKEN_LINK, Diagnostic, Fix
from docedit.checks.doubts import doubt, doubted, unused_definitions
from docedit.checks.generated import generated_in
from docedit.checks.page import NO_PROJECT, CheckedPage, with_line
from docedit.checks.revision import Revision
from docedit.markdown.address import ROUTE_KINDS, Link, reference_label
from docedit.markdown.document import Document
from docedit.markdown.links import definitions, label_key, may_affect_links, undefined_references
from docedit.sites.faults import fault, shares_definitions
from docedit.sites.files import Files
from docedit.sites.page import Page, name_key
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Site, Target
from docedit.sites.spelling import respelled
from docedit.text.changeset import Span, holder_of, joined
from docedit.text.source import line_start

# In a longer list of ids, seeking the one that was meant would take longer than the check.
_MOST_COMPARED = 300
_MOST_FIXES = 3
_NO_SITE = Site(Files(""), (), lambda _: None, lambda _: (), lambda _: False)


def broken_links(checked: CheckedPage) -> Iterator[Diagnostic]:
    """Each subject is an address. Without a project, only the page's links to itself are judged."""
    path, page = checked.project.path, Page.of(checked.document)
    site = (checked.project.site or _NO_SITE).with_pages({path: page})
    broken = [(link, kind) for link in page.links if (kind := fault(site, path, link))]
    generated = joined(region.span for region in generated_in(checked.document, checked.project)) if broken else []
    unused = unused_definitions(checked.structure) if broken and not shares_definitions(site, path) else []
    for link, kind in broken:
        # As in a table of contributors, where such an address stands for none.
        if link.kind == "html" and not link.parts.path and holder_of(link.span, generated):
            continue
        message, fixes = reason_broken(site, path, link), tuple(_fixes(site, path, link))
        caveat = "but nothing uses this definition" if holder_of(link.span, unused) else doubt(site, path, link)
        # As MyST writes a comment.
        if checked.structure.text.startswith("% ", line_start(checked.structure.text, link.start)):
            caveat = "but it may stand in a comment"
        if fixes and not caveat:
            message += f"; did you mean {fixes[0].text.removeprefix(link.address.partition('#')[0])}?"
        yield doubted(Diagnostic(kind, message, "error", span=link.span, subject=link.address, fixes=fixes), caveat)


def newly_broken(
    before: Site, after: Site, revisions: Sequence[PageRevision], known: Container[tuple[str, Link]] = ()
) -> Iterator[Diagnostic]:
    """The links of these pages that an operation breaks, or writes broken: one for each page and address.

    The `known` links, each with its page's path, are passed over.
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
            # A link that was only suggested is new to the page once it is accepted.
            if is_broken and link.reading != "accepted" and (position is None or link.reading != "both"):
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
        message, span = f"a link to {subject} leads nowhere", new.document.span_from_clean(span)
        diagnostic = Diagnostic(BROKEN_LINK, message, "warning", file=new.path, span=span, subject=subject)
        yield with_line(diagnostic, new.document)


def newly_broken_within(revision: Revision) -> list[Diagnostic]:
    """For a page with no project, by any generator's rules. Open suggestions are taken as accepted."""
    revision, path = revision.accepted, NO_PROJECT.path
    old, new = revision.old, revision.new
    if not old.markdown or not may_affect_links(old.clean, new.clean, revision.forward):
        return []
    first, second = PageVersion(path, old), PageVersion(path, new)
    before, after = (_NO_SITE.with_pages({path: version.page}) for version in (first, second))
    found = newly_broken(before, after, [PageRevision(first, second, old.source.to_raw(revision.changes))])
    return [replace(diagnostic, file="") for diagnostic in found]


def broken_inbound(before: Site, after: Site, sources: Iterable[str]) -> Iterator[Diagnostic]:
    """The links that an operation breaks in these pages, which it does not edit. `file` is the page they led to."""
    for source in sources:
        page = after.page(source)
        for link in page.links if page else ():
            if fault(after, source, link) and (old := before.resolve(source, link)) and not old.missing:
                message = f"the link at {source.removeprefix(after.root + '/')}:{link.line} to {link.address}"
                yield Diagnostic(BROKEN_LINK, f"{message} leads nowhere", "warning", file=old.path)


def has_new_links(revision: PageRevision) -> bool:
    """Whether a link may be newly broken, though every anchor and path stays."""
    return bool(_own_addresses(revision.new) - _own_addresses(revision.old)) or any(_lost_references(revision))


def _own_addresses(version: PageVersion | None) -> Counter[tuple[str, ...]]:
    """Those that do not lead to another site."""
    links = version.page.links if version else ()
    own = (link for link in links if link.is_local or link.kind == "undefined")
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


def reason_broken(site: Site, source: str, link: Link) -> str:
    target = site.resolve(source, link)
    if target is None:
        return "its label is not defined"
    shown = target.path.removeprefix(site.root + "/")
    if link.kind in ("id", "folder") and target.missing == "file":
        return f"there is no {'page with that id' if link.kind == 'id' else f'folder {shown}'}"
    if (
        target.missing == "file"
        and link.kind in ROUTE_KINDS
        and site.reader(source, link).is_site
        and "." not in posixpath.basename(shown)
    ):
        return "no page has that address"
    if target.missing == "file":
        return f"there is no file {shown}"
    if link.kind == "label":
        return "no Markdown page has that label"
    return f"{'this page' if target.path == source else shown} has no such heading or id"


def _fixes(site: Site, source: str, link: Link) -> Iterator[Fix]:
    """Addresses that work and may have been meant. One is certain if it alone differs only in case or punctuation."""
    target = site.resolve(source, link)
    if target is None or link.kind == "label":
        return
    meant = _files_meant(site, target) if target.missing == "file" else _anchors_meant(site, source, link, target)
    for wanted, is_same in meant[:_MOST_FIXES]:
        address = respelled(site, source, link, wanted)
        if address and not fault(site, source, link._replace(address=address)):
            yield Fix(address, is_certain=is_same and sum(same for _, same in meant) == 1)


def _files_meant(site: Site, target: Target) -> list[tuple[Target, bool]]:
    """Files of the same name. The one whose path is most alike comes first."""
    name = posixpath.basename(target.path).casefold()
    paths = [path for path in site.named(name_key(name)) if posixpath.basename(path).casefold() == name]
    return [
        (target._replace(path=path), path.casefold() == target.path.casefold())
        for path in get_close_matches(target.path, paths if len(paths) <= _MOST_COMPARED else [], cutoff=0)
    ]


def _anchors_meant(site: Site, source: str, link: Link, target: Target) -> list[tuple[Target, bool]]:
    page, written = site.page(target.path), link.decoded(link.parts.fragment)
    # The words of a hidden or ignored page are not given out.
    if page is None or len(page.anchors) > _MOST_COMPARED or target.path not in site.named(name_key(target.path)):
        return []
    style = site.id_styles(source, link, target)[0]
    ids = [page.id_of(anchor, style) for anchor in range(len(page.anchors))]
    same = [id for id in ids if _words(id) == _words(written)]
    return [
        (target._replace(anchor=ids.index(id), id_style=style, missing=None), bool(same))
        for id in same or get_close_matches(written, ids)
    ]


def _words(id: str) -> list[str]:
    return re.findall(r"[^\W_]+", id.casefold())
