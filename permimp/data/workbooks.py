"""A saved workbook's sheets as grids."""

from pathlib import Path

from python_calamine import CalamineWorkbook

from permimp.data.records import Grid


def sheet_names(path: Path) -> list[str]:
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return []
    with CalamineWorkbook.from_path(path) as book:
        return book.sheet_names


def read_sheet(path: Path, sheet: str) -> Grid:
    with CalamineWorkbook.from_path(path) as book:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
    row, column = cells.start or (0, 0)
    return Grid(cells.to_python(empty_as_none=True), path.name, sheet, row + 1, column + 1)
