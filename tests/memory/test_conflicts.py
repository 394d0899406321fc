"""Which facts are one, which may conflict, and what settling and restoring do."""

import tomllib
from pathlib import Path

import pytest

from docedit.errors import DoceditError
from docedit.memory.items import files, upkeep, vault
from docedit.memory.items import service as item_service
from docedit.memory.items.claims import may_contradict
from docedit.memory.items.filter import Filter
from docedit.memory.items.service import TypedFact
from docedit.memory.learn import approval
from docedit.memory.listings import status_of
from docedit.memory.projects import Project, register
from docedit.memory.recall.search import find_items
from tests.memory.conftest import Desk, entry

PAIRS = tomllib.loads((Path(__file__).parents[2] / "benchmarks/memory/pairs.toml").read_text(encoding="utf-8"))


def open_conflicts(desk):
    return [(conflict.old.id, conflict.new.id) for conflict in desk.memory.read(item_service.conflicts)]


def settle(desk, keep):
    [(old, new)] = desk.memory.read(item_service.conflicts)
    return desk.memory.write(item_service.settle, old.ref, new.ref, keep)


def in_vault(folder):
    folder.mkdir()
    desk = Desk(folder)
    register(Project(folder, folder.name, "work"))
    desk.memory.create(lambda store: None)
    return desk


def test_no_fact_is_discarded_by_adding_proposing_or_upkeep(desk):
    for number, (first, second) in enumerate(PAIRS["different"], 1):
        desk.write(f"{number}-a.md", first)
        assert desk.say(second, entry(second, second), number=number) == number
    for proposal in desk.memory.read(approval.waiting):
        assert desk.memory.write(approval.approve, proposal.id).is_new
    desk.memory.write(upkeep.maintain, ["nightly"])
    assert {item.text for item in desk.memory.read(vault.in_force)} == {
        text for pair in PAIRS["different"] for text in pair
    }


@pytest.mark.parametrize(
    ("second", "is_new"),
    [("Use  British\nspelling.", False), ("use British spelling", True), ("Use British spelling!", True)],
)
def test_only_the_same_text_is_a_duplicate(desk, second, is_new):
    desk.add("Use British spelling")
    saved = desk.add(second)
    assert (saved.is_new, [item.id for item in saved.repeats], saved.contradicts) == (is_new, ["1"] * is_new, [])


@pytest.mark.parametrize(
    "pair",
    [
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Use the Oxford comma", "Don't use the Oxford comma"),
        ("We write C++", "We write C#"),
        ("The staging port is 8443", "The staging port is 9443"),
        ("Keep lines under 80 characters", "Keep lines under 100 characters"),
        ("Refer to Sam as he", "Refer to Sam as she"),
        ("Write Github", "Write GitHub"),
        ("Write dates as YYYY-MM-DD", "Write dates as DD/MM/YYYY"),
        ("The default branch is main", "The default branch is master"),
        ("Ana owns billing", "Bo owns billing"),
        ("Backups are encrypted", "Backups are unencrypted"),
        ("Never use emoji", "Emoji are allowed"),
        ("数据库是主库", "数据库不是主库"),
    ],
)
def test_a_contradiction_is_flagged_in_either_order(pair):
    assert may_contradict(*pair) and may_contradict(*reversed(pair))


def test_rules_that_can_all_hold_raise_no_conflict(desk):
    rules = """Use short words|Use short headings|Never say "just"|Never say "easy"|Put keys in bold|Put menus in bold
        |Port 80 is open|Port 443 is open|We support Python 3.11|We support Python 3.12|Cite figure 1|Cite figure 2"""
    for number, rule in enumerate(rules.split("|"), 1):
        desk.write(f"{number}-a.md", rule)
    assert open_conflicts(desk) == []


@pytest.mark.parametrize(("keep", "left"), [("new", ["2"]), ("old", ["1"]), ("both", ["1", "2"])])
def test_a_settled_conflict_stays_settled(desk, keep, left):
    desk.add("The port is 80")
    desk.add("The port is 81")
    settle(desk, keep)
    desk.memory.write(upkeep.maintain, ["nightly"])
    assert (open_conflicts(desk), [item.id for item in desk.memory.read(vault.in_force)]) == ([], left)


def test_editing_a_fact_raises_and_clears_a_conflict(desk):
    def revise(text):
        desk.memory.write(item_service.revise, desk.memory.read(vault.get, "2").ref, TypedFact(text))
        return open_conflicts(desk)

    desk.add("The port is 80")
    desk.add("We moved off the usual port", conflicts_with=("1",))
    assert open_conflicts(desk) == [("1", "2")]
    assert revise("The host is Osprey") == []
    assert revise("The port is 81") == [("1", "2")]
    settle(desk, "both")
    assert revise("The port is 82") == [("1", "2")]
    desk.write(desk.memory.read(vault.get, "2").file, "Edited by hand", "id: 2")
    assert open_conflicts(desk) == []


