"""The correlation between the observed and the predicted classes."""

from permimp.scorers.scorer import Scorer, share_of_the_way_to_one

_FORMULA = (
    r"\mathrm{MCC} = \frac{n \sum_{c} \mathrm{TP}_c - \sum_{c} n_c m_c}"
    r"{\sqrt{\left( n^2 - \sum_{c} n_c^2 \right) \left( n^2 - \sum_{c} m_c^2 \right)}}"
)

MATTHEWS = Scorer(
    name="matthews_corrcoef",
    aliases=("mcc", "matthews"),
    position=35,
    task="classification",
    response="label",
    is_error=False,
    unit_power=0,
    lowest=-1,
    highest=1,
    chance=lambda train, test: 0.0,
    skill=share_of_the_way_to_one,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric=None,
    event=None,
    formula=lambda classes: _FORMULA,
)
