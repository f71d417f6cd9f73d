import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tinygrad_w2v.word2vec import tokenize

seeded = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        ("The Sun, the MOON!", ["the", "sun", "the", "moon"]),
        ("snake_case well-known 3.14 b2b", ["snake_case", "well", "known", "3", "14", "b2b"]),
        ("don't don’t rock'n'roll", ["don't", "don't", "rock'n'roll"]),
        ("'quoted' ‘too’ dogs' a''b", ["quoted", "too", "dogs", "a", "b"]),
        ("Cafe\u0301 café", ["café", "café"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("สวัสดี ครับ", ["สวัสดี", "ครับ"]),
        ("ΟΔΟΣ.Α", ["οδος", "α"]),
        ("J\u030c ǰ", ["ǰ", "ǰ"]),
        ("no\u00a0break\u2003wide\x00nul\ud800half", ["no", "break", "wide", "nul", "half"]),
        ("_very_ __init__ a_b_c", ["very", "init", "a_b_c"]),
        ("hy\xadphen \xadx\u2060y \u200fz", ["hyphen", "xy", "z"]),
        ("نامه\u200cها نامه\u200c\u200cها\u200c", ["نامه\u200cها"] * 2),
        ("ප්\u200dරශ්න 👩\u200d🚀", ["ප්\u200dරශ්න"]),
        ("كتـــاب ﻛﺘﺎﺏ", ["كتاب"] * 2),
        ("İzmir I\u0307ZMİR izmir ılık", ["izmir", "izmir", "izmir", "ılık"]),
        ("oﬃce ﬂy ＡＢ１ 𝐁𝐨𝐥𝐝 Acme™ น้ำ", ["office", "fly", "ab1", "bold", "acme", "น้ำ"]),
        ("I ❤️ you", ["i", "you"]),
    ],
)
def test_words(text, words):
    assert tokenize(text) == words


@seeded
@given(st.text("aB1'_- .\n"))
def test_ascii_words_are_those_of_a_regular_expression(text):
    assert tokenize(text) == re.findall(r"[a-z0-9]+(?:['_][a-z0-9]+)*", text.lower())


@seeded
@given(st.text())
def test_a_word_is_its_own_token(text):
    for word in tokenize(text):
        assert tokenize(word) == [word]


@seeded
@given(st.text())
def test_composed_and_decomposed_text_give_the_same_words(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(text)


@seeded
@given(st.text(), st.text())
def test_no_word_crosses_a_space(left, right):
    assert tokenize(f"{left} {right}") == tokenize(left) + tokenize(right)
