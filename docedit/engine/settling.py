"""The proposal that accepts or rejects suggestions. One that spans files is settled in all of them, or in none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from docedit.engine.suggestions import Decisions, Suggestion, damage, settling, suggestions_in
from docedit.errors import DoceditError
from docedit.history.records import EditKind
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.markdown.patterns import ADDRESS_OR_FOOTNOTE
from docedit.markdown.suggestions import ACROSS_FILES, Mark
from docedit.merger.problems import excerpt
from docedit.project.files import markdown_files
from docedit.project.folder import project_name
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.storage.files import real_path
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

_GROUP_NAME = lazy_regex(rf"\(group (\w+{ACROSS_FILES})")
# What a move may rewrite in its text: addresses, a footnote's label and a list's numbers.
_REWRITTEN = lazy_regex(rf"{ADDRESS_OR_FOOTNOTE}|^[ >]*\d+[.)] ", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class _End:
    """One file's part of a suggestion. `path` is as the user spelt it, if they did."""

    path: Path
    suggestion: Suggestion

    def __str__(self) -> str:
        return f"suggestion {self.suggestion.number} of {self.path}"

    @property
    def groups(self) -> set[str]:
        return {mark.group for mark in self.suggestion.marks if mark.group.endswith(ACROSS_FILES)}

    def part(self, group: str) -> tuple[int, int] | None:
        return next(mark.part for mark in self.suggestion.marks if mark.group == group)

    def identity(self, group: str) -> object:
        """The same for the copies of one part."""
        marks = (mark.span.of(self.suggestion.document.text) for mark in self.suggestion.marks)
        return self.part(group) or (self.path.name, *marks)


def propose_settling(decisions: Sequence[Decisions], history: History) -> Proposal:
    pages = _Pages(history, decisions)
    # Each is one change: all the ends of a suggestion, and whether it is accepted.
    changes: list[tuple[list[_End], bool]] = []
    seen, notes = set[_End](), []
    chosen = {
        pages.ends(decided.path)[suggestion.number - 1]: accept
        for decided in decisions
        for suggestion, accept in decided.decided()
    }
    for end, accept in chosen.items():
        if end in seen:
            continue
        ends, is_whole = pages.all_ends(end)
        seen.update(ends)
        if other := next((other for other in ends if chosen.get(other, accept) != accept), None):
            raise DoceditError(f"The {end} and the {other} are one change. Accept both, or reject both.")
        if locked := next((other for other in ends if other.suggestion.changes_locked_text(accept)), None):
            notes.append(f"The {end} stays open: it would change locked text of {locked.path}. Unlock that first.")
            continue
        if not is_whole:
            _check_text_is_kept(ends, accept, pages)
        if accept:
            _check_nothing_was_added(ends, pages)
        changes.append((ends, accept))
    if not changes:
        raise DoceditError("\n".join(notes))
    files = tuple(_files(changes, pages, history.project))
    problems = tuple(problem for file in files for problem in damage(file))
    kind: EditKind = "accept" if any(accept for _, accept in changes) else "reject"
    return Proposal(kind=kind, files=files, problems=problems, notes=tuple(notes))


def _files(changes: Sequence[tuple[list[_End], bool]], pages: "_Pages", project: Path) -> Iterator[FileProposal]:
    """The first file's changes have the numbers of its suggestions, and the others are counted on from there."""
    own = changes[0][0][0].path
    later = count(len(pages.ends(own)) + 1)
    verdicts, numbers = defaultdict[Path, dict[int, bool]](dict), defaultdict[Path, dict[int, int]](dict)
    for ends, accept in changes:
        number = ends[0].suggestion.number if ends[0].path == own else next(later)
        for end in ends:
            verdicts[end.path][end.suggestion.number], numbers[end.path][end.suggestion.number] = accept, number
    for path, accepted in verdicts.items():
        name = None if path == own else project_name(path, project)
        yield settling(Decisions(path, pages.document(path), accepted), numbers[path], name)


