"""What may be said of a run. `analysis.conclusions` and the methods decide; templates word it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

from permimp.results import Estimate, Stability

# arithmetic: features or rows give the target away. chance: the model is not shown to beat chance.
# zero: no shuffle changed a score. Only "ranked" allows a conclusion.
Verdict = Literal["arithmetic", "chance", "zero", "ranked"]
# What conclusions rest on: folds with intervals, folds in time order, or the one split.
Basis = Literal["intervals", "ranges", "split"]


class Topic(Enum):
    """Declares the codes of statements that are said in one place. Calling a code states it.

    A template says a whole topic with `say("curve_shape")`. Each code needs a macro of its name,
    with the facts as its arguments, in both languages.

    >>> from enum import auto
    >>> CurveShape = Topic("CurveShape", {"RISES": auto()})
    >>> statement = CurveShape.RISES(feature="age")
    >>> statement.topic, statement.code, statement.facts
    ('curve_shape', 'curve_shape_rises', {'feature': 'age'})
    """

    def __call__(self, **facts: Any) -> "Statement":
        topic = re.sub(r"(?<!^)(?=[A-Z])", "_", type(self).__name__).lower()
        return Statement(topic, f"{topic}_{self.name.lower()}", facts)


@dataclass(frozen=True)
class Statement:
    """One claim that the numbers allow, in no language yet. A `Topic` makes it."""

    topic: str
    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Standing:
    """A feature or a group, on the evidence that conclusions rest on."""

    name: str
    mean: float
    rank: int
    split_rank: int
    stability: Stability | None
    # With intervals, its adjusted p is below ALPHA; in time order, it is positive in every fold.
    supported: bool


@dataclass(frozen=True)
class Joint:
    """A group beside its members."""

    standing: Standing
    members: tuple[str, ...]
    # It was found, not given. It may be the 0/1 columns of one category.
    cluster: bool
    dummies: bool
    strongest_member: float
    # Supported where there are intervals, and otherwise positive.
    matters: bool
    # Together they matter more than one by one, added up: they stand in for one another.
    masking: bool
    # It is supported although none of its members is.
    only_together: bool


@dataclass(frozen=True)
class Order:
    """How far pairwise comparisons over the folds settle the order of the top features."""

    # The features that the first leader is not told apart from.
    rivals: tuple[str, ...]
    # The first leaders, as far as each has one rank only.
    settled: tuple[Standing, ...]
    # The largest sets of leaders of which no two are told apart.
    indistinguishable_sets: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class SingleSplit:
    """What the one test set shows."""

    # The top features with a positive mean, and those at or below zero.
    leaders: tuple[str, ...]
    idle: tuple[str, ...]
    all_zero: bool
    beats_chance: bool
    # The top features whose rank here differs from their rank over the folds.
    moved: tuple[Standing, ...]


@dataclass(frozen=True)
class Skill:
    """How well the model predicts, on the evidence that conclusions rest on."""

    beats_chance: bool
    modest: bool
    # Its score over the folds, with the interval cut at the limits of the scorer.
    score: Estimate | None


@dataclass(frozen=True)
class Masked:
    """Features whose low importance says nothing of their relevance."""

    # Those in a cluster, and those with a high VIF, least important first.
    correlated: frozenset[str]
    predictable: tuple[str, ...]
    constant_in_test_period: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    """What the importances allow, for every statement to build on."""

    verdict: Verdict
    basis: Basis
    # All four are best first. The leaders are the few that the prose names: supported ones where
    # there are intervals, and otherwise positive ones.
    ranking: tuple[Standing, ...]
    supported: tuple[Standing, ...]
    leaders: tuple[Standing, ...]
    groups: tuple[Joint, ...]
    order: Order
    split: SingleSplit
    skill: Skill
    masked: Masked
