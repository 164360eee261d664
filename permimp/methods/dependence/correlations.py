"""How each pair of some features goes together, by the measures that find the clusters."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from permimp.data.dataset.association import Codes, Floats, codes_of, correlation
from permimp.data.dataset.records import Variable
from permimp.data.dataset.strengths import Strengths
from permimp.methods.dependence.records import Correlation, Measure

# By the number of categories in the pair.
_MEASURES: tuple[Measure, ...] = ("spearman", "correlation_ratio", "cramers_v")


def correlation_rows(features: Sequence[Variable]) -> Iterator[Correlation]:
    """Each pair once, on the rows that both have.

    >>> a, b = Variable("a", np.array([1.0, 2, 3, 4])), Variable("b", np.array([9, 5, np.nan, 1]))
    >>> [(it.measure, round(it.value, 6)) for it in correlation_rows([a, b])]
    [('spearman', -1.0)]
    """
    is_category = [it.levels is not None for it in features]
    known = [~np.isnan(it.values) for it in features]
    codes = [codes_of(it.values) for it in features]
    strengths = np.empty((0, 0))
    if any(is_category):
        X, every = np.column_stack([it.values for it in features]), np.arange(len(features))
        strengths = Strengths(X, is_category).between(every, every)

    for one, other in combinations(range(len(features)), 2):
        both = known[one] & known[other]
        x, y = codes[one][both], codes[other][both]
        measure = _MEASURES[is_category[one] + is_category[other]]
        if not (len(x) and np.ptp(x) and np.ptp(y)):
            value = None
        elif measure == "spearman":
            value = correlation(_ranks(x), _ranks(y))
        else:
            value = float(strengths[one, other])
        yield Correlation(features[one].name, features[other].name, measure, value)


def _ranks(codes: Codes) -> Floats:
    """Mid-ranks, but for a constant. Counting the codes spares each pair a sort."""
    counts = np.bincount(codes)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes])
