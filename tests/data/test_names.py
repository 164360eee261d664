"""Ranges, patterns and names without their unit, wherever columns are listed."""

import runpy

import pytest

from permimp import analyze
from permimp.data.names import Header
from permimp.output.names import REPRO_SCRIPT
from tests.samples import QUICK, make_frame

NAMES = ["N1", "N2", "n10", "a*b", "a:b", "a", "b", "Cement (kg/m³)", "温度（℃）", "mass/kg"]
NAMES += ["dose [mg]", "dose (ml)", "age", "age (months)", "in/out", "x[1]"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("N1:n10", ["N1", "N2", "n10"]),
        ("N2 ： N1, b", ["N1", "N2", "b"]),
        ("N*", ["N1", "N2", "n10"]),
        ("＊2,x[*", ["N2", "x[1]"]),
        ("a*b,a:b", ["a*b", "a:b"]),
        ("cement、温度,mass", ["Cement (kg/m³)", "温度（℃）", "mass/kg"]),
        ("b:Cement", ["b", "Cement (kg/m³)"]),
        ("age", ["age"]),
    ],
)
def test_what_is_meant(typed, expected):
    header = Header(NAMES)
    assert [NAMES[at] for at in header.many([typed], "--features")] == expected
    assert not header.problems


@pytest.mark.parametrize("typed", ["dose", "Z*", "N1:N9", "in", "Cement (g)", "N?"])
def test_what_fits_no_column_or_several_is_refused(typed):
    header = Header(NAMES)
    assert header.many([typed], "--features") == []
    (problem,) = header.problems
    assert ("ambiguous" in problem.code) == (typed == "dose")


def test_a_run_and_its_script_take_them_and_a_pattern_spares_the_target(tmp_path):
    frame = make_frame(rows=60)
    frame.columns = ["Q1", "Q2", "dose (mg)", "other", "Q9 (points)"]
    options = {"features": "Q*,dose", "group": {"scale": "Q1:Q2"}, "label": {"dose": "Dose"}}
    analysis = analyze(frame, target="Q9", **QUICK, **options, format="none")
    run = analysis.results.run
    assert (run.target, run.features) == ("Q9 (points)", ("Q1", "Q2", "dose (mg)"))
    assert analysis.results.groups[0].members == ("Q1", "Q2")
    analysis.save(tmp_path / "out")
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(str(tmp_path / "out" / REPRO_SCRIPT), run_name="__main__")
