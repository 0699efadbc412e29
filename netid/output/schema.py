"""Version 1 of the model file: which fields of which types are kept, and how.

Values become JSON, except that an array becomes a reference into one long vector of numbers. A change to
the tables at the end of this file needs a new ``VERSION``, and a way to read the older ones.
"""

import math
from collections.abc import Callable, Hashable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.network.settings import Settings
from netid.nodes.model import Diagnostics
from netid.preparation.clock import Clock
from netid.preparation.transform import Baseline, Cycle, Transform
from netid.records import step_from_text, step_to_text

VERSION = 1


class Numbers:
    """The vector that holds all small arrays, as it is being written."""

    def __init__(self) -> None:
        self._parts, self._size = [np.zeros(0)], 0

    def add(self, values: Any) -> dict[str, Any]:
        array = np.asarray(values)
        self._parts.append(array.ravel())
        self._size += array.size
        return {"at": self._size - array.size, "shape": array.shape, "type": array.dtype.name}

    def vector(self) -> np.ndarray:
        return np.concatenate(self._parts, dtype=float)


class Codec(NamedTuple):
    dump: Callable[[Any, Numbers], Any]
    load: Callable[[Any, np.ndarray], Any]


def _expect(stored: Any, *kinds: type) -> Any:
    if not isinstance(stored, kinds):
        raise TypeError(f"expected {kinds[0].__name__}, found {type(stored).__name__}")
    return stored


def _scalar(kind: type) -> Codec:
    return Codec(lambda value, _: kind(value), lambda stored, _: _expect(stored, kind))


def _array(dimensions: int) -> Codec:
    def load(stored: Any, vector: np.ndarray) -> np.ndarray:
        shape, kind = stored["shape"], np.dtype(stored["type"])
        if len(shape) != dimensions or min(stored["at"], *shape) < 0 or kind.kind not in "iuf":
            raise ValueError("an array has the wrong form")
        return vector[stored["at"] : stored["at"] + math.prod(shape)].reshape(shape).astype(kind)

    return Codec(lambda value, numbers: numbers.add(value), load)


def _optional(codec: Codec) -> Codec:
    return Codec(
        lambda value, numbers: None if value is None else codec.dump(value, numbers),
        lambda stored, vector: None if stored is None else codec.load(stored, vector),
    )


def many(codec: Codec) -> Codec:
    return Codec(
        lambda values, numbers: [codec.dump(value, numbers) for value in values],
        lambda stored, vector: tuple(codec.load(item, vector) for item in _expect(stored, list)),
    )


def _mapping(keys: Codec, values: Codec) -> Codec:
    return Codec(
        lambda table, numbers: [[keys.dump(k, numbers), values.dump(v, numbers)] for k, v in table.items()],
        lambda stored, vector: {keys.load(k, vector): values.load(v, vector) for k, v in stored},
    )


def _fields(kind: Callable[..., Any], **codecs: Codec) -> Codec:
    return Codec(
        lambda value, numbers: {
            name: codec.dump(getattr(value, name), numbers) for name, codec in codecs.items()
        },
        lambda stored, vector: kind(
            **{name: codec.load(stored[name], vector) for name, codec in codecs.items()}
        ),
    )


def _dump_any(value: Any, numbers: Numbers) -> Any:
    """Channel names, options and a method's details: JSON's own values, and tagged ones for the rest."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, list | np.ndarray):
        return many(ANY).dump(value, numbers)
    if isinstance(value, tuple):
        return {"tuple": many(ANY).dump(value, numbers)}
    if isinstance(value, Mapping):
        return {"mapping": _mapping(ANY, ANY).dump(value, numbers)}
    if isinstance(value, pd.Timestamp):
        return {"time": value.isoformat()}
    raise InputError(f"A model file cannot keep {value!r}; name the channels with text or numbers.")


def _load_any(stored: Any, vector: np.ndarray) -> Any:
    if isinstance(stored, list):
        return list(many(ANY).load(stored, vector))
    if not isinstance(stored, dict):
        return stored
    if "time" in stored:
        return pd.Timestamp(stored["time"])
    if "tuple" in stored:
        return many(ANY).load(stored["tuple"], vector)
    return _mapping(ANY, ANY).load(stored["mapping"], vector)


ANY = Codec(_dump_any, _load_any)
_NAME = Codec(_dump_any, lambda stored, vector: _expect(_load_any(stored, vector), Hashable))
_STEP = Codec(lambda step, _: step_to_text(step), lambda stored, _: step_from_text(stored))
_TEXT, _INT, _FLOAT, _BOOL = map(_scalar, (str, int, float, bool))
_VECTOR, _MATRIX = _array(1), _array(2)

_CYCLE = _fields(Cycle, period=_FLOAT, name=_TEXT, knots=_VECTOR, profiles=_MATRIX)
_BASELINE = _fields(Baseline, start=_INT, knots=_VECTOR, levels=_VECTOR, slope=_FLOAT, cycles=many(_CYCLE))
TRANSFORM = _fields(
    Transform,
    log=_BOOL,
    differenced=_BOOL,
    baselines=many(_BASELINE),
    codes=many(_FLOAT),
    center=_FLOAT,
    scale=_FLOAT,
    memory=_FLOAT,
    removed=many(_TEXT),
    masked=_mapping(_TEXT, _INT),
    set_aside=_optional(_TEXT),
)
NODE = _fields(
    dict,
    name=_NAME,
    sources=many(_NAME),
    coef=_MATRIX,
    std=_optional(_MATRIX),
    intercept=_FLOAT,
    noise_variance=_FLOAT,
    weights=_VECTOR,
    evidence=_optional(_VECTOR),
    diagnostics=_fields(
        Diagnostics, rows=_INT, explained_by_own_past=_FLOAT, explained=_FLOAT, autocorrelation=_VECTOR
    ),
    details=_mapping(ANY, ANY),
    notes=many(_TEXT),
)
"""A node's channels, clock and step are the network's, and its transforms are numbers into one list."""
NETWORK = _fields(
    dict,
    settings=_fields(
        Settings, lags=ANY, fdr=_FLOAT, method=_TEXT, kernel=ANY, gamma=ANY, raw=_BOOL, order=ANY, start=ANY
    ),
    lags=_INT,
    rows=_INT,
    step=_STEP,
    clock=_fields(Clock, times=_VECTOR, anchors=_VECTOR, pace=_FLOAT, dated=_BOOL),
    notes=many(_TEXT),
    reading=many(_TEXT),
    stability=_mapping(_NAME, _FLOAT),
)
MATRICES = {"log_odds": "f", "judged": "b", "shock_correlation": "f"}
"""The network's channel-by-channel arrays, each a member of the archive, and the kind of their values."""
