import pytest

from docedit.text.search import Term, rank

FILLER = [("", f"The part number {number} is here.") for number in range(6)]


@pytest.mark.parametrize(
    ("term", "text", "loose", "exact"),
    [
        ("max retries", "set `maxRetries`", True, False),
        ("max retries", "> the **max**\n> retries", True, False),
        ("max retries", "the Max\nretries", True, True),
        ("Café", "CAFE\u0301", True, True),
        ("重试", "最大重试次数", True, True),
        ("CI", "a decision", False, True),
        ("--force", "in force", False, False),
    ],
)
def test_a_term_finds_its_words_however_they_are_written(term, text, loose, exact):
    assert bool(Term.all([term])[0].spans_in(text)) == loose
    assert bool(Term.exact(term).spans_in(text)) == exact


def test_rare_words_decide_the_order_in_any_of_their_forms():
    texts = [("", "An upload is retried."), ("", "The upload is retried until the limit."), *FILLER]
    assert list(rank("What is the limit on retries of uploads?", texts)) == [1, 0]


@pytest.mark.parametrize(
    ("query", "title", "text"),
    [("重试", "", "最大重试次数"), ("CAFÉ", "", "a cafe\u0301"), ("billing", "docs/billing-\udcff.md", "Pay.")],
)
def test_a_title_and_any_script_can_match(query, title, text):
    assert list(rank(query, [*FILLER, (title, text)])) == [len(FILLER)]


@pytest.mark.parametrize("query", ["", "?!", 'zebra" OR NEAR(*'])
def test_a_query_is_never_read_as_syntax(query):
    assert rank(query, FILLER) == {}
