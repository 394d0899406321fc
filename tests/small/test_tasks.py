"""Which text a task means, and what the model is shown."""

import pytest

from docedit.harness.small.rewrite import MOST_PASSAGES
from docedit.harness.task import ContextFile
from tests.small.script import assert_declined, marker, run

FACTS = [ContextFile("facts.md", "The ferry now has 80 seats.")]


def corrected(request):
    return request.messages[-1].text.split("\n")[1].replace("Teh", "The")


@pytest.mark.parametrize(
    ("layout", "instruction", "expected"),
    [
        ("Teh cat.\n{}\n\nTeh dog.\n", "fix typos", "The cat.\n\nTeh dog.\n"),
        ("Teh cat.\n\n{}\nTeh dog.\n", "fix typos", "Teh cat.\n\nThe dog.\n"),
        ("Teh cat.\n\n{}\n\nTeh dog.\n", "fix typos above", "The cat.\n\nTeh dog.\n"),
        ("Teh cat.\n\n{}\n\nTeh dog.\n", "fix the typos about the dog", "Teh cat.\n\nThe dog.\n"),
        ("# Teh cat\n\n{}\n\nTeh dog.\n", "fix typos", "# Teh cat\n\nThe dog.\n"),
        ("Teh cat.\n\n{} Teh dog.\n", "fix typos", "Teh cat.\n\nThe dog.\n"),
        ("Teh cat.\n\nTeh cat. {}\n\nTeh cat.\n", "fix typos", "Teh cat.\n\nThe cat.\n\nTeh cat.\n"),
        ("- Teh cat {}\n- Teh dog\n", "fix typos", "- The cat\n- Teh dog\n"),
        ("Teh cat. {} Teh dog.\n", "fix this sentence", "The cat. Teh dog.\n"),
        ("\ufeffTeh cat. {}\r\n\r\nTeh dog.\r\n", "fix typos", "\ufeffThe cat.\r\n\r\nTeh dog.\r\n"),
        (
            "# A\n\nTeh cat. {}\n\nTeh hen.\n\n# B\n\nTeh dog.\n",
            "proofread this section",
            "# A\n\nThe cat.\n\nThe hen.\n\n# B\n\nTeh dog.\n",
        ),
    ],
)
def test_the_passage_that_a_marker_means(layout, instruction, expected):
    assert run(layout.format(marker(instruction)), corrected).text == expected


def test_a_marker_between_two_like_passages_asks_and_uses_the_answer():
    layout = "Teh cat.\n\n{}\n\nTeh dog.\n"
    asked = run(layout.format(marker("fix typos"))).verdict
    assert asked.status == "asked"
    thread = marker(f"fix typos\nQ: {asked.questions[0]}\nA: below\n")
    assert run(layout.format(thread), "The dog.").text == "Teh cat.\n\nThe dog.\n"


def test_without_a_marker_a_correction_covers_all_prose_and_no_code():
    text = "Teh cat.\n\nFine.\n\n```\nTeh\n```\n\nTeh dog.\n"
    result = run(text, corrected, instruction="fix the typos")
    assert result.text == "The cat.\n\nFine.\n\n```\nTeh\n```\n\nThe dog.\n"


def test_a_sweep_lands_whole_or_not_at_all():
    assert_declined("Teh cat.\n\nTeh dog.\n", "The cat.", "A wolf.", instruction="fix typos", because="reworded")


def test_a_sweep_that_is_too_long_is_declined_not_cut_short():
    assert_declined("Teh cat.\n\n" * (MOST_PASSAGES + 1), instruction="fix typos", because="Put a marker")


def test_without_a_marker_the_words_choose_the_passage():
    text = "The bus has 40 seats.\n\nThe ferry has 40 seats.\n"
    result = run(text, "The ferry has 50 seats.", instruction="give the ferry 50 seats")
    assert result.text == "The bus has 40 seats.\n\nThe ferry has 50 seats.\n"
    assert_declined(text, instruction="50 seats", because="Put a marker")


def test_plain_text_keeps_its_lines():
    text = f"# not a heading\nTeh cat. {marker('fix typos')}\n\nTeh dog.\n"
    assert run(text, "# not a heading\nThe cat.", suffix=".txt").text == "# not a heading\nThe cat.\n\nTeh dog.\n"


