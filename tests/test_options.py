import string
import tomllib
from pathlib import Path

import pytest

from permimp import messages
from permimp.messages import InputError, Message, say
from permimp.options import OPTIONS, parse_options

CATALOGUES = Path(messages.__file__).parent


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("target", 2019, "2019"),
        ("model", " SVM", "svm"),
        ("normalize", "no", False),
        ("repeats", 30.0, 30),
        ("format", "none", ()),
        ("format", ["md, DOCX", "md"], ("md", "docx")),
        ("features", "a,b", ("a,b",)),
        ("group", ["size=a,b"], {"size": ("a,b",)}),
        (
            "param",
            ["a=None", "b=rbf", "c=true", "d=1e-3"],
            {"a": None, "b": "rbf", "c": True, "d": 1e-3},
        ),
    ],
)
def test_options_are_read_as_people_type_them(name, typed, value):
    assert getattr(parse_options({name: typed}), name) == value


def test_a_whole_float_stays_a_float():
    assert repr(parse_options({"param": ["a=1", "b=1.0"]}).param) == "{'a': 1, 'b': 1.0}"


def test_every_wrong_option_is_named_at_once():
    with pytest.raises(InputError) as refusal:
        parse_options({"repeats": 0, "modle": "svm", "param": "depth", "format": "pdf"})
    words = refusal.value.words("en")
    assert all(part in words for part in ("--repeats", "model", "NAME=VALUE", "html,md,docx"))


def test_subject_and_time_exclude_each_other():
    with pytest.raises(InputError, match="--subject"):
        parse_options({"subject": "a", "time": "b"})


def test_every_option_has_help_in_both_languages():
    for name in OPTIONS:
        assert say(f"options.help.{name}", "en") != say(f"options.help.{name}", "zh")


def facts_by_code(table, prefix=""):
    found = {}
    for key, entry in table.items():
        if isinstance(entry, dict):
            found |= facts_by_code(entry, f"{prefix}{key}.")
        else:
            found[prefix + key] = {
                field for _, field, _, _ in string.Formatter().parse(entry) if field
            }
    return found


@pytest.mark.parametrize("area", sorted({path.name for path in CATALOGUES.glob("*/*.toml")}))
def test_both_languages_say_the_same_facts(area):
    english, chinese = (
        facts_by_code(tomllib.loads((CATALOGUES / lang / area).read_text(encoding="utf-8")))
        for lang in ("en", "zh")
    )
    # English names the others in a list that is cut short, where Chinese gives the total.
    assert english | {"list.cut": None} == chinese | {"list.cut": None}


def test_a_users_braces_are_text_and_lists_follow_the_language():
    message = Message("checks.constant.left_out", {"columns": ["{a}", "b"]})
    assert "“{a}”, “b”" in message.words("en")
    assert "“{a}”、“b”" in message.words("zh")
