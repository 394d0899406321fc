"""Seeded Markdown of any size, with the usual mix of prose, lists, tables and code."""

import random
import textwrap

_SYLLABLES = [
    "ka",
    "lo",
    "mi",
    "ren",
    "tas",
    "vo",
    "pel",
    "dri",
    "sun",
    "ba",
    "cor",
    "ne",
    "fi",
    "gat",
    "hu",
    "jo",
    "wen",
    "ly",
    "sto",
    "mar",
]
_SMALL_WORDS = ["the", "a", "of", "to", "and", "in", "is", "for", "that", "with"]


def specification(size: int) -> str:
    rng = random.Random(size)

    def words(count: int) -> str:
        return " ".join(
            rng.choice(_SMALL_WORDS) if rng.random() < 0.4 else "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3)))
            for _ in range(count)
        )

    def paragraph() -> str:
        return textwrap.fill(f"{words(20).capitalize()}, and it’s `{words(1)}`. {words(30).capitalize()}.", 80)

    sections, length = [], 0
    while length < size:
        extra = rng.choice(
            [
                "\n".join(f"- {words(8)}" for _ in range(5)),
                "| Name | Use |\n|---|---|\n" + "\n".join(f"| {words(1)} | {words(5)} |" for _ in range(4)),
                "```python\n" + "\n".join(f"{words(1)} = {rng.randint(0, 99)}" for _ in range(6)) + "\n```",
            ]
        )
        sections.append(f"## {len(sections) + 1}. {words(3).title()}\n\n{paragraph()}\n\n{extra}\n\n{paragraph()}\n")
        length += len(sections[-1]) + 1
    return "\n".join(sections)
