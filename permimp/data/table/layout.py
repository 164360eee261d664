"""Finds the table in a grid: where its data rows start and end."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import MOST_ROWS, box_text, check_size, fault, letter, parse_box
from permimp.data.names import loose
from permimp.data.records import Body, Box, Grid
from permimp.data.table.headers import HeaderRows, find_header_rows
from permimp.data.table.misfits import check_layout
from permimp.data.table.profile import SAMPLE_ROWS, Profile, filled_rows, texts
from permimp.data.table.sections import repeated_headers, section_labels
from permimp.messages import InputError, Message, refuse
from permimp.options import Options

_NOTE = re.compile(
    r"(?i)(?:notes?|sources?|remarks?|注释?|备注|说明|(?:数据|资料)?来源)\s*[:：.]|.*[:：]$"
)
_MOST_GAPS_EXAMINED = 500


def find_body(grid: Grid, options: Options) -> Body:
    """The header and the rows under it, without titles, section labels and footnotes."""
    grid, table = _as_array(grid), None
    if options.range:
        top, left, bottom, right = parse_box(options.range.rpartition("!")[2])
        # Rows may have been added since the range was chosen.
        if len(filled_rows(np.asarray(_crop(grid, (bottom + 1, left, bottom + 1, right)).rows))):
            grid = replace(grid, notes=(*grid.notes, Message("data.note.below", {"row": bottom})))
        grid = _crop(grid, (top, left, bottom, right))
    elif table := _excel_table(grid, options.target):
        grid = _crop(grid, (table[0], table[1], _end_of_rows_below(grid, table), table[3]))
        note = Message("data.note.excel_table", {"range": box_text(table)})
        grid = replace(grid, notes=(*grid.notes, note))
    cells: Any = grid.rows
    filled = filled_rows(cells)
    if not len(filled):
        raise refuse("data.no_data", source=grid.sheet or grid.file or "-")
    header = _header(grid, filled, options)
    check_layout(grid, header, options.target)
    if _fill_merged(grid, header.last):
        filled = filled_rows(cells)
    rows = filled[filled > header.last]
    # A Table's total row is no data, whatever it holds, also where --range takes it in.
    total_rows = [
        bottom - grid.first_row
        for (_, left, bottom, right), has_totals in grid.tables
        if has_totals and left <= grid.first_column + cells.shape[1] // 2 <= right
    ]
    totals, rows = rows[np.isin(rows, total_rows)], rows[~np.isin(rows, total_rows)]
    if not len(rows):
        raise refuse("data.no_rows", source=grid.sheet or grid.file or "-")
    profile = Profile(cells, _first_block(rows))
    footnotes = rows[len(rows) - _count_footnotes(cells, rows, profile) :]
    rows = rows[: len(rows) - len(footnotes)]
    repeats = repeated_headers(cells, header, rows)
    sections = section_labels(cells, rows, repeats)
    keep = np.setdiff1d(rows, [*repeats, *sections], assume_unique=True).astype(np.intp)
    if not len(keep):
        raise refuse("data.no_rows", source=grid.sheet or grid.file or "-")
    problems = _second_table(grid, header, rows, repeats, profile) or _ragged(grid, header, keep)
    if problems:
        raise InputError(*problems)

    skipped = [
        ("rows_above", filled[filled < header.first]),
        ("repeated_headers", repeats),
        ("sections", sections),
        ("totals", totals),
        ("footnotes", footnotes),
    ]
    skipped += [(code, np.array([row])) for code, row in header.notes]
    notes = [
        Message(f"data.note.{code}", {"rows": (at + grid.first_row).tolist()})
        for code, at in skipped
        if len(at)
    ]
    if any(
        header.last < top - grid.first_row < bottom - grid.first_row
        for top, _, bottom, _ in grid.merged
    ):
        notes.append(Message("data.note.merged"))
    return Body(
        tuple(header.names),
        tuple(header.units),
        tuple(cells.T),
        np.arange(len(cells)) + grid.first_row,
        keep,
        header.row + grid.first_row,
        grid.first_column,
        grid.file,
        grid.sheet,
        (*grid.notes, *notes),
        header.by_target,
        top_row=header.first + grid.first_row,
        hidden_rows=grid.hidden_rows,
        hidden_columns=grid.hidden_columns,
        separator=grid.separator,
        excel_table=table,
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
        first: Any = _crop(
            grid, (top, left, top, right + grid.first_column + len(grid.rows[0]))
        ).rows
        names = texts(first, 0) if first.size else []
        right += [*names[right - left + 1 :], ""].index("")
        if not target or loose(target) in map(loose, names[: right - left + 1]):
            below: Any = _crop(
                grid, (bottom + 1, left, grid.first_row + len(grid.rows), right)
            ).rows
            filled = filled_rows(below)
            adjoining = int(np.sum(filled == np.arange(len(filled))))
            found.append((top, left, bottom - 1 if has_totals else bottom + adjoining, right))
    if target and len(found) > 1:
        ranges = [box_text(box) for box in found]
        facts, answers = {"sheet": grid.sheet, "ranges": ranges}, [{"range": r} for r in ranges]
        raise InputError(Message("data.several_tables", facts, answers=tuple(answers)))
    return found[0] if len(found) == 1 else None


def _end_of_rows_below(grid: Grid, table: Box) -> int:
    """The last row below an Excel Table that is like its rows, before any other table starts."""
    top, left, bottom, right = table
    beneath = [box for box, _ in grid.tables if box[0] > bottom and box[1] <= right]
    stop = min((box[0] for box in beneath if box[3] >= left), default=MOST_ROWS + 2)
    cells: Any = _crop(grid, (top, left, stop - 1, right)).rows
    filled = filled_rows(cells)
    inside = filled[(filled > 0) & (filled <= bottom - top)]
    if not len(inside):
        return stop - 1
    total_rows = [box[2] for box, has_totals in grid.tables if has_totals]
    profile, end = Profile(cells, inside), bottom
    for row in filled[filled > bottom - top].tolist():
        likeness = profile.compare(row)
        if not profile.is_wide(likeness.filled) or top + row in total_rows:
            continue
        if likeness.is_data:
            end = top + row
        elif likeness.words and not likeness.fits and texts(cells, row) != texts(cells, 0):
            break
    return end


def _header(grid: Grid, filled: NDArray[np.intp], options: Options) -> HeaderRows:
    cells: Any = grid.rows
    rows = filled[: SAMPLE_ROWS + 4].tolist()
    if not options.no_header and (header := find_header_rows(cells, rows, options.target)):
        return header
    profile = Profile(cells, rows)
    likenesses = ((row, profile.compare(row)) for row in rows)
    first = next(row for row, it in likenesses if it.is_data or profile.is_wide(it.filled))
    if not options.no_header:
        address = f"{letter(grid.first_column)}{first + grid.first_row}"
        raise InputError(fault("data.no_header", grid.sheet, [address], {"no_header": True}))
    names = [letter(grid.first_column + at) for at in range(cells.shape[1])]
    return HeaderRows(names, [""] * len(names), first, first, first - 1)


def _fill_merged(grid: Grid, last_header_row: int) -> bool:
    """Gives a merged cell's value to each of its rows."""
    cells: Any = grid.rows
    changed = False
    for top, left, bottom, _ in grid.merged:
        row, column = top - grid.first_row, left - grid.first_column
        if last_header_row < row < len(cells) and 0 <= column < cells.shape[1] and bottom > top:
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
    grid: Grid,
    header: HeaderRows,
    rows: NDArray[np.intp],
    repeats: NDArray[np.intp],
    profile: Profile,
) -> list[Message]:
    """Another header after a blank row. `repeats` are the rows that repeat the first one."""
    cells: Any = grid.rows
    # Where each starts, with its title, and where its header is.
    starts: list[tuple[Any, Any]] = []
    for position in _after_gaps(rows)[:_MOST_GAPS_EXAMINED]:
        # A title or two may come first.
        likenesses = ((row, profile.compare(row)) for row in rows[position : position + 3])
        row, likeness = next(((r, it) for r, it in likenesses if it.filled > 1), (None, None))
        if likeness and likeness.words and not likeness.fits and row not in repeats:
            starts.append((rows[position], row))
    if not starts:
        return []
    (title, start), left = min(starts), grid.first_column
    end = int(np.max(rows[rows < title], initial=header.row))
    box = (header.first + grid.first_row, left, end + grid.first_row, left + cells.shape[1] - 1)
    address, span = f"{letter(left)}{start + grid.first_row}", box_text(box)
    return [fault("data.stacked", grid.sheet, [address], {"range": span}, range=span)]


def _ragged(grid: Grid, header: HeaderRows, rows: NDArray[np.intp]) -> list[Message]:
    """Lines of a text file with fewer fields than there are names, or with more values."""
    if not grid.widths:
        return []
    cells: Any = grid.rows
    widths = np.array(grid.widths) - (grid.first_column - 1)
    if header.last < header.row:
        fields = named = min(int(np.median(widths[rows])), cells.shape[1])
    else:
        fields = int(widths[header.first : header.last + 1].max())
        named = max(at for at, name in enumerate(header.names, start=1) if name)
    overfull = rows[filled_rows(cells[rows, fields:])]
    ragged: Sequence[int] = np.union1d(rows[widths[rows] < named], overfull).tolist()
    if not ragged:
        return []
    breaks = int(np.strings.count(cells[: ragged[0]], "\n").sum())
    facts = {"count": len(ragged), "found": int(widths[ragged[0]]), "expected": named}
    return [Message("data.ragged", {"line": ragged[0] + grid.first_row + breaks, **facts})]
