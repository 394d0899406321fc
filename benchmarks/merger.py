"""The merger beside its peers, and how it scales: python -m benchmarks.merger [CORPUS_FOLDER]

The corpus folder holds `commits.jsonl.gz` and its `score.py`. For Aider's row: pip install --no-deps aider-chat
"""

import argparse
import importlib.util
import json
import random
import resource
import runpy
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from diff_match_patch import diff_match_patch

from benchmarks.documents import specification
from docedit import apply_reply

Merge = Callable[[str, str], str]
# (document, old text, new text) to the result, or None for a refusal.
Replace = Callable[[str, str, str], str | None]


def peer(replace: Replace) -> Merge:
    """A peer's matcher alone. As with docedit, one failed operation refuses the reply."""

    def merge(document: str, reply: str) -> str:
        text: str | None = document
        for change in json.loads(reply)["changes"]:
            find, content = change["find"], change.get("content", "")
            new = {"insert_after": find + content, "insert_before": content + find}.get(change["op"], content)
            text = text and replace(text, find, new)
        return text or document

    return merge


def patch_apply(document: str, old: str, new: str) -> str | None:
    """A quote has no position, so its opening is first sought in the whole document."""
    differ = diff_match_patch()
    reach, differ.Match_Distance = differ.Match_Distance, 10**9
    patches = differ.patch_make(old, new)
    opening = old[: differ.Match_MaxBits]
    start = document.find(opening) if opening in document else max(0, differ.match_main(document, opening, 0))
    differ.Match_Distance = reach
    for patch in patches:
        patch.start1, patch.start2 = patch.start1 + start, patch.start2 + start
    text, applied = differ.patch_apply(patches, document)
    return text if all(applied) else None


def aider_matcher() -> Replace | None:
    """Only the matching functions are run, so the rest of Aider need not be importable."""
    package = importlib.util.find_spec("aider")
    if not package or not package.origin:
        return None
    file = Path(package.origin).parent / "coders" / "editblock_coder.py"
    others = ("aider", "aider.dump", "aider.coders", "aider.coders.base_coder", "aider.coders.editblock_prompts")
    with mock.patch.dict(sys.modules, dict.fromkeys(others, mock.Mock(Coder=object))):
        return runpy.run_path(str(file), run_name="aider.coders.editblock_coder")["replace_most_similar_chunk"]


def compare(corpus: Path) -> None:
    scorer = runpy.run_path(str(corpus / "score.py"))
    cases = scorer["load"]([corpus / "commits.jsonl.gz"])
    mergers = {"docedit": lambda document, reply: apply_reply(document, reply).text, "patch_apply": peer(patch_apply)}
    if aider := aider_matcher():
        mergers["Aider"] = peer(aider)
    verdicts = {name: Counter[str]() for name in mergers}
    seconds = dict.fromkeys(mergers, 0.0)
    for case in cases:
        for name, merge in mergers.items():
            started = time.process_time()
            text = merge(case["document"], case["reply"])
            seconds[name] += time.process_time() - started
            verdict = scorer["verdict"](case, text)
            verdicts[name]["exact" if verdict == "right" and not case["may_refuse"] else verdict] += 1
    good = sum(not case["may_refuse"] for case in cases)
    print(f"| | Exact, of {good} good edits | Cosmetic | Wrong, of {len(cases)} | CPU ms each | Ratio |")
    print("|---" * 6 + "|")
    for name, count in verdicts.items():
        cost = f"{1000 * seconds[name] / len(cases):.1f} | {seconds[name] / seconds['patch_apply']:.2f}"
        print(f"| {name} | {count['exact'] / good:.1%} | {count['cosmetic']} | {count['wrong']} | {cost} |")


def twenty_misquotes(size: int) -> float:
    """Each quote is unwrapped, loses its markup and a word, and adds a code block, so that every step runs."""
    text = specification(size)
    paragraphs = random.Random(0).sample([block for block in text.split("\n\n") if "it’s" in block], 20)
    quotes = (" ".join(paragraph.split()).replace("`", "").replace("and it’s", "it's") for paragraph in paragraphs)
    changes = [{"op": "replace", "find": quote, "content": f"{quote}\n\n```\nnew\n```"} for quote in quotes]
    times = []
    for _ in range(5):
        started = time.process_time()
        result = apply_reply(text, json.dumps({"changes": changes}))
        times.append(time.process_time() - started)
        if [change.match for change in result.changes] != ["approximate"] * 20:
            raise SystemExit(f"The changes did not land: {result.problems}")
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path)
    corpus = parser.parse_args().corpus
    small, large = twenty_misquotes(200_000), twenty_misquotes(2_000_000)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"20 misquotes: {small:.2f} s in 200 KB, {large:.2f} s in 2 MB, {large / small:.1f} times, {memory:.0f} MB\n")
    if corpus:
        compare(corpus)


if __name__ == "__main__":
    main()
