"""Finding and fitting periodic profiles: the calendar's, and any that shows as a spectral line."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from netid.preparation.persistence import memory, misfit, typical_step
from netid.preparation.transform import Cycle

_MAX_LINES = 4
_DRIFT_PERIODS = 10
_DRIFT_HARMONICS = 12
_MAX_KNOTS = 200


def find_cycles(
    series: np.ndarray, positions: np.ndarray, calendar: Mapping[float, str]
) -> tuple[list[Cycle], int]:
    """The cycles of a series without NaN, and how many numbers were fitted for them."""
    span = int(positions[-1] - positions[0]) + 1
    untried = {period: name for period, name in calendar.items() if span >= 2 * period}
    found: list[tuple[Cycle, int]] = []
    rest, spectrum, lines = series, _Spectrum(series, positions), 0
    while untried or lines < _MAX_LINES:
        if untried:
            period, price = min(untried), 6.0
            name = untried.pop(period)
        else:
            period, name, price, lines = (
                spectrum.lowest_line([cycle.period for cycle, _ in found]),
                "",
                np.log(span) + 8,
                lines + 1,
            )
        harmonics = spectrum.harmonics(period, price)
        if harmonics:
            cycle = fit_cycle(rest, positions, period, name, harmonics, 1, memory(rest))
            without = rest - cycle(positions)
            order = 4 if name else min(16, len(rest) // 12)  # a line must beat any resonance
            if misfit(rest, order) - misfit(without, order) > price + harmonics:
                cycle = _drifting(cycle, without, positions, harmonics)[0]
                without = rest - cycle(positions)
                found.append((cycle, harmonics))
                rest, spectrum = without, _Spectrum(without, positions)
                continue
        if not name:
            break

    # Fit each again without the others.
    cycles, fitted = [], 0
    for cycle, harmonics in found:
        whole = rest + cycle(positions)
        cycle = fit_cycle(whole, positions, cycle.period, cycle.name, harmonics, 1, memory(rest))
        cycle, count = _drifting(cycle, whole - cycle(positions), positions, harmonics)
        rest, fitted = whole - cycle(positions), fitted + 2 * harmonics + count
        cycles.append(cycle)
    return cycles, fitted


def _drifting(cycle: Cycle, rest: np.ndarray, positions: np.ndarray, harmonics: int) -> tuple[Cycle, int]:
    """The cycle with a slowly changing profile, if that pays, and the count of further numbers."""
    knots = min(int((positions[-1] - positions[0]) / (_DRIFT_PERIODS * cycle.period)) + 1, _MAX_KNOTS)
    best, count, lowest, phases = cycle, 0, misfit(rest) - 5, cycle.profiles.shape[1]
    for drifting in sorted({min(harmonics, 3), min(harmonics, _DRIFT_HARMONICS)} if knots > 1 else ()):
        drift = fit_cycle(rest, positions, cycle.period, cycle.name, drifting, knots, memory(rest), phases)
        numbers = 2 * drifting * (knots - 1)
        cost = misfit(rest - drift(positions)) + numbers
        if cost < lowest:
            best, count, lowest = replace(drift, profiles=drift.profiles + cycle.profiles), numbers, cost
    return best, count


def _whiten(series: np.ndarray, positions: np.ndarray, decay: float) -> tuple[np.ndarray, np.ndarray, float]:
    """``x(t) - decay * x(t - 1)``, centred and without rare huge jumps; its positions; the decay used."""
    adjacent = np.diff(positions) == 1
    if adjacent.mean() < 0.4:
        return series - series.mean(), positions, 0.0
    white, at = (series[1:] - decay * series[:-1])[adjacent], positions[1:][adjacent]
    white -= white.mean()
    sizes = np.abs(white)
    if sizes.max() > 8 * sizes.mean() and 0.995 < (calm := sizes < 8 * typical_step(sizes)).mean() < 1:
        white, at = white[calm] - white[calm].mean(), at[calm]
    return white, at, decay


def fit_cycle(
    series: np.ndarray,
    positions: np.ndarray,
    period: float,
    name: str,
    harmonics: int,
    knots: int,
    decay: float,
    phases: int = 0,
) -> Cycle:
    """Means by phase of the whitened series, cut to these harmonics and with the whitening undone."""
    white, at, decay = _whiten(series, positions, decay)
    whole = period == round(period) and period <= 4096
    phases = phases or (int(period) if whole else max(64, 16 * harmonics))
    places = np.linspace(positions[0], positions[-1], knots)
    between = np.interp(at, places, np.arange(knots))
    earlier, share = between.astype(np.int64), between % 1
    cell = earlier * phases + np.rint(at % period * (phases / period)).astype(np.int64) % phases

    def by_cell(values: np.ndarray | float) -> np.ndarray:
        size = (knots + 1) * phases
        sums = np.bincount(cell, (1 - share) * values, size) + np.bincount(
            cell + phases, share * values, size
        )
        return sums.reshape(-1, phases)[:knots]

    counts, order = by_cell(1.0), np.arange(phases // 2 + 1)
    kept = (order > 0) & (order <= harmonics)
    fitted = Cycle(period, name, places, np.zeros((knots, phases)))
    for repeat in range(
        1 if whole and knots == 1 and counts.min() > 0.5 else 4
    ):  # sparse or inexact phases need a few rounds
        means = by_cell(white - fitted(at) if repeat else white) / np.maximum(counts, 0.5)
        if knots == 1 and not whole:
            seen = np.flatnonzero(counts[0])
            means[0] = np.interp(np.arange(phases), seen, means[0, seen], period=phases)
        fitted = replace(fitted, profiles=fitted.profiles + np.fft.irfft(np.fft.rfft(means) * kept, phases))
    whitening = np.where(kept, 1 - decay * np.exp(-2j * np.pi * order / period), 1)
    return replace(fitted, profiles=np.fft.irfft(np.fft.rfft(fitted.profiles) / whitening, phases))


class _Spectrum:
    """The periodogram of the whitened series over its local median: about Exp(1) where there is no line."""

    def __init__(self, series: np.ndarray, positions: np.ndarray) -> None:
        white, at, _ = _whiten(series, positions, memory(series))
        self.rows, self.span = len(series), int(positions[-1] - positions[0]) + 1
        self.grid = np.zeros(self.span)
        self.grid[at - positions[0]] = white
        self.size = 1 << int(np.ceil(np.log2(1.5 * self.span)))
        power = self._power(self.size)
        centres, bands = _bands(len(power))
        background = np.sort(power[bands], axis=1)[:, bands.shape[1] // 2] / np.log(2)
        self.ratio = power / np.interp(
            np.arange(len(power)), centres, background + 1e-9 * power.mean() + 1e-300
        )

    def _power(self, size: int) -> np.ndarray:
        waves = np.fft.rfft(self.grid, size)
        return waves.real**2 + waves.imag**2

    def harmonics(self, period: float, price: float) -> int:
        """How many harmonics of a period to fit: none unless they earn the price, and then generously."""
        if not period:
            return 0
        most = min(int(period * (0.5 if period == round(period) else 0.45)), self.rows // 8, 1024)
        ratios = self.ratio[np.rint(np.arange(1, most + 1) * (self.size / period)).astype(np.int64)]
        if not most or np.cumsum(ratios - 1.5).max() < price:
            return 0
        return min(int(1.3 * (np.cumsum(np.minimum(ratios, 1e3) - 1.2).argmax() + 1)), most)

    def _stands_out(self, line: int, threshold: float) -> bool:
        """Whether a line tops its near neighbours on both sides, as a hump or a band's edge does not."""
        sides = self.ratio[max(line - 50, 1) : line], self.ratio[line + 1 : line + 51]
        return all(
            self.ratio[line] > threshold * np.median(side) / np.log(2) for side in sides if len(side) > 25
        )

    def lowest_line(self, known: list[float]) -> float:
        """The period of the lowest line, made exact by its harmonics; 0 if there is no line.

        Side bands of the ``known`` periods are their drift, not cycles of their own.
        """
        first, threshold = int(np.ceil(2.5 * self.size / self.span)), np.log(self.span) + 6
        lines = first + np.flatnonzero(self.ratio[first:] > threshold)
        for period in known:
            turns = lines * (period / self.size)
            lines = lines[(np.abs(turns - np.rint(turns)) > 0.5 / _DRIFT_PERIODS) | (turns < 0.5)]
        lines = np.array([line for line in lines[:200] if self._stands_out(line, threshold)], np.int64)
        if not len(lines):
            return 0.0
        lines = lines[self.ratio[lines] >= 0.1 * self.ratio[lines].max()]  # not a side lobe
        size = 4 * self.size
        power, reach = self._power(size), size / self.span
        place, weight = 4.0 * float(lines[0]), 0.0
        for order in range(1, 41):
            width = reach * (0.5 if weight else 1.5)
            low, high = (
                max(int(order * place - width), 1),
                min(int(order * place + width) + 2, len(power) - 1),
            )
            if high - low < 3:
                break
            peak = low + int(power[low:high].argmax())
            strength = self.ratio[round(peak / 4)] * order**2
            if order == 1 or (low < peak < high - 1 and strength > 8 * order**2):
                left, top, right = np.sqrt(power[peak - 1 : peak + 2])
                shift = np.clip(0.5 * (right - left) / max(2 * top - left - right, 1e-300), -1, 1)
                weight += strength
                place += ((peak + shift) / order - place) * strength / weight
        period = max(size / place, 2.0)
        slack = 0.12 if self.span > 3 * _DRIFT_PERIODS * period else 0.005  # turns that its drift can make up
        error = period**2 / self.span * (1.5 / np.sqrt(weight) + slack)
        return float(round(period) if abs(period - round(period)) < error else period)


@lru_cache(maxsize=8)
def _bands(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres of bands that widen with frequency, and the bins sampled in each."""
    edges = [0]
    while edges[-1] < count - 1:
        edges.append(edges[-1] + max(40, edges[-1] // 3))
    low = np.maximum(np.minimum(edges[:-1], count - 41), 1)
    high = np.minimum(edges[1:], count - 1)
    return (low + high) / 2, np.linspace(low, high, 65, axis=1).astype(np.int64)
