"""What a copy or a total equals."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from netid.preparation.standards import FEW

_DIGITS = 7  # significant ones that are tried: a conversion factor or a weight has fewer
# A round coefficient is the true one if it leaves no more than this times the least error.
_NO_WORSE = 1 + FEW


@dataclass(frozen=True)
class Identity:
    """``channel = offset + sum of coefficient * part``, in the same row and in the channels' own units."""

    parts: tuple[Hashable, ...]
    coefficients: tuple[float, ...]
    offset: float = 0.0
    error: float = 0.0
    """The root mean square of what rounding leaves."""

    def __call__(self, values: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        """The channel, from the values of its parts."""
        return self.offset + np.tensordot(self.coefficients, np.asarray(values), 1)

    def formula(self, most: int | None = None) -> str:
        """Such as "1.8 * a + 32", with at most so many parts."""
        terms = [
            (size, f"{part}" if abs(size) == 1 else f"{abs(size):.{_DIGITS}g} * {part}")
            for part, size in zip(self.parts, self.coefficients, strict=True)
        ]
        if most is not None and len(terms) > most:
            terms[most:] = [(1, f"{len(terms) - most} more")]
        if self.offset:
            terms.append((self.offset, f"{abs(self.offset):.{_DIGITS}g}"))
        text = " ".join(f"{'-' if size < 0 else '+'} {term}" for size, term in terms)
        return text[2:] if terms[0][0] >= 0 else f"-{text[2:]}"

    def __str__(self) -> str:
        return self.formula()


def fit_identity(series: np.ndarray, given: np.ndarray, parts: Sequence[Hashable]) -> Identity | None:
    """By least squares on ``given`` (parts, rows), with the roundest numbers that fit as well.

    None if too few rows have every value.
    """
    rows = np.isfinite(series) & np.isfinite(given).all(axis=0)
    if rows.sum() <= len(parts) + 2:
        return None
    series, given = series[rows], given[:, rows]
    centred = given - given.mean(axis=1, keepdims=True)
    sizes = np.abs(centred).max(axis=1) + np.finfo(float).tiny
    exact = np.linalg.lstsq(centred.T / sizes, series - series.mean())[0] / sizes
    allowed = _NO_WORSE * np.std(series - exact @ given) + 1e-12 * np.abs(series).max()
    tried = [_rounded(exact, digits) for digits in range(1, _DIGITS + 1)]
    coef = next((each for each in tried if np.std(series - each @ given) <= allowed), exact)
    rest = series - coef @ given
    offsets = [0.0, *(_rounded([rest.mean()], digits)[0] for digits in range(1, _DIGITS + 1)), rest.mean()]
    errors = [np.sqrt(np.mean((rest - offset) ** 2)) for offset in offsets]
    chosen = next(place for place, error in enumerate(errors) if error <= max(allowed, errors[-1]))
    return Identity(tuple(parts), tuple(coef.tolist()), float(offsets[chosen]), float(errors[chosen]))


def _rounded(numbers: Sequence[float] | np.ndarray, digits: int) -> np.ndarray:
    return np.array([float(f"{number:.{digits}g}") for number in numbers])
