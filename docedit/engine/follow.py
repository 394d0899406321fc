"""Makes the links of a project follow an operation, whatever produced its edits."""

import mimetypes
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docedit.engine.followed_reverts import Causes, LinkRewrite, with_rewrites
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit, Texts
from docedit.links.address import URL_KINDS
from docedit.links.follow import Follower, Shift, Stale
from docedit.links.mentions import Mentions
from docedit.links.page import link_keys
from docedit.links.revision import PageRevision, PageVersion
from docedit.links.site import Target
from docedit.markdown.document import Document
from docedit.merger.problems import Problem
from docedit.project.index import LinkIndex
from docedit.storage.files import check_writable, real_path
from docedit.text.changeset import Edit, Span
from docedit.text.counting import plural

PROBLEM_KIND = "link not followed"

_UNTICKED = "you unticked its file"
_MOST_NAMED = 100
# In bytes: of one file that is no page, and of them all.
_LARGEST_SEARCHED = 1_000_000
_MOST_SEARCHED = 200_000_000


class FollowedLink(NamedTuple):
    # Where the file is after the operation, and the line there.
    path: Path
    line: int
    old: str
    new: str


class Followed(NamedTuple):
    # The given edits in their order, with their links rewritten, and then one for each other page that changes.
    edits: tuple[FileEdit, ...]
    links: tuple[FollowedLink, ...] = ()
    # A warning for each link that breaks and could not be rewritten.
    problems: tuple[Problem, ...] = ()


def follow_links(
    edits: Sequence[FileEdit],
    index: LinkIndex,
    texts: Texts,
    may_edit: Callable[[Path], bool],
    withheld: Collection[Path] = (),
) -> Followed:
    """Rewrite the links that `edits` would break: those to what is renamed or moved, and those in what is moved.

    The files of `edits` are within reach, and another page is if `may_edit` says so of its real path. No link is
    rewritten in a file that is `withheld`.

    Nothing is written. Each rewrite joins the `reverts` of the changes that caused it, so undoing one takes its links
    along. After a change is left out or amended, call this again with the edits as they were before links followed.
    """
    is_one_file = sum(map(bool, edits)) == 1
    try:
        revisions = {number: _revision(edit) for number, edit in enumerate(edits) if edit}
        shift = Shift(list(revisions.values()))
        if not shift.disturbed and is_one_file and all(edit.old_path for edit in edits):
            return Followed(tuple(edits))
        return _Following(edits, revisions, shift, index, texts, withheld).run(may_edit)
    except DoceditError as error:
        return Followed(tuple(edits), (), (Problem(PROBLEM_KIND, f"links were not followed: {error}", "warning"),))


def _revision(edit: FileEdit) -> PageRevision:
    def version(path: Path | None, text: str) -> PageVersion | None:
        return PageVersion(real_path(path).as_posix(), Document(text, path.suffix)) if path else None

    return PageRevision(
        version(edit.old_path, edit.before), version(edit.new_path, edit.after), edit.changes, edit.retitled
    )


