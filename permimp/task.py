"""What a target asks of a model."""

from typing import Literal

Task = Literal["classification", "regression"]
