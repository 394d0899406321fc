"""The id that each site generator gives an anchor. `benchmarks.links.ids` compares them with the real generators."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple, get_args

from docedit.markdown.anchors import HEADING_ATTRIBUTES, Anchor, github_slug, rendered_title
from docedit.text.regex import lazy_regex

# What a link in MyST's source calls a heading. One below that level has no id, unless it gives itself one.
MystStyle = Literal["myst 1", "myst 2", "myst 3", "myst 4", "myst 5", "myst 6"]
MYST_STYLES: tuple[MystStyle, ...] = get_args(MystStyle)


class Separated(NamedTuple):
    """One of MkDocs' styles, with another sign than the hyphen between words."""

    style: "IdStyle"
    separator: str


IdStyle = (
    Literal["github", "docusaurus", "starlight", "starlight 5", "vitepress", "hugo", "mdbook", "kramdown", "pandoc"]
    | Literal["mkdocs", "mkdocs unicode", "pymdownx", "pymdownx cased", "docutils", "mintlify", "gitbook", "obsidian"]
    | MystStyle
    | Separated
)

# Those that a heading is most often named in, where its generator is not known.
ANY_ID_STYLE: tuple[IdStyle, ...] = ("github", "mkdocs", "pymdownx", "vitepress", "pandoc", "obsidian")

_NOT_IN_WIKILINK = lazy_regex(r"[#|^:\\\[\]]|%%")
# Code, escapes, tags and the addresses of links. A generator's typography leaves them alone.
_LITERAL = r"(?<!`)(?P<ticks>`+).+?(?P=ticks)(?!`)|\\.|<[^<>\s][^<>]*>|\]\([^()]*\)"
_LONGEST_READ = 1000
_EMOJI = r":[\w+-]+:"
_MATERIAL_ICONS = (":material-", ":octicons-", ":fontawesome-", ":simple-", ":lucide-")
_TYPOGRAPHY = {"---": "—", "--": "–", "...": "…"}

# A pattern in a heading's prose, and what a generator reads in its place.
_Rule = tuple[str, Callable[[str], str]]


def _without_emoji(name: str) -> str:
    from pymdownx.gemoji_db import aliases, emoji

    # An empty comment keeps the spaces around it, as an emoji's tag does.
    return "<!---->" if name in emoji or name in aliases or name.startswith(_MATERIAL_ICONS) else name


_ALT_TEXT: _Rule = r"!\[[^\[\]]*\]\([^()]*\)", lambda image: image[2 : image.index("]")]
_NO_DIRECTIVE: _Rule = r"(?<!:):[A-Za-z][\w-]*+(?!:)", lambda _: ""
_NO_AUTOLINK: _Rule = r"<https?://[^<>\s]+>|https?://[^<>\s]+", lambda _: ""
_NO_TEX: _Rule = r"\\[A-Za-z]+ *", lambda _: ""
_BREAK_AS_SPACE: _Rule = "<br ?/?>", lambda _: " "
_ENTITY_AS_WRITTEN: _Rule = "&", lambda _: "&amp;"
_NO_EMOJI: _Rule = _EMOJI, _without_emoji
_SMART: _Rule = r"---|--|\.\.\.", _TYPOGRAPHY.__getitem__
# Only two hyphens make a dash, and not three.
_SMARTYPANTS: _Rule = r"(?<!-)--(?!-)|\.\.\.", lambda signs: "—" if signs == "--" else "…"
_OPENING_QUOTE: _Rule = r"""(?<![^\s(])["']""", {'"': "“", "'": "‘"}.__getitem__
_CLOSING_QUOTE: _Rule = r"""["']""", {'"': "”", "'": "’"}.__getitem__


def _python_markdown(words: str, unicode: bool = False, separator: str = "-") -> str:
    from markdown.extensions.toc import slugify

    return str(slugify(words, separator, unicode))


def _pymdownx(words: str, case: str, separator: str = "-") -> str:
    from pymdownx.slugs import slugify

    return str(slugify(case=case)(" ".join(words.split()), separator))


def _myst(words: str) -> str:
    """myst-parser has this function, but cannot be installed without Sphinx."""
    return re.sub(r"[^\w-]", "", words.lower().replace(" ", "-"))


def _docutils(words: str) -> str:
    from docutils.nodes import make_id

    return str(make_id(words))


