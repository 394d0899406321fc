"""Writes a link anew for a target that has moved, in the style that the link had."""

import posixpath
import re
from collections.abc import Iterator

from docedit.markdown.address import ROUTE_KINDS, Link
from docedit.markdown.anchors import github_slug
from docedit.sites.generators.base import is_page
from docedit.sites.page import is_index, without_suffix
from docedit.sites.site import Site, Target
from docedit.sites.starts import Form

# What a link of each kind cannot hold in its path, and has no escape for.
_UNFIT = {
    "wiki": r"[\[\]|#^]",
    "include": r"[\s#{}]",
    "post": r"\s",
    "snippet": "[\"':]",
    "ref": '["#]',
    "string": "[\"']|: | #",
}


def respelled(site: Site, source: str, link: Link, wanted: Target) -> str | None:
    """The address that leads from the page `source` to `wanted`, or None if a link of this kind has none.

    `wanted.form` is the form that the link had. Each candidate is resolved, so none is returned that does not work.
    """
    parts = link.parts
    for fragment in _fragments(site, source, link, wanted):
        if wanted.form.start == "label":
            candidates = iter([link.address.replace(parts.fragment or parts.path, fragment)])
        else:
            unfit, paths = _UNFIT.get(link.kind, "\n"), _paths(site, source, link, wanted)
            fitting = (path for path in paths if path == parts.path or not re.search(unfit, path))
            candidates = (str(parts._replace(path=path, fragment=fragment)) for path in fitting)
        for address in candidates:
            if works(site, source, link._replace(address=address), wanted):
                return address
    return None


def changes_slash(site: Site, link: Link, wanted: Target) -> bool:
    """Whether a route must gain or lose its final slash, since its page starts or ceases to stand for a folder."""
    generator, form = site.generator(wanted.path), wanted.form
    is_route = link.kind in ROUTE_KINDS and form.naming != "file"
    return generator.needs_slash and is_route and generator.is_index(wanted.path) != form.is_index


def works(site: Site, source: str, link: Link, wanted: Target) -> bool:
    found = site.resolve(source, link)
    # Hugo refuses to look up a name that a tag has too, so a `ref` must not come to depend on that.
    is_name = found and found.form[:2] == ("name", "short") and link.kind == "ref"
    return leads_to(found, wanted) and not (is_name and wanted.form.start != "name")


def leads_to(found: Target | None, wanted: Target) -> bool:
    if found is None or found.path != wanted.path:
        return False
    # A browser reads a route from the page's URL, though it may happen to work from the file's folder.
    if (wanted.form.start, found.form.start) == ("url", "folder") and found.form.naming != "file":
        return False
    is_same_place = (found.anchor, found.included) == (wanted.anchor, wanted.included)
    return bool(wanted.missing) or (is_same_place and not found.missing)


def _fragments(site: Site, source: str, link: Link, wanted: Target) -> Iterator[str]:
    holder, anchor = wanted.included or (wanted.path, wanted.anchor)
    written, page = link.parts.fragment, site.page(holder)
    if written or anchor is None:
        yield written
    if page is None or anchor is None:
        return
    if wanted.form.start == "label":
        yield page.anchors[anchor].id
        return
    styles = site.id_styles(source, link, wanted)
    # A wikilink that gave an id, and not the heading's words, does so again.
    is_id = "-" in written and written == github_slug(written) and site.generator(source).id_styles[0] != "obsidian"
    own = "github" if link.kind == "wiki" and is_id else wanted.id_style
    for style in sorted(styles, key=lambda style: style != own):
        # Obsidian tells twin headings apart by the headings above them.
        steps = [*(page.parents(anchor) if style == "obsidian" else ()), anchor]
        for size in sorted(range(1, len(steps) + 1), key=lambda size: size <= written.count("#")):
            yield "#".join(link.encoded(page.id_of(step, style), written) for step in steps[-size:])


def _paths(site: Site, source: str, link: Link, wanted: Target) -> Iterator[str]:
    written, form = link.parts.path, wanted.form
    if not changes_slash(site, link, wanted):
        yield written
    if form.start == "page":
        form = _usual_form(site, source, link)
    path = _path_to_write(site, wanted)
    if path is None:
        return
    names = [*_in_form(site, source, link, path, form)]
    if form.start == "root":
        # The page may now be in another part of its site, such as the blog.
        others = (other for other, _ in site.starts(source, link, link.decoded(written)) if other.start == "root")
        for other in others if link.kind in ROUTE_KINDS and form.prefix else ():
            names += _in_form(site, source, link, path, form._replace(root=other.root, prefix=other.prefix))
    if form.start != "name" and link.is_local and link.kind not in ("entry", "string"):
        fallback = Form("folder", "short" if link.kind in ("document", "wiki") else "file")
        names += _in_form(site, source, link, path, fallback)
    yield from (link.encoded(name, written) for name in names)


