from dataclasses import dataclass, replace
from enum import auto

import pytest
from jinja2 import Environment, nodes

from permimp.messages import InputError
from permimp.methods import METHODS
from permimp.report.document.blocks import Equation, TableBlock, plain
from permimp.resources import resource_folder
from permimp.statements import Topic
from tests.report.conftest import document_of, thesis_text

TEMPLATES = resource_folder("templates") / "report"


def macros_in(paths):
    trees = (Environment().parse(path.read_text(encoding="utf-8")) for path in paths)
    return [
        (macro.name, {argument.name for argument in macro.args})
        for tree in trees
        for macro in tree.body
        if isinstance(macro, nodes.Macro)
    ]


def words_of(lang):
    methods = [TEMPLATES / lang / "methods" / f"{name}.j2" for name in METHODS]
    return macros_in([*methods, *(TEMPLATES / lang / "statements").glob("*.j2")])


def test_every_statement_has_words_in_both_languages_for_the_same_facts():
    topics = [it for it in Topic.__subclasses__() if it.__module__.startswith("permimp.")]
    codes = [code().code for topic in topics for code in topic]
    assert len(codes) == len(set(codes)) > 50
    english, chinese = words_of("en"), words_of("zh")
    for code in codes:
        facts = [[args for name, args in words if name == code] for words in (english, chinese)]
        assert len(facts[0]) == 1, code
        assert facts[0] == facts[1], code


@dataclass(frozen=True)
class Width:
    feature: str
    width: float | None


class Spread(Topic):
    WIDEST = auto()


@dataclass(frozen=True)
class MadeUp:
    name = "spread"
    sheets = ("Spread",)

    def charts(self, results):
        return {}

    def statements(self, results, found):
        yield Spread.WIDEST(feature=results.further["Spread"][0].feature)


SENTENCES = ("method", "limitations", "summary", "validation")
BLOCKS = ("data", "performance", "robustness", "appendix", "method_section")
TEMPLATE = r"""
{% macro spread_widest(feature) %}Widest: {{ feature|name }}.{% endmacro %}
{% macro results() %}
<p>See <ref to="spread"/><cite of="made_up"/>. {{ say("spread") }}</p>
<equation name="width">w = b - a</equation>
<table name="spread">
  <caption>Spread</caption>
  <tr><th>Feature</th><th class="number"><i>w</i></th></tr>
  {% for it in further.Spread %}<tr><td>{{ it.feature|label }}</td><td>{{ it.width|share }}</td></tr>
  {% endfor %}
</table>
{% endmacro %}
{% macro sources() %}<source name="made_up" cited="Made, 2000">A made-up source.</source>{% endmacro %}
"""  # noqa: E501


@pytest.fixture
def with_method(classification, tmp_path, monkeypatch):
    widths = (Width("x2", 0.5), Width("<x1>", None))

    def report(template, records=widths):
        monkeypatch.setitem(METHODS, "spread", MadeUp())
        (tmp_path / "en" / "methods").mkdir(parents=True)
        (tmp_path / "en" / "methods" / "spread.j2").write_text(template, encoding="utf-8")
        (tmp_path / "en" / "summary.j2").write_text("", encoding="utf-8")
        results = replace(classification, further={**classification.further, "Spread": records})
        return document_of(results, templates=tmp_path)

    return report


def test_a_method_joins_the_report_with_one_template(with_method):
    slots = [f"{{% macro {it}() %}}In {it}.{{% endmacro %}}" for it in SENTENCES]
    slots += [f"{{% macro {it}() %}}<p>In {it}.</p>{{% endmacro %}}" for it in BLOCKS]
    document = with_method(TEMPLATE + "".join(slots))
    text = thesis_text(document)
    for said in [
        "(Made, 2000). Widest: x2.",
        "A made-up",
        *(f"In {it}." for it in SENTENCES + BLOCKS),
    ]:
        assert text.count(said) == 1
    assert "external data set" not in text
    named = {it.label.anchor: it for it in document.blocks if isinstance(it, TableBlock | Equation)}
    assert named["spread"].rows == (("x2", "0.500"), ("<x1>", "—"))
    assert [(plain(it.header), it.numeric) for it in named["spread"].columns] == [
        ("Feature", False),
        ("w", True),
    ]
    assert "width" in named


def test_a_method_without_records_adds_nothing(with_method, classification):
    assert with_method(TEMPLATE, records=()) == document_of(classification)


def test_a_row_of_the_wrong_length_is_a_fault(with_method):
    with pytest.raises(InputError, match="3 cells"):
        with_method(TEMPLATE.replace("</td></tr>", "</td><td></td></tr>"))
