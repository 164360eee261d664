import pytest
from hypothesis import given
from hypothesis import strategies as st

from permimp.output.decimals import Scale, decimals_for
from permimp.report.content.numbers import bounded, exact, p_value


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0004, "0.000"), (-0.0, "0.000"), (-0.0126, "−0.013"), (0.0125, "0.013"), (2, "2.000")],
)
def test_rounds_half_up_and_prints_no_negative_zero(value, text):
    assert Scale(3)(value) == text


@pytest.mark.parametrize(
    ("value", "en", "zh"),
    [
        (0.000123456, "0.000123", "0.000123"),
        (1.23456e-9, "1.23×10⁻⁹", "1.23×10⁻⁹"),
        (2007.4, "2007", "2007"),
        (1234567.8, "1,234,568", "1234568"),
        (-1.23456e15, "−1.23×10¹⁵", "−1.23×10¹⁵"),
        (1.5e300, "1.50×10³⁰⁰", "1.50×10³⁰⁰"),
    ],
)
def test_decimals_follow_the_size(value, en, zh):
    for lang, text in (("en", en), ("zh", zh)):
        assert Scale.fitting(abs(value), decimals_for(value, 3), lang)(value) == text


@given(st.integers(-10_000, 10_000), st.sampled_from([-1, 1]))
def test_a_spreadsheets_15_digits_print_alike_even_at_a_half(thousandths, side):
    value = (thousandths + 0.5) / 1000 * (1 + side * 3e-16)
    assert Scale(3)(value) == Scale(3)(float(f"{value:.15g}"))


@pytest.mark.parametrize(
    ("p", "en", "zh"),
    [
        (0.0, "< .001", "< 0.001"),
        (0.001, ".001", "0.001"),
        (0.04996, "< .050", "< 0.050"),
        (0.05, ".050", "0.050"),
        (1.0, "1.000", "1.000"),
    ],
)
def test_p_values_never_contradict_their_verdict(p, en, zh):
    assert [p_value(p, 0.05, lang).replace("\u00a0", " ") for lang in ("en", "zh")] == [en, zh]


def test_a_negative_correlation_in_apa_style():
    assert bounded(-0.256, "en") == "−.26"


@pytest.mark.parametrize(
    ("value", "text"),
    [(3, "3"), (3.0, "3"), (-2.5, "−2.5"), (0.1 + 0.2, "0.3"), (1234567.25, "1234567.25")],
)
def test_labels_do_not_depend_on_their_type(value, text):
    assert exact(value) == text
