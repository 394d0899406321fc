"""The folders that a link's path may start from."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from docedit.markdown.address import ROUTE_KINDS, URL_KINDS, Link
from docedit.sites.generators.base import Generator, Start, is_page

# A link gives a file's path; that path without the suffix or as a folder; or a page's route, id or title.
Naming = Literal["file", "short", "route", "id", "title"]


class Form(NamedTuple):
    """How a link names its file, so that another can be named in the same way."""

    start: Start | Literal["page", "label"]
    naming: Naming = "file"
    root: str = ""
    # What stands for `root` in the link.
    prefix: str = ""
    # Whether the file stands for its folder.
    is_index: bool = False


def starts(
    own: Generator,
    generators: Sequence[Generator],
    source: str,
    link: Link,
    path: str,
    url_folder: Callable[[str], str],
) -> Iterator[tuple[Form, str]]:
    """The likeliest first. A form holds only for a path that starts with its prefix."""
    folder, is_rooted, kind = posixpath.dirname(source), path.startswith("/"), link.kind
    if not link.is_local:
        yield from _forms(root for other in generators for root in _served(other, other.full_bases))
    elif link.root or kind in ("id", "source", "post"):
        root = link.root or (f"{own.root}/_posts" if kind == "post" else own.root)
        yield from _forms([(root, "/" * is_rooted)])
        if kind in ("post", "ref"):
            yield Form("name"), ""
    elif kind == "snippet" and not path.startswith(("./", "../")):
        roots = (*own.snippet_roots, own.home, *(root for other in generators for root in other.snippet_roots))
        yield from _forms((root, "/" * is_rooted) for root in roots)
    elif is_rooted or path.startswith(("@site/", "@/", "~/")):
        yield from _forms(_roots(own, generators, source, link, path))
    elif kind == "wiki" and not path.startswith(("./", "../")):
        yield Form("name"), ""
    else:
        is_url = kind in URL_KINDS or (kind == "string" and own.starts_at_file and is_page(source))
        for start in own.starts(source, link, path) if is_url else _STARTS.get(kind, ("folder",)):
            if start == "root":
                # Hugo also looks beside a page that has a folder of its own.
                if kind == "ref" and own.in_language(source, "") == f"{folder}/index.md":
                    yield from _forms([(posixpath.dirname(folder), "")])
                yield from _forms([(own.root, "")])
            else:
                yield Form(start), url_folder(source) if start == "url" else folder
        if kind in ("entry", "string") and not is_url:
            roots = (*own.assets, own.home, own.files.root) if own.is_site else _usual_roots(own, generators)
            yield from _forms((root, "") for root in roots)


_STARTS: dict[str, tuple[Start, ...]] = {
    "ref": ("folder", "root", "name"),
    "wiki": ("folder", "name"),
    "entry": ("root", "folder"),
    "string": ("folder", "root", "url"),
}


def _forms(roots: Iterable[tuple[str, str]]) -> Iterator[tuple[Form, str]]:
    """Each once, though all the versions of a site serve the same folder of assets."""
    return ((Form("root", root=root, prefix=prefix), root) for root, prefix in dict.fromkeys(roots))


def _served(generator: Generator, bases: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each folder that a generator serves, and its address under each of these bases."""
    for base in bases:
        yield generator.root, f"{base}{generator.prefix}/"
        yield from ((folder, f"{base}/") for folder in generator.assets)


def _roots(
    own: Generator, generators: Sequence[Generator], source: str, link: Link, path: str
) -> Iterator[tuple[str, str]]:
    """Each folder that may be the root of the site, and what stands for it in a link."""
    if not own.is_site:
        yield own.root, "/"
        # An unknown tool may serve any folder above the page.
        folder = source
        while folder.startswith(own.files.root + "/"):
            folder = posixpath.dirname(folder)
            yield from ((folder, "/"), (f"{folder}/static", "/"), (f"{folder}/public", "/"))
        yield from (root for other in generators for root in _served(other, (other.base, "")))
        yield from ((root, "/") for root in _usual_roots(own, ()))
        return
    if link.kind in (*ROUTE_KINDS, "folder"):
        parts = [other for other in generators if other.main is own.main]
        # The longest prefix decides, and a page comes before a folder of assets with its name.
        served = list[tuple[str, str]]()
        for other in sorted(parts, key=lambda other: (other.base != own.base, -len(other.prefix))):
            may_omit_base = other.base == own.base and (own.adds_base or link.kind not in URL_KINDS)
            served += _served(other, (*other.bases, "") if may_omit_base and other.base else other.bases)
        yield from served if posixpath.splitext(path)[1] else sorted(served, key=lambda root: root[0] in own.assets)
    if link.kind not in ROUTE_KINDS or is_page(path) or path.startswith(("@", "~")):
        yield from ((own.root, "/"), (own.root, "@/"), (own.home, "@site/"), (own.home, "/"), (own.files.root, "/"))
        yield from ((f"{own.home}/src", alias) for alias in ("@/", "~/"))


def _usual_roots(own: Generator, generators: Sequence[Generator]) -> tuple[str, ...]:
    return (*(other.root for other in generators), f"{own.root}/docs", f"{own.root}/content")
