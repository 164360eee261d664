"""The area under the ROC curve of each class against the rest, averaged over the classes."""

from permimp.scorers.scorer import Scorer, share_of_the_way_to_one

_MEAN_OVER_CLASSES = r"\mathrm{AUC} = \frac{1}{C} \sum_{c=1}^{C} \mathrm{AUC}_c"

AUC = Scorer(
    name="roc_auc_ovr",
    aliases=("roc_auc", "auc", "auroc"),
    position=40,
    task="classification",
    response="probability",
    is_error=False,
    unit_power=0,
    lowest=0,
    highest=1,
    chance=lambda train, test: 0.5,
    skill=share_of_the_way_to_one,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric=None,
    event=None,
    formula=lambda classes: _MEAN_OVER_CLASSES if classes > 2 else None,
)
