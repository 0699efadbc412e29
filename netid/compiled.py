"""How inner loops are compiled: on first use, without the GIL, and with a cache that cannot go stale.

Numba's own cache watches one file, so it misses a change to a callee, a constant or a named tuple in
another. Here a cache file is named by a digest of all that goes into the machine code, and of nothing else.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
from numba.extending import is_jitted

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile with strict arithmetic.

    A compiled caller holds its own, optimised copy of its callees, and which copy runs depends on the order
    of loading. Only strict arithmetic makes all copies, and so all processes, agree to the last bit.
    """
    return _compile(function)


def compiled_sums(function: _Function) -> _Function:
    """Compile with long sums reordered for speed. Only for a function that no compiled one calls."""
    return _compile(function, fastmath={"reassoc", "contract"})


def inner(function: _Function) -> _Function:
    """A private part of compiled functions. To compile sooner, it gets no entry for calls from Python."""
    return _compile(function, no_cpython_wrapper=True)


def _compile(function: _Function, **options: Any) -> _Function:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(nogil=True, **options)(function)
    if is_jitted(dispatcher):  # not under NUMBA_DISABLE_JIT
        _adapt(dispatcher)
    return cast(_Function, dispatcher)


def _adapt(dispatcher: Any) -> None:
    """Give it our cache. And compile it once for all whole numbers, not anew for each constant passed."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template((*map(numba.types.unliteral, types),), named)
    dispatcher._cache = _Cache(dispatcher)


class _Cache(caching.NullCache):
    """One file for each version and signature of a function. Without a usable folder, nothing is kept."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return self._on_disk(sig).load_overload(sig, target_context)

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(OSError):
            self._on_disk(sig).save_overload(sig, cres)

    def _on_disk(self, signature: Any) -> Any:
        function = self._dispatcher.py_func
        try:
            cache: Any = caching.FunctionCache(function)
        except RuntimeError:  # how numba says that no folder is writable
            return caching.NullCache()
        parts = _ingredients((self._dispatcher, signature), function.__module__.partition(".")[0], set())
        text = repr([sys.implementation.cache_tag, np.__version__, *parts])
        digest = hashlib.sha256(text.encode()).hexdigest()[:20]
        name = f"{function.__name__}-{digest}"
        cache._cache_file = caching.IndexDataCacheFile(cache.cache_path, name, digest)
        return cache


def _ingredients(value: Any, package: str, seen: set[Any]) -> Iterator[Any]:
    """What numba would build into machine code from ``value``, following the functions of ``package``."""
    parts: Any = ()
    if is_jitted(value):
        parts = value.py_func, value.targetoptions
    elif isinstance(value, FunctionType) and value.__module__.partition(".")[0] == package:
        yield value.__module__, value.__qualname__
        if value not in seen:
            seen.add(value)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = _named(value.__globals__, _names(value.__code__), package)
            parts = value.__code__, value.__defaults__, cells, list(used)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_argcount
        parts = value.co_consts
    elif isinstance(value, numba.types.BaseTuple):
        parts = getattr(value, "instance_class", None), cast(Any, value).types
    elif isinstance(value, type):
        yield value.__module__, value.__qualname__
        parts = [getattr(value, name, None) for name in ("_fields", "_field_defaults", "_member_map_")]
    elif isinstance(value, np.ndarray):
        yield value.dtype.str, value.shape, value.tobytes()
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", None)
        parts = value
    elif isinstance(value, dict):
        parts = sorted(value.items())
    elif isinstance(value, set | frozenset):
        yield sorted(map(repr, value))
    else:  # a number, a text, a numba type, or another library's module or function
        yield getattr(value, "__name__", value)
    for item in parts:
        yield from _ingredients(item, package, seen)


def _names(code: CodeType) -> set[str]:
    """The globals and attributes that a function names, its inner functions included."""
    return set(code.co_names).union(*(_names(item) for item in code.co_consts if isinstance(item, CodeType)))


def _named(namespace: dict[str, Any], names: set[str], package: str) -> Iterator[Any]:
    """The values of these names, and of those reached as ``module.name`` within the package."""
    for name in sorted(names & namespace.keys()):
        yield name, (value := namespace[name])
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package:
            yield from _named(vars(value), names - {name}, package)
