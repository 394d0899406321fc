from hypothesis import given, settings
from hypothesis import strategies as st

from tests.small.script import marker, run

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
WORDS = """delete move sort add rename shorten typos rewrite write make this the section sentence row column item list
    table heading to top end before after above everywhere into A B a b two ? , : \" ("""
texts = st.lists(st.sampled_from(LINES), max_size=7).map("\n".join)
instructions = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5).map(" ".join)


@settings(max_examples=500)
@given(
    texts, st.sampled_from([" ", "\n", "\n\n", None]), texts, instructions, texts | st.just('{"old":"B","new":"two"}')
)
def test_every_task_gets_a_status_and_only_done_changes_the_text(before, gap, after, instruction, reply):
    text = f"{before}\n{after}" if gap is None else f"{before}{gap}{marker(instruction)}\n{after}"
    result = run(text, reply, instruction=instruction if gap is None else None)
    for verdict in result.reply.verdicts.values():
        assert (verdict.status == "done") == (result.text != text)
