import pytest
from lxml import etree

from permimp.report.document.formulas import parse_formula


def in_word(latex):
    return etree.fromstring(f'<root xmlns:m="m" xmlns:w="w">{parse_formula(latex).omml}</root>')


def texts(element):
    return ["".join(part.itertext()) for part in element]


def test_mathml_has_the_structure_of_the_latex():
    assert parse_formula(r"\frac{1}{n} x_i^2").mathml == (
        "<mrow><mfrac><mrow><mn>1</mn></mrow><mrow><mi>n</mi></mrow></mfrac>"
        "<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></mrow>"
    )


@pytest.mark.parametrize(
    ("latex", "part"),
    [
        (r"\mathrm{F1}", '<mi mathvariant="normal">F1</mi>'),
        (r"\mathrm{e}", '<mi mathvariant="normal">e</mi>'),
        (r"a \pm b", "<mo>±</mo>"),
        (r"a \cdot b", "<mo>⋅</mo>"),
        (r"\bar{y}", '<mo stretchy="false">¯</mo>'),
        (r"\sqrt{\sum_{i}^{n} x}", "<munderover><mo>∑</mo>"),
        (r"\log p", '<mi>log</mi><mspace width="0.167em" />'),
    ],
)
def test_symbols_are_set_as_latex_sets_them(latex, part):
    assert part in parse_formula(latex).mathml


@pytest.mark.parametrize(
    ("latex", "parts"),
    [
        (r"\sum_{i=1}^{n} \left| y_i \right| - 1", ["i=1", "n", "yi"]),
        (r"\sum_{i \in T} (y_i - p_i)^2 + 1", ["i∈T", "", "(yi−pi)2"]),
        (r"\prod_i \sum_j x", ["i", "", "jx"]),
    ],
)
def test_a_sum_in_word_holds_its_limits_and_its_term(latex, parts):
    assert texts(in_word(latex).find(".//{m}nary"))[1:] == parts


def test_only_names_and_words_are_upright_in_word():
    root = in_word(r"\mathrm{TP} + \log(p \mid x)")
    assert texts(root.xpath("//m:r[m:rPr/m:nor]", namespaces={"m": "m"})) == ["TP", "log"]


def test_text_stays_text():
    latex = r"\text{<b>年龄</m:t>}"
    formula = parse_formula(latex)
    assert texts(etree.fromstring(formula.mathml)) == ["<b>年龄</m:t>"]
    assert texts(in_word(latex)) == ["<b>年龄</m:t>"]
    assert "<b" not in formula.latex


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\nonesuch x", "{x", "x}", "}x{", "x_", "x^2^3", r"\left( x", r"\frac{1}", ""),
        *("5% of x", "$x$", "a & b", "\\text{\x07}", r"a \\ b", r"\binom{n}{k}"),
        *(r"\href{page.html}{x}", r"\begin{matrix} 1 \end{matrix}"),
    ],
)
def test_faulty_latex_and_what_word_cannot_show_are_refused(latex):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_formula(latex)
