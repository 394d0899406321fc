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
        if any(own.makes_anchor(page, link) for page in parts):
            return None
        if own.has_own_slugger and any(has_heading_worded(page, link) for page in parts):
            return None
    # In a page with sections of its own, an id like theirs is more likely one of them that has gone.
    is_plain = [heading.start not in page.inclusions for page in parts for heading in page.headings]
    is_like_own = len(is_plain) > 2 and all(is_plain) and re.fullmatch("[a-z0-9-]+", link.parts.fragment)
    return None if not is_like_own and takes_in_text(site, target.path) else "missing anchor"


def has_heading_worded(page: Page, link: Link) -> bool:
    """Whether a heading without an id of its own differs from the link's fragment only in case and punctuation."""
    words = comparable(link.decoded(link.parts.fragment), "obsidian")
    return any(not heading.id and comparable(heading.title, "obsidian") == words for heading in page.headings)


def takes_in_text(site: Site, path: str) -> bool:
    """Whether the build adds text to a page that cannot be read here, and that may have anchors."""
    parts = list(site.with_included(path))
    targets = (site.resolve(own, link) for own, page in parts for link in page.includes)
    is_unread = (not target or target.missing or target.path.endswith((".html", ".txt", ".rst")) for target in targets)
    return any(page.inclusions for _, page in parts) or any(is_unread)


def _is_built(site: Site, source: str, link: Link, target: Target) -> bool:
    """Whether git ignores the file or has not fetched it, the generator makes it, or a redirect serves its address."""
    path, generator = link.decoded(link.parts.path), site.reader(source, link)
    places = {target.path}
    if generator.is_site and path.startswith("/"):
        # Several folders may be served at one address.
        served = (start for start in site.starts(source, link, path) if path.startswith(start[0].prefix))
        for form, folder in served:
            # That git ignores all the assets says nothing of a page's address.
            if folder not in generator.assets or "." in path or not site.files.is_ignored(f"{folder}/any"):
                places.add(posixpath.normpath(f"{folder}/{path.removeprefix(form.prefix)}"))
    sources = {without_suffix(place) + ending for place in places for ending in (".md", ".mdx", "/index.md")}
    sources -= {without_suffix(target.path) + "/index.md"} if is_page(path) else set()
    if target.form.start != "name" and any(map(site.files.is_ignored, {target.path, *sources})):
        return True
    submodules = re.findall(r"(?m)^\s*path *= *(.*\S)", site.files.text(f"{site.root}/.gitmodules"))
    if any(
        target.path.startswith(f"{site.root}/{own}/") and not site.is_folder(f"{site.root}/{own}") for own in submodules
    ):
        return True
    # A bundler's alias, as in `@assets/a.png`, may stand for any folder.
    if generator.is_site and re.match(r"(?!@site/)[@~][\w-]*/", path):
        ending = "/" + path.partition("/")[2]
        return any(file.endswith(ending) for file in site.named(name_key(ending)))
    if link.kind in URL_KINDS and site.owner(source).main.redirected_by_scripts.fullmatch(address_key(path)):
        return True
    is_name = "/" not in path and not _FILE_SUFFIX.search(path) and ("-" not in path or "." in path)
    if generator.looks_names_up and link.kind in URL_KINDS and is_name:
        return True
    if not generator.is_site or link.kind in ("include", "snippet", "import"):
        # GitHub's own pages lie above the project.
        inside = posixpath.dirname(source).removeprefix(site.root).lstrip("/")
        return generator.makes(source, "/" + posixpath.normpath(posixpath.join(inside, path)), target.path)
    holder = site.generator(target.path + "/")
    # A built page outside the site's folder belongs to another site on the same host.
    if path.startswith("../") and path.endswith(".html") and holder.main is not generator.main:
        return True
    keys = address_keys(site, source, link, target)
    # A rule for any name at all says nothing of a folder that has files of its own.
    has_files = site.is_folder(posixpath.dirname(target.path))
    keys_made = (key for key in keys if generator.makes(source, key, target.path))
    if any(not has_files or not generator.makes(source, key + "-other", target.path) for key in keys_made):
        return True
    # A generator that is given a page's file looks for that file, whatever is redirected.
    is_route = link.kind in ROUTE_KINDS and not is_page(path) and not link.root
    return is_route and any(is_redirected(site, source, key) for key in keys)


def address_keys(site: Site, source: str, link: Link, target: Target) -> set[str]:
    """Those that a link to a missing file may ask the host for."""
    path, holder = link.decoded(link.parts.path), site.generator(target.path + "/")
    route = without_suffix(target.path).removeprefix(holder.root)
    addresses = {holder.base + holder.prefix + route} if holder.is_site else set()
    addresses |= {path, site.reader(source, link).base + path} if path.startswith("/") else set()
    return set(map(address_key, addresses))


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
