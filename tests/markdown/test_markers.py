import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.markdown.thread import add_turns, fill_answer
from docedit.text.changeset import ChangeSet

M = "/@puffin: do it @/"


@pytest.mark.parametrize(
    ("text", "instructions"),
    [
        (f"Text {M} more", ["do it"]),
        ("/@puffin: one\n\ntwo @/", ["one\n\ntwo"]),
        ("\ufeff<!-- /@Puffin： one\r\ntwo @/ -->\r\n", ["one\ntwo"]),
        ("> /@puffin: one\n> two @/", ["one\ntwo"]),
        (f"```\n{M}\n```\n~~~\n{M}\n~~~\n\n    {M}\n\n`{M}` and ``a ` {M}``", []),
        (f"\ufeff```\n{M}\n```\n{M}", ["do it"]),
        (f"- item\n\n  ```\n  {M}\n  ```\n\n> ```\n> {M}\n> ```", []),
        (f"````\n```\n{M}\n````\n", []),
        ("Open with `/@puffin:` and close with `@/`.", []),
        ("Open with `/@puffin:` and close with @/.", []),
        ("A stray ` and /@puffin: use `x` @/", ["use `x`"]),
        ("`a` /@puffin: drop the ` sign @/ and `b`", ["drop the ` sign"]),
        (f"/@puffin: add\n```\ncode @/\n\n{M}", ["add\n```\ncode", "do it"]),
        (f"```\n/@puffin: example\n```\n\nends with @/ too\n\n{M}", ["do it"]),
        ("/@puffin: import from @/lib/x instead @/", ["import from @/lib/x instead"]),
        ("/@puffin: shorten @/Text", ["shorten"]),
        (f"| ` | a |\n|---|---|\n| {M} | ` |", ["do it"]),
        ("See https://example.org/@puffin/posts and @/", []),
    ],
)
def test_live_markers(text, instructions):
    document = Document(text)
    assert [marker.instruction for marker in document.markers] == instructions
    assert not document.unclosed


@pytest.mark.parametrize(
    ("text", "line", "old_style"),
    [
        ("a\n/@puffin: never closed\n", 2, False),
        (f"/@puffin: first\n\n{M}", 1, False),
        ("\r\n\r\n/@puffin: old style //\r\n", 3, True),
        ("/@puffin: old style //\n\nKeep this, and @/ too.", 1, True),
        ("/@puffin: see https://example.org\n\nimport x from '@/lib'\n", 1, False),
    ],
)
def test_unclosed_markers(text, line, old_style):
    assert Document(text).unclosed == [(line, old_style)]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("A\n\nM\n\nB\n", "A\n\nB\n"),
        ("A\n\nM\nB\n", "A\n\nB\n"),
        ("A\nM\n\nB\n", "A\n\nB\n"),
        ("M\n\nA\n", "A\n"),
        ("A\n\nM\n", "A\n"),
        ("A\n\nM", "A"),
        ("A\nM", "A"),
        ("M\n", ""),
        ("A\n\nM\nM\n\nM M\n\nB\n\nM\n\nM\n", "A\n\nB\n"),
        ("a M b M.\nM c M\n", "a b.\nc\n"),
        ("line M  \nnext\n", "line  \nnext\n"),
        ("A\n\n<!-- M -->\n\n<!--\nM\nM\n-->\n\nB <!--M--> c\n", "A\n\nB c\n"),
        ("<!-- keep M -->\n", "<!-- keep -->\n"),
        ("- a\n- M\n- b\n", "- a\n- b\n"),
        ("1. a\n2. M\n", "1. a\n"),
        ("It ends in\n2024. M\n", "It ends in\n2024.\n"),
        ("**a M** b **M c**\n", "**a** b **c**\n"),
        ("- M\n  - child\n", "-\n  - child\n"),
        ("- M\n  text\n", "- text\n"),
        ("- M a\n  M\n- b\n", "- a\n- b\n"),
        ("> a\n>\n> M\n>\n> b\n>\n> M\n\nc\n", "> a\n>\n> b\n\nc\n"),
        ("# Title M\n", "# Title\n"),
        ("| a M | b |\n", "| a | b |\n"),
    ],
)
def test_markers_leave_no_trace(text, clean):
    assert Document(text.replace("M", M)).clean == clean


def after(document, *edits):
    return Document(ChangeSet.of(document.text, edits).apply(document.text))


PLACES = ["{}\n", "a {} b\n", "- a {}\n- b\n", "> a\n> {}\n", "# T {}\n", "| a |\n|---|\n| b {} |\n", "<!-- {} -->\n"]
hostile = st.lists(st.sampled_from([*"@/`|¶\n >a", "/@puffin:", "@/", "-->", "A:", "Q:", "```", " //"]), max_size=8)


@given(st.sampled_from(PLACES), hostile, hostile)
def test_no_text_breaks_out_of_a_thread(place, said, answered):
    start = document = Document(place.format(M))
    for questions, reply in ((["w" + "".join(said)], ""), ([], "w" + "".join(said))):
        (marker,) = document.markers
        document = after(document, add_turns(document.text, marker.body, marker.layout, questions, reply))
        (marker,) = document.markers
        assert marker.thread.waiting
        for question, blank in marker.thread.open_questions:
            document = after(
                document, fill_answer(document.text, marker.layout, question, blank, "w" + "".join(answered))
            )
            assert not document.markers[0].thread.waiting
    assert document.markers[0].instruction == "do it"
    replies = ["reply" for line in reply.splitlines() if line.strip()]
    assert [turn.speaker for turn in document.markers[0].thread.turns] == ["question", "answer", *replies]
    assert document.clean == start.clean
    assert document.text.count("-->") == place.count("-->")
    if place[0] in "#|":
        assert document.text.count("\n") == place.count("\n")


@pytest.mark.parametrize(
    ("body", "waiting"),
    [
        ("x\nQ: a?\nA:\n", True),
        ("x\nQ: a?\na: yes\n", False),
        ("x\nQ: a?\nA:\nyes\n", False),
        ("x\nQ: a?\nA: yes\nQ: b?\nA:\n", True),
        ("x\nQ: a?\nA:\nQ: b?\nA: yes\n", True),
        ("x\nReply: so.\n", True),
        ("x\nReply: so.\nthen fix it\n", False),
        ("x ¶ Reply: so. ¶ ", True),
        ("x ¶ Reply: so. ¶ then fix it ", False),
        ("write it as Q: and A:", False),
    ],
)
def test_a_marker_waits_when_the_last_word_is_the_models(body, waiting):
    assert Document(f"/@puffin: {body}@/").markers[0].thread.waiting is waiting


@pytest.mark.parametrize("nested", ["> " * 5000, "- " * 5000, "".join("  " * n + "- a\n" for n in range(500))])
def test_deep_nesting_is_refused(nested):
    with pytest.raises(TooDeepError, match="more than 40 deep"):
        Document(nested + M)
