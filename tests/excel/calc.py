"""An xlwings engine over a headless LibreOffice Calc.

Calc holds the cells, calculates, copies sheets and saves files. Where the add-in depends on how
Excel for Windows answers, so does this engine: error cells are COM's integers, currency is a
four-place Decimal, dates are marked UTC, and two workbooks of one name cannot be open.
"""

import builtins
import datetime as dt
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import xlwings

from permimp.excel.live import Area

DEBIAN_PYTHON = Path("/usr/lib/python3/dist-packages")
COM_ERRORS = {"#DIV/0!": -2146826281, "#N/A": -2146826246, "#NAME?": -2146826259}
COM_VALUE_ERROR = -2146826273
# AppleScript's "missing value".
MISSING = object()
DATE, CURRENCY, LOGICAL = 2, 8, 1024
FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".xlam": "Calc MS Excel 2007 VBA XML"}


def is_installed():
    return shutil.which("soffice") and (DEBIAN_PYTHON / "uno.py").exists()


def _uno():
    # uno replaces the import statement, and Debian's folder has other packages too.
    plain_import = builtins.__import__
    sys.path.append(str(DEBIAN_PYTHON))
    try:
        return import_module("uno")
    finally:
        sys.path.remove(str(DEBIAN_PYTHON))
        builtins.__import__ = plain_import


def properties(**values):
    made = _uno().createUnoStruct
    return tuple(made("com.sun.star.beans.PropertyValue", k, 0, v, 0) for k, v in values.items())


@contextmanager
def libreoffice(profile):
    """The desktop of a LibreOffice of our own."""
    uno = _uno()
    connection = f"pipe,name=permimp{secrets.token_hex(6)};urp;"
    command = ["soffice", "--headless", "--norestore", f"--accept={connection}"]
    process = subprocess.Popen([*command, f"-env:UserInstallation={profile.as_uri()}"])
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    desktop = None
    try:
        deadline = time.monotonic() + 120
        while desktop is None:
            try:
                context = resolver.resolve(f"uno:{connection}StarOffice.ComponentContext")
                desktop = context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
            except uno.getClass("com.sun.star.connection.NoConnectException"):
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield desktop
    finally:
        # The connection may drop before the call returns.
        with suppress(Exception):
            desktop.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()


def new_app(desktop):
    return xlwings.App(impl=App(desktop))


class App:
    pid = 0
    engine = SimpleNamespace(name="excel", type="desktop", prepare_xl_data_element=lambda x, _: x)

    def __init__(self, desktop):
        self.desktop, self.books = desktop, Books(self)
        self.thread = threading.get_ident()
        self.screen_updating = True
        self.statuses = [False]
        self.active = None

    @property
    def status_bar(self):
        return self.statuses[-1]

    @status_bar.setter
    def status_bar(self, text):
        assert threading.get_ident() == self.thread, "a COM object belongs to one thread"
        self.statuses.append(text)


class Books:
    def __init__(self, app):
        self.app, self.items = app, []

    def __iter__(self):
        return iter(list(self.items))

    def __len__(self):
        return len(self.items)

    def __call__(self, name):
        return {book.name.lower(): book for book in self}[name.lower()]

    def add(self):
        return self._load("private:factory/scalc")

    def open(self, fullname, *_):
        assert Path(fullname).name not in [book.name for book in self]
        return self._load(Path(fullname).as_uri())

    def _load(self, url):
        document = self.app.desktop.loadComponentFromURL(url, "_blank", 0, properties(Hidden=True))
        self.app.active = Book(self.app, document)
        self.items.append(self.app.active)
        return self.app.active


class Book:
    def __init__(self, app, document):
        self.app, self.document = app, document
        self.sheets = Sheets(self)
        self.showing, self.selected = self.sheets(1).name, "A1"

    api = property(lambda self: self)
    ProtectStructure = property(lambda self: self.document.isProtected())
    Saved = property(
        lambda self: not self.document.isModified(),
        lambda self, is_saved: self.document.setModified(not is_saved),
    )

    @property
    def fullname(self):
        url = self.document.URL
        return _uno().fileUrlToSystemPath(url) if url else "Book1"

    @property
    def name(self):
        return Path(self.fullname).name

    def activate(self):
        self.app.active = self

    def save(self, path=None, password=None):
        path = Path(path or self.fullname)
        self.document.storeAsURL(path.as_uri(), properties(FilterName=FILTERS[path.suffix]))

    def close(self):
        self.app.books.items.remove(self)
        self.document.close(True)


