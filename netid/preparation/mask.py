"""Values that are not measurements: outage codes, and stuck, held or interpolated stretches.

A repeated value is no measurement only if neither rounding nor the channel's nature explains it.
"""

import numpy as np

from netid.preparation.magnitude import ORDINARY
from netid.preparation.persistence import quantile, typical_step
from netid.preparation.standards import FEW, HABIT, MANY, MIN_VALUES, SURE

HELD = "stuck or held values"
_STATES = 8  # a channel with no more values than this is a switch or a mode
_STATE_SHARE = 2 * FEW  # of the rows: loggers fail less than this, if they fail that often
_JUMP = SURE  # typical steps: no process reaches an outage code gradually
_REMOTE = 10  # ranges of the other values: no setting of a switch lies that far from the rest
_POLLS = 2 * MIN_VALUES  # equal holds in succession, which rounding gives less than once in a million rows
_JITTER = 0.15  # of a polling interval: months of 20 to 23 working days are one interval
_SETTING = 3  # repeats: an input that usually stays longer is set, not polled
_EXCESS = 4  # times the ties that rounding explains; averaged readings tie up to three times as often
_FALSE_ALARMS = 0.01  # stretches in a record that are taken as stuck by chance
_SAME_SIZE = 0.005  # moves that agree to this share are the same number of rounding units
_ROUNDINGS = (0.3, 0.03, 0.002)  # of the mean bend: what coarse, usual and fine rounding leave in a line
_GAP = 8  # times commoner than the next larger bends, for small ones to be a line's; twice, for the finest


def is_discrete(known: np.ndarray) -> bool:
    """Whether a series without gaps takes only a few values."""
    return len(set(known[: 2 * _STATES].tolist())) <= _STATES and len(np.unique(known)) <= _STATES


def mask_unmeasured(series: np.ndarray) -> tuple[tuple[float, ...], dict[str, int]]:
    """Set such values to NaN, in place. Return the outage codes, and the count for each reason."""
    counts: dict[str, int] = {}

    def mask(reason: str, rows: np.ndarray) -> None:
        if rows.any():
            series[rows] = np.nan
            counts[reason] = counts.get(reason, 0) + int(rows.sum())

    codes: list[float] = []
    while len(codes) <= 2 and (code := _outage_code(series)) is not None:
        mask("outage values", series == code)
        codes.append(code)
    if not is_discrete(series[~np.isnan(series)]):
        mask(HELD, _repeats(series))
        if not _is_stepwise(series):
            mask("interpolated values", _straight(series))
    return tuple(codes), counts


def stretches(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and the lengths of the stretches of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2] - edges[::2]


