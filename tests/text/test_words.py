import random

from docedit.text.words import find_words, splits_word, tokens


def test_ascii_text_is_split_as_it_is_beside_other_scripts():
    generator = random.Random(1)
    for _ in range(500):
        text = "".join(generator.choices([*map(chr, range(128)), *"ab 1_"], k=12)) + "."
        assert [*find_words(text), "é"] == find_words(text + "é")
        assert [*tokens(text), "é"] == tokens(text + "é")


def test_a_word_is_split_only_between_two_of_its_letters():
    text = "a1_b née e\u0301 日本"
    assert [position for position in range(len(text) + 1) if splits_word(text, position)] == [1, 6, 7, 10]
