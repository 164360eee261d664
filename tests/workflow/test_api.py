import doctest

import pandas as pd
import pytest

import permimp
from permimp.workflow import api
from tests.samples import analyze, make_frame


def test_a_file_and_its_frame_give_the_same_analysis(data):
    pd.testing.assert_frame_equal(analyze(str(data)).importance, analyze(make_frame()).importance)


def test_the_frame_is_left_alone_and_later_edits_do_not_reach_the_analysis(tmp_path):
    frame = make_frame()
    analysis = analyze(frame)
    pd.testing.assert_frame_equal(frame, make_frame())
    frame.loc[:, "x1"] = 0.0
    pd.testing.assert_frame_equal(analysis.sheet("RawData"), make_frame())


def test_a_notebook_shows_names_as_text():
    analysis = analyze(make_frame().rename(columns={"x1": "<script>"}), cv_repeats=1)
    assert "&lt;script&gt;" in analysis._repr_html_()
    assert "<script>" not in analysis._repr_html_()
    assert "<script>" in repr(analysis)


def test_an_error_speaks_the_language_asked_for():
    with pytest.raises(permimp.InputError, match="不能取"):
        analyze(make_frame(), lang="zh", repeats=0)


def test_the_docstring_example_runs():
    outcome = doctest.testmod(api)
    assert outcome.attempted
    assert not outcome.failed
