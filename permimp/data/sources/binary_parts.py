"""What an .xls workbook says about a sheet's hidden rows and columns, which calamine does not."""

import io
from pathlib import Path

from permimp.data.sources.sheet_parts import SheetParts


def xls_parts(path: Path, sheet: str) -> SheetParts | None:
    """None for an .xlsb workbook, and for what else xlrd cannot read although calamine can."""
    import xlrd

    try:
        with xlrd.open_workbook(
            file_contents=path.read_bytes(),
            formatting_info=True,
            on_demand=True,
            logfile=io.StringIO(),
        ) as book:
            found = book.sheet_by_name(sheet)
    # It fails in many ways on the files that instruments write.
    except Exception:
        return None
    return SheetParts(
        hidden_rows=sorted(at + 1 for at, row in found.rowinfo_map.items() if row.hidden),
        hidden_columns=sorted(at + 1 for at, column in found.colinfo_map.items() if column.hidden),
    )
