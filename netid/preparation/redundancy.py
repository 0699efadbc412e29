"""Columns that carry nothing of their own: empty, constant, counting, or made from other columns."""

from collections.abc import Hashable, Sequence

import numpy as np

from netid.preparation.identity import fit_identity
from netid.preparation.magnitude import EXTREME, unit_of
from netid.preparation.persistence import quantile
from netid.preparation.standards import FEW, MANY, MIN_VALUES, MOST_ROWS
from netid.preparation.transform import Transform
from netid.wording import first_few

_COUNTING = 1 - FEW  # of the steps are equal in a counter; the rest are its wraps, as of an hour of the day
_ROWS_PER_CHANNEL = 1.5  # with fewer, some combination of the channels comes near 0 by chance
_COMPLETE = MANY  # of the rows: if so many have every value, the others are not needed
_EXACT = 1e-5  # the share of the variance of the changes that rounding may leave


def unusable(series: np.ndarray, raw: bool) -> str | None:
    """Why a channel cannot take part, if it cannot."""
    known = series[~np.isnan(series)]
    if len(known) < min(MIN_VALUES, len(series)):
        return f"only {len(known)} usable values" if len(known) else "empty"
    sizes = np.abs(known)
    if 0 < sizes.max() < 1 / EXTREME or np.mean(sizes > EXTREME) > 0.5:
        return f"beyond the sizes that can be computed with, {1 / EXTREME:g} to {EXTREME:g}"
    known = known / unit_of(known)
    if np.ptp(known) <= 1e-15 * abs(known[0]):
        return "constant"
    if raw or len(known) < MIN_VALUES:
        return None
    steps = np.diff(known) / np.diff(np.flatnonzero(~np.isnan(series)))  # for each row, across gaps too
    usual = quantile(steps, 0.5)
    counts = usual != 0 and np.mean(np.abs(steps - usual) <= 1e-4 * abs(usual)) >= _COUNTING
    return "a counter" if counts else None


def dependent(series: np.ndarray, channels: Sequence[int], names: Sequence[Hashable]) -> dict[int, Transform]:
    """The channels that copy another, or are a sum of others, with the reason and what they equal.

    Of copies the first by name is kept, and of a sum its parts, so that column order does not matter.
    """
    found = {}
    for channel, parts in _parts(series, sorted(channels, key=lambda c: _by_name(names[c]))).items():
        named = [names[part] for part in parts]
        kind = "a copy" if len(parts) == 1 else "an exact combination"
        reason = f"{kind} of {first_few(list(map(str, named)))}"
        found[channel] = Transform(
            set_aside=reason, equals=fit_identity(series[channel], series[parts], named)
        )
    return found


def _by_name(name: Hashable) -> tuple[int, str]:
    return len(str(name)), str(name)


def _parts(series: np.ndarray, channels: Sequence[int]) -> dict[int, list[int]]:
    """For each channel that is made of others, those others. Earlier ``channels`` are rather kept."""
    order = np.array(channels)
    gram, rows = _gram_of_changes(series, order)
    size = np.sqrt(np.diag(gram))
    order, gram, size = order[size > 0], gram[np.ix_(size > 0, size > 0)], size[size > 0]
    gram /= np.outer(size, size)
    parts, kept = {}, np.ones(len(order), bool)
    for first, copy in np.argwhere(np.triu(gram**2 > 1 - _EXACT, 1) & (rows >= MIN_VALUES)):
        if kept[first] and kept[copy]:
            parts[int(order[copy])], kept[copy] = [int(order[first])], False

    while 2 < kept.sum() < (rows - MIN_VALUES) / _ROWS_PER_CHANNEL:
        members = np.flatnonzero(kept)
        block = gram[np.ix_(members, members)] + 1e-10 * np.eye(len(members))
        exact = np.flatnonzero(np.diag(np.linalg.cholesky(block)) ** 2 < _EXACT)
        if not len(exact):
            break
        involved, relation = _shortest_relation(block[: exact[0] + 1, : exact[0] + 1])
        if relation @ block[np.ix_(involved, involved)] @ relation > 2 * _EXACT:
            kept[members[exact[0]]] = False  # many channels together come close, but it is no identity
            continue
        signs, members = relation > 0, members[involved]
        total = members[signs][0] if signs.sum() == 1 else members[-1]
        parts[int(order[total])], kept[total] = order[members[members != total]].tolist(), False
    return parts


def _shortest_relation(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fewest columns that, with the last, sum to about 0; and their coefficients."""
    used, last = np.arange(len(gram) - 1), len(gram) - 1
    while True:
        inverse = np.linalg.inv(gram[np.ix_(used, used)])
        coef = inverse @ gram[used, last]
        needed = coef**2 / np.diag(inverse)
        if needed.min() > _EXACT or len(used) == 1:
            return np.append(used, last), np.append(coef, -1)
        spare = max(np.count_nonzero(needed <= _EXACT) // 2, 1)
        used = np.delete(used, np.argsort(np.abs(coef) + 1e9 * (needed > _EXACT))[:spare])


def _gram_of_changes(series: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, int]:
    """From the rows where every channel is known if those are many; otherwise with gaps as no change."""
    complete = np.ones(series.shape[1], bool)
    for channel in order:
        complete &= ~np.isnan(series[channel])
    rows = np.flatnonzero(complete) if complete.mean() > _COMPLETE else np.arange(len(complete))
    gram = np.zeros((len(order), len(order)))
    for start in range(0, len(rows), MOST_ROWS):
        changes = np.diff(series.take(rows[start : start + MOST_ROWS], axis=1)[order])
        changes[np.isnan(changes)] = 0
        gram += changes @ changes.T
    return gram, len(rows)
