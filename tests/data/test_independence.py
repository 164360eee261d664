"""Rows that are not independent: subjects, time, and rows that share their features."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from permimp.data.dataset.build import propose
from tests.data.tables import checks, dataset, grid, notes, options, read, refused, values

PEOPLE, VISITS = 30, 4
N = PEOPLE * VISITS
RNG = np.random.default_rng(4)
WHO, VISIT = np.divmod(np.arange(N), VISITS)
A, B, NOISE = RNG.normal(size=(3, N)).round(2)
ALIKE = (RNG.normal(size=PEOPLE)[WHO] + 0.3 * NOISE).round(2)
DAYS = [date(2024, 1, 1) + timedelta(days=n) for n in range(N)]
SHUFFLED = RNG.permutation(N)


def frame(**columns):
    return pd.DataFrame({**columns, "a": A, "y": columns.get("y", NOISE)})


def question(source, **given):
    (problem,) = refused(source, **given).values()
    return problem.answers


@pytest.mark.parametrize("order", [np.arange(N), SHUFFLED], ids=["in blocks", "shuffled"])
@pytest.mark.parametrize(
    ("name", "cells", "by_prefix"),
    [
        ("Patient ID", WHO + 300, False),
        ("mouse", WHO * 7, False),
        ("姓名", [f"张{chr(0x4E00 + n)}" for n in WHO], False),
        ("Sample", [f"S{n}_{visit}" for n, visit in zip(WHO, VISIT, strict=True)], True),
    ],
)
def test_an_id_that_repeats_is_the_subject(name, cells, by_prefix, order):
    built = dataset(frame(**{name: cells}).iloc[order])
    assert (built.subject.name, built.subject_prefix) == (name, by_prefix)
    assert len(set(zip(built.subject.values, WHO[order], strict=True))) == PEOPLE
    assert [feature.name for feature in built.features] == ["a"]
    assert built.notes[-1].facts == {"name": name, "subjects": PEOPLE}


def test_an_ignored_id_still_keeps_its_rows_together():
    assert dataset(frame(id=WHO), exclude="id").subject.name == "id"


@pytest.mark.parametrize(
    "table",
    [
        frame(Tier=WHO + 11, y=ALIKE),
        frame(Tier=WHO + 11, y=ALIKE).iloc[SHUFFLED],
        frame(Tier=WHO + 11, Messung=VISIT),
        frame(Tier=[f"x{chr(97 + n % 26)}{'y' * (n // 26)}" for n in WHO], sex=WHO % 3 == 1),
    ],
    ids=["alike", "shuffled", "with visits", "with traits"],
)
def test_the_structure_raises_a_question(table):
    assert question(table) == ({"subject": "Tier"}, {"independent": True})
    assert dataset(table, subject="Tier").checks == ()
    assert checks(dataset(table, independent=True))["repeated_subjects", "declared"] == ("Tier",)


def test_an_id_that_is_named_as_a_feature_is_asked_about():
    assert question(frame(id=WHO), features="id,a")[0] == {"subject": "id"}


def test_a_few_prefixes_may_be_treatments():
    names = [f"drug{n % 6}_{n}" for n in range(N)]
    assert question(frame(Sample=names))[0] == {"subject": "Sample", "subject_prefix": True}


def test_the_proposal_needs_no_target_to_find_the_subject():
    table = read(frame(Tier=WHO + 11, Messung=VISIT), target=None)
    assert propose(table, options(target=None)).subject == "Tier"


GRADE = np.sort(RNG.integers(1, 16, N))
MAKE = np.sort(RNG.choice(list("abcdefghijkl"), N))


@pytest.mark.parametrize(
    "table",
    [
        frame(grade=GRADE, senior=GRADE > 9, y=GRADE + NOISE),
        frame(make=MAKE, foreign=np.isin(MAKE, list("bek"))),
        frame(feed=np.repeat(list("pqrstu"), 20), y=np.repeat([1, 5, 2, 9, 4, 3], 20) + NOISE),
        frame(heat=np.repeat(np.arange(10, 130, 10), 10), salt=np.tile(np.arange(10), 12)),
        frame(town=RNG.permutation(MAKE)),
    ],
    ids=["sorted by a number", "sorted by a category", "one-way design", "factorial", "category"],
)
def test_plain_tables_are_split_at_random(table):
    built = dataset(table)
    assert (built.subject, built.identical, built.checks) == (None, None, ())


def on_first_rows(cells):
    return [None if visit else cell for cell, visit in zip(cells, VISIT, strict=True)]


@pytest.mark.parametrize("id_on_every_row", [False, True])
def test_what_stands_on_a_subjects_first_row_is_carried_down(save, id_on_every_row):
    ids, ages = [f"K{n}" for n in WHO], (20 + WHO * 7 % 40).tolist()
    columns = [ids if id_on_every_row else on_first_rows(ids), on_first_rows(ages), A, NOISE]
    rows = zip(*(np.array(column).tolist() for column in columns), strict=True)
    source = save([["Patient", "age", "a", "y"], *map(list, rows)])
    table = read(source)
    assert (values(table)["Patient"], values(table)["age"]) == (ids, ages)
    assert np.isnan(np.array(table.columns[1].cells, dtype=float)).sum() == N - PEOPLE
    assert dataset(source).subject.name == "Patient"


def test_scattered_blanks_are_not_carried_down():
    ids = [None if n % 9 == 4 else f"K{n}" for n in range(N)]
    lab = [None if draw < 0.6 else draw for draw in RNG.random(N).tolist()]
    assert values(read(grid(id=ids, lab=lab, y=NOISE))) == {"id": ids, "lab": lab, "y": list(NOISE)}
    assert values(read(grid(id=WHO, lab=lab, y=NOISE)))["lab"] == lab


def test_a_blank_means_none_but_an_error_does_not():
    cells = [None, "-", "#DIV/0!", *np.abs(A[3:]).tolist()]
    kind = [None, *(["oil", "salt"] * N)[1:N]]
    built = dataset(grid(dose=cells, kind=kind, y=NOISE), missing="zero")
    assert built.features[0].values.tolist() == [0, 0, *cells[3:]]
    assert built.features[1].levels == ("(none)", "oil", "salt")
    assert notes(built)["dropped"]["count"] == 1


WALK, OTHER_WALK = RNG.normal(size=(2, N)).cumsum(axis=1).round(2)


@pytest.mark.parametrize(
    ("name", "cells", "order"),
    [
        ("day", DAYS, SHUFFLED),
        ("Jahr", np.arange(1880, 1880 + N), SHUFFLED),
        ("ym", [100 * (2010 + n // 12) + n % 12 + 1 for n in range(N)], np.arange(N)[::-1]),
        ("Stichtag", np.arange(N) + 1, np.arange(N)),
    ],
)
def test_a_series_in_time_is_asked_about(name, cells, order):
    table = frame(**{name: cells}, b=OTHER_WALK, y=WALK).iloc[order]
    assert question(table) == ({"time": name}, {"independent": True})
    assert dataset(table, time=name).checks == ()
    centred = WALK - WALK.mean()
    expected = np.correlate(centred, centred, "full")[N] / (N * WALK.var())
    check = dataset(table, independent=True).checks[0]
    assert (check.code, check.facts) == ("time_order", {"autocorrelation": pytest.approx(expected)})


def test_classes_that_come_in_spells_are_a_series():
    assert question(frame(day=DAYS, y=np.repeat(list("qprq"), N // 4)))[0] == {"time": "day"}


@pytest.mark.parametrize(
    "table",
    [
        frame(day=DAYS),
        frame(day=[DAYS[n % 6] for n in range(N)], y=np.sort(NOISE)),
        frame(built=1950 + WHO[SHUFFLED], y=WHO[SHUFFLED] + NOISE),
        frame(salt=np.arange(N) / 2, y=(np.sin(np.arange(N) / 9) + NOISE / 9).round(2)),
        frame(id=np.arange(N), y=np.sort(NOISE)),
    ],
    ids=["no memory", "sorted within dates", "year built", "dose", "sorted by target"],
)
def test_what_is_no_series(table):
    assert dataset(table).time is None


def test_subjects_come_before_time():
    table = frame(id=WHO, day=DAYS, y=WALK)
    assert (dataset(table).subject.name, dataset(table).checks) == ("id", ())
    assert question(table.rename(columns={"id": "Tier"}))[0] == {"subject": "Tier"}


def test_rows_that_share_their_features_stay_together():
    table = pd.DataFrame({"id": np.arange(N), "a": A[WHO], "b": B[WHO], "y": NOISE})
    identical = dataset(table).identical
    assert (identical.equal_in, identical.first.tolist()) == ("features", list(WHO * VISITS))
    assert dataset(table, independent=True).identical is None


def test_people_who_are_alike_are_no_duplicates():
    rng = np.random.default_rng(0)
    is_well = rng.random((900, 1)) < 0.25
    labs = np.where(is_well, 0, rng.integers(1, 200, (900, 3)))
    table = pd.DataFrame(labs).assign(age=rng.integers(30, 70, 900), y=rng.integers(2, size=900))
    assert dataset(table).identical.surplus == table.duplicated().sum()
    assert dataset(table.assign(patient_id=np.arange(900))).identical is None


def test_copied_rows_are_duplicates_under_new_ids_too():
    table = pd.concat([frame(b=B), frame(b=B)[:20]]).assign(patient_id=np.arange(N + 20))
    assert dataset(table).identical.surplus == 20


def test_the_month_of_a_series_is_no_subject():
    days = pd.date_range("2021-01-01", periods=730)
    walk = np.random.default_rng(0).normal(size=len(days)).cumsum().round(2)
    table = pd.DataFrame({"d": days, "mo": days.month, "season": days.month % 12 // 3, "y": walk})
    assert question(table)[0] == {"time": "d"}
    assert dataset(table, time="d").checks == ()
    # Without the dates, nothing tells its months from subjects.
    assert question(table.drop(columns="d"))[0] == {"subject": "mo"}


def test_subjects_with_a_day_each_are_still_subjects():
    table = frame(Tier=WHO + 11, day=[DAYS[n] for n in WHO], y=ALIKE)
    assert question(table)[0] == {"subject": "Tier"}


def test_a_few_numbered_individuals_or_blocks_are_asked_about():
    few = SHUFFLED % 6
    assert question(frame(Dog=few + 1))[0] == {"subject": "Dog"}
    by_block = np.array([1, 5, 2, 9, 4, 3])[few] + NOISE
    assert question(frame(Block=few + 1, y=by_block))[0] == {"subject": "Block"}
    owned = np.random.default_rng(1).geometric(0.4, N).clip(max=7)
    for plain in (frame(Dog=few), frame(Dog=owned), frame(Block=few + 1)):
        assert dataset(plain).subject is None


def test_many_units_that_each_have_every_wave_are_a_panel():
    waves, units = np.divmod(np.arange(N), PEOPLE)
    assert question(frame(Land=units + 1, Welle=waves))[0] == {"subject": "Land"}
