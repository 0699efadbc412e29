"""``forecast``: the network run forward, corrected, and put back into the channels' own units."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from statistics import NormalDist
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netid.analysis.common.draws import DRAWS, band, deviations
from netid.analysis.common.dynamics import MAX_STEPS, Dynamics, require_network
from netid.analysis.common.levels import in_levels, level_notes
from netid.analysis.common.names import listed, matching_record
from netid.analysis.common.unknown import unknown_notes
from netid.analysis.forecast.calibration import MIN_ORIGINS, ErrorModel
from netid.analysis.forecast.dense import DenseOpinion
from netid.analysis.forecast.history import History, recent_history
from netid.analysis.forecast.identities import keep_identities
from netid.analysis.forecast.plan import Plan
from netid.analysis.forecast.single import fit_for_forecast
from netid.analysis.forecast.wrapping import Circle
from netid.errors import InputError
from netid.network.knowledge import only_match
from netid.network.result import Network
from netid.network.settings import check_share, whole_number
from netid.notebook import html_view
from netid.preparation.magnitude import without_units
from netid.records import Record, as_record, future_index
from netid.wording import counted

_USUAL_STEPS = 12
_WIDTH_DIGITS = 3  # of an interval's width, to which a sentence rounds; further ones say nothing
_LEARNED = 100  # horizons, or one cycle if that is longer; beyond them the last corrections repeat
_EXACT = 500  # horizons; beyond them the variance grows in a straight line
_ONE_DEVIATION = 0.6827  # the share of a normal variable within it; a few unstable draws do not move this
_FURTHEST = 8.0  # deviations; where curves hold an unstable system in, a run that escapes them stops here
_PRIOR_ERRORS = 10  # the network's own variance counts as much as this many past errors


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """Frames of [time, channel] in the channels' own units, for the rows that follow the data."""

    mean: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    level: float
    """The probability that a value lies between ``lower`` and ``upper``."""
    past: pd.DataFrame
    """The last rows of the data, up to the origin."""
    notes: tuple[str, ...] = ()
    planned: tuple[Hashable, ...] = ()
    """The channels whose values a plan gave."""
    steered: tuple[Hashable, ...] = ()
    """The channels that the planned ones drive directly."""

    def summary(self, channel: Hashable | None = None) -> str:
        """Say in a sentence where one channel is expected to be at the last step.

        Parameters
        ----------
        channel
            A name, or a pattern that fits one channel. By default it is the channel that moves most for the
            width of its interval, and under a plan one of those that the plan drives directly.

        Returns
        -------
        str
            The text, ready to print.
        """
        now, steps = self.past.ffill().iloc[-1], len(self.mean)
        moves = np.nan_to_num(
            ((self.mean.iloc[-1] - now) / (self.upper - self.lower).iloc[-1]).abs(), posinf=0
        )
        moves[[name not in self.steered if self.steered else name in self.planned for name in self.mean]] = -1
        place = moves.argmax() if channel is None else only_match(self.mean.columns, channel, "channel")
        mean, low, high = (each.iloc[-1, place] for each in (self.mean, self.lower, self.upper))
        if 0 < high - low < np.inf:
            places = _WIDTH_DIGITS - 1 - int(np.floor(np.log10(high - low)))
            mean, low, high = (round(float(each), places) + 0.0 for each in (mean, low, high))
        return (
            f"In {counted(steps, 'step')}{' of this plan' * bool(self.planned)}, {self.mean.columns[place]} "
            f"is expected to go from {now.iloc[place]:.6g} to {mean:.6g} ({100 * self.level:.4g} % interval "
            f"{low:.6g} to {high:.6g})."
        )

    def table(self) -> pd.DataFrame:
        """List time, channel, step, mean, lower and upper, with a row for each time and channel.

        Returns
        -------
        pandas.DataFrame
            The table that the command writes as CSV.
        """
        steps, count = self.mean.shape
        table = {
            "time": self.mean.index.repeat(count),
            "channel": self.mean.columns[np.tile(np.arange(count), steps)],
            "step": np.arange(1, steps + 1).repeat(count),
        }
        parts = {name: getattr(self, name).to_numpy().ravel() for name in ("mean", "lower", "upper")}
        return pd.DataFrame(table | parts)

    def __repr__(self) -> str:
        return f"<Forecast: {len(self.mean)} steps of {self.mean.shape[1]} channels>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(), self.table(), self.notes)


