import pytest

from benchmarks.memory.secrets import flagged_by_docedit, labelled
from docedit.memory.secrets import redact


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
    ],
)
def test_only_the_secret_goes(text):
    assert redact(text.format("hunter2xyz")) == text.format("[hidden]")