class _Following:
    def __init__(
        self,
        edits: Sequence[FileEdit],
        revisions: dict[int, PageRevision],
        shift: Shift,
        index: LinkIndex,
        texts: Texts,
        withheld: Collection[Path],
    ) -> None:
        self._withheld = {real_path(path).as_posix() for path in withheld}
        self._edits, self._revisions, self._shift = list(edits), revisions, shift
        self._index, self._texts = index, texts
        self._site = index.site(texts.buffers)
        self._follower = Follower(self._site, shift)
        self._mentions = Mentions(self._follower, shift)
        self._causes = Causes([(edits[number], revision) for number, revision in revisions.items()])
        # By the index of the file's edit.
        self._rewrites: dict[int, list[LinkRewrite]] = defaultdict(list)
        self._links: list[FollowedLink] = []
        self._warnings: list[str] = []

    def run(self, may_edit: Callable[[Path], bool]) -> Followed:
        for number, revision in self._revisions.items():
            if revision.new:
                self._rewrite(number, revision.new, list(self._follower.in_edited_page(revision)))
                self._name_mentions(revision.new.path)
        names = self._shift.names() | self._mentions.link_keys
        for path in self._index.linking(self._site, names):
            if path not in self._shift.old_pages and path not in self._shift.new_pages:
                self._follow_in_other_page(path, names, may_edit)
        self._search_other_files()
        warnings = self._warnings[:_MOST_NAMED]
        if more := len(self._warnings) - len(warnings):
            warnings.append(f"that goes for {plural(more, 'more link')}; `docedit links` lists those in pages")
        problems = (Problem(PROBLEM_KIND, warning, "warning") for warning in warnings)
        return Followed(with_rewrites(self._edits, self._rewrites), tuple(self._links), tuple(problems))

    def _follow_in_other_page(self, path: str, names: set[str], may_edit: Callable[[Path], bool]) -> None:
        def stale_in(version: PageVersion | None) -> list[Stale]:
            page = version.page if version else self._site.page(path)
            links = [link for link in page.links if not names.isdisjoint(link_keys(link, path))] if page else []
            return list(self._follower.in_other_page(path, links))

        self._name_mentions(path)
        stale, file = stale_in(None), Path(path)
        obstacle = self._obstacle(file, may_edit) if any(one.address for one in stale) else None
        if obstacle or not any(one.address for one in stale):
            for one in stale:
                self._warn(path, one, obstacle)
            return
        # It may be among the edits with nothing to change. The index only finds a page: its text decides.
        idle = (number for number, edit in enumerate(self._edits) if not edit and real_path(edit.path) == file)
        number = next(idle, len(self._edits))
        if number == len(self._edits):
            self._edits.append(FileEdit.of(file, self._texts.read(file)))
        version = PageVersion(path, Document(self._edits[number].after, file.suffix))
        self._rewrite(number, version, stale_in(version))

    def _obstacle(self, file: Path, may_edit: Callable[[Path], bool]) -> str | None:
        if file.as_posix() in self._withheld:
            return _UNTICKED
        if not may_edit(file):
            return "its file is out of reach"
        try:
            if not self._texts.is_open(file):
                check_writable(file)
        except DoceditError:
            return "its file is read-only"
        return None

    def _rewrite(self, number: int, version: PageVersion, stale: Sequence[Stale]) -> None:
        edit, document = self._edits[number], version.document
        for one in stale:
            span = one.link.span
            if one.new is None and self._merger_warns(version.path, one):
                continue
            if one.address is None:
                self._warn(version.path, one, None)
            elif version.path in self._withheld:
                self._warn(version.path, one, _UNTICKED)
            elif any(lock.overlaps(span) for lock in document.structure.locks):
                self._warn(version.path, one, "it is locked")
            elif document.markers_near(document.span_from_clean(span)):
                self._warn(version.path, one, "a marker stands in it")
            else:
                change = Edit(*version.raw_span(span), one.address)
                self._rewrites[number].append(
                    LinkRewrite(change, self._causes.of(one, edit, Span(change.start, change.end)))
                )
                self._links.append(
                    FollowedLink(edit.new_path or edit.path, one.link.line, one.link.address, one.address)
                )

    def _merger_warns(self, path: str, stale: Stale) -> bool:
        """It does of a link within one page that now leads nowhere at all."""
        if stale.old.path != path or stale.link.kind not in URL_KINDS or stale.link.parts.path:
            return False
        now = self._follower.after.resolve(path, stale.link)
        return bool(now and now.missing)

    def _warn(self, path: str, stale: Stale, obstacle: str | None) -> None:
        link = f"the link at {self._shown(path)}:{stale.link.line} to {stale.link.address}"
        if stale.new is None:
            self._warnings.append(f"{link} leads to what is deleted; remove it, or point it elsewhere")
        elif stale.is_doubtful:
            place = self._place(stale.new)
            self._warnings.append(f"{link} leads to what the site's build makes, which may now be in {place}; check it")
        elif stale.address is None:
            self._warnings.append(f"{link} cannot be written anew; point it to {self._place(stale.new)} by hand")
        else:
            self._warnings.append(f"{link} is not followed, since {obstacle}; it should be {stale.address}")

    def _name_mentions(self, path: str) -> None:
        page = self._follower.after.page(path)
        for link in page.links if page and self._shift.disturbed else ():
            if not link.is_local and (target := self._mentions.stale_target(path, link.address)):
                self._warn_of_mention(path, link.line, link.address, target)

    def _search_other_files(self) -> None:
        for path, text in self._other_texts() if self._mentions.words else ():
            for line, written, target in self._mentions.in_text(path, text):
                self._warn_of_mention(path, line, written, target)

    def _other_texts(self) -> Iterator[tuple[str, str]]:
        words = [word.encode("utf-8", "surrogateescape") for word in self._mentions.words]
        room = _MOST_SEARCHED
        # A navigation file is seldom deep in a project.
        for path in sorted(self._index.other_files, key=lambda path: path.count("/")):
            if room < 0:
                self._warnings.append(
                    f"mentions were sought in the first {_MOST_SEARCHED // 10**6} MB of other files only"
                )
                return
            if (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "font/")):
                continue
            file = Path(path)
            with suppress(OSError):
                data = file.read_bytes() if file.stat().st_size <= _LARGEST_SEARCHED else b""
                room -= len(data)
                if b"\0" not in data and any(word in data for word in words) and path not in self._shift.old_pages:
                    yield path, data.decode("utf-8", "replace")

    def _warn_of_mention(self, path: str, line: int, written: str, old: Target) -> None:
        new = self._shift.new_target(old)
        fate = f"is now {self._place(new)}" if new else "is deleted"
        self._warnings.append(
            f"the mention at {self._shown(path)}:{line} of {written} must be changed by hand: that {fate}"
        )

    def _place(self, target: Target) -> str:
        site = self._follower.after
        page = site.page(target.path)
        if page is None or target.anchor is None:
            return self._shown(target.path)
        return f"{self._shown(target.path)}#{page.id_of(target.anchor, site.generator(target.path).id_styles[0])}"

    def _shown(self, path: str) -> str:
        return path.removeprefix(self._index.root + "/")
