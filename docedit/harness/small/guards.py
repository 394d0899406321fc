"""Checks on what a small model wrote. Each raises Declined with a reason that the author can act on."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from docedit.harness.small import cues
from docedit.harness.small.job import QUOTED, Declined
from docedit.harness.small.parts import cells, parts
from docedit.harness.small.passages import Kind, Passage, passages
from docedit.harness.small.route import Route, shape_wanted
from docedit.harness.small.terms import FUNCTION_WORDS, LIST_PREFIX, numbers, terms, without, words
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.diff import hunks

_ADDRESS = re.compile(r"(?<=\]\()[^)\n]+|https?://[^\s)>]*[^\s)>.,;]")
_PROTECTED = {
    "a link": _ADDRESS,
    "a reference": re.compile(r"\[\^[^\]\n]+\]|(?<=\])\[[^\]\n]+\]|\[\[[^\]\n]+\]\]"),
    "inline code": re.compile(r"`[^`\n]+`"),
    "bold or italic text": re.compile(r"(?<![\w*])(\*{1,2}|_{1,2})(?=[^\s*_])[^*_\n]+(?<=\S)\1(?![\w*])"),
    "HTML": re.compile(r"</?[A-Za-z!][^>\n]*>"),
}
_CHATTER = re.compile(
    r"^(?:sure\b|certainly\b|here(?: is|['’]s| are)\b|i(?:['’]m| am) sorry|i can(?:not|['’]t)|as an ai"
    r"|(?:\w+ )?(?:text|instruction|result|note):)",
    re.IGNORECASE | re.MULTILINE,
)
_SHAPES: dict[Kind, str] = {"table": "table", "paragraph": "paragraphs?|prose|sentences?"}
# Two spellings of one word are at least this alike, out of 100.
_ALIKE = 60


@dataclass(frozen=True)
class Rewrite:
    route: Route
    kind: Kind
    old: str
    new: str
    wish: str
    # The context files and the thread.
    background: str
    examples: str

    @property
    def sources(self) -> str:
        return f"{self.old}\n{self.wish}\n{self.background}"

    @cached_property
    def added(self) -> set[str]:
        return terms(self.new) - terms(self.old)

    @cached_property
    def lost(self) -> set[str]:
        return terms(self.old) - terms(self.new)

    @cached_property
    def invented(self) -> set[str]:
        return self.added - terms(self.sources)

    @cached_property
    def differences(self) -> list[tuple[list[str], list[str]]]:
        """The words that went and came, at each place."""
        old, new = words(self.old), words(self.new)
        return [(old[one.old_start : one.old_end], new[one.new_start : one.new_end]) for one in hunks(old, new)]


def check_new_text(new: str, old: str, sources: str) -> None:
    if not new.strip():
        raise Declined("The model wrote nothing.")
    if len(_CHATTER.findall(new)) > len(_CHATTER.findall(old)):
        raise Declined("The model talked about the edit instead of making it.")
    if any(address not in sources for address in _ADDRESS.findall(new)):
        raise Declined("The model altered a link or made one up.")
    if any(count > max(1, old.count(line)) for line, count in Counter(new.split("\n")).items() if len(words(line)) > 3):
        raise Declined("The model repeated itself.")


def check_rewrite(rewrite: Rewrite) -> None:
    check_new_text(rewrite.new, rewrite.old, rewrite.sources)
    for guard in (_no_copying, _markup_kept, _numbers_kept, _shape_kept, _BY_ROUTE[rewrite.route]):
        guard(rewrite)


def _no_copying(rewrite: Rewrite) -> None:
    if len(rewrite.invented & terms(rewrite.examples)) > 1:
        raise Declined("The model copied words from its examples.")
    wish = words(rewrite.wish)
    if len(wish) > 2 and _holds(rewrite.new, wish) and not _holds(rewrite.old, wish):
        raise Declined("The model copied the instruction into the text.")


def _holds(text: str, phrase: list[str]) -> bool:
    return f" {' '.join(phrase)} " in f" {' '.join(words(text))} "


def _markup_kept(rewrite: Rewrite) -> None:
    if rewrite.kind == "code":
        return
    if cues.MARKUP.search(rewrite.wish) and rewrite.route in ("change", "remove"):
        if (
            all(pattern.findall(rewrite.old) == pattern.findall(rewrite.new) for pattern in _PROTECTED.values())
            and not rewrite.differences
        ):
            raise Declined("The model did not change the formatting.")
        return
    for name, pattern in _PROTECTED.items():
        for found in pattern.finditer(rewrite.old):
            asked_for = rewrite.route in ("change", "remove") and terms(found[0]) & terms(rewrite.wish)
            retouched = (
                pattern is not _ADDRESS
                and rewrite.route == "change"
                and _count(pattern, rewrite.new) == _count(pattern, rewrite.old)
            )
            if found[0] not in rewrite.new and not (asked_for or retouched):
                raise Declined(f"The model lost or altered {name} ({found[0]}).")


def _count(pattern: re.Pattern[str], text: str) -> int:
    return len(pattern.findall(text))


def _numbers_kept(rewrite: Rewrite) -> None:
    old, new, asked = numbers(rewrite.old), numbers(rewrite.new), numbers(rewrite.wish)
    if invented := new - numbers(rewrite.sources):
        raise Declined(f"The model made up a number ({min(invented)}).")
    replaced = len(new & (asked | numbers(rewrite.background)) or ()) if rewrite.route == "change" else 0
    if rewrite.route != "remove" and len(old - new - asked) > replaced:
        raise Declined(f"The model dropped a number ({min(old - new - asked)}).")
    if rewrite.route == "change" and (unused := asked - old - new):
        raise Declined(f"The model did not use the number that you gave ({min(unused)}).")


def _shape_kept(rewrite: Rewrite) -> None:
    if rewrite.kind == "code":
        return
    found = passages(Structure(rewrite.new))
    kinds = [one.kind for one in found]
    for table in (one.span.of(rewrite.new) for one in found if one.kind == "table"):
        if len({len(cells(row)) for row in table.split("\n")}) > 1:
            raise Declined("The model's table has rows of different lengths.")
    if rewrite.route == "reshape":
        shape = shape_wanted(rewrite.wish)
        wanted = next((kind for kind, names in _SHAPES.items() if re.fullmatch(names, shape, re.IGNORECASE)), "list")
        if kinds[-1:] != [wanted] or set(kinds) - {wanted, "paragraph"}:
            raise Declined(f"The model did not produce a {wanted}.")
    elif kinds != [rewrite.kind] and not (rewrite.route == "add" and set(kinds) == {"paragraph"} == {rewrite.kind}):
        raise Declined(f"The model changed the shape of the {rewrite.kind}.")
    elif (
        rewrite.kind == "list"
        and rewrite.route not in ("add", "remove", "shorten")
        and _count(LIST_PREFIX, rewrite.old) != _count(LIST_PREFIX, rewrite.new)
    ):
        raise Declined("The model changed the number of items in the list.")


def _only_corrected(rewrite: Rewrite) -> None:
    _sense_kept(rewrite)
    for gone, come in rewrite.differences:
        doubled = not come and all(_holds(rewrite.old, [word, word]) for word in gone)
        small = len(gone) < 3 > len(come) and FUNCTION_WORDS.issuperset(gone + come)
        if not (doubled or small or fuzz.ratio(" ".join(gone), " ".join(come)) >= _ALIKE):
            raise Declined(f"The model reworded instead of correcting (“{' '.join(gone)}” to “{' '.join(come)}”).")


def _shortened(rewrite: Rewrite) -> None:
    limit = cues.WORD_LIMIT.search(rewrite.wish)
    most = int(limit["limit"]) if limit else len(rewrite.old.split()) * 0.85
    if len(rewrite.new.split()) > most and (limit or len(rewrite.new) > len(rewrite.old) * 0.85):
        raise Declined("The model did not make it short enough.")
    _sense_kept(rewrite)
    if len(rewrite.invented) * 2 > len(terms(rewrite.new)):
        raise Declined("The model wrote about something else.")


def _restyled(rewrite: Rewrite) -> None:
    if len(terms(rewrite.old) - rewrite.lost) * 6 < len(terms(rewrite.old)):
        raise Declined("The model wrote about something else.")
    if len(words(rewrite.new)) > 3 * len(words(rewrite.old)) + 10:
        raise Declined("The model wrote far more than was there.")


def _reshaped(rewrite: Rewrite) -> None:
    _sense_kept(rewrite)
    if rewrite.invented or len(rewrite.lost) * 3 > len(terms(rewrite.old)):
        raise Declined("The model changed the words as well as the layout.")


def _only_added(rewrite: Rewrite) -> None:
    if any(gone for gone, _ in rewrite.differences):
        raise Declined("The model changed existing text instead of only adding to it.")
    asked = terms(without(rewrite.wish, cues.ADD, cues.LIST, cues.TABLE, cues.SENTENCE)) - terms(rewrite.old)
    if rewrite.kind != "code" and asked and not asked & rewrite.added:
        raise Declined("The model added something other than what you asked for.")
    place = cues.BESIDE.search(rewrite.wish)
    anchor = words(rewrite.wish[place.start() :]) if place else []
    if (
        anchor[1:]
        and _holds(rewrite.old, anchor[1:])
        and _holds(rewrite.new, anchor)
        and not _holds(rewrite.old, anchor)
    ):
        raise Declined("The model copied the instruction into the text.")
    _quotes_used(rewrite)


def _only_removed(rewrite: Rewrite) -> None:
    if rewrite.added or len(rewrite.new) >= len(rewrite.old):
        raise Declined("The model rewrote the text instead of only removing from it.")
    for gone, _ in rewrite.differences:
        if terms(" ".join(gone)) and not terms(" ".join(gone)) & terms(rewrite.wish):
            raise Declined(f"The model removed words that you did not name (“{' '.join(gone)}”).")
    if len(rewrite.lost - terms(rewrite.wish)) > len(rewrite.lost & terms(rewrite.wish)) * 3:
        raise Declined("The model removed more than you named.")


def _only_changed(rewrite: Rewrite) -> None:
    if rewrite.invented and rewrite.kind != "code":
        raise Declined("The model wrote words that are in neither the text nor the instruction.")
    if rewrite.kind == "paragraph" and _sentences(rewrite.new) > _sentences(rewrite.old):
        raise Declined("The model added a sentence instead of changing the text. To add one, say “add”.")
    asked = terms(f"{rewrite.wish}\n{rewrite.background}")
    for gone, come in rewrite.differences:
        went, came = terms(" ".join(gone)), terms(" ".join(come))
        if len(went - asked) > len(came) + (rewrite.kind == "heading") * len(went) or (
            gone and not (went | came) & asked
        ):
            raise Declined(f"The model changed words that you did not ask about (“{' '.join(gone)}”).")
    _quotes_used(rewrite)


def _sentences(paragraph: str) -> int:
    return len(parts(paragraph, Passage("paragraph", Span(0, len(paragraph))))) + paragraph.count("\n")


def _quotes_used(rewrite: Rewrite) -> None:
    for quote in QUOTED.findall(rewrite.wish):
        if quote[1:-1] not in rewrite.old and quote[1:-1].casefold() not in rewrite.new.casefold():
            raise Declined(f"The model did not use the words that you gave ({quote}).")


def _sense_kept(rewrite: Rewrite) -> None:
    if bool(cues.NEGATION.search(rewrite.old)) != bool(cues.NEGATION.search(rewrite.new)) and not (
        rewrite.route == "correct" and re.search(r"\w+nt\b", rewrite.old) and re.search(r"n['’]t\b", rewrite.new)
    ):
        raise Declined("The model added or dropped a negation, which may reverse the meaning.")


_BY_ROUTE = {
    "correct": _only_corrected,
    "shorten": _shortened,
    "restyle": _restyled,
    "reshape": _reshaped,
    "add": _only_added,
    "remove": _only_removed,
    "change": _only_changed,
}
