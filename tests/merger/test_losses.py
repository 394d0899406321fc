"""The loss guard, through `apply_reply`."""

import pytest

from docedit import apply_reply
from docedit.checks.losses import citable, find_losses
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.text.diff import between
from tests.merger.helpers import op, reply

TABLE = "| Size | Use |\n|---|---|\n| small | tea |\n| large | soup |"


def warnings(old, new, instruction="", rest=""):
    marker = f"\n\n/@puffin: {instruction} @/" if instruction else ""
    result = apply_reply(f"# Kettle\n\n{old}{marker}\n\n{rest}\n", reply(op("replace", old, new)))
    assert result.applied, result.problems
    losses = (problem for problem in result.problems if problem.kind in ("dropped", "unsourced"))
    return [f"{problem.kind}: {problem.message}" for problem in losses]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("It holds 1,500 ml of water.", "It holds water.", "the number 1,500"),
        ("It waits 250ms at most.", "It waits briefly.", "the number 250ms"),
        ("It needs v3.10 or later.", "It needs a new version.", "the number v3.10"),
        ("It ships on 2031-04-09.", "It ships soon.", "the number 2031-04-09"),
        ("It retries twenty-five times.", "It retries.", "the number twenty-five"),
        ("水は２００度です。", "水は熱いです。", "the number ２００"),
        ("See [the guide](docs/care_(new).md#lid).", "See the guide.", "the link to docs/care_(new).md#lid"),
        ("See https://example.org/a?b=1.", "See the site.", "the link to https://example.org/a?b=1"),
        ('See <a href="/care">this</a>.', "See this.", "the link to /care"),
        ("See [[Care|this]].", "See this.", "the link to Care"),
        ("Run `descale --hard` now.", "Descale it now.", "the inline code `descale --hard`"),
        ("Run:\n\n```sh\nboil now\n```", "Just run it.", 'the code block "boil now"'),
        (TABLE, TABLE.rpartition("\n")[0], 'the table row "| large | soup |"'),
    ],
)
def test_a_fact_that_vanishes_is_quoted_in_full(old, new, named):
    assert warnings(old, new) == [f"dropped: {named} is gone"]


def test_a_definition_that_nothing_uses_keeps_no_link_or_footnote():
    rest = "[care]: https://example.org/care\n\n[^hot]: Very."
    assert warnings("See [the guide][care].", "See above.", rest=rest) == [
        "dropped: the link to https://example.org/care is gone"
    ]
    assert warnings("It is hot.[^hot]", "It is warm.", rest=rest) == ["dropped: the footnote [^hot] is gone"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It holds 1,000 ml.", "It holds 1000 ml."),
        ("It holds 1000 ml.", "It holds 1 000 ml."),
        ("It holds 2,5 l.", "It holds 2.5 l."),
        ("It holds 0.5 l at -20 degrees.", "It holds .5 l at minus 20 degrees."),
        ("It stops at 14:00.", "It stops at 2 pm."),
        ("See [[Care]].", "See [Care](Care.md)."),
        ("A lid is not required.", "A lid is optional."),
        ("You should now see steam.", "You can now see steam."),
        ("It has 5 modes.", "It has five modes."),
        ("It has five modes.", "It has 5 modes."),
        ("We sold 2,000,000 units.", "We sold 2 million units."),
        ("We sold 10k units.", "We sold 10,000 units."),
        ("Use the two handles.", "Use both handles."),
        ("It ships on 2031-04-09.", "It ships on 9 April 2031."),
        ("It ships on April 9, 2031.", "It ships on 2031-04-09."),
        ("See [it](https://example.org/a).", "See [it][a].\n\n[a]: https://example.org/a"),
        ("See <https://example.org/a%20b/>.", "See [it](<https://example.org/a b>)."),
        ("Run `boil` now.", "Run this:\n\n```sh\nboil\n```"),
        ("Set 30 as the limit.", "Set `30` as the limit."),
        ("First fill it, then boil it.", "1. Fill it.\n2. Boil it."),
        ("```sh\nboil --for 3\n```", "```sh\nsimmer --for 9\n```"),
        (TABLE, TABLE.replace("soup", "stew")),
        (TABLE, "- small: tea\n- large: soup"),
        ("## 3. Care", "## 4. Care"),
        ("You do not need a filter.", "You don't need a filter."),
        ("It is not possible to open it.", "It is impossible to open it."),
        ("It has no fan and no light.", "It has no fan or light."),
        ("Do not use it until it is dry.", "Use it only once it is dry."),
        ("You must fill it first.", "Fill it first."),
        ("You can fill it first.", "You may fill it first."),
    ],
)
def test_a_rewrite_that_loses_nothing_raises_no_alarm(old, new):
    assert warnings(old, new) == []


