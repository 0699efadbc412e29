"""Results as JSON and arrays, for model files and checkpoints. What is stored is data, and never code.

A *record* is one of netid's frozen dataclasses or named tuples, and is stored field by field. Where a value
is what its annotation says, the JSON holds only its contents; any other value carries a tag that names its
type. So stored values outlive a new field with a default, a move of a record to another module, and a new
name for a record that annotations name.
"""

import io
import json
import math
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from numbers import Number, Real
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np
import pandas as pd

from netid.errors import InputError

_CONTAINERS: dict[str, type] = {"mapping": dict} | {k.__name__: k for k in (list, tuple, set, frozenset)}
_TAGS = {kind: tag for tag, kind in _CONTAINERS.items()}
_NUMERIC = "biufc"  # the kinds of NumPy types that hold plain numbers


class UnknownName(ValueError):
    """A stored record or field that this version of netid does not have."""


class Packer:
    """Turns values into JSON. An array becomes a reference into one long vector for each type of number."""

    def __init__(self) -> None:
        self._parts: dict[str, list[np.ndarray]] = defaultdict(list)
        self._sizes: dict[str, int] = defaultdict(int)

    def members(self, header: Any) -> dict[str, Any]:
        """The members of a NumPy archive that holds this JSON and the arrays that it refers to."""
        vectors = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        return {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **vectors}

    def fields(self, record: Any, without: Collection[str] = ()) -> dict[str, Any]:
        hints = _hints(type(record))
        return {name: self.value(getattr(record, name), hints[name]) for name in hints if name not in without}

    def value(self, value: Any, hint: Any = Any) -> Any:
        expected, arguments = _resolve(hint)
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in _NUMERIC:
            return self._array(value) if isinstance(value, np.ndarray) else {"scalar": self._array(value)}
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, Real):
            return float(value)
        if isinstance(value, pd.Timestamp):
            return {"time": value.isoformat()}
        if _is_record(kind := type(value)):
            return self.fields(value) | (
                {} if kind is expected else {"class": [kind.__module__, kind.__name__]}
            )
        if isinstance(value, Mapping):
            kind, (of_key, of_value) = dict, _item_hints(dict, arguments, 2)
            items = [[self.value(key, of_key), self.value(item, of_value)] for key, item in value.items()]
        elif kind in _TAGS:
            items = list(map(self.value, value, _item_hints(kind, arguments, len(value))))
        else:
            raise InputError(f"A file cannot keep {value!r}; name the channels with text or numbers.")
        return items if kind is _container(expected) else {_TAGS[kind]: items}

    def _array(self, array: Any) -> dict[str, Any]:
        name, order = array.dtype.name, "F" if np.isfortran(np.asarray(array)) else "C"  # it sways rounding
        stored = {"at": self._sizes[name], "shape": array.shape, "type": name}
        self._parts[name].append(array.ravel(order))
        self._sizes[name] += array.size
        return stored if order == "C" else stored | {"order": order}


