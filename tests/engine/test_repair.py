"""The second reading and the repair of single passages, with a scripted model."""

import pytest

from docedit.models.base import ModelError
from tests.engine.site import change

PAGE = "# Tea\n\n## Care\n\nRinse the pot with warm water every day.\n\n"
PAGE += "Descale it with 20 ml of vinegar.\n\nThat is all.\n"
CLEAN = {"findings": []}


def corrected(text):
    return {"passages": [{"number": 1, "text": text, "reason": ""}]}


def finding(kind, old="", new=""):
    return {"findings": [{"number": 9, "kind": kind, "old": old, "new": new, "why": None}]}


def shorten(site, changes, *replies, page=PAGE):
    site.write({"docs/tea.md": page})
    site.replies = [{"changes": changes}, *replies]
    return site.process("docs/tea.md", instruction="shorten")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "changes",
    [
        [change("replace_section", heading="## Care", content="Rinse the pot daily.\n\nDescale it.\n\nThat is all.")],
        [
            change("replace", find="with warm water every day", content="daily"),
            change("delete", find=" with 20 ml"),
            change("delete", find=" of vinegar"),
        ],
    ],
)
def test_only_the_passage_at_fault_is_sent_and_replaced(site, changes, ending):
    outcome = shorten(site, changes, corrected("Use 20 ml of vinegar."), CLEAN, page=PAGE.replace("\n", ending))
    expected = "# Tea\n\n## Care\n\nRinse the pot daily.\n\nUse 20 ml of vinegar.\n\nThat is all.\n"
    assert site.read("docs/tea.md") == expected.replace("\n", ending)
    assert (outcome.problems, outcome.calls) == ((), 3)
    assert "Rinse" not in site.requests[1].as_text()


def test_a_deleted_passage_is_restored_in_another_file(site):
    site.write({"docs/pot.md": PAGE})
    changes = [
        change("delete", "docs/pot.md", find="Descale it with 20 ml of vinegar."),
        change("replace", find="That is all.", content="Done."),
    ]
    outcome = shorten(site, changes, corrected("Use 20 ml of vinegar."), CLEAN, page="That is all.\n")
    assert site.read("docs/pot.md") == PAGE.replace("Descale it with", "Use")
    assert (site.read("docs/tea.md"), outcome.problems) == ("Done.\n", ())


def fail(request):
    raise ModelError("It is down.")


@pytest.mark.parametrize("reply", [fail, "Sorry.", '{"passages": [1]}', '{"findings": [', corrected("```\nOpen")])
def test_a_bad_repair_or_reading_leaves_the_edit_as_it_was(site, reply):
    outcome = shorten(site, [change("delete", find=" with 20 ml of vinegar")], reply)
    assert site.read("docs/tea.md") == PAGE.replace(" with 20 ml of vinegar", "")
    assert [problem.message for problem in outcome.problems] == ["the number 20 is gone"]
    assert any("second reading failed" in note for note in outcome.notes)


@pytest.mark.parametrize(
    ("found", "repair", "kinds"),
    [
        (finding("lost", "with WARM\nwater"), "", ["dropped"]),
        (finding("lost", "with warm water"), "Rinse the pot daily, warm.", []),
        (finding("lost", "the pot"), "", []),
        (finding("lost", "arm wat"), "", []),
        (finding("invented", new="daily"), "", ["unsourced"]),
        (finding("changed", "every day", "daily"), "Rinse it daily.", ["changed"]),
        (finding("changed", "every day", "weekly"), "", []),
    ],
)
def test_a_finding_is_a_warning_while_its_quotes_hold(site, found, repair, kinds):
    changes = [change("replace", find="with warm water every day", content="daily")]
    assert [problem.kind for problem in shorten(site, changes, found, corrected(repair)).problems] == kinds


KETTLE = "The kettle usually boils within a minute, unless the water is very cold or the lid is open."


@pytest.mark.parametrize(
    ("instruction", "new", "calls"),
    [
        ("make it punchier", "Expect hot water in about a minute.", 2),
        ("Change it for a child", "The kettle is quick. It takes a minute, or longer with cold water.", 2),
        ("mniej słów", "The kettle boils within a minute.", 2),
        ("po japońsku", "やかんは普通すぐに沸きます。", 2),
        ("popraw błędy", KETTLE.replace("usually", "normally").replace("very", "quite"), 1),
        ("it takes an hour", KETTLE.replace("a minute", "an hour"), 1),
        ("napisz: never touch hot metal", "Never touch hot metal.", 1),
        ("drop the exception", "The kettle usually boils within a minute.", 1),
        ("we sell the K9 now, at 3000 watts", "Our strongest model draws 3000 watts.", 1),
        ("write this section", "Fill it. " + "Wait until steam rises, then pour slowly over fresh leaves. " * 4, 1),
    ],
)
def test_a_rewrite_is_read_again_under_any_instruction(site, instruction, new, calls):
    site.write({"docs/tea.md": f"# Tea\n\n{KETTLE}\n"})
    site.replies = [{"changes": [change("replace", find=KETTLE, content=new)]}, CLEAN]
    assert site.process("docs/tea.md", instruction=instruction).calls == calls
