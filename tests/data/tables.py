"""Small tables in every source, and what the data layer makes of them."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.data.records import Grid
from permimp.messages import LANGUAGES, InputError
from permimp.options import Options

HEADER = ["group", "weight", "age", "y"]
ROWS = [
    ["a", 61.5, 34, 2.25],
    ["b", 72.25, 51, 3.5],
    ["a", 58.0, 29, 1.75],
    ["b", 90.5, 62, 6.125],
    ["a", 66.75, 45, 4.0],
    ["b", 81.0, 38, 2.5],
    ["a", 55.5, 57, 5.25],
    ["b", 77.25, 23, 0.5],
]
CLEAN = {name: [row[at] for row in ROWS] for at, name in enumerate(HEADER)}


def as_text(rows, separator=",", end="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\r\n", **dialect).writerows(rows)
    return text.getvalue().replace("\r\n", end)


def write_text(folder, text, encoding="utf-8", name="data.csv"):
    path = folder / name
    path.write_bytes((text if isinstance(text, str) else as_text(text)).encode(encoding))
    return path


def write_book(folder, sheets, change=None, name="data.xlsx"):
    """`sheets` is one sheet's rows, or rows by sheet name. `change` edits the workbook."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (sheets if isinstance(sheets, dict) else {"Data": sheets}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(folder / name)
    return folder / name


def live(rows):
    """As Excel hands a range over: every number is a float."""
    return Grid([[float(c) if type(c) is int else c for c in row] for row in rows], sheet="Data")


def grid(**columns):
    cells = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values())
    return live([list(columns), *zip(*cells, strict=True)])


def options(**given):
    return Options(**{"target": "y", "lang": "en", **given})


def read(source, **given):
    table = load_table(source, options(**given))
    speak(table.notes)
    return table


def values(table):
    """Each column's values by name, with None for a blank."""
    return {c.name: [None if v != v else v for v in c.values.tolist()] for c in table.columns}


def column(cells, **given):
    """What a column `x` of these cells is read as, beside a plain target."""
    y = [(7 * at) % 11 + 0.5 for at in range(len(cells))]
    return read(grid(x=cells, y=y), **given).columns[0]


def dataset(source, **given):
    built = build_dataset(read(source, **given), options(**given))
    speak([*built.notes, *(check.message for check in built.checks)])
    return built


def refused(source, **given):
    """The problems by code, without the area."""
    with pytest.raises(InputError) as caught:
        dataset(source, **given)
    speak(caught.value.problems)
    return {problem.code.removeprefix("data."): problem for problem in caught.value.problems}


def notes(found):
    return {note.code.removeprefix("data.note."): note.facts for note in found.notes}


def reasons(built):
    return {summary.name: summary.reason for summary in built.columns if summary.reason}


def checks(built):
    return {(check.code, check.kind): check.columns for check in built.checks}


def speak(messages):
    """Fails where a language lacks the words or the words need a fact that is missing."""
    for message in messages:
        for lang in LANGUAGES:
            assert message.words(lang)
