"""Which strategy serves which model."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from permimp.engine.families import boosters, linear, neighbours, networks, svm, trees
from permimp.engine.internals import InternalsChanged
from permimp.engine.spot_check import agrees_with_model
from permimp.engine.strategy import Strategy
from permimp.engine.workload import Workload, kind_of

FAMILIES = (trees, linear, svm, neighbours, boosters, networks)
StrategyMaker = Callable[[Workload], Strategy | None]


def family_of(model: Any) -> StrategyMaker | None:
    """The `strategy_for` of this fitted model's family, if it is certain how the model predicts."""
    if kind_of(model) is None:
        return None
    with suppress(InternalsChanged):
        for family in FAMILIES:
            if family.serves(model):
                maker: StrategyMaker = family.strategy_for
                return maker
    return None


def choose_strategy(workload: Workload) -> Strategy | None:
    """None leaves every prediction to the model, one shuffled table at a time."""
    strategy_for = family_of(workload.model)
    if strategy_for is None:
        return None
    with suppress(InternalsChanged):
        strategy = strategy_for(workload)
        if strategy and agrees_with_model(strategy, workload):
            return strategy
    return None
