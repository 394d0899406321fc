"""What a document's shape costs: python -m benchmarks.shapes

Each figure is for the whole of `docedit apply`, with a marker and a misquoted edit in the middle of the text.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import Cost, cost_of

DOCEDIT = str(Path(sys.executable).with_name("docedit"))
MARKED = "The  kettle has a tpyo in its name. /@puffin: fix the typo @/"
REPLY = {"changes": [{"op": "replace", "find": "The kettle has a tpyo", "content": "The kettle has a typo"}]}
ROUNDS = 3

# Each makes one piece of a document from its number and its words.
SHAPES: dict[str, Callable[[int, str], str]] = {
    "prose": lambda _, words: f"{words}\n{words[:20]} and more.\n\n",
    "a list": lambda _, words: f"- {words}\n",
    "nested lists": lambda number, words: f"{'  ' * (number % 5)}- {words}\n",
    "a table": lambda number, words: f"| {number} | {words} |\n" if number else "| A | B |\n|---|---|\n",
    "nested quotes": lambda number, words: f"{'> ' * (1 + number % 5)}{words}\n{'> ' * (number % 5)}>\n",
}


def document(shape: Callable[[int, str], str], size: int) -> str:
    def piece(number: int) -> str:
        return shape(number, f"Sentence {number} says that *some* things are `so`.")

    count = size * 100 // sum(len(piece(number)) for number in range(10_000, 10_100))
    return "".join(shape(number, MARKED) if number == count // 2 else piece(number) for number in range(count))


def cost_of_edit(text: str) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "spec.md").write_text(text, encoding="utf-8")
        (folder / "reply.json").write_text(json.dumps(REPLY), encoding="utf-8")
        cost = cost_of([DOCEDIT, "apply", "spec.md", "reply.json"], folder, {"PATH": os.defpath, "HOME": name})
        if "has a typo" not in (folder / "spec.md").read_text(encoding="utf-8"):
            raise SystemExit("The edit did not land.")
        return cost


def main() -> None:
    seconds = {}
    for name, shape in SHAPES.items():
        text = document(shape, 2_000_000)
        seconds[name] = min(cost_of_edit(text).cpu for _ in range(ROUNDS))
        print(f"2 MB of {name}: {seconds[name]:.2f} s CPU, {seconds[name] / seconds['prose']:.2f} times prose")
    line = cost_of_edit(document(lambda _, words: f"{words} ", 19_000_000))
    print(f"One line of 19 MB: {line.cpu:.1f} s CPU, {line.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
