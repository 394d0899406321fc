"""Whether a finding is an error, by what the project's past shows.

A build may fetch or make pages, ids and redirects that no file shows. To docedit, a link to one of those is broken from
the day that it is written. So an old finding is an error only if something shows that readers meet it.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, cached_property, partial
from typing import Protocol, get_args

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract_iter

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.doubts import doubted, undoubted
from docedit.checks.site import site_entries
from docedit.markdown.address import URL_KINDS, Link, reference_label
from docedit.markdown.document import Document
from docedit.markdown.parser import FRONT_MATTER
from docedit.sites.faults import LinkFault, fault, has_heading_worded
from docedit.sites.generators.base import is_page
from docedit.sites.page import Page, is_index, name_key, without_suffix
from docedit.sites.site import Site, Target

LINK_KINDS = (*get_args(LinkFault), "dead navigation", "dead redirect")
# A generator may show these as their author meant.
_OF_TEXT = ("open fence", "open comment", "half pair", "front matter", "syntax", "unreadable", "suggestion")
WEIGHED_KINDS = (*LINK_KINDS, *_OF_TEXT)
# So many old links to one place, with nothing to show them broken, mean that the build fills it.
_MANY = 3
# Of versions or files, for one link.
_MOST_READ = 60
_HEADING = re.compile(r"(?m)^#+ .*")
# A line that may be a shortcode, an include, a component or code that is run.
_TAG = re.compile(r"(?m)^(?:[<{@%]|--8<|:::|```.*[{=]).*")
_UNSEEN = "unless the build adds it, as nothing in git shows that it broke"


class Past(Protocol):
    """As `project.git.EarlierCommits`."""

    @property
    def commits(self) -> Mapping[str, Sequence[str]]: ...

    def texts_before(self, path: str, commits: Sequence[str]) -> list[str]: ...


def held_by(before: Site, findings: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """Of findings in pages that have not changed since, those that an earlier site had too."""
    for finding in findings:
        page = before.page(finding.file) if finding.kind in LINK_KINDS else None
        links = (link for link in page.links if link.address == finding.subject) if page else ()
        if not page or any(fault(before, finding.file, link) == finding.kind for link in links):
            yield finding


class Weighing:
    """A site's findings are `new`, or else `old` if it already had them when it was the site `before`."""

    def __init__(self, site: Site, before: Site, new: list[Diagnostic], old: list[Diagnostic], past: Past) -> None:
        self._site, self._before, self._new, self._old, self._past = site, before, new, old, past
        self._links, self._links_before = cache(partial(_links_in, site)), cache(partial(_links_in, before))
        self._is_shown, self._is_filled = cache(self._is_shown_broken), cache(self._is_filled_by_build)
        self._versions, self._removed = cache(self._versions_of), cache(self._removed_headings)
        self._restored, self._place = cache(self._with_deleted_files), cache(self._place_of)

    def of_new(self) -> Iterator[Diagnostic]:
        """One is excused if it is like old ones that nothing explains: in its folder, its place or a page it copies."""
        unexplained = [
            old for old in self._old if old.kind in _OF_TEXT or (self._place(old) and not self._is_shown(old))
        ]
        habits = Counter((old.kind, posixpath.dirname(old.file)) for old in unexplained)
        originals = {(posixpath.basename(old.file), old.subject): old.file for old in unexplained}
        for finding in self._new:
            folder, name = posixpath.split(finding.file)
            is_habit = habits[finding.kind, folder] >= _MANY
            is_copy = originals.get((name, finding.subject), finding.file) != finding.file
            if finding.kind not in LINK_KINDS:
                yield doubted(finding, "but its folder has long had others like it") if is_habit else finding
            elif self._worked_before(finding):
                yield undoubted(finding)
            elif finding.may_be_meant or is_habit or is_copy or self._is_filled(self._place(finding)):
                yield self._by_evidence(finding)
            else:
                yield finding

    def _worked_before(self, finding: Diagnostic) -> bool:
        """Whether a change broke the link, or rewrote it from one that worked, whatever the build may add."""
        before = self._links_before(finding.file)
        lost = get_close_matches(finding.subject, before.keys() - self._links(finding.file).keys(), 1, cutoff=0.8)
        return finding.subject in before or any(not fault(self._before, finding.file, before[own]) for own in lost)

    def of_old(self, gathers: bool) -> Iterator[Diagnostic]:
        """With `gathers`, one warning stands for all the links into a place that the build fills."""
        for place, findings in self._old_by_place.items():
            is_filled, alike = self._is_filled(place), list[Diagnostic]()
            for finding in findings:
                if is_filled and gathers and not finding.certain_fix:
                    alike.append(doubted(finding, _UNSEEN))
                elif place:
                    yield doubted(finding, _UNSEEN) if is_filled else self._by_evidence(finding)
                else:
                    yield doubted(finding, "but it has long been so") if finding.kind in WEIGHED_KINDS else finding
            more = f"; `docedit links` lists {len(alike) - 1} more like it"
            yield from [replace(alike[0], message=alike[0].message + more)] if alike[1:] else alike

    def _by_evidence(self, finding: Diagnostic) -> Diagnostic:
        if not self._is_shown(finding):
            return finding if self._needs_plugin(finding) else doubted(finding, _UNSEEN)
        return undoubted(finding) if finding.may_be_meant else finding

    def _needs_plugin(self, finding: Diagnostic) -> bool:
        """Whether only a plugin could add the missing page or heading, and the site has none."""
        link = self._links(finding.file).get(finding.subject)
        target = link and self._site.resolve(finding.file, link)
        if not target or not is_page(target.path) or not self._site.generator(target.path).is_bare:
            return False
        # A script may copy in a page of that name, such as the project's README.
        return target.missing == "anchor" or not self._site.named(name_key(target.path))

    def _is_filled_by_build(self, place: str) -> bool:
        findings = self._old_by_place.get(place, []) if place else []
        return sum(not self._is_shown(finding) for finding in findings) >= max(_MANY, len(findings) / 2)

    @cached_property
    def _old_by_place(self) -> dict[str, list[Diagnostic]]:
        by_place = defaultdict(list)
        for finding in sorted(self._old, key=lambda finding: (finding.file, finding.span)):
            by_place[self._place(finding)].append(finding)
        return by_place

    def _place_of(self, finding: Diagnostic) -> str:
        """What a link is missing from: a page, a folder's definitions, or a section's files of one kind."""
        site, link = self._site, self._links(finding.file).get(finding.subject) if finding.kind in LINK_KINDS else None
        if link and link.kind == "undefined":
            return posixpath.dirname(finding.file) + "/[]"
        if not (target := link and site.resolve(finding.file, link)) or target.missing != "file":
            return target.path if target and target.missing else ""
        root = site.generator(target.path).root
        section = posixpath.dirname(target.path).removeprefix(root + "/").partition("/")[0]
        return f"{root}/{section}/*{''.join(re.findall(r'[.][a-z]{2,4}$', target.path))}"

    def _is_shown_broken(self, finding: Diagnostic) -> bool:
        site, source, link = self._site, finding.file, self._links(finding.file).get(finding.subject)
        if link is None or not (target := site.resolve(source, link)):
            definition = f"[{reference_label(finding.subject) or finding.subject.strip('[]')}]:".lower()
            texts = self._versions(source).values()
            was_defined = any(finding.subject in text and definition in text.lower() for text in texts)
            return was_defined and definition not in site.files.text(source).lower()
        if self._is_slip(finding, link, target):
            return True
        # Front matter and routes outside a known site are for a tool that docedit knows nothing of.
        is_outside = site.generator(source) not in site.generators
        if is_outside and (page := site.page(source)) and (page.fields or link.parts.path.startswith("/")):
            return False
        return (
            self._is_read_as_file(source, link, target)
            or _is_untranslated(site, source, link, target)
            or self._once_worked(source, link, target)
        )

    def _is_read_as_file(self, source: str, link: Link, target: Target) -> bool:
        """Whether no build comes between the page and its reader.

        Many such links in one of the project's folders are a sign of a tool that reads them in its own way.
        """
        site, generator, owner = self._site, self._site.generator(source), self._site.owner(source)
        if not is_page(source) or generator.is_site or (owner.is_site and owner.home != site.root):
            return False
        if generator in site.generators:
            return True
        # A site without a folder of pages gathers them from elsewhere.
        if link.kind not in URL_KINDS or any(not site.is_folder(own.main.root) for own in site.generators):
            return False
        folder = "/".join(source.split("/")[: site.root.count("/") + 2])
        if sum(old.kind in LINK_KINDS and old.file.startswith(folder) for old in self._old) >= _MANY:
            return False
        if target.missing == "anchor" and (page := site.page(target.path)):
            return link.kind != "html" and not has_heading_worded(page, link)
        return posixpath.splitext(link.parts.path)[1] not in ("", ".html") and target.path.startswith(site.root)

    def _is_slip(self, finding: Diagnostic, link: Link, target: Target) -> bool:
        """Whether one letter, or the number of `../`, is all that is wrong."""
        site, source, (_, path, _, fragment) = self._site, finding.file, link.parts
        generator = site.generator(source)
        for fix in finding.fixes if generator.is_site and is_page(path) and not is_index(path) else ():
            meant = site.resolve(source, link._replace(address=fix.text))
            # A build may copy a page into the site, and a browser passes over each `../` that would lead out of it.
            is_inside = meant and site.generator(meant.path) is site.generator(target.path) is generator
            if is_inside and fix.text.lstrip("./") == link.address.lstrip("./"):
                return True
        written, known = list(map(without_suffix, path.split("/"))), self._names
        if target.missing == "anchor" and (page := site.page(target.path)) and not has_heading_worded(page, link):
            style = site.id_styles(source, link, target)[0]
            written, known = [fragment], {page.id_of(anchor, style) for anchor in range(len(page.anchors))}
        near = ((name, other) for name in written for other in _one_letter_from(name, known))
        addresses = (other.join(link.address.rsplit(name, 1)) for name, other in near)
        targets = (site.resolve(source, link._replace(address=address)) for address in addresses)
        return any(meant and meant.missing not in ("file", target.missing) for meant in targets)

    @cached_property
    def _names(self) -> set[str]:
        return {without_suffix(name) for path in self._site.files.under(self._site.root) for name in path.split("/")}

    def _once_worked(self, source: str, link: Link, target: Target) -> bool:
        """Whether the link was there when its target went. One that was written later may lead to a successor."""
        if target.missing == "anchor":
            for commit, page in self._removed(target.path).items():
                if (then := self._site.with_pages({target.path: page}).resolve(source, link)) and not then.missing:
                    return link.address in self._past.texts_before(source, [commit])[0]
            return False
        then = self._restored(name_key(link.decoded(link.parts.path))).resolve(source, link)
        if not then or then.missing == "file" or not (commits := self._past.commits.get(then.path)):
            return False
        was_there = link.address in self._past.texts_before(source, commits[:1])[0]
        return was_there and not self._is_handed_over(then.path, commits[0], source)

    def _versions_of(self, path: str) -> dict[str, str]:
        commits = self._past.commits.get(path, ())[:_MOST_READ]
        return dict(zip(commits, self._past.texts_before(path, commits), strict=True))

    def _removed_headings(self, path: str) -> dict[str, Page]:
        """By commit. Not where a tag came in their place, or only a stub was left, which the build may fill."""
        removed, after = {}, self._site.files.text(path)
        for commit, text in self._versions(path).items():
            lines = set(_HEADING.findall(text)).difference(_HEADING.findall(after))
            if lines and "\n##" in after and set(_TAG.findall(after)) <= set(_TAG.findall(text)):
                removed[commit] = Page.of(Document("\n".join(sorted(lines))))
            after = text
        return removed

    def _with_deleted_files(self, key: str) -> Site:
        """The site with the deleted files that have this name. Only front matter bears on a page's address."""
        pages = {}
        for path in self._gone.get(key, [])[:_MOST_READ]:
            text = self._past.texts_before(path, self._past.commits[path][:1])[0] if is_page(path) else ""
            pages[path] = Page.of(Document(front[0] if (front := FRONT_MATTER.match(text)) else ""))
        return self._site.with_pages(pages)

    def _is_handed_over(self, path: str, commit: str, source: str) -> bool:
        """Whether the commit that deleted a file wrote its name into a script or settings, to fetch or redirect it."""
        name = posixpath.basename(posixpath.dirname(path) if is_index(path) else without_suffix(path))
        named, commits = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-])").findall, self._past.commits
        others = [own for own in commits if commit in commits[own] and own != source and not is_page(own)][:_MOST_READ]
        now = {other: len(named(self._site.files.text(other))) for other in others}
        return any(now[own] and now[own] > len(named(self._past.texts_before(own, [commit])[0])) for own in others)

    @cached_property
    def _gone(self) -> dict[str, list[str]]:
        """The deleted files, by the keys of their names."""
        gone = defaultdict(list)
        for path in self._past.commits:
            for key in () if path in self._site.files else Page([], [], {}).names(path):
                gone[key].append(path)
        return gone


def _links_in(site: Site, file: str) -> dict[str, Link]:
    page = site.page(file)
    links = page.links if page else (entry.link for entry in site_entries(site) if entry.file.path == file)
    return {link.address: link for link in links}


def _one_letter_from(name: str, known: set[str]) -> Iterator[str]:
    """Another number is another thing, and another sign or case may be the generator's doing."""
    for other, _, _ in extract_iter(name, known, scorer=OSA.distance, score_cutoff=1) if len(name) > 3 else ():
        if re.sub(r"[\W\d_]", "", name.lower()) != re.sub(r"[\W\d_]", "", other.lower()):
            yield other


def _is_untranslated(site: Site, source: str, link: Link, target: Target) -> bool:
    """Whether the link names a heading as the page's original has it."""
    generator, fragment = site.generator(target.path), link.decoded(link.parts.fragment)
    originals = (site.page(generator.in_language(target.path, code)) for code in ("", *generator.languages[:1]))
    style = site.id_styles(source, link, target)[0]
    return target.missing == "anchor" and any(page and page.find(fragment, style) is not None for page in originals)
