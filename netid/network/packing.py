"""What batches return, as bytes that hold data only: an .npz of arrays, with JSON for the rest."""

import io
import json
import sys
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


def pack(value: Any) -> bytes:
    """Store any nest of netid's dataclasses, arrays, collections, numbers and text."""
    arrays: list[np.ndarray] = []

    def encode(item: Any) -> Any:
        if isinstance(item, np.ndarray | np.generic):
            arrays.append(np.asarray(item))
            return ["array" if isinstance(item, np.ndarray) else "scalar", len(arrays) - 1]
        if item is None or isinstance(item, int | float | str):
            return item
        if is_dataclass(item):
            kind, given = type(item), {f.name: encode(getattr(item, f.name)) for f in fields(item) if f.init}
            return ["dataclass", [kind.__module__, kind.__name__, given]]
        if isinstance(item, dict):
            return ["dict", [[encode(key), encode(entry)] for key, entry in item.items()]]
        if type(item).__name__ in _COLLECTIONS:
            return [type(item).__name__, [encode(entry) for entry in item]]
        raise TypeError(f"A checkpoint cannot hold a {type(item).__name__}.")

    tree, file = json.dumps(encode(value)).encode(), io.BytesIO()
    np.savez(file, *arrays, tree=np.frombuffer(tree, np.uint8))
    return file.getvalue()


def unpack(packed: bytes) -> Any:
    """Undo :func:`pack`. Nothing is imported, and only netid's own dataclasses are built."""
    arrays = np.load(io.BytesIO(packed), allow_pickle=False)

    def decode(item: Any) -> Any:
        if not isinstance(item, list):
            return item
        tag, content = item
        if tag in ("array", "scalar"):
            array = arrays[f"arr_{content}"]
            return array if tag == "array" else array[()]
        if tag == "dict":
            return {decode(key): decode(entry) for key, entry in content}
        if tag != "dataclass":
            return _COLLECTIONS[tag](map(decode, content))
        module, name, given = content
        kind = getattr(sys.modules.get(module), name, None)
        if not (isinstance(kind, type) and is_dataclass(kind) and kind.__module__.startswith("netid.")):
            raise ValueError(f"{module}.{name} is not one of netid's results")
        return kind(**{key: decode(entry) for key, entry in given.items()})

    return decode(json.loads(arrays["tree"].tobytes()))
