import csv
import os
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest

from permimp.output import names
from tests.samples import HOSTILE_NAMES, ROOT, analyze, make_frame, python

NUMERIC_SHEETS = ["ProcessedData", "Importance", "Metrics", "Predictions", "Stability", "Folds"]


def assert_same_numbers(folder, sheets=NUMERIC_SHEETS):
    original, again = (
        pd.read_excel(folder / name, sheet_name=sheets, engine="openpyxl")
        for name in (names.WORKBOOK, names.REPRO_WORKBOOK)
    )
    for sheet in sheets:
        pd.testing.assert_frame_equal(original[sheet], again[sheet], check_exact=True)


def run_script(folder):
    with pytest.raises(SystemExit) as ending:
        runpy.run_path(str(folder / names.REPRO_SCRIPT), run_name="__main__")
    return ending.value.code


def test_the_script_runs_from_anywhere_after_the_folder_is_moved(rich, tmp_path):
    moved = shutil.copytree(rich.folder, tmp_path / "新 位置")
    script = moved / names.REPRO_SCRIPT
    assert f"INPUT_FILE = '{names.REPRO_INPUT}'" in script.read_text(encoding="utf-8")
    shutil.copy(moved / names.WORKBOOK, moved / names.REPRO_WORKBOOK)
    done = python(script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert done.returncode == 0, done.stderr
    assert_same_numbers(moved, [*NUMERIC_SHEETS, "Groups", "Models"])


@pytest.mark.parametrize(
    "labels",
    [("=2+3", "'quoted"), (True, False), ("01", "1"), ("NA", "None"), (-1, 2.5), ("a\nb", '"')],
)
def test_names_and_labels_survive_and_none_can_run(tmp_path, labels):
    frame = make_frame("binary", features=7).set_axis([*HOSTILE_NAMES, "y"], axis="columns")
    frame["y"] = frame.y.map(dict(zip(["yes", "no"], labels, strict=True)))
    analyze(frame, cv_repeats=1, blank_codes="none").save(tmp_path, format="none")
    with (tmp_path / names.REPRO_INPUT).open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        fields = [field for row in csv.reader(file, quoting=csv.QUOTE_NONNUMERIC) for field in row]
    assert not [field for field in fields if isinstance(field, str) and field[:1] in tuple("=+-@")]
    assert run_script(tmp_path) == 0
    assert_same_numbers(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"time": "when", "missing": "drop"},
        {"subject": "who", "subject_prefix": True, "missing": "impute", "categorical": "code"},
    ],
)
def test_splits_blanks_and_codes_are_reproduced(tmp_path, options):
    frame = make_frame().assign(
        when=pd.date_range("2021-03-01 08:30", periods=160, freq="7h")[::-1],
        who=[f"S{row // 5}_{row % 5}" for row in range(160)],
        code=np.random.default_rng(0).choice([1, 2, 10], 160),
    )
    frame.loc[[4, 9], "x2"] = frame.loc[7, "y"] = np.nan
    analyze(frame, cv_repeats=1, **options).save(tmp_path, format="none")
    assert run_script(tmp_path) == 0
    assert_same_numbers(tmp_path)


def test_a_changed_or_missing_input_is_reported(tmp_path, capsys):
    analyze(make_frame()).save(tmp_path, format="none")
    source = tmp_path / names.REPRO_INPUT
    source.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:-5]))
    assert run_script(tmp_path) == 1
    assert "differ" in capsys.readouterr().out
    source.unlink()
    assert run_script(tmp_path) == 2
    assert source.name in capsys.readouterr().err
