"""Values that are not measurements: outage codes, and stuck, held or interpolated stretches."""

import numpy as np

from netid.preparation.persistence import quantile, typical_step

_STATES = 8  # a channel with no more values than this is a switch or a mode


def is_discrete(known: np.ndarray) -> bool:
    """Whether a series without gaps takes only a few values."""
    return len(set(known[:30].tolist())) <= _STATES and len(np.unique(known)) <= _STATES


def mask_unmeasured(series: np.ndarray) -> tuple[tuple[float, ...], dict[str, int]]:
    """Set such values to NaN, in place. Return the outage codes, and the count for each reason."""
    counts: dict[str, int] = {}

    def mask(reason: str, rows: np.ndarray) -> None:
        if rows.any():
            series[rows] = np.nan
            counts[reason] = counts.get(reason, 0) + int(rows.sum())

    codes: list[float] = []
    while len(codes) < 3 and (code := _outage_code(series)) is not None:
        mask("outage values", series == code)
        codes.append(code)
    if not is_discrete(series[~np.isnan(series)]):
        mask("stuck or held values", _repeats(series))
        mask("interpolated values", _straight(series))
    return tuple(codes), counts


def stretches(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and the lengths of the stretches of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2] - edges[::2]


def _outage_code(series: np.ndarray) -> float | None:
    """A recurring extreme, or 0, that the series jumps to and from, and that is too rare to be a state."""
    for value in (np.nanmin(series), np.nanmax(series), 0.0):
        hit = series == value
        count = np.count_nonzero(hit)
        if count < 3:
            continue
        rest = series[~hit & ~np.isnan(series)]
        if len(rest) < 10 or np.ptp(rest) == 0:
            continue
        steps = np.abs(np.diff(series))
        jumps = steps[(hit[1:] != hit[:-1]) & ~np.isnan(steps)]
        if not len(jumps) or quantile(jumps, 0.25) < 4 * typical_step(steps[~hit[1:] & ~hit[:-1]]):
            continue
        episodes, share = len(stretches(hit)[0]), count / len(series)
        far = np.abs(rest - value).min() > 0.5 * np.ptp(rest)
        state = (episodes >= 6 and share > 0.2) or (episodes >= 15 and count > 3 * episodes and share > 0.05)
        if (far or value == 0) and (not state or (value != 0 and set(f"{abs(value):g}") <= set("9."))):
            return float(value)
    return None


def _repeats(series: np.ndarray) -> np.ndarray:
    steps = np.diff(series, prepend=np.nan)
    same = steps == 0
    if not same.any():
        return same
    # A channel may rest at a limit, as rain and sunlight do at 0.
    for value in {np.nanmin(series), np.nanmax(series), 0.0}:
        resting = same & (series == value)
        if len(stretches(resting)[0]) >= 5:
            same &= ~resting
    lengths = stretches(same)[1]
    moves = np.abs(steps[np.abs(steps) > 0])
    if len(lengths) > 0.5 * len(moves) and lengths.mean() > 3 and lengths.std() > 0.5 * lengths.mean():
        return np.zeros(len(series), bool)  # a set point: it changes at times of its own
    return _beyond_chance(same, moves)


def _straight(series: np.ndarray) -> np.ndarray:
    steps = np.diff(series)
    bends = np.abs(np.diff(steps))
    known = bends[~np.isnan(bends)]
    flat = np.zeros(len(series), bool)
    if len(known) < 10:
        return flat
    # The wider tolerances allow for rounding. They count only if nearly every bend is tiny or large,
    # and many on a slope are exactly 0.
    mean = known.mean()
    for share in 0.3, 0.03, 0.002:
        inside = np.count_nonzero(known <= share * mean)
        beside = np.count_nonzero(known <= 2 * share * mean) - inside
        if inside <= (8 if share > 0.01 else 1.5) * beside + 5:
            continue
        sloped = (bends <= share * mean) & (np.abs(steps[1:]) > share * mean)
        if np.mean(bends[sloped] <= 0.002 * mean if sloped.any() else 0) >= 0.2:
            flat[1:-1] = sloped
            flat = _beyond_chance(flat, known[known > share * mean])
            if flat.sum() > 0.3 * len(known):  # then the level stretches are interpolated too
                flat[1:-1] = bends <= share * mean
            break
    return flat


def _beyond_chance(ties: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Those exact ties that rounding does not explain, given the sizes of all ``others``.

    All of them if ties are far commoner than the smallest other size; otherwise the long stretches.
    """
    starts, lengths = stretches(ties)
    if len(others) < 10 or not len(starts):
        return np.zeros(len(ties), bool)
    blocks = np.resize(others, (-(-len(others) // 64), 64))  # rounding may change along the record
    smallest = np.count_nonzero(blocks <= 1.2 * blocks.min(axis=1, keepdims=True)) - len(blocks)
    if len(starts) > 2 * smallest + 5:
        return ties
    chance = min(max(len(starts), smallest / 2) / len(others), 0.95)
    longest = max(3.0, 2 * np.log(100 * len(ties)) / -np.log(chance))
    found = np.zeros(len(ties), bool)
    for start, length in zip(starts[lengths > longest], lengths[lengths > longest], strict=True):
        found[start : start + length] = True
    return found