def forecast(
    network: Any, data: Any = None, steps: int | None = None, level: float = 0.9, plan: Any = None
) -> Forecast:
    """Forecast every channel for the rows that follow the data, with intervals.

    Parameters
    ----------
    network
        The result of ``infer`` or ``load``. A record will do too, even of a single series, and is fitted
        first.
    data
        The record that the forecast goes on from, by default the one that the network was fitted to. Give all
        the past that you have: up to 3,000 rows bring levels and cycles up to date, and size the intervals.
    steps
        How many rows to forecast. The default is 12, or as many as the plan has.
    level
        The probability that a value lies in its interval.
    plan
        The values that you will give some channels, which no other channel may drive. It is a frame or a file
        with a row for each step, or a mapping from names or patterns to sequences or to single values.

    Returns
    -------
    Forecast
        The frames ``mean``, ``lower`` and ``upper``, in the channels' own units.

    References
    ----------
    Litterman, R. B. (1986). Forecasting with Bayesian vector autoregressions: five years of experience.
    Journal of Business & Economic Statistics 4(1), 25-38.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.building().frame
    >>> netid.forecast(netid.infer(frame), frame, steps=4).mean.shape
    (4, 15)
    """
    check_share("level", level, 0.9)
    steps = None if steps is None else whole_number("steps", steps, 1, MAX_STEPS)
    network = network if isinstance(network, Network) else fit_for_forecast(as_record(network))
    tied, network = require_network(network).settings.instant and len(network.tied), network.granger
    network, restated = (network, []) if plan is None else in_levels(network)
    if data is None and network.record is None:
        raise InputError("A network that was loaded from a file has no data. Give the record to go on from.")
    record = matching_record(network, network.record if data is None else data)
    dynamics, notes = Dynamics.of(network), level_notes(restated)
    if tied and plan is not None:
        notes.append("What the plan does within a sample is left out: forecasts use the delayed links alone.")
    plan = Plan.of(network, plan, steps, _USUAL_STEPS)
    steps = whole_number("steps", plan.values.shape[1], 1, MAX_STEPS)
    past, index = record.frame.iloc[record.runs[-1]], future_index(record, steps)
    plan.require_times(index)
    units = np.array([transform.unit for transform in network.transforms.values()])
    if (units != 1).any():
        network, record = _without_units(network), replace(record, frame=record.frame / units)
    if (growth := dynamics.growth()) > 1:
        if dynamics.curves:  # they may be what holds the system in, so its filters must stay as they are
            limits = _FURTHEST * np.array([transform.scale for transform in network.transforms.values()])
            dynamics = replace(dynamics, limits=limits)
        else:
            dynamics = dynamics.damped(1 / growth)
        if growth > 1.001 and not dynamics.curves:
            notes.append(f"The network's responses grow by {growth - 1:.1%} a step; they were held level.")
    history = recent_history(network, dynamics, record, plan.channels)
    future = history.positions[-1] + np.arange(1, steps + 1)
    settings = _settings(history, plan, units, future)
    dynamics = dynamics.holding(plan.channels)
    middle, half_width = _levels(network, dynamics, history, future, level, settings)
    doubt = NormalDist().inv_cdf((1 + level) / 2) * _doubt_of_effect(network, history, settings, steps)
    half_width = np.hypot(half_width, doubt)
    bands = _in_own_units(history, future, middle, half_width, level)
    _keep_on_circles(network, record, history, bands, level)
    bands[:, :, plan.channels] = plan.values.T / units[plan.channels]
    keep_identities(network, _stable(dynamics), history, bands, level)

    names = record.frame.columns
    mean, lower, upper = (pd.DataFrame(each * units, index, names) for each in bands)
    past, notes = past.iloc[-len(history.positions) :], [*notes, *_notes(network, record, history)]
    planned = tuple(names[plan.channels])
    steered = tuple(name for name, node in network.nodes.items() if {*node.parents} & {*planned})
    return Forecast(mean, lower, upper, float(level), past, tuple(notes), planned, steered)


def _without_units(network: Network) -> Network:
    """The network of the same channels, each divided by its unit."""
    plain = dict(zip(network, without_units(network.transforms), strict=True))
    nodes = {
        name: replace(node, transforms=tuple(plain[source] for source in node.sources))
        for name, node in network.nodes.items()
    }
    return replace(network, nodes=nodes)


def _settings(history: History, plan: Plan, units: np.ndarray, future: np.ndarray) -> dict[int, np.ndarray]:
    """The prepared series of each planned channel, over the history's rows and then the plan's."""
    settings = {}
    for channel, values in zip(plan.channels, plan.values, strict=True):
        transform, rows = history.transforms[channel], len(history.positions)
        levels = replace(transform, codes=()).level(values / units[channel], future)
        ahead = np.diff(levels, prepend=history.levels[channel, -1]) if transform.differenced else levels
        settings[channel] = np.append(history.prepared[channel, -rows:], ahead - transform.center)
    return settings


