from dataclasses import replace

import pandas as pd
import pytest

from permimp.analysis.conclusions.findings import find
from permimp.results import Check
from tests.report.conftest import analyse, signal


def names(standings):
    return [standing.name for standing in standings]


def test_only_features_with_a_weight_are_called_important():
    found = find(analyse(signal([0, 1.5, 4, 0], rows=400)))
    assert (found.verdict, found.basis) == ("ranked", "intervals")
    assert names(found.leaders) == ["x3", "x2"]
    assert not found.order.rivals


def test_equal_weights_are_not_told_apart():
    frame = signal([1, 1, 0.2], rows=400)
    swapped = frame.rename(columns={"x1": "x2", "x2": "x1"}).assign(y=frame.y + 1e-3)
    found = find(analyse(pd.concat([frame, swapped])))
    assert [set(it) for it in found.order.indistinguishable_sets] == [{"x1", "x2"}]
    assert {found.leaders[0].name, *found.order.rivals} == {"x1", "x2"}


def test_noise_gives_no_ranking():
    assert find(analyse(signal([0, 0, 0]))).verdict == "chance"


@pytest.mark.parametrize(
    ("kind", "verdict"), [("sum_kept", "arithmetic"), ("sum_left_out", "ranked")]
)
def test_leakage_voids_the_ranking_only_when_it_was_kept(classification, kind, verdict):
    leaky = replace(classification, checks=(Check("leakage", kind, ("x1", "x2")),))
    assert find(leaky).verdict == verdict


def test_importances_that_are_zero_but_for_rounding_give_no_ranking():
    results = analyse(signal([1, 1]), cv_repeats=0)
    importance = tuple(replace(row, mean=1e-17, std=0.0, rank=1) for row in results.importance)
    assert find(replace(results, importance=importance)).verdict == "zero"


def test_the_folds_overrule_the_split(classification):
    first, second, *rest = classification.importance
    swapped = (replace(first, feature=second.feature), replace(second, feature=first.feature))
    found = find(replace(classification, importance=(*swapped, *rest)))
    assert names(found.leaders) == ["x1", "x2"]
    moved = [(it.name, it.split_rank, it.rank) for it in found.split.moved]
    assert moved[:2] == [("x1", 2, 1), ("x2", 1, 2)]


def test_features_that_stand_in_for_each_other_are_a_masking_cluster():
    frame = signal([2, 0, 1])
    (joint,) = find(analyse(frame.assign(x2=frame.x1 + 0.01 * frame.x2))).groups
    assert (joint.members, joint.cluster, joint.masking) == (("x1", "x2"), True, True)


@pytest.mark.parametrize(("noise", "modest"), [(0.3, False), (2.5, True)])
@pytest.mark.parametrize("scoring", ["r2", "neg_root_mean_squared_error"])
def test_a_model_that_explains_little_is_modest(scoring, noise, modest):
    # The share of variance that x1 explains is 1 / (1 + noise²).
    results = analyse(signal([1], rows=1000, noise=noise), scoring=scoring, cv_repeats=1)
    assert find(results).skill.modest == modest
