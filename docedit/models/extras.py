"""The optional parts of a request: which of them each model takes, and in which order they are given up."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import Any, NamedTuple

from docedit.project.settings import Extra, Think

# What each provider's API takes.
_PROVIDERS: dict[str, set[Extra]] = {
    "anthropic": {"schema", "think off", "think level"},
    "gemini": {"schema", "think off", "think level"},
    "ollama": {"schema", "think off", "think level"},
    "openai": {"schema", "think off", "think level", "store"},
}
# What a family of models rejects all the same, by the start of its name. The setting `model_rejects` has this form.
_FAMILIES: dict[str, tuple[Extra, ...]] = {
    "anthropic:claude-fable-5": ("think off",),
    "anthropic:claude-haiku-4-5": ("think level",),
    "anthropic:claude-opus-5-5": ("think off",),
    "anthropic:claude-sonnet-5-5": ("think off",),
    "anthropic:claude-sonnet-5-6": ("think off",),
    "gemini:gemini-2.5": ("think off", "think level"),
    "openai:gpt-4": ("think off", "think level"),
    "openai:gpt-6.2": ("think off",),
}


class Extras(NamedTuple):
    """The optional parts that one request carries."""

    schema: dict[str, Any] | None = None
    think: Think | None = None
    # Whether it tells the server not to keep the request.
    forbids_storing: bool = False

    def changes_from(self, wanted: "Extras") -> str:
        """A phrase for a notice, such as "with low thinking and without the reply's JSON schema"."""
        changes = []
        if self.think != wanted.think:
            changes.append(f"with {self.think or 'its default'} thinking in place of --think {wanted.think}")
        if self.schema != wanted.schema:
            changes.append("without the reply's JSON schema")
        if self.forbids_storing != wanted.forbids_storing:
            changes.append("without `store: false`")
        return " and ".join(changes)


def accepted_by(model: str, rejects: Mapping[str, Collection[Extra]]) -> set[Extra]:
    """What `model`, as PROVIDER:NAME, takes. The user's `rejects` count before the families, then the longest name."""
    accepted = _PROVIDERS[model.partition(":")[0]]
    for table in (rejects, _FAMILIES):
        if starts := [start for start in table if model.startswith(start)]:
            return accepted.difference(table[max(starts, key=len)])
    return set(accepted)


def choices(schema: dict[str, Any] | None, think: Think | None, accepted: Collection[Extra]) -> list[Extras]:
    """Each way to ask, the fullest first. Storing is allowed only after every way that forbids it."""
    levels: list[Think | None] = []
    if think == "off" and "think off" in accepted:
        levels.append("off")
    if think and "think level" in accepted:
        levels.append("low" if think == "off" else think)
    levels.append(None)
    schemas = [schema, None] if schema is not None and "schema" in accepted else [None]
    forbidding = [True, False] if "store" in accepted else [False]
    return [Extras(shape, level, forbids) for forbids, shape, level in product(forbidding, schemas, levels)]
