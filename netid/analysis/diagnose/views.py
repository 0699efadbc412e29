"""Four series for each channel, which have mean 0 and variance 1 while all is normal.

``OWN`` is the error of its predictor. ``TIED`` is what is left of that, given the errors in the same row of
the channels that it is tied to; for a copy or a total, the error of its formula. ``LEVEL`` is its value,
and ``DRIVE`` what its parents add to its prediction.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from netid.analysis.common.names import fitted_end
from netid.analysis.common.unknown import modelled
from netid.analysis.diagnose.baselines import with_likeliest_baseline, with_straight_line
from netid.analysis.diagnose.evidence import KINDS, WINDOWS, dispersions, evidence, window_ratios
from netid.analysis.diagnose.swells import likeliest_swells, steadied
from netid.analysis.diagnose.tails import likeliest_tails, normal_scores
from netid.network.result import Network, Usual
from netid.nodes.model import NodeModel
from netid.preparation.magnitude import unit_of
from netid.preparation.mask import HELD
from netid.records import Record

OWN, TIED, LEVEL, DRIVE = range(4)

_MOST_TIES = 3
_TIE_PRICE = 8.0  # twice the nats that a tie must gain, beyond those of choosing it among the channels
_FEWEST = 20  # errors that show what is usual
_RESOLUTION = 1e-9  # of a channel's size: a smaller error is rounding
_LARGEST = 1e6  # deviations, so that no square overflows
_CONSTANT = 10.0  # deviations that any move of a channel counts as, if it never moved before
_FURTHEST = 3.0  # lengths of the normal record; a trend's doubt stops there, or it would hide any shift
_TYPICAL = 0.75  # the quantile of the channels' dispersions that all get; a median misses rare glitches
# Rows times the pull. Dickey and Fuller reject a walk at 21, but a changing variance can double that.
_FEWEST_RETURNS = 42.0
_CALMEST = 0.1  # of the predicted variance, where that swells: GARCH has a floor, and calm spells pass it
_EXPLAINED = 0.999  # the most of a variance that ties are trusted to explain


def learn_usual(network: Network, record: Record) -> Usual:
    """What the views and their evidence are like in a normal record, which has the network's channels."""
    holds = np.array([_hold(node, record) for node in network.nodes.values()])
    positions, values = network.clock.positions(record), _fresh(record, holds)
    for place, transform in enumerate(network.transforms.values()):
        values[place] = with_straight_line(transform, values[place], positions)
    series = _errors(network, record, values)
    counts = np.isfinite(series[OWN]).sum(axis=1)
    centers, scales = _moments(series)
    totals = [bool(each.equals) for each in network.transforms.values()]
    sizes = np.nan_to_num(np.abs(centers[LEVEL])) + scales[LEVEL]
    scales[TIED, totals] = np.fmax(scales[TIED], _RESOLUTION * sizes)[totals]
    standard = _standardised(series, centers, scales)
    swells = likeliest_swells(standard[OWN])
    standard = _completed(network, standard, swells)
    tails = np.array([likeliest_tails(errors) for errors in standard[:LEVEL]])
    standard[:LEVEL] = list(map(normal_scores, standard, tails))
    spread = np.ones((DRIVE, len(network), KINDS, len(WINDOWS)))
    for index, ratios in _ratios(standard, counts, *np.ones((2, len(counts)))):
        spread[index] = dispersions(ratios)
    watched = np.isfinite(standard[OWN]).any(axis=1)
    if watched.any():  # what several channels have shown may yet come to the others
        spread[:LEVEL] = np.maximum(spread[:LEVEL], np.quantile(spread[OWN, watched], _TYPICAL, axis=0))
    return Usual(holds, counts, centers, scales, swells, spread, tails)


