"""How well the loss guard sees, and what it costs: python -m benchmarks.losses CORPUS_FOLDER PAGES.jsonl.gz…

Each line of PAGES has the `path` and the `text` of a real page. The corpus folder is that of `benchmarks.merger`.
The paragraphs and their facts are picked with plain patterns here, not with docedit's parser.
"""

import argparse
import gzip
import json
import random
import re
import tempfile
import textwrap
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from docedit import apply_reply
from docedit.checks.diagnostic import LOSS_KINDS
from docedit.checks.losses import find_losses
from docedit.engine.workspace import Workspace
from docedit.job import Job

FACTS = {
    "number": r"(?<= )(\d[\d,.]*\d|\d)(?=[ ,.](?!\d))",
    "link": r"(?<!!)\[[^\[\]\n]+\]\(([^()\s]+)\)",
    "inline code": r"(?<= )`([^`\n]+)`(?=[ ,.])",
    "footnote": r"\[\^(\w+)\](?!:)",
}
DIGITS = {"2": "two", "3": "three", "4": "four", "5": "five", "10": "ten", "20": "twenty", "100": "one hundred"}
SYNONYMS = {
    "do not": "don't",
    "cannot": "can't",
    "doesn't": "does not",
    "is not": "isn't",
    "can": "may",
    "must": "has to",
    "use": "employ",
    "in order to": "to",
    "also": "",
    "the": "this",
    "two": "2",
    "three": "3",
}


def paragraphs(text: str) -> Iterator[str]:
    prose = re.sub(r"(?ms)^[ \t>]*(`{3,}|~{3,}).*?^[ \t>]*\1[ \t]*$|\A---\n.*?\n---\n", "\0", text)
    for block in prose.split("\n\n"):
        is_plain = re.match(r"[A-Z]", block) and not re.search(r"[\0<{|]|\n\W", block) and block.endswith(".")
        if is_plain and text.count(block) == 1:
            yield block


def lossy(text: str, paragraph: str) -> Iterator[tuple[str, str, str]]:
    """The kind of a fact that stands only here, that fact, and the paragraph without it."""
    for kind, pattern in FACTS.items():
        for found in re.finditer(pattern, paragraph):
            is_inside_code = paragraph.count("`", 0, found.start()) % 2
            if (
                text.count(found[1] if kind == "number" else found[0]) == 1 + (kind == "footnote")
                and not is_inside_code
            ):
                if kind == "link" and text.count(found[1]) > 1:
                    continue
                rest = {"number": "some", "link": found[0][1:].partition("]")[0], "inline code": "it"}.get(kind, "")
                yield kind, found[1], paragraph[: found.start()] + rest + paragraph[found.end() :]
                break
    for kind, old, new in (("negation", "not", ""), ("force", "must", " should")):
        if found := re.search(
            rf"(?<!\bor) {old}(?= (?!only|just))", re.sub("`[^`]*`", lambda code: "`" * len(code[0]), paragraph)
        ):
            yield kind, old, paragraph[: found.start()] + new + paragraph[found.end() :]


