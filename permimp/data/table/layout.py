"""Finds the table in a grid: where its data rows start and end."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import box_text, check_size, fault, letter, parse_box
from permimp.data.names import loose
from permimp.data.records import Body, Box, Grid
from permimp.data.table.headers import Heading, find_heading
from permimp.data.table.profile import SAMPLE_ROWS, Profile, filled_rows, texts
from permimp.messages import InputError, Message, refuse
from permimp.options import Options

_NOTE = re.compile(
    r"(?i)(?:notes?|sources?|remarks?|注释?|备注|说明|(?:数据|资料)?来源)\s*[:：.]|.*[:：]$"
)
_MOST_GAPS_EXAMINED = 500


def find_body(grid: Grid, options: Options) -> Body:
    grid = _as_array(grid)
    if options.range:
        top, left, bottom, right = parse_box(options.range.rpartition("!")[2])
        # Rows may have been added since the range was chosen.
        if len(filled_rows(np.asarray(_crop(grid, (bottom + 1, left, bottom + 1, right)).rows))):
            grid = replace(grid, notes=(*grid.notes, Message("data.note.below", {"row": bottom})))
        grid = _crop(grid, (top, left, bottom, right))
    elif table := _excel_table(grid, options.target):
        grid = _crop(grid, table)
        note = Message("data.note.excel_table", {"range": box_text(table)})
        grid = replace(grid, notes=(*grid.notes, note))
    cells: Any = grid.rows
    filled = filled_rows(cells)
    if not len(filled):
        raise refuse("data.no_data", source=grid.sheet or grid.file or "-")
    heading = _heading(grid, filled, options)
    if _fill_merged(grid, heading.last):
        filled = filled_rows(cells)
    rows = filled[filled > heading.last]
    if not len(rows):
        raise refuse("data.no_rows", source=grid.sheet or grid.file or "-")
    profile = Profile(cells, _first_block(rows))
    keep = rows[: len(rows) - _count_footnotes(cells, rows, profile)]
    if problems := _second_table(grid, heading, keep, profile) or _ragged(grid, heading, keep):
        raise InputError(*problems)

    skipped = [("rows_above", filled[filled < heading.first]), ("footnotes", rows[len(keep) :])]
    skipped += [(code, np.array([row])) for code, row in heading.notes]
    notes = [
        Message(f"data.note.{code}", {"rows": (at + grid.first_row).tolist()})
        for code, at in skipped
        if len(at)
    ]
    if any(
        heading.last < top - grid.first_row < bottom - grid.first_row
        for top, _, bottom, _ in grid.merged
    ):
        notes.append(Message("data.note.merged"))
    return Body(
        tuple(heading.names),
        tuple(heading.units),
        tuple(cells.T),
        np.arange(len(cells)) + grid.first_row,
        keep,
        heading.row + grid.first_row,
        grid.first_column,
        grid.file,
        grid.sheet,
        (*grid.notes, *notes),
        heading.by_target,
    )


def _as_array(grid: Grid) -> Grid:
    if isinstance(grid.rows, np.ndarray) and grid.rows.dtype.kind == "T":
        return grid
    width = max(map(len, grid.rows), default=0)
    check_size(len(grid.rows), width)
    cells: Any = np.empty((len(grid.rows), width), dtype=object)
    for at, row in enumerate(grid.rows):
        cells[at, : len(row)] = row
    return replace(grid, rows=cells)


def _crop(grid: Grid, box: Box) -> Grid:
    top, left = max(box[0], grid.first_row), max(box[1], grid.first_column)
    rows = slice(top - grid.first_row, max(box[2] - grid.first_row + 1, 0))
    columns = slice(left - grid.first_column, max(box[3] - grid.first_column + 1, 0))
    cells: Any = grid.rows
    return replace(
        grid, rows=cells[rows, columns], first_row=top, first_column=left, widths=grid.widths[rows]
    )


def _excel_table(grid: Grid, target: str | None) -> Box | None:
    """The one Table that has the target, with any rows and columns typed right against it."""
    found = []
    for (top, left, bottom, right), has_totals in grid.tables:
        header: Any = _crop(
            grid, (top, left, top, right + grid.first_column + len(grid.rows[0]))
        ).rows
        names = texts(header, 0) if header.size else []
        right += [*names[right - left + 1 :], ""].index("")
        if not target or loose(target) in map(loose, names[: right - left + 1]):
            below: Any = _crop(
                grid, (bottom + 1, left, grid.first_row + len(grid.rows), right)
            ).rows
            filled = filled_rows(below)
            adjoining = int(np.sum(filled == np.arange(len(filled))))
            found.append((top, left, bottom - 1 if has_totals else bottom + adjoining, right))
    if target and len(found) > 1:
        raise refuse("data.several_tables", sheet=grid.sheet, ranges=[box_text(b) for b in found])
    return found[0] if len(found) == 1 else None


def _heading(grid: Grid, filled: NDArray[np.intp], options: Options) -> Heading:
    cells: Any = grid.rows
    rows = filled[: SAMPLE_ROWS + 4].tolist()
    if not options.no_header and (heading := find_heading(cells, rows, options.target)):
        return heading
    profile = Profile(cells, rows)
    likenesses = ((row, profile.compare(row)) for row in rows)
    first = next(row for row, it in likenesses if it.is_data or profile.is_wide(it.filled))
    if not options.no_header:
        address = f"{letter(grid.first_column)}{first + grid.first_row}"
        raise InputError(fault("data.no_header", grid.sheet, [address]))
    names = [letter(grid.first_column + at) for at in range(cells.shape[1])]
    return Heading(names, [""] * len(names), first, first, first - 1)


def _fill_merged(grid: Grid, last_heading_row: int) -> bool:
    """Gives a merged cell's value to each of its rows."""
    cells: Any = grid.rows
    changed = False
    for top, left, bottom, _ in grid.merged:
        row, column = top - grid.first_row, left - grid.first_column
        if last_heading_row < row < len(cells) and 0 <= column < cells.shape[1] and bottom > top:
            cells[row : bottom - grid.first_row + 1, column] = cells[row, column]
            changed = True
    return changed