def _doubt_of_effect(
    network: Network, history: History, settings: Mapping[int, np.ndarray], steps: int
) -> np.ndarray | float:
    """The posterior deviation (steps, channels) of what a plan changes, against keeping the last values.

    Past errors cannot show it where the plan moves further than the record did.
    """
    names = network.channels
    moved = {names[channel] for channel in settings}
    moved = moved.union(*(nx.descendants(network.graph, name) for name in moved))
    reached = [place for place, name in enumerate(names) if name in moved]
    if len(reached) == len(settings):
        return 0.0
    nodes = [network[names[place]] for place in reached]
    drawn = Dynamics.side_by_side(nodes, [node.coef + deviations(network, node) for node in nodes])
    kept, doubt = history.differenced[reached], np.zeros((steps, len(names)))
    total, rows = np.zeros((DRAWS, len(nodes))), drawn.run(np.zeros((drawn.lags, DRAWS * len(nodes), 1)))
    with np.errstate(over="ignore", invalid="ignore"):
        for step, row in zip(range(-steps, 0), rows, strict=False):
            for channel, series in settings.items():
                transform = history.transforms[channel]
                unmoved = -transform.center if transform.differenced else series[-steps - 1]
                row[reached.index(channel) :: len(nodes)] = series[step] - unmoved
            total = kept * total + row.reshape(total.shape)
            doubt[step, reached] = np.ptp(band(total, _ONE_DEVIATION), axis=0) / 2
    return np.nan_to_num(doubt)


