"""Which text a task means, and what the model is shown."""

import pytest

from docedit.harness.small.rewrite import MOST_PASSAGES
from docedit.harness.task import ContextFile
from tests.small.script import assert_declined, marker, run

FACTS = [ContextFile("facts.md", "The ferry now has 80 seats.")]


def corrected(passage):
    return passage.replace("Teh", "The")


@pytest.mark.parametrize(
    ("layout", "reading", "expected"),
    [
        ("Teh cat.\n{}\n\nTeh dog.\n", "", "The cat.\n\nTeh dog.\n"),
        ("Teh cat.\n\n{}\nTeh dog.\n", "", "Teh cat.\n\nThe dog.\n"),
        ("Teh cat.\n\n{}\n\nTeh dog.\n", "normal above", "The cat.\n\nTeh dog.\n"),
        ("Teh cat.\n\n{}\n\n- Teh dog\n", "normal list", "Teh cat.\n\n- The dog\n"),
        ("Teh cat.\n\n{}\n\nTeh hen.\n", "", "Teh cat.\n\nThe hen.\n"),
        ("Teh cat.\n\n{}\n\nA dog.\n", "", "The cat.\n\nA dog.\n"),
        ("Teh cat.\n\n{}\n\n> Teh dog.\n", "; quote", "Teh cat.\n\n> The dog.\n"),
        ("- Teh cat\n\n{}\n\nTeh hen.\n", "; list:0.4", "- Teh cat\n\nThe hen.\n"),
        ("# Teh cat\n\n{}\n\nTeh dog.\n", "", "# Teh cat\n\nThe dog.\n"),
        ("# Teh cat\n\n{}\n\nTeh dog.\n", "normal heading", "# The cat\n\nTeh dog.\n"),
        ("Teh cat.\n\n{} Teh dog.\n", "", "Teh cat.\n\nThe dog.\n"),
        ("Teh cat.\n\nTeh cat. {}\n\nTeh cat.\n", "", "Teh cat.\n\nThe cat.\n\nTeh cat.\n"),
        ("Teh cat. {}\n\nTeh dog.\n", "everywhere:0.5", "The cat.\n\nTeh dog.\n"),
        ("- Teh cat {}\n- Teh dog\n", "", "- The cat\n- Teh dog\n"),
        ("Teh end.\n\nTeh pets:\n- Teh cat\n- A dog {}\n", "", "Teh end.\n\nThe pets:\n- The cat\n- A dog\n"),
        ("Teh cat. {} Teh dog.\n", "sentence; this", "The cat. Teh dog.\n"),
        ("\ufeffTeh cat. {}\r\n\r\nTeh dog.\r\n", "", "\ufeffThe cat.\r\n\r\nTeh dog.\r\n"),
        (
            "# A\n\nTeh cat. {}\n\nTeh hen.\n\n# B\n\nTeh dog.\n",
            "section; ?",
            "# A\n\nThe cat.\n\nThe hen.\n\n# B\n\nTeh dog.\n",
        ),
    ],
)
def test_the_passage_that_a_marker_means(layout, reading, expected):
    assert run(layout.format(marker("typos, as by the hen")), f"proofread {reading}", corrected).text == expected


@pytest.mark.parametrize(
    ("instruction", "reading", "reply"),
    [("we need a net too", "add", "- Oars\n- Rope\n- Net"), ("nobody wants oars", "remove", "- Rope")],
)
def test_under_a_list_a_marker_adds_and_removes_items(instruction, reading, reply):
    text = f"- Oars\n- Rope\n\n{marker(instruction)}\n\nIt sails.\n"
    assert run(text, f"{reading}; paragraph", reply).text == f"{reply}\n\nIt sails.\n"


def test_a_correction_is_not_taken_for_a_removal():
    assert_declined(f"Bring you're oars. {marker('no nets')}\n", "remove", "Bring your oars.", because="as it was")


def test_a_marker_between_two_like_passages_asks_and_uses_the_answer():
    layout = "Teh cat.\n\n{}\n\nTeh dog.\n"
    asked = run(layout.format(marker("fix typos")), "proofread", corrected).verdict
    assert asked.status == "asked"
    thread = marker(f"fix typos\nQ: {asked.questions[0]}\nA: below\n")
    assert run(layout.format(thread), "proofread normal below", corrected).text == "Teh cat.\n\nThe dog.\n"


@pytest.mark.parametrize(("above", "status"), [("It sails.", "done"), ("It sails at nine each day.", "asked")])
def test_shortening_between_two_passages_takes_only_a_far_longer_one(above, status):
    text = f"{above}\n\n{marker('too long, it sails on')}\n\nThe boat is really very red.\n"
    assert run(text, "shorten", "The boat is red.").verdict.status == status


def test_an_instruction_that_the_model_cannot_read_is_asked_about():
    assert run(f"Boats. {marker('hm')}\n", "unclear").verdict.questions == ("What should change here?",)


@pytest.mark.parametrize(("second", "expected"), [("proofread", "done"), ("proofread:0.3", "asked")])
def test_an_instruction_that_is_hard_to_read_is_restated_and_the_surer_reading_holds(second, expected):
    assert run(f"Teh cat. {marker('hm, odd')}\n", f"unclear:0.5, {second}", corrected).verdict.status == expected


def test_new_text_is_not_written_on_a_doubtful_reading():
    assert run(f"Boats.\n\n{marker('like a poster')}\n", "write:0.5", "Come sailing!").verdict.status == "asked"


