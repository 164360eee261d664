"""Which of two classes is the event, and the options that do not fit the target or the model."""

from collections.abc import Iterator, Sequence

import numpy as np

from permimp.data.dataset.records import Dataset
from permimp.fitting.recipe import Recipe
from permimp.messages import Message
from permimp.messages.answers import flag
from permimp.options import Options
from permimp.results import Label
from permimp.results.levels import level_key

_USUAL_EVENTS = ("1", "yes", "true", "是")


def event_code(dataset: Dataset, options: Options) -> int:
    """1 wherever there is no event to choose, or `event_problems` will refuse the choice."""
    labels = dataset.target.levels or ()
    if len(labels) != 2:
        return 1
    for typed in _USUAL_EVENTS if options.positive is None else [options.positive]:
        if (code := _code_of(typed, labels)) is not None:
            return code
    first, second = np.bincount(dataset.target.values.astype(np.intp))
    return int(second <= first)


def event_problems(dataset: Dataset, options: Options, recipe: Recipe) -> Iterator[Message]:
    labels, target = dataset.target.levels or (), dataset.target.name
    given = [flag(name) for name in ("positive", "threshold") if getattr(options, name) is not None]
    if given and len(labels) != 2:
        code = "many_classes" if labels else "regression"
        facts = {"flags": given, "target": target, "classes": len(labels)}
        yield Message(f"performance.refusal.{code}", facts)
    elif options.positive is not None and _code_of(options.positive, labels) is None:
        facts = {"label": options.positive, "target": target, "labels": labels}
        answers = tuple({"positive": str(label)} for label in reversed(labels))
        yield Message("performance.refusal.unknown_label", facts, answers=answers)
    if options.threshold and len(labels) == 2 and not recipe.gives_probabilities:
        facts = {"model": options.model, "scoring": recipe.scoring}
        answers = ({"scoring": "roc_auc_ovr"},)
        yield Message("performance.refusal.no_probabilities", facts, answers=answers)


def _code_of(typed: str, labels: Sequence[Label]) -> int | None:
    """As it is spelled; failing that, in any case or width, and a number by its value.

    >>> _code_of("YES", ["no", "yes"]), _code_of("1.0", [1, 2]), _code_of("true", [False, True])
    (1, 0, 1)
    """
    for form in (str, level_key):
        codes = [code for code, label in enumerate(labels) if form(label) == form(typed)]
        if len(codes) == 1:
            return codes[0]
    return None
