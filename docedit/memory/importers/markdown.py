"""Reads the Markdown in which other tools keep their notes and dialogues."""

import re
from collections.abc import Iterable, Iterator

from docedit.memory.importers.claude_text import own_words
from docedit.memory.items.model import CONCEPTS, CONVENTIONS, DECISIONS, WORKFLOW, Item, likely_category
from docedit.memory.sessions.model import ASSISTANT, USER
from docedit.text.regex import lazy_regex

_HEADING = lazy_regex(r"(#{1,6}) +(.*)")
_BULLET = lazy_regex(r"(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?")
_HIDDEN_TEXT = lazy_regex(r"\A---\n.*?\n---(?=\n|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
# Counts, rules, footers and the blanks of a new project's template.
_NO_FACT = lazy_regex(r"(?:Sessions|Tokens): |[-*_]{3,}$|\*[^*].*\*$|\(.*\)$|.*\[To be determined\]$", re.IGNORECASE)
_SPEAKER = lazy_regex(
    r"^(?:#{2,4} +|\*\*)?(user|human|first message|assistant|claude)(?:\*\*:|:\*\*|:|\*\*$|(?<=\w) *$)",
    re.IGNORECASE | re.MULTILINE,
)
_FILING = {
    "decision": (DECISIONS, "decision"),
    "concept": (CONCEPTS, "context"),
    "convention": (CONVENTIONS, "preference"),
    "workflow": (WORKFLOW, "pattern"),
    "preference": ("", "preference"),
}


def statements(text: str) -> Iterator[tuple[str, str]]:
    """Each bullet or paragraph, after the heading of its section. A lower heading becomes part of it."""
    section = topic = ""
    lines: list[str] = []
    fenced = False
    closing_fence = "```" if text.count("```") % 2 else ""
    for line in [*_HIDDEN_TEXT.sub("", text).replace("\u00a0", " ").splitlines(), closing_fence, ""]:
        bare = line.strip()
        fenced ^= bare.startswith("```")
        heading, bullet = (None, None) if fenced else (_HEADING.match(line), _BULLET.match(line))
        # The numbered steps under a lower heading only make sense together.
        is_step = bool(bullet and topic and line[0].isdigit())
        if lines and not fenced and (heading or not bare or (bullet and not is_step)):
            yield section, " ".join([f"{topic}:", *lines] if topic else lines).replace("**", "")
            lines = []
        if heading and len(heading[1]) > 2:
            topic = heading[2].strip()
        elif heading:
            section, topic = heading[2].strip() if len(heading[1]) == 2 else "", ""
        elif bare and (fenced or not _NO_FACT.match(bare)):
            lines.append(bare[bullet.end() :] if bullet and not is_step else bare)


def fact_under(section: str, text: str, tool: str) -> Item:
    if text.startswith(("<<<<<<< ", ">>>>>>> ")):
        raise ValueError("it holds an unresolved git conflict")
    category, signal = next((filing for word, filing in _FILING.items() if word in section.lower()), ("", "context"))
    return Item(text, category or likely_category(text), signal, (signal, tool))


def dialogue(text: str) -> Iterator[tuple[str, str]]:
    """Turns as (speaker, text). What no label gives to the user is not taken for theirs."""
    opening, *labelled = _SPEAKER.split(text)
    for label, said in [(ASSISTANT, opening), *zip(labelled[::2], labelled[1::2], strict=True)]:
        if label.lower() in (ASSISTANT, "claude"):
            speaker, words = ASSISTANT, said
        else:
            speaker, words = USER, own_words(re.sub(r"(?m)^> ?", "", said.strip()))
        if words := words.strip().removesuffix("---").strip():
            yield speaker, words


def sections(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each heading that opens a session, with the text under it. Other headings may be part of what was said."""
    heading, body = "", list[str]()
    for line in lines:
        if re.match(r"#{2,3} +(?:Session\b(?! History)|\d{4}-\d\d-\d\d)", line, re.IGNORECASE):
            yield heading, "".join(body)
            heading, body = line.strip("# \n"), []
        else:
            body.append(line)
    yield heading, "".join(body)
