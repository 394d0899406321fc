"""Whether the passage that some words are about is the one sent. No search term is scripted."""

from pathlib import Path

import pytest

from docedit.job import Job
from tests.engine.site import DOCS

# They share words, so that the order of the matches counts.
PASSAGES = {
    "refunds": "A payment is refunded to the same card within ten days. Refunding a part of it needs approval.",
    "invoices": "An invoice is sent after each payment. It lists the card and the days that the plan covers.",
    "retries": "A failed upload is retried three times, and the wait doubles after each attempt.",
    "sizes": "An upload may hold ten files. The size of each file is limited by the plan.",
    "keys": "Set `SIGNING_KEY` on the server. The key is rotated every ninety days.",
    "backups": "The server copies the database each night. A backup is restored with one command.",
    "fristen": "Die Kündigung ist bis zum Monatsende möglich. Eine Gebühr fällt nicht an.",
    "logs": "服务器日志保留三十天，之后自动删除。",
}
FILLER = "".join(
    f"## Part {number}\n\n" + "The plan is to say how the server works in a few days. " * 8 + "\n\n"
    for number in range(80)
)
each_instruction = pytest.mark.parametrize(
    ("instruction", "topic"),
    [
        ("Say that refunding payments takes five days", "refunds"),
        ("We now retry failing uploads five times", "retries"),
        ("Raise the limits on the sizes of files", "sizes"),
        ("Explain how to rotate the signing keys", "keys"),
        ("Add a warning about restoring from backups", "backups"),
        ("Erwähne, dass die KÜNDIGUNG schriftlich sein muss", "fristen"),
        ("日志改为保留七天", "logs"),
    ],
)


def assert_is_about(topic, prompt):
    sent = [name for name, passage in PASSAGES.items() if passage in prompt]
    assert topic in sent
    assert len(sent) <= 3


@each_instruction
def test_of_many_pages(site, instruction, topic):
    pages = {f"docs/page-{number}.md": f"# Page\n\n{passage}\n" for number, passage in enumerate(PASSAGES.values())}
    site.write(pages | {f"docs/filler-{number}.md": FILLER[:2000] for number in range(20)})
    prompt, _ = site.workspace.prompt([], Job(instruction=instruction, reach=[DOCS]))
    assert_is_about(topic, prompt)


@each_instruction
def test_of_one_long_page(site, instruction, topic):
    sections = "".join(f"## Topic {number}\n\n{passage}\n\n" for number, passage in enumerate(PASSAGES.values()))
    site.write({"long.md": f"# Manual\n\n{FILLER}{sections}"})
    prompt, _ = site.workspace.prompt([Path("long.md")], Job({"budget": 4000}, instruction=instruction))
    assert_is_about(topic, prompt)
