"""Whether a link is broken. One that leads to no file may still work once the site is built."""

import posixpath
import re
from typing import Literal
from urllib.parse import urljoin

from docedit.markdown.address import ROUTE_KINDS, URL_KINDS, Link
from docedit.sites.entries import address_key
from docedit.sites.generators.base import is_page
from docedit.sites.ids import comparable
from docedit.sites.page import Page, name_key, without_suffix
from docedit.sites.site import Site, Target
from docedit.text.regex import lazy_regex

LinkFault = Literal["missing file", "missing anchor", "undefined reference"]

_FILE_SUFFIX = lazy_regex(r"(?i)\.(?:md\w?|rst|html|ipynb|png|jpe?g|gif|svg|webp|pdf|txt|zip|json|ya?ml|toml|py)\Z")
_OF_SAMPLES = lazy_regex(
    r"/(?:node_modules|vendor|third[_-]party|_*(?:tests?|fixtures?|snapshots)_*|test-?data|testsuite"
    r"|templates?|archetypes|layouts)/(?!README\.md\Z)"
)


def fault(site: Site, source: str, link: Link) -> LinkFault | None:
    """A link may be meant for a page that includes its text, or that is a symbolic link to its file."""
    if not (found := _fault_on_page(site, source, link)):
        return None
    others = (*site.includers(source), *(alias for alias, real in site.symlinks.items() if real == source))
    return found if all(_fault_on_page(site, other, link) for other in others) else None


def is_sample(site: Site, path: str, folder: str) -> bool:
    """Whether a file under `folder` is test data, a template or another project's, whose faults nobody will mend."""
    found = _OF_SAMPLES.search(path, len(folder))
    if not found or "node_modules" in found[0]:
        return bool(found)
    # A section of the documentation may have such a name.
    if (generator := site.generator(path)).is_site:
        return len(generator.root) > found.start()
    return bool(site.generators) or not re.search(r"/docs?/", path[len(site.root) : found.start() + 1])


def shares_definitions(site: Site, source: str) -> bool:
    """Whether a page includes other text or is included, so that a definition and its use may be in two files."""
    parts = [page for _, page in site.with_included(source)]
    return bool(site.includers(source) or parts[1:] or any(page.inclusions for page in parts))


def _fault_on_page(site: Site, source: str, link: Link) -> LinkFault | None:
    generator = site.generator(source)
    if link.kind == "undefined":
        return None if generator.shares_references or shares_definitions(site, source) else "undefined reference"
    # A site without a root is one page with no project.
    if not site.root and (link.parts.path or link.kind == "label"):
        return None
    # A full address leads to the site as it was published, which may be another release.
    target = site.resolve(source, link) if link.is_local and link.kind != "string" else None
    if target is None or not target.missing:
        return None
    # Elsewhere, double brackets and an at sign may be plain text.
    if link.kind == "wiki" and not generator.reads_wikilinks:
        return None
    if link.kind == "label":
        is_label = generator.shares_ids or not link.address.startswith("sec-")
        return "missing anchor" if is_label and not generator.makes_label(link.address) else None
    is_above = target.form.start == "url" and not target.path.startswith(generator.root + "/")
    if is_above and generator.is_site and not generator.base:
        # A browser passes over each `../` that would lead above the host's root.
        address = urljoin(f"//host{site.address(source)}", link.address).removeprefix("//host")
        if not fault(site, source, link._replace(address=address)):
            return None
    if target.missing == "file":
        return None if _is_built(site, source, link, target) else "missing file"
    parts = [page for _, page in site.with_included(target.path)]
    for own in {generator, site.generator(target.path)}:
        if any(page.inclusions or own.makes_anchor(page, link) for page in parts):
            return None
        if own.has_own_slugger and any(has_heading_worded(page, link) for page in parts):
            return None
    return None if _includes_unread(site, target.path) else "missing anchor"


def has_heading_worded(page: Page, link: Link) -> bool:
    """Whether a heading without an id of its own differs from the link's fragment only in case and punctuation."""
    words = comparable(link.decoded(link.parts.fragment), "obsidian")
    return any(not heading.id and comparable(heading.title, "obsidian") == words for heading in page.headings)


def _includes_unread(site: Site, path: str) -> bool:
    """Whether a page takes in text that may have anchors, and is not there or is no Markdown."""
    targets = (site.resolve(own, link) for own, page in site.with_included(path) for link in page.includes)
    return any(not target or target.missing or target.path.endswith((".html", ".txt", ".rst")) for target in targets)


def _is_built(site: Site, source: str, link: Link, target: Target) -> bool:
    """Whether git ignores the file, the generator makes it, or a redirect serves its address."""
    path, generator = link.decoded(link.parts.path), site.reader(source, link)
    stem, places = without_suffix(target.path), {target.path}
    if generator.is_site and path.startswith("/"):
        # Several folders may be served at one address.
        served = (start for start in site.starts(source, link, path) if path.startswith(start[0].prefix))
        places.update(posixpath.normpath(f"{folder}/{path.removeprefix(form.prefix)}") for form, folder in served)
    sources = {without_suffix(place) + ending for place in places for ending in (".md", ".mdx", "/index.md")}
    if target.form.start != "name" and any(map(site.files.is_ignored, {target.path, *sources})):
        return True
    # A bundler's alias, as in `@assets/a.png`, may stand for any folder.
    if generator.is_site and re.match(r"(?!@site/)[@~][\w-]*/", path):
        ending = "/" + path.partition("/")[2]
        return any(file.endswith(ending) for file in site.named(name_key(ending)))
    if link.kind in URL_KINDS and site.owner(source).main.redirected_by_scripts.fullmatch(address_key(path)):
        return True
    if generator.looks_names_up and link.kind in URL_KINDS and "/" not in path and not _FILE_SUFFIX.search(path):
        return True
    if not generator.is_site or link.kind in ("include", "snippet", "import"):
        # GitHub's own pages lie above the project.
        inside = posixpath.dirname(source).removeprefix(site.root).lstrip("/")
        return generator.makes(source, "/" + posixpath.normpath(posixpath.join(inside, path)), target.path)
    holder = site.generator(target.path + "/")
    # A built page outside the site's folder belongs to another site on the same host.
    if path.startswith("../") and path.endswith(".html") and holder.main is not generator.main:
        return True
    addresses = {holder.base + holder.prefix + stem.removeprefix(holder.root)} if holder.is_site else set()
    addresses |= {path, generator.base + path} if path.startswith("/") else set()
    keys = set(map(address_key, addresses))
    if any(generator.makes(source, key, target.path) for key in keys):
        return True
    # A generator that is given a page's file looks for that file, whatever is redirected.
    is_route = link.kind in ROUTE_KINDS and not is_page(path) and not link.root
    return is_route and any(is_redirected(site, source, key) for key in keys)


def is_redirected(site: Site, near: str, address: str) -> bool:
    """Whether the site of the file `near` leads this key on, by a table or by a page's front matter."""
    if site.owner(near).redirects(address):
        return True
    for path in site.named(name_key(address)):
        page, generator = site.page(path), site.generator(path)
        aliases = page.aliases if page and generator.alias_key else ()
        if page and any(generator.alias_address(path, page, alias) == address for alias in aliases):
            return True
    return False
