"""The exchange between the model and the author in a marker's thread: whose turn it is, and the words of each."""

from collections.abc import Sequence

from docedit.markdown.markers import Marker
from docedit.markdown.thread import Turn, add_turns, fill_answer
from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex

# Where a backslash keeps an answer from closing or opening a marker or a comment: in @/, /@, --> and <!--.
_TO_ESCAPE = lazy_regex(r"@\\*(?=/)|/\\*(?=@)|--\\*(?=!?>)|<\\*(?=!--)")
_ESCAPED = lazy_regex(r"@\\+(?=/)|/\\+(?=@)|--\\+(?=!?>)|<\\+(?=!--)")


def open_questions(marker: Marker) -> list[tuple[Turn, Turn | None]]:
    """Each question that awaits an answer, with its `A:` line. Free text at the end of the thread closes them all."""
    spoken = [turn for turn in marker.thread.turns if turn.text]
    if not spoken or spoken[-1].speaker == "follow-up":
        return []
    last_reply = max((turn.span.start for turn in spoken if turn.speaker == "reply"), default=-1)
    return [
        (question, answer)
        for question, answer in marker.thread.exchanges
        if question.span.start > last_reply and not (answer and answer.text)
    ]


def is_waiting(marker: Marker) -> bool:
    return marker.thread.waiting or bool(open_questions(marker))


def read_turns(marker: Marker) -> tuple[Turn, ...]:
    """The thread, with the answers as the author gave them to `write_answer`."""
    turns = []
    for turn in marker.thread.turns:
        if turn.speaker == "answer":
            text = _ESCAPED.sub(lambda found: found[0][:-1], turn.text)
            turn = turn._replace(text=text.replace("\\|", "|") if marker.layout.in_table else text)
        turns.append(turn)
    return tuple(turns)


def write_answer(text: str, marker: Marker, question: Turn, blank: Turn | None, answer: str) -> Edit:
    return fill_answer(text, marker.layout, question, blank, _TO_ESCAPE.sub(r"\g<0>\\", answer))


def write_turns(text: str, marker: Marker, body: Span, questions: Sequence[str], reply: str) -> Edit:
    """The model's words at the end of the marker's `body`. Each line of a reply gets its own `Reply:`."""
    *earlier, last = [line for line in reply.splitlines() if line.strip()] or [""]
    lines = (add_turns(text, body, marker.layout, (), line).text for line in earlier)
    edit = add_turns(text, body, marker.layout, questions, last)
    return edit._replace(text="".join(line.removesuffix(marker.layout.line_break) for line in lines) + edit.text)