def _levels(
    network: Network,
    dynamics: Dynamics,
    history: History,
    future: np.ndarray,
    level: float,
    settings: Mapping[int, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """The forecast of each level and half the width of its interval, as (steps, channels)."""
    steps, (count, rows) = len(future), history.levels.shape
    middle = np.array(
        [row[:, 0] for _, row in zip(future, _paths(dynamics, history, rows - 1, settings), strict=False)]
    )
    staleness = history.staleness
    variances = _variances(_stable(dynamics), history, steps + int(staleness.max()))
    half_width = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variances) * history.optimism
    factors = np.ones((steps, count))

    first = min(dynamics.lags, rows // 4)
    if rows - first >= MIN_ORIGINS:
        positions = np.append(history.positions[first:], future)
        baseline = np.array([transform.baseline(positions) for transform in history.transforms])
        corrections, past_errors = np.zeros((steps, count)), None
        paths = _paths(dynamics, history, first, settings)
        pooled = (
            DenseOpinion(network, history, first).shifts(paths)
            if DenseOpinion.suits(network, history) and not settings  # it knows nothing of cause and effect
            else ((path, np.zeros((count, 1))) for path in paths)
        )
        for index, (path, shift) in zip(range(steps), pooled, strict=False):
            predicted = path + shift
            past_errors = past_errors or ErrorModel(history, first, baseline, predicted)
            if index >= min(max(_LEARNED, past_errors.period), past_errors.count // 3):
                period = past_errors.period or 1
                later = index - period + np.arange(steps - index) % period
                corrections[index:], factors[index:] = corrections[later], factors[later]
                break
            calibration = past_errors.calibrate(predicted, index + 1, level)
            credibility = np.where(
                half_width[index] > 0, calibration.support / (calibration.support + _PRIOR_ERRORS), 1
            )
            corrections[index] = shift[:, -1] + calibration.correction
            factors[index] = (
                calibration.half_width / np.where(half_width[index] > 0, half_width[index], 1)
            ) ** credibility
        middle += corrections * ~history.jumps.unprecedented
    return middle, factors * np.take_along_axis(half_width, np.arange(steps)[:, None] + staleness, axis=0)


def _paths(
    dynamics: Dynamics, history: History, first: int, settings: Mapping[int, np.ndarray]
) -> Iterator[np.ndarray]:
    """Forecasts of the levels (channels, origins) from row ``first`` on, at horizons 1, 2, ...

    From every origin, the channels in ``settings`` are known ahead, so past errors are like those to come.
    """
    origins = history.levels.shape[1] - first
    past = np.array([history.prepared[:, first + 1 + lag :][:, :origins] for lag in range(dynamics.lags)])
    centers = np.array([[transform.center] for transform in history.transforms])
    levels = history.levels[:, first:]
    for start, row in enumerate(dynamics.run(past), first + 1):
        for channel, series in settings.items():
            row[channel] = series[start : start + origins]
        levels = history.differenced[:, None] * levels + row + centers
        yield levels


def _stable(dynamics: Dynamics) -> Dynamics:
    """The linear part of a system that only its curves and limits hold in, damped until it holds itself."""
    return dynamics if dynamics.limits is None else dynamics.damped(1 / max(dynamics.growth(), 1))


def _variances(dynamics: Dynamics, history: History, steps: int) -> np.ndarray:
    """The variances (steps, channels) of the errors of the levels, if the network is right."""
    gained = np.zeros((steps, len(history.transforms)))
    for step, response in history.level_responses(dynamics, min(steps, _EXACT)):
        gained[step] += np.einsum("ij,ij->i", response, response)
    gained[_EXACT:] = gained[min(steps, _EXACT) - 1]
    for channel, transform in enumerate(history.transforms):
        if transform.set_aside and len(rows := np.flatnonzero(np.isfinite(history.measured[channel]))) > 1:
            changes = np.diff(history.measured[channel, rows]) - transform.center * np.diff(rows)
            gained[:, channel] = np.mean(changes**2 / np.diff(rows))
    return gained.cumsum(axis=0)


def _in_own_units(
    history: History, future: np.ndarray, middle: np.ndarray, half_width: np.ndarray, level: float
) -> np.ndarray:
    """The mean, lower and upper bounds, as (3, steps, channels)."""
    bands = np.array([middle, *history.jumps.cover(middle, half_width)])
    bands += np.column_stack([transform.baseline(future) for transform in history.transforms])
    logs = np.array([transform.log for transform in history.transforms])
    # The mean of exp(x) exceeds exp(its mean).
    skew = 0.5 * (half_width / NormalDist().inv_cdf((1 + level) / 2)) ** 2
    bands[0] += logs * np.minimum(skew, np.minimum(0.5, half_width))
    bands[:, :, logs] = np.exp(bands[:, :, logs].clip(max=700))
    for channel, last in enumerate(history.values[:, -1]):
        if logs[channel] and last <= 0 and last not in history.transforms[channel].codes:
            bands[1, :, channel] = last  # it has no logarithm, and so was ignored, but it may be real
    zeros = np.count_nonzero(history.values == 0, axis=1)
    resting = (zeros >= max(10, 0.05 * len(history.positions))) & ~(history.values < 0).any(axis=1)
    bands[:, :, resting] = bands[:, :, resting].clip(0)  # as rain, sunlight and counts do
    unanchored = np.isnan(history.measured).all(axis=1) & history.differenced
    bands[:, :, unanchored] = np.nan
    once = (np.isfinite(history.measured).sum(axis=1) == 1) & (half_width[0] == 0)
    bands[1:, :, once] = np.nan  # one value shows no spread
    return bands


def _keep_on_circles(
    network: Network, record: Record, history: History, bands: np.ndarray, level: float
) -> None:
    """Keep a channel that wraps in its range. It walks round, unless a model of its level errs less."""
    for channel, node in enumerate(network.nodes.values()):
        own, whole = node.transforms[0], record.frame.iloc[:, channel].to_numpy()
        if circle := Circle.of(np.where(np.isin(whole, own.codes), np.nan, whole) if own.codes else whole):
            recent = np.where(np.isin(history.values[channel], own.codes), np.nan, history.values[channel])
            if np.isfinite(recent).sum() > 1:
                walk, deviation = circle.walk(recent, bands.shape[1], level)
                of_level = node.diagnostics.rows and not (own.differenced or own.log)
                if not of_level or deviation**2 <= node.noise_variance:
                    bands[:, :, channel] = walk
            bands[:, :, channel] = circle.confine(bands[:, :, channel])


def _notes(network: Network, record: Record, history: History) -> Iterator[str]:
    names, staleness, rows = network.channels, history.staleness, len(history.positions)
    dated = isinstance(record.frame.index, pd.DatetimeIndex)
    if dated != network.clock.dated and any(transform.baselines for transform in history.transforms):
        yield "Only one of the data and the network has dates, so the data was taken to start as the fit did."
    elif dated and history.positions[-1] < network.clock.anchors[-1]:
        yield "The network was fitted to rows after this origin, so this is no test of its accuracy."
    shared, ignored = ([*compress(names, each)] for each in (history.jumps.shared, history.jumps.ignored))
    if shared:
        yield f"Jumped together, so forecast from the new level, with a wider interval: {listed(shared)}."
    if ignored:
        yield (
            f"Taken for a glitch in the last rows, and ignored: {listed(ignored)}. "
            "Where it has not gone again, the interval covers a real jump too."
        )
    yield from unknown_notes(network, "These forecasts rest on past errors where links are unknown.")
    if late := [
        name for name, gap in zip(names, staleness, strict=True) if 0 < gap < rows and name not in ignored
    ]:
        yield f"Without a value in the last row, so forecast from an earlier one: {listed(late)}."
    if empty := [name for name, gap in zip(names, staleness, strict=True) if gap == rows]:
        yield f"Without any recent value, so forecast from the others or left empty: {listed(empty)}."
    if rows < 100:
        yield f"Only {rows} rows of data: levels and cycles may be out of date, and intervals too narrow."