def lossless(paragraph: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    def outside_markup(pattern: str, replacements: dict[str, str]) -> str:
        either = rf"`[^`]*`|\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])?|(?<= )({pattern})(?= )"
        return re.sub(either, lambda found: replacements[found[1]] if found[1] else found[0], paragraph)

    sentences = re.split(r"(?<=[a-z]{2}\.)\s+(?=[A-Z])", paragraph)
    # A line break would end a wikilink.
    unbreakable = re.sub(r"\[\[.*?\]\]", lambda link: link[0].replace(" ", "\0"), paragraph)
    yield "rewrapped", textwrap.fill(unbreakable, 55, break_long_words=False, break_on_hyphens=False).replace("\0", " ")
    yield "reordered", " ".join(rng.sample(sentences, len(sentences)))
    yield "made a list", "\n".join(f"{number}. {' '.join(one.split())}" for number, one in enumerate(sentences, 1))
    yield "reworded", outside_markup("|".join(SYNONYMS), SYNONYMS)
    grouped = {number: f"{int(number):,}" for number in re.findall(r"\d{4,}", paragraph)} | DIGITS
    yield "numbers respelt", outside_markup("|".join(grouped), grouped)
    if link := re.search(FACTS["link"], re.sub("`[^`]*`", "", paragraph)):
        yield "link made a reference", paragraph.replace(f"({link[1]})", "[new-label]") + f"\n\n[new-label]: {link[1]}"


def warnings(name: str, text: str, old: str, new: str) -> list[str] | None:
    """None if the rewrite is refused."""
    result = apply_reply(text, json.dumps({"changes": [{"op": "replace", "find": old, "content": new}]}), name=name)
    found = [problem.message for problem in result.problems if problem.kind in LOSS_KINDS]
    return found if result.applied else None


def score(files: list[Path], show: bool) -> None:
    rng, tally = random.Random(0), defaultdict[str, Counter[bool]](Counter)
    for page in (json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()):
        name, text = page["path"], page["text"]
        with_facts = [one for one in paragraphs(text) if re.search(r"[\d`\[]", one)]
        for paragraph in rng.sample(with_facts, min(4, len(with_facts))):
            for kind, fact, new in lossy(text, paragraph):
                if (found := warnings(name, text, paragraph, new)) is not None:
                    tally[f"named: {kind}"][is_named := any(fact in message for message in found)] += 1
                    if show and not is_named:
                        print("missed", name, repr(fact), found)
            for kind, new in lossless(paragraph, rng):
                if (found := warnings(name, text, paragraph, new)) is not None:
                    tally[f"alarms: {kind}"][bool(found)] += 1
                    if show and found:
                        print("alarm", name, kind, found)
    for measure in ("named", "alarms"):
        rows = {row: counts for row, counts in sorted(tally.items()) if row.startswith(measure)}
        for row, counts in (*rows.items(), (f"{measure}, in all", sum(rows.values(), Counter()))):
            print(f"{row}: {counts[True]} of {counts.total()}, {counts[True] / counts.total():.1%}")


def cost(corpus: Path) -> None:
    cases = [json.loads(line) for line in gzip.decompress((corpus / "commits.jsonl.gz").read_bytes()).splitlines()]

    def seconds(case: dict[str, str]) -> float:
        started = time.process_time()
        apply_reply(case["document"], case["reply"])
        return time.process_time() - started

    guarded = bare = 0.0
    for case in cases:
        guarded += min(seconds(case), seconds(case))
        with mock.patch("docedit.api.find_losses", lambda *_: [[]]):
            bare += min(seconds(case), seconds(case))
    print(f"The guard adds {guarded / bare - 1:.0%} to a merge, over {len(cases)} cases.")


def runs_per_reply() -> None:
    """In a whole run, whose one reply is checked for repairs and then committed."""
    with tempfile.TemporaryDirectory() as folder:
        page, reply = Path(folder, "page.md"), Path(folder, "reply.json")
        page.write_text("It boils quikly.\n")
        reply.write_text(json.dumps({"changes": [{"op": "replace", "find": "quikly", "content": "quickly"}]}))
        job = Job({"model": f"command:cat {reply}", "memory": False}, instruction="fix the typo")
        with mock.patch("docedit.proposals.losses.find_losses", wraps=find_losses) as guard:
            outcome = Workspace().process([page], job)
    print(f"Runs of the guard for each reply: {guard.call_count / outcome.calls:g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("pages", type=Path, nargs="*")
    parser.add_argument("--show", action="store_true", help="print each miss and each alarm")
    arguments = parser.parse_args()
    if arguments.pages:
        score(arguments.pages, arguments.show)
    cost(arguments.corpus)
    runs_per_reply()


if __name__ == "__main__":
    main()
