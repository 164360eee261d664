import numpy as np
import pandas as pd
import pytest

from permimp.report.document.blocks import plain
from tests.report.conftest import analyse, document_of, signal, tables_of, thesis_text


@pytest.fixture(scope="module")
def patients():
    generator, frame = np.random.default_rng(1), signal([2], rows=240, noise=1)
    is_external = np.arange(240) >= 160
    return pd.DataFrame(
        {
            "age (years)": (60 + 8 * frame.x1 + 9 * is_external).mask(frame.index % 40 == 0),
            "nodes": generator.geometric(0.3, 240) ** 2,
            "sex": generator.integers(1, 3, 240),
            "size": generator.choice(["20-50", "<=20", ">50"], 240),
            "town": generator.choice(list("ABCDEFGH"), 240),
            "centre": np.where(is_external, "B", "A"),
            "y": np.where(frame.y > 1, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def results(patients):
    options = {"test_where": "centre=B", "levels": "sex=2:Female,1:Male", "cases": "patient"}
    return analyse(patients, missing="impute", cv_repeats=1, **options)


def rows_of(table):
    return {
        name.strip(): [it.replace("\u00a0", " ") for it in cells] for name, *cells in table.rows
    }


def share(flags):
    return f"{flags.sum()} ({100 * flags.mean() + 1e-9:.1f}%)"


def test_table_one_describes_each_class_as_pandas_does(patients, results):
    table = tables_of(results)["by_class"]
    rows, groups = rows_of(table), [patients, *(it for _, it in patients.groupby("y"))]
    headers = [plain(it.header).replace("\u00a0", " ") for it in table.columns[1:4]]
    assert headers == [
        f"{name} (n = {len(it)})" for name, it in zip(("All", "no", "yes"), groups, strict=True)
    ]
    ages = [it["age (years)"] for it in groups]
    assert rows["age (years)"] == [*(f"{it.mean():.2f} ({it.std():.2f})" for it in ages), "6"]
    for cell, group in zip(rows["nodes"], groups, strict=False):
        quartiles = [float(it.strip("[],")) for it in cell.split()]
        assert quartiles == group.nodes.quantile([0.5, 0.25, 0.75]).tolist()
    assert rows["sex: Male"][:3] == [share(it.sex == 1) for it in groups]
    assert list(rows)[3:7] == ["size", "<=20", "20-50", ">50"]
    assert rows[">50"][:3] == [share(it["size"] == ">50") for it in groups]


def test_cohorts_are_compared_by_their_standardised_differences(patients, results):
    rows = rows_of(tables_of(results)["by_cohort"])
    (_, first), (_, second) = patients.groupby("centre")
    a, b = first["age (years)"], second["age (years)"]
    assert (
        rows["age (years)"][2] == f"{(b.mean() - a.mean()) / ((a.var() + b.var()) / 2) ** 0.5:.2f}"
    )
    p, q = (first.y == "yes").mean(), (second.y == "yes").mean()
    expected = (q - p) / ((p * (1 - p) + q * (1 - q)) / 2) ** 0.5
    assert float(rows["y: yes"][2].replace("−", "-")) == pytest.approx(expected, abs=0.005)
    assert "differed in age" in thesis_text(document_of(results))


def test_without_rows_many_labels_and_single_numbers_are_withheld(results):
    shared = results.without_rows()
    levels = {it.variable for it in shared.further["Characteristics"] if it.level is not None}
    assert levels == {"y", "sex", "size"}
    assert "8 categories, labels withheld" in rows_of(tables_of(shared, omit_data=True)["by_class"])


def test_a_regressions_codes_are_counted_and_its_counts_have_no_decimals(patients):
    frame = patients[["nodes", "sex"]].assign(y=signal([1], rows=240).y)
    tables = tables_of(analyse(frame, cv_repeats=0, levels="sex=1:Male,2:Female"))
    assert [row[1:3] for row in tables["levels"].rows] == [
        (name, str((frame.sex == code).sum())) for code, name in ((1, "Male"), (2, "Female"))
    ]
    assert rows_of(tables["numeric"])["nodes"][-1] == str(frame.nodes.max())
