"""Requests to the small model. Each starts with fixed examples, so that the model's state after them can be saved."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.small.assignment import Assignment, Declined
from docedit.text.words import one_line

Label = TypeVar("Label", bound=str)

# With the examples and the reply, this fits the embedded model's window. More would also take minutes to read.
MOST_MATERIAL_TOKENS = 2400
_SPARE_TOKENS = 80
# A rewrite begins as the passage did in the request, which leaves no room for chat and lets the copy be guessed.
OPENING, CLOSING = "<text>\n", "\n</text>"


@cache
def load_wording(name: str) -> dict[str, Any]:
    """The wording in `prompts/small/NAME.toml`."""
    return tomllib.loads(prompt(f"small/{name}.toml"))


def free_text(assignment: Assignment, name: str, fields: dict[str, str], max_tokens: int) -> str:
    wording = load_wording(name)
    question = _within_limit(background(assignment) + wording["user"].format(**fields))
    return assignment.ask(Request(wording["system"], (Message("user", question),), max_tokens=max_tokens)).text


def rewriting(assignment: Assignment, name: str, text: str, instruction: str) -> Request:
    wording = load_wording(name)
    messages: list[Message] = []
    for example in wording["examples"]:
        reply = OPENING + example["reply"] + CLOSING
        messages += Message("user", wording["user"].format(**example)), Message("assistant", reply)
    notes = background(assignment)
    question = _within_limit(notes + wording["user"].format(text=text, instruction=instruction))
    if notes:
        messages[-1] = replace(messages[-1], stable_until=len(messages[-1].text))
    messages += Message("user", question, 0 if notes else len(OPENING)), Message("assistant", OPENING)
    stop = "" if CLOSING.strip() in text else CLOSING.strip()
    # A model that repeats itself writes until it is stopped, and each token takes time.
    most = 2 * estimate_tokens(text + instruction) + _SPARE_TOKENS
    return Request(wording["system"], tuple(messages), max_tokens=most, stop=stop)


def copying(sentence: str) -> Request:
    """The model carries on with a corrected copy."""
    wording = load_wording("proofread")
    return _listed(wording, " " + wording["line"].format(text=sentence))


def _listed(wording: Mapping[str, str], start: str) -> Request:
    examples = Message("assistant", wording["list"] + _within_limit(start), stable_until=len(wording["list"]))
    return Request(wording["system"], (Message("user", wording["user"]), examples))


def odds_after(assignment: Assignment, request: Request, written: str) -> Mapping[str, float]:
    """The likeliest next tokens, had the model's reply begun with `written`."""
    return assignment.ask(replace(_continued(request, written), max_tokens=1, with_odds=True)).odds


def _continued(request: Request, written: str) -> Request:
    *earlier, reply = request.messages
    return replace(request, messages=(*earlier, replace(reply, text=reply.text + written)))


class Line:
    """The next line of a list of examples, each of the form `note => answer`. The model fills it in piece by piece."""

    def __init__(self, assignment: Assignment, name: str, names: Sequence[str] = (), note: str = "") -> None:
        """`note` stands in for the author's own words."""
        listed = f"[{' | '.join(names)}] " if names else ""
        self._assignment = assignment
        self._request = _listed(load_wording(name), one_line(f"{listed}{note or assignment.instruction} =>"))

    def write(self, text: str) -> None:
        self._request = _continued(self._request, text)

    def label(self, labels: Sequence[Label]) -> tuple[Label, float]:
        """The likeliest of a few words that begin differently, and its probability. It costs one token."""
        odds = dict.fromkeys(labels, 0.0)
        for token, probability in odds_after(self._assignment, self._request, "").items():
            meant = [label for label in labels if f" {label}".startswith(token)]
            if len(meant) == 1 and token.strip():
                odds[meant[0]] += probability
        best = max(labels, key=odds.__getitem__)
        self.write(f" {best}")
        return best, odds[best]

    def rest(self) -> str:
        """The rest of the line, in the model's own words."""
        return self._assignment.ask(replace(self._request, stop="\n", max_tokens=_SPARE_TOKENS)).text.strip()

    def pick(self, options: Sequence[str], before: str = " ", after: str = ";") -> str:
        """One of any texts: the model can write nothing else."""
        written = {f"{before}{option}{after}": option for option in options}
        reply = self._assignment.ask(replace(self._request, choices=tuple(written), max_tokens=200)).text
        if reply not in written:
            raise Declined("The model could not tell what the instruction refers to.")
        self.write(reply)
        return written[reply]


def numbered(names: Iterable[str]) -> list[str]:
    return [f"{number}. {name}" for number, name in enumerate(names, 1)]


def background(assignment: Assignment) -> str:
    """The context files, the memories and the marker's thread, in full."""
    wording = load_wording("background")
    pieces = [wording["file"].format(name=file.name, text=file.text.strip()) for file in assignment.context]
    if assignment.memories:
        pieces.append(wording["memories"].format(notes="\n".join(f"- {text}" for text in assignment.memories)))
    if assignment.task.turns:
        turns = (wording["turns"][turn.speaker].format(text=turn.text) for turn in assignment.task.turns)
        pieces.append(wording["thread"].format(instruction=assignment.task.instruction, turns="\n".join(turns)))
    return "".join(piece + "\n\n" for piece in pieces)


def _within_limit(material: str) -> str:
    if estimate_tokens(material) > MOST_MATERIAL_TOKENS:
        raise Declined("The text and the context files together are more than a small model can read. Send less.")
    return material