class _Pages:
    """The project's pages, each read once."""

    def __init__(self, history: History, decisions: Sequence[Decisions]) -> None:
        self._history = history
        self._documents = {real_path(decided.path): decided.document for decided in decisions}
        self._names = {real_path(decided.path): decided.path for decided in decisions}
        self._real_path, self._text, self._ends = cache(real_path), cache(self._read), cache(self._find_ends)
        self._in_folder, self._edited_with = cache(self._groups_in_folder), cache(self._groups_edited_with)
        self._named = self._by_group(iter(self._names))

    def document(self, path: Path) -> Document:
        real = self._real_path(path)
        if real not in self._documents:
            self._documents[real] = Document(self._text(real), path.suffix)
        return self._documents[real]

    def ends(self, path: Path) -> list[_End]:
        return self._ends(self._real_path(path))

    def all_ends(self, first: _End) -> tuple[list[_End], bool]:
        """All that is settled together with `first`, and whether that is known to be the whole change."""
        ends, is_whole, searched = {first: None}, True, set[str]()
        waiting = [first]
        while waiting:
            end = waiting.pop()
            for group in end.groups - searched:
                searched.add(group)
                found = self._ends_of_group(end, group)
                is_whole &= _is_whole(found, group)
                waiting += (other for other in found if other not in ends)
                ends |= dict.fromkeys(found)
        return list(ends), is_whole

    def page_with(self, passage: str, ends: Sequence[_End]) -> Path | None:
        """A page, other than those of `ends`, in which the passage stands for good."""
        own = {self._real_path(end.path) for end in ends}
        nearby = (path for folder in self._folders_above(ends[0].path) for path in markdown_files(folder))
        for path in dict.fromkeys(map(self._real_path, nearby)):
            if path not in own and _words(passage) in _words(self._text(path)):
                document = self.document(path)
                if all(_words(passage) in _words(document.settled(accept).text) for accept in (True, False)):
                    return path
        return None

    def was_edited(self, end: _End, mark: Mark) -> bool:
        """Whether the history has this mark's group, but with another old text in the mark."""
        path, text = self._real_path(end.path), end.suggestion.document.text
        old = text[mark.span.start : mark.old.end + 2]
        with self._history.read() as log:
            for id in log.edit_ids(path):
                texts = (Source(edit.after).text for edit in log.edits(id) if edit.path == path)
                if written := next((text for text in texts if mark.group in text), None):
                    return old not in written
        return False

    def _ends_of_group(self, first: _End, group: str) -> list[_End]:
        """Where pages were copied, each part goes with the nearest copy of the others."""
        own = first.identity(group)
        found, copies = {own: first}, {first}
        for holders in self._places(first.path):
            parts: dict[object, list[_End]] = defaultdict(list)
            for end in (end for path in holders.get(group, ()) for end in self.ends(path) if group in end.groups):
                parts[end.identity(group)].append(end)
            copies.update(parts.pop(own, ()))
            for key, ends in parts.items():
                steps = {end: self._steps(end, first) for end in ends}
                ours = [end for end in ends if all(steps[end] <= self._steps(end, copy) for copy in copies)]
                nearest = [end for end in ours if steps[end] == min(map(steps.__getitem__, ours))]
                if len(nearest) > 1 and key not in found:
                    places = " or in ".join(str(end.path) for end in nearest)
                    raise DoceditError(f"The {first} goes on either in {places}. Move the copy away first.")
                if nearest:
                    found.setdefault(key, nearest[0])
            if _is_whole(list(found.values()), group):
                break
        return list(found.values())

    def _steps(self, one: _End, other: _End) -> int:
        """From folder to folder."""
        return len({*self._real_path(one.path).parents} ^ {*self._real_path(other.path).parents})

    def _places(self, path: Path) -> Iterator[dict[str, list[Path]]]:
        """By group, its files: among those named, then those edited with this one, then in ever wider folders."""
        yield self._named
        yield self._edited_with(self._real_path(path))
        yield from map(self._in_folder, self._folders_above(path))

    def _folders_above(self, path: Path) -> list[Path]:
        return [folder for folder in self._real_path(path).parents if folder.is_relative_to(self._history.project)]

    def _groups_edited_with(self, path: Path) -> dict[str, list[Path]]:
        entries = self._history.entries(path)
        return self._by_group(other for entry in entries if entry.written for other in entry.paths)

    def _groups_in_folder(self, folder: Path) -> dict[str, list[Path]]:
        return self._by_group(markdown_files(folder))

    def _by_group(self, paths: Iterator[Path]) -> dict[str, list[Path]]:
        holders = defaultdict(list)
        for path in dict.fromkeys(map(self._real_path, paths)):
            if path.is_relative_to(self._history.project):
                for group in set(_GROUP_NAME.findall(self._text(path))):
                    holders[group].append(path)
        return holders

    def _read(self, real: Path) -> str:
        if real in self._documents:
            return self._documents[real].source.raw
        # If a page that cannot be read holds a part, the suggestion is found not to be whole.
        with suppress(DoceditError):
            return self._history.texts.read(real)
        return ""

    def _find_ends(self, real: Path) -> list[_End]:
        return [_End(self._names.get(real, real), suggestion) for suggestion in suggestions_in(self.document(real))]