def test_formatting_one_sentence_leaves_the_others_and_makes_no_block():
    text = f"It sails. It is red. {marker('stress this sentence')}\n"
    assert run(text, "format sentence; this", lambda shown: f"**{shown}**").text == "It sails. **It is red.**\n"
    described = f"It sails. It is red. {marker('bold the sentence on sails')}\n"
    assert run(described, "format sentence; about", lambda shown: f"**{shown}**").text == "**It sails.** It is red.\n"
    assert_declined(text, "format sentence; this", "## It is red.", because="whole paragraph")


def test_a_sweep_lands_whole_or_not_at_all():
    assert_declined("a cat\n\na dog\n", "style", "A cat.", "", instruction="formal", because="nothing")


def test_a_sweep_that_is_too_long_is_declined_not_cut_short():
    assert_declined("a cat\n\n" * (MOST_PASSAGES + 1), "style", instruction="formal", because="put a marker")


def test_without_a_marker_the_words_choose_the_passage():
    text = "The bus has 40 seats.\n\nThe ferry has 40 seats.\n"
    reply, wish = "The ferry has 50 seats.", "the ferry seats 50, not 40"
    result = run(text, "change; 40; 50; plain", reply, instruction=wish)
    assert result.text == "The bus has 40 seats.\n\nThe ferry has 50 seats.\n"
    assert_declined(text, "add", instruction="50 seats", because="Put a marker")


def test_plain_text_keeps_its_lines():
    text = f"# not a heading\nTeh cat. {marker('fix typos')}\n\nTeh dog.\n"
    assert run(text, "proofread", corrected, suffix=".txt").text == "# not a heading\nThe cat.\n\nTeh dog.\n"


def test_a_file_of_one_marker_or_none_grows_into_a_document():
    draft = "# Ferries\n\nThey cross water."
    assert run(marker("notes on ferries") + "\n", "add", f"```markdown\n{draft}\n```").text == draft + "\n"
    assert run("", "write", draft, instruction="notes on ferries").text.strip() == draft


def test_new_text_goes_where_the_marker_stands():
    text = f"# A\n\n{marker('write an introduction')}\n\nBoats.\n"
    assert run(text, "write", "Welcome aboard.").text == "# A\n\nWelcome aboard.\n\nBoats.\n"
    assert_declined(text, "write", "See https://example.org/x.", because="made one up")


def test_an_empty_marker_is_declined():
    assert_declined("Boats. /@puffin: @/\n", "change", because="no instruction")


def test_a_question_is_answered_from_the_whole_document():
    text = f"It has 40 seats.\n\n# B\n\nBoats. {marker('how many seats?')}\n"
    result = run(text, "answer", "It has 40.")
    assert (result.verdict.status, result.verdict.reply, result.text) == ("answered", "It has 40.", text)
    assert "40 seats" in result.sent
    assert_declined(text, "answer", "It has 55.", because="not in the document")
    assert_declined(text, "answer", " ", because="no answer")


def test_an_answer_from_part_of_a_long_document_says_so():
    text = "The ferry has 40 seats.\n\n" + "Gulls wheel over the harbour wall.\n\n" * 600 + marker("ferry seats?")
    result = run(text, "answer", "40.")
    assert "40 seats" in result.sent
    assert "only the passages" in result.verdict.reply


def test_a_follow_up_to_an_answer_is_the_new_instruction():
    thread = marker("how many seats?\nReply: There are 40.\nmake it 50\n")
    result = run(f"It has 40 seats.\n{thread}\n", "change", "It has 50 seats.")
    assert result.text == "It has 50 seats.\n"
    assert "There are 40." in result.sent
    assert result.sent.endswith("Note: make it 50")


def test_context_is_shown_whole_and_may_supply_facts():
    text = f"The ferry has 40 seats. {marker('update the number')}\n"
    result = run(text, "change", "The ferry has 80 seats.", context=FACTS)
    assert result.text == "The ferry has 80 seats.\n"
    assert FACTS[0].text in result.sent
    assert "context" not in result.reply.summary[0]
    assert_declined(text, "change", "The ferry has 80 seats.", because="80 is new")


@pytest.mark.parametrize(("reading", "context"), [("proofread", ()), ("style", ()), ("style", FACTS)])
def test_the_part_of_a_request_that_may_be_saved_holds_none_of_the_authors_words(reading, context):
    (request,) = run(f"Teh zebra. {marker('oops')}\n", reading, corrected, context=context).requests
    last = max(index for index, message in enumerate(request.messages) if message.stable_until)
    *earlier, message = request.messages[: last + 1]
    saved = "".join(one.text for one in earlier) + message.text[: message.stable_until]
    assert not any(word in saved for word in ("zebra", "oops", "facts.md"))


@pytest.mark.parametrize("reading", ["style", "answer", "write"])
def test_context_that_does_not_fit_is_declined_not_cut(reading):
    context = [ContextFile("big.md", "word " * 3000)]
    assert_declined(f"Teh cat.\n\n{marker('go on')}\n", reading, because="context files", context=context)


def test_context_that_was_not_needed_is_reported():
    result = run(f"- b\n- a\n\n{marker('sort')}\n", "sort; name; ascending", context=FACTS)
    assert "did not use the context" in result.reply.summary[0]


def test_a_declined_marker_costs_the_others_nothing():
    first = f"Teh cat. {marker('fix it and add a joke')}"
    result = run(f"{first}\n\nTeh dog. {marker('fix typos')}\n", "several, proofread", corrected)
    assert result.text == f"{first}\n\nThe dog.\n"


def test_of_two_markers_that_clash_the_first_lands():
    second = marker("make it 60")
    text = f"It has 40 seats. {marker('make it 50')} {second}\n"
    result = run(text, "change", "It has 50 seats.", "It has 60 seats.")
    assert result.text == f"It has 50 seats. {second}\n"
    assert "Run again" in result.reply.verdicts[2].reply
