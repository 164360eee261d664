"""Finds what an own test set shares with the development rows, which would flatter the model."""

from collections.abc import Iterator

import numpy as np

from permimp.data.cells import cell_text
from permimp.data.dataset.duplicates import repeats_of_earlier_rows
from permimp.data.dataset.identifiers import names_row_number
from permimp.data.dataset.records import Dataset
from permimp.data.dataset.usage import RowMask, Usage
from permimp.data.records import Column, Table
from permimp.messages import Message


def overlap_problems(
    dataset: Dataset, usage: Usage, test: Table, kept: RowMask
) -> Iterator[Message]:
    size, options = len(dataset.development.rows), usage.options
    if (subject := dataset.subject) and subject.levels:
        codes = np.intersect1d(subject.values[:size], subject.values[size:]).astype(int)
        if len(codes):
            facts = {"name": subject.name, "count": len(codes)}
            yield Message("cohorts.shared_subjects", facts | {"label": subject.levels[codes[0]]})
        return
    if options.independent:
        return
    # --independent cannot be given beside --time.
    answers = () if options.time else ({"independent": True},)
    used = (*dataset.features, dataset.target, *filter(None, [dataset.time]))
    if len(copies := repeats_of_earlier_rows(used, size, options.seed)):
        facts = {"count": len(copies), "row": int(dataset.rows[copies[0]])}
        yield Message("cohorts.shared_rows", facts, answers=answers)
        return
    for at in () if options.time else usage.identifiers:
        if shared := _shared_ids(
            usage.table.columns[at].take(usage.rows), test.columns[at].take(kept)
        ):
            facts = {"name": test.columns[at].name, "count": len(shared), "label": min(shared)}
            yield Message("cohorts.shared_ids", facts, answers=answers)


def _shared_ids(here: Column, there: Column) -> set[str]:
    """None where each side merely numbers its rows from the same start."""
    if names_row_number(here):
        return set()
    if here.kind == "number" and here.values[0] == there.values[0] <= 1:
        return set()
    first, second = ({cell_text(value) for value in it.values.tolist()} for it in (here, there))
    return first & second - {""}
