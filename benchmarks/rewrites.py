"""The loss guard on fluent rewrites and on real corrections: python -m benchmarks.rewrites COMMAND …

`slips REWRITES.jsonl.gz [--model M]` checks each case's `page` with `after` in the place of `before`. A case with a
`slip` should draw a warning, and any other none. With a model there is a second reading, under the case's
`instruction`. The reading's size is set against that of the edit: both requests, the edit's reply, and one finding.

`typos REPOSITORY…` checks a seeded sample of the commits whose subject names a typo or wording, without an instruction
and with the subject as one.

`chain PAGE --model M --out FOLDER` has the model rewrite a page 20 times over, with the guard's repairs and without.
It then asks the model, in fresh calls, for the page's facts, and for those that each result still states.
"""

import argparse
import gzip
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from unittest import mock

from docedit.assistant.loop import Caller
from docedit.assistant.reading import read_again
from docedit.checks.losses import find_losses
from docedit.checks.losses.edited import EditedFile
from docedit.checks.revision import Revision
from docedit.engine.workspace import Workspace
from docedit.harness.request import Message, Request, estimate_tokens
from docedit.harness.short_calls import reading_request
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.proposals.proposal import Transcript

FINDING_TOKENS = 50
INSTRUCTIONS = ("Tighten the prose of this page", "Reword this page for clarity", "Make this page more concise")
LIST_FACTS = "List the facts that this page states, conditions and caveats included, one to a line. Write nothing else."
COUNT_FACTS = "Which of these numbered facts does the page still state, unaltered? Give only their numbers.\n\n"


def caller_for(model: str) -> Caller:
    workspace, job = Workspace(), Job({"model": model})
    return Caller(Transcript(), workspace.model(workspace.settings(Path.cwd(), job)), job)


def revision(old: str, new: str) -> Revision:
    return Revision.between(Document(old), Document(new))


def slips(file: Path, model: str | None) -> None:
    cases = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
    edits = [revision(case["page"], case["page"].replace(case["before"], case["after"])) for case in cases]
    passages = [EditedFile(edit, case["instruction"]).passages for edit, case in zip(edits, cases, strict=True)]
    with ThreadPoolExecutor(len(cases)) as pool:
        findings = list(pool.map(lambda own: read_again(own, caller_for(model), 32_000) if model else None, passages))
    warned = [
        (bool(case["slip"]), bool(find_losses([edit], case["instruction"], findings=found)[0]))
        for case, edit, found in zip(cases, edits, findings, strict=True)
    ]
    for has_slip, name in ((True, "Slips named"), (False, "False alarms")):
        print(f"{name}: {warned.count((has_slip, True))} of {sum(slip == has_slip for slip, _ in warned)}")
    if model:
        print(f"Not read: {findings.count(None)}")
    sizes = (estimate_tokens(reading_request(own).as_text()) + FINDING_TOKENS for own in passages)
    shares = [size / edit_tokens(case) for size, case in zip(sizes, cases, strict=True)]
    print(f"A reading takes {median(shares):.0%} of an edit's tokens, in the median.")


def edit_tokens(case: dict[str, str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        (page := Path(folder, "page.md")).write_text(case["page"], encoding="utf-8")
        request, _ = Workspace().prompt([page], Job({"memory": False}, instruction=case["instruction"]))
    return estimate_tokens(f"{request}{case['before']}{case['after']}")


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def typos(repositories: Sequence[Path], count: int) -> None:
    commits = [
        (repository, *line.split(" ", 1))
        for repository in repositories
        for line in git(repository, "log", "--no-merges", "--format=%H %s", "--", "*.md").splitlines()
        if re.search(r"(?i)\btypos?\b|\bwording\b", line)
    ]
    sample, alarms = random.Random(0).sample(commits, min(count, len(commits))), [0, 0]
    for repository, commit, subject in sample:
        names = git(repository, "diff", "--name-only", "--diff-filter=M", f"{commit}^", commit, "--", "*.md")
        edit = [
            revision(*(git(repository, "show", f"{version}:{name}") for version in (f"{commit}^", commit)))
            for name in names.splitlines()
        ]
        for index, instruction in enumerate(("", subject)):
            alarms[index] += any(find_losses(edit, instruction))
    print(f"Of {len(sample)} commits, {alarms[0]} draw a warning, and {alarms[1]} with the subject as the instruction.")


def chain(page: Path, model: str, out: Path, rounds: int) -> None:
    def ask(question: str, text: str) -> str:
        return caller_for(model).complete(Request(question, (Message("user", text),))).text

    original = page.read_text(encoding="utf-8")
    facts = [line for line in ask(LIST_FACTS, original).splitlines() if line.strip()]
    numbered = "\n".join(f"{number}. {fact}" for number, fact in enumerate(facts, 1))
    out.mkdir(parents=True, exist_ok=True)
    unguarded = mock.patch("docedit.assistant.assistants.with_repairs", lambda proposal, _: proposal)
    for name, setting in (("guarded", nullcontext()), ("unguarded", unguarded)):
        (copy := out / f"{name}.md").write_text(original, encoding="utf-8")
        with setting:
            for instruction in islice(cycle(INSTRUCTIONS), rounds):
                Workspace().process([copy], Job({"model": model, "memory": False}, instruction=instruction))
        kept = set(re.findall(r"\d+", ask(COUNT_FACTS + numbered, copy.read_text(encoding="utf-8"))))
        print(f"{name}: {len(kept)} of {len(facts)} facts, in {copy.stat().st_size / len(original):.0%} of the length")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=("slips", "typos", "chain"))
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--out", type=Path, default=Path("chain"))
    parser.add_argument("--count", type=int, help="of commits (150), or of rewrites in the chain (20)")
    arguments = parser.parse_args()
    if arguments.command == "slips":
        slips(arguments.paths[0], arguments.model)
    elif arguments.command == "typos":
        typos(arguments.paths, arguments.count or 150)
    else:
        chain(arguments.paths[0], arguments.model, arguments.out, arguments.count or 20)


if __name__ == "__main__":
    main()
