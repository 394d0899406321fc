"""Deleting, sorting, moving and renaming: the model says what is meant, and the program does it."""

import pytest

from tests.small.script import assert_declined, marker, run

SECTIONS = "# T\n\n## Boats\n\nOne sails. The ferry rusts. Two row.{}\n\n## Crew\n\nAda.\n\n## Fares\n\nCheap.\n"
TABLE = "| Boat | Seats |\n|---|---|\n| Tern | 10 |\n| Gull | 9 |\n"


def in_boats(instruction):
    return SECTIONS.format(" " + marker(instruction))


@pytest.mark.parametrize(
    ("instruction", "reading", "reply", "gone"),
    [
        ("bin this section", "section; ?", "", "## Boats\n\nOne sails. The ferry rusts. Two row.\n\n"),
        ("the crew section is out of date", "section; Crew", "", "## Crew\n\nAda.\n\n"),
        ("delete this paragraph", "whole", "", "One sails. The ferry rusts. Two row.\n\n"),
        ("lose the ferry", "normal", "One sails. Two row.", " The ferry rusts."),
        ("lose the ferry", "whole", "One sails. Two row.", " The ferry rusts."),
        ("lose the ferry sentence", "sentence; about", "One sails. Two row.", " The ferry rusts."),
        ("lose the first sentence", "sentence; first", "", "One sails. "),
        ("lose the last sentence", "sentence; last", "", " Two row."),
        ("delete this sentence", "sentence; this", "", " Two row."),
    ],
)
def test_deleting(instruction, reading, reply, gone):
    assert run(in_boats(instruction), f"remove {reading}", reply).text == SECTIONS.format("").replace(gone, "")


@pytest.mark.parametrize(
    ("passage", "instruction", "reply"),
    [
        ("- Oars\n- Rope", "remove the bullets", "Oars\nRope"),
        ('She said "ahoy" twice.', "remove the quote", "She said twice."),
        ("```sh\nx=1\nls\n```", "remove the variable", "ls"),
    ],
)
@pytest.mark.parametrize("reading", ["remove", "remove whole"])
def test_no_wording_deletes_a_block_that_the_model_kept(passage, instruction, reply, reading):
    result = run(f"{passage}\n\n{marker(instruction)}\n", reading, reply)
    assert reply.split()[-1] in result.text
    assert result.requests


@pytest.mark.parametrize(
    ("instruction", "reading", "reason"),
    [
        ("remove the jargon", "remove", "whole paragraph"),
        ("remove the jargon from this section", "remove section:0.5", "whole paragraph"),
        ("remove the jargon from this section", "remove:0.5 section", "not sure"),
        ("delete the Engines section", "remove section; Engines", "which section"),
        ("delete the Engines section", "remove section; Crew", "which section"),
        ("delete the Crew section", "remove section; ?", "which section"),
        ("delete this section, Crew says it all", "remove section; Crew", "which section"),
        ("delete the ferry sentence", "remove sentence; this", "which sentence"),
        ("delete the ferry sentence", "remove sentence; about", "whole paragraph"),
        ("delete the fifth sentence", "remove sentence; fifth", "which sentence"),
        ("delete the first sentence", "remove sentence; second:0.4", "which sentence"),
    ],
)
def test_a_doubtful_deletion_is_declined(instruction, reading, reason):
    assert_declined(in_boats(instruction), reading, "", because=reason)


def test_a_passage_that_the_model_only_copies_goes_if_it_is_sure_that_all_of_it_is_meant():
    text = f"One. Two. {marker('bin this')}\n\nEnd.\n"
    assert run(text, "remove whole", "One. Two.").text == "End.\n"
    assert_declined(text, "remove whole:0.7", "One. Two.", because="as it was")


def test_the_section_that_is_the_whole_document_is_not_deleted():
    text = f"# Port\n\nHello. {marker('delete this section')}\n\n## Boats\n\nOne sails.\n"
    assert_declined(text, "remove section; ?", because="whole document")


def test_a_title_is_not_taken_for_a_longer_one():
    text = f"## Boats\n\nOne. {marker('delete the boats section')}\n\n## Old boats\n\nTwo.\n"
    assert run(text, "remove section; Boats").text == "## Old boats\n\nTwo.\n"


def test_a_lone_sentence_goes_only_if_the_instruction_is_about_it():
    assert run(f"It is slow. {marker('no longer slow, cut')}\n\nEnd.\n", "remove", "").text == "End.\n"
    assert_declined(f"It is slow. {marker('delete the FAQ')}\n\nEnd.\n", "remove", "", because="whole paragraph")


def test_a_removal_adds_no_marks():
    text = f"- Oars\n- Rope {marker('drop this')}\n"
    assert_declined(text, "remove sentence:0.7; this", "- Rope", because="as it was")


def test_deleting_the_item_at_the_marker_renumbers():
    assert run(f"1. Oars\n2. Rope {marker('drop')}\n3. Net\n", "remove sentence; this", "").text == "1. Oars\n2. Net\n"


