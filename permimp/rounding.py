"""Scores that differ by less than this, relative to their size, differ by rounding only."""

ROUNDING = 1e-12
