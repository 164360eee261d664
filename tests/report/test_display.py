import pytest

from permimp.data.display import for_display, split_unit
from permimp.messages import InputError
from permimp.results import ColumnSummary
from permimp.results.levels import natural_order


def column(name, label="", unit="", **more):
    return ColumnSummary(name, label or name, unit, **{"type": "number", "role": "feature"} | more)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("抗压强度(MPa)", "抗压强度", "MPa"),
        ("水泥（kg/m3）", "水泥", "kg/m³"),
        ("年龄/岁", "年龄", "岁"),
        ("Strength(MPa, megapascals) ", "Strength", "MPa"),
        ("Water  (component 4)(kg in a m^3 mixture)", "Water (component 4)", "kg in a m³ mixture"),
        ("Age (day)", "Age", "days"),
        ("WBC [10^9/L]", "WBC", "10^9/L"),
        ("Carbon (wt%)", "Carbon", "wt%"),
    ],
)
def test_a_unit_is_taken_out_of_its_header(header, name, unit):
    assert split_unit(header) == (name, unit)


@pytest.mark.parametrize(
    "header",
    ["(age)", "C/N", "price/kg", "收入/年", "Smoker (Y/N)", "Stay (in ward)", "Pain (0-10)"],
)
def test_what_is_no_unit_stays_in_the_name(header):
    assert split_unit(header) == (header, "")


def test_a_unit_is_shown_once_and_the_users_own_comes_first():
    columns = [
        column("f (MPa)", unit="MPa"),
        column("E (MPa)", unit="N/mm²"),
        column("t (h)", label="Time"),
        column("Jitter(%)", unit="%"),
        column("Jitter(Abs)"),
        column("Group (A)", type="category"),
    ]
    shown = for_display(columns, {})
    assert [it.heading("en") for it in shown] == [
        "f (MPa)",
        "E (N/mm²)",
        "Time (h)",
        "Jitter(%)",
        "Jitter(Abs)",
        "Group (A)",
    ]
    assert [it.display_name for it in shown[:3]] == ["f", "E", "Time"]
    assert for_display(shown, {}) == shown


@pytest.mark.parametrize(
    "labels",
    [
        ["<=20", "20-50", ">50"],
        ["18岁以下", "18-25岁", "26-40岁", "40岁以上"],
        ["under $900", "$900-1,999", "$2,000+"],
        ["A2", "A10", "B1"],
        [-2, -1, 2.5, 10],
        ["II", "III", "IV", "IX"],
        ["低", "中", "高"],
    ],
)
def test_levels_stand_in_their_natural_order(labels):
    assert natural_order(sorted(labels, key=str)) == natural_order(labels[::-1]) == labels


def test_levels_get_their_names_and_their_order():
    sex = column("Sex", type="category", levels=((1, 5), (2, 5), (9, 1)))
    (sex,) = for_display([sex], {"sex": "2：女，1:Male"})
    assert [sex.level_name(it) for it in sex.in_order([9, 1.0, 2])] == ["女", "Male", "9"]


@pytest.mark.parametrize(
    ("levels", "told"),
    [
        ({"Sex": "Male"}, "colon"),
        ({"Sex": "1:a,1:b"}, "once"),
        ({"Sex": "M:a"}, "none of the codes"),
        ({"Age": "1:a"}, "Age"),
    ],
)
def test_wrong_levels_are_refused(levels, told):
    with pytest.raises(InputError) as caught:
        for_display([column("Sex", type="category", levels=((1, 5), (2, 5)))], levels)
    assert told in caught.value.words("en")
