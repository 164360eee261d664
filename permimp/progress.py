"""How a long job reports its progress, and how it is stopped."""

from collections.abc import Callable
from typing import Literal

Stage = Literal[
    "read",
    "tune",
    "fit",
    "shuffle",
    "folds",
    "compare",
    "measure",
    "conditional",
    "drop_column",
    "write",
    "report",
]

# Called often, from any thread, with a stage and the fraction of it that is done.
# It must return quickly, and raises Cancelled to stop the job.
Progress = Callable[[Stage, float], None]


class Cancelled(Exception):
    """The user stopped the job."""


def no_progress(stage: Stage, done: float) -> None:
    """The Progress of a job that nobody watches."""
