"""A reply while it arrives, and the checks that make it a Completion."""

import re
from collections.abc import Mapping
from typing import Literal

from docedit.harness.request import Request, estimate_tokens
from docedit.models.base import Completion, CutOffError, ModelError, Progress, Usage
from docedit.models.failure import Failure, FailureKind
from docedit.models.redact import Redactor
from docedit.text.regex import lazy_regex

Ending = Literal["finished", "cut off", "refused"]

MAX_REPLY_BYTES = 10_000_000
WAITING = Progress("waiting for the model")

# Servers with no reasoning parser leave a model's thoughts at the start of its text.
_INLINE_THOUGHTS = lazy_regex(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)


def check_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise ModelError(
            f"The reply passed {MAX_REPLY_BYTES // 1_000_000} MB and was stopped. "
            "The model may be repeating itself: try again, or use another model."
        )


class PartialCompletion:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        # None until the model says why it stopped.
        self.ending: Ending | None = None
        self.refusal = ""
        # True once the stream's last event has come.
        self.closed = False
        # What to send back to have a paused reply go on.
        self.continuation: str | None = None
        self.usage = Usage()
        self._pieces: list[str] = []
        self._bytes = 0
        self._written = 0
        self._thought: int | None = None

    def write(self, text: str | None) -> None:
        if text:
            self._count(text)
            self._pieces.append(text)
            self._written += len(text)

    def think(self, text: str | None) -> None:
        """An empty string says that the model is thinking out of sight."""
        if text is not None:
            self._count(text)
            self._thought = (self._thought or 0) + len(text)

    def refuse(self, reason: str) -> None:
        self._count(reason)
        self.ending = "refused"
        self.refusal += reason

    def end(self, reason: str, endings: Mapping[str, Ending], explanation: str | None = None) -> None:
        """`endings` has the provider's reasons for stopping. After any other, a new attempt may end well."""
        if reason not in endings:
            raise Failure(FailureKind.BROKEN, f"the server ended it with `{reason}`")
        self.ending = endings[reason]
        if self.ending == "refused":
            self.refuse(explanation or reason)

    def _count(self, text: str) -> None:
        self._bytes += len(text.encode("utf-8", "replace"))
        check_size(self._bytes)

    @property
    def only_thought(self) -> bool:
        """Whether the model finished with thoughts and no reply."""
        return self.ending == "finished" and bool(self._thought) and not "".join(self._pieces).strip()

    def progress(self) -> Progress:
        if self._written:
            return Progress("writing", self._written)
        return WAITING if self._thought is None else Progress("thinking", self._thought)

    def finish(self, request: Request, redactor: Redactor) -> Completion:
        if self.ending == "refused":
            raise ModelError(
                f"The model declined to reply ({redactor.quote(self.refusal)}). "
                "Reword the instruction, or use another model."
            )
        text = self._text()
        prompt = request.as_text()
        if redactor.found_in(text) - redactor.found_in(prompt):
            raise ModelError("The reply repeats a key, so it was discarded. Check what is answering for this model.")
        usage = Usage(
            self.usage.input_tokens or estimate_tokens(prompt),
            self.usage.output_tokens or estimate_tokens(text),
            self.usage.cached_tokens,
            estimated=not (self.usage.input_tokens and self.usage.output_tokens),
        )
        if self.ending == "cut off":
            raise CutOffError(
                "The reply was cut off at the model's output limit. "
                "Ask for less at a time, lower --think, or raise the max_output_tokens setting.",
                Completion(text, usage),
            )
        if self.only_thought:
            raise ModelError("The model thought, but its reply was empty. Try again, with --think off if it recurs.")
        if not text.strip():
            raise ModelError(
                "The model's reply was empty. Try again; if it recurs, check that the document fits its context window."
            )
        return Completion(text, usage)

    def _text(self) -> str:
        # The halves of a surrogate pair can arrive in separate events.
        units = "".join(self._pieces).encode("utf-16-le", "surrogatepass")
        try:
            return _INLINE_THOUGHTS.sub("", units.decode("utf-16-le"))
        except UnicodeDecodeError:
            raise ModelError("The reply is not valid Unicode. Try again.") from None
