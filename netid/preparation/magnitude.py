"""Channels whose numbers are too large or too small to be squared are counted in a power of ten."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from netid.errors import InputError
from netid.preparation.transform import Transform
from netid.records import Record

ORDINARY = 1e30  # up to this size, and down to its inverse, even the eighth power of a value is a float
EXTREME = 1e300  # beyond it sums overflow, and below its inverse floats lose their digits


def unit_of(series: np.ndarray) -> float:
    """1 for a series of ordinary size; otherwise the power of ten of its largest value."""
    size = np.fmax.reduce(np.abs(series), initial=0)
    if size == 0 or 1 / ORDINARY <= size <= ORDINARY:
        return 1.0
    return float(f"1e{np.floor(np.log10(max(size, 1 / EXTREME))):.0f}")


def with_units(transforms: Sequence[Transform], record: Record) -> tuple[Transform, ...]:
    """Transforms that were found for the values in their `unit_of`, made to take them as measured."""
    units = {
        name: unit_of(series[~np.isin(series, each.codes)] if each.codes else series)
        for name, series, each in zip(
            record.frame.columns, record.frame.to_numpy().T, transforms, strict=True
        )
    }
    return tuple(
        replace(_identity_times(each, unit, units), unit=unit)
        for each, unit in zip(transforms, units.values(), strict=True)
    )


def without_units(transforms: Mapping[Hashable, Transform]) -> list[Transform]:
    """The transforms for values that have been divided by their units."""
    inverses = {name: 1 / each.unit for name, each in transforms.items()}
    return [
        replace(
            _identity_times(each, 1 / each.unit, inverses),
            unit=1.0,
            codes=tuple(code / each.unit for code in each.codes),
        )
        for each in transforms.values()
    ]


def _identity_times(transform: Transform, own: float, factors: Mapping[Hashable, float]) -> Transform:
    """With the identity that holds once the channel and its parts are multiplied by these factors."""
    if not (old := transform.equals):
        return transform
    sizes = tuple(
        size * (own / factors[part]) for part, size in zip(old.parts, old.coefficients, strict=True)
    )
    new = replace(old, coefficients=sizes, offset=old.offset * own, error=old.error * own)
    return replace(transform, equals=new if all(0 < abs(size) < np.inf for size in sizes) else None)


def require_ordinary(values: np.ndarray, names: Iterable[Hashable], task: str) -> None:
    """Refuse ``values`` (channels, rows) that a task in the channels' own units could not square."""
    for name, series in zip(names, values, strict=True):
        if (unit := unit_of(series)) != 1:
            raise InputError(
                f"{name!r} has values of about {unit:g}, and {task} needs sizes from {1 / ORDINARY:g} to "
                f"{ORDINARY:g}. Give it in another unit."
            )
