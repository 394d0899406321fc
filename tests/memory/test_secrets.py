import random
import re
from datetime import datetime

import pytest

from benchmarks.memory.secrets import flagged_by_docedit, labelled
from docedit.memory.items import service as item_service
from docedit.memory.items.service import TypedFact
from docedit.memory.learn import approval
from docedit.memory.secrets import redact
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.queries import add_session
from tests.memory.conftest import entry, ran


def test_every_listed_form_is_hidden_and_every_ordinary_sentence_kept():
    cases = labelled("tuning")
    assert len(cases) > 100
    assert [text for text, secret in cases if flagged_by_docedit(text, secret) != bool(secret)] == []


def test_hiding_twice_changes_nothing_more():
    hidden = [redact(text) for text, _ in labelled("tuning")]
    assert list(map(redact, hidden)) == hidden


@pytest.mark.parametrize(
    "text",
    [
        "mysql -uroot -p{} shop",
        "The password for the staging box is {}.",
        "数据库密码是{}，不要外传",
        "CREATE USER app WITH PASSWORD '{}';",
        "<password>{}</password>",
        "https://example.com/a?key={}&page=2",
        "{} is the admin password, so keep it out of the guide.",
        "Log in with admin / {} and open the settings.",
        "\ufeffWHAT IS THE PASSWORD?\r\nA: {}\r\n",
        "Das Kennwort für den Server lautet {}.",
    ],
)
def test_only_the_secret_goes(text):
    assert redact(text.format("hunter2xyz")) == text.format("[hidden]")


SAID = "marmalade is the admin password. Always use the staging box."


def test_a_secret_is_also_hidden_where_it_comes_again_without_its_name(desk):
    desk.session(SAID, ran("./enter.sh marmalade"), reply="I took Marmalade out.", title="About marmalade")
    proposed = [
        entry("Get in with marmalade", "use the staging box"),
        entry("Use the staging box", SAID.replace("marmalade", "[hidden]"), tags=["marmalade"], category="marmalade"),
    ]
    assert desk.say(SAID, *proposed) == 1
    desk.memory.write(approval.approve, 1)
    desk.memory.create(item_service.add, TypedFact(SAID, "marmalade", tags=["marmalade"]).to_item())
    assert "[hidden] is the admin password" in desk.tier("large")
    assert desk.files_holding("marmalade") == set()


def test_an_answer_is_read_with_its_question(desk):
    turns = [("assistant", "Which password should I use?"), ("user", "marmalade"), ("user", "Thanks")]
    add_session(desk.memory.project, SessionRecord(id="s", started=datetime.now(), turns=tuple(turns)))
    assert "Thanks" in desk.tier("large")
    assert desk.files_holding("marmalade") == set()


def test_a_session_that_an_earlier_release_stored_loses_its_secret(desk):
    with desk.store() as store:
        queries.save(store, SessionRecord(id="s", started=datetime.now(), turns=(("user", SAID),)))
    assert "marmalade" in desk.tier("large")
    (desk.folder / "index.db").unlink()
    assert "staging box" in desk.tier("large")
    assert desk.files_holding("marmalade") == set()


def test_no_text_is_too_odd_to_read():
    chance = random.Random(0)
    pieces = "password|pin|key|is|as|admin|passphrase|log|in|the|密码|是|x7Yq2!|otter|1234|code|door| | | | |\n|\r|İ"
    pieces = [*pieces.split("|"), *"\"'`:=/?.,;()|-_*!@$"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        kept = map(re.escape, redact(text).split("[hidden]"))
        assert re.fullmatch(".+".join(kept), text, re.DOTALL)
