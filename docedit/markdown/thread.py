"""The conversation inside a marker: reading it, and writing the model's and the author's turns."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex

# Stands for a line break where the marker must stay on one line.
BREAK = "¶"
_TURN = lazy_regex(rf"(?:\n[ \t>]*|{BREAK}[ \t]*)(Q|A|Reply)[ \t]?[:：]", re.IGNORECASE)
_LINE_BREAK = lazy_regex(rf"\n|{BREAK}")
_QUOTE_PREFIX = lazy_regex(r"\n[ \t]*(?:>[ \t]*)+")
# Where a backslash keeps an answer from closing or opening a marker or a comment: in @/, /@, --> and <!--.
_TO_ESCAPE = lazy_regex(r"@\\*(?=/)|/\\*(?=@)|--\\*(?=!?>)|<\\*(?=!--)")
_ESCAPED = lazy_regex(r"@\\+(?=/)|/\\+(?=@)|--\\+(?=!?>)|<\\+(?=!--)")

Speaker = Literal["question", "answer", "reply", "follow-up"]
_SPEAKERS: dict[str, Speaker] = {"q": "question", "a": "answer", "reply": "reply"}


class Turn(NamedTuple):
    speaker: Speaker
    text: str
    # The text after the label, with the white space around it.
    span: Span


class Thread(NamedTuple):
    instruction: str
    turns: tuple[Turn, ...]

    @property
    def waiting(self) -> bool:
        """Whether the last word is the model's, or one of its questions is open."""
        spoken = [turn for turn in self.turns if turn.text]
        return bool(spoken) and (spoken[-1].speaker in ("question", "reply") or bool(self.open_questions))

    @property
    def open_questions(self) -> list[tuple[Turn, Turn | None]]:
        """Each since the last reply that awaits an answer, with its `A:` line. Free text at the end closes them all."""
        spoken = [turn for turn in self.turns if turn.text]
        if not spoken or spoken[-1].speaker == "follow-up":
            return []
        last_reply = max((turn.span.start for turn in spoken if turn.speaker == "reply"), default=-1)
        answers = (turn if turn.speaker == "answer" else None for turn in self.turns[1:])
        return [
            (turn, answer)
            for turn, answer in zip_longest(self.turns, answers)
            if turn.speaker == "question" and turn.span.start > last_reply and not (answer and answer.text)
        ]


def read_thread(text: str, body: Span, quoted: bool, in_table: bool) -> Thread:
    """`quoted` says that the marker stands in a block quote, whose `>` prefixes are not part of it."""

    def said(span: Span) -> str:
        words = _QUOTE_PREFIX.sub("\n", span.of(text)) if quoted else span.of(text)
        return words.strip().strip(BREAK).strip()

    labels = list(_TURN.finditer(text, *body))
    # An `A:` with no question before it is part of the instruction.
    while labels and labels[0][1].lower() == "a":
        del labels[0]
    ends = [*(label.start() for label in labels), body.end]
    turns = []
    for label, end in zip(labels, ends[1:], strict=True):
        speaker, span = _SPEAKERS[label[1].lower()], Span(label.end(), end)
        # The model's turn is one line. Whatever is written under it is the author's.
        under = _LINE_BREAK.search(text, *span) if speaker != "answer" else None
        own, rest = (Span(span.start, under.start()), Span(under.start(), end)) if under else (span, Span(end, end))
        turns.append(Turn(speaker, _unescaped(said(own), in_table) if speaker == "answer" else said(own), own))
        if said(rest):
            turns.append(Turn("follow-up", said(rest), rest))
    return Thread(said(Span(body.start, ends[0])), tuple(turns))


def _unescaped(answer: str, in_table: bool) -> str:
    """As the author gave it to `fill_answer`."""
    answer = _ESCAPED.sub(lambda found: found[0][:-1], answer)
    return answer.replace("\\|", "|") if in_table else answer


class Layout(NamedTuple):
    """How new lines of a thread are written, so that the blocks around the marker keep their shape."""

    line_break: str
    in_table: bool = False


def add_turns(text: str, body: Span, layout: Layout, questions: Sequence[str], reply: str) -> Edit:
    """Write the model's reply or questions at the end of a marker's body. Each line gets its own label."""
    lines = [f"Reply: {_inert(line, layout)}" for line in reply.splitlines() if line.strip()]
    for question in questions:
        lines += f"Q: {_inert(question, layout)}", "A:"
    return Edit(_last_word_end(text, body), body.end, layout.line_break.join(("", *lines, "")))


def fill_answer(text: str, layout: Layout, question: Turn, blank: Turn | None, answer: str) -> Edit:
    words = _inert(_TO_ESCAPE.sub(r"\g<0>\\", answer), layout)
    if blank is None:
        end = _last_word_end(text, question.span)
        return Edit(end, end, f"{layout.line_break}A: {words}")
    spaces = len(blank.span.of(text)) - len(blank.span.of(text).lstrip(" \t"))
    on_one_line = BREAK in layout.line_break
    return Edit(blank.span.start, blank.span.start + spaces, f" {words}" + " " * on_one_line)


def add_follow_up(text: str, body: Span, layout: Layout, words: str) -> Edit:
    """Write the author's words under the model's reply."""
    return Edit(_last_word_end(text, body), body.end, layout.line_break.join(("", _inert(words, layout), "")))


def _last_word_end(text: str, span: Span) -> int:
    words = span.of(text).rstrip()
    last_line = words[words.rfind("\n") + 1 :]
    if "\n" in words and not last_line.strip("> \t"):
        words = words[: -len(last_line)]
    return span.start + len(words.rstrip().removesuffix(BREAK).rstrip())


def _inert(words: str, layout: Layout) -> str:
    """One line that can neither close the marker, its comment or its table cell, nor open anything."""
    words = " ".join(re.sub(rf"[\x00-\x1f\x7f-\x9f{BREAK}]", " ", words).split())
    words = re.sub(r"(?<=@)(?=/)|(?<=/)(?=@)|(?<=--)(?=!?>)|(?<=<)(?=!--)", " ", words)
    return re.sub(r"\\?\|", r"\\|", words) if layout.in_table else words