def _path_to_write(site: Site, wanted: Target) -> str | None:
    """The path under which the file is served, where that is another. None if the link would have to leave its site."""
    if not wanted.alias:
        return wanted.path
    for link, real in site.symlinks.items():
        if wanted.alias.startswith(link + "/") and wanted.path.startswith(real + "/"):
            return link + wanted.path.removeprefix(real)
    generator, own = site.generator(wanted.alias), site.generator(wanted.path)
    for folder in generator.assets:
        if wanted.path.startswith(folder + "/"):
            return generator.root + wanted.path.removeprefix(folder)
    if generator.main is own.main:
        return own.in_language(wanted.path, generator.language(wanted.alias)) if own.languages else wanted.path
    return None if generator.is_site else wanted.path


def _usual_form(site: Site, source: str, link: Link) -> Form:
    """For a link that led to its own page, and so named none."""
    generator = site.generator(source)
    if link.kind == "wiki":
        return Form("name", "short")
    if link.kind == "ref":
        return Form("root", root=generator.root, prefix="/")
    if not generator.links_files:
        return Form("root", "route", generator.root, f"{generator.base}{generator.prefix}/")
    if link.kind == "html" and generator.is_site:
        return Form("url", "route")
    return Form("folder")


def _in_form(site: Site, source: str, link: Link, path: str, form: Form) -> Iterator[str]:
    written = link.decoded(link.parts.path)
    name, ending = _name(site, link, written, path, form)
    if form.naming == "title":
        yield _title(site, path, written)
    if form.start == "name" and link.kind == "ref":
        yield from (posixpath.basename(name), name.removeprefix(site.generator(path).root))
    elif form.start == "name":
        # As many folders as it had, and then more, until no other file is meant.
        parts = name.removeprefix(site.generator(path).root + "/").split("/")
        in_docs = parts[0] == "docs" and not written.startswith("docs/")
        shortest = len(parts) - in_docs if "/" in written else 1
        yield from ("/".join(parts[-size:]) for size in range(shortest, len(parts) + 1))
        yield "./" + posixpath.relpath(name, posixpath.dirname(source))
    elif form.start == "root":
        dot = "./" if written.startswith("./") else ""
        if name == form.root:
            yield form.prefix or "/"
        elif link.root and link.kind == "entry" and not form.prefix and site.generator(path).is_site:
            # A redirect may lead out of its own folder, but not out of the site.
            if site.generator(form.root + "/") is site.generator(path):
                yield dot + posixpath.relpath(name, form.root) + ending
        elif name.startswith(form.root + "/"):
            yield dot + form.prefix + name.removeprefix(form.root + "/") + ending
    else:
        folder = site.url_folder(source) if form.start == "url" else posixpath.dirname(source)
        relative = posixpath.relpath(name, folder)
        needs_dot = written.startswith("./") or link.kind in ("import", "wiki", "snippet")
        needs_dot |= ":" in relative.partition("/")[0]
        if not relative.strip("./"):
            yield relative + "/"
        else:
            yield ("./" if needs_dot and not relative.startswith("../") else "") + relative + ending


def _title(site: Site, path: str, written: str) -> str:
    title = page.title if (page := site.page(path)) else ""
    return github_slug(title) if written == github_slug(written) else title


def _name(site: Site, link: Link, written: str, path: str, form: Form) -> tuple[str, str]:
    """The path as this form gives it, and what follows it."""
    generator, page = site.generator(path), site.page(path)
    slash = "/" if written.endswith("/") else ""
    if form.naming == "file":
        return path, "" if is_page(path) else slash
    if not is_page(path):
        stem, suffix = posixpath.splitext(path)[0], posixpath.splitext(written)[1]
        if suffix in (".html", ".js"):
            return stem, suffix
        return stem if is_index(written) else stem.removesuffix("/index"), slash
    if form.naming == "id":
        return f"{generator.root}/{generator.page_id(path, page)}", ""
    is_folder, suffix = generator.is_index(path), written.removeprefix(without_suffix(written))
    # Where only a folder's address ends in a slash, a page that starts or ceases to stand for one needs the other form.
    if generator.is_site and generator.ending != "/" and link.kind in ROUTE_KINDS:
        ending = generator.ending_of(path, page)
        if is_folder != form.is_index or not written:
            slash = ending if slash or ending == "/" else ""
    if form.naming == "route":
        if suffix:
            return site.route(path), f"/index{suffix}" if is_folder else suffix
        return site.route(path), slash if written else generator.ending_of(path, page)
    if suffix:
        is_renamed = is_folder and generator.is_site and (suffix == ".html" or generator.swaps_suffix)
        return f"{posixpath.dirname(path)}/index" if is_renamed else without_suffix(path), suffix
    has_folder_pages = link.kind in (*ROUTE_KINDS, "ref") and (form.start != "name" or link.kind == "ref")
    if is_folder and has_folder_pages and not generator.shares_ids and not is_index(written):
        return posixpath.dirname(path), slash
    if generator.ending != "/" and slash == "/":
        slash = ""
    # On GitHub a link to a folder shows its README, but no other page can be named without its suffix.
    names_folder = slash and form.start == "folder" and not generator.is_site
    return (path, "") if names_folder else (without_suffix(path), slash)
