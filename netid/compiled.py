"""How inner loops are compiled: on first use, with a cache on disk, and without the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile with strict arithmetic.

    A compiled caller holds its own, optimised copy of its callees, and which copy runs depends on the order
    of loading. Only strict arithmetic makes all copies, and so all processes, agree to the last bit.
    """
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def compiled_sums(function: _Function) -> _Function:
    """Compile with long sums reordered for speed. Only for a function that no compiled one calls."""
    jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    return cast(_Function, jit(function))
