import random

import pytest

from docedit.text.words import find_words, sentence_spans, sentences, splits_word, stem, tokens


def test_ascii_text_is_split_as_it_is_beside_other_scripts():
    generator = random.Random(1)
    for _ in range(500):
        text = "".join(generator.choices([*map(chr, range(128)), *"ab 1_"], k=12)) + "."
        assert [*find_words(text), "é"] == find_words(text + "é")
        assert [*tokens(text), "é"] == tokens(text + "é")


def test_a_word_is_split_only_between_two_of_its_letters():
    text = "a1_b née e\u0301 日本"
    assert [position for position in range(len(text) + 1) if splits_word(text, position)] == [1, 6, 7, 10]


@pytest.mark.parametrize(
    "expected",
    [
        ["See Fig. 2 and ask Dr. Lee, e.g. by mail.", "Then go."],
        ["Ask J. A. Smith about No. 5.", "It is in C.", "Then go."],
        ["Bring pens, ink etc. to class.", "Bring cups etc.", "Guests come at 3.30."],
        ["No.", "Use v1.2 of it!", "Why?", "I don't.", "Guests do."],
        ["ok, use tabs.", "npm is fine.", "thanks"],
        ["“Stop!” she said.", "**It works.**", "(Really.)", "Wait... and see."],
        ["Nimm z. B. Tee bzw. Kaffee.", "Dann geh."],
        ["Спроси А. Иванова, т.е. его.", "Потом иди."],
        ["यह घर है।", "वह कहाँ है?", "चलो।"],
        ["أين البيت؟", "هو هنا."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_sentences_need_no_space_in_scripts_without_spaces():
    assert sentences("他说：“好。”真的吗？！走吧。") == ["他说：“好。”", "真的吗？！", "走吧。"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_in_wrapped_text_only_a_new_block_ends_a_sentence_without_a_stop(newline):
    text = "Ask Dr.\nLee for\nit\n\n# Next\n- one\n- two".replace("\n", newline)
    assert sentences(text, wrapped=True) == ["Ask Dr. Lee for it", "# Next", "one", "two"]
    assert sentences(text) == ["Ask Dr.", "Lee for", "it", "# Next", "- one", "- two"]


def test_the_marks_of_a_block_quote_start_no_sentence():
    text = "One is\n> here.\n> Two."
    assert [span.of(text) for span in sentence_spans(text, wrapped=True)] == ["One is\n> here.", "Two."]


def test_the_forms_of_a_word_share_a_stem():
    assert len({stem(word) for word in ("retry", "retries", "retried", "retrying")}) == 1
    assert stem("news") != stem("new")
    assert [stem(word) for word in ("東", "дома", "2024", "")] == ["東", "дома", "2024", ""]