def views(network: Network, usual: Usual, record: Record) -> np.ndarray:
    """The views of new data, as (views, channels, rows); NaN where there is none."""
    positions, values = network.clock.positions(record), _fresh(record, usual.holds)
    end = fitted_end(network)
    dated = network.clock.dated and isinstance(record.frame.index, pd.DatetimeIndex)
    for place, transform in enumerate(network.transforms.values()):
        values[place] = with_likeliest_baseline(transform, values[place], positions, end, dated)
    standard = _standardised(_errors(network, record, values), usual.centers, usual.scales)
    standard = _completed(network, standard, usual.swells)
    if usual.tails is not None:
        standard[:LEVEL] = list(map(normal_scores, standard, usual.tails))
    return standard


def leverages(network: Network, record: Record, series: np.ndarray) -> np.ndarray:
    """The variance of the usual error's mean in new data (channels, rows), over that of a plain mean.

    A trend's error grows with the distance from the normal record. And a slow channel may really be a random
    walk, so that its fitted pull towards the mean is all error, which grows with the distance from that mean.
    """
    middle = np.mean(network.clock.positions(record)) / fitted_end(network)
    found = np.ones(series.shape[1:])
    for place, node in enumerate(network.nodes.values()):
        transform = node.transforms[0]
        if any(line.slope for line in transform.baselines):
            found[place] += 12 * min(abs(middle - 0.5), _FURTHEST) ** 2
        rows, pull = node.diagnostics.rows, 1 - node.coef[0].sum()
        if node.noise_variance and 0 < rows * pull < _FEWEST_RETURNS:
            strayed = (
                np.nan_to_num(series[LEVEL, place, :-1]) * transform.scale / np.sqrt(node.noise_variance)
            )
            found[place, 1:] += rows * (pull * strayed) ** 2
    return found


def scores(series: np.ndarray, usual: Usual, leverage: np.ndarray) -> np.ndarray:
    """For the first three views, the evidence of the best window that ends at each row."""
    found = np.zeros(series[:DRIVE].shape)
    calmest = np.where(usual.swells.any(axis=1), _CALMEST, 1)
    for index, ratios in _ratios(series, usual.counts, leverage, calmest):
        found[index] = evidence(ratios, usual.dispersions[index]).max(axis=0)
    return found


def _ratios(
    series: np.ndarray, counts: np.ndarray, leverage: np.ndarray, calmest: np.ndarray
) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """An error that follows the channel's last value, or its parents, shows that their filter has changed."""
    for view, place in np.argwhere(np.isfinite(series[:DRIVE]).any(axis=2)).tolist():
        regressors = np.array([np.append(0, series[LEVEL, place, :-1]), series[DRIVE, place]])
        regressors *= view != LEVEL
        doubts = leverage[place], calmest[place]
        yield (view, place), window_ratios(series[view, place], max(counts[place], 1), regressors, *doubts)


def ties(network: Network) -> list[list[int]]:
    """For each channel, the few others whose errors tell most about its own in the same row."""
    known = modelled(network)
    correlation = network.shock_correlation * np.outer(known, known)
    least = (_TIE_PRICE + 2 * np.log(len(network))) / network.rows
    found: list[list[int]] = [[] for _ in known]
    for place in np.flatnonzero(known):
        shared, left, basis = correlation[place].copy(), np.ones(len(known)), np.zeros((0, len(known)))
        while len(found[place]) < _MOST_TIES and left[place] > 1 - _EXPLAINED:
            gains = np.where(left > 1 - _EXPLAINED, shared**2 / (np.abs(left) * left[place] + 1e-300), 0)
            gains[place] = 0
            if gains[best := int(gains.argmax())] < least:
                break
            found[place].append(best)
            column = (correlation[best] - basis[:, best] @ basis) / np.sqrt(left[best])
            shared, left = shared - column[place] * column, left - column**2
            basis = np.vstack([basis, column])
    return found


def _hold(node: NodeModel, record: Record) -> int:
    """For how many rows an analyser keeps each reading; 1 for any other channel."""
    if HELD not in node.transforms[0].masked:
        return 1
    gaps = np.diff(np.flatnonzero(np.diff(record.frame[node.name].to_numpy()) != 0))
    return int(np.median(gaps)) if len(gaps) else 1


