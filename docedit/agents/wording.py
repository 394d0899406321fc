"""The words that an agent reads, from prompts/agents/."""

import tomllib
from functools import cache

from docedit.harness.request import prompt


@cache
def texts(name: str) -> dict[str, str]:
    return tomllib.loads(prompt(f"agents/{name}.toml"))


def message(key: str, **values: object) -> str:
    return texts("messages")[key].format(**values)
