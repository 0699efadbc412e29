"""Isolated spikes, and short excursions."""

import numpy as np

from netid.preparation.persistence import TYPICAL, typical_step
from netid.preparation.standards import ENOUGH, MANY, MIN_VALUES, OUTLYING

_SIZE = OUTLYING  # in typical steps, from the running median of five
_COMMON = 0.03  # spikes in a larger share of the rows are the channel's nature
_EXCURSION = 7.5  # typical steps, out and back; a stretch of rows must be plainer than a spike


def find_spikes(series: np.ndarray) -> np.ndarray:
    """The rows whose value stands far from its neighbours."""
    present = ~np.isnan(series)
    known = series[present]
    sizes = np.abs(known[1:] - known[:-1])
    if len(known) <= MIN_VALUES or sizes.max() <= (_SIZE + 1) * sizes.mean():
        return np.zeros(0, np.int64)
    rows, usual = np.flatnonzero(present), typical_step(sizes)
    large = np.flatnonzero(sizes > (_SIZE - 1) * usual)
    if not len(large):
        return rows[:0]
    suspects = np.unique(np.concatenate([large, large + 1]))
    distance = np.abs(known[suspects] - np.sort(_around(known, suspects, 2), axis=1)[:, 2])
    suspects, distance = suspects[distance > _SIZE * usual], distance[distance > _SIZE * usual]
    local = np.sort(_around(sizes, suspects, ENOUGH), axis=1)[:, int(TYPICAL * 2 * ENOUGH)]
    found = np.union1d(suspects[distance > _SIZE * local], _excursions(known, large, usual))
    return rows[found] if max(len(found), len(suspects)) <= _COMMON * len(known) + 2 else rows[:0]


def _excursions(known: np.ndarray, large: np.ndarray, usual: float) -> np.ndarray:
    """Short stretches that the series jumps to, stays at, and jumps back from."""
    jumps = known[large + 1] - known[large]
    out, back, lengths = np.abs(jumps[:-1]), np.abs(jumps[:-1] + jumps[1:]), np.diff(large)
    paired = (out > _EXCURSION * usual) & (back < MANY * out) & (lengths <= ENOUGH)
    parts, free = [large[:0]], 0
    for place in np.flatnonzero(paired).tolist():
        if place >= free:
            parts.append(np.arange(large[place], large[place + 1]) + 1)
            free = place + 2
    return np.concatenate(parts)


def _around(values: np.ndarray, rows: np.ndarray, reach: int) -> np.ndarray:
    """A window about each row, moved inward at the ends."""
    centres = np.maximum(np.minimum(rows, len(values) - 1 - reach), reach)
    return values[np.minimum(centres[:, None] + np.arange(-reach, reach + 1), len(values) - 1)]
