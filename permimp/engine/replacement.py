"""Predictions for a table in which a block of columns is given new values.

A shuffle takes a block's values from a donor row. So does this: the new values are written into
made-up donor rows, which stand above the table and are never predicted themselves. Every
strategy then serves as it is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from permimp.engine.families.choice import choose_strategy, family_of
from permimp.engine.predictor import BLAS_ROWS, model_response
from permimp.engine.shuffles import LANES
from permimp.engine.strategy import Strategy
from permimp.engine.workers import Workers, check_cancelled
from permimp.engine.workload import (
    Array,
    Floats,
    Indices,
    InputFormat,
    Response,
    Tile,
    Workload,
    slices,
)

HELD_VALUES = 2**23
Summariser = Callable[[Array], Array]


@dataclass(frozen=True)
class Replacement:
    """Some versions of the table, which differ from it in one block of columns."""

    columns: Sequence[int]
    values: Floats
    """Shape (versions, rows, the block's columns). With one row, all rows get the same values."""


def predict_replaced(
    model: Any,
    X: Floats,
    replacements: Sequence[Replacement],
    *,
    response: Response,
    summarise: Summariser,
    event: int = 1,
    jobs: int = 1,
    expected_calls: int = 1,
    on_progress: Callable[[float], None] | None = None,
) -> list[Array]:
    """For each replacement, a summary of the model's responses to each of its versions.

    Args:
        replacements: Their blocks may overlap. Each has a column and a version.
        summarise: From responses of shape (versions, rows, outputs) to (versions, ...). It gets
            some versions at a time, on any thread, so that the responses need not all be kept.
        event: Of two classes, the position in `classes_` of the one whose response is wanted.

    The other arguments are those of `block_importances`. Under the model 2a + b, setting a to
    0 and to 10 in every row, and giving each row a new b of its own:

    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.array([[1.0, 0], [2, 1], [3, 5]])
    >>> model = LinearRegression().fit(X, X @ [2, 1])
    >>> a = Replacement([0], np.array([[[0.0]], [[10.0]]]))
    >>> b = Replacement([1], np.array([[[7.0], [8.0], [9.0]]]))
    >>> found = predict_replaced(
    ...     model, X, [a, b], response=Response.VALUE, summarise=lambda it: it[..., 0]
    ... )
    >>> [np.rint(it).astype(int).tolist() for it in found]
    [[[0, 1, 5], [20, 21, 25]], [[9, 12, 15]]]
    """
    X = np.asarray(X, np.float64)
    table = Workload(
        model=model,
        X=X,
        # Nothing is scored here, and residuals from zero are the values themselves.
        y=np.zeros(len(X)),
        n_classes=len(getattr(model, "classes_", ())),
        blocks=[],
        response=response,
        n_repeats=0,
        expected_calls=expected_calls,
        input_format=InputFormat(),
        event=event,
    )
    summaries: list[list[Array]] = [[] for _ in replacements]
    batches = list(_batches(replacements, X.shape[1]))
    # An unknown model may not bear calls from several threads.
    with Workers(jobs if family_of(model) else 1, on_progress).running() as workers:
        for batch in batches:
            parts = list(batch.values())
            found = _summaries(table, parts, summarise, workers, 1 / len(batches))
            for index, summary in zip(batch, found, strict=True):
                summaries[index].append(summary)
    return [np.concatenate(parts) for parts in summaries]


def _batches(replacements: Sequence[Replacement], width: int) -> Iterator[dict[int, Replacement]]:
    """Parts of the replacements, by position, that can share donors: no blocks overlap."""
    waiting = dict(enumerate(replacements))
    while waiting:
        taken: set[int] = set()
        apart = {}
        for index, replacement in list(waiting.items()):
            if taken.isdisjoint(replacement.columns):
                taken.update(replacement.columns)
                apart[index] = waiting.pop(index)
        versions, rows = np.max([it.values.shape[:2] for it in apart.values()], axis=0)
        for part in slices(versions, min(LANES - 1, HELD_VALUES // (rows * width))):
            yield {
                index: replace(it, values=it.values[part])
                for index, it in apart.items()
                if len(it.values) > part.start
            }


def _summaries(
    table: Workload,
    replacements: list[Replacement],
    summarise: Summariser,
    workers: Workers,
    share: float,
) -> list[Array]:
    workload, donors = _with_donors(table, replacements)
    strategy = choose_strategy(workload)
    if strategy is None:
        return list(workers.map(lambda it: summarise(_by_model(table, it)), replacements, share))

    first_row, summaries = int(donors[0, 0]), []
    most = HELD_VALUES // (donors.size * max(1, table.n_classes))
    for blocks in slices(len(replacements), min(most, strategy.tile_blocks)):
        tiles = [
            Tile(slice(first_row + rows.start, first_row + rows.stop), blocks, donors[rows])
            for rows in slices(len(donors), strategy.tile_rows)
        ]
        part = share * len(replacements[blocks]) / len(replacements)
        answers = workers.map(_settler(workload, strategy, blocks), tiles, part)
        responses = np.concatenate(list(answers))
        responses = responses.reshape(*responses.shape[:3], -1).transpose(1, 2, 0, 3)
        for lanes, replacement in zip(responses, replacements[blocks], strict=True):
            summaries.append(summarise(lanes[1 : 1 + len(replacement.values)]))
    return summaries


def _with_donors(table: Workload, replacements: list[Replacement]) -> tuple[Workload, Indices]:
    """The table under its donor rows, and each row's donors in it, shape (rows, lanes)."""
    versions, rows = np.max([it.values.shape[:2] for it in replacements], axis=0).tolist()
    made_up = np.tile(table.X[:rows], (versions, 1, 1))
    for it in replacements:
        made_up[: len(it.values), :, it.columns] = it.values
    # Whole sets of `BLAS_ROWS`, so that the table's last rows are still the ones left over.
    padding = np.repeat(table.X[:1], -(versions * rows) % BLAS_ROWS, axis=0)
    X = np.concatenate([made_up.reshape(versions * rows, -1), padding, table.X])

    donors = np.empty((len(table.X), 1 + versions), np.intp)
    donors[:, 0] = np.arange(len(X) - len(table.X), len(X))
    donors[:, 1:] = np.arange(versions * rows).reshape(versions, rows).T
    blocks = [np.unique(it.columns) for it in replacements]
    return replace(table, X=X, y=np.zeros(len(X)), blocks=blocks, n_repeats=versions), donors


def _settler(workload: Workload, strategy: Strategy, blocks: slice) -> Callable[[Tile], Array]:
    """The strategy's responses for tiles of these blocks, with the model's own where in doubt."""
    respond = strategy.prepare(blocks)

    def settle(tile: Tile) -> Array:
        answer = respond(tile)
        if answer.doubts is not None and answer.doubts.any():
            cells = tile.cells(answer.doubts)
            if strategy.predictor:
                answer.response[answer.doubts] = strategy.predictor.ask(cells)
            else:
                answer.response[answer.doubts] = model_response(workload, cells.inputs(workload))
        return answer.response

    return settle


def _by_model(table: Workload, replacement: Replacement) -> Array:
    """The general path: one call of the model for each version."""
    responses = []
    for values in replacement.values:
        check_cancelled()
        X = table.X.copy(order="K")
        X[:, replacement.columns] = values
        responses.append(model_response(table, X).reshape(len(X), -1))
    return np.stack(responses)
