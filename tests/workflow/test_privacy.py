import zipfile

import numpy as np
import pytest

from permimp.workflow.digest import written
from permimp.workflow.saved import export
from tests.samples import analyze, make_frame

FRAME = make_frame().assign(
    adviser=[f"Adviser {'ABCDEFG'[n % 7]}" for n in np.random.default_rng(0).permutation(160)],
    site=np.random.default_rng(1).choice(["north", "south"], 160),
    income=np.r_[987654.25, np.random.default_rng(2).uniform(100, 900, 159)],
)


def all_text(folder):
    texts = []
    for path in folder.rglob("*.*"):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                texts += [archive.read(name) for name in archive.namelist()]
        else:
            texts.append(path.read_bytes())
    return b"".join(texts).replace(b",", b"")


@pytest.mark.parametrize("when", ["run", "export"])
def test_shared_results_name_nobody_and_hold_no_extreme(tmp_path, when):
    whole = analyze(FRAME).save(tmp_path / "whole")
    if when == "run":
        shared = analyze(FRAME, omit_data=True).save(tmp_path / "shared")
    else:
        shared = export(whole.workbook, tmp_path / "shared/copy.xlsx", {"omit_data": True})
    for private in (b"Adviser A", b"987654"):
        assert private in all_text(whole.folder)
        assert private not in all_text(shared.folder)
    assert "labels of “site” remain in the files: “north”, “south”" in written(shared, "en")