def test_a_fact_that_still_stands_elsewhere_is_not_lost_but_a_list_number_is_no_fact():
    assert warnings("It holds 7 cups.", "It is big.", rest="All 7 cups boil.") == []
    assert warnings("It holds 7 cups.", "It is big.", rest="7. Pour.\n\nSeven seas.") == [
        "dropped: the number 7 is gone"
    ]


@pytest.mark.parametrize(
    ("instruction", "new", "count"),
    [
        ("change 30 to 45", "Wait 45 seconds, as [this](/why) says.", 0),
        ("make it 45 seconds", "Wait 45 seconds, as [this](/why) says.", 0),
        ("remove the link", "Wait 30 seconds.", 0),
        ("remove the link", "Wait a while.", 1),
        ("shorten this, but keep the 30 seconds", "Wait, as [this](/why) says.", 1),
        ("cut this to 30 words", "Wait, as [this](/why) says.", 1),
        ("remove the filler words", "Wait 30 seconds.", 1),
        ("delete this paragraph", "", 0),
    ],
)
def test_what_the_instruction_asked_for_is_no_loss(instruction, new, count):
    assert len(warnings("Wait 30 seconds, as [this](/why) says.", new, instruction)) == count


def test_a_plain_deletion_gets_one_line():
    old = "\n\n".join(f"Run `step{number}` for {number + 20} minutes." for number in range(30))
    (warning,) = warnings(old, "")
    assert warning.startswith("dropped: the deleted text held the inline code `step0`, the number 20, ")
    assert warning.endswith(" and 53 more facts")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "Do not open the lid while it boils.",
            "Open the lid while it boils.",
            'the negation in "not open the" is gone',
        ),
        ("The base isn't waterproof.", "The base is waterproof.", 'the negation in "isn\'t waterproof." is gone'),
        (
            "Never fill it\nand never drop it.",
            "Never fill it\nand drop it.",
            'the negation in "never drop it." is gone',
        ),
        ("Clients MUST retry.", "Clients SHOULD retry.", '"MUST" has become "SHOULD", in "MUST retry."'),
        ("You may rinse it.", "You have to rinse it.", '"may" has become "have to", in "may rinse it."'),
    ],
)
def test_a_lost_negation_or_a_changed_force(old, new, said):
    assert warnings(old, new) == [f"dropped: {said}"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("You must not share it.", "You must share it."),
        ("You must not share it.", "You need not share it."),
        ("A lid is not required for tea.", "A lid is required for tea."),
        ("Do not disable the alarm.", "Do disable the alarm."),
        ("Der Deckel ist nicht unten.", "Der Deckel ist unten."),
        ("Store it at -20 degrees.", "Store it at 20 degrees."),
        ("It ships on 2031-04-09.", "It ships on 4 September 2031."),
    ],
)
def test_other_reversals_of_meaning(old, new):
    assert warnings(old, new)[0].startswith("dropped")


def test_a_number_or_an_address_from_nowhere():
    new = "It takes 90 seconds; see [this](https://example.org/t)."
    assert [warning.partition(" is new")[0] for warning in warnings("It is quick.", new)] == [
        "unsourced: the number 90",
        "unsourced: the address https://example.org/t",
    ]
    assert warnings("It is quick.", new, "say ninety seconds", rest="<https://example.org/t>") == []


def revision(old, new):
    return Revision(Document(old), Document(new), between(old, new))


def test_what_was_sent_is_a_source():
    edit = [revision("It is quick.\n", "It takes 1200 ms; see [this](../time.md).\n")]
    assert len(find_losses(edit)[0]) == 2
    assert find_losses(edit, sent=citable("notes/time.md says 1,200 ms")) == [[]]


def test_a_fact_that_moved_to_another_file_is_not_lost():
    source = revision("A.\n\nWait 30 s; see [this](why.md).\n", "A.\n")
    assert len(find_losses([source])[0]) == 1
    assert find_losses([source, revision("B.\n", "B.\n\nWait 30 s; see [this](../why.md).\n")]) == [[], []]


def test_a_warning_about_new_text_quotes_that_text():
    result = apply_reply("# Kettle\n\nIt boils.\n", reply(op("insert_after", "It boils.", "\n\nIt costs 47.")))
    assert [problem.nearby for problem in result.problems] == [((5, "It costs 47."),)]
