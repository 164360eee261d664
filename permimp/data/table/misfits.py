"""Layouts in which the target is not one column: a row, or several replicates."""

from typing import Any

from permimp.data.cells import cell_text, fault, letter
from permimp.data.names import Header, loose
from permimp.data.records import Grid
from permimp.data.table.headers import HeaderRows, spanning_names
from permimp.data.table.profile import SAMPLE_ROWS, filled_rows, texts
from permimp.data.values.numbers import is_number
from permimp.messages import InputError, Message

# A narrower table that lists the target is a codebook.
_FEWEST_SAMPLES = 5


def check_layout(grid: Grid, header: HeaderRows, target: str | None) -> None:
    """Raises InputError with the true cause, where a later step would only miss the column."""
    if target and (
        problem := _replicates(grid, header, target) or _transposed(grid, header, target)
    ):
        raise InputError(problem)


def _replicates(grid: Grid, header: HeaderRows, target: str) -> Message | None:
    if header.first >= header.last or Header(header.names).matches(target):
        return None
    cells: Any = grid.rows
    above, below = texts(cells, header.first), texts(cells, header.first + 1)
    under = [at for at in Header(spanning_names(above)).matches(target) if below[at]]
    if len(under) < 2:
        return None
    names = [header.names[at] for at in under]
    addresses = [f"{letter(grid.first_column + at)}{header.row + grid.first_row}" for at in under]
    answer = {"target": names[0], "exclude": tuple(names[1:])}
    facts = {"name": target, "names": names, "first": names[0]}
    return fault("data.replicates", grid.sheet, addresses, answer, **facts)


def _transposed(grid: Grid, header: HeaderRows, target: str) -> Message | None:
    """The target's name starts a row of values, in a first column of names that all differ."""
    cells: Any = grid.rows
    found = Header(header.names).matches(target)
    first = int(filled_rows(cells[:SAMPLE_ROWS].T).min(initial=cells.shape[1] - 1))
    names = list(filter(None, texts(cells, header.row)[first + 1 :]))
    # A row of class labels passes for a header, but its names repeat.
    if found and not (found == [first] and len(set(names)) * 3 <= len(names)):
        return None
    labels = [loose(cell_text(cell)) for cell in cells[:, first].tolist()]
    filled = list(filter(None, labels))
    if labels.count(loose(target)) != 1 or len(set(filled)) < 0.9 * len(filled):
        return None
    if sum(map(is_number, filled[:SAMPLE_ROWS])) * 2 > len(filled[:SAMPLE_ROWS]) and found:
        return None
    row = labels.index(loose(target))
    if is_number(target) or sum(map(bool, texts(cells, row))) <= _FEWEST_SAMPLES:
        return None
    address = f"{letter(grid.first_column + first)}{row + grid.first_row}"
    return fault("data.transposed", grid.sheet, [address], name=target)
