"""Signs that rows are not independent, so that a random split would flatter the model."""

import re
import shlex
from collections.abc import Sequence

import numpy as np

from permimp.data.dataset.identifiers import FEWEST_SUBJECTS, names_people
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import level_counts, prefixes
from permimp.results import Check

AUTOCORRELATION = 0.5
_FEWEST_ROWS = 20
_FEWEST_TIMES = 5


def repeated_subjects(identifiers: Sequence[Variable]) -> list[Check]:
    """One check at most, for the column that most likely names the subjects."""
    likeliest = sorted(identifiers, key=lambda variable: not names_people(variable.name))
    attempts = [("column", "", variable) for variable in likeliest]
    attempts += [("prefix", " --subject-prefix", it) for it in likeliest if it.levels]
    for kind, extra, variable in attempts:
        counts = level_counts(prefixes(variable) if extra else variable)
        if np.sum(counts > 1) >= FEWEST_SUBJECTS:
            facts = {"subjects": len(counts), "flags": _flag("--subject", variable.name) + extra}
            return [Check("repeated_subjects", kind, (variable.name,), facts)]
    return []


def time_order(dates: Sequence[Variable], target: Variable) -> list[Check]:
    """One check at most, for the dates in whose order the target is most like its predecessor."""
    found = [(_autocorrelation(variable, target), variable.name) for variable in dates]
    value, name = max(found, key=lambda pair: pair[0], default=(0.0, ""))
    if not value > AUTOCORRELATION:
        return []
    facts = {"autocorrelation": value, "flags": _flag("--time", name)}
    return [Check("time_order", "autocorrelated", (name,), facts)]


def _autocorrelation(dates: Variable, target: Variable) -> float:
    # Rows of one date have no order; the sheet's may well be by target.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(dates.values)))
    y = target.values[rows[np.argsort(dates.values[rows], kind="stable")]]
    if len(y) < _FEWEST_ROWS or len(level_counts(dates)) < _FEWEST_TIMES or not np.ptp(y):
        return 0.0
    if target.levels is None:
        centred = y - y.mean()
        return float(centred[1:] @ centred[:-1] / (centred @ centred))
    # Classes have no order either: how much oftener than by chance a class follows itself.
    chance = np.sum((np.bincount(y.astype(np.intp)) / len(y)) ** 2)
    return float((np.mean(y[1:] == y[:-1]) - chance) / (1 - chance))


def _flag(flag: str, name: str) -> str:
    """As it would be typed. Double quotes work in every shell, where they are enough."""
    name = " ".join(name.split())
    if not re.fullmatch(r"[\w.:/-]+", name):
        name = shlex.quote(name) if re.search(r'["$`!\\]', name) else f'"{name}"'
    return f"{flag} {name}"
