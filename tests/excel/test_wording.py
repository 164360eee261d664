"""No message names a flag in Excel, and the user's own text is left alone."""

import re
import string
from pathlib import Path

import pytest

from permimp import messages
from permimp.excel.wording import as_formula_option, as_setup_row, naming
from permimp.messages import LANGUAGES, say
from permimp.messages.answers import as_flags, flag
from permimp.messages.catalogue import entry
from permimp.options import OPTIONS
from tests.samples import ROOT

ANY_FLAG = re.compile("|".join(map(flag, OPTIONS)))


class Anything:
    def __format__(self, spec):
        return "x"

    def __iter__(self):
        return iter(["x"])

    __str__ = __repr__ = lambda self: "x"


def patterns(code, found):
    if isinstance(found, dict):
        for key, inner in found.items():
            yield from patterns(f"{code}.{key}", inner)
    elif isinstance(found, str) and ANY_FLAG.search(found):
        yield code, found


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("spelling", [as_setup_row, as_formula_option])
def test_no_message_keeps_a_flag(lang, spelling):
    areas = [path.stem for path in Path(messages.__file__).with_name(lang).glob("*.toml")]
    with_flags = [pair for area in areas for pair in patterns(area, entry(area, lang))]
    assert len(with_flags) > 50
    for code, pattern in with_flags:
        facts = {name: Anything() for _, name, _, _ in string.Formatter().parse(pattern) if name}
        with naming(spelling):
            assert not ANY_FLAG.search(say(code, lang, **facts)), code


def test_flags_become_rows_and_roles_and_names_stay_as_they_are():
    name = "--seed {a} 'b'"
    facts = {"name": name, "subjects": 9, "signs": "--time"}
    facts["flags"] = as_flags({"subject": name, "subject_prefix": True})
    with naming(as_setup_row):
        words = say("dataset.which_subjects", "en", **facts)
        advice = say("data.no_complete_rows", "zh")
    assert f"the role “subject” for “{name}”, “Subject names end in a number”" in words
    assert "“Rows are independent”" in words
    assert words.count(name) == 2
    assert "--time" in words
    assert "请改用“缺失值：填补”，或用角色“忽略”排除" in advice
    assert "--missing impute" in say("data.no_complete_rows", "zh")


def test_no_template_has_a_flag_of_its_own():
    """Only the catalogue's are reworded."""
    templates = (ROOT / "templates/report").rglob("*.j2")
    assert [it.name for it in templates if ANY_FLAG.search(it.read_text(encoding="utf-8"))] == []
