"""A project's pages taken together: where a link leads."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from docedit.markdown.address import URL_KINDS, Link
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.generators import Generator
from docedit.sites.ids import IdStyle
from docedit.sites.page import Page, is_index, name_key, without_suffix
from docedit.text.regex import lazy_regex

LinkFault = Literal["missing file", "missing anchor", "undefined reference"]

_INDEX_FILES = ("index.md", "index.mdx", "index.qmd", "README.md", "README.mdx", "readme.md", "_index.md")
# What else MyST's {doc} and an import may leave out.
_OTHER_SUFFIXES = {"document": (".rst", ".ipynb"), "import": (".js", ".jsx", ".ts", ".tsx")}
_LOCALE = lazy_regex(r"/[a-z]{2}(?:-[a-zA-Z]{2,4})?/")
# Browsers and Starlight know these on every page.
_TOP = ("top", "_top")


class Form(NamedTuple):
    """How a link names its file, so that another can be named in the same way."""

    # It starts from the linking page's folder, from that page's URL, or from `root`; or it is a name that is looked up.
    start: Literal["folder", "url", "root", "name", "page", "label"]
    # It gives the file's path, that path without the suffix or as a folder, or the page's route.
    naming: Literal["file", "short", "route"] = "file"
    root: str = ""
    # What stands for `root` in the link.
    prefix: str = ""


class Target(NamedTuple):
    path: str
    form: Form
    # The index among the page's anchors.
    anchor: int | None = None
    id_style: IdStyle = "github"
    # What is not there. For a missing file, `path` is where it would be.
    missing: Literal["file", "anchor"] | None = None
    # The path that the link names, where that leads to `path` through a symbolic link.
    alias: str = ""


@dataclass(frozen=True)
class Site:
    root: str
    generators: Sequence[Generator]
    # None for a path that is no page.
    stored_page: Callable[[str], Page | None]
    # The paths of the pages and other files that have this key among their names.
    stored_names: Callable[[str], Sequence[str]]
    # Whether a file or folder is there.
    is_stored: Callable[[str], bool]
    # The real path of each symbolic link to a file or folder of the project.
    symlinks: Mapping[str, str] = field(default_factory=dict)
    # Pages that differ from the stored ones. None is a page that is gone.
    changed: Mapping[str, Page | None] = field(default_factory=dict)
    _changed_names: dict[str, list[str]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        for path, page in self.changed.items():
            for key in page.names(path) if page else ():
                self._changed_names.setdefault(key, []).append(path)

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

    def generator(self, path: str) -> Generator:
        """That of the site which a page belongs to."""
        for generator in self.generators:
            if path.startswith(generator.root + "/"):
                return generator
        docs = posixpath.join(self.root, "docs")
        return Generator("unknown", docs if path.startswith(docs + "/") else self.root)

    def route(self, path: str) -> str:
        return self.generator(path).route(path, self.page(path))

    def url_folder(self, source: str) -> str:
        """Where a relative URL in this page starts."""
        generator = self.generator(source)
        if not generator.renames_pages:
            return posixpath.dirname(source) if is_index(source) else without_suffix(source)
        route = self.route(source)
        return route if generator.folder_urls or is_index(source) else posixpath.dirname(route)

    def resolve(self, source: str, link: Link) -> Target | None:
        """Where a link in the page `source` leads. None if it is not local."""
        if not link.is_local:
            return None
        parts = link.parts
        path, fragment = link.decoded(parts.path), link.decoded(parts.fragment)
        target = self._find_file(source, link, path) if path else Target(source, Form("page"))
        if (real := self.real(target.path)) != target.path:
            target = target._replace(path=real, alias=target.path)
        if target.missing:
            return (
                self._find_label(source, path) if link.kind in ("markdown", "document") and not fragment else None
            ) or target
        if link.kind == "label":
            return self._find_label(source, fragment) or Target(source, Form("label"), missing="anchor")
        page = self.page(target.path)
        if not fragment or page is None:
            return target
        generator = self.generator(target.alias or target.path)
        for style in ("obsidian", "github") if link.kind == "wiki" else generator.id_styles:
            anchor = page.find(fragment, style, link.reading)
            if anchor is not None:
                return target._replace(anchor=anchor, id_style=style)
        if fragment in _TOP or fragment.startswith((":~:", "fn:", "fnref:")):
            return target
        return (None if path else self._find_label(source, fragment)) or target._replace(missing="anchor")

    def fault(self, source: str, link: Link) -> LinkFault | None:
        """How a link of the page `source` is broken, if it is."""
        generator = self.generator(source)
        if link.kind == "undefined":
            return None if generator.shares_references else "undefined reference"
        # A site without a root is one page with no project.
        if not self.root and (link.parts.path or link.kind == "label"):
            return None
        target = self.resolve(source, link)
        if target is None or not target.missing:
            return None
        # Elsewhere, double brackets may be plain text.
        if link.kind == "wiki" and generator.name not in ("obsidian", "unknown"):
            return None
        if target.missing == "file":
            return "missing file"
        # In Sphinx it may be an object of a program, a term of the glossary or a label of another self.
        if generator.name == "sphinx" and not link.parts.path and re.search("[.: ]", link.parts.fragment):
            return None
        page = self.page(target.path)
        return None if link.kind != "label" and page and page.inclusions else "missing anchor"

    def _find_file(self, source: str, link: Link, path: str) -> Target:
        places = [
            (form, posixpath.normpath(posixpath.join(folder, path.removeprefix(form.prefix).lstrip("/"))))
            for form, folder in self._starts(source, link, path)
        ]
        for form, place in places:
            if found := self._at(place, link, source):
                return Target(found[0], form._replace(naming=found[1]))
        if link.kind == "wiki" or (link.kind in URL_KINDS and self.generator(source).name == "obsidian"):
            if named := self._by_name(source, path):
                return Target(named, Form("name", "file" if named.lower().endswith(path.lower()) else "short"))
            return Target(path, Form("name"), missing="file")
        form, place = places[0]
        return Target(place, form, missing="file")

    def _starts(self, source: str, link: Link, path: str) -> Iterator[tuple[Form, str]]:
        """Each folder that the path may start from, the likeliest first."""
        generator, folder = self.generator(source), posixpath.dirname(source)
        if path.startswith(("/", "@site/")):
            for root, prefix in self._roots(source, generator):
                if (path + "/").startswith(prefix):
                    yield Form("root", root=root, prefix=prefix), root
            yield Form("root", root=self.root, prefix="/"), self.root
            return
        if link.kind == "wiki" and not path.startswith(("./", "../")):
            return
        starts = [(Form("folder"), folder)]
        if link.kind in URL_KINDS and generator.name not in ("sphinx", "obsidian"):
            is_url = link.kind == "html" or path.endswith("/") or not posixpath.splitext(path)[1]
            if link.kind == "html" and generator.folder_urls:
                # The generator leaves HTML as it is, so only the browser reads this address.
                starts = [(Form("url"), self.url_folder(source))]
            elif is_url and (generator.folder_urls or generator.renames_pages):
                starts.insert(0, (Form("url"), self.url_folder(source)))
            elif is_url and generator.name == "unknown":
                is_page_url = path.endswith("/") and not self.is_stored(posixpath.normpath(f"{folder}/{path}"))
                starts.insert(0 if is_page_url else 1, (Form("url"), self.url_folder(source)))
        yield from starts
        if generator.name in ("docusaurus", "obsidian") and not path.startswith("."):
            yield Form("root", root=generator.root), generator.root

    def _roots(self, source: str, own: Generator) -> Iterator[tuple[str, str]]:
        """Each folder that may be the root of the site, and what stands for it in a link."""
        for generator in dict.fromkeys((own, *self.generators)):
            yield generator.root, generator.base + "/"
            if generator.renames_pages:
                assets = f"{generator.home}/{'public' if generator.name == 'starlight' else 'static'}"
                yield from ((assets, "/"), (assets, generator.base + "/"), (generator.home, "@site/"))
                yield f"{generator.home}/src/pages", "/"
            yield generator.root, "/"
        if own.name == "starlight" and (locale := _LOCALE.match(source, len(own.root))):
            # A page that is not translated is served in the first language.
            yield from ((root, own.base + locale[0]) for root in (own.root, f"{own.root}/en"))
        folder = source
        while folder.startswith(self.root + "/"):
            folder = posixpath.dirname(folder)
            yield from ((folder, "/"), (f"{folder}/static", "/"), (f"{folder}/public", "/"))
        yield f"{self.root}/docs", "/"

    def _at(self, place: str, link: Link, source: str) -> tuple[str, Literal["file", "short", "route"]] | None:
        """The file that this path stands for."""
        if self.page(place):
            return place, "file"
        if self.real(place) in self.changed:
            return None
        stem = place.removesuffix(".html")
        by_route = link.kind in URL_KINDS and without_suffix(stem) == stem
        if by_route and self.generator(place + "/").renames_pages:
            if routed := self._by_route(stem):
                return routed, "route"
        elif link.kind != "file":
            paths = (*(stem + suffix for suffix in MARKDOWN_SUFFIXES), *(f"{stem}/{name}" for name in _INDEX_FILES))
            if short := next(filter(self.page, paths), None):
                return short, "short"
            if by_route and self.generator(source).name == "unknown" and (routed := self._by_route(stem)):
                return routed, "route"
        # A name that macOS has stored may differ in its Unicode form.
        names = dict.fromkeys((place, unicodedata.normalize("NFC", place), unicodedata.normalize("NFD", place)))
        if stored := next(filter(self.is_stored, names), None):
            return stored, "file"
        others = (place + suffix for suffix in _OTHER_SUFFIXES.get(link.kind, ()))
        return (place, "file") if any(map(self.is_stored, others)) else None

    def named(self, key: str) -> list[str]:
        stored = [path for path in self.stored_names(key) if path not in self.changed]
        return stored + self._changed_names.get(key, [])

    def _by_route(self, route: str) -> str | None:
        paths = self.named(name_key(route))
        if route == self.generator(route + "/").root:
            paths += self.named("") + self.named("index")
        return next((path for path in paths if self.page(path) and self.route(path) == route), None)

    def _by_name(self, source: str, name: str) -> str | None:
        """As in Obsidian: a path from the vault's root, else the nearest file whose path ends so."""
        ending = _folded("/" + name)
        root = self.generator(source).root
        found = [
            path
            for path in self.named(name_key(name))
            if _folded(path).endswith(ending) or (_folded(without_suffix(path)).endswith(ending) and self.page(path))
        ]

        def distance(path: str) -> tuple[bool, int, int, str]:
            is_exact = _folded(root) + ending in (_folded(path), _folded(without_suffix(path)))
            return not (is_exact and "/" in name), -len(posixpath.commonpath((source, path))), path.count("/"), path

        return min(found, key=distance, default=None)

    def _find_label(self, source: str, label: str) -> Target | None:
        """Sphinx knows every id on every page. Where the generator is unknown, only MyST's own labels count."""
        generator = self.generator(source).name
        if generator not in ("sphinx", "unknown"):
            return None
        for path in self.named(name_key(label)):
            page = self.page(path)
            for index, anchor in enumerate(page.anchors if page else ()):
                if (anchor.kind == "label" or generator == "sphinx") and anchor.id.lower() == label.lower():
                    return Target(path, Form("label"), index)
        return None


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
