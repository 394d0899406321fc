"""The optional parts of a request: which of them each model takes, and in which order they are given up."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import Any, NamedTuple

from docedit.project.settings import Extra, Think

_COMMON: tuple[Extra, ...] = ("think off", "think level", "schema")
# A request gives the same reply without these, or nearly.
_MINOR: tuple[Extra, ...] = ("chat_template_kwargs", "cache_control", "stream_options")
# What each provider's API takes, in the order in which each part is suspected. Giving up "think off" would take
# `chat_template_kwargs` with it, so that comes before.
_PROVIDERS: dict[str, tuple[Extra, ...]] = {
    "anthropic": _COMMON,
    "gemini": _COMMON,
    "ollama": _COMMON,
    "openai": ("chat_template_kwargs", "max_tokens", *_COMMON, "stream_options", "cache_control", "store"),
}
# OpenAI's reasoning models reject these behind any gateway too.
NOT_FOR_OPENAI: tuple[Extra, ...] = ("chat_template_kwargs", "max_tokens")
# What a family of models rejects all the same, by the start of its name. The setting `model_rejects` has this form.
_FAMILIES: dict[str, tuple[Extra, ...]] = {
    "anthropic:claude-fable-5": ("think off",),
    "anthropic:claude-opus-5-5": ("think off",),
    "anthropic:claude-opus-5-6": ("think off",),
    "anthropic:claude-sonnet-5-6": ("think off",),
    "gemini:gemini-2.5-pro": ("think off",),
    "openai:gpt-4": ("think off", "think level"),
    "openai:gpt-5": NOT_FOR_OPENAI,
    "openai:gpt-6": NOT_FOR_OPENAI,
    "openai:gpt-6.2": ("think off", *NOT_FOR_OPENAI),
}
# What `--think` means to a model that takes a number of tokens in place of a level.
THINKING_BUDGETS: dict[Think, int] = {"off": 0, "low": 1024, "medium": 8192, "high": 24_576}


class Extras(NamedTuple):
    """The optional parts that one request carries."""

    schema: dict[str, Any] | None = None
    think: Think | None = None
    # The others, each named as its field of the request.
    fields: frozenset[Extra] = frozenset()

    def changes_from(self, wanted: "Extras") -> str:
        """A phrase for a notice, such as "with low thinking and without the reply's JSON schema"."""
        changes = []
        if self.think != wanted.think:
            changes.append(f"with {self.think or 'its default'} thinking in place of --think {wanted.think}")
        if self.schema != wanted.schema:
            changes.append("without the reply's JSON schema")
        changes += [f"without `{field}`" for field in sorted(wanted.fields - self.fields)]
        return " and ".join(changes)


def accepted_by(model: str, rejects: Mapping[str, Collection[Extra]]) -> list[Extra]:
    """What `model`, as PROVIDER:NAME, takes. The user's `rejects` count before the families, then the longest name."""
    accepted = _PROVIDERS[model.partition(":")[0]]
    for table in (rejects, _FAMILIES):
        if starts := [start for start in table if model.startswith(start)]:
            return [part for part in accepted if part not in table[max(starts, key=len)]]
    return list(accepted)


def choices(schema: dict[str, Any] | None, think: Think | None, accepted: list[Extra]) -> list[Extras]:
    """Each way to ask: with all parts, without each one, then without the minor ones and each mix of the others."""
    left_out: list[set[Extra]] = [set(), *({part} for part in accepted)]
    # The last of these varies fastest, so storing is allowed only when nothing else helps.
    mixes: list[list[tuple[Extra, ...]]] = [
        [(), ("store",)],
        [(), ("schema",)],
        [(), ("think off",), ("think off", "think level")],
        [(), ("max_tokens",)],
    ]
    left_out += [set(_MINOR).union(*mix) for mix in product(*mixes)]
    ways: list[Extras] = []
    for some in left_out:
        way = _with(set(accepted) - some, schema, think)
        if way not in ways:
            ways.append(way)
    return ways


def _with(parts: set[Extra], schema: dict[str, Any] | None, think: Think | None) -> Extras:
    if think == "off" and "think off" not in parts:
        think = "low"
    if think != "off" and "think level" not in parts:
        think = None
    if think != "off":
        # Its only use is to turn thinking off.
        parts = parts - {"chat_template_kwargs"}
    return Extras(schema if "schema" in parts else None, think, frozenset(parts.difference(_COMMON)))
