"""The C library's exp for whole arrays, which numpy does not offer."""

import math

from permimp.engine.kernels.lanes import kernel
from permimp.engine.workload import Array


@kernel
def exponentiate(values: Array) -> None:
    """In place, in the array's own precision."""
    for index in range(len(values)):
        values[index] = math.exp(values[index])
