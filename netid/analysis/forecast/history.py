"""The rows before a forecast's origin, prepared as the network expects, without gaps or glitches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netid.analysis.common.dynamics import Dynamics
from netid.analysis.common.names import fitted_end
from netid.analysis.forecast.jumps import Jumps, mask_glitches
from netid.network.result import Network
from netid.nodes.model import NodeModel
from netid.preparation.spikes import find_spikes
from netid.preparation.transform import Baseline, Cycle, Transform
from netid.records import Record

_ROWS = (600, 3000)  # the window: as long as _CELLS allows, within these bounds
_CELLS = 300_000
_NUMBERS_IN_FILTER = 2  # under its prior, about a size and a shape
_CHANCE = 2.0  # a harmonic with no more than this many times the power of noise is dropped


@dataclass(frozen=True, eq=False)
class History:
    """The last rows of a record. Arrays are (channels, rows); levels are ``log(x) - baseline``."""

    transforms: Sequence[Transform]
    positions: np.ndarray
    values: np.ndarray
    """As given."""
    measured: np.ndarray
    """Levels; NaN at gaps and glitches."""
    levels: np.ndarray
    """Levels, with the network's predictions in the gaps."""
    prepared: np.ndarray
    """The prepared series, filled alike, after ``lags`` more rows of zeros."""
    optimism: np.ndarray
    """For each channel, how much larger its errors are on new rows than on those that it was fitted to."""
    fitted: np.ndarray
    """The rows that the network was fitted to."""
    jumps: Jumps

    @property
    def staleness(self) -> np.ndarray:
        """For each channel, the rows since its last measurement."""
        known = np.isfinite(self.measured)
        return np.where(known.any(axis=1), known[:, ::-1].argmax(axis=1), known.shape[1])

    @cached_property
    def differenced(self) -> np.ndarray:
        return np.array([transform.differenced for transform in self.transforms])

    def level_responses(self, dynamics: Dynamics, steps: int) -> Iterator[tuple[int, np.ndarray]]:
        """Each step, and the response of the levels (channels, shocks) to a batch of independent shocks."""
        for shocks in dynamics.batches(dynamics.shock_factor()):
            total = np.zeros_like(shocks)
            for step, response in enumerate(dynamics.respond(shocks, steps)):
                total = self.differenced[:, None] * total + response
                yield step, total