def _vitepress(words: str) -> str:
    plain = re.sub("[\u0300-\u036f\0-\x1f]", "", unicodedata.normalize("NFKD", words))
    slug = re.sub(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""", "-", plain).strip("-").lower()
    return re.sub(r"\A(?=[0-9])", "_", slug)


def _hugo(words: str) -> str:
    kept = (sign.lower()[0] for sign in words.strip() if sign.isalpha() or sign.isdecimal() or sign in "_- ")
    return "".join(kept).replace(" ", "-") or ("heading" if words else "")


def _mdbook(words: str) -> str:
    def is_kept(sign: str) -> bool:
        # Rust counts the vowel signs of other scripts as letters, and accents not.
        is_vowel = unicodedata.category(sign)[0] == "M" and unicodedata.combining(sign) not in (9, 107, 220, 230)
        return sign.isalnum() or sign in "_-" or (is_vowel and sign not in "\ufe0f\u20e3")

    return "".join(filter(is_kept, re.sub(r"\s", "-", words.strip().lower())))


def _kramdown(words: str) -> str:
    return github_slug(_each_in_lower_case(words))


def _pandoc(words: str) -> str:
    kept = "".join(sign for sign in _each_in_lower_case(words) if sign.isalnum() or sign.isspace() or sign in "_-.")
    slug = "-".join(kept.split())
    return next((slug[index:] for index, sign in enumerate(slug) if sign.isalpha()), "section")


def _mintlify(words: str) -> str:
    slug = re.sub(r"[\s.!~*'()-]+", "-", words.lower()).strip("-")
    return re.sub('[?,;:"\\[\\]{}\u200d\ufe0f©®™⚠❤✅✨⚡❌⭐\U0001f000-\U0001faff]', "", slug)


def _gitbook(words: str) -> str:
    """GitBook publishes no rules. These are the ones that its sites show for headings in Latin letters."""
    plain = unicodedata.normalize("NFKD", words.lower().replace("&", " and "))
    slug = re.sub(r"[^\w.+]+", "-", re.sub("['’\u0300-\u036f]", "", plain)).strip("-")
    return f"id-{slug}" if slug[:1].isdigit() else slug


def _each_in_lower_case(words: str) -> str:
    """`str.lower` has another sigma for the end of a word."""
    return "".join(map(str.lower, words))


class _Slugger(NamedTuple):
    slug: Callable[..., str]
    rules: Sequence[_Rule] = ()
    # The id of a heading whose slug is taken, and the number of the first such twin.
    twin: str = "{slug}-{number}"
    first: int = 1
    # Whether a heading's own id takes a slug, and an empty slug counts as taken.
    shares_ids: bool = False
    # Whether a twin's id counts as taken.
    takes_twins: bool = True


_MKDOCS = partial(_Slugger, rules=[_NO_EMOJI], twin="{slug}_{number}", shares_ids=True)
_SLUGGERS: dict[IdStyle, _Slugger] = {
    "github": _Slugger(github_slug),
    "docusaurus": _Slugger(github_slug, [_ALT_TEXT, _NO_DIRECTIVE]),
    "starlight": _Slugger(github_slug, [_SMARTYPANTS]),
    "vitepress": _Slugger(_vitepress, [_NO_EMOJI, _ENTITY_AS_WRITTEN]),
    "hugo": _Slugger(_hugo, [_ALT_TEXT, _NO_AUTOLINK, _SMART]),
    "mdbook": _Slugger(_mdbook, [_SMART]),
    "kramdown": _Slugger(_kramdown, [_SMART], takes_twins=False),
    "pandoc": _Slugger(_pandoc, [_ALT_TEXT, _NO_TEX, _BREAK_AS_SPACE, _SMART]),
    "mkdocs": _MKDOCS(_python_markdown),
    "mkdocs unicode": _MKDOCS(partial(_python_markdown, unicode=True)),
    "pymdownx": _MKDOCS(partial(_pymdownx, case="lower")),
    "pymdownx cased": _MKDOCS(partial(_pymdownx, case="none")),
    **dict.fromkeys(MYST_STYLES, _Slugger(_myst)),
    # What a page that Sphinx has built calls a heading.
    "docutils": _Slugger(_docutils, twin="id{number}", shares_ids=True),
    "mintlify": _Slugger(_mintlify, [_SMARTYPANTS, _OPENING_QUOTE, _CLOSING_QUOTE], first=2),
    "gitbook": _Slugger(_gitbook),
}


def ids_in_style(anchors: Sequence[Anchor], style: IdStyle) -> list[str]:
    """The id of each anchor. A heading whose id is taken gets a number, except in Obsidian."""
    if style == "obsidian":
        words = (_NOT_IN_WIKILINK.sub(" ", HEADING_ATTRIBUTES.sub("", anchor.written)).split() for anchor in anchors)
        return [" ".join(own) or anchor.id for own, anchor in zip(words, anchors, strict=True)]
    if style == "starlight 5":
        # Up to Astro 5, a last hyphen is cut off.
        ids = ids_in_style(anchors, "starlight")
        return [anchor.id or id.removesuffix("-") for anchor, id in zip(anchors, ids, strict=True)]
    slugger, deepest = _slugger(style), int(style[-1]) if style in MYST_STYLES else 6
    taken = {"", *(anchor.id for anchor in anchors)} if slugger.shares_ids else set()
    ids, numbers = [], dict[str, int]()
    for anchor in anchors:
        id = anchor.id
        if not id and anchor.level <= deepest:
            id = slug = slugger.slug(_words(anchor, slugger.rules))
            counted = slug if "{slug}" in slugger.twin else ""
            while id in taken:
                numbers[counted] = numbers.get(counted, slugger.first - 1) + 1
                id = slugger.twin.format(slug=slug, number=numbers[counted])
            taken.add(id if slugger.takes_twins else slug)
        ids.append(id)
    return ids


def _slugger(style: IdStyle) -> _Slugger:
    if not isinstance(style, Separated):
        return _SLUGGERS[style]
    usual = _SLUGGERS[style.style]
    return usual._replace(slug=partial(usual.slug, separator=style.separator))


def comparable(id: str, style: IdStyle) -> str:
    """Two ids with the same result lead to the same place."""
    id = unicodedata.normalize("NFC", id)
    if style == "obsidian":
        return " ".join(re.findall(r"\A\^|[^\W_]+", id.casefold())) or id
    return id.lower().removeprefix("user-content-") if style in ("github", *MYST_STYLES) else id


def _words(heading: Anchor, rules: Sequence[_Rule]) -> str:
    """The text that a generator hands its slugger."""
    written = heading.written
    for rule in rules if len(written) <= _LONGEST_READ else ():
        written = _in_prose(written, *rule)
    return heading.title if written == heading.written else rendered_title(written)


def _in_prose(written: str, pattern: str, read: Callable[[str], str]) -> str:
    return re.sub(
        f"(?P<prose>{pattern})|{_LITERAL}", lambda found: read(found[0]) if found["prose"] else found[0], written
    )
