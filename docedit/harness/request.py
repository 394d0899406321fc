"""What is sent to a model, whichever wire carries it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str
    # The text up to this offset is likely to be sent again, so a provider may cache it.
    stable_until: int = 0


@dataclass(frozen=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    # The JSON Schema that the reply must fit, or None for free text.
    schema: dict[str, Any] | None = None
    # None leaves the limit to the adapter.
    max_tokens: int | None = None
    # The rest is for the embedded model alone. It carries on from a last message that is the assistant's.
    # The reply must be one of these.
    choices: tuple[str, ...] = ()
    # The reply ends before this text.
    stop: str = ""
    # Whether to tell how likely each first token of the reply was.
    with_odds: bool = False

    def as_text(self) -> str:
        """The whole request as one prompt, for a chat window or a command."""
        turns = (
            prompt("earlier-reply.md").format(reply=message.text) if message.role == "assistant" else message.text
            for message in self.messages
        )
        return "\n\n".join((self.system, *turns)) + "\n"


@cache
def prompt(name: str) -> str:
    """The text of a file in `prompts/`."""
    return files("docedit.prompts").joinpath(name).read_text(encoding="utf-8").rstrip("\n")


def estimate_tokens(text: str) -> int:
    """A cautious count without a tokenizer. Counting bytes keeps it fair to scripts that cost more per letter."""
    return len(text.encode("utf-8", "replace")) * 2 // 7 + 1
