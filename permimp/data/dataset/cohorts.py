"""Parts a table into the user's own test rows and the development rows."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.names import Header, loose
from permimp.data.records import Column, Table
from permimp.data.values.labels import in_order
from permimp.messages import InputError, refuse
from permimp.options import Options


def part_cohorts(table: Table, options: Options) -> tuple[Table, Table | None]:
    """The development rows, and the test rows if there are any. Raises InputError."""
    if appended := table.appended:
        is_test = np.arange(len(table.rows)) >= len(table.rows) - appended.count
        test = table.take(is_test)
        lettered = zip(test.columns, appended.letters, strict=True)
        columns = tuple(replace(column, letter=letter) for column, letter in lettered)
        test = replace(test, columns=columns, file=appended.file, sheet=appended.sheet)
        return table.take(~is_test), test
    if not options.test_where:
        return table, None
    header = Header([column.name for column in table.columns])
    named = header.texts(options.test_where, "--test-where")
    if header.problems:
        raise InputError(*header.problems)
    at, typed = next(iter(named.items()))
    is_test = _having(table.columns[at], typed)
    return table.take(~is_test), table.take(is_test)


def _having(column: Column, typed: str) -> NDArray[np.bool_]:
    """The rows with this value, or with any of several between commas."""
    if column.problems:
        raise InputError(*column.problems)
    texts = [cell_text(value) for value in column.values.tolist()]
    keys = {text: loose(text) for text in set(texts) if text}
    wanted = [typed] if loose(typed) in keys.values() else re.split("[,，、]", typed)
    for value in wanted:
        if loose(value) not in keys.values():
            raise refuse(
                "cohorts.unknown_value", name=column.name, value=value, values=in_order(keys)
            )
    chosen = {text for text, key in keys.items() if key in map(loose, wanted)}
    is_test = np.array([text in chosen for text in texts])
    if is_test.all():
        raise refuse("cohorts.all_rows", name=column.name, value=typed)
    return is_test