def _is_whole(ends: Sequence[_End], group: str) -> bool:
    part = ends[0].part(group)
    return part is not None and len(ends) == part[1]


def _check_text_is_kept(ends: Sequence[_End], accept: bool, pages: _Pages) -> None:
    """Some of a suggestion's files may have been reverted or settled by hand. Its text must still end up once."""
    kept, dropped = list[str](), list[str]()
    for end in ends:
        text = end.suggestion.document.text
        for mark in end.suggestion.marks:
            if _may_be_moved(mark, end.suggestion):
                kept += filter(_words, [(mark.new if accept else mark.old).of(text)])
                dropped += filter(_words, [(mark.old if accept else mark.new).of(text)])
    verb, other_verb = ("Accepting", "Reject") if accept else ("Rejecting", "Accept")
    half = f"The {ends[0]} is part of a change whose other end is gone. {verb} it would"
    advice = f"Nothing was changed. {other_verb} it, or edit its marks by hand."
    for passage in dropped:
        if _words(passage) not in _words("\n".join(kept)) and not pages.page_with(passage, ends):
            raise DoceditError(f"{half} leave its text in no page. {advice}")
    for passage in kept:
        if _words(passage) not in _words("\n".join(dropped)) and (page := pages.page_with(passage, ends)):
            raise DoceditError(f"{half} repeat text that is in {page}. {advice}")


def _check_nothing_was_added(ends: Sequence[_End], pages: _Pages) -> None:
    """While a move is open, its text can still be edited in the old place. Accepting it would drop that typing."""
    marks = [(end, mark) for end in ends for mark in end.suggestion.marks]
    if len(marks) < 2:
        return
    arriving = Counter(_words("\n".join(mark.new.of(end.suggestion.document.text) for end, mark in marks)).split())
    for end, mark in marks:
        words = Counter(_words(mark.old.of(end.suggestion.document.text)).split())
        missing = words - arriving
        is_move = mark.group and missing.total() < words.total() and _may_be_moved(mark, end.suggestion)
        if missing and is_move and pages.was_edited(end, mark):
            raise DoceditError(
                f"The text that the {end} moves has been edited since, and accepting it would drop "
                f"{excerpt(' '.join(missing))}. Nothing was changed. Make the same edit at its new place, or reject it."
            )


def _may_be_moved(mark: Mark, suggestion: Suggestion) -> bool:
    """Unlike the new words of a heading, and the addresses that follow those."""
    document = suggestion.document
    text = mark.old.of(document.text) + mark.new.of(document.text)
    if mark.kind == "comment" or suggestion.removes_marker(mark):
        return False
    block = document.masked.block_at(mark.span.start)
    return "\n" in text or (mark.kind != "substitution" and " " in text and not (block and block.kind == "heading"))


def _words(text: str) -> str:
    words = re.findall(r"\w+", _REWRITTEN.sub(" ", text))
    return f" {' '.join(words)} " if words else ""
