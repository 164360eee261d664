"""Frames with categorical columns, for the models that take them as they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permimp.engine.families.boosters.booster import as_numbers, categorical_columns
from permimp.engine.workload import Floats, InputFormat


@dataclass(frozen=True)
class CodedFrame(InputFormat):
    """The engine shuffles each category's code, and the model is given the category again."""

    frame: Any

    def codes(self) -> Floats:
        kinds = self.frame.dtypes.iloc[categorical_columns(self.frame)]
        return as_numbers(self.frame, [kind.categories for kind in kinds])

    def convert(self, rows: Floats) -> Any:
        import pandas as pd

        frame = pd.DataFrame(rows, columns=self.frame.columns)
        for column in categorical_columns(self.frame):
            codes = np.nan_to_num(rows[:, column], nan=-1).astype(np.intp)
            kind = self.frame.dtypes.iloc[column]
            frame.isetitem(column, pd.Categorical.from_codes(codes, dtype=kind))
        return frame
