"""Compiling a loop with numba, which takes half a second to import."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Return `function` as machine code that releases the interpreter's lock, cached on disk."""
    try:
        return cast(Function, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # Neither the install folder nor the user's cache can be written.
        return cast(Function, numba.njit(nogil=True)(function))
