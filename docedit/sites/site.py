"""A project's pages taken together: where a link leads."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from docedit.markdown.address import ROUTE_KINDS, URL_KINDS, Link
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.files import Files
from docedit.sites.generators.base import Generator, is_page
from docedit.sites.generators.github import GitHub
from docedit.sites.ids import IdStyle
from docedit.sites.page import Page, includer_key, is_index, name_key, without_suffix
from docedit.sites.starts import Form, Naming, starts

_INDEX_FILES = ("index.md", "index.mdx", "index.qmd", "README.md", "README.mdx", "readme.md", "_index.md")
# What a link may leave out, besides the suffix of Markdown.
_OTHER_PAGES = (".rst", ".ipynb", ".Rmd", ".html", ".adoc", ".mdoc", "/index.html", "/index.rst", "/_index.html")
_SCRIPTS = (".js", ".jsx", ".ts", ".tsx", ".mjs", "/index.js", "/index.jsx", "/index.ts", "/index.tsx")
# Browsers and Starlight know these on every page.
_TOP = ("top", "_top")


class Target(NamedTuple):
    path: str
    form: Form
    # The index among the page's anchors.
    anchor: int | None = None
    id_style: IdStyle = "github"
    # What is not there. For a missing file, `path` is where it would be.
    missing: Literal["file", "anchor"] | None = None
    # The path that the link names, where that leads to `path` through a symbolic link or another language.
    alias: str = ""
    # In place of `anchor`: a page that this one includes, and the index among that page's anchors.
    included: tuple[str, int] | None = None


@dataclass(frozen=True)
class Site:
    files: Files
    generators: Sequence[Generator]
    # None for a path that is no page.
    stored_page: Callable[[str], Page | None]
    # The paths of the pages and other files that have this key among their names.
    stored_names: Callable[[str], Sequence[str]]
    # Whether a file or folder is there.
    is_stored: Callable[[str], bool]
    # The real path of each symbolic link to a file or folder of the project.
    symlinks: Mapping[str, str] = field(default_factory=dict)
    # Pages that differ from the stored ones. None is a page that is gone. Any other file counts as an empty page.
    changed: Mapping[str, Page | None] = field(default_factory=dict)

    @property
    def root(self) -> str:
        return self.files.root

    def with_pages(self, pages: Mapping[str, Page | None]) -> "Site":
        return replace(self, changed={**self.changed, **pages})

    def real(self, path: str) -> str:
        link = path
        while self.symlinks and link:
            if link in self.symlinks:
                # What follows a folder may be another symbolic link.
                return self.real(self.symlinks[link] + path.removeprefix(link))
            link = link.rpartition("/")[0]
        return path

    def page(self, path: str) -> Page | None:
        path = self.real(path)
        return self.changed[path] if path in self.changed else self.stored_page(path)

    def is_folder(self, path: str) -> bool:
        """Whether it holds any file that counts."""
        return path in self._changed_folders or any(self.changed.get(file, True) for file in self.files.under(path))

    def exists(self, path: str) -> bool:
        path = self.real(path)
        if path in self.changed:
            return self.changed[path] is not None
        return self.is_folder(path) or (self.is_stored(path) and not any(self.files.under(path)))

    def named(self, key: str) -> list[str]:
        stored = [path for path in self.stored_names(key) if path not in self.changed]
        return stored + self._changed_names.get(key, [])

    def generator(self, path: str) -> Generator:
        """That of the site which a page belongs to."""
        for generator in self.generators:
            if path.startswith(generator.root + "/") and not path.startswith(generator.excluded):
                return generator
        return self._github

    def owner(self, path: str) -> Generator:
        """That of the site which any file belongs to, such as its settings."""
        if (own := self.generator(path)) is not self._github:
            return own
        near = (generator.main for generator in self.generators if path.startswith(generator.home + "/"))
        if inner := max(near, key=lambda generator: len(generator.home), default=None):
            return inner
        # A host's settings may lie above several sites, and are taken to be for the largest.
        hosted = (one.main for one in self.generators if any(table.file.path == path for table in one.tables))
        return max(hosted, key=lambda generator: len([*self.files.under(generator.root)]), default=own)

    def reader(self, source: str, link: Link) -> Generator:
        """The generator by whose rules a link is read."""
        return self.owner(source) if link.kind in ("entry", "string", "folder", "id") else self.generator(source)

    def route(self, path: str) -> str:
        return self.generator(path).route(path, self.page(path))

    def address(self, path: str) -> str:
        return self.generator(path).address(path, self.page(path))

    def url_folder(self, source: str) -> str:
        """Where a relative URL in this page starts."""
        generator, route = self.generator(source), self.route(source)
        is_folder = route == generator.root or generator.ending_of(source, self.page(source)) == "/"
        return route if is_folder else posixpath.dirname(route)

    def id_styles(self, source: str, link: Link, target: Target) -> tuple[IdStyle, ...]:
        """Those in which this link may name a heading, the likeliest first."""
        if link.kind == "wiki":
            return "obsidian", "github"
        styles = self.generator(target.alias or target.path).id_styles
        # A link from outside a site to one of its files is read on GitHub.
        is_read_as_file = link.kind in URL_KINDS and link.is_local and target.form.naming == "file"
        if is_read_as_file and self.generator(source) is self._github:
            return tuple(dict.fromkeys((*self._github.id_styles, *styles)))
        return styles

    def resolve(self, source: str, link: Link) -> Target | None:
        """Where a link in the file `source` leads. None if that is outside the project, or if it is no link."""
        is_local = link.is_local
        if not is_local and not (link.kind in ROUTE_KINDS and link.address.startswith(self._full_bases)):
            return None
        parts = link.parts
        path, fragment = link.decoded(parts.path), link.decoded(parts.fragment)
        target = self._find_file(source, link, path) if path else Target(source, Form("page"))
        if self.symlinks and (real := self.real(target.path)) != target.path:
            target = target._replace(path=real, alias=target.path)
        if target.missing:
            # Outside a site, a directive that names no file is an example.
            is_example = link.kind in ("include", "snippet") and not self.generator(source).is_site
            if not is_local or link.kind == "string" or is_example:
                return None
            may_be_label = link.kind in ("markdown", "document") and not fragment
            return (self._find_label(source, path) if may_be_label else None) or target
        if link.kind == "label":
            return self._find_label(source, fragment) or Target(source, Form("label"), missing="anchor")
        page = self.page(target.path)
        if not fragment or page is None or (path and not is_page(target.path)):
            return target
        styles = self.id_styles(source, link, target)
        for holder, part in self.with_included(target.path):
            for style in styles:
                anchor = part.find(fragment, style, link.reading)
                if anchor is not None and part is page:
                    return target._replace(anchor=anchor, id_style=style)
                if anchor is not None:
                    return target._replace(included=(holder, anchor), id_style=style)
        # An include may name a region, and not a heading.
        if link.kind == "include" or fragment in _TOP or fragment.startswith((":~:", "fn:", "fnref:")):
            return target
        return (None if path else self._find_label(source, fragment)) or target._replace(missing="anchor")

    def with_included(self, path: str) -> Iterator[tuple[str, Page]]:
        """A page, and then each that it includes, however deeply."""
        paths = [path]
        for own in paths:
            if page := self.page(own):
                yield own, page
                targets = (self.resolve(own, link._replace(address=link.parts.path)) for link in page.includes)
                paths += dict.fromkeys(target.path for target in targets if target and target.path not in paths)

    def includers(self, path: str) -> list[str]:
        """The pages that include this file."""
        others = (other for other in self.named(includer_key(path)) if other != path)
        return [other for other in others if any(own == path for own, _ in self.with_included(other))]

    def starts(self, source: str, link: Link, path: str) -> Iterator[tuple[Form, str]]:
        return starts(self.reader(source, link), self.generators, source, link, path, self.url_folder)

    def _find_file(self, source: str, link: Link, path: str) -> Target:
        generator, first = self.generator(source), None
        for form, folder in self.starts(source, link, path):
            if form.start == "name":
                if named := self._by_name(source, link, path):
                    return Target(named, Form("name", "file" if named.lower().endswith(path.lower()) else "short"))
                if titled := self._by_title(path) if generator.reads_titles else None:
                    return Target(titled, Form("name", "title"))
                first = first or Target(path, form, missing="file")
            elif (path + "/").startswith(form.prefix):
                place = posixpath.normpath(f"{folder}/{(path + '/').removeprefix(form.prefix)}")
                for other in self._stand_ins(place, source, form):
                    if found := self._at(other, source, link):
                        return Target(found[0], form._replace(naming=found[1]), alias=place if other != place else "")
                first = first or Target(place, form, missing="file")
        return first or Target(posixpath.normpath(f"{generator.root}/{path}"), Form("name"), missing="file")

    def _stand_ins(self, place: str, source: str, form: Form) -> Iterator[str]:
        """The path, and those that are served at the same address: an asset, or the page in the first language."""
        yield place
        generator = self.generator(place + "/")
        if form.start == "url" and not generator.prefix:
            yield from (folder + place.removeprefix(generator.root) for folder in generator.assets)
        if generator.fallback_root:
            yield generator.fallback_root + place.removeprefix(generator.root)
        if generator.languages and generator.falls_back:
            languages = dict.fromkeys((generator.language(source), generator.languages[0], ""))
            yield from (generator.in_language(place, language) for language in languages)

    def _at(self, place: str, source: str, link: Link) -> tuple[str, Naming] | None:
        """The file that this path stands for."""
        if link.kind == "id":
            return (found, "id") if (found := self._by_id(place)) else None
        if link.kind == "folder" or link.is_pattern:
            return (place, "file") if self.is_folder(self.real(place)) else None
        if self.page(place):
            return place, "file"
        generator = self.generator(place + "/")
        if link.kind in ROUTE_KINDS and generator.renames_pages:
            if (route := generator.route_in(place)) and (routed := self._by_route(route)):
                return routed, "route"
        elif link.kind not in ("file", "include", "snippet", "source"):
            is_swapped = generator.swaps_suffix and link.kind in URL_KINDS and source not in generator.menu_pages
            stem = without_suffix(place) if is_swapped and place.endswith("/index.md") else place.removesuffix(".html")
            paths = [stem + suffix for suffix in MARKDOWN_SUFFIXES]
            indexes = [f"{stem.removesuffix('/index')}/{name}" for name in _INDEX_FILES]
            # Where each page is built as a file, `a.html` and `a/` are two pages.
            is_exact = generator.ending == ".html" and link.kind in ROUTE_KINDS
            lacks_slash = generator.needs_slash and link.kind == "markdown" and link.parts.path[-1] not in "/."
            if is_exact and link.parts.path.endswith("/"):
                paths = indexes
            elif stem.endswith("/index") or not (lacks_slash or (is_exact and stem != place)):
                paths += indexes
            if short := next(filter(self.page, paths), None):
                return short, "short"
        if link.kind not in ("file", "include", "snippet", "source", "string"):
            left_out, endings = (".js", _SCRIPTS) if link.kind == "import" else (".html", _OTHER_PAGES)
            others = (place.removesuffix(left_out) + ending for ending in endings)
            if other := next((other for other in others if other != place and self._is_listed(other)), None):
                return other, "short"
        # A page outside the site, such as the README, is read on GitHub, which lists any folder.
        is_on_github = link.is_local and self.generator(source) is self._github
        lists_folders = generator.lists_folders or is_on_github or source in generator.menu_pages
        if link.kind in URL_KINDS and not lists_folders and self.is_folder(place):
            return None
        # A name that macOS has stored may differ in its Unicode form.
        names = dict.fromkeys((place, unicodedata.normalize("NFC", place), unicodedata.normalize("NFD", place)))
        return (stored, "file") if (stored := next(filter(self.exists, names), None)) else None

    def _is_listed(self, path: str) -> bool:
        return bool(self.changed.get(path, path in self.files))

    def _named_like(self, place: str) -> list[str]:
        """With the symbolic links beside it, which a generator builds as pages of their own."""
        folder = posixpath.dirname(place)
        return [*self.named(name_key(place)), *(link for link in self.symlinks if link.rpartition("/")[0] == folder)]

    def _by_route(self, route: str) -> str | None:
        generator = self.generator(route + "/")
        paths = [*self._named_like(route), *generator.rerouted()]
        if route == generator.root or posixpath.basename(route) in generator.languages:
            paths += self.named("") + self.named("index") + self.named("readme")
        # A README stands for its folder only if no other page does.
        pages = (path for path in sorted(paths, key=lambda path: "README" in path) if is_page(path) and self.page(path))
        return next((path for path in pages if self.route(path) == route), None)

    def _by_id(self, place: str) -> str | None:
        generator = self.generator(place)
        paths = (path for path in self._named_like(place) if is_page(path) and self.generator(path) is generator)
        return next(
            (path for path in paths if f"{generator.root}/{generator.page_id(path, self.page(path))}" == place), None
        )

    def _by_name(self, source: str, link: Link, name: str) -> str | None:
        """As in Obsidian: a path from the vault's root, else the nearest file whose path ends so."""
        ending, generator = _folded("/" + name.strip("/")), self.generator(source)

        def spellings(path: str) -> Iterator[str]:
            yield _folded(path)
            # A wiki's file has dashes for the spaces in its name.
            yield from [_folded(without_suffix(path)).replace("-", " ")] if generator is self._github else ()
            if is_page(path):
                plain = generator.in_language(path, "") if generator.has_language_suffix else path
                yield from map(_folded, (plain, without_suffix(plain)))
                if link.kind == "ref" and is_index(plain):
                    yield _folded(posixpath.dirname(plain))

        def distance(path: str) -> tuple[bool, int, int, str]:
            is_exact = _folded(generator.root) + ending in spellings(path)
            return not (is_exact and "/" in name), -len(posixpath.commonpath((source, path))), path.count("/"), path

        found = (path for path in self.named(name_key(name)) if any(own.endswith(ending) for own in spellings(path)))
        paths = [path for path in found if link.kind == "wiki" or self.generator(path) is generator]
        # Hugo refuses a name that two pages have.
        is_ambiguous = link.kind == "ref" and len({generator.in_language(path, "") for path in paths}) > 1
        return None if is_ambiguous else min(paths, key=distance, default=None)

    def _by_title(self, title: str) -> str | None:
        pages = ((path, self.page(path)) for path in self.named(name_key(title)))
        return next((path for path, page in pages if page and name_key(page.title) == name_key(title)), None)

    def _find_label(self, source: str, label: str) -> Target | None:
        """MyST's labels are known on every page, and with some generators every id is."""
        generator = self.generator(source)
        for path in self.named(name_key(label)):
            page = self.page(path)
            for index, anchor in enumerate(page.anchors if page else ()):
                is_shared = anchor.kind == "label" or generator.shares_ids or label.startswith("sec-")
                if is_shared and anchor.id.lower() == label.lower() and self.generator(path) is generator:
                    return Target(path, Form("label"), index)
        return None

    @cached_property
    def _github(self) -> Generator:
        return GitHub(self.files, self.root, self.files.data(""))

    @cached_property
    def _full_bases(self) -> tuple[str, ...]:
        return tuple({base for generator in self.generators for base in generator.full_bases})

    @cached_property
    def _changed_names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path, page in self.changed.items():
            for key in page.names(path) if page else ():
                names.setdefault(key, []).append(path)
        return names

    @cached_property
    def _changed_folders(self) -> set[str]:
        paths = (path.split("/") for path, page in self.changed.items() if page)
        return {"/".join(parts[:size]) for parts in paths for size in range(1, len(parts))}


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
