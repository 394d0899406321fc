"""What following links costs in a large site: python -m benchmarks.links.speed"""

import json
import os
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.documents import specification
from benchmarks.measure import Cost, cost_of

ROUNDS = 5
DOCEDIT = str(Path(sys.executable).with_name("docedit"))
PAGE = "docs/0/page-0.md"


def fill(folder: Path, count: int) -> None:
    """Pages of 5 KB, fifty to a folder, each with ten links. Fifty links lead to the heading that is renamed."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / ".git").mkdir(parents=True)
    (folder / ".gitignore").write_text("site/\n*.pyc\n.venv\n")
    chance, body = random.Random(1), specification(4500)
    for number in range(count):
        others = [0] * (0 < number <= 50) + [chance.randrange(1, count) for _ in range(10)]
        links = "".join(f"See [page {other}](../{other // 50}/page-{other}.md#usage).\n" for other in others[:10])
        page = folder / f"docs/{number // 50}/page-{number}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(f"# Page {number}\n\n## Usage\n\nIt has a tpyo.\n\n{links}\n{body}", encoding="utf-8")


def applied(folder: Path, find: str, content: str, *options: str) -> Cost:
    env = {"PATH": os.defpath, "HOME": str(folder)}
    (folder / "reply.json").write_text(json.dumps({"changes": [{"op": "replace", "find": find, "content": content}]}))
    cost = cost_of([DOCEDIT, "apply", PAGE, "reply.json", *options], folder, env)
    if options and "page-0.md#use)" not in (folder / "docs/0/page-1.md").read_text(encoding="utf-8"):
        raise SystemExit("The links did not follow.")
    cost_of([DOCEDIT, "undo", PAGE], folder, env)
    return cost


def renamed(folder: Path) -> Cost:
    return applied(folder, "## Usage", "## Use", "--with", "docs")


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, cold = Path(name, "site"), {}
        for count in (500, 5000):
            fill(folder, count)
            cold[count] = renamed(folder)
            ratio = cold[count].cpu / cold[500].cpu
            print(
                f"Cold, {count:,} pages: {cold[count].cpu:.2f} s CPU, {ratio:.1f} times, {cold[count].megabytes:.0f} MB"
            )
        rounds = [(applied(folder, "tpyo", "typo"), renamed(folder)) for _ in range(ROUNDS)]
        plain, warm = (median(list(costs)) for costs in zip(*rounds, strict=True))
        print(f"A plain one-file run: {plain.cpu:.2f} s CPU, {plain.megabytes:.0f} MB")
        ratios = f"{warm.cpu / plain.cpu:.1f} times its CPU, {warm.wall / plain.wall:.1f} times its time"
        print(f"Warm, 5,000 pages: {warm.cpu:.2f} s CPU, {ratios}, {warm.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
