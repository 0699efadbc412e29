"""From prices or returns to turbulence, the series whose graph ``infer(volatility=True)`` finds.

A channel's *shock* is what the graph of the levels does not predict. Its *turbulence* is the size of that
shock against the variance that the calendar, its own and the market's earlier shocks lead one to expect.
What is left to predict is passed on by single channels: this is causality in variance.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netid.network.knowledge import candidates
from netid.network.result import Network
from netid.network.settings import Settings
from netid.preparation.notes import describe_preparation
from netid.preparation.standards import STEPS
from netid.preparation.transform import Transform
from netid.records import Record

NOTE = (
    "Volatility: the edges are about turbulence, not level. Turbulence is the size of a channel's shocks, "
    "beyond what its own and the market's recent shocks predict."
)

_FOR_LEVELS = ("raw", "transform", "linear", "jobs", "client", "progress")
# Turbulence needs no preparation: it has no trend, outlier or changing variance, and the market is out of it.
_FOR_TURBULENCE = {"volatility": False, "raw": True, "transform": None, "linear": True}

_HALF_LIVES = 2 ** (2.0 * np.arange(5) - 1)  # 0.5 to 128 rows: any memory from a day to half a year
_SLOW = _HALF_LIVES[-2]  # from here on, the mean of all channels is the market's and no single one's
_LINK_LIFE = 2  # rows: the half-life with which a link is first looked for
_MOST_APART = 4  # channels that may be parents rather than a part of the market
_FREEDOM = 8.0  # of the Student distribution of shocks, whose tails are then about those of daily returns
_LARGEST = 6.0  # usual sizes; a split or a bad tick counts as no more
_USUAL = 0.99  # the quantile beyond which shocks do not raise the usual size
_CALMEST = 0.1  # of the usual size: a floor under averages, whose logarithm is taken
_RIDGE = 10.0  # a prior deviation of about .3 on each elasticity


def infer_volatility(infer: Callable[..., Network], record: Record, arguments: Mapping[str, Any]) -> Network:
    """Call ``infer`` on the levels, for their shocks, and then with its ``arguments`` on the turbulence."""
    options = {name: value for name, value in arguments.items() if name != "data"}
    candidates(record.frame.columns, *(options[name] for name in ("inputs", "forbid", "require", "allow")))
    levels = infer(record, **{name: options[name] for name in _FOR_LEVELS})
    found = infer(turbulence(levels, record), **options | _FOR_TURBULENCE)
    nodes = {name: replace(node, volatility=True) for name, node in found.nodes.items()}
    for name, each in levels.transforms.items():
        if each.set_aside:
            nodes[name] = replace(nodes[name], transforms=(Transform(set_aside=each.set_aside),))
    steps = describe_preparation(levels.channels, list(levels.transforms.values()), record)
    notes = (NOTE, *steps, *(note for note in found.notes if note.startswith("Unknown")))
    return replace(found, nodes=nodes, settings=Settings.among(options), notes=notes, record=record, tied=())


def turbulence(levels: Network, record: Record) -> Record:
    """Each channel's turbulence, given the network of the record's levels; NaN where it has no shock."""
    sizes = np.full(record.frame.shape, np.nan)
    for place, node in enumerate(levels.nodes.values()):
        if node.diagnostics.rows:
            sizes[:, place] = _relative_sizes(node.residuals(record).to_numpy())
    table = pd.DataFrame(sizes).clip(upper=_LARGEST)
    # Few channels cannot move the lower median, so a quick link is not taken for the market.
    middles = np.maximum(table.count(axis=1).to_numpy() - 1, 0) // 2
    typical, mean = pd.Series(np.sort(table.to_numpy())[np.arange(len(table)), middles]), table.mean(axis=1)
    market = [_log_average(typical if life < _SLOW else mean, life, record) for life in _HALF_LIVES]
    market += _calendar(record.frame.index)
    measured = np.flatnonzero(table.notna().any()).tolist()

    def scores(place: int, further: list[np.ndarray]) -> np.ndarray:
        own = [_log_average(table[place], life, record) for life in _HALF_LIVES]
        return student_scores(sizes[:, place] ** 2, np.column_stack([*own, *market, *further]))

    # The median misses part of a quick swell of the market. Every channel's surprise would tell a little of
    # the rest, and so pass for a link; a second fit therefore has their mean too.
    surprises, result = np.zeros((len(measured), len(sizes))), np.full(sizes.shape, np.nan)
    for row, place in enumerate(measured):
        surprises[row] = np.nan_to_num(scores(place, []) - 1)
    recent = _average(surprises, _LINK_LIFE, record)
    for row, place in enumerate(measured):
        crowd = _crowd(surprises[row], recent, row)
        surprise = crowd @ surprises / max(crowd.sum(), 1)
        result[:, place] = scores(place, [_average(surprise, life, record) for life in _HALF_LIVES])
    return replace(record, frame=pd.DataFrame(result, record.frame.index, record.frame.columns))


def _crowd(surprise: np.ndarray, recent: np.ndarray, own: int) -> np.ndarray:
    """Which channels stand for the market: all others, but for a few that predict better than all do."""
    crowd, products = np.arange(len(recent)) != own, recent @ surprise
    others = np.flatnonzero(crowd)
    best = others[np.argsort(-products[others])][: min(max(len(others) - 1, 1), _MOST_APART)]

    def gain(members: np.ndarray) -> float:
        total = np.isin(np.arange(len(recent)), members) @ recent
        return max(total @ surprise, 0) ** 2 / (2 * surprise.var() * (total @ total) + 1e-300)

    gains = [gain(best[: count + 1]) - count * np.log(len(recent)) for count in range(len(best))]
    if gains and max(gains) >= gain(others):
        crowd[best[: np.argmax(gains) + 1]] = False
    return crowd


def student_scores(squares: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """Squared shocks over their fitted variance, bounded as the score of a Student likelihood; the mean is 1.

    The log variance is linear in ``predictors`` (rows, columns).
    """
    known = np.isfinite(squares)
    design = np.column_stack([np.ones(known.sum()), predictors[known] - predictors[known].mean(axis=0)])
    penalty = np.diag([0.0, *[_RIDGE] * predictors.shape[1]])
    information = design.T @ design * _FREEDOM / (_FREEDOM + 3) + penalty
    coef, scores = np.zeros(design.shape[1]), np.full(len(squares), np.nan)
    for _ in range(STEPS):
        ratios = squares[known] * np.exp(-design @ coef)
        scores[known] = (_FREEDOM + 1) * ratios / (_FREEDOM + ratios)
        coef += np.linalg.solve(information, design.T @ (scores[known] - 1) - penalty @ coef)
    return scores


def _calendar(index: pd.Index) -> list[np.ndarray]:
    """Indicators of the half hour, the weekday and the week of the quarter, in which firms report."""
    if not isinstance(index, pd.DatetimeIndex):
        return []
    local = index.tz_localize(None)
    weeks = (local - local.to_period("Q").start_time) // pd.Timedelta(weeks=1)
    parts = [(local - local.normalize()) // pd.Timedelta(hours=0.5), local.day_of_week, weeks]
    return [np.asarray(part == value, float) for part in parts for value in part.unique()]


def _relative_sizes(shocks: np.ndarray) -> np.ndarray:
    """Absolute shocks, in units of a mean that a few huge ones do not move."""
    if not np.isfinite(shocks).any():
        return shocks
    sizes = np.abs(shocks - np.nanmedian(shocks))
    usual = np.nanmean(np.minimum(sizes, np.nanquantile(sizes, _USUAL))) or np.nanmean(sizes)
    return sizes / usual if usual else np.full(len(sizes), np.nan)


def _log_average(sizes: pd.Series, half_life: float, record: Record) -> np.ndarray:
    """The logarithm of the average of earlier sizes, against their mean."""
    excess = np.nan_to_num(sizes.to_numpy() / (sizes.mean() or 1.0) - 1)
    return np.log(1 + _average(excess, half_life, record) + _CALMEST)


def _average(series: np.ndarray, half_life: float, record: Record) -> np.ndarray:
    """The exponential average of the earlier rows of each run, along the last axis, starting from 0."""
    from scipy.signal import lfilter  # slow to import, and no other fit needs it

    decay = 0.5 ** (1 / half_life)
    return np.hstack([lfilter([0, 1 - decay], [1, -decay], series[..., run]) for run in record.runs])