@pytest.mark.parametrize("winner_is_forgotten", [False, True])
@pytest.mark.parametrize(("newer", "verdict"), [("The port is 81", ()), ("We moved off the usual port", ("1",))])
def test_a_superseded_fact_can_be_restored(desk, newer, verdict, winner_is_forgotten):
    desk.add("The port is 80")
    winner = desk.add(newer, conflicts_with=verdict).item
    loser = desk.memory.read(vault.get, settle(desk, "new").superseded)
    if winner_is_forgotten:
        assert [item.id for item in desk.forget(winner).restorable] == ["1"]
    desk.memory.write(item_service.restore, loser.ref)
    assert any(text.startswith("The port is 80") for text in desk.recall("edit"))
    assert open_conflicts(desk) == ([] if winner_is_forgotten else [("1", "2")])
    with pytest.raises(DoceditError, match="not superseded"):
        desk.memory.write(item_service.restore, desk.memory.read(vault.get, "1").ref)


@pytest.mark.parametrize("corrected_in", [0, 1])
def test_the_vaults_copy_of_a_superseded_fact_is_not_sent_there(tmp_path, corrected_in):
    desks = [in_vault(tmp_path / name) for name in ("api", "site")]
    desks[0].add("The port is 80")
    desks[0].memory.write(item_service.promote, ["1"])
    desk, other = desks[corrected_in], desks[1 - corrected_in]
    desk.add("The port is 81")
    assert ["work:1" in note for note in settle(desk, "new").notes] == [True]
    assert (desk.recall("edit"), other.recall("edit"), open_conflicts(desk)) == (
        ["The port is 81"],
        ["The port is 80"],
        [],
    )


@pytest.mark.parametrize("how", ["edit", "by hand", "again"])
@pytest.mark.parametrize("flagged", [(), ("1",)])
def test_the_fact_that_was_stated_last_is_the_new_one(desk, how, flagged):
    first = desk.add("The refund window is 30 days").item
    desk.add("The refund window is 14 days", conflicts_with=flagged)
    path = desk.memory.read(files.path_of, first)
    if how == "edit":
        desk.memory.write(item_service.revise, first.ref, TypedFact("The refund window is 60 days"))
    elif how == "by hand":
        path.write_text(path.read_text().replace("30 days", "60 days"))
    else:
        desk.add(first.text)
    assert open_conflicts(desk) == [("2", "1")]
    (desk.folder / "index.db").unlink()
    assert [note for note in desk.recall("edit") if "Memory 1 is newer" in note and "14 days" in note]
    assert settle(desk, "new").superseded == "2"


def test_another_clone_knows_which_fact_was_edited_last(desk):
    desk.write("001-a.md", "The refund window is 30 days", "created: 2020-01-01")
    desk.write("002-a.md", "The refund window is 14 days", "created: 2021-01-01")
    desk.memory.write(
        item_service.revise, desk.memory.read(vault.get, "1").ref, TypedFact("The refund window is 60 days")
    )
    for name in ("index.db", "state.db"):
        (desk.folder / name).unlink()
    assert open_conflicts(desk) == [("2", "1")]


def test_neither_a_new_tag_nor_promoting_makes_a_fact_new(tmp_path):
    desk = in_vault(tmp_path / "api")
    first = desk.add("The refund window is 30 days").item
    desk.add("The refund window is 14 days")
    desk.memory.write(item_service.revise, first.ref, TypedFact(first.text, tags=["legal"]))
    assert open_conflicts(desk) == [("1", "2")]
    desk.memory.write(item_service.promote, ["2", "1"])
    assert sorted(open_conflicts(desk)) == [("1", "2"), ("work:2", "work:1")]


def test_an_edit_is_newer_than_the_vaults_copy_which_is_then_superseded_here(tmp_path):
    desk, other = in_vault(tmp_path / "api"), in_vault(tmp_path / "site")
    first = desk.add("The refund window is 30 days").item
    desk.memory.write(item_service.promote, ["1"])
    desk.memory.write(item_service.revise, first.ref, TypedFact("The refund window is 60 days"))
    assert open_conflicts(desk) == [("work:1", "1")]
    settle(desk, "new")
    found = desk.memory.read(find_items, "refund", 9)
    assert (
        [item.id for item in Filter().apply(desk.memory.read(vault.all_items))] == [item.id for item in found] == ["1"]
    )
    status = desk.memory.read(status_of, with_vault=True)
    assert (status.items, status.vault_items, desk.memory.read(vault.get, "work:1").state) == (1, 0, "superseded")
    assert other.memory.read(vault.get, "work:1").state == "active"
    desk.memory.write(item_service.restore, desk.memory.read(vault.get, "work:1").ref)
    assert desk.memory.read(vault.get, "work:1").state == "active"


def test_a_provider_has_one_value_though_what_provides_may_have_several():
    assert may_contradict("The provider is Hetzner", "The provider is Scaleway")
    assert not may_contradict("We provide Python 3.11", "We provide Python 3.12")