def _after_gaps(rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Positions in `rows` of those that follow a blank row."""
    return np.flatnonzero(np.diff(rows) > 1) + 1


def _first_block(rows: NDArray[np.intp]) -> NDArray[np.intp]:
    gaps = _after_gaps(rows)
    gaps = gaps[gaps >= 10]
    return rows[: gaps[0]] if len(gaps) else rows


def _count_footnotes(cells: NDArray[Any], rows: NDArray[np.intp], profile: Profile) -> int:
    gaps = _after_gaps(rows)
    count = 0
    for position in range(len(rows) - 1, 0, -1):
        likeness = profile.compare(rows[position])
        start = next(filter(None, texts(cells, rows[position])))
        is_apart = len(gaps) and position >= gaps[-1]
        is_narrow = not profile.is_wide(likeness.filled)
        is_labelled = _NOTE.match(start) and (is_narrow or likeness.fits <= 1)
        is_pair = is_apart and is_narrow and likeness.filled == 2 and not re.search(r"\d", start)
        is_prose = not likeness.fits and (is_narrow or (is_apart and likeness.words))
        if not (is_labelled or is_pair or is_prose):
            break
        count += 1
    return count


def _second_table(
    grid: Grid, heading: Heading, rows: NDArray[np.intp], profile: Profile
) -> list[Message]:
    """A header that comes again, or another one after a blank row."""
    cells: Any = grid.rows
    # Where each starts, with its title, and where its header is.
    starts: list[tuple[Any, Any]] = []
    if heading.last >= heading.row:
        header = texts(cells, heading.row)
        column = max(at for at, name in enumerate(header) if name)
        repeats = rows[cells[rows, column] == cells[heading.row, column]][:_MOST_GAPS_EXAMINED]
        starts += [(row, row) for row in repeats if texts(cells, row) == header and len(header) > 1]
    for position in _after_gaps(rows)[:_MOST_GAPS_EXAMINED]:
        # A title or two may come first.
        likenesses = ((row, profile.compare(row)) for row in rows[position : position + 3])
        row, likeness = next(((r, it) for r, it in likenesses if it.filled > 1), (None, None))
        if likeness and likeness.words and not likeness.fits:
            starts.append((rows[position], row))
    if not starts:
        return []
    (title, start), left = min(starts), grid.first_column
    end = int(np.max(rows[rows < title], initial=heading.row))
    box = (heading.first + grid.first_row, left, end + grid.first_row, left + cells.shape[1] - 1)
    address = f"{letter(left)}{start + grid.first_row}"
    return [fault("data.stacked", grid.sheet, [address], range=box_text(box))]


def _ragged(grid: Grid, heading: Heading, rows: NDArray[np.intp]) -> list[Message]:
    """Lines of a text file with fewer fields than there are names, or with more values."""
    if not grid.widths:
        return []
    cells: Any = grid.rows
    widths = np.array(grid.widths) - (grid.first_column - 1)
    if heading.last < heading.row:
        fields = named = min(int(np.median(widths[rows])), cells.shape[1])
    else:
        fields = int(widths[heading.first : heading.last + 1].max())
        named = max(at for at, name in enumerate(heading.names, start=1) if name)
    overfull = rows[filled_rows(cells[rows, fields:])]
    ragged: Sequence[int] = np.union1d(rows[widths[rows] < named], overfull).tolist()
    if not ragged:
        return []
    breaks = int(np.strings.count(cells[: ragged[0]], "\n").sum())
    facts = {"count": len(ragged), "found": int(widths[ragged[0]]), "expected": named}
    return [Message("data.ragged", {"line": ragged[0] + grid.first_row + breaks, **facts})]
