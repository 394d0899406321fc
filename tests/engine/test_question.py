"""`ask`: an answer with checked citations."""

import pytest

from docedit.errors import DoceditError
from docedit.job import Job
from tests.engine.site import DOCS, PAGES, shown

LIMITS = "\ufeff# Limits\r\n\r\n> Requests time out after **300**\r\n> seconds, see [the guide](guide.md).\r\n"


def ask(site, *replies, **flags):
    site.replies = list(replies)
    return site.workspace.ask("When do requests time out?", [DOCS], Job(flags))


@pytest.mark.parametrize(
    ("file", "line", "quote", "fault"),
    [
        ("docs/limits.md", 3, "time out after 300 seconds, see the guide", ""),
        ("./docs/limits.md", 4, "after 300 seconds", ""),
        ("docs/limits.md", 1, "time out", "the quote is on line 3"),
        ("docs/limits.md", 99, "time out", "the quote is on line 3"),
        ("docs/limits.md", 3, "time out after 30", "the quote is not in that file"),
        ("docs/faq.md", 3, "time out", "the quote is not in that file"),
        ("docs/limits.md", 3, "**", "it has no quote to check"),
        ("README.md", 1, "Start with", "no such file was given"),
    ],
)
def test_each_citation_is_checked(site, file, line, quote, fault):
    site.write({"docs/limits.md": LIMITS})
    answer = ask(
        site, {"answer": f"Soon ({file}:{line}).", "citations": [{"file": file, "line": line, "quote": quote}]}
    )
    assert [citation.fault for citation in answer.citations] == [fault]
    assert ("[unverified]" in answer.marked) == bool(fault)


@pytest.mark.parametrize(
    ("written", "quote", "holds"),
    [
        ("Up to 1,500 files.", "500 files", False),
        ("Up to 1,**500** files.", "500 files", False),
        ("Up to 1\u202f500 files.", "500 files", False),
        ("Up to 1,500 files.", "Up to 1", False),
        ("Take 3.5 GB.", "5 GB", False),
        ("Take .5 GB.", "5 GB", False),
        ("Take 5 GB.", "5 G", False),
        ("Take 5–10 GB.", "10 GB", False),
        ("Down to -5 degrees.", "5 degrees", False),
        ("Take 50% more.", "Take 50", False),
        ("Take 10² steps.", "102 steps", False),
        ("Take 2 5 GB disks.", "25 GB disks", False),
        ("It is unsafe to retry.", "safe to retry", False),
        ("It is non-free software.", "free software", False),
        ("You can’t retry.", "You can", False),
        ("最多一千五百个文件。", "五百个文件", False),
        ("最多500个文件。", "500个文件", True),
        ("Up to 1,500 files, or 500 files each.", "500 files", True),
        ("Up to **1,500** files.", "to 1,500 FILES", True),
        ("In 2024 500 files went.", "500 files", True),
        ("- 5 GB. Or 6.", "5GB", True),
        ("It is fast—and safe.", "and safe", True),
        ("It is the user's.", "the user", True),
        ("Set `max_retries` to 3.", "max_retries to 3.", True),
        ("Le café coûte 3,50 €.", "cafe\u0301 coûte 3,50 €", True),
    ],
)
def test_a_quote_holds_only_with_whole_numbers_and_words(site, written, quote, holds):
    site.write({"docs/limits.md": written + "\n"})
    answer = ask(site, {"answer": "So.", "citations": [{"file": "docs/limits.md", "line": 1, "quote": quote}]})
    assert answer.citations[0].fault == ("" if holds else "the quote is not in that file")


def test_citations_in_plain_prose_are_checked_too_and_nothing_is_written(site):
    answer = ask(site, 'See docs/guide.md:11 "stop at ten files", docs/faq.md:2, and example.com:8080.')
    assert [(one.file, bool(one.fault)) for one in answer.citations] == [
        ("docs/guide.md", False),
        ("docs/faq.md", True),
    ]
    assert site.files() == PAGES
    assert not (site.root / ".docedit").exists()


@pytest.mark.parametrize("reply", [{"found": False}, "It is not in these files."])
def test_that_the_files_do_not_say_is_an_answer(site, reply):
    answer = ask(site, reply)
    assert (answer.found, answer.answer, answer.notes) == (False, "It is not in these files.", ())


def test_a_large_folder_is_searched_and_the_model_may_read_more(site):
    site.write({f"docs/{number}.md": "Plain words fill this line up.\n" * 50 for number in range(9)})
    site.write({"docs/deadline.md": "A call has a deadline.\n"})
    search, read = {"concerns": "some", "terms": ["deadline"]}, {"read": ["docs/3.md"]}
    answer = ask(site, search, read, {"answer": "Who knows."}, budget=2000)
    assert [shown(request) for request in site.requests[1:]] == [
        ["docs/deadline.md"],
        ["docs/deadline.md", "docs/3.md"],
    ]
    assert "No checked citation" in answer.notes[0]


def test_an_unusable_reply_is_asked_for_once_more(site):
    assert ask(site, '{"answer": ', {"answer": "Soon."}).answer == "Soon."
    with pytest.raises(DoceditError, match="cannot be used"):
        ask(site, {"found": True})


def test_a_small_model_is_cited_where_it_copies_a_sentence(site):
    site.small = True
    site.write({"docs/limits.md": LIMITS})
    (citation,) = ask(site, "Requests time out after 300 seconds, see the guide. That is a very long time.").citations
    assert (citation.file, citation.line) == ("docs/limits.md", 3)
