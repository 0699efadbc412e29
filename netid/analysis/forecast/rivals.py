"""The simple forecasts that a backtest sets beside netid's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from netid.preparation.prepare import prepare
from netid.records import Record

LAST_VALUE, LAST_CYCLE, AUTOREGRESSION, VAR = "last value", "last cycle", "autoregression", "VAR"
_ROWS_PER_COLUMN = 3  # the fewest with which least squares is given a lag
_MOST_COLUMNS = 1500  # of a VAR, beyond which it would take longer than all the rest
_MOST_LAGS = 200  # that a cycle can ask for


@dataclass(frozen=True, eq=False)
class Rivals:
    """Fitted to the values as they are, with each gap and outage filled by the last value."""

    codes: Sequence[tuple[float, ...]]
    period: int
    center: np.ndarray
    scale: np.ndarray
    own: Sequence[np.ndarray]
    """Each channel's autoregression, as :func:`autoregression` gives it."""
    joint: np.ndarray | None
    """That of all channels that vary."""

    @classmethod
    def fit(cls, record: Record) -> "Rivals":
        """The cycle is the one that most channels follow; failing that, the calendar's shortest."""
        prepared = prepare(record)
        transforms, calendar = prepared.transforms, round(min(prepared.clock.periods(), default=0))
        periods = Counter(round(c.period) for t in transforms for b in t.baselines[-1:] for c in b.cycles)
        period = max(periods, key=lambda each: (periods[each], each), default=calendar)
        codes = [transform.codes for transform in transforms]
        values = _filled(record, codes)
        center, scale = values.mean(axis=0), np.ptp(values, axis=0)
        varying, rows = scale > 0, len(values)
        values = np.nan_to_num((values - center) / np.where(varying, scale, 1))
        most = max(int(12 * (rows / 100) ** 0.25), min(period + 1, _MOST_LAGS))  # Schwert's rule, or a cycle
        own = [
            autoregression(series[:, None], record.runs, max(min(most, rows // (2 * _ROWS_PER_COLUMN)), 1))
            for series in values.T
        ]
        count = int(varying.sum())
        most = min(most, rows // (_ROWS_PER_COLUMN * count + 1), _MOST_COLUMNS // max(count, 1))
        joint = autoregression(values[:, varying], record.runs, most) if count > 1 and most else None
        return cls(codes, period, center, scale, own, joint)

    def forecast(self, record: Record, steps: int) -> dict[str, np.ndarray]:
        """By each method that can, as (steps, channels)."""
        values, varying = _filled(record, self.codes)[record.runs[-1]], self.scale > 0
        found = {LAST_VALUE: values[[-1] * steps]}
        if 0 < self.period <= len(values):
            found[LAST_CYCLE] = values[np.arange(steps) % self.period - self.period]
        scaled = (values - self.center) / np.where(varying, self.scale, 1)
        paths = [_run(coef, series[:, None], steps) for coef, series in zip(self.own, scaled.T, strict=True)]
        found[AUTOREGRESSION] = np.where(varying, self.center + self.scale * np.hstack(paths), values[-1])
        if self.joint is not None:
            found[VAR] = found[LAST_VALUE].copy()
            path = _run(self.joint, scaled[:, varying], steps)
            found[VAR][:, varying] = self.center[varying] + self.scale[varying] * path
        return found

    def notes(self, methods: Sequence[str]) -> tuple[str, ...]:
        cycle = f"The rival {LAST_CYCLE!r} repeats the last {self.period:,} rows."
        notes = [cycle if LAST_CYCLE in methods else "Not every fit found a cycle, so none is repeated."]
        if VAR not in methods and np.count_nonzero(self.scale > 0) > 1:
            notes.append("There is no VAR: the channels are too many for least squares on these rows.")
        return tuple(notes)


def autoregression(values: np.ndarray, runs: Sequence[slice], most: int) -> np.ndarray:
    """Least squares on a constant and lags 1, 2, ... of (rows, channels), of the order that AIC picks."""
    count, most = values.shape[1], max(min(most, max(run.stop - run.start for run in runs) // 2), 1)
    windows = [sliding_window_view(values[run], most + 1, axis=0) for run in runs if len(values[run]) > most]
    stacked = np.concatenate(windows).transpose(0, 2, 1)[:, ::-1].reshape(-1, (most + 1) * count)
    columns = np.column_stack([np.ones(len(stacked)), stacked[:, count:], stacked[:, :count]])
    gram, best = columns.T @ columns, (np.inf, 1)
    # The ridge only keeps copies and constants from making the factor singular.
    factor = np.linalg.cholesky(gram + 1e-11 * len(columns) * np.eye(len(gram))).T
    for order in range(1, most + 1):
        rest = factor[1 + order * count :, -count:]
        best = min(best, (np.linalg.slogdet(rest.T @ rest)[1] + 2 * order * count**2 / len(columns), order))
    kept = slice(1 + best[1] * count)
    return np.linalg.solve(factor[kept, kept], factor[kept, -count:])


def _run(coef: np.ndarray, values: np.ndarray, steps: int) -> np.ndarray:
    lags = (len(coef) - 1) // coef.shape[1]
    path = np.pad(values[-lags:], ((max(lags - len(values), 0), steps), (0, 0)), mode="edge")
    with np.errstate(over="ignore", invalid="ignore"):
        for row in range(lags, lags + steps):
            path[row] = coef[0] + path[row - lags : row][::-1].ravel() @ coef[1:]
    return path[lags:]


def outages(values: np.ndarray, codes: Sequence[tuple[float, ...]]) -> np.ndarray:
    """Which values (rows, channels) are among their channel's codes."""
    return np.column_stack([np.isin(series, own) for series, own in zip(values.T, codes, strict=True)])


def _filled(record: Record, codes: Sequence[tuple[float, ...]]) -> np.ndarray:
    return record.frame.mask(outages(record.frame.to_numpy(), codes)).ffill().bfill().to_numpy()
