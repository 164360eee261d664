import numpy as np
import pytest

from tests.samples import make_frame


def rare_frame(rows=400):
    """One row in eight is a "case"."""
    frame = make_frame(rows=rows)
    noisy = frame.y + np.random.default_rng(5).normal(scale=15, size=rows)
    return frame.assign(y=np.where(noisy > noisy.quantile(7 / 8), "case", "control"))


def table(analysis):
    return analysis.performance.set_index("metric")


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9)
