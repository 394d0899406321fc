"""What the tool that builds a site decides. The defaults here are those that most tools share."""

import copy
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, Self
from urllib.parse import urlsplit

from docedit.markdown.address import Link, LinkKind
from docedit.sites.data.file import DataFile, language_of
from docedit.sites.entries import Redirect, Redirects, SiteEntry, address_key, is_pattern, other_tables, pattern_of
from docedit.sites.files import Files
from docedit.sites.ids import IdStyle
from docedit.sites.page import Page, without_suffix
from docedit.text.regex import lazy_regex

# A relative link starts from its page's folder, from that page's URL or from `root`; or it is a name that is looked up.
Start = Literal["folder", "url", "root", "name"]
SCRIPT = r"[cm]?[jt]s"
_OLD_ADDRESS = lazy_regex(r"""(?m)^[^\w/\n]*(?:(?:from|source|old)[^\w/\n]+)?(/\w[^\s"'`,:]*)""")


class Generator:
    """One folder of pages. A site with versions or a blog has several, which share a `home`."""

    # A pattern for the name of the file by which it is recognised.
    settings_name = "(?!)"
    # False where pages are read as files, and have no addresses.
    is_site = True
    # The likeliest first.
    id_styles: tuple[IdStyle, ...] = ("github",)
    # Whether code of the project's own makes its heading ids.
    has_own_slugger = False
    # The names of a page that stands for its folder.
    index_names: tuple[str, ...] = ("index", "readme")
    # What follows a route in the address of any other page.
    ending = "/"
    # Whether a page's route may differ from its path, so that a link without a suffix must name the route.
    renames_pages = False
    # Whether it puts the site's base before a link that starts with "/".
    adds_base = True
    # Whether a link to a Markdown file becomes one to its page.
    links_files = True
    # Whether it only swaps that link's suffix, so that `index.md` leads to a README.
    swaps_suffix = False
    # Whether every relative path in a page starts from the folder of the page's file.
    starts_at_file = False
    # Whether a link to a folder's page must end in a slash.
    needs_slash = False
    # Whether a link may lead to a folder that has no page of its own.
    lists_folders = False
    # Whether `[[words]]` is always a link, and whether it may name a page's title.
    reads_wikilinks = reads_titles = False
    # Whether `[text][label]` may be defined by another file or by a plugin.
    shares_references = False
    # Whether a link may give a name, such as `Client.send`, that a plugin looks up.
    looks_names_up = False
    # Whether its settings name no plugin that could add a page or an anchor.
    is_bare = False
    # Whether each id is known on every page.
    shares_ids = False
    # Whether `::: name` stands alone, and opens no block.
    documents_objects = False
    # The key under which a page's front matter lists its old addresses, and whether the settings turn that on.
    alias_key, expects_aliases = "", False
    # Whether a page is built only if it has a title in its front matter.
    needs_title = False
    # Whether a redirect may lead to a place within a page, and whether to another redirect.
    redirects_to_anchors = chains_redirects = True
    # How its navigation gives a page that has neither a suffix nor a slash at its start.
    bare_name_kind: LinkKind = "string"
    # The codes of its languages, the default first. They name folders, or else suffixes as in `page.fr.md`.
    languages: Sequence[str] = ()
    has_language_suffix = False
    # Whether a page that is not translated is served in the first language.
    falls_back = True
    # The folder of that language, where it is not under `root`.
    fallback_root = ""
    # What the paths under `root` start with that it does not build.
    excluded: tuple[str, ...] = ()

    def __init__(self, files: Files, home: str, settings: DataFile) -> None:
        self.files, self.settings = files, settings.settings
        # The folders of its settings and of its pages.
        self.home = self.root = home
        # A page's address is `host`, `base`, `prefix` and its route. None ends in a slash.
        self.host = self.base = self.prefix = ""
        # Its settings, and the other files that hold navigation.
        self.data_files = [settings]
        # The Markdown files that are its navigation.
        self.menu_pages: list[str] = []
        # The folders whose files are served as they are, and those from which a snippet's path starts.
        self.assets: list[str] = []
        self.snippet_roots: list[str] = []
        # The one of its site that has the redirects.
        self.main: Generator = self
        self.configure()

    @classmethod
    def found_in(cls, files: Files) -> Iterator["Generator"]:
        for path in files.named(cls.settings_name):
            if (home := cls.home_of(path, files)) is not None:
                yield from cls(files, home, files.data(path)).parts()

    @classmethod
    def home_of(cls, path: str, files: Files) -> str | None:
        """None if a file of that name belongs to another tool."""
        return posixpath.dirname(path)

    def configure(self) -> None:
        """Sets the attributes from `settings`."""

    def add_settings(self, files: Iterable[DataFile]) -> None:
        """A site may have several files of settings, such as one for each edition."""
        self.data_files += [file for file in files if file not in self.data_files]

    def parts(self) -> Iterator["Generator"]:
        """One for each folder of pages that the site has."""
        yield self

    def part(self, root: str, prefix: str) -> Self:
        other = copy.copy(self)
        other.root, other.prefix = root, prefix
        return other

    def moved(self, new_path: Callable[[str], str]) -> Self:
        """As it is once files and folders have moved."""
        if new_path(self.root) == self.root:
            return self
        other = self.part(new_path(self.root), self.prefix)
        other.home, other.assets = new_path(self.home), list(map(new_path, self.assets))
        return other

    def path(self, name: str) -> str:
        """One that the settings give."""
        return posixpath.normpath(posixpath.join(self.home, name))

    def imported(self, file: DataFile) -> list[DataFile]:
        """The project's scripts and data that a script imports."""
        names = re.findall(r"""(?:\bfrom |\brequire\()["'](\.[^"'\n]+)""", file.text)
        places = (posixpath.normpath(f"{posixpath.dirname(file.path)}/{name}") for name in names)
        paths = (place + ending for place in places for ending in ("", ".js", ".ts", ".mjs", ".cjs", ".json"))
        return [self.files.data(path) for path in paths if path in self.files and language_of(path)]

    def set_url(self, url: str, *folders: str) -> None:
        parts = urlsplit(re.sub(r"[\[\]]", "", url))
        self.host = f"{parts.scheme or 'https'}://{parts.netloc}" if parts.netloc else ""
        self.base = route_of(parts.path, *folders)

    # Addresses

    @property
    def bases(self) -> list[str]:
        """`base`, and any other path under which the same pages are served."""
        return [self.base]

    @property
    def full_bases(self) -> list[str]:
        """All that a full address on the site may start with."""
        name = self.host.partition("//")[2]
        return [f"{scheme}://{name}{base}" for base in self.bases for scheme in ("https", "http") if name]

    def name_of(self, path: str) -> str:
        """From `root`, without the suffix."""
        return without_suffix(path.removeprefix(self.root + "/"))

    def is_index(self, path: str) -> bool:
        return posixpath.basename(self.name_of(self.in_language(path, ""))).lower() in self.index_names

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        """The page's route from `root`. `fields` are those of its front matter."""
        name = self.name_of(self.in_language(path, "") if self.has_language_suffix else path)
        name = posixpath.dirname(name) if self.is_index(path) else name
        language = self.language(path) if self.has_language_suffix else ""
        return name if language in ("", *self.languages[:1]) else f"{language}/{name}"

    def route(self, path: str, page: Page | None) -> str:
        """The page's URL, written as a path under `root`."""
        return posixpath.normpath(self.root + address_key(self.route_name(path, page.fields if page else {})))

    def rerouted(self) -> Iterable[str]:
        """The pages whose routes the settings give, so that nothing in them hints at those."""
        return ()

    def route_in(self, place: str) -> str | None:
        """The route that a link to this path asks for, unless it asks for a file."""
        return self.root + address_key(place.removeprefix(self.root)) if not is_page(place) else None

    def ending_of(self, path: str, page: Page | None) -> str:
        return "/" if self.is_index(path) else self.ending

    def address(self, path: str, page: Page | None) -> str:
        """From the host's root."""
        route = self.route(path, page).removeprefix(self.root)
        return self.base + self.prefix + route + (self.ending_of(path, page) if route else "/")

    def page_id(self, path: str, page: Page | None) -> str:
        """What the navigation calls a page, where that is neither its path nor its route."""
        return self.name_of(path)

    def publishes(self, path: str, page: Page) -> bool:
        """Whether the page has an address of its own."""
        return self.is_site and is_page(path) and page.fields.get("draft") != "true"

    # Links

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        """Where a relative URL may start, the likeliest first."""
        is_route = link.kind == "html" or path.endswith("/") or not posixpath.splitext(path)[1]
        return ("url", "folder") if is_route and not self.starts_at_file else ("folder",)

    def generated(self) -> Iterable[str]:
        """The addresses, from `base`, of what it serves without a Markdown file. They may be patterns."""
        return ()

    def makes(self, source: str, address: str, place: str) -> bool:
        """Whether the build makes what a link asks for, which would otherwise be the file at `place`."""
        return address.startswith(self.base) and bool(self.main.generated_pattern.fullmatch(address[len(self.base) :]))

    def makes_anchor(self, page: Page, link: Link) -> bool:
        """Whether the build gives the page an id that its text does not show."""
        return False

    def makes_label(self, label: str) -> bool:
        """Whether a label that no Markdown page has may be known all the same."""
        return False

    def heading_label(self, path: str, title: str) -> str:
        """The label that the build makes of a heading's words, if any."""
        return ""

    @cached_property
    def generated_pattern(self) -> re.Pattern[str]:
        addresses = ("/sitemap.xml", "*/404.html", "/llms*.txt", *self.generated())
        # The host may serve another application under a folder. A rule for every address is only a last resort.
        rules = (rule for table in self.tables for rule in table.all if rule.item["status"].text == "200")
        addresses += tuple(rule.old.text for rule in rules if re.match(r"/\w", rule.old.text))
        return re.compile("|".join(map(pattern_of, addresses)))

    # Languages

    def language(self, path: str) -> str:
        if self.has_language_suffix:
            code = posixpath.splitext(posixpath.splitext(path)[0])[1][1:]
        else:
            code = path.removeprefix(self.root + "/").rpartition("/")[0].partition("/")[0]
        return code if code in self.languages else ""

    def in_language(self, path: str, language: str) -> str:
        """Where the same page is in another language, or with "" in none."""
        own = self.language(path)
        if own == language:
            return path
        if self.has_language_suffix:
            stem = posixpath.splitext(path)[0]
            return stem.removesuffix(f".{own}") + f".{language}" * bool(language) + path.removeprefix(stem)
        return posixpath.join(self.root, language, path.removeprefix(posixpath.join(self.root, own, "")))

    def counterparts(self, path: str) -> dict[str, str]:
        """Where a file, or a folder with its final slash, would be in each language."""
        codes = ["", *self.languages] if self.has_language_suffix else self.languages
        return {code: self.in_language(path, code) for code in codes}

    # Navigation and redirects

    def menu(self) -> Iterable[SiteEntry]:
        """The strings in `data_files` that are known to name a page or a folder."""
        return ()

    @cached_property
    def has_menu(self) -> bool:
        """Whether a page must be listed to be in the navigation."""
        return bool(self.menu_pages) or any(entry.role == "menu entry" for entry in self.entries)

    def is_listed(self, path: str, page: Page) -> bool:
        """Whether readers reach a page, or need not, though no menu entry names it."""
        return not self.has_menu

    def redirect_tables(self) -> Iterable[Redirects]:
        """Its own. New redirects go into the first."""
        return ()

    @cached_property
    def tables(self) -> list[Redirects]:
        if self.main is not self or not self.is_site:
            return self.main.tables if self.is_site else []
        own = (table for table in self.redirect_tables() if table.node and table.node.kind != "other")
        others = other_tables(self.files, self.home, self.base, self.imported(self.data_files[0]))
        return sorted((*own, *others), key=lambda table: bool(table.new_key))

    @cached_property
    def entries(self) -> list[SiteEntry]:
        entries = list(self.menu())
        for table in self.tables if self.main is self else ():
            for old, new, _ in table.all:
                root = self.root if table.new in ("file", "short") else ""
                if table.new == "relative" and not new.text.startswith("/"):
                    root = posixpath.dirname(posixpath.join(self.root, old.text.partition("#")[0].lstrip("/")))
                if new.kind == "text":
                    kind: LinkKind = "string" if is_pattern(new.text) else "entry"
                    entries.append(SiteEntry(table.file, new, "redirect", kind, root))
        return list({(entry.file, entry.node.span): entry for entry in entries}.values())

    def old_address(self, table: Redirects, redirect: Redirect) -> str:
        """As a key."""
        old = redirect.old.text
        if table.old == "file":
            return address_key(self.address(posixpath.join(self.root, old), None))
        return address_key(old if table.old == "address" else f"{self.base}/{old.lstrip('/')}")

    def redirects(self, address: str) -> bool:
        """Whether one of its tables leads this key on."""
        exact, pattern = self.main.redirected
        return address in exact or bool(pattern.fullmatch(address))

    @cached_property
    def redirected(self) -> tuple[set[str], re.Pattern[str]]:
        olds = {self.old_address(table, one) for table in self.tables for one in table.all if one.leads_on}
        # A rule for every address is only a last resort.
        patterns = (own for own in map(pattern_of, filter(is_pattern, olds)) if not re.fullmatch(own, "/any/page"))
        return olds, re.compile("|".join(patterns) or "(?!)")

    @cached_property
    def redirected_by_scripts(self) -> re.Pattern[str]:
        """Matches the keys of the old addresses in files of redirects that only the site's own code reads."""
        known = {file.path for file in (*self.data_files, *(table.file for table in self.tables))}
        paths = (path for path in self.files.named(r"(?i).*redirect.*", self.home) if path not in known)
        olds = (old for path in paths for old in _OLD_ADDRESS.findall(self.files.text(path)))
        return re.compile("|".join(map(pattern_of, olds)) or "(?!)")

    def alias_address(self, path: str, page: Page, alias: str) -> str:
        """The key of an old address in a page's front matter."""
        if alias.startswith("/"):
            return address_key(self.base + alias)
        beside = posixpath.dirname(address_key(self.address(path, page)))
        return address_key(posixpath.normpath(f"{beside.rstrip('/')}/{alias}"))


def is_page(path: str) -> bool:
    return without_suffix(path) != path and not path.endswith(".html")


def route_of(*parts: str) -> str:
    return "".join(f"/{part.strip('/')}" for part in parts if part.strip("/."))


def filled(pattern: str, values: Mapping[str, str], date: str) -> str:
    """A permalink such as `/:year/:title/`."""
    dated = dict(zip(("year", "month", "day"), re.findall(r"\d+", date), strict=False))
    return re.sub("/+", "/", re.sub(r":([a-z_]+)", lambda name: (dated | dict(values)).get(name[1], ""), pattern))
