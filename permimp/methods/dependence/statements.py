"""What may be said of the information that features share."""

from collections.abc import Iterator
from dataclasses import replace
from enum import auto

from permimp.inference.thresholds import HIGH_VIF
from permimp.methods.dependence.chart import mapped_features
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic

# In the appendix's table.
_MOST_LISTED = 30
# A smaller VIF rounds to 1.0, and its predictors are not worth naming.
_PREDICTED = 1.05


class Exhibits(Topic):
    """What the table and the figure show. The whole of the method's template reads these facts."""

    OF_DEPENDENCE = auto()


class Vif(Topic):
    UNDEFINED = auto()
    NONE_HIGH = auto()
    HIGH = auto()
    STANDS_IN = auto()


class Caveat(Topic):
    """Joins the topic of this name in `analysis.conclusions`, which is said beside any ranking."""

    PREDICTABLE = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    rows = [it for it in results.further["Dependence"] if it.vif is not None]
    high = {it.feature: it for it in rows if it.is_high}
    pairs = results.further.get("Correlations", ())
    mapped = mapped_features(results)
    yield Exhibits.OF_DEPENDENCE(
        limit=HIGH_VIF,
        explained=100 - 100 / HIGH_VIF,
        listed=[
            it if (it.vif or 0) >= _PREDICTED else replace(it, predictors=())
            for it in rows[:_MOST_LISTED]
        ],
        is_part=len(rows) > _MOST_LISTED,
        mapped=mapped,
        is_all_mapped=len(mapped) == len(results.run.features),
        has_unsigned=any(it.measure != "spearman" for it in pairs),
        has_categories=any(
            it.role == "feature" and (it.distinct or 0) > 2 and it.type == "category"
            for it in results.columns
        ),
        is_finding=bool(found.masked.correlated or high),
    )
    if not rows:
        yield Vif.UNDEFINED()
    elif not high:
        yield Vif.NONE_HIGH(largest=rows[0], limit=HIGH_VIF)
    else:
        yield Vif.HIGH(features=list(high), limit=HIGH_VIF)
        yield Vif.STANDS_IN(row=high[found.masked.predictable[0]], is_only=len(high) == 1)
        if found.verdict == "ranked":
            yield Caveat.PREDICTABLE(features=found.masked.predictable)
