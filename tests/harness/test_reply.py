import json

import pytest

from docedit.harness.briefing import Briefing, ShownPage
from docedit.harness.extract import BadReply
from docedit.harness.reply import Verdict, decode_reply, encode_reply
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document

GOOD = json.dumps(
    {"type": "changes", "summary": ["s"], "changes": [{"op": "replace", "find": "a", "content": "```\nb\n```"}]}
)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"\ufeff```json\r\n{GOOD}\r\n```",
        f'Use {{braces}} and {{"a": 1}}:\n```\n{GOOD}\n```\nDoes that help?',
        GOOD.replace("\\n", "\n"),
        GOOD.replace("\\n", "\\r\\n"),
        f'<think>Draft: {{"changes": []}}</think>{GOOD}',
        f"{GOOD}\nAgain: {GOOD}",
    ],
)
def test_replies_as_models_wrap_them(text):
    assert decode_reply(text) == decode_reply(GOOD)
    assert decode_reply(text).operations[0].content == "```\nb\n```"


def test_no_cut_off_reply_yields_changes():
    for end in range(1, len(GOOD)):
        with pytest.raises(BadReply):
            decode_reply(f"```json\n{GOOD[:end]}")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("  ", "empty"),
        ('{"changes": [{"op": "replace", "find": "a"}]}', 'lacks "content"'),
        ('{"changes": [{"op": "swap"}]}', "change 1 op"),
        ('{"changes": [{"op": "delete", "find": 5}]}', "change 1 find"),
        ('{"changes": [{"op": "delete", "find": "a"},]}', "broken"),
        ("Here: {'type': 'changes', 'changes': []}", "broken"),
        ('[{"op": "delete", "find": "a"}]', "outside"),
        ('{"result": 1}', "none of"),
        ('{"changes": []} {"answer": "x"}', "several"),
        ('{"answer": "\\ud800"}', "surrogate"),
        ("<think>hmm", "cut off"),
    ],
)
def test_bad_replies_say_why(text, reason):
    with pytest.raises(BadReply, match=reason):
        decode_reply(text)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("It is fine.", Verdict(status="answered", reply="It is fine.", marker=0)),
        ("Sure. **Which one?**\n", Verdict(status="asked", questions=("Sure. **Which one?**",), marker=0)),
        ("どれですか？", Verdict(status="asked", questions=("どれですか？",), marker=0)),
        ('{"type": "questions", "questions": ["A?", "B?"]}', Verdict(status="asked", questions=("A?", "B?"), marker=0)),
        ('{"type": "answer", "answer": "Yes?"}', Verdict(status="answered", reply="Yes?", marker=0)),
    ],
)
def test_questions_and_answers(text, verdict):
    assert decode_reply(text).general == verdict


def test_a_saved_reply_reads_back_equal():
    changes = [{"op": "move", "find": "a", "position": "before", "anchor": "b", "marker": 1, "lines": [1, 2]}]
    reply = decode_reply(
        json.dumps({"changes": changes, "markers": [{"marker": 2, "status": "asked", "questions": "Q?"}]})
    )
    assert decode_reply(encode_reply(reply)) == reply


def test_requests_share_their_start_while_the_references_do():
    def stable_part(text):
        document = Document(text)
        (marker,) = document.markers
        tasks, context = [Task(marker.number, marker.instruction, marker)], [ContextFile("s.md", "Style.")]
        pages = [ShownPage("a.md", document, None)]
        request = Briefing(tasks=tasks, documents={"": document}, pages=pages, context=context).request()
        return request.system + request.messages[0].text[: request.messages[0].stable_until]

    assert stable_part("A /@puffin: x @/") == stable_part("B /@puffin: y @/")
    assert "Style." in stable_part("A /@puffin: x @/")
