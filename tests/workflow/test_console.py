import re
import warnings
from io import BytesIO, TextIOWrapper

import numpy as np

from permimp.fitting.spreading import spread
from permimp.workflow.console import show
from permimp.workflow.digest import findings, report_digest
from tests.samples import analyze, make_frame


def test_the_verdict_and_the_folds_ranking_come_first_with_even_decimals():
    analysis = analyze(make_frame(), cv_repeats=1)
    opening, ranking, *_ = findings(analysis.results, "en").split("\n\n")
    assert opening.startswith("The model relies on 2 features")
    rows = [line.split() for line in ranking.splitlines()[2:]]
    assert [row[1] for row in rows] == [row.name for row in analysis.results.stability]
    assert [row[-1] == "important" for row in rows] == [True, True, False, False]
    assert {len(decimals) for decimals in re.findall(r"\.(\d+)", ranking)} == {3}


def test_no_feature_is_called_important_without_a_conclusion():
    frame = make_frame().assign(y=np.random.default_rng(4).normal(size=160))
    text = findings(analyze(frame, cv_repeats=1).results, "en")
    assert text.startswith("No conclusion can be drawn")
    assert "important" not in text


def test_the_event_is_always_printed():
    assert "The event is “yes”" in findings(analyze(make_frame("binary")).results, "en")


def test_a_report_does_not_print_the_analysis_again(tmp_path):
    outcome = analyze(make_frame(), cv_repeats=1).save(tmp_path, format="none")
    verdict, written = report_digest(outcome, "en").split("\n\n")
    assert "\n" not in verdict
    assert written.startswith("Written to")


def test_no_warning_of_a_fit_is_shown_even_while_the_filters_are_empty(recwarn):
    def fit(item, threads, tick):
        warnings.resetwarnings()
        warnings.warn("for programmers", stacklevel=1)

    spread(fit, [1, 2], 2, float)
    assert not recwarn.list


def test_a_power_of_ten_keeps_its_value_in_ascii():
    stream = TextIOWrapper(BytesIO(), encoding="ascii")
    show("R²: −1.23×10⁻⁹, 4.5×10¹²", stream)
    assert stream.buffer.getvalue().rstrip() == b"R2: -1.23e-9, 4.5e12"
