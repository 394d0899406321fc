"""Forgetting: where the words go, and where they stay."""

from pathlib import Path

import pytest

from docedit.memory import forget as forgetting
from docedit.memory.items import service as item_service
from docedit.memory.items import upkeep, vault
from docedit.memory.items.filter import Filter
from docedit.memory.learn import approval
from docedit.memory.recall.search import find_turns
from docedit.memory.sessions.conversations import all_conversations
from tests.memory.conftest import entry
from tests.memory.test_conflicts import in_vault
from tests.memory.test_proposals import Scripted, read_inbox

FACT = "Zanzibar hosts the archive"


def test_it_leaves_no_trace_and_frees_no_id_even_in_a_clone(desk):
    desk.forget(desk.add(FACT).item)
    assert desk.files_holding("zanzibar") == set()
    (desk.folder / "state.db").unlink()
    assert desk.add("Ana owns billing").item.id == "2"


def test_the_words_stay_only_in_the_transcripts_until_they_are_erased(desk):
    desk.say(f"Tidy the intro. {FACT}.")
    reply = {"remember": [entry(FACT, FACT)], "summary": "Noted that Zanzibar has it", "topics": ["zanzibar"]}
    read_inbox(desk, Scripted(reply))
    desk.memory.write(approval.approve, 1)
    for name in ("items/.gff0gp32", ".staged"):
        (desk.folder / name).write_text(f"---\nid: 1\n---\n{FACT}")
    forgotten = desk.forget()
    assert desk.files_holding("zanzibar") == {"sessions", "large.md"}
    assert [passage[1:] for passage in forgotten.passages] == [(f"{FACT}.", True)]
    assert [conversation.title for conversation in desk.memory.read(all_conversations)] == ["Tidy the intro."]
    desk.memory.write(forgetting.erase, forgotten.passages)
    assert desk.files_holding("zanzibar") == set()
    assert "> Tidy the intro. [forgotten]" in desk.tier("large")


def test_forgotten_words_are_not_sent_when_their_session_is_read(desk):
    desk.say(f"Tidy the intro. {FACT}.")
    desk.forget(desk.add(FACT).item)
    read_inbox(desk, model := Scripted({"remember": []}))
    assert ("Tidy the intro" in model.prompts[0], "Zanzibar" in model.prompts[0]) == (True, False)


def test_merged_copies_and_waiting_proposals_go_too(desk):
    desk.say("Zanzibar hosts it", entry(FACT, "Zanzibar hosts it"))
    for name in ("001-a.md", "002-b.md"):
        desk.write(name, FACT)
    desk.memory.write(upkeep.maintain, ["nightly"])
    desk.forget(*desk.memory.read(vault.in_force))
    assert (list(desk.folder.glob("items/*.md")), desk.waiting()) == ([], [])


@pytest.mark.parametrize(
    ("fact", "correction"), [("Sharing is opt-in", "Sharing is opt-out"), ('Name it as "Kiosk"', 'Name it as "KIOSK"')]
)
def test_a_correction_of_a_forgotten_fact_is_untouched(desk, fact, correction):
    desk.say(correction)
    assert desk.forget(desk.add(fact).item).passages == []
    assert desk.say(fact, entry(fact, fact), number=2) == 0
    assert desk.say(correction, entry(correction, correction), number=3) == 1


def test_a_vaults_fact_leaves_the_tiers_of_all_its_projects(tmp_path):
    first, second = (in_vault(tmp_path / name) for name in ("api", "site"))
    first.add(FACT)
    first.memory.write(item_service.promote, ["1"])
    assert second.files_holding("zanzibar") == {"small.md"}
    first.forget()
    assert first.files_holding("zanzibar") == second.files_holding("zanzibar") == set()


def test_other_places_that_hold_the_words_are_named(desk):
    item = desk.add(FACT).item
    desk.add(f"Since May, {FACT} and the wiki")
    (desk.folder / "medium.md").write_text(f"{desk.tier('medium')}{FACT}, I think.\n")
    (desk.folder.parent / "history.db").touch()
    (desk.project / ".git").mkdir()
    named = " ".join(desk.forget(item).elsewhere)
    assert [place for place in ("memory 2", "medium.md", "history.db", "git's history") if place not in named] == []


def test_taking_it_back_restores_the_files_the_counts_and_the_sessions(desk):
    desk.write("001-a.md", FACT, "# checked by legal")
    desk.say(FACT, recalled=["1"])
    desk.recall("edit")
    desk.say("Go on", recalled=["1"], number=2)
    before = (desk.folder / "items/001-a.md").read_bytes(), desk.memory.read(vault.get, "1").uses
    forgotten = desk.forget()
    assert desk.memory.read(find_turns, "zanzibar") == []
    assert desk.memory.write(forgetting.unforget, forgotten) == 1
    assert ((desk.folder / "items/001-a.md").read_bytes(), desk.memory.read(vault.get, "1").uses) == before
    assert desk.memory.read(find_turns, "zanzibar")[0].text == FACT


def test_a_failure_part_way_says_how_many_went(desk, monkeypatch):
    for number in range(1, 4):
        desk.write(f"{number}-a.md", f"Parcel {number} is late")
    unlink = Path.unlink

    def refusing(path, **options):
        if path.name == "3-a.md":
            raise PermissionError(13, "Permission denied", str(path))
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", refusing)
    done = desk.forget()
    assert (len(done.items), "3-a.md: Permission denied" in done.problem) == (2, True)
    assert desk.recall("edit") == ["Parcel 3 is late"]


@pytest.mark.parametrize(
    ("query", "found"),
    [("notes", ["1"]), ("theme", []), ("news", []), ("can't", ["3"]), ("don’t", ["2"]), ("NOTE", ["1"])],
)
def test_the_search_that_feeds_forget_finds_no_other_word(desk, query, found):
    for text in ("Release notes are short", "We don't email them", "New staff can't deploy", "Do not shout"):
        desk.add(text)
    assert [item.id for item in Filter(query).apply(desk.memory.read(vault.all_items))] == found


def test_a_reply_that_shares_one_word_is_left_alone(desk):
    reply = "Noted that Zanzibar hosts it. I moved the archive section below the pricing table."
    desk.session(f"{FACT}.", reply=reply)
    passages = desk.forget(desk.add(FACT).item).passages
    assert [passage[1:] for passage in passages] == [(f"{FACT}.", True), ("Noted that Zanzibar hosts it.", False)]
    desk.memory.write(forgetting.erase, passages)
    assert "below the pricing table" in desk.memory.read(find_turns, "pricing")[0].text
