"""What a method declares, and what it is given to work on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from permimp.charts import Chart
from permimp.data.dataset.records import Dataset
from permimp.fitting.fit import Fit
from permimp.fitting.recipe import Recipe
from permimp.fitting.spreading import spread
from permimp.fitting.tuning import Choice
from permimp.methods.permutation import Shuffled
from permimp.models.family import Tick
from permimp.options import Options
from permimp.progress import Progress
from permimp.results import Results, SplitBy
from permimp.statements import Findings, Statement

Part = TypeVar("Part")


@dataclass(frozen=True)
class ModelRuns:
    """One family on every split: the hold-out split, and then the folds."""

    recipe: Recipe
    shuffled: Sequence[Shuffled]
    # Empty unless it was tuned.
    choices: Sequence[Choice]
    inner_by: SplitBy


@dataclass(frozen=True)
class Study:
    """A run whose models are fitted, with what the earlier methods have found."""

    dataset: Dataset
    results: Results
    hold_out: Fit
    # Repetition after repetition; empty without folds.
    folds: Sequence[Fit]
    jobs: int
    progress: Progress
    # The chosen family first.
    models: Sequence[ModelRuns]

    def measure(self, on_one: Callable[[Fit, int, Tick], Part]) -> tuple[Part, list[Part]]:
        """Calls `on_one(fit, threads, tick)` for the hold-out split and each fold, in parallel.

        It may be sent to another process, so it should be a plain function or a `partial`.
        """
        fits = [self.hold_out, *self.folds]
        hold_out, *folds = spread(on_one, fits, self.jobs, lambda it: self.progress("measure", it))
        return hold_out, folds


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    # Its place among the methods: when it runs, and where its sheets and sections stand.
    position: int
    # The study's results with this method's sheets and checks, or as they are if it is not wanted.
    run: Callable[[Study], Results]
    # Processor seconds that it adds to each split, given those of one fit and its shuffles.
    seconds: Callable[[Dataset, Options, float], float]
    # The frozen dataclass of each sheet's rows, by the sheet's name.
    sheets: Mapping[str, type]
    # These two work from saved results alone, and give nothing where the method did not run.
    charts: Callable[[Results], Mapping[str, Chart]]
    statements: Callable[[Results, Findings], Iterable[Statement]]