def test_a_file_of_one_marker_or_none_grows_into_a_document():
    draft = "# Ferries\n\nThey cross water."
    assert run(marker("notes on ferries") + "\n", f"```markdown\n{draft}\n```").text == draft + "\n"
    assert run("", draft, instruction="notes on ferries").text.strip() == draft


def test_new_text_goes_where_the_marker_stands():
    text = f"# A\n\n{marker('write an introduction')}\n\nBoats.\n"
    assert run(text, "Welcome aboard.").text == "# A\n\nWelcome aboard.\n\nBoats.\n"
    assert_declined(text, "See https://example.org/x.", because="made one up")


def test_an_empty_marker_is_declined():
    assert_declined("Boats. /@puffin: @/\n", because="no instruction")


def test_a_question_is_answered_from_the_whole_document():
    text = f"It has 40 seats.\n\n# B\n\nBoats. {marker('how many seats?')}\n"
    result = run(text, "It has 40.")
    assert (result.verdict.status, result.verdict.reply, result.text) == ("answered", "It has 40.", text)
    assert "40 seats" in result.sent
    assert_declined(text, "It has 55.", because="not in the document")
    assert_declined(text, " ", because="no answer")


def test_a_question_that_needs_arithmetic_is_declined():
    assert_declined(f"Tern £9, Gull £7. {marker('which is cheapest?')}\n", because="compare")


def test_an_answer_from_part_of_a_long_document_says_so():
    text = "The ferry has 40 seats.\n\n" + "Gulls wheel over the harbour wall.\n\n" * 600 + marker("ferry seats?")
    result = run(text, "40.")
    assert "40 seats" in result.sent
    assert "only the passages" in result.verdict.reply


def test_a_polite_request_is_no_question():
    assert run(f"Teh cat. {marker('could you fix the typos?')}\n", "The cat.").text == "The cat.\n"


def test_a_follow_up_to_an_answer_is_the_new_instruction():
    thread = marker("how many seats?\nReply: There are 40.\nmake it 50\n")
    result = run(f"It has 40 seats.\n{thread}\n", "It has 50 seats.")
    assert result.text == "It has 50 seats.\n"
    assert "There are 40." in result.sent


def test_context_is_shown_whole_and_may_supply_facts():
    text = f"The ferry has 40 seats. {marker('update the seats')}\n"
    result = run(text, "The ferry has 80 seats.", context=FACTS)
    assert result.text == "The ferry has 80 seats.\n"
    assert FACTS[0].text in result.sent
    assert "context" not in result.reply.summary[0]
    assert_declined(text, "The ferry has 80 seats.", because="made up a number")


@pytest.mark.parametrize("instruction", ["fix typos", "how many seats?", "write an introduction"])
def test_context_that_does_not_fit_is_declined_not_cut(instruction):
    context = [ContextFile("big.md", "word " * 3000)]
    assert_declined(f"Teh cat.\n\n{marker(instruction)}\n", because="context files", context=context)


def test_context_that_was_not_needed_is_reported():
    assert "did not use the context" in run(f"- b\n- a\n\n{marker('sort')}\n", context=FACTS).reply.summary[0]


def test_a_declined_marker_costs_the_others_nothing():
    first = f"Teh cat. {marker('translate')}"
    result = run(f"{first}\n\nTeh dog. {marker('fix typos')}\n", "The dog.")
    assert result.text == f"{first}\n\nThe dog.\n"


def test_of_two_markers_that_clash_the_first_lands():
    second = marker("make it 60")
    result = run(f"It has 40 seats. {marker('make it 50')} {second}\n", "It has 50 seats.", "It has 60 seats.")
    assert result.text == f"It has 50 seats. {second}\n"
    assert "Run again" in result.reply.verdicts[2].reply


def test_verbs_in_what_is_to_be_mentioned_are_not_a_second_instruction():
    new = "It syncs. Users can add and delete files."
    assert run(f"It syncs. {marker('mention that users can add and delete files')}\n", new).text == f"{new}\n"
