import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from kernelproof.formula.numbers import DECIMAL
from kernelproof.tables.entries import as_decimals, as_table
from kernelproof.tables.rounding import PrintedRounding, printed_rounding
from kernelproof.tables.spelling import Spelling

DECIMALS = st.from_regex(
    r"[-+]?([0-9]{1,5}\.?[0-9]{0,6}|\.[0-9]{1,6})([eE][-+]?0?[0-9]{1,2})?", fullmatch=True
)


@given(st.lists(DECIMALS, min_size=1, max_size=4))
def test_the_digits_shown_are_counted_as_one_would_by_hand(texts):
    parts = [(*text.lower().partition("e"), Fraction(text)) for text in texts]
    parts = [(mantissa, power) for mantissa, _, power, value in parts if value]
    digits = [len(re.sub(r"\D", "", mantissa).lstrip("0")) for mantissa, _ in parts]
    places = [len(mantissa.partition(".")[2]) - int(power or 0) for mantissa, power in parts]
    is_cut = [bool(power or Fraction(mantissa) % 1) for mantissa, power in parts]
    looks_rounded = any(count > 3 and cut for count, cut in zip(digits, is_cut, strict=True))
    expected = PrintedRounding(max(digits), max(places)) if looks_rounded else None
    assert printed_rounding(texts) == expected


@pytest.mark.parametrize("size", [1, 16, 17, 40])
def test_the_quick_conversion_misses_no_entry_that_differs_from_its_mirror(size):
    random = np.random.default_rng(size)
    values = random.normal(size=(size, size))
    values = np.where(random.random(values.shape) < 0.1, values, values + values.T)
    rows = [[f"{value:.5g}" for value in row] for row in values]
    rows[0][-1] = "0.1234567891"
    (quick, quick_rounding), (slow, rounding) = as_table(as_decimals(rows)), as_table(rows)
    assert (quick.floats == slow.floats).all() and (quick.exact == slow.exact).all()
    assert quick_rounding == rounding


def test_exactly_the_plain_decimals_are_accepted():
    for length in range(6):
        for text in map("".join, product("07-.e", repeat=length)):
            texts = ["1.5", text, "+2E+1"]
            if re.fullmatch(f"-?{DECIMAL}", text):
                assert Spelling(texts).floats(texts).tolist() == [1.5, float(text), 20]
            else:
                with pytest.raises(ValueError, match="not decimals"):
                    Spelling(texts)


@pytest.mark.parametrize("texts", [["1.2.3", "4"], ["4", "1.2.3"], ["1,2"], ["1 "], ["１"], []])
def test_other_texts_are_refused(texts):
    with pytest.raises(ValueError, match="not decimals"):
        Spelling(texts)


@pytest.mark.parametrize("form", [".3f", ".15g", ".16g", ".17g", ".14e", ".25f", ".0f"])
def test_each_float_is_the_nearest_to_the_last_bit(form):
    random = np.random.default_rng(0)
    values = random.normal(size=5000) * 10.0 ** random.integers(-26, 26, 5000)
    texts = [format(value, form) for value in values] + ["-0", "1e-400", "1e" + "9" * 25]
    texts += ["0." + "3" * 1500, *["0.1"] * 5000]
    assert Spelling(texts).floats(texts).tobytes() == np.array(list(map(float, texts))).tobytes()
