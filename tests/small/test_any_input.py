from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from docedit.harness.small.intent import Action, Extent, Place
from docedit.markdown.document import Document
from docedit.models.base import Completion, Usage
from tests.small.script import marker, run_with

ARGUMENTS = ["ascending", "descending", "last", "before", "after", "code", "block", "document"]
LINES = [
    "",
    "",
    "# A",
    "## B",
    "B\n---",
    "One. Two 3.",
    "> Quote. More",
    "- b",
    "- a",
    "  - c",
    "1. x",
    "-",
    "    code",
]
LINES += [
    "| a | b |\n|---|---|",
    "| 2 | z |",
    "a | b\n-|-",
    "```\nx\n```",
    "```\n```",
    "<p>",
    "***",
    "[r]: /u",
    "一。二。",
]
texts = st.lists(st.sampled_from(LINES), max_size=7).map("\n".join)
instructions = st.lists(
    st.sampled_from(["A", "B", "a", "b", "two", "One", "?", ",", ":", '"', "("]), min_size=1, max_size=5
).map(" ".join)


def babbler(random, reply):
    """Reads an instruction at random, and is sure of it."""

    def ask(request):
        labels = (get_args(Action), get_args(Extent), get_args(Place), ARGUMENTS, ["b", "One", "\n"])
        odds = {f" {random.choice(words)}": 1 for words in labels}
        return Completion(random.choice(request.choices) if request.choices else reply, Usage(), odds=odds)

    return ask


@settings(max_examples=400)
@given(texts, st.sampled_from([" ", "\n", "\n\n", None]), texts, instructions, texts, st.randoms(use_true_random=True))
def test_every_task_gets_a_status_and_only_done_changes_the_text(before, gap, after, instruction, reply, random):
    text = f"{before}\n{after}" if gap is None else f"{before}{gap}{marker(instruction)}\n{after}"
    result = run_with(babbler(random, reply), text, instruction if gap is None else None)
    # A marker in code is no task.
    is_task = gap is None or bool(Document(text).markers)
    assert [verdict.marker for verdict in result.reply.markers] == ([1] if is_task else [])
    is_done = is_task and result.verdict.status == "done"
    assert is_done == (result.text != text)
