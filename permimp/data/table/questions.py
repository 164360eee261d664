"""What stops a column being used, with the options that would settle it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import CELLS_NAMED, addresses, cell_text, fault
from permimp.data.values.blank_codes import BlankCodes, as_typed, is_usual_code, suspected_codes
from permimp.data.values.labels import MOST_CLASSES, near_twins
from permimp.data.values.marks import DASHES
from permimp.data.values.numbers import likelier_mark
from permimp.data.values.records import ColumnReading, Use
from permimp.messages import Message
from permimp.messages.answers import Answer

_LONGEST_QUOTE = 40
_MOST_TEXTS_BLANKED = 5
_YES_AND_NO = {"yes", "no", "y", "n", "true", "false", "是", "否"}


@dataclass(frozen=True)
class ReadColumn:
    """A column after reading, with what the options say about it."""

    name: str
    letter: str
    reading: ColumnReading
    use: Use
    codes: BlankCodes
    is_target: bool
    # Whether an option asks for the column, which then cannot be excluded.
    is_named: bool
    # Whether the options leave it out.
    is_unwanted: bool

    @property
    def exclusion(self) -> tuple[Answer, ...]:
        return () if self.is_named else ({"exclude": (self.name,)},)


class Questions:
    """Words the problems of columns on these rows of a sheet."""

    def __init__(self, sheet: str, rows: NDArray[np.int64], *, has_semicolons: bool) -> None:
        self._sheet, self._rows, self._has_semicolons = sheet, rows, has_semicolons

    def about(self, columns: Sequence[ReadColumn]) -> list[list[Message]]:
        """Each column's problems. Where one answer serves several, they share one question."""
        below_limit, codes = self._below_limit(columns), self._codes(columns)
        asks: tuple[Callable[[ReadColumn], Message | None], ...] = (
            self._uncomputed,
            self._strays,
            self._choices,
            self._two_readings,
            self._letter_case,
            self._blank_class,
        )
        return [
            [it for it in (*(ask(c) for ask in asks), below_limit.get(at), codes.get(at)) if it]
            for at, c in enumerate(columns)
        ]

    def _fault(
        self, code: str, column: ReadColumn, at: NDArray[np.intp], *answers: Answer, **facts: Any
    ) -> Message:
        cells = addresses(column.letter, self._rows[at])
        facts = {"name": column.name, "count": len(at), **facts}
        return fault(f"data.{code}", self._sheet, cells, *answers, **facts)

    def _uncomputed(self, column: ReadColumn) -> Message | None:
        at = column.reading.uncomputed
        return self._fault("uncomputed", column, at, *column.exclusion) if len(at) else None

    def _strays(self, column: ReadColumn) -> Message | None:
        reading = column.reading
        if not len(reading.strays):
            return None
        texts = _texts(reading, reading.strays)
        answers = list(column.exclusion)
        if len(texts) <= _MOST_TEXTS_BLANKED and not any(";" in it or "；" in it for it in texts):
            blanking = {"blank_codes": tuple(f"{column.name}={as_typed(it)}" for it in texts)}
            # ">100" is no blank, and many of them would leave a biased rest.
            are_words = not any(char.isdigit() for text in texts for char in text)
            is_harmless = are_words or len(reading.strays) * 20 <= len(self._rows)
            answers.insert(0 if is_harmless else 1, blanking)
        if reading.kind == "number" and column.use != "quantities":
            levels = len(np.unique(reading.values)) + len(texts)
            if levels <= MOST_CLASSES:
                answers.insert(0, {"categorical": (column.name,)})
        shown = [text[:_LONGEST_QUOTE] for text in texts[:CELLS_NAMED]]
        return self._fault(f"stray.{reading.kind}", column, reading.strays, *answers, texts=shown)

    def _choices(self, column: ReadColumn) -> Message | None:
        reading = column.reading
        if not reading.may_be_choices:
            return None
        at = np.flatnonzero([bool({",", "，"} & set(cell_text(it))) for it in reading.cells])
        at = at if len(at) else np.flatnonzero(reading.values % 1 > 0)
        answers = {"categorical": (column.name,)}, {"decimal": "comma"}
        text = cell_text(reading.cells[at[0]]).replace(".", ",")
        return self._fault("choices", column, at, *answers, text=text)

    def _two_readings(self, column: ReadColumn) -> Message | None:
        reading = column.reading
        if reading.rival is None:
            return None
        at = np.flatnonzero((reading.values != reading.rival) & ~np.isnan(reading.values))[:1]
        first, second = map(cell_text, np.append(reading.values[at], reading.rival[at]).tolist())
        answers = []
        if reading.kind == "number":
            usual = "," if self._has_semicolons else "."
            is_comma = (likelier_mark(reading.values, reading.rival) or usual) == ","
            answers = [{"decimal": "point"}, {"decimal": "comma"}][:: -1 if is_comma else 1]
        facts = {"text": cell_text(reading.cells[at[0]]), "first": first, "second": second}
        return self._fault(f"two_readings.{reading.kind}", column, at, *answers, **facts)

    def _letter_case(self, column: ReadColumn) -> Message | None:
        values = column.reading.values
        if column.reading.kind != "text" or not (twins := near_twins(labels := values.tolist())):
            return None
        counts = Counter(labels)
        spellings = [Message("data.spelling", {"label": t, "count": counts[t]}) for t in twins]
        at = np.flatnonzero(values == min(twins, key=counts.__getitem__))
        return self._fault("letter_case", column, at, *column.exclusion, spellings=spellings)

    def _blank_class(self, column: ReadColumn) -> Message | None:
        """NA beside yes and no, which would be a class to predict."""
        reading = column.reading
        if not column.is_target or reading.kind != "text" or column.codes.rest_is_real:
            return None
        labels = {cell_text(label) for label in set(reading.values.tolist())} - {""}
        marks = set(reading.kept_marks)
        if {"+", "＋"} & labels:
            marks -= DASHES
        # "None" is an ordinary class beside "Mild" and "Severe".
        if not {label.casefold() for label in labels - marks} <= _YES_AND_NO:
            marks = {mark for mark in marks if mark.casefold() != "none"}
        numbers = {label for label in labels if label.lstrip("-").isdigit()}
        if all(map(is_usual_code, numbers)) and len(numbers) * 2 < len(labels):
            marks |= numbers
        if not marks:
            return None
        at = np.flatnonzero([cell_text(label) in marks for label in reading.values])
        codes = sorted(marks)
        return self._ask_blank("blank_class", column, at, codes)

    def _ask_blank(
        self, code: str, column: ReadColumn, at: NDArray[np.intp], codes: list[str]
    ) -> Message:
        blank, real = f"{column.name}={','.join(map(as_typed, codes))}", f"{column.name}=none"
        answers = {"blank_codes": (blank,)}, {"blank_codes": (real,)}
        return self._fault(code, column, at, *answers, codes=codes, blank=blank, real=real)

    def _below_limit(self, columns: Sequence[ReadColumn]) -> dict[int, Message]:
        having = {at: it for at, it in enumerate(columns) if len(it.reading.below_limit)}
        wanted = [column for column in having.values() if not column.is_unwanted]
        if not wanted:
            return {}
        first, at = wanted[0], wanted[0].reading.below_limit
        texts = _texts(first.reading, at)[:CELLS_NAMED]
        answers = {"below_limit": "half"}, {"below_limit": "zero"}
        facts = {"name": None, "names": [column.name for column in wanted], "texts": texts}
        return dict.fromkeys(having, self._fault("below_limit", first, at, *answers, **facts))

    def _codes(self, columns: Sequence[ReadColumn]) -> dict[int, Message]:
        suspects: dict[tuple[float, ...], list[int]] = defaultdict(list)
        for position, column in enumerate(columns):
            # A category may have 99 as one more level, and an ID or a time as one more value.
            is_measured = column.use == "values" or column.is_target
            if column.reading.kind != "number" or not is_measured or column.is_unwanted:
                continue
            if not column.codes.rest_is_real and (found := suspected_codes(column.reading.values)):
                suspects[tuple(found)].append(position)
        questions = {}
        for values, positions in suspects.items():
            group, codes = [columns[at] for at in positions], list(map(cell_text, values))
            at = np.flatnonzero(np.isin(group[0].reading.values, values))
            if len(group) == 1:
                questions[positions[0]] = self._ask_blank("blank_code", group[0], at, codes)
                continue
            names = [column.name for column in group]
            blank = tuple(f"{name}={','.join(codes)}" for name in names)
            # The short answer is safe only if no other column has these values.
            others = (it.reading for it in columns if it.name not in names)
            if not any(_holds(reading, values) for reading in others):
                blank = tuple(codes)
            answers = {"blank_codes": blank}, {"blank_codes": ("none",)}
            facts = {"names": names, "codes": codes, "blank": blank[0]}
            question = self._fault("blank_codes", group[0], at, *answers, **facts)
            questions |= dict.fromkeys(positions, question)
        return questions


def _texts(reading: ColumnReading, at: NDArray[np.intp]) -> list[str]:
    return list(dict.fromkeys(map(cell_text, reading.cells[at].tolist())))


def _holds(reading: ColumnReading, values: Sequence[float]) -> bool:
    if reading.kind == "text":
        return not set(reading.values.tolist()).isdisjoint(values)
    return reading.kind == "number" and bool(np.isin(reading.values, values).any())
