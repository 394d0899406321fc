"""Turn what the user wrote after `--model` into a model."""

import os
from difflib import get_close_matches
from importlib import import_module

from docedit.models.base import Model, ModelSettingError, Options
from docedit.models.redact import Redactor, secrets_among

# Each provider is a module of this package with a `load(name, options)`, imported only when chosen.
_EXAMPLES = {
    "anthropic": "anthropic:claude-sonnet-5-6",
    "openai": "openai:gpt-5.5",
    "ollama": "ollama:qwen3:8b",
    "gemini": "gemini:gemini-3.8-flash",
    "command": "command:./my-model.sh",
    "local": "local:PATH.gguf",
}
_NICKNAMES = {"claude": "anthropic", "gpt": "openai", "chatgpt": "openai", "google": "gemini", "cmd": "command"}
_FAMILIES = {
    "anthropic": ("claude-",),
    "openai": ("gpt-",),
    "gemini": ("gemini-",),
    "ollama": ("llama", "qwen", "gemma", "mistral", "deepseek", "phi"),
}


def choose_model(spec: str, options: Options) -> Model:
    """Check the name, key and address without calling anything. Raises UsageError."""
    provider, colon, name = (part.strip() for part in spec.partition(":"))
    if provider not in _EXAMPLES:
        raise ModelSettingError(_unknown_provider(spec), "model name")
    if not name and (colon or provider != "local"):
        message = f"The model's name is missing after `{provider}:`. Write it like `{_EXAMPLES[provider]}`."
        raise ModelSettingError(message, "model name")
    model: Model = import_module(f"docedit.models.{provider}").load(name or None, options)
    return model


def _unknown_provider(spec: str) -> str:
    # Only the first word is repeated, since a command's arguments may hold a key.
    word = Redactor(secrets_among(os.environ.items())).quote(next(iter(spec.split()), ""))
    suggestion = _suggest(word)
    return (
        f"`{word}` does not name a model. "
        + (f"Did you mean `{suggestion}`? " if suggestion else "")
        + f"Write PROVIDER:NAME, where the provider is one of {', '.join(_EXAMPLES)}."
    )


def _suggest(word: str) -> str | None:
    if word.endswith(".gguf") and ":" not in word:
        return f"local:{word}"
    start, _, name = word.partition(":" if ":" in word else "/")
    start = start.lower()
    for provider, prefixes in _FAMILIES.items():
        if start.startswith(prefixes) and start != "llama":
            return f"{provider}:{word}"
    for match in get_close_matches(start, [*_EXAMPLES, *_NICKNAMES], n=1, cutoff=0.7):
        provider = _NICKNAMES.get(match, match)
        if name:
            return f"{provider}:{name}"
        return "local" if provider == "local" else _EXAMPLES[provider]
    return None
