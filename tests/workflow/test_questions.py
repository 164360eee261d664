"""All questions come in one message, and following it once is enough."""

import os
import runpy
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

import permimp
from permimp.messages.answers import as_flags
from permimp.output import names
from tests.reference import fit_and_shuffle
from tests.samples import analyze, make_frame, python

WHO = np.repeat(np.arange(40), 4)
PANEL = make_frame().assign(Tier=WHO + 11, Messung=np.arange(160) % 4)


def asked(frame, **options):
    with pytest.raises(permimp.InputError) as caught:
        analyze(frame, **options)
    return caught.value


def test_the_command_at_the_end_runs(tmp_path):
    frame = PANEL.rename(columns={"Tier": "it's $(q) `z`"})
    frame.loc[[3, 50, 70, 90, 110], "x2"] = np.nan
    frame["y"] = pd.qcut(frame.y, [0, 0.08, 0.3, 0.7, 1], labels=False)
    frame.to_csv(tmp_path / "my data.csv", index=False)
    quick = ["--model", "linear", "--format", "none", "--lang", "en"]
    # On Windows a pipe would otherwise carry the system's code page.
    in_utf8 = os.environ | {"PYTHONIOENCODING": "utf-8"}
    command = ["-m", "permimp", "run", "my data.csv", "--target", "y", *quick]
    first = python(*command, cwd=tmp_path, env=in_utf8)
    lines = first.stderr.splitlines()
    assert (first.returncode, len(list(tmp_path.iterdir()))) == (2, 1)
    assert all(flag in lines[0] for flag in ("--task", "--missing drop", "--subject")), lines
    assert "B5, B52, B72, …" in first.stderr
    if sys.platform != "win32":
        assert python(*shlex.split(lines[-1])[1:], cwd=tmp_path).returncode == 0


def test_a_header_cannot_act_in_a_windows_shell(monkeypatch):
    name = 'a "b" & $(c) %PATH% `d'
    monkeypatch.setattr(sys, "platform", "win32")
    typed = as_flags({"subject": name}).removeprefix("--subject ")
    monkeypatch.undo()
    assert not {'"', "$", "`"} & set(typed[1:-1])
    assert typed.count("%") < 2
    assert analyze(PANEL.rename(columns={"Tier": name}), subject=typed[1:-1]).results.run.subject


def test_an_answer_brings_the_question_that_follows_from_it():
    frame = PANEL.astype({"Tier": float})
    frame.loc[5, "Tier"] = np.nan
    error = asked(frame, features="x1,x2")
    assert [problem.code for problem in error.problems] == ["dataset.which_subjects", "data.blanks"]
    assert error.suggested == {"subject": "Tier", "missing": "drop"}
    assert str(error).endswith("subject='Tier', missing='drop'")


def test_an_answer_that_leads_nowhere_is_not_suggested():
    frame = make_frame("binary", rows=300)
    frame["y"] = np.where(frame.index < 25, "yes", "no")
    frame.loc[:24, "x4"] = np.nan
    assert asked(frame).suggested == {"missing": "impute"}


def test_a_found_subject_is_recorded_and_reproduced(tmp_path):
    outcome = analyze(PANEL.rename(columns={"Tier": "id"})).save(tmp_path, format="none")
    parameters = pd.read_excel(outcome.workbook, "Parameters", engine="openpyxl", index_col=0).value
    assert (parameters["subject"], parameters["split_by"]) == ("id", "subject")
    assert "subject" in parameters["automatic"]
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(str(tmp_path / names.REPRO_SCRIPT), run_name="__main__")


@pytest.mark.parametrize("subject", ["id", "Tier"])
def test_a_script_of_format_version_1_splits_and_fits_as_it_did(tmp_path, subject):
    """Today this table is split by subject or asked about, and its target is rescaled."""
    frame = PANEL.rename(columns={"Tier": subject}).assign(y=PANEL.y * 1e-10)
    frame.insert(0, "row", frame.index + 2)
    frame.to_csv(tmp_path / "input.csv", index=False, quoting=2, float_format=None)
    X, split = frame[["x1", "x2"]], train_test_split(frame.index, test_size=0.2, random_state=42)
    means = fit_and_shuffle(X, frame.y.to_numpy(), *split, "gboost", "r2")[1].importances_mean
    options = {"target": "y", "features": ("x1", "x2"), "model": "gboost", "repeats": 5}
    status = permimp.reproduce(
        tmp_path / "input.csv",
        tmp_path / "out.xlsx",
        options | {"task": "regression", "scoring": "r2", "cv_repeats": 0},
        [(name, "A", "number", "") for name in frame.columns[1:]],
        {"file": "", "sheet": "", "range": "", "notes": "[]"},
        dict(zip(X.columns, means, strict=True)),
    )
    assert status == 0
