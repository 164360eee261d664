"""A long column, read all at once, gives what Python gives for each of its cells."""

import re

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from permimp.data.values.texts import floats, is_padded, joined, packed

decimals = st.from_regex(r"-?[0-9]{0,9}\.?[0-9]{0,8}", fullmatch=True)
near_misses = st.text("0123456789.-+e ,_\0", max_size=6).map(lambda text: text.rstrip("\0"))
columns = st.lists(decimals | near_misses | st.sampled_from(["１２", "inf", "é"]), min_size=1)


def python_float(text):
    try:
        return float(text)
    except ValueError:
        return np.nan


def read_at_once(texts):
    return floats(packed(np.array(texts, "T")))


@given(columns)
@example(["-0", "-.5", "5.", ".", "-", "", "1-2", "1.2.3", "1\x002", "9007199254740993"])
def test_floats_are_pythons_to_the_last_bit(texts):
    assert list(map(repr, read_at_once(texts).tolist())) == [repr(python_float(t)) for t in texts]


def test_decimals_of_every_length_are_exact():
    random = np.random.default_rng(0)
    for digits in range(1, 19):
        wholes = random.integers(10**digits, size=2_000).astype(str).tolist()
        texts = [f"{text[: at % digits]}.{text[at % digits :]}" for at, text in enumerate(wholes)]
        assert read_at_once(texts).tolist() == list(map(float, texts))


def test_a_long_text_late_in_a_column_is_not_cut():
    for length in range(1, 40):
        texts = ["1"] * 20_000 + ["7" * length]
        assert read_at_once(texts)[-1] == float(texts[-1])
        assert joined(packed(np.array(texts, "T"))).replace("\0", "").split() == texts


@given(columns)
@example(["0.5", " 07"])
@example(["0", "0.5", "10"])
def test_leading_zeros_are_seen(texts):
    expected = any(re.match(r" *0\d", text) for text in texts)
    assert is_padded(packed(np.array(texts, "T"))) == expected
