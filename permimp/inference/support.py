"""Whether the folds support an importance. Text, tables and figures all ask here."""

from permimp.inference.thresholds import ALPHA
from permimp.results import Run, Stability
from permimp.rounding import ROUNDING


def noise(run: Run) -> float:
    """An importance this small is zero but for rounding."""
    return ROUNDING * run.score_size


def is_supported(row: Stability, run: Run) -> bool:
    """By the adjusted p. Folds in time order have none, and must all be positive."""
    return row.low > noise(run) if row.adjusted_p is None else row.adjusted_p < ALPHA
