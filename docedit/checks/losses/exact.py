"""Compares what a rewrite in any language must keep to the letter: units, code, ids and what each link leads to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from rapidfuzz.distance import OSA

from docedit.checks.losses.meaning import MeaningChange
from docedit.checks.losses.mending import is_mended_code
from docedit.checks.losses.numbers import NUMBER, numbers_in_words, value_of
from docedit.markdown.patterns import INLINE_LINK
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import one_line

# The spellings of one unit are joined by `/`. A plural's "s" is left out.
_UNITS = """
nanosecond/ns microsecond/µs/us millisecond/ms/msec second/s/sec minute/min/m hour/h/hr day/d week month year
bit byte/b kilobyte/kb/k kibibyte/kib megabyte/mb/m mebibyte/mib gigabyte/gb/g gibibyte/gib terabyte/tb kbps mbps gbps
microgram/µg/mcg milligram/mg gram/g kilogram/kg/kilo ounce/oz pound/lb millilitre/milliliter/ml litre/liter/l cup
teaspoon/tsp tablespoon/tbsp gallon/gal millimetre/millimeter/mm centimetre/centimeter/cm metre/meter/m mile/mi
kilometre/kilometer/km foot/feet/ft pixel/px em rem point/pt percent/% celsius/°c fahrenheit/°f hz khz mhz ghz watt/w kw
dollar/$/usd euro/€/eur pound/£/gbp yen/¥/jpy cent thousand/k million/m billion/bn am pm
inch/inche character/char word line token column/col/character/char row page
"""
UNIT_AFTER = lazy_regex(r"[*_`]*[\s-]?(°?[^\W\d_]+|[%$€£¥])")
_MARKUP = lazy_regex(
    r"\{\{[<%].{0,300}?[%>]\}\}|\{%.{0,300}?%\}|\{:? ?#[\w:.-]+|(?<=<a )(?:id|name)=\S+?[\"']"
    r"|^(?:id|slug|permalink|url|uid|layout):.*",
    re.MULTILINE,
)
_SHOWN_ATTRIBUTE = lazy_regex(r"""\b(?:title|alt|caption|label|text|summary)=\S*|"[^"=]* [^"=]*"|\s""")
_QUOTED_ATTRIBUTE = lazy_regex(r'="[^"]*"')
_COMMENT = lazy_regex(r"(?:^|\s)(?:#(?![!\[\w])|//|/\*|<!--|\* ).*")
_MOST_CANDIDATES = 50


def other_units(old: str, new: str) -> Iterator[MeaningChange]:
    before = _quantities(old)
    after = _quantities(new) if before else {}
    for value in (value for value in before if value in after):
        old_units, new_units = (frozenset().union(*side[value]) for side in (before, after))
        lost = [span for units, span in before[value].items() if units.isdisjoint(new_units)]
        gained = [span for units, span in after[value].items() if units.isdisjoint(old_units)]
        if lost and gained:
            was, now = one_line(lost[0].of(old)), one_line(gained[0].of(new))
            yield MeaningChange(
                f'"{was}" has become "{now}"', lost[0], " ".join((*old_units, *new_units, "unit currency"))
            )


def _quantities(text: str) -> dict[str, dict[frozenset[str], Span]]:
    """By value, the places where a number has a known unit. A sign such as `m` stands for several."""
    found: dict[str, dict[frozenset[str], Span]] = defaultdict(dict)
    for number, value in (*((one, value_of(one[0])) for one in NUMBER.finditer(text)), *numbers_in_words(text)):
        start, end = number.span()
        if start and text[start - 1] in "$€£¥":
            found[value][_units(text[start - 1])] = Span(start - 1, end)
        if (unit := UNIT_AFTER.match(text, end)) and (units := _units(unit[1].casefold())):
            found[value][units] = Span(start, unit.end())
    return found


@lru_cache(1000)
def _units(written: str) -> frozenset[str]:
    spellings = (f"/{written}/", f"/{written.removesuffix('s') if len(written) > 2 else written}/")
    return frozenset(unit for unit in _UNITS.split() if any(one in f"/{unit}/" for one in spellings))


def other_links(old: str, new: str) -> Iterator[MeaningChange]:
    """A link that has come apart, or whose words now lead where another's did."""
    before, after = (
        {one_line(link["text"]): (link[0][len(link["text"]) + 3 : -1], link) for link in INLINE_LINK.finditer(text)}
        for text in (old, new)
    )
    addresses, apart = Counter(address for address, _ in before.values()), set(re.findall(r"\]\s+\(([^()]+)\)", new))
    for words, (address, link) in before.items():
        if address in apart:
            message = f"the link to {address} has come apart: there is a space between ] and ("
            yield MeaningChange(message, Span(*link.span()), "")
        elif words in after and (now := after[words][0]) != address and now in addresses:
            yield MeaningChange(f'"{words}" now leads to {now}, not to {address}', Span(*link.span()), "link")


def other_markup(old: str, new: str) -> Iterator[MeaningChange]:
    """A shortcode or an id that is no longer as it was. The words that a shortcode shows may change."""

    def key(markup: str) -> str:
        return _SHOWN_ATTRIBUTE.sub("", _QUOTED_ATTRIBUTE.sub(lambda value: value[0].replace(" ", ""), markup))

    after = Counter(map(key, _MARKUP.findall(new)))
    for markup in _MARKUP.finditer(old):
        after[kept := key(markup[0])] -= 1
        if after[kept] < 0 and not any(is_mended_code(kept, one, ()) for one in [*+after][:_MOST_CANDIDATES]):
            yield MeaningChange(f'"{markup[0]}" is altered or gone', Span(*markup.span()), markup[0])


def other_lines(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The lines that a code block has lost, each with the new line most like it, if any. Comments do not count."""
    before, after = (
        dict.fromkeys(one_line(_COMMENT.sub("", line.lstrip("> \t"))).removeprefix("$ ") for line in lines)
        for lines in (re.sub(r"(?m)^[ \t>]*(?:```|~~~).*", "", block).split("\n") for block in (old, new))
    )
    added = [line for line in after if line not in before]
    # A long line may have been broken, or several joined.
    if _unbroken(before) != _unbroken(after):
        for line in [line for line in before if line and line not in after][:_MOST_CANDIDATES]:
            yield line, min(added[:_MOST_CANDIDATES], key=partial(OSA.normalized_distance, line), default="")


def _unbroken(lines: Iterable[str]) -> str:
    return "".join(word for line in lines for word in line.rstrip("\\").split())
