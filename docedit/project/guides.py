"""Finds what a project has said about how it writes, for a model to read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from docedit.errors import DoceditError
from docedit.harness.request import estimate_tokens
from docedit.harness.task import ContextFile
from docedit.markdown.structure import Structure
from docedit.project.files import is_markdown, tracked_by_name
from docedit.project.folder import project_name, real_path
from docedit.project.settings import Settings
from docedit.storage.files import read_text
from docedit.text.changeset import joined
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

MOST_GUIDE_TOKENS = 6000
_MOST_EXAMPLE_TOKENS = 1500
# A shorter piece of a guide says too little to be worth sending.
_FEWEST_TOKENS = 200

# Each pattern matches the end of a path.
_STYLE_GUIDE = (
    r"(?:(?:docs?|documentation|writing|editorial|content|house)[-_ ]?)?style(?:[-_ ]?guide(?:lines)?)?"
    r"|(?:docs?|documentation|writing|editorial)[-_ ]?(?:guide(?:lines)?|conventions|writer)|writing"
)
_WHOLE = rf"(?:{_STYLE_GUIDE})(?:/(?:_?index|readme|skill))?\.(?:mdx?|markdown|txt|rst)"
_IN_PART = r"(?:agents|claude|gemini|contributing|copilot-instructions)\.md"
_VOCABULARY = r"vocab(?:ularies)?/[^/]+/(?:accept|reject)\.txt"
_GUIDE = lazy_regex(rf"(?:^|/)(?:(?P<whole>{_WHOLE})|(?P<part>{_IN_PART})|{_VOCABULARY})$", re.IGNORECASE)
# A guide in such folders speaks for the folder above them.
_FOLDERS_ABOUT_THE_PROJECT = lazy_regex(
    r"(?:^|/)\..*|(?:(?:^|/)(?:docs?|documentation|contribut\w+|dev\w*|community|guides?|meta|style))+$", re.IGNORECASE
)
_ABOUT_WRITING = lazy_regex(
    r"\b(?:docs?|documentation|writing|style|prose|markdown|terminology|wording|tone|voice|spelling|grammar)\b",
    re.IGNORECASE,
)
_ABOUT_CODE = lazy_regex(r"\b(?:cod(?:e|ing)|tests?|commits?|build\w*|deploy\w*|preview\w*)\b", re.IGNORECASE)


def guides_for(
    project: Path, places: Sequence[Path], settings: Settings, tokens: int = MOST_GUIDE_TOKENS
) -> list[ContextFile]:
    """The guides for these pages or folders, the nearest first, cut to `tokens` in all. No page is its own guide."""
    own = set(map(real_path, places))
    if settings.guides is None:
        guides = _found(real_path(project), own)
    else:
        guides = (_read(path, project) for path in settings.guides if real_path(path) not in own)
    chosen: dict[str, ContextFile] = {}
    for guide in guides:
        if tokens < _FEWEST_TOKENS:
            break
        text = _cut(guide.text, tokens)
        # CLAUDE.md is often a copy of AGENTS.md.
        if text.strip() and text not in chosen:
            chosen[text] = ContextFile(guide.name, text)
            tokens -= estimate_tokens(text)
    return list(chosen.values())


def example_for(project: Path, page: Path) -> ContextFile | None:
    """A tracked page of the same folder, of middling length, for a new page to follow."""
    page = real_path(page)
    folder = project_name(page.parent, project).removeprefix(".")
    in_folder = re.compile(f"^{re.escape(folder + '/' if folder else '')}[^/]+$")
    siblings = [path for _, path in tracked_by_name(project, in_folder) if is_markdown(path.name) and path != page]
    # A folder's front page, and files such as CHANGELOG.md, are unlike the others.
    usual = [path for path in siblings if path.stem.strip("_") != "index" and not path.stem.isupper()] or siblings
    if not usual:
        return None
    usual.sort(key=lambda path: (path.stat().st_size, path))
    with suppress(DoceditError):
        name, text = _read(usual[len(usual) // 2], project)
        return ContextFile(name, _cut(text, _MOST_EXAMPLE_TOKENS))
    return None


def _found(project: Path, places: set[Path]) -> Iterator[ContextFile]:
    ranked = []
    for match, path in tracked_by_name(project, _GUIDE):
        folder = match.string[: match.start()]
        is_vocabulary = not match["whole"] and not match["part"]
        scope = project if is_vocabulary else project / _FOLDERS_ABOUT_THE_PROJECT.sub("", folder)
        if path not in places and any(place.is_relative_to(scope) or scope.is_relative_to(place) for place in places):
            shared = max(_count_shared_folders(project / folder, place) for place in places)
            ranked.append((is_vocabulary, -shared, bool(match["part"]), len(path.parts), path))
    for _, _, is_in_part, _, path in sorted(ranked):
        # Nobody asked for this file, so a fault in it stops no edit.
        with suppress(DoceditError):
            name, text = _read(path, project)
            yield ContextFile(name, _sections_on_writing(text) if is_in_part else text)


def _count_shared_folders(folder: Path, place: Path) -> int:
    return sum(place.is_relative_to(above) for above in (folder, *folder.parents))


def _read(path: Path, project: Path) -> ContextFile:
    return ContextFile(project_name(path, project), Source(read_text(path)).text)


def _sections_on_writing(text: str) -> str:
    sections = [section for section in Structure(text).sections if section.level]
    # A title such as "Contributing to the docs" says what the project is, not what the sections under it concern.
    if len(sections) > 1 and sections[0].span.end == sections[-1].span.end and sections[0].level == 1:
        sections = sections[1:]
    wanted = (section.span for section in sections if _concerns_writing(section.title))
    return "".join(span.of(text) for span in joined(wanted))


def _concerns_writing(title: str) -> bool:
    return bool(_ABOUT_WRITING.search(title)) and not _ABOUT_CODE.search(title)


def _cut(text: str, tokens: int) -> str:
    """At the end of a line."""
    if estimate_tokens(text) <= tokens:
        return text
    return text[: text.rfind("\n", 0, len(text) * tokens // estimate_tokens(text)) + 1]
