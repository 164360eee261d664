"""Exact permutation importance from a fitted model and arrays."""
