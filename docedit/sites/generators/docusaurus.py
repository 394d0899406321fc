"""Docusaurus: its docs in each version and language, its blog and its single pages."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from docedit.markdown.address import Link
from docedit.markdown.anchors import github_slug
from docedit.sites.data.file import DataFile
from docedit.sites.data.tree import ABSENT, Node
from docedit.sites.entries import Redirects, SiteEntry
from docedit.sites.generators.base import SCRIPT, Generator, Start, route_of
from docedit.sites.page import NUMBER_PREFIX, Page


class Docusaurus(Generator):
    settings_name = rf"docusaurus\.config\.{SCRIPT}"
    id_styles = ("docusaurus",)
    renames_pages = True
    ending = ""
    redirects_to_anchors = False
    bare_name_kind = "id"
    # Which plugin has these pages: "docs", "blog" or "pages".
    _content = "docs"
    _sidebars: DataFile | None = None

    def configure(self) -> None:
        # Of several that a script chooses from, the shorter ones are for previews.
        bases = (node.text for node in self.settings["baseUrl"].walk() if re.fullmatch("/.*/", node.text))
        self.set_url(self.settings["url"].text, max(bases, key=len, default=self.settings["baseUrl"].text))
        self.ending = "/" if self.settings["trailingSlash"].is_true else ""
        self.assets = [self.path(name) for name in self.settings["staticDirectories"].texts() or ["static"]]
        self.root, self.prefix = self.path("docs"), "/docs"
        self._parts: list[Docusaurus] = []
        # Where these pages are in each language. They are written in "".
        self._roots: dict[str, str] = {}

    def parts(self) -> Iterator[Generator]:
        for content in ("docs", "blog", "pages"):
            for options in self._instances(content):
                self._add_parts(content, options)
        for part in self._parts:
            part.main = self._parts[0]
        return iter(self._parts)

    def _instances(self, content: str) -> list[Node]:
        """The options of the preset's plugin, and of each further one."""
        presets = (node for node in self.settings["presets"].find(content) if node.holder.holder.kind == "list")
        preset = next(presets, ABSENT)
        return [*([] if preset.is_false else [preset]), *self._plugins(f"content-{content}")]

    def _plugins(self, name: str) -> list[Node]:
        pairs = (plugin.items for plugin in self.settings["plugins"].walk() if plugin.kind == "list")
        return [pair[1] for pair in pairs if len(pair) == 2 and any(one.text.endswith(name) for one in pair[0].walk())]

    def _add_parts(self, content: str, options: Node) -> None:
        id, is_pages = options["id"].text.replace("default", ""), content == "pages"
        root = self.path(options["path"].text or ("src/pages" if is_pages else content))
        prefix = route_of(options["routeBasePath"].text if options["routeBasePath"] else "" if is_pages else content)
        translated = f"docusaurus-plugin-content-{content}" + f"-{id}" * bool(id)
        if content != "docs":
            self._add_languages(content, root, prefix, translated, None)
            return
        own = self.path(f"{id}_" if id else ".") + "/" * (not id)
        releases = self.files.data(f"{own}versions.json")
        self.data_files.append(releases)
        released = [] if options["disableVersioning"].is_true else releases.root.texts()
        last = options["lastVersion"].text or next(iter(released), "current")
        # A release that is no longer listed is not built, but its pages still have routes.
        kept = (path.split("/version-", 1)[-1].partition("/")[0] for path in self.files.under(f"{own}versioned_docs"))
        for version in dict.fromkeys(("current", *released, *kept)):
            given, usual = options["versions"][version]["path"], "next" if version == "current" else version
            route = route_of(prefix, given.text if given else "" if version == last else usual)
            if version == "current":
                self._add_languages(content, root, route, f"{translated}/current", self._sidebars_file(options))
            else:
                name = f"version-{version}"
                sidebars = self.files.data(f"{own}versioned_sidebars/{name}-sidebars.json")
                self._add_languages(content, f"{own}versioned_docs/{name}", route, f"{translated}/{name}", sidebars)

    def _sidebars_file(self, options: Node) -> DataFile | None:
        given = (self.path(node.text) for node in options["sidebarPath"].walk() if node.text)
        usual = (path for path in self.files.named(rf"sidebars\.(?:{SCRIPT}|json)", self.home) if not options["id"])
        return next((self.files.data(path) for path in (*given, *usual) if path in self.files), None)

    def _add_languages(self, content: str, root: str, prefix: str, translated: str, sidebars: DataFile | None) -> None:
        settings = self.settings["i18n"]
        locales = (code for code in settings["locales"].texts() if code != settings["defaultLocale"].text)
        roots = {"": root} | {code: self.path(f"i18n/{code}/{translated}") for code in locales}
        for code, folder in roots.items():
            part = self.part(folder, prefix)
            part.base, part.languages = route_of(self.base, code), list(roots)
            part._roots, part._content = roots, content
            part._sidebars = None if code else sidebars
            part.data_files = [*self.data_files, *filter(None, [sidebars])]
            self._parts.append(part)

    def is_index(self, path: str) -> bool:
        *folders, name = self.name_of(path).split("/")
        return name.lower() in self.index_names or (self._content == "docs" and [name] == folders[-1:])

    def page_id(self, path: str, page: Page | None) -> str:
        *folders, name = (NUMBER_PREFIX.sub("", part) for part in self.name_of(path).split("/"))
        return "/".join((*folders, page.fields.get("id", name) if page else name))

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        slug, name = fields.get("slug", ""), self.name_of(path)
        if slug.startswith("/") or (slug and self._content != "docs"):
            return slug
        if self._content != "docs":
            name = re.sub(r"(?:\A|/)index\Z", "", name)
            dated = r"\A(.*)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?"
            return re.sub(dated, r"\2/\3/\4/\1", name) if self._content == "blog" else name
        *folders, name = (NUMBER_PREFIX.sub("", part) for part in name.split("/"))
        return "/".join((*folders, slug or ("" if self.is_index(path) else fields.get("id", name))))

    def ending_of(self, path: str, page: Page | None) -> str:
        slug = page.fields.get("slug") if page else None
        is_folder = slug.endswith("/") if slug else self._content == "docs" and self.is_index(path)
        return "/" if is_folder and not self.settings["trailingSlash"] else self.ending

    def publishes(self, path: str, page: Page) -> bool:
        return super().publishes(path, page) and "/_" not in path.removeprefix(self.root)

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        starts = super().starts(source, link, path)
        return starts if path.startswith(".") else (*starts, "root")

    def language(self, path: str) -> str:
        return next((code for code, root in self._roots.items() if f"{path}/".startswith(root + "/")), "")

    def in_language(self, path: str, language: str) -> str:
        own = self._roots.get(self.language(path), self.root)
        return self._roots.get(language, own) + path.removeprefix(own) if f"{path}/".startswith(own + "/") else path

    def generated(self) -> Iterator[str]:
        yield "/search"
        for part in self._parts:
            if part._content == "pages":
                scripts = self.files.named(r".*\.[jt]sx?", part.root)
                yield from (part.prefix + posixpath.splitext(path.removeprefix(part.root))[0] for path in scripts)
            elif any(self.files.under(part.root)):
                yield f"{part.prefix}/tags/*"
                lists = ("", "/archive", "/authors/*", "/page/*", "/rss.xml", "/atom.xml", "/feed.json")
                yield from (part.prefix + route for route in lists if part._content == "blog")
                yield from (part.prefix + route for route in part._category_routes())

    def _category_routes(self) -> Iterator[str]:
        for file in self._menu_files():
            for link in file.root.find("link"):
                if link["type"].text == "generated-index":
                    label = link.holder["label"].text or NUMBER_PREFIX.sub("", file.path.split("/")[-2])
                    yield route_of(link["slug"].text or f"category/{github_slug(label)}")

    def _menu_files(self) -> list[DataFile]:
        categories = self.files.named(r"_category_\.(?:json|ya?ml)", self.root)
        sidebars = [self._sidebars, *self.imported(self._sidebars)] if self._sidebars else []
        return [*sidebars, *map(self.files.data, categories)]

    def menu(self) -> Iterator[SiteEntry]:
        for file in self._menu_files():
            for node in file.root.strings():
                if any(outer.name in ("customProps", "keywords") for outer in node.above()):
                    continue
                is_category = "/_category_." in file.path
                if node.name == "dirName":
                    yield SiteEntry(file, node, kind="folder", root=self.root)
                elif node.name == "href":
                    yield SiteEntry(file, node, "link")
                elif node.name == "id" and is_category and "/" not in node.text:
                    yield SiteEntry(file, node, "link", "id", posixpath.dirname(file.path))
                elif node.name == "id" or (node.holder.kind == "list" and not is_category):
                    # An old release's ids start with the name of its folder.
                    above, name = posixpath.split(self.root)
                    is_old = name.startswith("version-") and node.text.startswith(f"{name}/")
                    yield SiteEntry(file, node, kind="id", root=above if is_old else self.root)
        if self.main is self:
            # A document's id is sought in the version that readers get first.
            with_sidebars = (part for part in self._parts if part._sidebars)
            first = min(with_sidebars, key=lambda part: len(part.prefix), default=self)
            for node in self.settings["themeConfig"].strings():
                if node.name in ("to", "href"):
                    yield SiteEntry(self.data_files[0], node, "link")
                elif node.name == "docId" and not node.holder["docsPluginId"]:
                    yield SiteEntry(self.data_files[0], node, "link", "id", first.root)

    def is_listed(self, path: str, page: Page) -> bool:
        return not self._sidebars or super().is_listed(path, page)

    def redirect_tables(self) -> Iterator[Redirects]:
        for options in self._plugins("client-redirects"):
            node, new_key = (options["redirects"], "") if options["redirects"] else (options, "redirects")
            yield Redirects(self.data_files[0], node, "route", "route", ("from", "to"), new_key)
