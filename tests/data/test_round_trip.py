"""A table written in any accepted form reads back equal."""

import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.tables import as_text, live, read, values, write_book, write_text

NAMES = ["组别 group", "体重, kg", "price; net", 'size "L"', "y"]
LABELS = ["对照组", "低剂量", "a, b", 'say "hi"', "two\nlines", "=A+B", "NA", "007a", "x;y"]
FULL_WIDTH = str.maketrans("0123456789.-", "０１２３４５６７８９．－")
SPELLINGS = {
    "number": lambda v: v,
    "text": lambda v: f" {v}\xa0",
    "exponent": lambda v: f"{v:.8e}",
    "thousands": lambda v: f"{v:,.2f}",
    "european": lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,")),
    "spaces": lambda v: f"{v:,.2f}".translate(str.maketrans(",.", "\u202f,")),
    "accounts": lambda v: f"(¥{-v:,.2f})" if v < 0 else f"¥{v:,.2f}",
    "minus": lambda v: f"{v:.2f}".replace("-", "−"),
    "full width": lambda v: f"{v:.2f}".translate(FULL_WIDTH),
    "percent": lambda v: f"{v * 100:.0f}%",
}
EXTRAS = ["title", "groups", "units", "gap", "total", "footnote", "offset"]


@settings(max_examples=250)
@given(
    seed=st.integers(0, 10_000),
    size=st.integers(8, 40),
    labels=st.lists(st.sampled_from(LABELS), min_size=3, max_size=4, unique=True),
    spellings=st.lists(st.sampled_from(list(SPELLINGS)), min_size=4, max_size=4),
    extras=st.sets(st.sampled_from(EXTRAS)),
    source=st.sampled_from(["live", "workbook", ",", ";", "\t"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_any_form_reads_back_equal(seed, size, labels, spellings, extras, source, encoding, end):
    numbers = (np.random.default_rng(seed).normal(size=(size, 4)) * [5, 900, 40_000, 3]).round(2)
    groups = [labels[at % len(labels)] for at in range(size)]

    def row(label, cells):
        return [
            label,
            *(SPELLINGS[how](v) for how, v in zip(spellings, cells.tolist(), strict=True)),
        ]

    body = [row(*pair) for pair in zip(groups, numbers, strict=True)]
    parts = [
        ("title", [["表 1 试验结果"], []]),
        ("groups", [["Design", None, "Measured", None, None]]),
        (None, [NAMES]),
        ("units", [[None, "kg", "元", "cm", "-"]]),
        (None, body[:5]),
        ("gap", [[]]),
        (None, body[5:]),
        ("total", [row("合计", numbers.sum(axis=0).round(2))]),
        ("footnote", [["注：数据经过核对"]]),
    ]
    rows = [cells for extra, part in parts if not extra or extra in extras for cells in part]
    if "offset" in extras:
        rows = [[], *([None, None, *cells] for cells in rows)]

    def keep_text(book):
        for cells in book["Data"].iter_rows():
            for cell in cells:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type

    with tempfile.TemporaryDirectory() as name:
        if source == "workbook":
            saved = write_book(Path(name), rows, keep_text)
        else:
            saved = (
                live(rows)
                if source == "live"
                else write_text(Path(name), as_text(rows, source, end), encoding)
            )
        table = read(saved)
    assert values(table) == dict(zip(NAMES, [groups, *numbers.T.tolist()], strict=True))
    assert not any(column.problems for column in table.columns)