class Unpacker:
    """Undoes a :class:`Packer`. It imports nothing, and builds no object but netid's own records."""

    def __init__(self, vectors: Mapping[str, np.ndarray]) -> None:
        self._vectors = vectors

    def fields(self, kind: Any, stored: Mapping[str, Any], **given: Any) -> Any:
        """A record, from its stored fields and those that are ``given``."""
        hints, names = _hints(kind), stored.keys() - given.keys() - {"class"}
        if unknown := names - hints.keys():
            raise UnknownName(f"{kind.__name__}.{min(unknown)}")
        return kind(**{name: self.value(stored[name], hints[name]) for name in names}, **given)

    def value(self, stored: Any, hint: Any = Any) -> Any:
        value = self._build(stored, *_resolve(hint))
        if not _fits(value, hint):
            raise TypeError(f"expected {hint}, found {type(value).__name__}")
        return value

    def _build(self, stored: Any, expected: Any, arguments: tuple) -> Any:
        if isinstance(stored, list):
            stored = {_TAGS[_container(expected)]: stored}
        if not isinstance(stored, dict):
            return stored
        if "class" in stored or _is_record(expected):
            return self.fields(_find_record(*stored["class"]) if "class" in stored else expected, stored)
        if "at" in stored:
            return self._array(stored)
        ((tag, content),) = stored.items()
        if tag == "scalar":
            return self._array(content)[()]
        if tag == "time":
            return pd.Timestamp(content)
        if (kind := _CONTAINERS[tag]) is dict:
            of_key, of_value = _item_hints(dict, arguments, 2)
            return {self.value(key, of_key): self.value(item, of_value) for key, item in content}
        return kind(map(self.value, content, _item_hints(kind, arguments, len(content))))

    def _array(self, stored: Mapping[str, Any]) -> np.ndarray:
        start, shape, kind = stored["at"], stored["shape"], np.dtype(stored["type"])
        if min([start, *shape]) < 0 or kind.kind not in _NUMERIC:
            raise ValueError("an array has the wrong form")
        values = self._vectors[kind.name][start : start + math.prod(shape)]
        return values.astype(kind).reshape(shape, order=stored.get("order", "C"))


def pack(value: Any) -> bytes:
    """Any nest of records, arrays, collections, numbers and text, as a NumPy archive."""
    packer, file = Packer(), io.BytesIO()
    np.savez(file, **packer.members(packer.value(value)))
    return file.getvalue()


def unpack(packed: bytes) -> Any:
    """Undo :func:`pack`, to the last bit and with the same types."""
    with np.lib.npyio.NpzFile(io.BytesIO(packed), allow_pickle=False) as archive:
        return Unpacker(dict(archive)).value(json.loads(archive["header"].tobytes()))


def _is_record(kind: Any) -> bool:
    if not (isinstance(kind, type) and kind.__module__.startswith("netid.")):
        return False
    options = getattr(kind, "__dataclass_params__", None)
    return options.frozen if options else issubclass(kind, tuple) and hasattr(kind, "_fields")


def _find_record(module: str, name: str) -> Any:
    """Among the loaded modules: the record that is there or, if it has moved, the only one of that name."""
    for places in ([module], list(sys.modules)):
        loaded = [
            sys.modules[place] for place in places if place.startswith("netid.") and place in sys.modules
        ]
        if len(found := set(filter(_is_record, (vars(each).get(name) for each in loaded)))) == 1:
            return found.pop()
    raise UnknownName(name)


def _hints(kind: Any) -> dict[str, Any]:
    if is_dataclass(kind):
        return {field.name: field.type for field in fields(kind) if field.init}
    return kind.__annotations__


@cache
def _resolve(hint: Any) -> tuple[Any, tuple]:
    """The one type that an annotation promises besides None, or else Any; and that type's arguments."""
    if get_origin(hint) in (Union, UnionType):
        members = [member for member in get_args(hint) if member is not NoneType]
        return _resolve(members[0]) if len(members) == 1 else (Any, ())
    return get_origin(hint) or hint, get_args(hint)


def _container(expected: Any) -> type:
    """What an untagged JSON list stands for."""
    return dict if expected is Mapping else expected if expected in _TAGS else list


def _item_hints(kind: type, arguments: tuple, count: int) -> tuple:
    if kind in (tuple, dict) and len(arguments) == count and ... not in arguments:
        return arguments
    return (arguments[0] if arguments and arguments[1:] in ((), (...,)) else Any,) * count


def _fits(value: Any, hint: Any) -> bool:
    """Whether a value is of the broad kind that its annotation promises, if it promises one."""
    expected = _resolve(hint)[0]
    if value is None and NoneType in get_args(hint):
        return True
    if expected in (bool, int, float):
        return isinstance(value, Number | np.bool_)
    if expected in _TAGS or expected is Mapping:
        return type(value) in _TAGS
    return isinstance(value, expected) if expected in (str, np.ndarray) or _is_record(expected) else True
