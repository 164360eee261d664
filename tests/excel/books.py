"""Workbooks as a user would have them, and the numbers in a results workbook."""

import numpy as np
import openpyxl

from permimp.data.sources.workbooks import read_sheet

HEADER = ["ID", "dose", "体重", "site", "noise", "y"]
# What the tests run with, on the Setup sheet and as flags. A forest would only take longer.
QUICK = {"model": "linear", "repeats": 3, "cv_repeats": 1, "effects": 0, "format": "none"}


def data_rows(count=60):
    rng = np.random.default_rng(0)
    dose, weight, noise = rng.normal(size=(3, count)).round(7)
    site = rng.choice(["north", "012", "1/2"], count)
    y = (3 * dose + weight + (site == "north") + rng.normal(size=count) / 3).round(7)
    columns = (
        [f"P{n}" for n in range(count)],
        *(c.tolist() for c in (dose, weight, site, noise, y)),
    )
    return [list(row) for row in zip(*columns, strict=True)]


def save_book(path, change=lambda sheet: None, top=1, left=1):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Data"
    for number, row in enumerate([HEADER, *data_rows()], start=top):
        for at, value in enumerate(row, start=left):
            sheet.cell(number, at, value)
    change(sheet)
    book.save(path)
    return path


def numbers(workbook):
    names = ("Importance", "Metrics", "Predictions", "Stability")
    return [cell for name in names for row in read_sheet(workbook, name).rows for cell in row]
