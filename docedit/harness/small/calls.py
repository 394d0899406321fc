"""Requests to the small model: a short system prompt, worked examples as earlier turns, then the job."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.small.job import Declined, Job

Example = dict[str, str]

# With the examples and the reply, this fits the embedded model's window. More would also take minutes to read.
MOST_MATERIAL_TOKENS = 2400


@cache
def script(name: str) -> dict[str, Any]:
    return tomllib.loads(prompt(f"small/{name}.toml"))


def call(
    job: Job,
    name: str,
    fields: dict[str, str],
    max_tokens: int,
    examples: Sequence[Example] | None = None,
    schema: dict[str, Any] | None = None,
    background: str = "",
) -> str:
    """Fill in the script `prompts/small/NAME.toml`. All its examples are shown unless `examples` picks some."""
    wording = script(name)
    question = background + wording["user"].format(**fields)
    if estimate_tokens(question) > MOST_MATERIAL_TOKENS:
        raise Declined("The text and the context files together are more than a small model can read. Send less.")
    messages: list[Message] = []
    for example in wording.get("examples", ()) if examples is None else examples:
        messages += Message("user", wording["user"].format(**example)), Message("assistant", example["reply"])
    return job.ask(Request(wording["system"], (*messages, Message("user", question)), schema, max_tokens))


def background(job: Job) -> str:
    """The context files, the memories and the marker's thread, in full."""
    wording = script("background")
    pieces = [wording["file"].format(name=file.name, text=file.text.strip()) for file in job.context]
    if job.memories:
        pieces.append(wording["memories"].format(notes="\n".join(f"- {text}" for text in job.memories)))
    if job.task.turns:
        turns = (wording["turns"][turn.speaker].format(text=turn.text) for turn in job.task.turns)
        pieces.append(wording["thread"].format(instruction=job.task.instruction, turns="\n".join(turns)))
    return "".join(piece + "\n\n" for piece in pieces)
