"""Compiling a loop with numba, which takes half a second to import."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from sourcette.core.libraries import load_library

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Return `function` as machine code that releases the interpreter's lock, cached on disk.

    Raises `MissingLibrary` where there is no numba.
    """
    numba = load_library("numba")
    try:
        return cast(Function, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # Neither the install folder nor the user's cache can be written.
        return cast(Function, numba.njit(nogil=True)(function))
