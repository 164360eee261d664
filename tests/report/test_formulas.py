import pytest
from lxml import etree

from permimp.report.formulas import mathml, omml, parse_formula


def test_mathml_has_the_structure_of_the_latex():
    assert mathml(parse_formula(r"\frac{1}{n} x_i^2")) == (
        "<mrow><mfrac><mrow><mn>1</mn></mrow><mrow><mi>n</mi></mrow></mfrac>"
        "<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></mrow>"
    )


def test_a_sum_in_word_holds_its_limits_and_its_term():
    xml = omml(parse_formula(r"\sum_{i=1}^{n} \left| y_i \right| - 1"))
    root = etree.fromstring(f'<root xmlns:m="m" xmlns:w="w">{xml}</root>')
    parts = ["".join(part.itertext()) for part in root.find(".//{m}nary")]
    assert parts[1:] == ["i=1", "n", "yi"]


@pytest.mark.parametrize("latex", [r"\int x", "{x", "x}", "x_", r"\left( x", r"\frac{1}"])
def test_other_latex_is_refused(latex):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_formula(latex)
