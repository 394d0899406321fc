"""A site pairs a page with its translations by their paths, so they have to move with it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.follow import Follower, Shift
from docedit.sites.generators.base import is_page
from docedit.sites.site import Site


class TranslationMove(NamedTuple):
    old: str
    new: str
    # The old path of the file whose move calls for it.
    original: str


def translation_moves(follower: Follower) -> Iterator[TranslationMove]:
    """For the files and whole folders that move within a site's first language. No file is written over."""
    site, shift = follower.before, follower.shift
    files = {old: new for old, new in shift.paths.items() if new and new != old}
    folders = {old + "/": new + "/" for old in shift.folders if (new := follower.renamed(old)) != old}
    moved, taken = {old for old, new in shift.paths.items() if new != old}, set(shift.new_pages)
    for old, new in (files | folders).items():
        original = next(site.files.under(old[:-1]), "") if old in folders else old
        for source, destination in _in_other_languages(site, old, new) if original else ():
            for file in _files_at(site, source):
                # A file with another suffix than its original keeps it.
                rest = file.removeprefix(posixpath.splitext(source)[0])
                path = destination if file == source else posixpath.splitext(destination)[0] + rest
                if file not in moved and path not in taken and not site.exists(path) and site.real(path) == path:
                    moved.add(file)
                    taken.add(path)
                    yield TranslationMove(file, path, original)


def left_behind(site: Site, shift: Shift) -> Iterator[str]:
    """The pages that stay, though the same page in another language is moved or deleted."""
    for old, new in shift.paths.items():
        generator = site.generator(old)
        now = site.generator(new).counterparts(new).values() if new else ()
        for place in generator.counterparts(old).values() if is_page(old) else ():
            if place not in now:
                yield from (file for file in _files_at(site, place) if shift.paths.get(file, file) == file)


def _in_other_languages(site: Site, old: str, new: str) -> list[tuple[str, str]]:
    first = ("", *site.generator(old).languages[:1])
    olds, news = (site.generator(path).counterparts(path) for path in (old, new))
    is_original = old in map(olds.get, first) and new in map(news.get, first)
    if not is_original or site.generator(old).main is not site.generator(new).main:
        return []
    return [(olds[code], news[code]) for code in olds if code not in first and code in news]


def _files_at(site: Site, place: str) -> list[str]:
    """All those in a folder, or a file, which if it is a page may have any suffix."""
    if place.endswith("/"):
        return list(site.files.under(place[:-1]))
    stem = posixpath.splitext(place)[0]
    paths = [stem + suffix for suffix in MARKDOWN_SUFFIXES] if is_page(place) else [place]
    return [path for path in paths if path in site.files]