def _chosen(flags: np.ndarray, lengths: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """``flags`` with only those of its stretches that are to be kept."""
    found = flags.copy()
    found[flags] = np.repeat(keep, lengths)
    return found


def _is_stepwise(series: np.ndarray) -> bool:
    """Whether a channel stays where it is put: most moves end in a long rest, or such rests fill it."""
    steps = np.diff(series[~np.isnan(series)])
    rests = np.sort(stretches(steps == 0)[1])
    if len(rests) < 2 or np.median(rests) <= _SETTING:
        return False
    # The two longest are left out: a sensor that dies halfway is no set point.
    moves = np.count_nonzero(steps)
    return bool(len(rests) > 0.5 * moves or rests[:-2].sum() > moves)


def _is_idle(series: np.ndarray) -> bool:
    """Whether a channel is 0 more often than not, as a standby pump or a rare count is."""
    return bool(np.count_nonzero(series == 0) > 0.5 * np.count_nonzero(~np.isnan(series)))


def _outage_code(series: np.ndarray) -> float | None:
    """A recurring extreme, or 0, that the series jumps to and from, and that is no state of the plant."""
    for value in (np.nanmin(series), np.nanmax(series), 0.0):
        hit = series == value
        if abs(value) > ORDINARY and abs(value) / ORDINARY > typical_step(series[~hit]):
            return float(value)  # the largest float, or another mark of overflow
        if (count := np.count_nonzero(hit)) <= 2:
            continue
        rest = series[~hit & ~np.isnan(series)]
        if len(rest) < MIN_VALUES or np.ptp(rest) == 0:
            continue
        steps = np.abs(np.diff(series))
        jumps = steps[(hit[1:] != hit[:-1]) & ~np.isnan(steps)]
        if not len(jumps) or quantile(jumps, MANY) < _JUMP * typical_step(steps[~hit[1:] & ~hit[:-1]]):
            continue
        distance = np.abs(rest - value).min() / np.ptp(rest)
        if value != 0 and distance <= 0.5:
            continue
        if f"{abs(value):e}".startswith("9.9") and set(f"{abs(value):e}".split("e")[0]) <= set("9.0"):
            return float(value)
        if _is_idle(series) or _is_stepwise(rest):
            state = value == 0 or distance < _REMOTE or count > len(rest)
        else:
            episodes = len(stretches(hit)[0])
            share = _STATE_SHARE if count < _SETTING * episodes else _STATE_SHARE / 2
            state = episodes > HABIT and count > share * len(series) * (1 if value == 0 else 2)
        if not state:
            return float(value)
    return None


def _repeats(series: np.ndarray) -> np.ndarray:
    """The values that repeat the one before because the channel was not read."""
    same, known = np.zeros(len(series), bool), ~np.isnan(series)
    values = series[known]
    ties = np.diff(values, prepend=np.nan) == 0
    if not ties.any():
        return same
    held, distinct = _polled(values, ties), values[~ties]
    # A channel may rest at a limit, as rain and sunlight do at 0.
    for value in {values.min(), values.max(), 0.0}:
        resting = ties & (values == value)
        if len(stretches(resting)[0]) >= HABIT or (value == 0 and _is_idle(values)):
            ties &= ~resting
    if np.count_nonzero(held & ties) > 0.5 * np.count_nonzero(ties):
        same[known] = held | ties
    else:
        ties &= ~held
        expected = max(_rounding_ties(distinct), _ties_on_a_grid(values[stretches(ties)[0]], distinct))
        same[known] = held | _beyond_chance(ties, len(distinct), expected, _is_stepwise(values))
    return same


def _polled(values: np.ndarray, ties: np.ndarray) -> np.ndarray:
    """The repeats of a sample-and-hold: many holds of one length in succession, with moves of any size."""
    firsts = np.flatnonzero(~ties)
    holds, moves = np.diff(firsts, append=len(ties)), np.abs(np.diff(values[firsts], prepend=np.nan))
    interval = int(np.bincount(holds[holds > 1]).argmax())
    regular = (holds > 1) & (
        (holds % interval == 0) | (np.abs(holds - interval) <= max(1, _JITTER * interval))
    )
    starts, lengths = stretches(regular)
    # Steps that each last longer than they are many were set by hand or by a test plan.
    keep = lengths >= max(_POLLS, interval)
    for place in np.flatnonzero(keep):
        sizes = moves[starts[place] + 1 : starts[place] + lengths[place]]
        keep[place] = np.mean(sizes > 2 * (1 - _JITTER) * sizes.min()) > _JITTER  # not a rounded ramp
    return ties & np.repeat(_chosen(regular, lengths, keep), holds)


def _straight(series: np.ndarray) -> np.ndarray:
    """The values that lie on the line between their neighbours more often than rounding explains."""
    steps = np.diff(series)
    bends = np.abs(np.diff(steps))
    known = bends[~np.isnan(bends)]
    flat = np.zeros(len(series), bool)
    if len(known) < MIN_VALUES:
        return flat
    mean = known.mean()
    for share in _ROUNDINGS:
        gap = 2 if share == _ROUNDINGS[-1] else _GAP
        inside = np.count_nonzero(known <= share * mean)
        if inside <= gap * (np.count_nonzero(known <= 2 * share * mean) - inside) + HABIT:
            continue
        sloped = (bends <= share * mean) & (np.abs(steps[1:]) > share * mean)
        # Even a rounded line has many bends of exactly 0; a smooth curve has none.
        if sloped.any() and quantile(bends[sloped], MANY) <= _ROUNDINGS[-1] * mean:
            flat[1:-1] = sloped
            slopes = steps[1:][bends > share * mean]
            flat = _beyond_chance(flat, len(slopes), _rounding_ties(slopes))
            if flat.sum() > MANY * len(known):  # then the level stretches are interpolated too
                flat[1:-1] = bends <= share * mean
            break
    return flat


def _rounding_ties(distinct: np.ndarray) -> float:
    """How many stretches of ties rounding gives a series, judged from its values without their repeats.

    A rounded series comes back to the value before last about as often as it stays, and moves by one
    unit, up or down, twice as often. Neither count needs the unit, which averaging and conversion blur.
    """
    moves = np.diff(distinct)
    sizes = np.sort(np.abs(moves))
    alike = np.searchsorted(sizes, sizes * (1 + _SAME_SIZE), "right") - np.arange(len(sizes))
    returns = np.count_nonzero(np.abs(moves[1:] + moves[:-1]) <= _SAME_SIZE * np.abs(moves[1:]))
    return float(max(returns, alike.max(initial=0) / 2))


def _ties_on_a_grid(tied: np.ndarray, distinct: np.ndarray) -> int:
    """All stretches of ties if they keep to a few of the values, as means of rounded readings do; or 0."""
    others = distinct[np.linspace(0, len(distinct) - 1, len(tied)).astype(np.int64)]
    on_grid = len(tied) >= _POLLS and len(np.unique(tied)) < 0.5 * len(np.unique(others))
    return len(tied) * on_grid


def _beyond_chance(ties: np.ndarray, moves: int, expected: float, stepwise: bool = False) -> np.ndarray:
    """All ties if they form far more stretches than ``expected``; otherwise the stretches too long."""
    lengths = stretches(ties)[1]
    if moves < MIN_VALUES or not len(lengths):
        return np.zeros(len(ties), bool)
    if len(lengths) > _EXCESS * expected + (0 if stepwise else HABIT):
        return ties & (not stepwise)
    # Lengths fall off about geometrically. The factor 2 allows for quiet spells, in which ties last longer.
    scale = -1 / np.log(min(max(len(lengths), expected) / moves, 0.5))
    if stepwise or len(lengths) >= _POLLS:
        scale = max(scale, typical_step(lengths) - 1)
    return _chosen(ties, lengths, lengths > max(_SETTING, 2 * scale * np.log(len(ties) / _FALSE_ALARMS)))
