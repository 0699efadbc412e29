"""Finding and fitting periodic profiles: the calendar's, and any that shows as a spectral line."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from netid.preparation.persistence import memory, misfit, typical_step
from netid.preparation.standards import LIKELY, MANY, MIN_VALUES, ORDER
from netid.preparation.transform import Cycle, phase

_MAX_LINES = 4  # beside the calendar's; more are an oscillating system, which its own past describes
_LEAST_TURNS = 2.5  # of a line: any wandering series seems to come round once or twice
_PRICE = 2 * LIKELY  # nats, or odds of 400 to 1, for a cycle or its drift; a line also pays for its frequency
ROWS_PER_HARMONIC = 8  # or for each lag of a resonance
_RESONANCE_LAGS = 16  # of the autoregression that a line must beat
_DRIFT_PERIODS = 10  # between the knots of a drifting profile: so many turns average out the noise
_DRIFT_HARMONICS = (3, 12)  # a smooth profile drifts in its first few, and a schedule in more
_MAX_KNOTS, _MAX_HARMONICS = 200, 1024  # these bound the size of a model
_PHASES = 16  # for each harmonic of a period that is not whole: lines between them then miss it by 2 %
_LEAST_PHASES = 64  # and a lone sine by 0.1 %
_PARTS = MIN_VALUES  # of the record, in which the phase of a line is compared
_REFINING = 40  # harmonics that help to place a line
_ROUNDS = 4  # of means by phase, where phases are sparse or inexact
_JUMP = 8  # typical steps: one such step would set the mean of its phase
_RARE = 0.005  # of the rows; commoner jumps are the edges of a schedule
_PADDING = 1.5  # times the span at least, so that no line falls far between two frequencies
_GENEROSITY = 1.25  # harmonics so far above the noise, and so many times more, are fitted: a rest makes edges
_NEIGHBOURS = 12  # Fourier frequencies on each side of a line, which the peak of a resonance lifts too
_SIDE_LOBE = 0.1  # of the power of the strongest line; its largest side lobe has 0.05
_ZOOM = 4  # times finer frequencies, to place a line
_SLACK = (0.005, 0.12)  # turns by which a whole period may miss over the record, without drift and with it
_BAND = 40  # frequencies at least for each median of the background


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
            period, price = min(untried), _PRICE
            name = untried.pop(period)
        else:
            period, name, price, lines = (
                spectrum.lowest_line([cycle.period for cycle, _ in found]),
                "",
                np.log(span) + _PRICE,
                lines + 1,
            )
        harmonics = spectrum.harmonics(period, price)
        if harmonics:
            cycle = fit_cycle(rest, positions, period, name, harmonics, 1, memory(rest))
            without = rest - cycle(positions)
            order = ORDER if name else min(_RESONANCE_LAGS, len(rest) // ROWS_PER_HARMONIC)
            likelier = misfit(rest, order) - misfit(without, order) > price + harmonics
            if likelier and (name or _keeps_phase(rest, positions, period)):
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


def _keeps_phase(series: np.ndarray, positions: np.ndarray, period: float) -> bool:
    """Whether a wave is the same in each part of the record. A resonance starts afresh every so often."""
    white, at, _ = _whiten(series, positions, memory(series))
    turn = ((at - at[0]) / period).astype(np.int64)
    part = turn * _PARTS // (turn[-1] + 1)
    waves, counts = white * np.exp(2j * np.pi * at / period), np.bincount(part)
    sums = np.bincount(part, waves.real) + 1j * np.bincount(part, waves.imag)
    steady = abs(sums.sum()) ** 2 / counts.sum()
    return bool(steady > (1 - MANY) * np.sum(np.abs(sums) ** 2 / np.maximum(counts, 1)))


def _drifting(cycle: Cycle, rest: np.ndarray, positions: np.ndarray, harmonics: int) -> tuple[Cycle, int]:
    """The cycle with a slowly changing profile, if that pays, and the count of further numbers."""
    knots = min(int((positions[-1] - positions[0]) / (_DRIFT_PERIODS * cycle.period)) + 1, _MAX_KNOTS)
    best, count, lowest, phases = cycle, 0, misfit(rest) - _PRICE, cycle.profiles.shape[1]
    for drifting in sorted({min(harmonics, most) for most in _DRIFT_HARMONICS} if knots > 1 else ()):
        drift = fit_cycle(rest, positions, cycle.period, cycle.name, drifting, knots, memory(rest), phases)
        numbers = 2 * drifting * (knots - 1)
        cost = misfit(rest - drift(positions)) + numbers
        if cost < lowest:
            best, count, lowest = replace(drift, profiles=drift.profiles + cycle.profiles), numbers, cost
    return best, count


def _whiten(series: np.ndarray, positions: np.ndarray, decay: float) -> tuple[np.ndarray, np.ndarray, float]:
    """``x(t) - decay * x(t - 1)``, centred and without rare huge jumps; its positions; the decay used."""
    adjacent = np.diff(positions) == 1
    if adjacent.mean() < 0.5:
        return series - series.mean(), positions, 0.0
    white, at = (series[1:] - decay * series[:-1])[adjacent], positions[1:][adjacent]
    white -= white.mean()
    sizes = np.abs(white)
    if (
        sizes.max() > _JUMP * sizes.mean()
        and 1 - _RARE < (calm := sizes < _JUMP * typical_step(sizes)).mean() < 1
    ):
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
    whole = period == round(period) and period <= 2 * _MAX_HARMONICS
    phases = phases or (int(period) if whole else max(_LEAST_PHASES, _PHASES * harmonics))
    places = np.linspace(positions[0], positions[-1], knots)
    between = np.interp(at, places, np.arange(knots))
    earlier = between.astype(np.int64)
    share = between - earlier
    cell = earlier * phases + np.rint(phase(at, period, phases)).astype(np.int64) % phases

    def by_cell(values: np.ndarray | float) -> np.ndarray:
        size = (knots + 1) * phases
        sums = np.bincount(cell, (1 - share) * values, size) + np.bincount(
            cell + phases, share * values, size
        )
        return sums.reshape(-1, phases)[:knots]

    counts, order = by_cell(1.0), np.arange(phases // 2 + 1)
    kept = (order > 0) & (order <= harmonics)
    fitted = Cycle(period, name, places, np.zeros((knots, phases)))
    for repeat in range(1 if whole and knots == 1 and counts.min() > 0.5 else _ROUNDS):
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
        self.size = 1 << int(np.ceil(np.log2(_PADDING * self.span)))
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
        most = min(int(period / 2), self.rows // ROWS_PER_HARMONIC, _MAX_HARMONICS)
        ratios = self.ratio[np.rint(np.arange(1, most + 1) * (self.size / period)).astype(np.int64)]
        if not most or np.cumsum(ratios - _GENEROSITY**2).max() < price:
            return 0
        return min(int(_GENEROSITY * (np.cumsum(ratios - _GENEROSITY).argmax() + 1)), most)

    def _stands_out(self, line: int, threshold: float) -> bool:
        """Whether a line tops its near neighbours on both sides, as a resonance or a band's edge does not."""
        reach = int(_NEIGHBOURS * self.size / self.span)
        sides = self.ratio[max(line - reach, 1) : line], self.ratio[line + 1 : line + reach + 1]
        return all(
            self.ratio[line] > threshold * np.median(side) / np.log(2)
            for side in sides
            if 2 * len(side) > reach
        )

    def lowest_line(self, known: list[float]) -> float:
        """The period of the lowest line, made exact by its harmonics; 0 if there is no line.

        Side bands of the ``known`` periods are their drift, not cycles of their own.
        """
        first, threshold = int(np.ceil(_LEAST_TURNS * self.size / self.span)), np.log(self.span) + _PRICE
        lines = first + np.flatnonzero(self.ratio[first:] > threshold)
        for period in known:
            turns = lines * (period / self.size)
            lines = lines[(np.abs(turns - np.rint(turns)) > 0.5 / _DRIFT_PERIODS) | (turns < 0.5)]
        lines = np.array([line for line in lines.tolist() if self._stands_out(line, threshold)], np.int64)
        if not len(lines):
            return 0.0
        lines = lines[self.ratio[lines] >= _SIDE_LOBE * self.ratio[lines].max()]
        size = _ZOOM * self.size
        power, reach = self._power(size), size / self.span
        place, weight = _ZOOM * float(lines[0]), 0.0
        for order in range(1, _REFINING + 1):
            width = reach * (0.5 if weight else 2)
            low, high = (
                max(int(order * place - width), 1),
                min(int(order * place + width) + 2, len(power) - 1),
            )
            if high - low <= 2:
                break
            peak = low + int(power[low:high].argmax())
            strength = self.ratio[round(peak / _ZOOM)] * order**2
            if order == 1 or (low < peak < high - 1 and strength > _PRICE * order**2):
                left, top, right = np.sqrt(power[peak - 1 : peak + 2])
                shift = np.clip(0.5 * (right - left) / max(2 * top - left - right, 1e-300), -1, 1)
                weight += strength
                place += ((peak + shift) / order - place) * strength / weight
        period = max(size / place, 2.0)
        if 2 * period > self.span:
            return 0.0  # the flank of a slow wander, which has not come round twice
        slack = _SLACK[bool(self.span > 2 * _DRIFT_PERIODS * period)]
        error = period**2 / self.span * (2 / np.sqrt(weight) + slack)
        return float(round(period) if abs(period - round(period)) < error else period)


@cache
def _bands(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres of bands that widen with frequency, and the bins sampled in each."""
    edges = [0]
    while edges[-1] < count - 1:
        edges.append(edges[-1] + max(_BAND, edges[-1] // 2))
    low = np.maximum(np.minimum(edges[:-1], count - _BAND - 1), 1)
    high = np.minimum(edges[1:], count - 1)
    return (low + high) / 2, np.linspace(low, high, 2 * _BAND + 1, axis=1).astype(np.int64)