@pytest.mark.parametrize(
    ("before", "instruction", "reading", "after"),
    [
        (TABLE, "by seats", "sort; Seats; ascending", "| Boat | Seats |\n|---|---|\n| Gull | 9 |\n| Tern | 10 |\n"),
        ("- b\n  - z\n  - y\n- Éa\n- a\n", "abc", "sort; name; ascending", "- a\n- b\n  - z\n  - y\n- Éa\n"),
        ("1. v9\n2. v10\n", "newest first", "sort; name; descending", "1. v10\n2. v9\n"),
        ("1. Oars\n2. Rope\n3. Net\n", "net before rope", "move; Net; before; Rope", "1. Oars\n2. Net\n3. Rope\n"),
        ("Crew: Raj, Lee, and Ana.\n", "abc", "sort; name; ascending", "Crew: Ana, Lee, and Raj.\n"),
        ("**Crew:** Raj Rao, Ana\n", "abc", "sort; name; ascending", "**Crew:** Ana, Raj Rao\n"),
        ("- Oars\n- Rope\n- Net\n", "net up one", "move; Net; up", "- Oars\n- Net\n- Rope\n"),
        ("- Oars\n- Rope\n- Net\n", "swap oars, net", "move; Oars; swap; Net", "- Net\n- Rope\n- Oars\n"),
        ("- Oars\n- Rope\n- Net\n", "oars last", "move; Oars; last", "- Rope\n- Net\n- Oars\n"),
    ],
)
def test_lists_and_tables(before, instruction, reading, after):
    assert run(f"# T\n\n{before}\n{marker(instruction)}\n", reading).text == f"# T\n\n{after}"


@pytest.mark.parametrize(
    ("passage", "reading", "reason"),
    [
        ("- b\n- a\n", "sort; other", "only sort"),
        ("- a\n- b\n", "sort; name; ascending", "already"),
        ("- 2 kg\n- 500 g\n", "sort; name; ascending", "mix units"),
        ("B. A.\n", "sort", "whole list or table"),
        ("Teh cat.\n", "several", "one thing per marker"),
        ("- Oars\n- Rope\n", "move; Oars; up", "any further up"),
        ("- Oars\n- Rope\n", "move; none", "not clear"),
        ("- Oars\n- Rope\n", "move; this", "not clear"),
        ("- Oars\n- Rope\n", "move; Oars; first", "already"),
    ],
)
def test_what_the_program_cannot_do_is_declined(passage, reading, reason):
    assert_declined(f"{passage}\n{marker('oars')}\n", reading, because=reason)


def test_an_item_is_not_moved_within_its_list_when_another_section_is_named():
    text = f"## Kit\n\n- Oars {marker('to the end of Spares')}\n- Rope\n\n## Spares\n\n- Net\n"
    assert_declined(text, "move; this; last", because="not clear what to move")


def test_a_table_is_not_sorted_by_another_column_than_the_one_named():
    text = f"| Boat | Seats |\n|---|---|\n| Tern | 4 |\n| Gull | 6 |\n{marker('by seets')}\n"
    assert_declined(text, "sort; Boat; ascending", because="could not tell")


@pytest.mark.parametrize("reading", ["sort; Seats; unknown", "sort; Seats; ascending:0.5", "translate:0.5"])
def test_a_doubtful_reading_is_asked_about(reading):
    assert run(f"{TABLE}\n{marker('by seats, best first')}\n", reading).verdict.status == "asked"


@pytest.mark.parametrize(
    ("instruction", "reading", "order"),
    [
        ("this section goes last", "this; last", ["Crew", "Fares", "Boats"]),
        ("Fares before Crew", "Fares; before; Crew", ["Boats", "Fares", "Crew"]),
        ("one down", "this; down", ["Crew", "Boats", "Fares"]),
        ("crew to the top", "Crew; first", ["Crew", "Boats", "Fares"]),
    ],
)
def test_moving_a_section(instruction, reading, order):
    lines = run(in_boats(instruction), f"move section; {reading}").text.split("\n")
    assert [line[3:] for line in lines if line.startswith("## ")] == order


def test_the_markers_section_is_not_moved_in_place_of_one_that_is_named():
    assert_declined(in_boats("crew to the end"), "move section; this; last", because="not clear what to move")


def test_renaming_covers_capitals_and_plurals_and_spares_code():
    text = f"Boat, boats, a boathouse, a boat and `boat`. {marker('vessel, not boat, everywhere')}\n"
    result = run(text, "change everywhere; boat; vessel; plain")
    assert result.text == "Vessel, vessels, a boathouse, a vessel and `boat`.\n"


def test_renaming_an_identifier_reaches_code():
    assert run("Call `a_b`.\n", "change; a_b; c_d; plain", instruction="rename a_b to c_d").text == "Call `c_d`.\n"


@pytest.mark.parametrize(
    ("reading", "reason"),
    [
        ("Bluebell; ship; plain", "could not tell"),
        ("raft; ship; plain", "does not occur"),
        ("oar; ship; plain", "only in code"),
        ("boat; ship; except", "exceptions"),
    ],
)
def test_a_doubtful_rename_is_declined(reading, reason):
    text = f"A boat and `oar`. {marker('boat, raft or oar: say ship everywhere')}\n"
    assert_declined(text, f"change everywhere; {reading}", because=reason)
