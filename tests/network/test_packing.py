import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import NamedTuple, Protocol

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from netid.network.packing import Packer, UnknownName, Unpacker, pack, unpack

_NUMBERS = st.sampled_from(["bool", "int8", "int64", "uint64", "float32", "float64", "complex128"]).map(
    np.dtype
)
_ARRAYS = arrays.arrays(_NUMBERS, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
_LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | _NUMBERS.flatmap(arrays.from_dtype)
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.recursive(
        _LEAVES | _ARRAYS | st.frozensets(st.integers(0, 5)),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.integers(), inner),
        max_leaves=8,
    )
)
def test_packing_keeps_values_and_types(value):
    assert repr(unpack(pack(value))) == repr(value)


def test_arrays_keep_their_layout():
    array = np.arange(6.0).reshape(2, 3).T
    back = unpack(pack(array))
    assert np.array_equal(back, array) and back.strides == array.strides and back.flags.writeable


@pytest.fixture
def own(monkeypatch):
    """Make a class one of netid's, in the module ``place``."""

    def register(kind, place="netid.trial"):
        if place not in sys.modules:
            monkeypatch.setitem(sys.modules, place, ModuleType(place))
        kind.__module__ = place
        setattr(sys.modules[place], kind.__name__, kind)
        return kind

    return register


def test_records_follow_their_annotations_and_tag_the_rest(own):
    class Kind(Protocol): ...

    @own
    class Span(NamedTuple):
        at: int
        time: float

    @own
    @dataclass(frozen=True)
    class Pulse:
        span: Span | None

    @own
    @dataclass(frozen=True)
    class Whole:
        plain: tuple[Pulse, ...]
        mixed: Sequence[Kind]
        named: Mapping[tuple[str, int], Pulse | Span]
        later: "Undefined"  # noqa: F821
        size: float

    pulse = Pulse(Span(1, 2.5))
    whole = Whole((pulse, Pulse(None)), (pulse, Span(0, 0)), {("a", 1): pulse}, pulse, np.float32(0.1))
    assert repr(unpack(pack(whole))) == repr(whole)
    assert Packer().fields(whole)["plain"] == [{"span": {"at": 1, "time": 2.5}}, {"span": None}]


def test_a_record_may_gain_a_field_and_move(own):
    @own
    @dataclass(frozen=True)
    class Pulse:
        size: float

    packed = pack(Pulse(2.0))
    del sys.modules["netid.trial"].Pulse

    @dataclass(frozen=True)
    class Pulse:
        size: float
        notes: list[str] = field(default_factory=list)

    assert own(Pulse, "netid.moved")(2.0, []) == unpack(packed)


@pytest.mark.parametrize(
    "name",
    [
        ["pathlib", "Path"],
        ["netid.network.packing", "Packer"],
        ["netid.network.packing", "defaultdict"],
        ["netid.network.packing", "pack"],
        ["colorsys", "rgb_to_hls"],
    ],
)
def test_nothing_is_imported_or_built_but_netids_records(name):
    loaded = set(sys.modules)
    with pytest.raises(UnknownName):
        Unpacker({}).value({"class": name})
    assert set(sys.modules) == loaded
