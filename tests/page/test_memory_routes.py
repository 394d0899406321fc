"""The Memory view's routes, called as functions."""

import time
from datetime import date, datetime
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter, ValidationError

from docedit.errors import DoceditError
from docedit.memory.items.filter import Filter
from docedit.memory.sessions.model import Action, SessionRecord
from docedit.memory.tiers.service import read_tier
from docedit.web.memory import facts, overview, sessions
from docedit.web.memory.facts import FactForm, ShownRef
from tests.memory.conftest import Desk

BY_HAND = "---\n# agreed in March\nid: 1\nowner: legal\ntags:\n  - refunds\n---\n\nThe window is 30 days\n"
SAVED_AS = {
    "plain": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def launch(tmp_path):
    return SimpleNamespace(project=tmp_path, flags={})


def listed(launch, **wanted):
    return facts.facts(launch, Filter(**wanted), 0).rows


def edit(launch, fact, **changed):
    shown = {"text": fact.text, "category": fact.category, "signal": fact.signal or ""}
    until = fact.valid_until and date.fromisoformat(fact.valid_until)
    return facts.edit(launch, fact.ref, FactForm(**shown | {"tags": ",".join(fact.topics), "until": until} | changed))


def written(desk, raw):
    desk.write("001-a.md", "")
    (path := desk.folder / "items/001-a.md").write_bytes(raw.encode())
    return path


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(
    ("changed", "old", "new"),
    [
        ({}, "", ""),
        ({"text": "The window\nis 14 días"}, "The window is 30 days", "The window\nis 14 días"),
        ({"tags": "Refunds, EU law"}, "tags:\n  - refunds", "tags: [refunds, eu-law]"),
        ({"category": "Billing rules"}, "refunds\n", "refunds\ncategory: billing_rules\n"),
        ({"signal": "decision"}, "tags:\n  - refunds", "tags: [decision, refunds]\nauto_category: decision"),
        ({"text": "Mind the tone"}, "---\n\nThe window is 30 days", "category: general\n---\n\nMind the tone"),
    ],
)
def test_an_edit_keeps_the_rest_of_the_file(desk, launch, saved, changed, old, new):
    path = written(desk, saved(BY_HAND))
    assert edit(launch, *listed(launch), **changed).saved
    assert path.read_bytes().decode() == saved(BY_HAND.replace(old, new))


@pytest.mark.parametrize(
    "changed", [{"text": " "}, {"text": "x" * 2001}, {"category": "!"}, {"text": "a\n<<<<<<< b"}, {"until": date.min}]
)
def test_a_refused_edit_leaves_the_file(desk, launch, changed):
    path = written(desk, BY_HAND)
    with pytest.raises(DoceditError):
        edit(launch, *listed(launch), **changed)
    assert path.read_text() == BY_HAND


def test_a_long_or_expired_fact_can_still_be_tagged(desk, launch):
    desk.write("001-a.md", "word " * 500, "valid_until: 2020-01-01")
    assert edit(launch, *listed(launch, state="retired"), tags="old").fact.topics == ["old"]


def test_a_secret_in_an_edit_is_never_stored(desk, launch):
    desk.add("The window is 30 days")
    key = "ghp_" + "a1b2c3" * 6
    assert edit(launch, *listed(launch), text=f"Deploy with {key}", tags=key).hidden
    assert key.encode() not in desk.stored_bytes()


def test_an_edit_does_not_bring_back_a_forgotten_fact(desk, launch):
    path = written(desk, BY_HAND)
    [fact] = listed(launch)
    path.unlink()
    with pytest.raises(DoceditError, match="forgotten or moved"):
        edit(launch, fact, text="New")
    assert not path.exists()


def test_forgetting_spares_a_file_that_came_to_share_the_id(desk, launch):
    desk.write("001-b.md", "Mine")
    [mine] = listed(launch)
    desk.write("001-a.md", "Pulled from a colleague")
    assert facts.forget(launch, [mine.ref]).forgotten == 1
    assert [fact.text for fact in listed(launch)] == ["Pulled from a colleague"]


def test_a_name_that_no_file_can_have_is_refused():
    with pytest.raises(ValidationError):
        TypeAdapter(ShownRef).validate_python(["", "\ud800.md", ""])


def test_a_conflict_that_changed_is_not_settled(desk, launch):
    path = written(desk, BY_HAND)
    desk.add("The window is 14 days")
    [conflict] = facts.conflicts(launch, 0).rows
    path.write_text(BY_HAND.replace("30", "60"))
    with pytest.raises(DoceditError, match="changed elsewhere"):
        facts.settle(launch, conflict.old.ref, conflict.new.ref, "new")
    assert len(listed(launch)) == 2


def test_a_day_written_by_hand_holds_west_of_greenwich(desk, launch, monkeypatch):
    desk.write("001-a.md", "Fact", "created: 2026-02-10")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        [fact] = listed(launch)
    time.tzset()
    assert fact.day == date(2026, 2, 10)


@pytest.mark.parametrize("query", ["ＰＯＳＴＧ", "store invoice", "請求", "2", "ledg"])
def test_search_finds_what_a_person_would_type(desk, launch, query):
    desk.add("Use British spelling")
    desk.add("Invoices (請求書) are stored in PostgreSQL", tags=("ledger",))
    assert [fact.id for fact in listed(launch, query=query)] == ["2"]


def test_looking_creates_nothing(launch):
    assert not overview.status(launch).exists
    assert overview.stamp(launch)
    pages = [facts.proposals, facts.patterns, facts.conflicts]
    assert not any(route(launch, 0).rows for route in (*pages, sessions.list_sessions))
    assert not listed(launch, query="a fact")
    assert not (launch.project / ".docedit").exists()


def test_the_stamp_moves_with_a_change_and_not_with_a_look(desk, launch):
    desk.add("Use British spelling")
    before = overview.stamp(launch)
    overview.status(launch)
    listed(launch, query="spelling")
    assert overview.stamp(launch) == before
    desk.write("002-b.md", "Typed by hand")
    assert overview.stamp(launch) != before


def test_the_pages_of_the_large_tier_add_up_to_it(desk, launch):
    texts = ["請求書" * 20_000, *(f"Remark {number} é" for number in range(4000))]
    desk.record(
        *(
            SessionRecord(id=name, started=datetime(2026, 3, 1), turns=tuple(("user", text) for text in texts))
            for name in "ab"
        )
    )
    count = overview.tier(launch, "large", 0).pages
    pages = [overview.tier(launch, "large", page).text for page in range(count)]
    assert "".join(pages) == "".join(desk.memory.read(read_tier, "large"))
    assert max(len(page.encode()) for page in pages) < 45_000


def test_a_quote_is_found_in_whichever_part_of_a_conversation_holds_it(desk, launch):
    said = [("user", "Begin"), ("user", "Well, call them Customers."), ("user", "Finish")]
    actions = (Action(1, "command", "Bash", "make"),)
    parts = [
        SessionRecord(
            id=f"part-{day}", started=datetime(2026, 3, day), turns=(turn,), conversation="whole", actions=actions
        )
        for day, turn in enumerate(said, 1)
    ]
    desk.record(*parts)
    shown = sessions.read_session(launch, "whole", "call them customers")
    assert (shown.part, [line.marked for line in shown.lines]) == (1, [True, False])
    with pytest.raises(DoceditError, match="not on this machine"):
        sessions.read_session(launch, "another")


def test_a_passage_is_listed_without_the_turns_around_it(desk, launch):
    turns = (("user", "Hello"), ("user", "filler " * 200 + "refunds take a week"), ("assistant", "Noted"))
    desk.record(SessionRecord(id="a", started=datetime(2026, 3, 1), turns=turns))
    [hit] = sessions.search_turns(launch, "refund", 0).rows
    assert hit.text.endswith("refunds take a week")


@pytest.mark.parametrize(
    ("query", "ids"),
    [("late invoice", "31"), ('"late invoice"', "1"), ("#Legacy", "2"), ("Memory 3", "3"), ("memory 9", "")],
)
def test_search_gives_exactly_what_was_asked_for(desk, launch, query, ids):
    desk.write("1-a.md", "A late invoice is chased after 3 days")
    desk.write("2-a.md", "A late parcel is refunded", "tags: [legacy]")
    desk.write("3-a.md", "The legacy invoice is late")
    assert "".join(fact.id for fact in listed(launch, query=query)) == ids


def test_a_search_counts_and_selects_every_match(desk, launch):
    for number in range(1, 121):
        desk.write(f"{number}-a.md", f"Parcel {number} is late", "tags: [legacy]")
    assert facts.facts(launch, Filter("#legacy"), 0).total == len(facts.refs(launch, Filter("#legacy"))) == 120


def test_a_tag_may_be_typed_with_its_hash(desk, launch):
    desk.add("Reports go out on Monday")
    assert edit(launch, *listed(launch), tags="#Weekly #legal").fact.topics == ["weekly", "legal"]


def plain_form(text, category=""):
    return FactForm(text=text, category=category, signal="", tags="", until=None)


@pytest.mark.parametrize("first", ["new", "both", "old"])
def test_a_conflict_is_settled_only_once(desk, launch, first):
    desk.add("The window is 30 days")
    desk.add("The window is 14 days")
    [conflict] = facts.conflicts(launch, 0).rows
    facts.settle(launch, conflict.old.ref, conflict.new.ref, first)
    settled = listed(launch)
    with pytest.raises(DoceditError, match="settled or changed elsewhere"):
        facts.settle(launch, conflict.old.ref, conflict.new.ref, "new" if first == "old" else "old")
    assert listed(launch) == settled


def test_undoing_a_forgetting_does_not_double_a_fact_that_was_added_again(launch):
    facts.add(launch, plain_form("The window is 30 days"))
    facts.forget(launch, [listed(launch)[0].ref])
    facts.add(launch, plain_form("The window is 30 days"))
    facts.unforget(launch, facts.undoable(launch)[0].number)
    assert [fact.text for fact in listed(launch)] == ["The window is 30 days"]


def test_an_empty_fact_is_called_empty_and_languages_keep_their_categories(launch):
    with pytest.raises(DoceditError, match="is empty"):
        facts.add(launch, plain_form(" "))
    added = [facts.add(launch, plain_form(f"Examples are in {name}", name)) for name in ("C", "C++", "C#")]
    assert [fact.category for fact in added] == ["c", "c_plus_plus", "c_sharp"]


def test_a_forgotten_command_is_not_found(desk, launch):
    actions = (Action(1, "command", "Bash", "make publish-site"),)
    desk.record(SessionRecord(id="a", started=datetime(2026, 3, 1), turns=(("user", "Go on"),), actions=actions))
    assert [hit.text for hit in sessions.search_turns(launch, "PUBLISH-site", 0).rows] == ["make publish-site"]
    facts.add(launch, plain_form("make publish-site"))
    facts.forget(launch, [listed(launch)[0].ref])
    assert not sessions.search_turns(launch, "publish-site", 0).rows