def _fresh(record: Record, holds: np.ndarray) -> np.ndarray:
    """The values (channels, rows) without an analyser's repeats. One that is overdue counts as a reading."""
    values, rows = record.frame.to_numpy().T.copy(), np.arange(len(record.frame))
    for place in np.flatnonzero(holds > 1):
        changed = np.diff(values[place], prepend=np.nan) != 0
        age = rows - np.maximum.accumulate(np.where(changed, rows, 0))
        values[place, age % holds[place] != 0] = np.nan
    return values


def _errors(network: Network, record: Record, values: np.ndarray) -> np.ndarray:
    """The views in the channels' units, but for the ties."""
    moved = replace(record, frame=pd.DataFrame(values.T, record.frame.index, record.frame.columns))
    positions, series = network.clock.positions(record), np.full((4, *values.shape), np.nan)
    for place, node in enumerate(network.nodes.values()):
        transform = node.transforms[0]
        if transform.set_aside == "constant":
            series[OWN, place] = transform.level(values[place], positions)
        elif node.diagnostics.rows or transform.equals:
            series[OWN, place] = _residuals(node, moved)
        if node.parents:
            alone = replace(node, coef=node.coef * (np.arange(len(node.coef)) == 0)[:, None])
            series[DRIVE, place] = _residuals(alone, moved) - series[OWN, place]
        if transform.equals:
            parts = record.frame[list(transform.equals.parts)].to_numpy().T
            given = transform.level(record.frame[node.name].to_numpy(), positions)
            series[TIED, place] = given - transform.equals(parts)
        for run in record.runs:
            series[LEVEL, place, run] = transform.apply(values[place, run], positions[run])
    return series


def _residuals(node: NodeModel, record: Record) -> np.ndarray:
    errors, transform = node.residuals(record).to_numpy(copy=True), node.transforms[0]
    if transform.log:  # a flow that falls to 0 has no logarithm, and is anything but normal
        values = record.frame[node.name].to_numpy()
        errors[(values <= 0) & ~np.isin(values, transform.codes)] = -_CONSTANT * transform.scale
    return errors


def _moments(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each series; NaN for one with too few values."""
    centers, scales = np.full((2, *series.shape[:2]), np.nan)
    for index in zip(*np.nonzero(np.isfinite(series).sum(axis=2) >= _FEWEST), strict=True):
        known = series[index][np.isfinite(series[index])]
        unit = unit_of(known)
        moments = known.mean(), unit * (known / unit).std()
        centers[index], scales[index] = moments if np.ptp(known) else (known[0], 0)
    return centers, scales


def _standardised(series: np.ndarray, centers: np.ndarray, scales: np.ndarray) -> np.ndarray:
    away, still = series - centers[:, :, None], scales[:, :, None] == 0
    standard = np.where(still, _CONSTANT * np.sign(away), away / np.where(still, 1, scales[:, :, None]))
    return standard.clip(-_LARGEST, _LARGEST)


def _completed(network: Network, standard: np.ndarray, swells: np.ndarray) -> np.ndarray:
    """Steady the errors, and fill in the ties."""
    for place in np.flatnonzero(swells.any(axis=1)).tolist():
        standard[OWN, place] = steadied(standard[OWN, place], swells[place])
    for place, others in enumerate(ties(network)):
        if others:
            left = _given(standard[OWN], network.shock_correlation, place, np.array(others))
            standard[TIED, place] = steadied(left, swells[place])  # what is shared swells at other times
    return standard


def _given(errors: np.ndarray, correlation: np.ndarray, place: int, others: np.ndarray) -> np.ndarray:
    """One channel's standardised error, given those of the others that are known in each row."""
    known = np.isfinite(errors[others])
    patterns, left = 2 ** np.arange(len(others)) @ known, np.empty(errors.shape[1])
    for pattern in np.unique(patterns):
        rows = patterns == pattern
        used = others[known[:, rows.argmax()]]
        coef = np.linalg.solve(correlation[np.ix_(used, used)], correlation[used, place])
        variance = 1 - min(coef @ correlation[used, place], _EXPLAINED)
        left[rows] = (errors[place, rows] - coef @ errors[np.ix_(used, rows)]) / np.sqrt(variance)
    return left
