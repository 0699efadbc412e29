"""``place``: the choice of sensors, and the held-out errors of what they reconstruct."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.glitches import glitches
from netid.analysis.common.names import labels, listed, places
from netid.analysis.place.virtual import VirtualSensors, fit_scaling, standardised
from netid.errors import InputError
from netid.network.settings import whole_number
from netid.notebook import html_view
from netid.preparation.magnitude import require_ordinary
from netid.preparation.redundancy import unusable
from netid.preparation.spikes import find_spikes
from netid.preparation.transform import Transform
from netid.records import Record, as_record
from netid.regression.classic.subsets import FOLDS, SPLITS, SubsetSearch, penalty, regressors, shortlist

MAX_LAGS = 100
MAX_COEFFICIENTS = 1000  # of one virtual sensor
_LAGS = 4
_SEARCHED = 600  # columns that the search holds, unless the sensors need more
_FILLING_RIDGE, _FILLING_STEPS = 1e-3, 20  # of the expectation-maximisation that fills a target's gaps
_RIDGES = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)


@dataclass(frozen=True, eq=False, repr=False)
class Placement:
    """Chosen sensors, and predictors of the other channels from them.

    Errors are held-out mean squares, as shares of each channel's variance.
    """

    sensors: list[Hashable]
    """The most useful first, after those that had to be kept."""
    errors: pd.DataFrame
    """By count, from 0: the ``sensor`` added, and the mean ``error`` of the targets (0 for sensors)."""
    channel_errors: pd.Series
    """The error of each virtual sensor, the worst first."""
    virtual: VirtualSensors
    """``virtual[name]`` is the predictor of one channel."""
    notes: tuple[str, ...] = ()

    def predict(self, data: Any) -> pd.DataFrame:
        """Reconstruct the other channels from data that holds the sensors.

        Returns
        -------
        pandas.DataFrame
            A column for each other channel, in its own units.
        """
        return self.virtual.predict(data)

    def __repr__(self) -> str:
        return f"<Placement: {listed(self.sensors)}; error {self.errors['error'].iloc[-1]:.1%}>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.errors, self.notes)


def place(
    data: Any,
    count: int = 3,
    lags: int | None = None,
    *,
    keep: Any = None,
    among: Any = None,
    targets: Any = None,
) -> Placement:
    """Choose ``count`` channels whose present and past values best reconstruct the others.

    Sensors are added greedily, then exchanged one at a time, by their error on held-out stretches.

    Parameters
    ----------
    data
        A record with every channel measured, in any form that ``infer`` takes.
    count
        How many sensors to choose.
    lags
        How many earlier rows of a sensor are used; 4 by default, and fewer in a short record.
    keep
        Channels that must be sensors. They count toward ``count``.
    among
        The only further channels that may be sensors.
    targets
        The channels to reconstruct; by default all. Those named are no sensors, unless ``among`` has them.

    Returns
    -------
    Placement
        The chosen sensors, their errors, and a predictor for each other channel.

    References
    ----------
    Miller, A. (2002). Subset Selection in Regression, second edition. Chapman and Hall.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.building().frame
    >>> placement = netid.place(frame, 3)
    >>> placement.predict(frame[placement.sensors]).shape
    (2688, 12)
    """
    record = as_record(data)
    names, values = list(record.frame.columns), np.array(record.frame.to_numpy().T, order="C")
    require_ordinary(values, names, "placement")
    reasons = [unusable(series, raw=False) for series in values]
    kept = [] if keep is None else _usable(names, reasons, keep, "keep")
    wanted, free = _usable(names, reasons, targets, "targets"), _usable(names, reasons, among, "among")
    if among is None:
        free = [channel for channel in free if channel not in wanted] or free
    allowed = sorted({*kept, *free})
    if len({*allowed, *wanted}) < 2:
        raise InputError("Placement needs at least two channels that vary. Add columns or files.")
    most = len(allowed) - (set(wanted) == set(allowed))
    count = whole_number("count", count, max(len(kept), 1), max(most, len(kept)))
    lags, folds = _lags_and_folds(record, count, lags)

    scalings = {i: fit_scaling(values[i]) for i in sorted({*allowed, *wanted})}
    scalings = _without_glitches(values, scalings)
    series = np.zeros_like(values)
    for channel, scaling in scalings.items():
        series[channel] = standardised(values[channel], scaling, record.runs)
    notes = [f"Left out ({reason}): {name}." for name, reason in zip(names, reasons, strict=True) if reason]
    if len(allowed) > (room := max(_SEARCHED // (lags + 1), count + 20)):
        picked = shortlist(series[allowed], series[wanted], room)
        allowed = sorted({*kept, *(allowed[index] for index in picked)})
        notes.append(f"The search was among {len(allowed)} channels, chosen by their present values alone.")
    search = SubsetSearch(series[allowed], series[wanted], folds, lags)
    chosen = [allowed[index] for index in search.choose(count, [allowed.index(i) for i in kept])]

    known = np.isfinite(values[wanted])
    errors, coef = _reconstruct(regressors(series[chosen], lags), series[wanted], known, folds, lags)
    for size, sensor in enumerate(chosen, 1):
        errors[size:, np.equal(wanted, sensor)] = 0
    rest = [index for index, channel in enumerate(wanted) if channel not in chosen]
    sensors, others = [names[i] for i in chosen], [names[wanted[index]] for index in rest]
    virtual = VirtualSensors(
        {names[i]: scalings[i] for i in chosen},
        {names[wanted[index]]: scalings[wanted[index]] for index in rest},
        coef[:, rest],
        record.step,
    )
    table = pd.DataFrame({"sensor": pd.Series([None, *sensors], dtype=object), "error": errors.mean(axis=1)})
    each = pd.Series(errors[-1, rest], labels(others, "channel"), name="error")
    return Placement(
        sensors, table.rename_axis("count"), each.sort_values(ascending=False), virtual, tuple(notes)
    )


def _usable(names: Sequence[Hashable], reasons: Sequence[str | None], given: Any, option: str) -> list[int]:
    if given is None:
        return [channel for channel, reason in enumerate(reasons) if not reason]
    found = places(names, given, option)
    for channel in found:
        if reasons[channel]:
            raise InputError(f"{option} names {names[channel]!r}, which is {reasons[channel]}. Leave it out.")
    return found


def _lags_and_folds(record: Record, count: int, lags: int | None) -> tuple[int, list[np.ndarray]]:
    """The lags, and the rows that have that much history, in consecutive stretches."""
    if lags is None:
        longest = max(run.stop - run.start for run in record.runs)
        lags = max(
            min(_LAGS, len(record.frame) // (10 * count) - 1, longest // 5, MAX_COEFFICIENTS // count - 1), 0
        )
    lags = whole_number("lags", lags, 0, MAX_LAGS)
    if count * (lags + 1) > MAX_COEFFICIENTS:
        raise InputError(f"count x (lags + 1) may be at most {MAX_COEFFICIENTS:,}. Lower one of them.")
    rows = np.concatenate([np.arange(run.start + lags, run.stop) for run in record.runs])
    if len(rows) < (needed := max(2 * count * (lags + 1), 4 * FOLDS)):
        raise InputError(
            f"Too few rows for count={count} and lags={lags}: {len(rows)} have that much history, and "
            f"{needed} are needed. Use a longer record, or fewer sensors or lags."
        )
    return lags, np.array_split(rows, FOLDS)


def _without_glitches(values: np.ndarray, scalings: dict[int, Transform]) -> dict[int, Transform]:
    """Set outage codes and glitches to NaN, in place, and scale each channel by what is left."""
    for channel, series in enumerate(values):
        series[np.isin(series, scalings[channel].codes) if channel in scalings else ...] = np.nan
    spikes = {channel: rows for channel in scalings if len(rows := find_spikes(values[channel]))}
    for channel, rows in glitches(values, spikes).items():
        if not unusable(np.delete(values[channel], rows), raw=True):
            values[channel, rows] = np.nan
    return {channel: fit_scaling(values[channel], scaling.codes) for channel, scaling in scalings.items()}


def _reconstruct(
    columns: np.ndarray, targets: np.ndarray, known: np.ndarray, folds: Sequence[np.ndarray], lags: int
) -> tuple[np.ndarray, np.ndarray]:
    """The held-out errors (sensors + 1, targets) of the first 0, 1, ... sensors; the coefficients.

    The ridge is the one with the least held-out error. Gaps in the targets are neither fitted nor scored.
    """
    rows, width, ends = np.concatenate(folds), lags + 1, np.cumsum([0, *map(len, folds)])
    columns, targets, known = columns[:, rows], targets[:, rows], known[:, rows]
    count, parts = (
        len(columns) // width - (lags == 0),
        [slice(*pair) for pair in zip(ends, ends[1:], strict=False)],
    )
    grams, prior = [columns[:, part] @ columns[:, part].T for part in parts], np.diag(penalty(count, lags))
    gappy = ~known.all(axis=1)

    def crossed(fitted: Sequence[int]) -> np.ndarray:
        """X'y of these folds. With its own fit in the gaps, a target's fit is that of its other rows."""
        cross = np.sum([crosses[fold] for fold in fitted], axis=0)
        if gappy.any():
            used = np.concatenate([np.arange(len(rows))[parts[fold]] for fold in fitted])
            gram, some = np.sum([grams[fold] for fold in fitted], axis=0), columns[:, used]
            smoother = np.linalg.solve(gram + _FILLING_RIDGE * len(used) * prior, some)
            filled, measured = targets[gappy][:, used], known[gappy][:, used]
            filled = filled * measured
            for _ in range(_FILLING_STEPS):
                filled = np.where(measured, filled, filled @ smoother.T @ some)
            cross[:, gappy] = some @ filled.T
        return cross

    crosses = [columns[:, part] @ targets[:, part].T for part in parts]
    by_split = [crossed(fitted) for fitted, _ in SPLITS]  # gaps are filled without the held-out rows

    def held_out(sensors: int, ridge: float) -> np.ndarray:
        used, (squares, counts) = slice(1 + sensors * width), np.zeros((2, len(targets)))
        for (fitted, fold), cross in zip(SPLITS, by_split, strict=True):
            matrix, part = np.sum([grams[other] for other in fitted], axis=0), parts[fold]
            coef = np.linalg.solve((matrix + ridge * matrix[0, 0] * prior)[used, used], cross[used])
            squares += np.sum(known[:, part] * (targets[:, part] - coef.T @ columns[used, part]) ** 2, axis=1)
            counts += known[:, part].sum(axis=1)
        return np.where(counts > 0, squares / np.maximum(counts, 1), 1)  # never scored: nothing is explained

    ridge = min(_RIDGES, key=lambda ridge: held_out(count, ridge).mean())
    errors = np.array([held_out(sensors, ridge) for sensors in range(count + 1)])
    return errors, np.linalg.solve(sum(grams) + ridge * len(rows) * prior, crossed(range(len(folds))))
