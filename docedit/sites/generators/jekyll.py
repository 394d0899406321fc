"""Jekyll, and so GitHub Pages."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from docedit.markdown.address import Link, LinkKind
from docedit.sites.data.file import DataFile
from docedit.sites.entries import SiteEntry
from docedit.sites.files import Files
from docedit.sites.generators.base import Generator, Start, filled, is_page
from docedit.sites.page import Page

_IN_COLLECTION = re.compile(r"/_[\w-]+/.*/index\.md\Z")
_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title:output_ext",
}


class Jekyll(Generator):
    settings_name = r"_config\.(?:ya?ml|toml)"
    id_styles = ("kramdown", "github")
    renames_pages = needs_title = True
    has_menu = False
    alias_key = "redirect_from"

    @classmethod
    def home_of(cls, path: str, files: Files) -> str | None:
        """Hexo's settings have the same name."""
        return None if re.search("(?m)^(?:source_dir|public_dir):", files.text(path)) else posixpath.dirname(path)

    def configure(self) -> None:
        self.root = self.path(self.settings["source"].text)
        self.set_url(self.settings["url"].text, self.settings["baseurl"].text)
        self.excluded = tuple(posixpath.normpath(f"{self.root}/{name}") for name in self.settings["exclude"].texts())
        self.snippet_roots = [f"{self.root}/_includes"]
        self.expects_aliases = any("jekyll-redirect-from" in self.settings[key].texts() for key in ("plugins", "gems"))
        # A link to a file needs a plugin. GitHub Pages has that, and needs no Gemfile.
        gems = self.files.text(self.path("Gemfile")) or "github-pages"
        self.links_files = bool(re.search("github-pages|relative-links", gems + self.data_files[0].text))
        style = self.settings["permalink"].text or "date"
        self._posts = _STYLES.get(style, style)
        self.ending = "/" if self._posts.endswith("/") else ".html" if self._posts.endswith(":output_ext") else ""

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        name = self.name_of(path)
        inside = re.fullmatch(r"(?:(.*)/)?_([\w-]+)/(.*)", name)
        above, collection, rest = inside.groups("") if inside else ("", "", name)
        pattern = self._posts if collection == "posts" else f"/:collection/:path{self.ending}"
        if not collection and self.is_index(path):
            pattern = f"/{posixpath.dirname(name)}/"
        pattern = self.settings["collections"][collection]["permalink"].text or pattern
        for default in self.settings["defaults"].items:
            scope = default["scope"]
            if name.startswith(scope["path"].text.strip("./")) and scope["type"].text in ("", collection or "pages"):
                pattern = default["values"]["permalink"].text or pattern
        title = re.sub(r"\A\d{4}-\d\d-\d\d-", "", posixpath.basename(rest))
        date, title = posixpath.basename(rest).removesuffix(title), fields.get("slug") or title
        categories = f"{above} {fields.get('categories', '')} {fields.get('category', '')}".lower().split()
        values = dict.fromkeys(("title", "slug", "name", "basename"), title) | {"collection": collection, "path": rest}
        values |= {"categories": "/".join(dict.fromkeys(categories)), "output_ext": ".html"}
        return filled(fields.get("permalink", pattern), values, fields.get("date", date))

    def ending_of(self, path: str, page: Page | None) -> str:
        permalink = self.route_name(path, page.fields if page else {})
        return "/" if permalink.endswith(("/", "/index.html")) else ".html" * permalink.endswith(".html")

    def publishes(self, path: str, page: Page) -> bool:
        folders = re.findall(r"/_([\w-]+)", path.removeprefix(self.root))
        is_built = all(name == "posts" or self.settings["collections"][name]["output"].is_true for name in folders)
        return super().publishes(path, page) and is_built and page.fields.get("published") != "false"

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        # The same file is often read on GitHub too.
        return ("folder",) if is_page(path) else ("url", "folder")

    def generated(self) -> Iterator[str]:
        yield from ("/feed.xml", "/feed/*", "/robots.txt")
        # A permalink may give a collection's first page a folder that its file's path does not show.
        yield from (self.route_name(path, {}) for path in self.files.under(self.root) if _IN_COLLECTION.search(path))
        for path in self.files.named(r".*\.(?:html|xml|s[ac]ss)", self.root):
            front = DataFile.of_front_matter(self.files.text(path)).settings
            yield from front[self.alias_key].texts()
            if front:
                yield self.route_name(path, {field.name: field.text for field in front.items})
                yield re.sub(r"\.s[ac]ss\Z", ".css", path.removeprefix(self.root))

    def menu(self) -> Iterator[SiteEntry]:
        """Themes keep it in the settings or in data files, under keys of their own."""
        for file in (*self.data_files, *map(self.files.data, self.files.named(r".*\.ya?ml", f"{self.root}/_data"))):
            is_menu = re.search("nav|menu|sidebar|toc", posixpath.basename(file.path))
            for node in file.root.strings():
                if node.name in ("url", "link", "href", "path") and node.holder.holder.kind == "list":
                    kind: LinkKind = "entry" if node.text.startswith("/") else "string"
                    yield SiteEntry(file, node, "menu entry" if is_menu else "link", kind)
