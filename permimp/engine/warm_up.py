"""Compile the kernels ahead of the first analysis."""


def compile_kernels() -> None:
    """Fill numba's cache."""