class Sheets:
    def __init__(self, book):
        self.book, self.names = book, book.document.Sheets.getElementNames

    def __iter__(self):
        return (Sheet(self.book, name) for name in self.names())

    def __len__(self):
        return len(self.names())

    def __call__(self, key):
        return Sheet(self.book, self.names()[key - 1] if isinstance(key, int) else key)

    def add(self, before=None, after=None, name=None):
        self.book.document.Sheets.insertNewByName(name, len(self))
        return self(name)


class Sheet:
    def __init__(self, book, name):
        self.book, self.api = book, book.document.Sheets.getByName(name)

    @property
    def name(self):
        return self.api.Name

    @name.setter
    def name(self, name):
        self.api.Name = name
        assert self.api.Name == name

    @property
    def visible(self):
        return -1 if self.api.IsVisible else 0

    @property
    def names(self):
        local = [f"{self.name}!{name}" for name in self.api.NamedRanges.ElementNames]
        return SimpleNamespace(snapshot=lambda: [(n, SimpleNamespace(name=n)) for n in local])

    @property
    def used_range(self):
        cursor = self.api.createCursor()
        cursor.gotoStartOfUsedArea(False)
        cursor.gotoEndOfUsedArea(True)
        return Range(self, area_of(cursor))

    @property
    def tables(self):
        named = self.book.document.DatabaseRanges
        return [
            SimpleNamespace(range=Range(self, area_of(cells)), show_totals=table.TotalsRow)
            for table in map(named.getByName, named.ElementNames)
            if (cells := table.ReferredCells).Spreadsheet.Name == self.name
        ]

    def range(self, first, last=None):
        return Range(self, Area(*first, *first) if isinstance(first, tuple) else Area.parse(first))

    def activate(self):
        # Calc's own view is left alone: it can crash when the sheet that it shows is deleted.
        assert self.book.app.active is self.book
        self.book.showing, self.book.selected = self.name, "A1"

    def delete(self):
        self.book.document.Sheets.removeByName(self.name)

    def copy(self, before, after):
        sheets = after.book.document.Sheets
        sheets.importSheet(self.book.document, self.name, after.api.RangeAddress.Sheet + 1)

    def Evaluate(self, formula):
        """A formula that gives one value for each row of the first range in it."""
        height = Area.parse(re.search(r"\$[$\w:]+", formula)[0]).height
        was_modified = self.book.document.isModified()
        sheets = self.book.document.Sheets
        sheets.insertNewByName("spare", sheets.Count)
        cells = sheets.getByName("spare").getCellRangeByPosition(0, 0, 0, height - 1)
        placed = re.sub(r"\$[$\w:]+", rf"$'{self.name}'.\g<0>", formula.replace(",", ";"))
        cells.setArrayFormula(f"={placed}")
        values = cells.getDataArray()
        sheets.removeByName("spare")
        self.book.document.setModified(was_modified)
        return values


def area_of(cells):
    at = cells.RangeAddress
    return Area(at.StartRow + 1, at.StartColumn + 1, at.EndRow + 1, at.EndColumn + 1)


class Lines:
    """Whole rows or columns."""

    def __init__(self, lines):
        self.lines = lines
        self.flags = [not lines.getByIndex(at).IsVisible for at in range(lines.Count)]

    Columns = property(lambda self: [SimpleNamespace(Hidden=flag) for flag in self.flags])

    @property
    def Hidden(self):
        (flag,) = self.flags
        return flag

    @Hidden.setter
    def Hidden(self, flag):
        self.lines.IsVisible = not flag


