import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest

from docedit import Hit, Memory
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.learn import approval
from docedit.memory.listings import status_of
from docedit.memory.patterns import service as pattern_service
from docedit.memory.recall.search import find_items, find_turns
from docedit.memory.recall.semantic import Encoder
from docedit.memory.tiers.service import read_tier
from tests.memory.conftest import entry


def test_reading_creates_nothing(desk):
    assert desk.recall("anything") == Memory(desk.project).search_sessions("anything") == []
    desk.memory.edits.record_event([1], "undone", "")
    assert list(desk.project.iterdir()) == []


def test_facts_fade_rules_do_not_and_the_expired_are_left_out(desk):
    desk.write("1-a.md", "Billing runs weekly", "created: 2020-01-01")
    desk.write("2-b.md", "Billing needs approval", "created: 2020-01-01\ntags: [pattern]")
    desk.write("3-c.md", "Billing moved house", "confidence: 0.8")
    desk.write("4-d.md", "Billing is frozen", "valid_until: 2020-01-01")
    assert desk.recall('billing" OR (') == ["Billing needs approval", "Billing moved house", "Billing runs weekly"]


def test_style_rules_leave_room_in_the_budget(desk):
    for number in range(1, 30):
        desk.write(f"{number}-a.md", f"Avoid jargon of kind {number}")
    desk.write("99-b.md", "Ana owns billing")
    recalled = desk.memory.edits.recall(["billing"], 100).notes
    assert "99" in [memory.id for memory in recalled]
    assert 80 < sum(note.tokens for note in recalled) <= 100


@pytest.mark.parametrize(("fact", "query"), [("我们的数据库是主库", "写数据库"), ("会議は東京で開きます", "東京の話")])
def test_scripts_without_spaces(desk, fact, query):
    desk.add(fact)
    assert [[item.text for item in desk.memory.read(find_items, words, 10)] for words in (query, "天气")] == [
        [fact],
        [],
    ]


def test_hand_edits_are_picked_up_and_a_damaged_index_is_rebuilt(desk):
    desk.write("1-a.md", "Ana owns billing")
    assert desk.recall("billing") == ["Ana owns billing"]
    desk.write("1-a.md", "Bo owns billing")
    assert desk.recall("billing") == ["Bo owns billing"]
    (desk.folder / "index.db").write_bytes(b"junk" * 999)
    assert desk.recall("billing") == ["Bo owns billing"]


def test_sessions_are_the_last_resort(desk):
    question = "mention the launch codename"
    desk.say("The launch codename is Bluebird")
    assert "Bluebird" in desk.recall(question)[0]
    desk.memory.edits.record_event([1], "undone", "")
    assert desk.recall(question) == []
    desk.memory.edits.record_event([1], "redone", "")
    item = desk.add("Launch codename: Bluebird").item
    assert desk.recall(question) == [item.text]
    desk.forget(item)
    assert desk.recall(question) == []


def test_sessions_never_change(desk):
    memory = Memory(desk.project)
    for name, word in (("../A", "kiwi"), ("../a", "plum"), ("../a", "plum")):
        memory.add_session(name, datetime(2026, 1, 1), [("Ana", "Hello"), ("Bo", word)])
    with pytest.raises(ValueError, match="never changes"):
        memory.add_session("../a", datetime(2026, 1, 1), [])
    assert memory.search_sessions("kiwis", 1) == [Hit("../A", 1)]


class Pets(Encoder):
    def __init__(self):
        pass

    def encode(self, texts):
        return np.array([[1, 0] if "dog" in text or "puppy" in text else [0, 1] for text in texts], np.float32)


def test_forgetting_deletes_the_vectors_of_the_turns_that_state_the_fact(desk):
    def vectors():
        return desk.memory.read(lambda store: store.column("SELECT count(*) FROM vectors"))[0]

    desk.session("The mascot of the team is a puppy.")
    desk.add("The mascot of the team is a puppy.")
    desk.memory.read(find_turns, "dog", Pets())
    assert vectors() == 2
    desk.forget()
    assert vectors() == 0


def test_an_encoder_finds_what_shares_no_word(desk):
    desk.add("The mascot is a puppy")
    desk.add("Ana owns billing")
    assert [item.id for item in desk.memory.read(find_items, "dog", 10, Pets())] == ["1"]


def test_an_edit_loads_nothing_slow(desk):
    desk.add("Ana owns billing")
    script = f"""
import pathlib, sys
from docedit.memory import ProjectMemory
project = pathlib.Path({str(desk.project)!r})
assert ProjectMemory(project).edits.recall(["billing"], 2000).notes
ProjectMemory(project).edits.record(run="a", edit_id=1, file=project / "a.md", turns=[("user", "Hello")], used=["1"])
assert not {{"yaml", "numpy", "rich", "snowballstemmer"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_fact_that_fits_is_sent_whatever_its_words(desk):
    facts = ["Our readers are pilots", "Never say 'merely'", "Orders may arrive twice", "Bo owns search"]
    for fact in facts:
        desk.add(fact)
    recalled = desk.memory.edits.recall(["describe the cache"], 2000)
    assert (sorted(note.text for note in recalled.notes), recalled.left_out) == (sorted(facts), 0)
    exact = sum(note.tokens for note in recalled.notes)
    assert [desk.memory.edits.recall(["describe the cache"], room).left_out for room in (exact, exact - 1)] == [0, 1]


def test_beyond_the_budget_rules_go_first_and_then_what_is_asked_about(desk):
    for number in range(1, 200):
        desk.write(f"{number}-a.md", f"Parcel {number} left the depot")
    desk.write("200-b.md", "Never say 'merely'", "created: 2020-01-01")
    desk.write("201-c.md", "The cache empties at midnight", "created: 2020-01-01")
    recalled = desk.memory.edits.recall(["describe the cache"], 100)
    assert [note.id for note in recalled.notes[:2]] == ["200", "201"]
    assert recalled.left_out + len(recalled.notes) == 201


def test_a_waiting_preference_holds_on_its_own_file_until_it_is_rejected(desk):
    desk.say("Always give times in UTC", entry("Give times in UTC", "give times in UTC"))
    assert ["Give times in UTC" in text for text in desk.recall("add a row", file="a.md")] == [True]
    assert desk.recall("add a row", file="b.md") == []
    desk.memory.write(approval.reject, 1)
    assert desk.recall("add a row", file="a.md") == []


def test_reading_changes_no_file(desk):
    desk.add("Ana owns billing")
    desk.say("Always give times in UTC", entry("Give times in UTC", "give times in UTC"))

    def files():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in desk.folder.rglob("*") if path.is_file()}

    before, memory = files(), desk.memory
    (
        memory.read(vault.all_items),
        memory.read(find_items, "billing", 10),
        memory.read(item_service.conflicts),
        memory.read(find_turns, "times"),
    )
    (
        memory.read(approval.waiting),
        memory.read(pattern_service.pending),
        memory.read(status_of),
        desk.recall("ultra remember it"),
    )
    assert all("UTC" in "".join(memory.read(read_tier, name)) for name in ("small", "medium", "large"))
    assert files() == before