def recent_history(
    network: Network, dynamics: Dynamics, record: Record, planned: Sequence[int] = ()
) -> History:
    """Prepare the end of a record that has the network's channels, in its order.

    A jump in a ``planned`` channel is a move that someone made, and no glitch.
    """
    rows = int(np.clip(_CELLS // len(network), *_ROWS)) + dynamics.lags
    values, positions = _window(network, record, rows)
    transforms = [
        _from_scratch(series) if transform.set_aside else _carried_forward(transform, network.rows)
        for transform, series in zip(network.transforms.values(), values, strict=True)
    ]
    measured = np.array([t.level(series, positions) for t, series in zip(transforms, values, strict=True)])
    taking_part = np.array([not transform.set_aside for transform in transforms])
    moves = measured[list(planned)]
    measured[list(planned)] = 0
    jumps = mask_glitches(measured.copy() if network.settings.raw else measured, values, taking_part)
    measured[list(planned)] = moves
    if network.settings.raw:  # every value counts, but a last one may still be a glitch
        jumps = replace(jumps, ignored=np.zeros_like(jumps.ignored))
    differenced = np.array([transform.differenced for transform in transforms])
    centers = np.array([transform.center for transform in transforms])
    prepared = np.where(differenced[:, None], np.diff(measured, prepend=np.nan), measured) - centers[:, None]
    for channel in (
        [] if network.settings.raw else np.setdiff1d(np.flatnonzero(differenced), list(planned)).tolist()
    ):
        prepared[channel, find_spikes(prepared[channel])] = np.nan  # a split or a reset drives nothing

    levels, lags = measured.copy(), dynamics.lags
    first = np.nan_to_num(measured[np.arange(len(measured)), np.isfinite(measured).argmax(axis=1)])
    filled = np.vstack([np.zeros((lags, len(measured))), prepared.T])
    for row in np.flatnonzero(np.isnan(prepared).any(axis=0)).tolist():
        now, predicted = filled[row + lags], dynamics.matrix @ filled[row : row + lags].ravel()
        dynamics.complete(predicted[:, None], filled[row : row + lags, :, None])
        np.copyto(now, predicted, where=np.isnan(now))
        reached = now + centers + differenced * (levels[:, row - 1] if row else first)
        np.copyto(levels[:, row], reached, where=np.isnan(measured[:, row]))
    optimism = np.array([*map(_optimism, network.nodes.values(), transforms)])
    fitted = (positions >= 0) & (positions < fitted_end(network))
    return History(transforms, positions, values, measured, levels, filled.T, optimism, fitted, jumps)


def _optimism(node: NodeModel, transform: Transform) -> float:
    """The root of Akaike's final prediction error, counting the numbers in the cycles and in the filters."""
    numbers = 1 + _NUMBERS_IN_FILTER * (len(node.sources) + (node.drivers is not None))
    for cycle in transform.baselines[0].cycles if transform.baselines else ():
        waves = np.abs(np.fft.rfft(cycle.profiles[0]))
        numbers += 2 * int(np.count_nonzero(waves > 1e-6 * waves.max()))
    share = min(numbers / node.diagnostics.rows, 0.5) if node.diagnostics.rows else 0.0
    return float(np.sqrt((1 + share) / (1 - share)))


def _window(network: Network, record: Record, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The last run, with the runs before it that only an outage parts from it."""
    positions, start = network.clock.positions(record), record.runs[-1].start
    for run in record.runs[-2::-1]:
        if positions[start] - positions[run.stop - 1] <= 1:
            break
        start = run.start
    start += int(np.searchsorted(positions[start:], positions[-1] - rows, side="right"))
    grid = np.arange(positions[start], positions[-1] + 1)
    values = np.full((len(network), len(grid)), np.nan)
    values[:, positions[start:] - grid[0]] = record.frame.iloc[start:].to_numpy().T
    return values, grid


def _carried_forward(transform: Transform, rows: int) -> Transform:
    """The transform with its baseline's last state, held for all time.

    A fitted baseline has seen both sides of every row. This one has not, so errors on the past are like
    those to come. Cycles that only describe the fitted record are left out: one that was seen fewer than
    four times, and side bands, which stand for the drift of another cycle.
    """
    if not transform.baselines:
        return transform
    last, cycles = transform.baselines[-1], list[Cycle]()
    for cycle in last.cycles:
        ratios = np.array([kept.period / cycle.period for kept in cycles])
        side_band = (np.abs(ratios - ratios.round()) < 0.02 * ratios.round()).any()
        if cycle.name or not (side_band or 4 * cycle.period > rows):
            cycles.append(replace(cycle, knots=cycle.knots[-1:], profiles=_denoised(cycle, transform, rows)))
    at_start = last.levels[-1:] - last.slope * last.knots[-1]
    return replace(transform, baselines=(Baseline(0, np.zeros(1), at_start, last.slope, tuple(cycles)),))


def _denoised(cycle: Cycle, transform: Transform, rows: int) -> np.ndarray:
    """The last profile, with each harmonic shrunk by the power that the channel's noise alone would give it.

    Preparation takes out harmonics generously, which is safe for a graph; but noise does not come again.
    """
    phases, decay = cycle.profiles.shape[1], transform.memory
    waves = np.fft.rfft(cycle.profiles[-1])
    turns = np.exp(-2j * np.pi * np.arange(1, len(waves)) / cycle.period)
    whitening = (1 - decay * turns) * (1 - transform.differenced * turns)
    power = rows * np.abs(waves[1:] * whitening / phases) ** 2
    noise = _CHANCE * transform.scale**2 * (1 - decay**2)
    waves[1:] *= 1 - noise / np.maximum(power, noise)
    return np.fft.irfft(waves, phases)[None]


def _from_scratch(series: np.ndarray) -> Transform:
    """A channel that the network set aside goes on from its last value, by its usual step."""
    steps = np.diff(series)
    steps = steps[np.isfinite(steps)]
    usual = float(np.median(steps)) if len(steps) else 0.0
    steady = len(steps) and np.isclose(steps, usual, rtol=1e-4, atol=0).mean() > 0.9
    return Transform(differenced=True, center=usual if steady else 0.0, set_aside="no model")