class Range:
    def __init__(self, sheet, area):
        self.sheet, self.area, self.api = sheet, area, self
        self.row, self.column, self.shape = area.top, area.left, (area.height, area.width)
        self.address = re.sub(r"([A-Z]+|\d+)", r"$\1", area.address)
        corners = (area.left, area.top, area.right, area.bottom)
        self.cells = sheet.api.getCellRangeByPosition(*(n - 1 for n in corners))

    Worksheet = property(lambda self: self.sheet)
    EntireRow = property(lambda self: Lines(self.cells.Rows))
    EntireColumn = property(lambda self: Lines(self.cells.Columns))

    def select(self):
        assert self.sheet.book.showing == self.sheet.name, "Excel selects on the active sheet only"
        self.sheet.book.selected = self.area.address.split(":")[0]

    def _format(self, cells):
        return self.sheet.book.document.NumberFormats.getByKey(cells.NumberFormat)

    def _grown(self, how):
        cursor = self.sheet.api.createCursorByRange(self.cells)
        getattr(cursor, how)()
        return Range(self.sheet, area_of(cursor))

    current_region = property(lambda self: self._grown("collapseToCurrentRegion"))
    merge_area = property(lambda self: self._grown("collapseToMergedArea"))
    merge_cells = property(lambda self: None if self.cells.getIsMerged() else False)

    def _set_name(self, name):
        content = self.cells.AbsoluteName
        origin = self.cells.getCellByPosition(0, 0).CellAddress
        self.sheet.api.NamedRanges.addNewByName(name.split("!")[1], content, origin, 0)

    name = property(fset=_set_name)
    formula = property(fset=lambda self, f: self.cells.setFormulaArray(((f.replace(",", ";"),),)))

    def _rows(self):
        rows = [[None if v == "" else v for v in row] for row in self.cells.getDataArray()]
        for cell in self.cells.queryFormulaCells(4).Cells:
            at = area_of(cell)
            error = COM_ERRORS.get(cell.String, COM_VALUE_ERROR)
            rows[at.top - self.row][at.left - self.column] = error
        return rows

    def _as_com(self, rows):
        return rows[0][0] if self.shape == (1, 1) else tuple(map(tuple, rows))

    @property
    def Value2(self):
        return self._as_com(self._rows())

    @property
    def raw_value(self):
        assert threading.get_ident() == self.sheet.book.app.thread
        epoch = dt.datetime(1899, 12, 30, tzinfo=dt.UTC)
        conversions = {
            DATE: lambda days: epoch + dt.timedelta(seconds=round(days * 86_400)),
            CURRENCY: lambda amount: round(Decimal(amount), 4),
            LOGICAL: bool,
        }
        rows = self._rows()
        for block in self.cells.CellFormatRanges:
            kind, at = self._format(block).Type, area_of(block)
            for convert in (how for flag, how in conversions.items() if kind & flag):
                for row in rows[at.top - self.row : at.bottom - self.row + 1]:
                    span = slice(at.left - self.column, at.right - self.column + 1)
                    row[span] = [convert(v) if type(v) is float else v for v in row[span]]
        return self._as_com(rows)

    @raw_value.setter
    def raw_value(self, rows):
        rows = rows if isinstance(rows, list) else [[rows]]
        area = Area(self.row, self.column, self.row + len(rows) - 1, self.column + len(rows[0]) - 1)
        Range(self.sheet, area).cells.setDataArray(tuple(map(tuple, rows)))


def answer_as_a_mac(monkeypatch, errors="missing value"):
    """AppleScript's terms and replies. Error cells are "left out", also with "their rows"."""

    def reply(cells, com):
        rows = [[com]] if cells.shape == (1, 1) else com
        rows = [
            ["" if v is None else MISSING if type(v) is int else v for v in row] for row in rows
        ]
        if errors != "missing value":
            rows = [[value for value in row if value is not MISSING] for row in rows]
        if errors == "their rows":
            rows = [row for row in rows if row]
        if cells.shape[0] > 1 or not rows:
            return rows
        return rows[0][0] if cells.shape[1] == 1 and rows[0] else rows[0]

    def term(get):
        return SimpleNamespace(get=get)

    def lines(found):
        each = SimpleNamespace(hidden=term(lambda: found.flags))
        return SimpleNamespace(hidden=term(lambda: found.Hidden), rows=each, columns=each)

    raw_value = Range.raw_value.fget
    terms = {
        "raw_value": lambda cells: reply(cells, raw_value(cells)),
        "value2": lambda cells: term(lambda: reply(cells, cells.Value2)),
        "entire_row": lambda cells: lines(cells.EntireRow),
        "entire_column": lambda cells: lines(cells.EntireColumn),
    }
    monkeypatch.setattr("permimp.excel.desktop.is_mac", lambda: True)
    for name, get in terms.items():
        monkeypatch.setattr(Range, name, property(get), raising=False)
